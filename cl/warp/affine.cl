/* Affine warps. An item makes every channel of its pixels from windows of SIDE x SIDE, which it
 * reads through the cache: a group's tile is nearly square, so its source is compact at any angle.
 * The error is within 6 ulps of the largest pixel for linear, and 16 for cubic. Nearest only moves
 * bits, so its T is an unsigned type. */
#include "cl/common/warp_map.h"
#include "cl/image/pixels.h"

#define REAL WORKING
#define BLEND(name) blend_##name
#define MULTIPLY_ADD multiply_add
#define CHOOSE(condition, a, b) ((condition) ? (a) : (b))
#include "cl/common/blend.h"
#include "cl/common/cubic.h"

#define EACH_TAP(i) UNROLLED for (int i = 0; i < SIDE; i++)

INLINE void weigh(WORKING *weights, u64 position) {
    weights[0] = JOIN(warp_fraction_, WORKING)((u32)position);
#if SIDE == 4
    blend_cubic_weights(weights, weights[0]);
#endif
}

INLINE WORKING blend(const WORKING *weights, const WORKING *values) {
#if SIDE == 4
    return blend_cubic(weights, values[0], values[1], values[2], values[3]);
#else
    return blend_finite(values[0], values[SIDE - 1], weights[0]);
#endif
}

INLINE void warp_pixel(__global T *target, __global const T *image, const image_grid *grid,
                       int channels, u64 x, u64 y, bool inside) {
    int rows[SIDE], columns[SIDE];
    EACH_TAP(i) {
        rows[i] = inside ? warp_whole(y) + i
                         : border_index(warp_whole(y) + i, grid->height, grid->border);
        columns[i] =
            inside ? warp_whole(x) + i : border_index(warp_whole(x) + i, grid->width, grid->border);
    }
#define TAP(i, j)                                                          \
    (inside || (rows[i] | columns[j]) >= 0                                 \
         ? image[rows[i] * grid->row_stride + (columns[j] * channels + c)] \
         : (T)0)
#if SIDE == 1
    for (int c = 0; c < channels; c++) target[c] = TAP(0, 0);
#else
    WORKING across[SIDE], down[SIDE], taps[SIDE], lines[SIDE];
    weigh(across, x);
    weigh(down, y);
    for (int c = 0; c < channels; c++) {
        EACH_TAP(i) {
            EACH_TAP(j) taps[j] = (WORKING)TAP(i, j);
            lines[i] = blend(across, taps);
        }
        target[c] = round_lanes(blend(down, lines));
    }
#endif
}

INLINE bool is_inside(const image_grid *grid, u64 x, u64 y) {
    return warp_whole(x) >= 0 && warp_whole(x) <= grid->width - SIDE && warp_whole(y) >= 0 &&
           warp_whole(y) <= grid->height - SIDE;
}

INLINE void warp_row(__global T *target, __global const T *image, const image_grid *grid,
                     int channels, const warp_map *map, u64 x, u64 y, int count, bool inside) {
    for (int i = 0; i < count; i++, x += map->x.across, y += map->y.across)
        warp_pixel(target + i * channels, image, grid, channels, x, y, inside);
}

__kernel void warp(__global const T *restrict input, __global T *restrict output, image_grid grid,
                   warp_map map) {
    place at = find_place(&grid);
    if (at.x >= grid.output_columns) return;
    __global const T *image = input_row(input, &grid, at.image, 0);
    int count = ITEM_COLUMNS == 1 ? 1 : min(grid.output_columns - at.x, ITEM_COLUMNS);
    u64 x = warp_position(map.x, at.x, at.y), y = warp_position(map.y, at.x, at.y);
    for (int r = 0; r < min(ITEM_ROWS, grid.output_rows - at.y);
         r++, x += map.x.down, y += map.y.down) {
        __global T *target = output_of(output, &grid, at, r, grid.channels);
        if (!is_inside(&grid, x, y) ||
            !is_inside(&grid, x + (count - 1) * map.x.across, y + (count - 1) * map.y.across))
            warp_row(target, image, &grid, grid.channels, &map, x, y, count, false);
        else if (grid.channels == 1)
            warp_row(target, image, &grid, 1, &map, x, y, count, true);
        else
            warp_row(target, image, &grid, grid.channels, &map, x, y, count, true);
    }
}
