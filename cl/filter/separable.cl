/* A separable filter in one pass. The vertical sums of a tile and its halo go from the pixels to
 * local memory, and the horizontal sums from there to the output. With n taps in all, the error is
 * at most n / 2 ulps of the sum of the terms' sizes. */
#include "cl/filter/taps.h"

/* The vertical sums for one column of the tile, from row `top` of the input. */
INLINE void sum_down(lanes *sums, __global const SOURCE *input, const image_grid *grid, u32 image,
                     int top, i64 element, __local const WORKING *taps, int count) {
    EACH_ROW sums[r] = 0;
    if (top >= 0 && top + count + ITEM_ROWS - 1 <= grid->height && element >= 0 &&
        element + LANES <= grid->width * grid->channels) {
        __global const SOURCE *column = input_row(input, grid, image, top) + element;
#define INSIDE(i) convert_lanes(column + (i)*grid->row_stride, 1)
        SLIDE_TAPS(sums, taps, count, INSIDE);
        return;
    }
    /* Edges are rare, so their code is short: it reads a pixel, and then finds its taps. */
    _Pragma("nounroll") for (int i = 0; i < count + ITEM_ROWS - 1; i++) {
        lanes value = read_lanes(input, grid, image,
                                 border_index(top + i, grid->height, grid->border), element, 1);
        EACH_ROW if (i >= r && i - r < count) sums[r] = multiply_add(taps[i - r], value, sums[r]);
    }
}

/* `tile` has a plane of sums, and then room for the taps of both axes. */
__kernel void separable(__global const SOURCE *restrict input, __global T *restrict output,
                        image_grid grid, image_window window, __local WORKING *tile,
                        TAP_ARGUMENTS(vertical), TAP_ARGUMENTS(horizontal)) {
    place at = find_place(&grid);
    __local WORKING *down = tile + window.plane, *across = down + window.rows;
    FILL_TAPS(down, vertical, 0, window.rows);
    FILL_TAPS(across, horizontal, 0, window.columns);
    barrier(CLK_LOCAL_MEM_FENCE);
    __local WORKING *rows = tile + (at.y - at.top) * window.pitch;
    const i64 first = at.left - (i64)window.anchor_column * grid.channels;
    lanes sums[ITEM_ROWS];
    for (int j = at.x - at.left; j < window.pitch; j += grid.items_across * LANES) {
        sum_down(sums, input, &grid, at.image, at.y - window.anchor_row, first + j, down,
                 window.rows);
        EACH_ROW STORE_LANES(sums[r], rows + r * window.pitch + j);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    rows += at.x - at.left;
    EACH_ROW sums[r] = 0;
    for (int j = 0; j < window.columns; j++, rows += grid.channels) {
        lanes tap = across[j];
        EACH_ROW sums[r] = multiply_add(tap, LOAD_LANES(rows + r * window.pitch), sums[r]);
    }
    EACH_ROW write_lanes(output, &grid, at, r, 1, sums[r]);
}
