/* The bilateral filter. Two pixels have the same weight for each other, so "paired" computes it
 * once for both, as it moves a ring of rows and their sums down a tile. "direct" takes each row of
 * each window apart, and so has no limits. */
#include "cpu/image/tiles.h"

#include <string.h>

enum {
    RING_BYTES = 24 * KIB, /* with the weights; measured, and within a first-level cache */
    SHORTEST_STRIP_IN_HALOS = 12,
    DIRECT_ROW_BYTES = 16 * KIB,
    /* A paired tile repeats about radius / 2 rows of the tile above it. */
    BAND_ROWS_PER_RADIUS = 4
};

/* Between this and its inverse, a squared distance overflows or underflows only where its weight is
 * 0 or 1 in any case. */
#define STEEPEST_PAIRED_RANGE 0x1p40

typedef struct bilateral_run {
    image_run base;
    const bilateral_kernels *kernels;
    bilateral_scales scales;
    int64_t radius;
    int64_t pitch; /* of planes, in elements */
    const void *column_exponents;
    /* Offsets in scratch. Each of the `slots` has a row's planes and then its sums. */
    int64_t slots, slot_bytes, weights, interleaved, staging;
} bilateral_run;

static double space_exponent(const bilateral_run *run, int64_t offset) {
    double scaled = (double)offset * run->scales.space;
    return -scaled * scaled;
}

static int64_t whole_blocks(const bilateral_run *run, int64_t pixels) {
    return round_up(pixels, run->kernels->block);
}

/* The tile's pixels and the radius on each side. */
static planar_form padded_form(const bilateral_run *run, const image_tile *tile) {
    int64_t channels = run->base.channels;
    return (planar_form){channels, run->pitch,
                         whole_blocks(run, tile->count / channels + 2 * run->radius)};
}

static char *planes_in(const bilateral_run *run, const image_tile *tile, int64_t slot) {
    return tile->scratch + run->slots + slot * run->slot_bytes;
}

static char *sums_of(const bilateral_run *run, char *planes) {
    return planes + run->base.channels * run->pitch * run->base.working_size;
}

static void load_planes(const bilateral_run *run, const image_tile *tile, char *planes, int64_t y) {
    const image_run *base = &run->base;
    int64_t halo = run->radius * base->channels;
    char *row = base->channels == 1 ? planes : tile->scratch + run->interleaved;
    load_row(base, row, tile->image, y, tile->first - halo, tile->count + 2 * halo);
    if (row != planes) run->kernels->split(padded_form(run, tile), planes, row);
}

static void store_means(const bilateral_run *run, const image_tile *tile, char *planes, int64_t y) {
    const image_run *base = &run->base;
    char *row = tile->scratch + run->interleaved;
    run->kernels->finish(padded_form(run, tile), row, planes, sums_of(run, planes));
    store_working(base, tile, y, row + run->radius * base->channels * base->working_size,
                  tile->scratch + run->staging);
}

/* Sums start at 0, and every tile leaves them so. The kernels also read a little beyond the
 * pixels, where subnormal junk would be slow. */
static row_pair begin_tile(const bilateral_run *run, const image_tile *tile) {
    if (tile->starts_strip) memset(tile->scratch, 0, run->staging);
    return (row_pair){.form = padded_form(run, tile),
                      .weights = tile->scratch + run->weights,
                      .last = run->radius,
                      .column_exponents = run->column_exponents,
                      .range = run->scales.range,
                      .cutoff = run->scales.cutoff};
}

static void paired_tile(const image_run *base, const image_tile *tile) {
    const bilateral_run *run = CONTAINER_OF(base, bilateral_run, base);
    const int64_t radius = run->radius, start = tile->top - radius;
    row_pair pair = begin_tile(run, tile);
    char *ring[LARGEST_PAIRED_RADIUS + 1] = {0}; /* row y and those below it */
    for (int64_t i = 0; i <= radius; i++) ring[i] = planes_in(run, tile, i);
    for (int64_t i = 0; i < radius; i++) load_planes(run, tile, ring[i], start + i);
    for (int64_t y = start; y < tile->bottom; y++) {
        char *centres = ring[0];
        load_planes(run, tile, ring[radius], y + radius);
        prefetch_input(base, tile->image, y + radius + 1, tile->first, tile->count);
        pair.centres = centres;
        pair.centre_sums = y >= tile->top ? sums_of(run, centres) : NULL;
        for (int64_t below = max64(tile->top - y, 0); below <= radius; below++) {
            pair.neighbours = ring[below];
            pair.neighbour_sums = y + below < tile->bottom ? sums_of(run, ring[below]) : NULL;
            pair.first = below == 0 ? 1 : -radius;
            pair.row_exponent = space_exponent(run, below);
            run->kernels->weigh_both(&pair);
        }
        if (y >= tile->top) store_means(run, tile, centres, y);
        memmove(ring, ring + 1, radius * sizeof *ring);
        ring[radius] = centres;
    }
}

