/* Medians by selection networks and by histograms. Both work on rows of keys that have their
 * borders, and so have no edge cases. */
#include "cpu/morphology/methods.h"

#include <string.h>

enum {
    /* A band's keys and results stay within a core's second-level cache. A network starts afresh on
     * each band, but the hardware prefetches fewer and longer rows better. */
    BAND_BYTES = 128 * KIB,
    FEWEST_BAND_ROWS = 8,
    MOST_BAND_ROWS = 32,
    HISTOGRAM_COLUMNS = 384, /* their counts, of 544 bytes each, fit that cache too */
    WIDEST_HALO = 64 * KIB   /* bounds the scratch when there are very many channels */
};

typedef struct median_run {
    image_run base;
    const median_filter_parameters *window;
    const network_kernels *kernels;
    const network_kernels *for_numbers; /* faster ones, for a band whose pixels they accept */
    key_rule rule;
    int64_t pitch, band_rows;
    int64_t sources, keys, pixels, counts; /* in scratch */
} median_run;

static int64_t halo_bytes(const task *work_item) {
    const operand *image = work_item->inputs;
    return (median_filter_of(work_item)->columns - 1) * image->layout.shape[CHANNELS] *
           dtype_size(image->dtype);
}

static median_run median_run_of(const device *self, const task *work_item) {
    median_run run = {.base = image_run_of(self, work_item, median_filter_of(work_item)->border),
                      .window = median_filter_of(work_item),
                      .rule = median_filter_rule(work_item)};
    const network_table *table = ISA_PICK(run.base.cpu->isa, median_networks);
    run.kernels = &table->by_size[__builtin_ctzll(run.base.size)];
    if (work_item->inputs[0].dtype == KILN_F64 && table->for_f64.encode)
        run.for_numbers = &table->for_f64;
    if (run.base.size > 1) run.rule = key_rule_signed(run.rule, run.base.size);
    return run;
}

static kiln_status run_plan(median_run *run, tile_plan *plan) {
    run->sources =
        reserve_scratch(plan, halo_bytes(run->base.task) / run->base.size * (int64_t)sizeof(i32));
    return run_tiles(&run->base, plan);
}

/* What a tile's windows cover of each row. */
static bordered_part part_of(const median_run *run, const image_tile *tile) {
    const image_run *base = &run->base;
    const operand *image = base->task->inputs;
    int64_t first = tile->first - run->window->columns / 2 * base->channels;
    int64_t end = first + tile->count + (run->window->columns - 1) * base->channels;
    int64_t low = max64(first, 0), high = min64(end, image_row_elements(image));
    i32 *sources = (i32 *)(tile->scratch + run->sources);
    bordered_part part = {low, high - low, low - first, end - high, sources, run->rule};
    for (int64_t i = 0; i < part.before + part.after && tile->starts_strip; i++) {
        int64_t index = first + (i < part.before ? i : i + part.count);
        i32 x = pixel_of(index, (i32)base->channels);
        i32 source = border_index(x, (i32)image->layout.shape[WIDTH], base->border);
        sources[i] = source == READS_ZERO ? READS_ZERO
                                          : (i32)(index + (int64_t)(source - x) * base->channels);
    }
    return part;
}

/* Of the windows at output row y. */
static const char *top_row(const median_run *run, const image_tile *tile, int64_t y) {
    return input_row(&run->base, tile->image, y - run->window->rows / 2);
}

/* False if the kernels refuse a pixel. */
static bool filter_band(const median_run *run, const network_kernels *kernels,
                        const image_tile *tile, const bordered_part *part, int64_t top) {
    const image_run *base = &run->base;
    const median_filter_parameters *window = run->window;
    int64_t rows = min64(run->band_rows, tile->bottom - top), bytes = tile->count * base->size;
    /* Plain stores overlap with the arithmetic, which a streaming copy would not. */
    bool is_direct = rows % 2 == 0 && bytes >= WIDEST_VECTOR;
    char *keys = tile->scratch + run->keys;
    median_band band = {
        .keys = keys,
        .pixels = is_direct ? output_row(base, tile, top) : tile->scratch + run->pixels,
        .pitch = run->pitch,
        .pixel_pitch =
            is_direct ? image_row_elements(base->task->outputs) * base->size : run->pitch,
        .rows = round_up(rows, 2),
        .bytes = max64(bytes, WIDEST_VECTOR),
        .step = base->channels * base->size,
        .window_rows = window->rows,
        .window_columns = window->columns,
        .rule = run->rule};
    for (int64_t i = 0; i < band.rows + window->rows - 1; i++)
        if (!kernels->encode(part, keys + i * run->pitch, top_row(run, tile, top + i)))
            return false;
    (median_is_small_square(window) ? kernels->square[window->rows / 2 - 1]
                                    : kernels->listed)(&band);
    for (int64_t i = 0; i < rows && !is_direct; i++)
        store_pixels(base, tile, top + i, band.pixels + i * run->pitch);
    return true;
}

