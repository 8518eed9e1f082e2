/* Cubic and area resizing. An item makes ITEM_COLUMNS adjacent elements of each of its rows. Cubic
 * blends along each source row once and keeps the four latest; its error is within 16 ulps of the
 * largest neighbour. Area compensates long sums, so that its error stays small. */
#include "cl/common/sampling.h"
#include "cl/image/pixels.h"

#define REAL WORKING
#define BLEND(name) name
#define MULTIPLY_ADD multiply_add
#include "cl/common/cubic.h"

#define EACH_COLUMN for (int i = 0; i < ITEM_COLUMNS && i < count; i++)
#define EACH_TAP UNROLLED for (int tap = 0; tap < 4; tap++)

INLINE WORKING fraction_of(sampler axis, sample at) {
    return (WORKING)at.part / (WORKING)axis.denominator;
}

#if CUBIC
INLINE void resample(__global const T *input, __global T *output, const image_grid *grid, place at,
                     int count, sampler down, sampler across) {
    int positions[ITEM_COLUMNS][4];
    WORKING weights[ITEM_COLUMNS][4], lines[4][ITEM_COLUMNS], between[4];
    EACH_COLUMN {
        int pixel = (at.x + i) / grid->channels, channel = at.x + i - pixel * grid->channels;
        sample column = sample_at(across, pixel);
        cubic_weights(weights[i], fraction_of(across, column));
        EACH_TAP {
            positions[i][tap] =
                clamp(column.whole - 1 + tap, 0, grid->width - 1) * grid->channels + channel;
            lines[tap][i] = 0;
        }
    }
    sample source = sample_at(down, at.y);
    for (int r = 0, y = INT_MIN; r < min(ITEM_ROWS, grid->output_rows - at.y); r++) {
        for (y = max(y, source.whole - 1); y < source.whole + 3; y++) {
            __global const T *row = input_row(input, grid, at.image, clamp(y, 0, grid->height - 1));
#define TAP(tap) (WORKING) row[positions[i][tap]]
            EACH_COLUMN {
                EACH_TAP lines[tap][i] = tap < 3
                                             ? lines[(tap + 1) % 4][i]
                                             : cubic(weights[i], TAP(0), TAP(1), TAP(2), TAP(3));
            }
        }
        cubic_weights(between, fraction_of(down, source));
        __global T *target = output_of(output, grid, at, r, 1);
        EACH_COLUMN target[i] =
            round_lanes(cubic(between, lines[0][i], lines[1][i], lines[2][i], lines[3][i]));
        source = sample_after(down, source);
    }
}
#else
enum { LONG_SUM = 64 };

/* Kahan's sum. An infinity stays one. */
INLINE void add_term(WORKING *sum, WORKING *lost, WORKING term) {
    WORKING whole = term + *lost, next = *sum + whole, error = whole - (next - *sum);
    *lost = isfinite(next) ? error : 0;
    *sum = next;
}

#define COMPENSATED(sum, lost, term, is_long) \
    if (is_long)                              \
        add_term(&(sum), &(lost), term);      \
    else                                      \
        (sum) += (term)

INLINE WORKING mean_along(__global const T *row, int channels, sampler across, sample from,
                          sample to, WORKING unit, bool is_long) {
    WORKING sum = 0, lost = 0;
    for (int x = from.whole; x < area_end(to); x++) {
        COMPENSATED(sum, lost,
                    (WORKING)row[x * channels] * ((WORKING)area_parts(across, from, to, x) * unit),
                    is_long);
    }
    return sum;
}

INLINE void resample(__global const T *input, __global T *output, const image_grid *grid, place at,
                     int count, sampler down, sampler across) {
    const WORKING unit_across = 1 / (WORKING)area_total(across),
                  unit_down = 1 / (WORKING)area_total(down);
    const int first_pixel = at.x / grid->channels;
    const sample first = sample_at(across, first_pixel);
    sample top = sample_at(down, at.y);
    for (int r = 0; r < min(ITEM_ROWS, grid->output_rows - at.y); r++) {
        sample bottom = sample_after(down, top), left = first, right = sample_after(across, first);
        int channel = at.x - first_pixel * grid->channels;
        EACH_COLUMN {
            WORKING sum = 0, lost = 0;
            for (int y = top.whole; y < area_end(bottom); y++) {
                __global const T *row = input_row(input, grid, at.image, y) + channel;
                WORKING mean =
                    across.whole_step > LONG_SUM
                        ? mean_along(row, grid->channels, across, left, right, unit_across, true)
                        : mean_along(row, grid->channels, across, left, right, unit_across, false);
                COMPENSATED(sum, lost,
                            mean * ((WORKING)area_parts(down, top, bottom, y) * unit_down),
                            down.whole_step > LONG_SUM);
            }
            output_of(output, grid, at, r, 1)[i] = round_lanes(sum);
            if (++channel < grid->channels) continue;
            channel = 0;
            left = right;
            right = sample_after(across, right);
        }
        top = bottom;
    }
}
#endif

__kernel void resize(__global const T *restrict input, __global T *restrict output, image_grid grid,
                     sampler down, sampler across) {
    place at = find_place(&grid);
    if (at.y < grid.output_rows && at.x < grid.output_columns)
        resample(input, output, &grid, at, grid.output_columns - at.x, down, across);
}
