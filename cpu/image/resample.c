/* Linear, cubic and area resizing. Each strip of columns has a plan that resamples any row along
 * its length. Linear and cubic do that once to each source row, and then blend between the latest;
 * their errors are within 4 and 16 ulps of the largest neighbour. Area sums the rows first. */
#include "cpu/image/resize.h"

#include <string.h>

#define REAL f64
#define BLEND(name) name
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#include "cl/common/cubic.h"

/* Of working values. Measured: shorter strips defeat the hardware's prefetching. A strip's plan and
 * rows fit in the second-level cache, and the sums of an area in the first. */
enum { STRIP_BYTES = 32 * KIB, SUMMED_BYTES = 24 * KIB };

typedef struct resample_run {
    image_run base;
    const resample_kernels *pixels, *working; /* for those two types */
    sampler across, down;
    kiln_interpolation method;
    bool covers;       /* weights are by area, even if two taps make that a linear blend */
    bool widens;       /* the plan reads a row of working values, and not the source */
    int64_t read_size; /* of the elements that it reads */
    int64_t taps;      /* along a row */
    int32_t pair_total;
    /* Offsets in scratch. */
    int64_t strip, positions, sources, targets, orders, weights[MOST_WEIGHTS], rows[4], copy, total;
} resample_run;

/* Sources count from element `origin` of a row. Of the segments, those in [inside, beyond) read
 * nothing outside it. */
typedef struct strip_plan {
    row_plan plan;
    int64_t origin, length; /* of all that it reads, in elements */
    int64_t segments, inside, beyond;
    int64_t head_end, tail_start; /* of what the other segments read, from `origin` */
} strip_plan;

static strip_plan *strip_of(const resample_run *run, const image_tile *tile) {
    return (strip_plan *)(tile->scratch + run->strip);
}

static int weight_count(const resample_run *run) {
    return run->method == KILN_LINEAR ? 1 : MOST_WEIGHTS;
}

/* Returns the first tap's pixel. */
static int64_t weigh(const resample_run *run, sampler axis, sample at, sample next,
                     double *weights) {
    if (run->method == KILN_CUBIC) {
        cubic_weights(weights, (double)at.part / axis.denominator);
        return at.whole - 1;
    }
    if (!run->covers) {
        weights[0] = run->base.working == KILN_F32 ? sample_weight_f32(axis, at)
                                                   : sample_weight_f64(axis, at);
        return sample_first(at);
    }
    const int64_t taps[] = {run->method == KILN_LINEAR, 1, run->taps - 2, run->taps - 1};
    for (int i = 0; i < weight_count(run); i++)
        weights[i] =
            (double)area_parts(axis, at, next, (i32)(at.whole + taps[i])) / area_total(axis);
    return at.whole;
}

/* Lists each element's position, and its weights in the form of a dense plan. */
static void locate_columns(const resample_run *run, const image_tile *tile, strip_plan *self) {
    const int64_t channels = run->base.channels;
    int64_t *positions = (int64_t *)(tile->scratch + run->positions);
    sample at = sample_at(run->across, (i32)(tile->first / channels));
    for (int64_t i = 0; i < tile->count; i += channels) {
        double weights[MOST_WEIGHTS];
        sample next = sample_after(run->across, at);
        int64_t position = weigh(run, run->across, at, next, weights) * channels;
        if (i == 0) self->origin = position;
        for (int64_t j = 0; j < channels; j++) positions[i + j] = position - self->origin + j;
        if (run->pair_total > 0) {
            u32 second = (u32)(weights[0] * run->pair_total + 0.5);
            for (int64_t j = 0; j < channels; j++)
                ((u32 *)self->plan.weights[0])[i + j] = (run->pair_total - second) | second << 16;
        } else {
            for (int k = 0; k < weight_count(run); k++)
                for (int64_t j = 0; j < channels; j++)
                    set_working(&run->base, self->plan.weights[k], i + j, weights[k]);
        }
        at = next;
    }
}

/* Takes as many of `most` positions as a segment holds. */
static int64_t fit_segment(const int64_t *positions, int64_t most, int64_t room, int64_t *lowest) {
    int64_t taken = 1, low = positions[0], high = low;
    for (; taken < most && max64(high, positions[taken]) - min64(low, positions[taken]) < room;
         taken++) {
        low = min64(low, positions[taken]);
        high = max64(high, positions[taken]);
    }
    *lowest = low;
    return taken;
}

