/* The lowest key under a mask of up to 32 rows, through a local tile. The group reads the mask's
 * columns as words. Equal neighbours make boxes, and an item takes a box for all of its rows at
 * once: each row of the box is folded once, and each window is a suffix, a core and a prefix. */
#include "cl/morphology/keys.h"

enum { EDGE_ROWS = ITEM_ROWS - 1 };

#define EACH_EDGE_ROW UNROLLED for (int r = 0; r < EDGE_ROWS; r++)

typedef struct box {
    __local const T *keys;
    int pitch, step, columns;
} box;

INLINE pixel_lanes fold_row(const box *part, int row) {
    __local const T *keys = part->keys + row * part->pitch;
    pixel_lanes least = LOAD_LANES(keys);
    for (int j = 1; j < part->columns; j++) least = min(least, LOAD_LANES(keys + j * part->step));
    return least;
}

INLINE void fold_edge_rows(const box *part, int first, pixel_lanes *least) {
    __local const T *keys = part->keys + first * part->pitch;
    EACH_EDGE_ROW least[r] = LOAD_LANES(keys + r * part->pitch);
    for (int j = 1; j < part->columns; j++)
        EACH_EDGE_ROW least[r] = min(least[r], LOAD_LANES(keys + r * part->pitch + j * part->step));
}

INLINE void add_box(pixel_lanes *results, const box *part, int rows) {
    pixel_lanes edge[ITEM_ROWS];
    fold_edge_rows(part, 0, edge);
    if (rows < EDGE_ROWS) {
        for (int i = 0; i < rows; i++) {
            edge[EDGE_ROWS] = fold_row(part, EDGE_ROWS + i);
            EACH_ROW results[r] = min(results[r], edge[r]);
            EACH_EDGE_ROW edge[r] = edge[r + 1];
        }
        return;
    }
    pixel_lanes sofar = TRAIT(HIGHEST);
    for (int i = EDGE_ROWS; i < rows; i++) sofar = min(sofar, fold_row(part, i));
    results[EDGE_ROWS] = min(results[EDGE_ROWS], sofar);
    UNROLLED for (int r = EDGE_ROWS - 1; r >= 0; r--) {
        sofar = min(sofar, edge[r]);
        results[r] = min(results[r], sofar);
    }
    fold_edge_rows(part, rows, edge);
    sofar = TRAIT(HIGHEST);
    EACH_EDGE_ROW {
        sofar = min(sofar, edge[r]);
        results[r + 1] = min(results[r + 1], sofar);
    }
}

__kernel void fold_boxes(__global const T *restrict input, __global T *restrict output,
                         image_grid grid, key_rule rule, image_window window, __local T *tile,
                         __local u32 *words, __global const u8 *mask, i64 mask_offset,
                         i64 mask_row_stride, i64 mask_column_stride) {
    for (int j = (int)get_local_id(0); j < window.columns; j += (int)get_local_size(0)) {
        u32 word = 0;
        for (int i = 0; i < window.rows; i++)
            word |= (u32)(mask[mask_offset + i * mask_row_stride + j * mask_column_stride] != 0)
                    << (31 - i);
        words[j] = word;
    }
    place at = find_place(&grid);
    __local const T *keys = fill_keys(tile, &window, input, &grid, &rule, TRAIT(HIGHEST), at);
    pixel_lanes results[ITEM_ROWS];
    EACH_ROW results[r] = TRAIT(HIGHEST);
    for (int left = 0, right; left < window.columns; left = right) {
        u32 word = words[left];
        for (right = left + 1; right < window.columns && words[right] == word;) right++;
        while (word != 0) {
            int top = (int)clz(word), rows = (int)clz(~(word << top));
            box part = {keys + top * window.pitch + left * grid.channels, window.pitch,
                        grid.channels, right - left};
            add_box(results, &part, rows);
            word &= 0x7fffffffU >> (top + rows - 1);
        }
    }
    EACH_ROW write_keys(output, &grid, &rule, at, r, results[r]);
}