static void direct_tile(const image_run *base, const image_tile *tile) {
    const bilateral_run *run = CONTAINER_OF(base, bilateral_run, base);
    const int64_t radius = run->radius, halo_bytes = radius * base->working_size;
    char *centres = planes_in(run, tile, 0), *neighbours = planes_in(run, tile, 1);
    row_pair pair = begin_tile(run, tile);
    pair.form.count = whole_blocks(run, tile->count / base->channels);
    pair.centres = centres + halo_bytes;
    pair.centre_sums = sums_of(run, centres) + halo_bytes;
    pair.neighbours = neighbours + halo_bytes;
    for (int64_t y = tile->top; y < tile->bottom; y++) {
        load_planes(run, tile, centres, y);
        for (int64_t below = -radius; below <= radius; below++) {
            load_planes(run, tile, neighbours, y + below);
            pair.row_exponent = space_exponent(run, below);
            /* The two sides of the centre tap, which `finish` counts. */
            pair.first = -radius;
            pair.last = below == 0 ? -1 : radius;
            run->kernels->weigh(&pair);
            if (below != 0) continue;
            pair.first = 1;
            pair.last = radius;
            run->kernels->weigh(&pair);
        }
        store_means(run, tile, centres, y);
    }
}

static kiln_status begin_run(bilateral_run *run, const device *self, const task *work_item) {
    *run = (bilateral_run){
        .base = image_run_of(self, work_item, bilateral_of(work_item)->border),
        .scales = bilateral_scales_of(work_item),
        .radius = bilateral_of(work_item)->radius,
    };
    run->kernels = &ISA_PICK(as_cpu(self)->isa, image_bilateral)->of[run->base.working];
    const int64_t side = 2 * run->radius + 1, size = run->base.working_size;
    char *exponents;
    TRY(task_scratch(work_item, side * size, (void **)&exponents));
    for (int64_t i = 0; i < side; i++)
        set_working(&run->base, exponents, i, space_exponent(run, i - run->radius));
    run->column_exponents = exponents + run->radius * size;
    return KILN_OK;
}

/* Planes have a spare block between them, and one lies before the first, for kernels to overrun.
 * A line more keeps them out of each other's cache sets. */
static void plan_planes(bilateral_run *run, tile_plan *plan, int64_t pixels, int64_t slots) {
    const int64_t channels = run->base.channels, size = run->base.working_size;
    plan->strip = pixels * channels;
    run->pitch =
        whole_blocks(run, pixels + 2 * run->radius) + (IMAGE_BLOCK_BYTES + CACHE_LINE) / size;
    run->slot_bytes = (2 * channels + 1) * run->pitch * size;
    reserve_scratch(plan, IMAGE_BLOCK_BYTES);
    run->slots = reserve_scratch(plan, slots * run->slot_bytes);
    run->interleaved = reserve_scratch(plan, channels * run->pitch * size);
}

static kiln_status finish_run(bilateral_run *run, tile_plan *plan, int64_t weight_plane_bytes) {
    run->weights = reserve_scratch(plan, (2 * run->radius + 1) * weight_plane_bytes);
    run->staging = reserve_scratch(plan, plan->strip * run->base.size);
    return run_tiles(&run->base, plan);
}

static fitness offer_paired(const device *self, const task *work_item) {
    (void)self;
    int radius = bilateral_of(work_item)->radius;
    double range = bilateral_scales_of(work_item).range;
    return work_item->inputs[0].layout.shape[CHANNELS] <= MOST_PAIRED_CHANNELS && radius > 0 &&
                   radius <= LARGEST_PAIRED_RADIUS && range <= STEEPEST_PAIRED_RANGE &&
                   range >= 1 / STEEPEST_PAIRED_RANGE
               ? PREFERRED
               : DECLINES;
}

static kiln_status run_paired(device *self, const task *work_item) {
    bilateral_run run;
    TRY(begin_run(&run, self, work_item));
    const int64_t size = run.base.working_size, halo = 2 * run.radius;
    int64_t planes = (run.radius + 1) * (2 * run.base.channels + 1) + halo + 1;
    int64_t padded =
        whole_blocks(&run, max64(RING_BYTES / planes / size, SHORTEST_STRIP_IN_HALOS * halo));
    int64_t pixels = min64(padded - halo, work_item->outputs[0].layout.shape[WIDTH]);
    tile_plan plan = {.band = BAND_ROWS_PER_RADIUS * run.radius, .body = paired_tile};
    plan_planes(&run, &plan, pixels, run.radius + 1);
    return finish_run(&run, &plan, run.pitch * size);
}

static kiln_status run_direct(device *self, const task *work_item) {
    bilateral_run run;
    TRY(begin_run(&run, self, work_item));
    int64_t widest = divide_up(DIRECT_ROW_BYTES, run.base.channels * run.base.working_size);
    int64_t pixels = even_strip(work_item->outputs[0].layout.shape[WIDTH], widest, 1);
    tile_plan plan = {.band = 1, .body = direct_tile};
    plan_planes(&run, &plan, whole_blocks(&run, pixels), 2);
    return finish_run(&run, &plan, IMAGE_BLOCK_BYTES);
}

const implementation cpu_bilateral_implementations[] = {
    {&bilateral_task, "paired", offer_paired, run_paired},
    {&bilateral_task, "direct", NULL, run_direct},
    {0},
};
