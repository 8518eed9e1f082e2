/* Colour conversion. An item converts ITEM_COLUMNS adjacent pixels of a row. STEP, PACKING and
 * CHANNELS, which is the result's, are as in colour_steps.h. */
#include "cl/image/pixels.h"

#define REAL WORKING
#define COLOUR(name) colour_##name
#include "cl/common/colour.h"

typedef struct colour_rule {
    WORKING values[RULE_LENGTH];
} colour_rule;

INLINE T stored(WORKING value) {
#if T_IS_INTEGER
    if (STEP == COLOUR_COPY) return (T)value;
    value = colour_lesser(colour_greater(value, 0), TRAIT(HIGHEST));
    return (T)to_bits_f32(value + ROUNDER_f32);
#else
    return value;
#endif
}

INLINE void convert_at(__global T *target, __global const T *source, WORKING second, WORKING third,
                       const WORKING *rule) {
    WORKING pixel[] = {source[0], second, third};
    colour_convert(pixel, STEP, rule);
    UNROLLED for (int c = 0; c < (CHANNELS == 1 ? 1 : 3); c++) target[c] = stored(pixel[c]);
    if (CHANNELS == 4) target[3] = PACKING == 4 ? source[3] : (T)rule[RULE_FULL_SCALE];
}

__kernel void convert_colour(__global const T *restrict input, __global T *restrict output,
                             image_grid grid, colour_rule rule) {
    place at = find_place(&grid);
    if (at.y >= grid.output_rows) return;
    int count = min(grid.output_columns - at.x, ITEM_COLUMNS);
    if (count <= 0) return;
    __global T *target = output_of(output, &grid, at, 0, CHANNELS);
    const int step = PACKING == SOURCE_NV12 ? 1 : PACKING;
    __global const T *row = input_row(input, &grid, at.image, at.y) + at.x * step;
    if (PACKING != SOURCE_NV12 && PACKING != SOURCE_YUYV) {
        for (int i = 0; i < count; i++)
            convert_at(target + i * CHANNELS, row + i * step, row[i * step + (step > 1)],
                       row[i * step + 2 * (step > 1)], rule.values);
        return;
    }
    /* Two pixels share their chroma, and ITEM_COLUMNS is even. */
    __global const T *chroma =
        PACKING == SOURCE_YUYV
            ? row + 1
            : input_row(input, &grid, at.image, grid.output_rows + at.y / 2) + at.x;
    for (int i = 0; i < count; i += 2) {
        WORKING blue = chroma[i * step], red = chroma[(i + 1) * step];
        convert_at(target + i * CHANNELS, row + i * step, blue, red, rule.values);
        convert_at(target + (i + 1) * CHANNELS, row + (i + 1) * step, blue, red, rule.values);
    }
}
