/* Resizing. Each strip of columns has a plan that gathers its neighbours from any source row.
 * Nearest stores what it gathers. Linear blends along each source row once, and then between the
 * two latest rows; its error is within 4 ulps of the largest neighbour. At exactly half the size
 * all weights are equal, so "halved" averages blocks and needs none. */
#include "cpu/image/tiles.h"

#include <string.h>

/* Of working values, or of pixels where nothing is blended. Measured: shorter strips defeat the
 * hardware's prefetching, and longer ones leave the first-level cache. */
enum { STRIP_BYTES = 8 * KIB };

typedef struct resize_run {
    image_run base;
    const gather_kernels *gather;
    const linear_kernels *linear;
    sampler across, down;
    bool blends;
    /* Floats with few channels take both neighbours from one gather, `reach` apart. */
    int64_t gathers, reach;
    int64_t row_bytes; /* of the source */
    /* Offsets in scratch. */
    int64_t plans, weights, copied_row;
    int64_t positions[2], steps[2], orders[2], gathered[2], blended[2];
} resize_run;

static double weight_of(const resize_run *run, sampler axis, sample at) {
    return run->base.working == KILN_F32 ? sample_weight_f32(axis, at)
                                         : sample_weight_f64(axis, at);
}

static gather_plan *plans_of(const resize_run *run, const image_tile *tile) {
    return (gather_plan *)(tile->scratch + run->plans);
}

/* Positions count from element `origin` of the source row. */
static void locate_columns(const resize_run *run, const image_tile *tile, int64_t origin) {
    const int64_t channels = run->base.channels;
    const sampler across = run->across;
    i32 *first = (i32 *)(tile->scratch + run->positions[0]);
    i32 *second = (i32 *)(tile->scratch + run->positions[1]);
    char *weights = tile->scratch + run->weights;
    sample at = sample_at(across, (i32)(tile->first / channels));
    for (int64_t i = 0, channel = tile->first % channels; i < tile->count; channel = 0) {
        int64_t left = sample_first(at) * channels - origin;
        int64_t right = sample_second(across, at) * channels - origin;
        double weight = run->blends ? weight_of(run, across, at) : 0;
        for (; channel < channels && i < tile->count; channel++, i++) {
            first[i] = (i32)(left + channel);
            if (run->gathers == 2) second[i] = (i32)(right + channel);
            if (run->blends) set_working(&run->base, weights, i, weight);
        }
        at = sample_after(across, at);
    }
    if (run->blends) memset(weights + tile->count * run->base.working_size, 0, GATHER_STEP_BYTES);
}

static void plan_strip(const resize_run *run, const image_tile *tile, int64_t origin,
                       int64_t row_bytes) {
    if (!tile->starts_strip) return;
    locate_columns(run, tile, origin);
    for (int64_t i = 0; i < run->gathers; i++) {
        gather_plan *plan = &plans_of(run, tile)[i];
        *plan = (gather_plan){.element_bytes = run->base.size,
                              .reach = run->reach,
                              .steps = (gather_step *)(tile->scratch + run->steps[i]),
                              .orders = (u8 *)tile->scratch + run->orders[i]};
        run->gather->plan(plan, tile->count, (const i32 *)(tile->scratch + run->positions[i]),
                          max64(row_bytes, GATHER_WINDOW_BYTES));
    }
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
    char *pixels = tile->scratch + run->gathered[0];
    sample at = sample_at(run->down, (i32)tile->top);
    for (int64_t y = tile->top, held = -1; y < tile->bottom; y++) {
        sample next = sample_after(run->down, at);
        if (at.whole != held)
            run->gather->run(plans_of(run, tile), pixels, source_row(run, tile, at.whole),
                             input_row(base, tile->image, max64(next.whole, at.whole + 1)));
        held = at.whole;
        store_pixels(base, tile, y, pixels);
        at = next;
    }
}

/* Source row y, blended along its length while row `later` is prefetched. Even rows have one slot
 * and odd rows the other. */
static const char *blended_row(const resize_run *run, const image_tile *tile, int64_t *held,
                               int64_t y, int64_t later) {
    char *scratch = tile->scratch, *blended = scratch + run->blended[y & 1];
    if (held[y & 1] == y) return blended;
    held[y & 1] = y;
    const gather_plan *plans = plans_of(run, tile);
    const char *row = source_row(run, tile, y), *ahead = input_row(&run->base, tile->image, later);
    if (run->gathers == 1) {
        run->gather->blend(plans, blended, row, ahead, scratch + run->weights);
        return blended;
    }
    run->gather->run(&plans[0], scratch + run->gathered[0], row, NULL);
    run->gather->run(&plans[1], scratch + run->gathered[1], row, ahead);
    run->linear->blend_columns(tile->count, blended, scratch + run->gathered[0],
                               scratch + run->gathered[1], scratch + run->weights);
    return blended;
}

