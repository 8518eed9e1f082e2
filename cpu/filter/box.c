/* Box filters, in a bounded number of additions for each pixel. Going down, a window is the end of
 * one band of rows and the start of the next (van Herk's method). Across, it is runs of 16, 4 and 1
 * pixels, and many runs of 16 are summed as the rows are. */
#include "cpu/filter/methods.h"

#include <string.h>

enum {
    STRIP_BYTES = 4 * KIB, /* the rows in use fit in a first-level cache */
    SHORTEST_STRIP_IN_HALOS = 6,
    ROWS_AHEAD = 3,
    RADIX = 4,
    LONG_RUN = RADIX * RADIX,
    MOST_LONG_RUNS = 6 /* that are added one by one */
};

typedef struct box_run {
    image_run base;
    const box_kernels *kernels, *working_kernels;
    int64_t height, width;
    double scale;
    int64_t pitch; /* of the rows in scratch, in bytes */
    /* Offsets in scratch. `runs` has the sums of 1, 4 and 16 pixels. */
    int64_t zeros, runs[3], start, ends, staging;
} box_run;

/* Adds to `terms` those for `count` adjacent runs, each `length` pixels long, from pixel `at`. */
static const void **list_runs(const box_run *run, const void **terms, const char *runs,
                              int64_t length, int64_t at, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        *terms++ = runs + (at + i * length) * run->base.channels * run->base.working_size;
    return terms;
}

/* From the vertical sums to row y of the output. `sums` is a spare row. */
static void sum_across(const box_run *run, const image_tile *tile, char *vertical, char *sums,
                       int64_t y) {
    const int64_t channels = run->base.channels, width = run->width, longs = width / LONG_RUN;
    const void *terms[MOST_LONG_RUNS + 2 * RADIX], **end = terms;
    char *runs[] = {vertical, tile->scratch + run->runs[1], tile->scratch + run->runs[2]};
    for (int64_t level = 0, length = 1; level < 2 && RADIX * length <= width;
         level++, length *= RADIX) {
        list_runs(run, terms, runs[level], length, 0, RADIX);
        run->working_kernels->add(tile->count + (width - RADIX * length) * channels,
                                  runs[level + 1], RADIX, terms, 1);
    }
    if (longs > MOST_LONG_RUNS) {
        run->working_kernels->slide(divide_up(tile->count, LONG_RUN * channels),
                                    LONG_RUN * channels, sums, runs[2], longs);
        *end++ = sums;
    } else {
        end = list_runs(run, end, runs[2], LONG_RUN, 0, longs);
    }
    end = list_runs(run, end, runs[1], RADIX, longs * LONG_RUN, width % LONG_RUN / RADIX);
    end = list_runs(run, end, runs[0], 1, width - width % RADIX, width % RADIX);
    run->kernels->add(tile->count, tile->scratch + run->staging, end - terms, terms, run->scale);
    store_pixels(&run->base, tile, y, tile->scratch + run->staging);
}

/* Gives pixels [first, end) of a row of sums their values under the border rule. A strip is wide
 * enough to hold the pixels that they repeat. `row` has pixel `origin` first. */
static void fill_border(const box_run *run, char *row, const char *zeros, int64_t origin,
                        int64_t first, int64_t end) {
    const int64_t bytes = run->base.channels * run->base.working_size;
    const i32 width = (i32)run->base.task->inputs[0].layout.shape[WIDTH];
    for (int64_t x = first; x < end; x++) {
        const int64_t source = border_index((i32)x, width, run->base.border);
        copy_words(row + (x - origin) * bytes,
                   source == READS_ZERO ? zeros : row + (source - origin) * bytes, bytes);
    }
}

/* The ends of the windows of `rows` output rows, the first of which starts at input row y. */
static void sum_ends(const box_run *run, const image_tile *tile, int64_t y, int64_t rows,
                     int64_t first, int64_t count) {
    const char *zeros = tile->scratch + run->zeros, *below = zeros;
    for (int64_t i = run->height - 1; i >= 0; i--) {
        char *sums = tile->scratch + run->ends + min64(i, rows - 1) * run->pitch;
        const char *row = input_row(&run->base, tile->image, y + i);
        run->kernels->accumulate(count, sums, below, row ? row + first * run->base.size : zeros,
                                 NULL, NULL);
        below = sums;
    }
}

