/* Box filters, in a bounded number of additions for each pixel. Going down, a window is the end of
 * one band of rows and the start of the next (van Herk's method). Across, it is runs of 16, 4 and 1
 * pixels, and many runs of 16 are summed as the rows are. */
#include "cpu/filter/methods.h"

#include <string.h>

enum {
    STRIP_BYTES = 4 * KIB, /* the five rows in use fit in a first-level cache */
    SHORTEST_STRIP_IN_HALOS = 6,
    ROWS_AHEAD = 3,
    RADIX = 4,
    LONG_RUN = RADIX * RADIX,
    MOST_LONG_RUNS = 6 /* that are added one by one */
};

typedef struct box_run {
    image_run base;
    const box_kernels *kernels;
    int64_t height, width, halo;
    double scale;
    int64_t pitch; /* of the rows in scratch, in bytes */
    /* Offsets in scratch. `runs` has the sums of 1, 4 and 16 pixels. */
    int64_t runs[3], start, ends, staging;
} box_run;

static void add_pair(const box_run *run, int64_t count, char *out, const char *a, const char *b) {
    run->kernels->add(count, out, 2, (const void *[]){a, b}, 1);
}

/* Adds to `terms` those for `count` adjacent runs, each `length` pixels long, from pixel `at`. */
static const void **list_runs(const box_run *run, const void **terms, const char *runs,
                              int64_t length, int64_t at, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        *terms++ = runs + (at + i * length) * run->base.channels * run->base.working_size;
    return terms;
}

/* From the vertical sums, which are in the first of the runs, to row y of the output. */
static void sum_across(const box_run *run, const image_tile *tile, int64_t y) {
    const int64_t channels = run->base.channels, width = run->width, longs = width / LONG_RUN;
    const void *terms[MOST_LONG_RUNS + 2 * RADIX], **end = terms;
    char *runs[] = {tile->scratch + run->runs[0], tile->scratch + run->runs[1],
                    tile->scratch + run->runs[2]};
    for (int64_t level = 0, length = 1; level < 2 && RADIX * length <= width;
         level++, length *= RADIX) {
        list_runs(run, terms, runs[level], length, 0, RADIX);
        run->kernels->add(tile->count + (width - RADIX * length) * channels, runs[level + 1], RADIX,
                          terms, 1);
    }
    /* The ends of row y have been used. */
    char *sums = tile->scratch + run->ends + (y - tile->top) % run->height * run->pitch;
    if (longs > MOST_LONG_RUNS) {
        run->kernels->slide(divide_up(tile->count, LONG_RUN * channels), LONG_RUN * channels, sums,
                            runs[2], longs);
        *end++ = sums;
    } else {
        end = list_runs(run, end, runs[2], LONG_RUN, 0, longs);
    }
    end = list_runs(run, end, runs[1], RADIX, longs * LONG_RUN, width % LONG_RUN / RADIX);
    end = list_runs(run, end, runs[0], 1, width - width % RADIX, width % RADIX);
    run->kernels->add(tile->count, sums, end - terms, terms, run->scale);
    store_working(&run->base, tile, y, sums, tile->scratch + run->staging);
}

/* Output rows [top, top + rows), which are no more than the window has. */
static void filter_band(const box_run *run, const image_tile *tile, int64_t top, int64_t rows) {
    const image_run *base = &run->base;
    const int64_t first = tile->first - run->width / 2 * base->channels;
    const int64_t count = tile->count + run->halo, y = top - run->height / 2;
    char *row = tile->scratch + run->runs[0], *start = tile->scratch + run->start;
    char *ends = tile->scratch + run->ends, *below = ends + (rows - 1) * run->pitch;
    load_row(base, below, tile->image, y + run->height - 1, first, count);
    for (int64_t i = run->height - 2; i >= 0; i--) {
        char *sums = ends + min64(i, rows - 1) * run->pitch;
        load_row(base, row, tile->image, y + i, first, count);
        add_pair(run, count, sums, below, row);
        below = sums;
    }
    memset(start, 0, count * base->working_size);
    for (int64_t i = 0; i < rows; i++) {
        prefetch_input(base, tile->image, y + run->height + i + ROWS_AHEAD, first, count);
        if (i > 0) {
            load_row(base, row, tile->image, y + run->height - 1 + i, first, count);
            add_pair(run, count, start, start, row);
        }
        add_pair(run, count, row, start, ends + i * run->pitch);
        sum_across(run, tile, top + i);
    }
}

static void filter_tile(const image_run *base, const image_tile *tile) {
    const box_run *run = CONTAINER_OF(base, box_run, base);
    /* Junk beyond the sums would not reach the output, but subnormal junk would be slow. */
    if (tile->starts_strip) memset(tile->scratch, 0, run->staging);
    for (int64_t top = tile->top; top < tile->bottom; top += run->height)
        filter_band(run, tile, top, min64(run->height, tile->bottom - top));
}

kiln_status cpu_run_box(device *self, const task *work_item) {
    const axis_taps *axes = separable_of(work_item)->axes;
    box_run run = {.base = image_run_of(self, work_item, separable_of(work_item)->border),
                   .height = axes[VERTICAL].rule.count,
                   .width = axes[HORIZONTAL].rule.count,
                   .scale = axes[HORIZONTAL].scale};
    const int64_t size = run.base.working_size, channels = run.base.channels;
    run.kernels = &ISA_PICK(as_cpu(self)->isa, filter_box)->of[run.base.working];
    run.halo = (run.width - 1) * channels;
    tile_plan plan = {.strip =
                          even_strip(image_row_elements(work_item->inputs),
                                     max64(STRIP_BYTES / size, SHORTEST_STRIP_IN_HALOS * run.halo),
                                     IMAGE_BLOCK_BYTES / size),
                      .band = run.height,
                      .body = filter_tile};
    run.pitch = round_up((plan.strip + run.halo + LONG_RUN * channels) * size + IMAGE_BLOCK_BYTES,
                         LINE_BYTES);
    for (int i = 0; i < COUNT_OF(run.runs); i++) run.runs[i] = reserve_scratch(&plan, run.pitch);
    run.start = reserve_scratch(&plan, run.pitch);
    run.ends = reserve_scratch(&plan, min64(run.height, work_item->inputs[0].layout.shape[HEIGHT]) *
                                          run.pitch);
    run.staging = reserve_scratch(&plan, plan.strip * run.base.size);
    return run_tiles(&run.base, &plan);
}
