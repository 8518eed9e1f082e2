/* Resizing with no weights. Each strip of columns has a plan that gathers its pixels from any
 * source row, which is all that nearest needs. At exactly half the size a linear resize is the
 * means of blocks. */
#include "cpu/image/resize.h"

#include <string.h>

/* Measured: shorter strips defeat the hardware's prefetching, and longer ones leave the first-level
 * cache. */
enum { STRIP_BYTES = 8 * KIB };

typedef struct resize_run {
    image_run base;
    const gather_kernels *gather;
    const resample_kernels *means;
    sampler across, down;
    int64_t row_bytes; /* of the source */
    /* Offsets in scratch. */
    int64_t plan, copied_row, positions, steps, orders, gathered;
} resize_run;

static gather_plan *plan_of(const resize_run *run, const image_tile *tile) {
    return (gather_plan *)(tile->scratch + run->plan);
}

/* Positions count from element `origin` of the source row. */
static void plan_strip(const resize_run *run, const image_tile *tile, int64_t origin,
                       int64_t row_bytes) {
    if (!tile->starts_strip) return;
    const int64_t channels = run->base.channels;
    i32 *positions = (i32 *)(tile->scratch + run->positions);
    sample at = sample_at(run->across, (i32)(tile->first / channels));
    for (int64_t i = 0, channel = tile->first % channels; i < tile->count; channel = 0) {
        int64_t left = sample_first(at) * channels - origin;
        for (; channel < channels && i < tile->count; channel++, i++)
            positions[i] = (i32)(left + channel);
        at = sample_after(run->across, at);
    }
    *plan_of(run, tile) = (gather_plan){.element_bytes = run->base.size,
                                        .steps = (gather_step *)(tile->scratch + run->steps),
                                        .orders = (u8 *)tile->scratch + run->orders};
    run->gather->plan(plan_of(run, tile), tile->count, positions,
                      max64(row_bytes, GATHER_WINDOW_BYTES));
}

/* A row that is shorter than a window is read from a copy. */
static const char *source_row(const resize_run *run, const image_tile *tile, int64_t y) {
    const char *row = input_row(&run->base, tile->image, y);
    if (run->row_bytes >= GATHER_WINDOW_BYTES) return row;
    return memcpy(tile->scratch + run->copied_row, row, run->row_bytes);
}

static void nearest_tile(const image_run *base, const image_tile *tile) {
    const resize_run *run = CONTAINER_OF(base, resize_run, base);
    plan_strip(run, tile, 0, run->row_bytes);
    char *pixels = tile->scratch + run->gathered;
    sample at = sample_at(run->down, (i32)tile->top);
    for (int64_t y = tile->top, held = -1; y < tile->bottom; y++) {
        sample next = sample_after(run->down, at);
        if (at.whole != held)
            run->gather->run(plan_of(run, tile), pixels, source_row(run, tile, at.whole),
                             input_row(base, tile->image, max64(next.whole, at.whole + 1)));
        held = at.whole;
        store_pixels(base, tile, y, pixels);
        at = next;
    }
}

/* With several channels, it is faster to average the blocks at every column and drop half. */
static void halved_tile(const image_run *base, const image_tile *tile) {
    const resize_run *run = CONTAINER_OF(base, resize_run, base);
    const int64_t channels = base->channels, origin = 2 * tile->first;
    char *means = tile->scratch + run->copied_row, *pixels = tile->scratch + run->gathered;
    if (channels > 1) plan_strip(run, tile, origin, 2 * tile->count * base->size);
    for (int64_t y = tile->top; y < tile->bottom; y++) {
        const char *upper = input_row(base, tile->image, 2 * y) + origin * base->size;
        const char *lower = input_row(base, tile->image, 2 * y + 1) + origin * base->size;
        if (channels > 1) {
            run->means->average(2 * tile->count - channels, means, upper, lower, 1, channels);
            const char *ahead = input_row(base, tile->image, 2 * y + 2) + origin * base->size;
            run->gather->run(plan_of(run, tile), pixels, means, ahead);
        } else {
            run->means->average(tile->count, base->streams ? pixels : output_row(base, tile, y),
                                upper, lower, 2, 1);
        }
        if (channels > 1 || base->streams) store_pixels(base, tile, y, pixels);
    }
}

static resize_run begin_run(const device *self, const task *work_item) {
    return (resize_run){
        .base = image_run_of(self, work_item, KILN_BORDER_EDGE),
        .gather = ISA_PICK(as_cpu(self)->isa, image_gather),
        .means = &ISA_PICK(as_cpu(self)->isa, image_resample)->of[work_item->inputs[0].dtype],
        .across = resize_sampler(work_item, WIDTH),
        .down = resize_sampler(work_item, HEIGHT),
        .row_bytes = image_row_elements(work_item->inputs) * dtype_size(work_item->inputs[0].dtype),
    };
}

/* Strips are whole `unit`s, and whole cache lines. */
static tile_plan plan_tiles(resize_run *run, int64_t unit) {
    const int64_t size = run->base.size;
    const int64_t strip = even_strip(image_row_elements(run->base.task->outputs),
                                     STRIP_BYTES / size, unit * CACHE_LINE / size);
    tile_plan plan = {.strip = strip, .band = 1};
    run->plan = reserve_scratch(&plan, sizeof(gather_plan));
    run->gathered = reserve_scratch(&plan, strip * size + GATHER_STEP_BYTES);
    run->positions = reserve_scratch(&plan, strip * (int64_t)sizeof(i32));
    run->steps = reserve_scratch(&plan, strip * (int64_t)sizeof(gather_step));
    run->orders = reserve_scratch(&plan, strip * GATHER_STEP_BYTES);
    return plan;
}

static kiln_status run_gathered(device *self, const task *work_item) {
    if (resize_of(work_item)->method != KILN_NEAREST) return cpu_run_resample(self, work_item);
    resize_run run = begin_run(self, work_item);
    tile_plan plan = plan_tiles(&run, 1);
    plan.body = nearest_tile;
    run.copied_row = reserve_scratch(&plan, GATHER_WINDOW_BYTES);
    return run_tiles(&run.base, &plan);
}

static fitness offer_halved(const device *self, const task *work_item) {
    (void)self;
    const int64_t *from = work_item->inputs[0].layout.shape,
                  *to = work_item->outputs[0].layout.shape;
    /* A strip has at least a cache line's number of whole pixels. */
    return resize_of(work_item)->method == KILN_LINEAR &&
                   resize_of(work_item)->origin == KILN_ORIGIN_CENTRE &&
                   from[HEIGHT] == 2 * to[HEIGHT] && from[WIDTH] == 2 * to[WIDTH] &&
                   from[CHANNELS] * CACHE_LINE <= STRIP_BYTES
               ? PREFERRED
               : DECLINES;
}

static kiln_status run_halved(device *self, const task *work_item) {
    resize_run run = begin_run(self, work_item);
    tile_plan plan = plan_tiles(&run, run.base.channels);
    plan.body = halved_tile;
    run.copied_row = reserve_scratch(&plan, 2 * plan.strip * run.base.size);
    return run_tiles(&run.base, &plan);
}

const implementation cpu_resize_implementations[] = {
    {&resize_task, "halved", offer_halved, run_halved},
    {&resize_task, "gathered", NULL, run_gathered},
    {0},
};
