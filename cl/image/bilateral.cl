/* The exact bilateral filter. A result is its centre plus the weighted mean of the differences from
 * it, summed a row of a piece of the window at a time. Weights are within exp2's 3 ulps, given
 * their exponents. An item makes PLANES channels. With TILED, those are all that there are, and a
 * local tile has a plane for each. */
#include "cl/image/pixels.h"

#define EACH_PLANE UNROLLED for (int c = 0; c < PLANES; c++)

/* See bilateral_scales. */
typedef struct scales {
    WORKING space, range, cutoff;
} scales;

/* For each plane, the weighted differences; and the weights, without the centre's. */
typedef struct sums {
    lanes differences[PLANES], weights;
} sums;

INLINE void clear(sums *self) {
    EACH_PLANE self->differences[c] = 0;
    self->weights = 0;
}

INLINE void add_sums(sums *self, const sums *more) {
    EACH_PLANE self->differences[c] += more->differences[c];
    self->weights += more->weights;
}

INLINE lanes space_exponent(scales by, int down, int across) {
    int squared = down * down + across * across;
    return squared == 0 ? by.cutoff : -(by.space * by.space) * (WORKING)squared;
}

INLINE lanes add_range(lanes exponent, scales by, lanes difference) {
    lanes scaled = difference * by.range;
    return multiply_add(-scaled, scaled, exponent);
}

INLINE void add_tap(sums *self, scales by, lanes exponent, const lanes *differences) {
    lanes weight = exponent > by.cutoff ? exp2(exponent > by.cutoff ? exponent : 0) : 0;
    EACH_PLANE self->differences[c] = multiply_add(weight, differences[c], self->differences[c]);
    self->weights += weight;
}

INLINE lanes mean(const sums *self, int plane, lanes centre) {
    return centre + self->differences[plane] / (1 + self->weights);
}

#if TILED

/* One row of a piece, for each of the item's rows. */
INLINE void add_row(sums *totals, lanes centres[][PLANES], __local const WORKING *source,
                    image_window window, scales by, int down, int across, int columns) {
    sums row[ITEM_ROWS];
    EACH_ROW clear(&row[r]);
    for (int j = 0; j < columns; j++) {
        lanes space = space_exponent(by, down, across + j);
        EACH_ROW {
            lanes differences[PLANES], exponent = space;
            EACH_PLANE {
                differences[c] =
                    LOAD_LANES(source + c * window.plane + r * window.pitch + j) - centres[r][c];
                exponent = add_range(exponent, by, differences[c]);
            }
            add_tap(&row[r], by, exponent, differences);
        }
    }
    EACH_ROW add_sums(&totals[r], &row[r]);
}

__kernel void bilateral(__global const T *restrict input, __global T *restrict output,
                        image_grid grid, image_window window, scales by, __local WORKING *tile) {
    place at = find_place(&grid);
    __local const WORKING *corner = tile + (at.y - at.top) * window.pitch + (at.x - at.left);
    lanes centres[ITEM_ROWS][PLANES];
    sums totals[ITEM_ROWS];
    EACH_ROW {
        clear(&totals[r]);
        EACH_PLANE centres[r][c] = read_lanes(
            input, &grid, at.image, min(at.y + r, grid.height - 1), at.x * PLANES + c, PLANES);
    }
    int radius = window.anchor_row, top = -radius, left = -radius;
    do {
        int rows = min(window.piece_rows, radius + 1 - top);
        int columns = min(window.piece_columns, radius + 1 - left);
        for (int c = 0; c < PLANES; c++)
            fill_plane(tile + c * window.plane, window.pitch,
                       grid.items_down * ITEM_ROWS + rows - 1,
                       grid.items_across * LANES + columns - 1, input, &grid, at, at.top + top,
                       (at.left + left) * PLANES + c, PLANES);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < rows; i++)
            add_row(totals, centres, corner + i * window.pitch, window, by, top + i, left, columns);
        barrier(CLK_LOCAL_MEM_FENCE);
        left = left + columns <= radius ? left + columns : -radius;
        top += left == -radius ? rows : 0;
    } while (top <= radius);
    EACH_ROW EACH_PLANE write_lanes(output + c, &grid, at, r, PLANES,
                                    mean(&totals[r], c, centres[r][c]));
}

#else

/* `neighbour` is NULL for a pixel of zeros. */
INLINE WORKING difference(__global const T *neighbour, __global const T *centre, int channel) {
    return (neighbour ? (WORKING)neighbour[channel] : 0) - (WORKING)centre[channel];
}

/* Channels from `first` of one pixel. Planes beyond the last channel repeat it. */
INLINE void sum_window(sums *total, __global const T *input, const image_grid *grid, place at,
                       __global const T *centre, scales by, int radius, int first) {
    clear(total);
    for (int down = -radius; down <= radius; down++) {
        int y = border_index(at.y + down, grid->height, grid->border);
        sums row;
        clear(&row);
        for (int across = -radius; across <= radius; across++) {
            int x = border_index(at.x + across, grid->width, grid->border);
            __global const T *neighbour =
                x == READS_ZERO || y == READS_ZERO
                    ? 0
                    : input_row(input, grid, at.image, y) + x * grid->channels;
            lanes differences[PLANES], exponent = space_exponent(by, down, across);
            for (int c = 0; c < grid->channels; c++)
                exponent = add_range(exponent, by, difference(neighbour, centre, c));
            EACH_PLANE differences[c] =
                difference(neighbour, centre, min(first + c, grid->channels - 1));
            add_tap(&row, by, exponent, differences);
        }
        add_sums(total, &row);
    }
}

/* An item has one pixel, and weighs its window again for each set of planes. */
__kernel void bilateral(__global const T *restrict input, __global T *restrict output,
                        image_grid grid, image_window window, scales by) {
    place at = find_place(&grid);
    if (at.y >= grid.height || at.x >= grid.width) return;
    __global const T *centre = input_row(input, &grid, at.image, at.y) + at.x * grid.channels;
    for (int first = 0; first < grid.channels; first += PLANES) {
        sums total;
        sum_window(&total, input, &grid, at, centre, by, window.anchor_row, first);
        EACH_PLANE if (first + c < grid.channels)
            write_lanes(output + first + c, &grid, at, 0, grid.channels,
                        mean(&total, c, (WORKING)centre[first + c]));
    }
}

#endif
