/* Exact medians of small windows, by selection networks over a local tile. With SIDE defined, an
 * item slides the network of median_square.h down its rows. Otherwise it sorts each window's SORTED
 * keys, as far as the middle one needs. */
#include "cl/common/selection.h"
#include "cl/morphology/keys.h"

#define VALUE pixel_lanes
/* With min and max, Intel's CPU compiler crashes on the largest network. */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) < (b) ? (b) : (a))

#ifdef SIDE
#define SQUARE(name) square_##name
#include "cl/common/median_square.h"

INLINE void load_rows(__local const T *keys, int pitch, int step, VALUE *upper, VALUE *lower) {
    EACH_OF(i, SIDE) {
        upper[i] = LOAD_LANES(keys + i * step);
        lower[i] = LOAD_LANES(keys + pitch + i * step);
    }
}
#endif

__kernel void median_network(__global const T *restrict input, __global T *restrict output,
                             image_grid grid, key_rule rule, image_window window, __local T *tile) {
    place at = find_place(&grid);
    __local const T *keys =
        fill_keys(tile, &window, input, &grid, &rule, TYPED(to_key)(0, rule), at);
#ifdef SIDE
    square_column column;
    VALUE upper[SIDE], lower[SIDE], medians[2];
    EACH_OF(step, SIDE / 2) {
        load_rows(keys + 2 * step * window.pitch, window.pitch, grid.channels, upper, lower);
        square_start(&column, step, upper, lower);
    }
    _Pragma("nounroll") for (int r = 0; r < ITEM_ROWS; r += 2) {
        load_rows(keys + (r + SIDE - 1) * window.pitch, window.pitch, grid.channels, upper, lower);
        square_advance(&column, upper, lower, medians);
        EACH_OF(i, 2) write_keys(output, &grid, &rule, at, r + i, medians[i]);
    }
#else
    _Pragma("nounroll") for (int r = 0; r < ITEM_ROWS; r++) {
        VALUE v[SORTED];
        EACH_OF(i, SORTED)
        v[i] = LOAD_LANES(keys + (r + i / window.columns) * window.pitch +
                          i % window.columns * grid.channels);
        SORT_VALUES()
        write_keys(output, &grid, &rule, at, r, v[SORTED / 2]);
    }
#endif
}
