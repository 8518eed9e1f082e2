/* Resizing. An item locates its columns once and steps down its rows. Linear blends along a source
 * row, keeps the two latest, and blends between them; its error is within 4 ulps of the largest
 * neighbour. Nearest only moves bits, so its T is the unsigned type of the pixels' size. */
#include "cl/common/sampling.h"
#include "cl/image/pixels.h"

#define REAL lanes
#define BLEND(name) blend_##name
#define MULTIPLY_ADD multiply_add
#define CHOOSE(condition, a, b) ((condition) ? (a) : (b))
#include "cl/common/blend.h"

#if T_IS_FLOAT
#define blend blend_any
#else
#define blend blend_finite
#endif

#define EACH_VECTOR for (int v = 0; v < ITEM_VECTORS && v < vectors; v++)

/* Each column's neighbours in a source row. Columns beyond the output repeat its last. */
typedef struct columns {
    u32 first[ITEM_COLUMNS], second[ITEM_COLUMNS];
    WORKING weights[ITEM_COLUMNS];
} columns;

INLINE void locate_columns(columns *self, const image_grid *grid, sampler across, int x,
                           int vectors) {
    int pixel = x / grid->channels, channel = x - pixel * grid->channels;
    sample at = sample_at(across, pixel);
    for (int i = 0; i < ITEM_COLUMNS && i < vectors * LANES; i++) {
        self->first[i] = sample_first(at) * grid->channels + channel;
#if LINEAR
        self->second[i] = sample_second(across, at) * grid->channels + channel;
        self->weights[i] = JOIN(sample_weight_, WORKING)(across, at);
#endif
        if (x + i + 1 >= grid->output_columns || ++channel < grid->channels) continue;
        channel = 0;
        at = sample_after(across, at);
    }
}

INLINE pixel_lanes gather(__global const T *row, const u32 *positions) {
    T pixels[LANES];
    EACH_LANE pixels[lane] = row[positions[lane]];
    return LOAD_LANES(pixels);
}

INLINE lanes widen(pixel_lanes narrow) {
    T pixels[LANES];
    WORKING values[LANES];
    STORE_LANES(narrow, pixels);
    EACH_LANE values[lane] = (WORKING)pixels[lane];
    return LOAD_LANES(values);
}

INLINE lanes blend_along(__global const T *row, const columns *from, int v) {
    return blend(widen(gather(row, from->first + v * LANES)),
                 widen(gather(row, from->second + v * LANES)),
                 LOAD_LANES(from->weights + v * LANES));
}

static inline place vector_place(place at, int v) {
    at.x += v * LANES;
    return at;
}

__kernel void resize(__global const T *restrict input, __global T *restrict output, image_grid grid,
                     sampler down, sampler across) {
    place at = find_place(&grid);
    if (at.y >= grid.output_rows || at.x >= grid.output_columns) return;
    int vectors = 1 + (grid.output_columns - at.x - 1) / LANES;
    columns from;
    locate_columns(&from, &grid, across, at.x, vectors);
    sample source = sample_at(down, at.y);
    int held = -1; /* the source row that the item read last */
#if LINEAR
    lanes upper[ITEM_VECTORS], lower[ITEM_VECTORS];
    int held_upper = -1;
#else
    pixel_lanes pixels[ITEM_VECTORS];
#endif
    for (int r = 0; r < min(ITEM_ROWS, grid.output_rows - at.y); r++) {
        int first = sample_first(source);
        __global const T *row = input_row(input, &grid, at.image, first);
#if LINEAR
        int second = sample_second(down, source);
        WORKING weight = JOIN(sample_weight_, WORKING)(down, source);
        EACH_VECTOR {
            if (first != held_upper)
                upper[v] = first == held ? lower[v] : blend_along(row, &from, v);
            if (second != held)
                lower[v] =
                    second == first ? upper[v] : blend_along(row + grid.row_stride, &from, v);
            write_lanes(output, &grid, vector_place(at, v), r, 1,
                        blend(upper[v], lower[v], weight));
        }
        held_upper = first;
        held = second;
#else
        EACH_VECTOR {
            if (first != held) pixels[v] = gather(row, from.first + v * LANES);
            write_pixels(output, &grid, vector_place(at, v), r, 1, pixels[v]);
        }
        held = first;
#endif
        source = sample_after(down, source);
    }
}
