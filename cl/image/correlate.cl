/* Direct correlation through a local tile of interleaved rows. For each column of taps, an item
 * slides down the tile with ITEM_ROWS values in registers, so each load serves that many sums.
 * With n taps in a piece and p pieces, the error is at most (n + p) / 2 ulps of the sum of the
 * terms' sizes. */
#include "cl/image/pixels.h"

INLINE void add_column(lanes *sums, __local const WORKING *source, int pitch,
                       __local const WORKING *taps, int rows) {
    lanes values[ITEM_ROWS];
    EACH_ROW if (r > 0) values[r] = LOAD_LANES(source + (r - 1) * pitch);
    source += (ITEM_ROWS - 1) * pitch;
    _Pragma("unroll 4") for (int i = 0; i < rows; i++) {
        EACH_ROW values[r] = r + 1 < ITEM_ROWS ? values[r + 1] : LOAD_LANES(source + i * pitch);
        lanes tap = taps[i];
        EACH_ROW sums[r] = multiply_add(tap, values[r], sums[r]);
    }
}

/* `tile` has a plane of pixels, and then room for a piece of taps. */
__kernel void correlate(__global const T *restrict input, __global T *restrict output,
                        image_grid grid, image_window window, __local WORKING *tile,
                        __global const WORKING *taps, i64 tap_offset, i64 tap_row_stride,
                        i64 tap_column_stride) {
    place at = find_place(&grid);
    __local WORKING *piece = tile + window.plane;
    __local const WORKING *corner = tile + (at.y - at.top) * window.pitch + (at.x - at.left);
    lanes totals[ITEM_ROWS];
    EACH_ROW totals[r] = 0;
    int top = 0, left = 0;
    do {
        int rows = min(window.piece_rows, window.rows - top);
        int columns = min(window.piece_columns, window.columns - left);
        fill_plane(tile, window.pitch, grid.items_down * ITEM_ROWS + rows - 1,
                   grid.items_across * LANES + (columns - 1) * grid.channels, input, &grid, at,
                   at.top + top - window.anchor_row,
                   at.left + (i64)(left - window.anchor_column) * grid.channels, 1);
        for (int j = at.down; j < columns; j += grid.items_down)
            for (int i = at.across; i < rows; i += grid.items_across)
                piece[j * rows + i] =
                    taps[tap_offset + (top + i) * tap_row_stride + (left + j) * tap_column_stride];
        barrier(CLK_LOCAL_MEM_FENCE);
        lanes sums[ITEM_ROWS];
        EACH_ROW sums[r] = 0;
        for (int j = 0; j < columns; j++)
            add_column(sums, corner + j * grid.channels, window.pitch, piece + j * rows, rows);
        EACH_ROW totals[r] += sums[r];
        barrier(CLK_LOCAL_MEM_FENCE);
        left = left + columns < window.columns ? left + columns : 0;
        top += left == 0 ? rows : 0;
    } while (top < window.rows);
    EACH_ROW write_lanes(output, &grid, at, r, 1, totals[r]);
}