/* Output rows [top, top + rows), which are no more than the window has. */
static void filter_band(const box_run *run, const image_tile *tile, int64_t top, int64_t rows) {
    const image_run *base = &run->base;
    const int64_t channels = base->channels, y = top - run->height / 2;
    const int64_t left = tile->first / channels - run->width / 2;
    const int64_t right = left + tile->count / channels + run->width - 1;
    const int64_t low = max64(left, 0),
                  high = min64(right, base->task->inputs->layout.shape[WIDTH]);
    const int64_t first = low * channels, count = (high - low) * channels;
    const int64_t margin = (low - left) * channels * base->working_size;
    char *inside = tile->scratch + run->runs[0] + round_up(margin, CACHE_LINE);
    char *start = tile->scratch + run->start;
    const char *zeros = tile->scratch + run->zeros;
    sum_ends(run, tile, y, rows, first, count);
    for (int64_t i = 0; i < rows; i++) {
        char *ends = tile->scratch + run->ends + i * run->pitch;
        const char *row = i > 0 ? input_row(base, tile->image, y + run->height - 1 + i) : NULL;
        prefetch_input(base, tile->image, y + run->height + i + ROWS_AHEAD, first, count);
        run->kernels->accumulate(count, start, i > 0 ? start : zeros,
                                 row ? row + first * base->size : zeros, inside, ends);
        fill_border(run, inside - margin, zeros, left, left, low);
        fill_border(run, inside - margin, zeros, left, high, right);
        sum_across(run, tile, inside - margin, ends, top + i);
    }
}

static void filter_tile(const image_run *base, const image_tile *tile) {
    const box_run *run = CONTAINER_OF(base, box_run, base);
    /* Junk beyond the sums would not reach the output, but subnormal junk would be slow. */
    if (tile->starts_strip) memset(tile->scratch, 0, run->start);
    for (int64_t top = tile->top; top < tile->bottom; top += run->height)
        filter_band(run, tile, top, min64(run->height, tile->bottom - top));
}

kiln_status cpu_run_box(device *self, const task *work_item) {
    const axis_taps *axes = separable_of(work_item)->axes;
    const box_table *kernels = ISA_PICK(as_cpu(self)->isa, filter_box);
    box_run run = {.base = image_run_of(self, work_item, separable_of(work_item)->border),
                   .kernels = &kernels->of[work_item->inputs[0].dtype],
                   .height = axes[VERTICAL].rule.count,
                   .width = axes[HORIZONTAL].rule.count,
                   .scale = axes[HORIZONTAL].scale};
    run.working_kernels = &kernels->of[run.base.working];
    const int64_t size = run.base.working_size, *shape = work_item->inputs[0].layout.shape;
    const int64_t widest =
        run.base.border == KILN_BORDER_WRAP
            ? shape[WIDTH]
            : max64(STRIP_BYTES / size / shape[CHANNELS], SHORTEST_STRIP_IN_HALOS * run.width);
    const int64_t pixels = even_strip(shape[WIDTH], widest, 1);
    tile_plan plan = {.strip = pixels * shape[CHANNELS], .band = run.height, .body = filter_tile};
    run.pitch = round_up((pixels + run.width + LONG_RUN) * shape[CHANNELS] * size, CACHE_LINE) +
                IMAGE_BLOCK_BYTES + CACHE_LINE;
    run.zeros = reserve_scratch(&plan, run.pitch);
    for (int i = 0; i < COUNT_OF(run.runs); i++) run.runs[i] = reserve_scratch(&plan, run.pitch);
    run.start = reserve_scratch(&plan, run.pitch);
    run.ends = reserve_scratch(&plan, min64(run.height, shape[HEIGHT]) * run.pitch);
    run.staging = reserve_scratch(&plan, plan.strip * run.base.size + IMAGE_BLOCK_BYTES);
    return run_tiles(&run.base, &plan);
}