/* The order that fetches a segment's first element to a lane, and what moves it on by a byte. */
static void lane_order(const resample_run *run, u64 *order, u64 *step) {
    const int bits = 8 * (int)run->read_size, lane_bits = run->pair_total > 0 ? 16 : 32;
    const bool is_signed = !run->widens && dtype_is(run->base.task->inputs[0].dtype, TYPES_SIGNED);
    const int shift = is_signed ? lane_bits - bits : 0;
    const u64 mask = UINT64_MAX >> (64 - bits) << shift, each_byte = UINT64_MAX / UINT8_MAX;
    *order = (UINT64_C(0x0706050403020100) << shift & mask) | (each_byte * NO_BYTE & ~mask);
    *step = each_byte & mask;
    if (run->pair_total == 0) return;
    *order = (u16)*order | (*order + *step * run->base.channels * run->read_size) << 16;
    *step |= *step << 16;
}

static void plan_segments(const resample_run *run, const image_tile *tile, strip_plan *self) {
    const int64_t size = run->read_size, lane_bytes = run->base.working_size,
                  lanes = SEGMENT_BYTES / lane_bytes,
                  room = SEGMENT_BYTES / size - (run->pair_total > 0 ? run->base.channels : 0);
    const int64_t *positions = (const int64_t *)(tile->scratch + run->positions);
    row_plan *plan = &self->plan;
    u64 order, step;
    lane_order(run, &order, &step);
    int64_t i = 0;
    for (int64_t done = 0, taken = 0, low = 0; done < tile->count || i % SEGMENT_GROUP;
         done += taken, i++) {
        taken = done < tile->count
                    ? fit_segment(positions + done, min64(lanes, tile->count - done), room, &low)
                    : 0;
        plan->dense &= taken == lanes || done + taken == tile->count;
        plan->sources[i] = low * size;
        plan->targets[i] = (i32)done;
        for (int64_t lane = 0; lane < lanes; lane++) {
            u64 bytes = order + (lane < taken ? (positions[done + lane] - low) * size * step : 0);
            memcpy(plan->orders + i * SEGMENT_BYTES + lane * lane_bytes, &bytes, sizeof bytes);
        }
    }
    self->segments = i;
    for (int k = 0; k < weight_count(run); k++) {
        char *weights = plan->weights[k];
        memset(weights + tile->count * lane_bytes, 0, SEGMENT_GROUP * SEGMENT_BYTES);
        /* Backwards, since each segment's weights move to a later place. */
        for (i = self->segments - 1; !plan->dense && i > 0; i--)
            memmove(weights + i * SEGMENT_BYTES, weights + plan->targets[i] * lane_bytes,
                    SEGMENT_BYTES);
    }
}

static void find_edges(const resample_run *run, strip_plan *self) {
    const int64_t size = run->read_size,
                  reach = (run->taps - 1) * self->plan.tap_bytes + SEGMENT_BYTES;
    const int64_t start = -self->origin * size,
                  end = start + image_row_elements(run->base.task->inputs) * size;
    const int64_t *sources = self->plan.sources;
    int64_t inside = 0, beyond = self->segments, last = 0;
    for (int64_t i = 0; i < self->segments; i++) {
        if (sources[i] < start) inside = round_up(i + 1, SEGMENT_GROUP);
        if (sources[i] + reach > end) beyond = min64(beyond, i - i % SEGMENT_GROUP);
        last = max64(last, sources[i]);
    }
    self->inside = inside;
    self->beyond = max64(beyond, inside);
    self->length = (last + reach) / size;
    int64_t head_end = 0;
    for (int64_t i = 0; i < inside; i++) head_end = max64(head_end, sources[i] + reach);
    for (int64_t i = self->beyond; i < self->segments; i++) last = min64(last, sources[i]);
    self->head_end = head_end / size;
    self->tail_start = last / size;
}

static void plan_strip(const resample_run *run, const image_tile *tile) {
    char *scratch = tile->scratch;
    strip_plan *self = strip_of(run, tile);
    self->plan = (row_plan){run->method,
                            run->taps,
                            run->base.channels * run->read_size,
                            true,
                            (int64_t *)(scratch + run->sources),
                            (i32 *)(scratch + run->targets),
                            (u8 *)scratch + run->orders};
    for (int k = 0; k < weight_count(run); k++) self->plan.weights[k] = scratch + run->weights[k];
    self->plan.pair_total = run->pair_total;
    locate_columns(run, tile, self);
    plan_segments(run, tile, self);
    find_edges(run, self);
}

