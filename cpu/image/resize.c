/* Resizing. Each strip of columns has a plan that gathers its neighbours from any source row.
 * Nearest stores what it gathers. Linear blends along each source row once, and then between the
 * two latest rows; its error is within 4 ulps of the largest neighbour. */
#include "cpu/image/tiles.h"

#include <string.h>

/* Of working values for linear, and of pixels for nearest. A strip's rows and plans then stay in
 * the first-level cache. */
enum { LINEAR_STRIP_BYTES = 4 * KIB, NEAREST_STRIP_BYTES = 8 * KIB };

typedef struct resize_run {
    image_run base;
    const gather_kernels *gather;
    sampler across, down;
    int neighbours;    /* along each axis: 1 or 2 */
    int64_t row_bytes; /* of the source */
    /* Offsets in scratch; the pairs have one for each neighbour. */
    int64_t plans, weights, short_row;
    int64_t positions[2], steps[2], orders[2], gathered[2], blended[2];
} resize_run;

static double weight_of(const resize_run *run, sampler axis, sample at) {
    return run->base.working == KILN_F32 ? sample_weight_f32(axis, at)
                                         : sample_weight_f64(axis, at);
}

static gather_plan *plans_of(const resize_run *run, const image_tile *tile) {
    return (gather_plan *)(tile->scratch + run->plans);
}

static void locate_columns(const resize_run *run, const image_tile *tile) {
    const int64_t channels = run->base.channels;
    const sampler across = run->across;
    i32 *first = (i32 *)(tile->scratch + run->positions[0]);
    i32 *second = (i32 *)(tile->scratch + run->positions[1]);
    sample at = sample_at(across, (i32)(tile->first / channels));
    for (int64_t i = 0, channel = tile->first % channels; i < tile->count; i++) {
        first[i] = (i32)(sample_first(at) * channels + channel);
        if (run->neighbours == 2) {
            second[i] = (i32)(sample_second(across, at) * channels + channel);
            set_working(&run->base, tile->scratch + run->weights, i, weight_of(run, across, at));
        }
        if (++channel < channels) continue;
        channel = 0;
        at = sample_after(across, at);
    }
}

static void plan_strip(const resize_run *run, const image_tile *tile) {
    locate_columns(run, tile);
    for (int i = 0; i < run->neighbours; i++) {
        gather_plan *plan = &plans_of(run, tile)[i];
        *plan = (gather_plan){.element_bytes = run->base.size,
                              .steps = (gather_step *)(tile->scratch + run->steps[i]),
                              .orders = (u8 *)tile->scratch + run->orders[i]};
        run->gather->plan(plan, tile->count, (const i32 *)(tile->scratch + run->positions[i]),
                          max64(run->row_bytes, GATHER_WINDOW_BYTES));
    }
}

/* Gathers each neighbour from source row y, and prefetches row `later`. */
static void gather_row(const resize_run *run, const image_tile *tile, int64_t y, int64_t later) {
    const char *row = input_row(&run->base, tile->image, y);
    const char *ahead = input_row(&run->base, tile->image, later);
    if (run->row_bytes < GATHER_WINDOW_BYTES)
        row = memcpy(tile->scratch + run->short_row, row, run->row_bytes);
    for (int i = 0; i < run->neighbours; i++)
        run->gather->run(&plans_of(run, tile)[i], tile->scratch + run->gathered[i], row,
                         i == run->neighbours - 1 ? ahead : NULL);
}

static void nearest_tile(const image_run *base, const image_tile *tile) {
    const resize_run *run = CONTAINER_OF(base, resize_run, base);
    if (tile->starts_strip) plan_strip(run, tile);
    sample at = sample_at(run->down, (i32)tile->top);
    for (int64_t y = tile->top, held = -1; y < tile->bottom; y++) {
        sample next = sample_after(run->down, at);
        if (at.whole != held) gather_row(run, tile, at.whole, max64(next.whole, at.whole + 1));
        held = at.whole;
        store_pixels(base, tile, y, tile->scratch + run->gathered[0]);
        at = next;
    }
}

/* Source row y, blended along its length. Even rows have one slot and odd rows the other. */
static const char *blended_row(const resize_run *run, const image_tile *tile, int64_t *held,
                               int64_t y, int64_t later) {
    char *scratch = tile->scratch, *row = scratch + run->blended[y & 1];
    if (held[y & 1] == y) return row;
    held[y & 1] = y;
    gather_row(run, tile, y, later);
    run->base.rows->blend_columns(tile->count, row, scratch + run->gathered[0],
                                  scratch + run->gathered[1], scratch + run->weights);
    return row;
}

static void linear_tile(const image_run *base, const image_tile *tile) {
    const resize_run *run = CONTAINER_OF(base, resize_run, base);
    if (tile->starts_strip) plan_strip(run, tile);
    char *staging = tile->scratch + run->gathered[0];
    int64_t held[2] = {-1, -1};
    sample at = sample_at(run->down, (i32)tile->top);
    for (int64_t y = tile->top; y < tile->bottom; y++) {
        sample next = sample_after(run->down, at);
        int64_t upper = sample_first(at), lower = sample_second(run->down, at);
        int64_t later = max64(next.whole, upper + 2);
        const char *first = blended_row(run, tile, held, upper, later);
        const char *second = blended_row(run, tile, held, lower, later + 1);
        base->rows->blend_rows(tile->count, base->streams ? staging : output_row(base, tile, y),
                               first, second, weight_of(run, run->down, at));
        if (base->streams) store_pixels(base, tile, y, staging);
        at = next;
    }
}

static kiln_status run_gathered(device *self, const task *work_item) {
    bool linear = work_item->parameters->resize.method == KILN_LINEAR;
    resize_run run = {
        .base = image_run_of(self, work_item, KILN_BORDER_EDGE),
        .gather = ISA_PICK(as_cpu(self)->isa, image_gather),
        .across = resize_sampler(work_item, WIDTH),
        .down = resize_sampler(work_item, HEIGHT),
        .neighbours = linear ? 2 : 1,
    };
    const int64_t size = run.base.size, working_size = run.base.working_size;
    run.row_bytes = image_row_elements(work_item->inputs) * size;
    int64_t widest = linear ? LINEAR_STRIP_BYTES / working_size : NEAREST_STRIP_BYTES / size;
    int64_t strip = even_strip(image_row_elements(work_item->outputs), widest, LINE_BYTES / size);
    tile_plan plan = {.strip = strip, .band = 1, .body = linear ? linear_tile : nearest_tile};
    run.plans = reserve_scratch(&plan, 2 * sizeof(gather_plan));
    run.short_row = reserve_scratch(&plan, GATHER_WINDOW_BYTES);
    run.weights = reserve_scratch(&plan, strip * working_size);
    for (int i = 0; i < run.neighbours; i++) {
        run.gathered[i] = reserve_scratch(&plan, strip * size + GATHER_STEP_BYTES);
        run.blended[i] = reserve_scratch(&plan, strip * working_size);
        run.positions[i] = reserve_scratch(&plan, strip * (int64_t)sizeof(i32));
        run.steps[i] = reserve_scratch(&plan, strip * (int64_t)sizeof(gather_step));
        run.orders[i] = reserve_scratch(&plan, strip * GATHER_STEP_BYTES);
    }
    return run_tiles(&run.base, &plan);
}

const implementation cpu_resize_implementations[] = {
    {OP_resize, "gathered", NULL, run_gathered},
    {0},
};
