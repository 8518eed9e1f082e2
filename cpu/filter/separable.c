/* Separable filters. The vertical sums of a few rows go from the pixels to the first-level cache,
 * a chunk at a time, and the horizontal sums from there to the output. */
#include "cpu/filter/methods.h"

#include <string.h>

enum {
    CHUNK_BYTES = 4 * KIB,    /* of a row of sums; DOWN_ROWS of them take half of the cache */
    WINDOW_BYTES = 256 * KIB, /* of the pixels under a strip; within a second-level cache */
    SHORTEST_CHUNK_IN_HALOS = 6,
    MOST_SHORT_TAPS = 2 * RUNNING_SUM_TAPS,
    NARROWEST_SHORT_ROW = 32 /* the lanes of the widest vector */
};

DEFINE_MADE_TAP(f64)

void write_taps(void *target, kiln_dtype working, axis_taps taps, const operand *given) {
    const tap_rule rule = placed_taps(taps, given).rule;
    for (int64_t i = 0, at = rule.offset; i < rule.count; i++, at += rule.stride) {
        f64 tap = rule.kind != TAPS_GIVEN ? made_tap(&rule, taps.scale, taps.steepness, (int)i)
                  : working == KILN_F32   ? ((const f32 *)given->memory)[at]
                                          : ((const f64 *)given->memory)[at];
        if (working == KILN_F32)
            ((f32 *)target)[i] = (f32)tap;
        else if (working == KILN_F64)
            ((f64 *)target)[i] = tap;
        else
            ((i16 *)target)[i] = (i16)tap;
    }
}

typedef struct separable_run {
    image_run base;
    void (*down)(const down_sums *job);
    void (*across)(const across_sums *job);
    const void *taps[2];
    int64_t counts[2], anchors[2];
    short_divisor divisor;
    int64_t chunk, halo;               /* in elements */
    int64_t pitch;                     /* of the sums, in bytes */
    int64_t zeros, sums, starts, rows; /* offsets in scratch */
} separable_run;

/* The rows of pixels under some rows of the output, and DOWN_ROWS more; NULL for zeros. */
typedef struct row_window {
    char *scratch;
    const char **starts;
    int64_t output_rows;
} row_window;

/* The vertical sums of elements [first, first + count), which lie within the image. */
static void sum_inside(const separable_run *run, const row_window *window, char *sums,
                       int64_t first, int64_t count) {
    const void **rows = (const void **)(window->scratch + run->rows);
    const int64_t used = window->output_rows + run->counts[VERTICAL] - 1;
    for (int64_t i = 0; i < used + DOWN_ROWS; i++)
        rows[i] = window->starts[i] ? window->starts[i] + first * run->base.input_size
                                    : window->scratch + run->zeros;
    run->down(&(down_sums){rows, run->taps[VERTICAL], run->counts[VERTICAL], count,
                           window->output_rows, sums, run->pitch, rows + used});
}

static void copy_sums(const separable_run *run, char *target, const char *source,
                      int64_t source_pitch, int64_t count) {
    for (int r = 0; r < DOWN_ROWS; r++)
        copy_words(target + r * run->pitch, source + r * source_pitch,
                   count * run->base.working_size);
}

/* The sums of elements [first, end), a pixel at a time. Those of [low, high) are in `known`. */
static void sum_outside(const separable_run *run, const row_window *window, char *sums,
                        int64_t first, int64_t end, const char *known, int64_t low, int64_t high) {
    const int64_t size = run->base.working_size, channels = run->base.channels;
    const i32 width = (i32)run->base.task->inputs[0].layout.shape[WIDTH];
    i32 x = pixel_of(first, (i32)channels);
    for (int64_t taken; first < end; first += taken, sums += taken * size, x++) {
        int64_t channel = first - x * channels, pixel = border_index(x, width, run->base.border);
        int64_t source = pixel * channels + channel;
        taken = min64(channels - channel, end - first);
        if (pixel == READS_ZERO)
            copy_sums(run, sums, window->scratch + run->zeros, 0, taken);
        else if (source >= low && source + taken <= high)
            copy_sums(run, sums, known + (source - low) * size, run->pitch, taken);
        else
            sum_inside(run, window, sums, source, taken);
    }
}

static void filter_chunk(const separable_run *run, const row_window *window, char *out,
                         int64_t start, int64_t count) {
    const image_run *base = &run->base;
    const int64_t size = base->working_size, length = image_row_elements(base->task->inputs);
    const int64_t first = start - run->anchors[HORIZONTAL] * base->channels;
    const int64_t end = first + count + run->halo, low = max64(first, 0), high = min64(end, length);
    /* The vertical sums are stored aligned. */
    char *known = window->scratch + run->sums + round_up((low - first) * size, CACHE_LINE);
    char *sums = known - (low - first) * size;
    sum_inside(run, window, known, low, high - low);
    if (first < low) sum_outside(run, window, sums, first, low, known, low, high);
    if (high < end)
        sum_outside(run, window, known + (high - low) * size, high, end, known, low, high);
    for (int64_t r = 0; r < window->output_rows; r++)
        run->across(&(across_sums){sums + r * run->pitch, run->taps[HORIZONTAL],
                                   run->counts[HORIZONTAL], base->channels, count,
                                   out + r * length * base->size, base->streams, run->divisor});
}

