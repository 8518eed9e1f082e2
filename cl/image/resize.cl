/* Resizing. An item locates its columns once and steps down its rows. Linear blends along a source
 * row, keeps the two latest, and blends between them; its error is within 4 ulps of the largest
 * neighbour. Nearest only moves bits, so its T is the unsigned type of the pixels' size. */
#include "cl/common/sampling.h"
#include "cl/image/pixels.h"

#define REAL lanes
#define BLEND(name) blend_##name
#define MULTIPLY_ADD multiply_add
#define MAGNITUDE fabs
#include "cl/common/blend.h"

#if T_IS_FLOAT
#define blend blend_any
#else
#define blend blend_finite
#endif

/* Each lane's neighbours in a source row. Lanes beyond the output repeat its last column. */
typedef struct columns {
    int first[LANES], second[LANES];
    WORKING weights[LANES];
} columns;

INLINE void locate_columns(columns *self, const image_grid *grid, sampler across, int x) {
    int pixel = x / grid->channels, channel = x - pixel * grid->channels;
    sample at = sample_at(across, pixel);
    for (int lane = 0; lane < LANES; lane++) {
        self->first[lane] = sample_first(at) * grid->channels + channel;
        self->second[lane] = sample_second(across, at) * grid->channels + channel;
        self->weights[lane] = JOIN(sample_weight_, WORKING)(across, at);
        if (x + lane + 1 >= grid->output_columns || ++channel < grid->channels) continue;
        channel = 0;
        at = sample_after(across, at);
    }
}

INLINE lanes blend_along(__global const T *row, const columns *from) {
    WORKING first[LANES], second[LANES];
    EACH_LANE {
        first[lane] = (WORKING)row[from->first[lane]];
        second[lane] = (WORKING)row[from->second[lane]];
    }
    return blend(LOAD_LANES(first), LOAD_LANES(second), LOAD_LANES(from->weights));
}

__kernel void resize(__global const T *restrict input, __global T *restrict output, image_grid grid,
                     sampler down, sampler across) {
    place at = find_place(&grid);
    if (at.y >= grid.output_rows || at.x >= grid.output_columns) return;
    columns from;
    locate_columns(&from, &grid, across, at.x);
    sample source = sample_at(down, at.y);
    int held = -1; /* the source row that the item read last */
#if LINEAR
    lanes upper = 0, lower = 0;
    int held_upper = -1;
#else
    T pixels[LANES];
#endif
    for (int r = 0; r < min(ITEM_ROWS, grid.output_rows - at.y); r++) {
        int first = sample_first(source);
        __global const T *row = input_row(input, &grid, at.image, first);
#if LINEAR
        int second = sample_second(down, source);
        if (first != held_upper) upper = first == held ? lower : blend_along(row, &from);
        if (second != held)
            lower = second == first ? upper : blend_along(row + grid.row_stride, &from);
        held_upper = first;
        held = second;
        write_lanes(output, &grid, at, r, 1,
                    blend(upper, lower, JOIN(sample_weight_, WORKING)(down, source)));
#else
        if (first != held) EACH_LANE pixels[lane] = row[from.first[lane]];
        held = first;
        write_pixels(output, &grid, at, r, 1, pixels);
#endif
        source = sample_after(down, source);
    }
}
