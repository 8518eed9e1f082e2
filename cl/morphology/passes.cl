/* The lowest key under a mask of any size, in passes through global memory. The host cannot see the
 * mask, so it launches the passes for both kinds, and those for the other kind return at once.
 *
 * A full mask is separable, and each pass makes a run along one axis several times longer. Any
 * other is cut into runs down its columns, each the union of two whose length is a power of two.
 * For each such length there is an image of folded runs, made by doubling the one before. */
#include "cl/morphology/keys.h"
#include "cl/morphology/survey.h"

typedef struct mask_view {
    __global const u8 *places;
    i64 row_stride, column_stride;
    int rows, columns;
} mask_view;

/* Counts each level's taps and, in the last count, the full columns. With `taps`, it also puts each
 * tap at its level's count. */
INLINE void find_taps(const mask_view *mask, __local u32 *counts, __global u32 *taps) {
    for (int j = (int)get_local_id(0); j < mask->columns; j += (int)get_local_size(0))
        for (int i = 0, length = 0; i <= mask->rows; i++) {
            bool is_set =
                i < mask->rows && mask->places[i * mask->row_stride + j * mask->column_stride];
            if (!is_set && length > 0) {
                int level = 31 - clz(length), more = length > 1 << level;
                u32 place = atomic_add(counts + level, 1 + more);
                if (taps) taps[place] = (u32)(i - length) << 16 | (u32)j;
                if (taps) taps[place + more] = (u32)(i - (1 << level)) << 16 | (u32)j;
                if (length == mask->rows) atomic_inc(counts + MASK_LEVELS);
            }
            length = is_set ? length + 1 : 0;
        }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* One group. The order of a level's taps varies, which changes no result. */
__kernel void survey_mask(__global const u8 *places, i64 offset, i64 row_stride, i64 column_stride,
                          int rows, int columns, __global mask_survey *survey, __global u32 *taps) {
    __local u32 counts[MASK_LEVELS + 1];
    mask_view mask = {places + offset, row_stride, column_stride, rows, columns};
    for (size_t level = get_local_id(0); level <= MASK_LEVELS; level += get_local_size(0))
        counts[level] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    find_taps(&mask, counts, 0);
    if (get_local_id(0) == 0) {
        survey->is_full = counts[MASK_LEVELS] == (u32)columns;
        for (u32 level = 0, start = 0; level <= MASK_LEVELS; level++) {
            u32 count = counts[level];
            survey->starts[level] = counts[level] = start;
            start += count;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    find_taps(&mask, counts, taps);
}

/* Folds in the input at an offset from each of the item's outputs. */
INLINE void add_shifted(pixel_lanes *results, __global const T *input, const image_grid *grid,
                        const key_rule *rule, place at, int down, int across) {
    i64 first = at.x + (i64)across * grid->channels;
    EACH_ROW {
        int y = border_index(at.y + r + down, grid->height, grid->border);
        results[r] =
            min(results[r], read_keys(input, grid, rule, TRAIT(HIGHEST), at.image, y, first));
    }
}

/* Folds the offsets first, first + step and so on, and `last`, along one axis. It is for full
 * masks, with an edge border, or else for doubling up to a level that has taps. */
__kernel void fold_offsets(__global const T *restrict input, __global T *restrict output,
                           image_grid grid, key_rule rule, __global const mask_survey *survey,
                           int level, int is_across, int first, int step, int last) {
    if (level == 0 ? !survey->is_full
                   : survey->is_full || survey->starts[level] == survey->starts[MASK_LEVELS])
        return;
    place at = find_place(&grid);
    if (at.x >= grid.output_columns || at.y >= grid.output_rows) return;
    pixel_lanes results[ITEM_ROWS];
    EACH_ROW results[r] = TRAIT(HIGHEST);
    for (int next = first; next < last + step; next += step)
        add_shifted(results, input, &grid, &rule, at, is_across ? 0 : min(next, last),
                    is_across ? min(next, last) : 0);
    EACH_ROW write_keys(output, &grid, &rule, at, r, results[r]);
}

/* Folds a level's taps into the output, which level 0 starts. */
__kernel void fold_taps(__global const T *restrict input, __global T *output, image_grid grid,
                        key_rule rule, __global const mask_survey *survey, __global const u32 *taps,
                        int level, int anchor_row, int anchor_column) {
    u32 begin = survey->starts[level], end = survey->starts[level + 1];
    if (survey->is_full || (level > 0 && begin == end)) return;
    place at = find_place(&grid);
    if (at.x >= grid.output_columns || at.y >= grid.output_rows) return;
    pixel_lanes results[ITEM_ROWS];
    EACH_ROW results[r] = TRAIT(HIGHEST);
    for (u32 i = begin; i < end; i++) {
        u32 tap = taps[i];
        add_shifted(results, input, &grid, &rule, at, (int)(tap >> 16) - anchor_row,
                    (int)(tap & 0xffffU) - anchor_column);
    }
    if (level > 0) {
        image_grid sofar = grid;
        sofar.input_offset = grid.output_offset;
        sofar.height = grid.output_rows;
        sofar.row_stride = grid.output_columns;
        sofar.batch_stride = sofar.row_stride * sofar.height;
        add_shifted(results, output, &sofar, &rule, at, 0, 0);
    }
    EACH_ROW write_keys(output, &grid, &rule, at, r, results[r]);
}