/* Copies elements [first, end) of what a strip reads, and repeats the row's edges. */
static void copy_bordered(const resample_run *run, const strip_plan *strip, char *copy,
                          const char *row, int64_t first, int64_t end) {
    const int64_t size = run->base.size, pixel = strip->plan.tap_bytes;
    const int64_t start = -strip->origin * size,
                  stop = start + image_row_elements(run->base.task->inputs) * size;
    first *= size;
    end *= size;
    memcpy(copy + max64(first, start), row + max64(first - start, 0),
           max64(min64(end, stop) - max64(first, start), 0));
    for (int64_t at = 0; first < start && at < start; at += pixel) memcpy(copy + at, row, pixel);
    /* Taps reach two pixels beyond, and the rest of a segment is never picked. */
    for (int64_t at = stop; at < min64(end, stop + run->taps / 2 * pixel); at += pixel)
        memcpy(copy + at, row + stop - start - pixel, pixel);
}

/* Resamples row y along its length, while row `later` is prefetched. */
static void resample_row(const resample_run *run, const image_tile *tile, char *target, int64_t y,
                         int64_t later) {
    const strip_plan *strip = strip_of(run, tile);
    char *copy = tile->scratch + run->copy;
    if (run->widens) {
        load_row(&run->base, copy, tile->image, y, strip->origin, strip->length);
        run->working->along(&strip->plan, 0, strip->segments, target, copy, 0);
        return;
    }
    const char *row = input_row(&run->base, tile->image, y);
    if (strip->inside > 0) {
        copy_bordered(run, strip, copy, row, 0, strip->head_end);
        run->pixels->along(&strip->plan, 0, strip->inside, target, copy, 0);
    }
    if (strip->beyond < strip->segments)
        copy_bordered(run, strip, copy, row, strip->tail_start, strip->length);
    if (strip->inside < strip->beyond)
        run->pixels->along(&strip->plan, strip->inside, strip->beyond, target,
                           row + strip->origin * run->base.size,
                           (later - y) * run->base.task->inputs[0].layout.strides[HEIGHT] *
                               run->base.size);
    if (strip->beyond < strip->segments)
        run->pixels->along(&strip->plan, strip->beyond, strip->segments, target, copy, 0);
}

static void blended_tile(const image_run *base, const image_tile *tile) {
    const resample_run *run = CONTAINER_OF(base, resample_run, base);
    const int taps = (int)run->taps;
    if (tile->starts_strip) plan_strip(run, tile);
    int64_t held[4] = {-1, -1, -1, -1};
    sample at = sample_at(run->down, (i32)tile->top);
    for (int64_t y = tile->top; y < tile->bottom; y++) {
        const sample next = sample_after(run->down, at);
        double fraction = (double)at.part / run->down.denominator;
        const int64_t top = taps == 4 ? at.whole - 1 : weigh(run, run->down, at, next, &fraction);
        const void *rows[4];
        for (int i = 0; i < taps; i++) {
            int64_t source = clamp64(top + (taps == 2 && fraction == 0 ? 0 : i), 0,
                                     run->down.source_size - 1),
                    slot = source & (taps - 1);
            char *row = tile->scratch + run->rows[slot];
            if (held[slot] != source)
                resample_row(run, tile, row, source, source + max64(next.whole - at.whole, 1));
            held[slot] = source;
            rows[i] = row;
        }
        run->pixels->between(tile->count, output_row(base, tile, y), rows, taps, fraction,
                             base->streams);
        at = next;
    }
}

/* Sets `sums` to the weighted sum of rows [first, end) of those that an output row covers. */
static void sum_rows(const resample_run *run, const image_tile *tile, char *sums, int64_t count,
                     sample at, int64_t first, int64_t end) {
    const sample next = sample_after(run->down, at);
    const int64_t start = strip_of(run, tile)->origin * run->base.size;
    for (int64_t y = first; y < end; y += 4) {
        const int taken = (int)min64(4, end - y);
        const void *rows[4];
        double weights[4];
        for (int i = 0; i < taken; i++) {
            rows[i] = input_row(&run->base, tile->image, y + i) + start;
            weights[i] =
                (double)area_parts(run->down, at, next, (i32)y + i) / area_total(run->down);
        }
        run->pixels->accumulate(count, sums, rows, weights, taken, y > first);
    }
}

