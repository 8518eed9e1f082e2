#include "src/core/fft.h"

#include "src/core/image.h"

const task_kind fft_task = {.name = "fft", .takes_any_data = true};

enum {
    /* Fitted to the CPU path's times. */
    OPERATIONS_PER_LEVEL = 5,
    OPERATIONS_TO_MOVE = 12,
    PADDING_COST = 5, /* of a length with a large prime factor, against a smooth one */
    MOST_DIRECT_TAPS = 13 * 13,
    SMALLEST_TILE = 16,     /* on a side: the lanes of the widest vector */
    CACHED_TILE = 32 * KIB, /* numbers; two such tiles fit in a second-level cache */
    LARGEST_TILE = 16       /* on a side, in windows; a larger one would save under 7% */
};

int fft_passes(const task *self, fft_pass passes[KILN_MAX_RANK]) {
    const fft_parameters *given = self->parameters;
    const layout *input = &self->inputs[0].layout, *output = &self->outputs[0].layout;
    const layout *numbers = given->kind == FFT_TO_REAL ? input : output;
    const layout *lengths = given->kind == FFT_TO_REAL ? output : input;
    int count = __builtin_popcount(given->axes), found = 0;
    int64_t outer = layout_count(numbers), inner = 1;
    for (int axis = numbers->rank - 1; axis >= 0; inner *= numbers->shape[axis--]) {
        outer /= numbers->shape[axis];
        if (!(given->axes >> axis & 1U)) continue;
        passes[given->kind == FFT_TO_REAL ? count - 1 - found : found] =
            (fft_pass){found ? FFT_COMPLEX : given->kind,
                       given->inverse,
                       outer,
                       lengths->shape[axis],
                       inner,
                       1};
        found++;
    }
    passes[given->kind == FFT_TO_REAL ? count - 1 : 0].scale = given->scale;
    return count;
}

int64_t fft_rough_part(int64_t length, int64_t largest) {
    length >>= __builtin_ctzll(length);
    for (int64_t factor = 3; factor <= largest && length > 1; factor += 2)
        while (length % factor == 0) length /= factor;
    return length;
}

int64_t fft_fast_length(int64_t least) {
    int64_t best = power_of_two_above(least);
    for (int64_t odd = 3; odd <= 9; odd = 2 * odd - 1)
        best = min64(best, odd * power_of_two_above(divide_up(least, odd)));
    return best;
}

double fft_operations(int64_t length) {
    int64_t levels = 63 - __builtin_clzll(length);
    return (double)((OPERATIONS_TO_MOVE + OPERATIONS_PER_LEVEL * levels) *
                    (fft_rough_part(length, 13) > 1 ? PADDING_COST : 1));
}

/* Tile sides are multiples of SMALLEST_TILE, so that they fill vectors and cache lines. */
static int64_t tile_side(int64_t least) {
    return SMALLEST_TILE * fft_fast_length(divide_up(least, SMALLEST_TILE));
}

static fft_tiles lay_tiles(const layout *image, const layout *taps, int64_t rows, int64_t columns) {
    int64_t kept_rows = rows - taps->shape[0] + 1, kept_columns = columns - taps->shape[1] + 1;
    return (fft_tiles){rows,
                       columns,
                       kept_rows,
                       kept_columns,
                       divide_up(image->shape[HEIGHT], 2 * kept_rows),
                       divide_up(image->shape[WIDTH], kept_columns)};
}

/* Each pair goes there and back, and the taps go there. */
static double tile_operations(const layout *image, fft_tiles tiles) {
    double area = (double)tiles.rows * tiles.columns;
    double pairs =
        (double)(image->shape[BATCH] * image->shape[CHANNELS]) * tiles.pairs_down * tiles.across;
    return (2 * pairs + 1) * area * (OPERATIONS_PER_LEVEL * log2(area) + 3 * OPERATIONS_TO_MOVE) *
           (area > CACHED_TILE ? 1.25 : 1);
}

static fft_tiles choose_tiles(const layout *image, const layout *taps, double *operations) {
    fft_tiles best = {0};
    *operations = INFINITY;
    int64_t rows = taps->shape[0] - 1;
    for (bool taller = true; taller;) {
        rows = tile_side(rows + 1);
        int64_t columns = taps->shape[1] - 1;
        for (bool wider = true; wider;) {
            columns = tile_side(columns + 1);
            fft_tiles tiles = lay_tiles(image, taps, rows, columns);
            double cost = tile_operations(image, tiles);
            if (cost < *operations) {
                best = tiles;
                *operations = cost;
            }
            wider = tiles.across > 1 && columns < LARGEST_TILE * max64(taps->shape[1], 8);
            taller = tiles.pairs_down > 1 && rows < LARGEST_TILE * taps->shape[0];
        }
    }
    return best;
}

fft_tiles fft_tiles_of(const task *correlation) {
    double operations;
    return choose_tiles(&correlation->inputs[0].layout, &correlation->inputs[1].layout,
                        &operations);
}

double fft_correlation_operations(const layout *image, const layout *taps) {
    if (layout_count(taps) <= MOST_DIRECT_TAPS || layout_count(image) == 0) return INFINITY;
    double operations;
    choose_tiles(image, taps, &operations);
    return operations / (double)layout_count(image);
}
