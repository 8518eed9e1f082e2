/* The two ends of a correlation by transforms. Tile 0 of `numbers` holds the taps, and the others
 * hold pairs of tiles from one channel each. A result that is not finite is summed directly, so a
 * pixel that spoils its tile changes only its own window. Otherwise the error is a few ulps of the
 * tile's largest pixel times the sum of the taps' sizes. */
#include "cl/fft/tiles.h"
#include "cl/image/pixels.h"

typedef WORKING number __attribute__((ext_vector_type(2)));

/* An item's number, and the output element that the upper tile has there. */
typedef struct spot {
    i64 tile, element;
    u32 image;
    int row, column, y;
} spot;

static inline spot find_spot(const image_grid *grid, const fft_tiles *tiles, i64 first_pair) {
    const i64 item = get_global_id(0), line = item / tiles->columns;
    spot at;
    at.tile = line / tiles->rows;
    at.row = (int)(line - at.tile * tiles->rows);
    at.column = (int)(item - line * tiles->columns);
    const i64 pair = first_pair + max(at.tile - 1, 0L), place = pair / grid->channels;
    const i64 band = place / tiles->across;
    at.element =
        ((place - band * tiles->across) * tiles->kept_columns + at.column) * grid->channels +
        (pair - place * grid->channels);
    at.image = (u32)(band / tiles->pairs_down);
    at.y = (int)(band - (i64)at.image * tiles->pairs_down) * 2 * tiles->kept_rows + at.row;
    return at;
}

/* What tap (i, j) meets for the output element at row y. */
INLINE WORKING read_pixel(__global const T *input, const image_grid *grid,
                          const image_window *window, spot at, int y, int i, int j) {
    return read_lanes(input, grid, at.image,
                      border_index(y + i - window->anchor_row, grid->height, grid->border),
                      at.element + (i64)(j - window->anchor_column) * grid->channels, 1);
}

INLINE WORKING screen(WORKING x) { return fabs(x) <= JOIN(FFT_LARGEST_PIXEL_, WORKING) ? x : NAN; }

#define CORRELATION                                                                         \
    __global const T *restrict input, __global T *restrict output, image_grid grid,         \
        image_window window, fft_tiles tiles, __global number *restrict numbers, i64 count, \
        i64 first_pair, i64 pairs, __global const WORKING *restrict taps, i64 tap_offset,   \
        i64 tap_row_stride, i64 tap_column_stride
#define TAP(i, j) taps[tap_offset + (i)*tap_row_stride + (j)*tap_column_stride]

__kernel void gather(CORRELATION) {
    if (get_global_id(0) >= count) return;
    const spot at = find_spot(&grid, &tiles, first_pair);
    number value = 0;
    if (at.tile == 0 && at.row < window.rows && at.column < window.columns)
        value.x = TAP(at.row, at.column);
    if (at.tile > 0 && at.tile <= pairs)
        value = (number)(screen(read_pixel(input, &grid, &window, at, at.y, 0, 0)),
                         screen(read_pixel(input, &grid, &window, at, at.y, tiles.kept_rows, 0)));
    numbers[get_global_id(0)] = value;
}

__kernel void scatter(CORRELATION) {
    const spot at = find_spot(&grid, &tiles, first_pair);
    if (at.tile == 0 || at.tile > pairs || at.row >= tiles.kept_rows ||
        at.column >= tiles.kept_columns || at.element >= grid.output_columns)
        return;
    const number both = numbers[get_global_id(0)] / ((WORKING)tiles.rows * (WORKING)tiles.columns);
    for (int lower = 0; lower < 2; lower++) {
        const int y = at.y + lower * tiles.kept_rows;
        if (y >= grid.height) return;
        WORKING total = lower ? -both.y : both.x;
        if (!isfinite(total)) {
            total = 0;
            for (int i = 0; i < window.rows && !isnan(total); i++) {
                WORKING sum = 0;
                for (int j = 0; j < window.columns; j++)
                    sum = multiply_add(TAP(i, j), read_pixel(input, &grid, &window, at, y, i, j),
                                       sum);
                total += sum;
            }
        }
        output[grid.output_offset + ((i64)at.image * grid.height + y) * grid.output_columns +
               at.element] = round_lanes(total);
    }
}