static void area_tile(const image_run *base, const image_tile *tile) {
    const resample_run *run = CONTAINER_OF(base, resample_run, base);
    const strip_plan *strip = strip_of(run, tile);
    if (tile->starts_strip) plan_strip(run, tile);
    char *sums = tile->scratch + run->copy, *part = tile->scratch + run->total,
         *means = tile->scratch + run->rows[0];
    const int64_t count =
        min64(strip->length, image_row_elements(base->task->inputs) - strip->origin);
    memset(sums + count * base->working_size, 0, (strip->length - count) * base->working_size);
    sample at = sample_at(run->down, (i32)tile->top);
    for (int64_t y = tile->top; y < tile->bottom; y++) {
        const sample next = sample_after(run->down, at);
        for (int64_t first = at.whole, end = area_end(next); first < end;
             first += SUMMED_TOGETHER) {
            sum_rows(run, tile, first == at.whole ? sums : part, count, at, first,
                     min64(first + SUMMED_TOGETHER, end));
            if (first > at.whole)
                run->working->accumulate(count, sums, (const void *[]){part}, (double[]){1}, 1,
                                         true);
        }
        run->working->along(&strip->plan, 0, strip->segments, means, sums, 0);
        store_working(base, tile, y, means, tile->scratch + run->rows[1]);
        at = next;
    }
}

static void reserve_parts(resample_run *run, tile_plan *plan) {
    const int64_t channels = run->base.channels, size = run->base.working_size;
    const int64_t segments = plan->strip + SEGMENT_GROUP + 1;
    const int64_t span =
        min64(plan->strip / channels * (run->across.whole_step + 1), run->across.source_size) +
        2 * run->taps;
    run->strip = reserve_scratch(plan, sizeof(strip_plan));
    for (int i = 0; i < 4; i++)
        run->rows[i] = reserve_scratch(plan, plan->strip * size + IMAGE_BLOCK_BYTES + CACHE_LINE);
    run->positions = reserve_scratch(plan, plan->strip * (int64_t)sizeof(int64_t));
    run->sources = reserve_scratch(plan, segments * (int64_t)sizeof(int64_t));
    run->targets = reserve_scratch(plan, segments * (int64_t)sizeof(i32));
    run->orders = reserve_scratch(plan, segments * SEGMENT_BYTES);
    for (int k = 0; k < weight_count(run); k++)
        run->weights[k] = reserve_scratch(plan, segments * SEGMENT_BYTES);
    run->copy = reserve_scratch(plan, span * channels * run->read_size + SEGMENT_BYTES);
    if (run->method == KILN_AREA) run->total = reserve_scratch(plan, span * channels * size);
}

kiln_status cpu_run_resample(device *self, const task *work_item) {
    const resample_table *table = ISA_PICK(as_cpu(self)->isa, image_resample);
    const int64_t *from = work_item->inputs[0].layout.shape,
                  *to = work_item->outputs[0].layout.shape;
    resample_run run = {
        image_run_of(self, work_item, KILN_BORDER_EDGE), &table->of[work_item->inputs[0].dtype],
        .across = resize_sampler(work_item, WIDTH), .down = resize_sampler(work_item, HEIGHT),
        .method = resize_of(work_item)->method};
    run.working = &table->of[run.base.working];
    run.covers = run.method == KILN_AREA;
    if (run.covers && from[HEIGHT] <= to[HEIGHT] && from[WIDTH] <= to[WIDTH])
        run.method = KILN_LINEAR;
    run.widens = run.method == KILN_AREA || !run.pixels->along;
    run.read_size = run.widens ? run.base.working_size : run.base.size;
    run.taps = run.method == KILN_LINEAR ? 2
               : run.method == KILN_CUBIC
                   ? 4
                   : max64(run.across.whole_step + 2 * (run.across.part_step > 0), 3);
    const u32 total = run.covers ? area_total(run.across) : run.across.denominator;
    if (table->takes_pairs && run.method == KILN_LINEAR && run.base.size <= 2 &&
        total <= INT16_MAX && run.base.channels * run.base.size <= SEGMENT_BYTES / 2)
        run.pair_total = (i32)total;
    int64_t widest = STRIP_BYTES / run.base.working_size;
    if (run.widens)
        widest = clamp64(SUMMED_BYTES / run.base.working_size * to[WIDTH] / from[WIDTH], 1, widest);
    /* Strips are whole pixels, and whole cache lines if they may be streamed. */
    const int64_t unit =
        run.base.channels *
        (run.base.streams && run.base.channels <= 4 ? CACHE_LINE / run.base.size : 1);
    tile_plan plan = {even_strip(image_row_elements(work_item->outputs), widest, unit), .band = 1,
                      .body = run.method == KILN_AREA ? area_tile : blended_tile};
    reserve_parts(&run, &plan);
    return run_tiles(&run.base, &plan);
}
