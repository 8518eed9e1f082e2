/* Medians of small windows. A band of rows is turned into keys with their borders, so the networks
 * have no edge cases. */
#include "cpu/morphology/methods.h"

#include <string.h>

enum {
    /* A band's keys and results stay within a core's second-level cache. */
    STRIP_BYTES = 4 * KIB,
    BAND_ROWS = 32,
    WIDEST_HALO = 64 * KIB /* bounds the scratch when there are very many channels */
};

typedef struct network_run {
    image_run base;
    const network_kernels *kernels;
    median_band band;
    int64_t keys, pixels; /* in scratch */
} network_run;

/* Elements [first, end) of a row that may be NULL, a pixel at a time. */
static void encode_outside(const network_run *run, char *keys, const char *row, int64_t first,
                           int64_t end) {
    const image_run *base = &run->base;
    i32 width = (i32)base->task->inputs[0].layout.shape[WIDTH];
    i32 x = pixel_of(first, (i32)base->channels);
    for (int64_t taken; first < end; first += taken, keys += taken * base->size, x++) {
        int64_t channel = first - x * base->channels, source = border_index(x, width, base->border);
        taken = row ? min64(base->channels - channel, end - first) : end - first;
        run->kernels->encode(taken, keys,
                             row && source != READS_ZERO
                                 ? row + (source * base->channels + channel) * base->size
                                 : memset(keys, 0, taken * base->size),
                             &run->band.rule);
    }
}

static void encode_row(const network_run *run, const image_tile *tile, int64_t y, char *keys) {
    const image_run *base = &run->base;
    const char *row = input_row(base, tile->image, y);
    int64_t first = tile->first - run->band.window_columns / 2 * base->channels;
    int64_t end = first + tile->count + (run->band.window_columns - 1) * base->channels;
    int64_t low = max64(first, 0), high = row ? min64(end, image_row_elements(base->task->inputs)) : low;
    if (row)
        run->kernels->encode(high - low, keys + (low - first) * base->size, row + low * base->size,
                             &run->band.rule);
    if (first < low) encode_outside(run, keys, row, first, low);
    if (high < end) encode_outside(run, keys + (high - first) * base->size, row, high, end);
}

static void filter_tile(const image_run *base, const image_tile *tile) {
    const network_run *run = CONTAINER_OF(base, network_run, base);
    median_band band = run->band;
    char *keys = tile->scratch + run->keys;
    band.keys = keys;
    band.pixels = tile->scratch + run->pixels;
    band.bytes = tile->count * base->size;
    void (*filter)(const median_band *) = median_is_small_square(median_filter_of(base->task))
                                              ? run->kernels->square[band.window_rows / 2 - 1]
                                              : run->kernels->listed;
    for (int64_t top = tile->top; top < tile->bottom; top += BAND_ROWS) {
        int64_t rows = min64(BAND_ROWS, tile->bottom - top);
        band.rows = round_up(rows, 2);
        for (int64_t i = 0; i < band.rows + band.window_rows - 1; i++)
            encode_row(run, tile, top + i - band.window_rows / 2, keys + i * band.pitch);
        filter(&band);
        for (int64_t i = 0; i < rows; i++)
            store_pixels(base, tile, top + i, band.pixels + i * band.pitch);
    }
}

fitness cpu_offer_median_network(const device *self, const task *work_item) {
    (void)self;
    const median_filter_parameters *window = median_filter_of(work_item);
    const operand *image = work_item->inputs;
    bool has_network =
        median_is_small_square(window) || window->rows * window->columns <= MOST_LISTED_PIXELS;
    int64_t halo = (window->columns - 1) * image->layout.shape[CHANNELS] * dtype_size(image->dtype);
    return has_network && halo <= WIDEST_HALO ? PREFERRED : DECLINES;
}

kiln_status cpu_run_median_network(device *self, const task *work_item) {
    const median_filter_parameters *window = median_filter_of(work_item);
    network_run run = {.base = image_run_of(self, work_item, window->border)};
    int64_t size = run.base.size, step = run.base.channels * size;
    int64_t halo = (window->columns - 1) * step;
    run.kernels = &ISA_PICK(run.base.cpu->isa, median_networks)->by_size[__builtin_ctzll(size)];
    tile_plan plan = {.strip = even_strip(image_row_elements(work_item->outputs),
                                          max64(STRIP_BYTES, halo) / size, WIDEST_VECTOR / size),
                      .band = BAND_ROWS,
                      .body = filter_tile};
    key_rule rule = median_filter_rule(work_item);
    run.band = (median_band){
        /* An odd number of cache lines, so that a column of vectors uses every set of the cache. */
        .pitch = round_up(plan.strip * size + halo, LINE_BYTES) | LINE_BYTES,
        .step = step,
        .window_rows = window->rows,
        .window_columns = window->columns,
        .rule = size > 1 ? key_rule_signed(rule, size) : rule};
    run.keys = reserve_scratch(&plan, (BAND_ROWS + window->rows - 1) * run.band.pitch);
    run.pixels = reserve_scratch(&plan, BAND_ROWS * run.band.pitch);
    return run_tiles(&run.base, &plan);
}