static void filter_tile(const image_run *base, const image_tile *tile) {
    const separable_run *run = CONTAINER_OF(base, separable_run, base);
    row_window window = {tile->scratch, (const char **)(tile->scratch + run->starts)};
    const int64_t rows = run->counts[VERTICAL] - 1 + 2 * DOWN_ROWS;
    /* Junk beyond the sums would not reach the output, but subnormal junk would be slow. */
    if (tile->starts_strip) memset(tile->scratch, 0, run->starts);
    for (int64_t y = tile->top, kept = 0; y < tile->bottom; y += DOWN_ROWS) {
        window.output_rows = min64(DOWN_ROWS, tile->bottom - y);
        memmove(window.starts, window.starts + DOWN_ROWS, kept * sizeof *window.starts);
        for (int64_t i = kept; i < rows; i++)
            window.starts[i] = input_row(base, tile->image, y + i - run->anchors[VERTICAL]);
        kept = rows - DOWN_ROWS;
        char *out = output_row(base, tile, y);
        for (int64_t at = 0; at < tile->count; at += run->chunk)
            filter_chunk(run, &window, out + at * base->size, tile->first + at,
                         min64(run->chunk, tile->count - at));
    }
}

static kiln_status prepare_taps(separable_run *run, const task *work_item) {
    const separable_parameters *filter = separable_of(work_item);
    char *taps;
    TRY(task_scratch(work_item, separable_tap_count(filter) * run->base.working_size,
                     (void **)&taps));
    for (int axis = 0; axis < 2; axis++) {
        axis_taps each = filter->axes[axis];
        if (run->base.working == KILN_U16) each.scale = 1;
        write_taps(taps, run->base.working, each, &work_item->inputs[1 + axis]);
        run->taps[axis] = taps;
        run->counts[axis] = filter->axes[axis].rule.count;
        run->anchors[axis] = filter->axes[axis].rule.anchor;
        taps += run->counts[axis] * run->base.working_size;
    }
    return KILN_OK;
}

/* Gives the exact mean of a box of u8 pixels, or has a factor of 0. An odd area has no ties. */
static short_divisor divisor_of(const separable_parameters *filter) {
    const int64_t area = filter->axes[VERTICAL].rule.count * filter->axes[HORIZONTAL].rule.count;
    const int64_t unit = power_of_two_below(area) << 16, factor = divide_up(unit, area);
    const int64_t largest = UINT8_MAX * area + area / 2;
    if (area % 2 == 0 || factor > UINT16_MAX || largest > UINT16_MAX ||
        largest * (factor * area - unit) >= unit)
        return (short_divisor){0};
    return (short_divisor){(u16)(area / 2), (u16)factor, (u16)__builtin_ctzll(unit >> 16)};
}

static kiln_status run_in(kiln_dtype working, const tap_table *kernels, device *self,
                          const task *work_item) {
    separable_run run = {image_run_of(self, work_item, separable_of(work_item)->border),
                         kernels->of[work_item->inputs[0].dtype].down,
                         kernels->of[work_item->outputs[0].dtype].across};
    run.base.working = working;
    run.base.working_size = dtype_size(working);
    if (working == KILN_U16) run.divisor = divisor_of(separable_of(work_item));
    TRY(prepare_taps(&run, work_item));
    const int64_t size = run.base.working_size, length = image_row_elements(work_item->inputs);
    const int64_t rows = run.counts[VERTICAL] - 1 + 2 * DOWN_ROWS;
    run.halo = (run.counts[HORIZONTAL] - 1) * run.base.channels;
    run.chunk =
        even_strip(length, max64(CHUNK_BYTES / size, SHORTEST_CHUNK_IN_HALOS * (run.halo + 1)),
                   IMAGE_BLOCK_BYTES / size);
    const int64_t chunks = max64(WINDOW_BYTES / (rows * run.chunk * run.base.input_size), 1);
    tile_plan plan = {.strip = even_strip(length, chunks * run.chunk, run.chunk),
                      .band = DOWN_ROWS,
                      .body = filter_tile};
    run.pitch =
        round_up((run.chunk + run.halo) * size, CACHE_LINE) + IMAGE_BLOCK_BYTES + CACHE_LINE;
    run.zeros = reserve_scratch(&plan, run.pitch);
    run.sums = reserve_scratch(&plan, DOWN_ROWS * run.pitch);
    run.starts = reserve_scratch(&plan, rows * (int64_t)sizeof(char *));
    run.rows = reserve_scratch(&plan, rows * (int64_t)sizeof(char *));
    return run_tiles(&run.base, &plan);
}

kiln_status cpu_run_separable(device *self, const task *work_item) {
    return run_in(dtype_working_float(work_item->outputs[0].dtype),
                  ISA_PICK(as_cpu(self)->isa, filter_taps), self, work_item);
}

/* Only a Sobel filter turns u8 into i16. */
fitness cpu_offer_short_sums(const device *self, const task *work_item) {
    (void)self;
    const separable_parameters *filter = separable_of(work_item);
    if (work_item->inputs[0].dtype != KILN_U8 ||
        !(is_box(filter) ? divisor_of(filter).factor > 0 : work_item->outputs[0].dtype == KILN_I16))
        return DECLINES;
    return separable_tap_count(filter) <= MOST_SHORT_TAPS &&
                   image_row_elements(work_item->inputs) >= NARROWEST_SHORT_ROW
               ? PREFERRED
               : ABLE;
}

kiln_status cpu_run_short_sums(device *self, const task *work_item) {
    return run_in(KILN_U16, ISA_PICK(as_cpu(self)->isa, filter_short_taps), self, work_item);
}