static void linear_tile(const image_run *base, const image_tile *tile) {
    const resize_run *run = CONTAINER_OF(base, resize_run, base);
    plan_strip(run, tile, 0, run->row_bytes);
    char *staging = tile->scratch + run->gathered[0];
    int64_t held[2] = {-1, -1};
    sample at = sample_at(run->down, (i32)tile->top);
    for (int64_t y = tile->top; y < tile->bottom; y++) {
        sample next = sample_after(run->down, at);
        int64_t upper = sample_first(at), lower = sample_second(run->down, at);
        int64_t later = max64(next.whole, upper + 2);
        const char *first = blended_row(run, tile, held, upper, later);
        const char *second = blended_row(run, tile, held, lower, later + 1);
        run->linear->blend_rows(tile->count, base->streams ? staging : output_row(base, tile, y),
                                first, second, weight_of(run, run->down, at));
        if (base->streams) store_pixels(base, tile, y, staging);
        at = next;
    }
}

/* With several channels, it is faster to average the blocks at every column and drop half. */
static void halved_tile(const image_run *base, const image_tile *tile) {
    const resize_run *run = CONTAINER_OF(base, resize_run, base);
    const int64_t channels = base->channels, origin = 2 * tile->first;
    char *means = tile->scratch + run->copied_row, *pixels = tile->scratch + run->gathered[0];
    if (channels > 1) plan_strip(run, tile, origin, 2 * tile->count * base->size);
    for (int64_t y = tile->top; y < tile->bottom; y++) {
        const char *upper = input_row(base, tile->image, 2 * y) + origin * base->size;
        const char *lower = input_row(base, tile->image, 2 * y + 1) + origin * base->size;
        if (channels > 1) {
            run->linear->average(2 * tile->count - channels, means, upper, lower, 1, channels);
            const char *ahead = input_row(base, tile->image, 2 * y + 2) + origin * base->size;
            run->gather->run(plans_of(run, tile), pixels, means, ahead);
        } else {
            run->linear->average(tile->count, base->streams ? pixels : output_row(base, tile, y),
                                 upper, lower, 2, 1);
        }
        if (channels > 1 || base->streams) store_pixels(base, tile, y, pixels);
    }
}

static resize_run begin_run(const device *self, const task *work_item) {
    return (resize_run){
        .base = image_run_of(self, work_item, KILN_BORDER_EDGE),
        .gather = ISA_PICK(as_cpu(self)->isa, image_gather),
        .linear = &ISA_PICK(as_cpu(self)->isa, image_linear)->of[work_item->inputs[0].dtype],
        .across = resize_sampler(work_item, WIDTH),
        .down = resize_sampler(work_item, HEIGHT),
        .gathers = 1,
        .row_bytes = image_row_elements(work_item->inputs) * dtype_size(work_item->inputs[0].dtype),
    };
}

/* Strips are whole `unit`s, and whole cache lines. */
static tile_plan plan_tiles(resize_run *run, int64_t unit) {
    const int64_t size = run->base.size, blended_size = run->blends ? run->base.working_size : 0;
    int64_t strip = even_strip(image_row_elements(run->base.task->outputs),
                               STRIP_BYTES / (run->blends ? run->base.working_size : size),
                               unit * LINE_BYTES / size);
    tile_plan plan = {.strip = strip, .band = 1};
    run->plans = reserve_scratch(&plan, 2 * sizeof(gather_plan));
    run->weights = reserve_scratch(&plan, strip * blended_size + GATHER_STEP_BYTES);
    for (int i = 0; i < 2; i++) {
        run->gathered[i] = reserve_scratch(&plan, strip * size + GATHER_STEP_BYTES);
        run->blended[i] = reserve_scratch(&plan, strip * blended_size + GATHER_STEP_BYTES);
    }
    for (int64_t i = 0; i < run->gathers; i++) {
        run->positions[i] = reserve_scratch(&plan, strip * (int64_t)sizeof(i32));
        run->steps[i] = reserve_scratch(&plan, strip * (int64_t)sizeof(gather_step));
        run->orders[i] = reserve_scratch(&plan, strip * GATHER_STEP_BYTES);
    }
    return plan;
}

static kiln_status run_gathered(device *self, const task *work_item) {
    resize_run run = begin_run(self, work_item);
    run.blends = resize_of(work_item)->method == KILN_LINEAR;
    if (run.blends && run.base.working == work_item->inputs[0].dtype &&
        run.base.channels * run.base.size <= run.gather->longest_reach_bytes)
        run.reach = run.base.channels;
    else if (run.blends)
        run.gathers = 2;
    tile_plan plan = plan_tiles(&run, 1);
    plan.body = run.blends ? linear_tile : nearest_tile;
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
                   from[CHANNELS] * LINE_BYTES <= STRIP_BYTES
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