static void network_tile(const image_run *base, const image_tile *tile) {
    const median_run *run = CONTAINER_OF(base, median_run, base);
    bordered_part part = part_of(run, tile);
    for (int64_t top = tile->top; top < tile->bottom; top += run->band_rows)
        if (!run->for_numbers || !filter_band(run, run->for_numbers, tile, &part, top))
            filter_band(run, run->kernels, tile, &part, top);
}

fitness cpu_offer_median_network(const device *self, const task *work_item) {
    (void)self;
    const median_filter_parameters *window = median_filter_of(work_item);
    bool has_network =
        median_is_small_square(window) || window->rows * window->columns <= MOST_LISTED_PIXELS;
    return has_network && halo_bytes(work_item) <= WIDEST_HALO ? PREFERRED : DECLINES;
}

kiln_status cpu_run_median_network(device *self, const task *work_item) {
    median_run run = median_run_of(self, work_item);
    int64_t size = run.base.size, halo = halo_bytes(work_item);
    int64_t fitting = BAND_BYTES / (image_row_elements(work_item->outputs) * size + halo);
    run.band_rows = clamp64(max64(fitting / 2, 2 * (int64_t)run.window->rows - 2),
                            FEWEST_BAND_ROWS / 2, MOST_BAND_ROWS / 2) *
                    2;
    tile_plan plan = {.strip = even_strip(image_row_elements(work_item->outputs),
                                          max64(BAND_BYTES / run.band_rows, halo) / size,
                                          WIDEST_VECTOR / size),
                      .band = run.band_rows,
                      .body = network_tile};
    /* An odd number of cache lines, so that a column of vectors uses every set of the cache. */
    run.pitch = round_up(plan.strip * size + halo, CACHE_LINE) | CACHE_LINE;
    run.keys = reserve_scratch(&plan, (run.band_rows + run.window->rows - 1) * run.pitch);
    run.pixels = reserve_scratch(&plan, run.band_rows * run.pitch);
    return run_plan(&run, &plan);
}

static int64_t histogram_bytes(const median_run *run) {
    return run->pitch * (HISTOGRAM_BINS + 1) * HISTOGRAM_BINS * (int64_t)sizeof(i16);
}

static void histogram_tile(const image_run *base, const image_tile *tile) {
    const median_run *run = CONTAINER_OF(base, median_run, base);
    bordered_part part = part_of(run, tile);
    const histogram_kernels *kernels = ISA_PICK(base->cpu->isa, median_histograms);
    const int rows = run->window->rows;
    char *keys = tile->scratch + run->keys;
    histogram_row job = {.counts = tile->scratch + run->counts,
                         .pitch = run->pitch,
                         .count = tile->count / base->channels,
                         .step = base->channels,
                         .window_columns = run->window->columns,
                         .rank = rows * run->window->columns / 2,
                         .flip = (u8)run->rule.flip};
    for (int64_t channel = 0; channel < base->channels; channel++) {
        memset(job.counts, 0, histogram_bytes(run));
        for (int64_t y = tile->top - rows + 1; y < tile->bottom; y++) {
            run->kernels->encode(&part, keys, top_row(run, tile, y + rows - 1));
            kernels->add(&job, (u8 *)keys + channel);
            if (y < tile->top) continue;
            kernels->find_medians(&job, (u8 *)output_row(base, tile, y) + channel);
            run->kernels->encode(&part, keys, top_row(run, tile, y));
            kernels->take(&job, (u8 *)keys + channel);
        }
    }
}

/* Each channel encodes the rows again, which costs little for as many as a vector holds. */
fitness cpu_offer_median_histograms(const device *self, const task *work_item) {
    (void)self;
    const median_filter_parameters *window = median_filter_of(work_item);
    const operand *image = work_item->inputs;
    return dtype_size(image->dtype) == 1 && image->layout.shape[CHANNELS] <= WIDEST_VECTOR &&
                   window->rows * window->columns <= LARGEST_HISTOGRAM
               ? PREFERRED
               : DECLINES;
}

kiln_status cpu_run_median_histograms(device *self, const task *work_item) {
    median_run run = median_run_of(self, work_item);
    int64_t columns = run.window->columns;
    int64_t width = even_strip(work_item->inputs[0].layout.shape[WIDTH],
                               max64(HISTOGRAM_COLUMNS, 2 * columns), 1);
    tile_plan plan = {.strip = width * run.base.channels,
                      .band = MOST_BAND_ROWS + 2 * (int64_t)run.window->rows,
                      .body = histogram_tile};
    run.pitch = width + columns - 1;
    run.keys = reserve_scratch(&plan, run.pitch * run.base.channels);
    run.counts = reserve_scratch(&plan, histogram_bytes(&run));
    return run_plan(&run, &plan);
}
