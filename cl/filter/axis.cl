/* Filters along one axis, with LANES of 1. A line is one outer and one inner index. */
#include "cl/filter/axis_grid.h"
#include "cl/filter/taps.h"

INLINE WORKING read_line(__global const SOURCE *line, const axis_grid *grid, i64 position) {
    if (position < 0 || position >= grid->length) {
        if (grid->border == BORDER_ZERO) return 0;
        position = border_index((i32)position, (i32)grid->length, grid->border);
    }
    return (WORKING)line[position * grid->step];
}

/* Correlation through a local tile, which has a column for each of a group's lines. An item makes
 * ITEM_ROWS adjacent results; that is odd, so items that share a line use different banks. With n
 * taps in a piece and p pieces, the error is at most (n + p) / 2 ulps of the sum of the terms'
 * sizes. The tile follows a piece of taps. */
__kernel void correlate_axis(__global const SOURCE *restrict input, __global T *restrict output,
                             axis_grid grid, __local WORKING *taps, TAP_ARGUMENTS(axis)) {
    const int pitch = grid.items_across, rows = grid.items_down * ITEM_ROWS;
    const int down = (int)get_local_id(0) / pitch, across = (int)get_local_id(0) - down * pitch;
    const i64 group = get_group_id(0), bundle = group / grid.tiles_down;
    const i64 top = (group - bundle * grid.tiles_down) * rows, wanted = bundle * pitch + across;
    const i64 line = min(wanted, grid.outer * grid.inner - 1), outer = line / grid.inner;
    input += grid.input_offset + outer * grid.outer_stride + (line - outer * grid.inner);
    output += grid.output_offset + outer * (grid.results - 1) * grid.inner + line;
    __local WORKING *column = taps + grid.piece + across, *own = column + down * ITEM_ROWS * pitch;
    const bool works = down < grid.items_down;
    lanes totals[ITEM_ROWS];
    EACH_ROW totals[r] = 0;
    for (int first = 0; first < (int)axis_rule.count; first += grid.piece) {
        const int count = min(grid.piece, (int)axis_rule.count - first);
        FILL_TAPS(taps, axis, first, count);
        for (int i = down; works && i < rows + count - 1; i += grid.items_down)
            column[i * pitch] = read_line(input, &grid, top + first + i - axis_rule.anchor);
        barrier(CLK_LOCAL_MEM_FENCE);
        lanes sums[ITEM_ROWS];
        EACH_ROW sums[r] = 0;
#define OWN(i) own[(i)*pitch]
        if (works) SLIDE_TAPS(sums, taps, count, OWN);
        EACH_ROW totals[r] += sums[r];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    /* Through the tile, so that adjacent items write adjacent results. */
    if (works) EACH_ROW OWN(r) = totals[r];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!works || line != wanted) return;
    for (int i = down; i < rows && top + i < grid.results; i += grid.items_down)
        output[(top + i) * grid.inner] = round_lanes(column[i * pitch]);
}

/* Scaled sums of windows. Each is the end of one block of its length and the start of the next, and
 * an item has a block of one line. `ends` is laid out as the output, and may be the output. A sum
 * of n terms is within n / 2 ulps of the sum of their sizes. */
__kernel void sum_axis(__global const SOURCE *restrict input, __global T *output, axis_grid grid,
                       __global WORKING *ends, TAP_ARGUMENTS(axis)) {
    const i64 item = get_global_id(0), block = item / grid.inner, outer = block / grid.tiles_down;
    if (outer >= grid.outer) return;
    const int window = (int)axis_rule.count;
    const i64 inner = item - block * grid.inner, top = (block - outer * grid.tiles_down) * window;
    const i64 first = top - axis_rule.anchor,
              at = (outer * grid.results + top) * grid.inner + inner;
    const int kept = (int)min((i64)window, grid.results - top);
    input += grid.input_offset + outer * grid.outer_stride + inner;
    WORKING end = 0, start = 0;
    for (int i = window - 1; i >= 0; i--) {
        end += read_line(input, &grid, first + i);
        if (i < kept) ends[at + i * grid.inner] = end;
    }
    for (int i = 0; i < kept; i++) {
        if (i > 0) start += read_line(input, &grid, first + window - 1 + i);
        output[grid.output_offset + at + i * grid.inner] =
            round_lanes((ends[at + i * grid.inner] + start) * axis_scale);
    }
}
