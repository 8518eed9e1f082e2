/* Erosion and dilation. A mask is cut into chords: runs along its rows. Folding over a run of a + b
 * - 1 pixels is folding over a and then over b, so chords are taken longest first, as in Horner's
 * rule: each adds one shifted row of the input, and what has been folded so far is widened whenever
 * the length drops. A pixel costs one comparison for each chord and a logarithm for each drop.
 *
 * A rectangle is folded down its columns first, which leaves one chord. A tall one goes by van
 * Herk's method: a window is a suffix of one block of rows and a prefix of the next. */
#include "cpu/morphology/methods.h"
#include "cpu/morphology/pending.h"

#include <string.h>

enum {
    STRIP_BYTES = 16 * KIB, /* long enough for the hardware to prefetch */
    HELD_BYTES = 256 * KIB, /* the rows that are used again stay in a core's second-level cache */
    SHORTEST_STRIP = KIB,   /* in bytes */
    BAND_ROWS = 16,
    /* Rows this short cost more to start on than to fold, so a band of them is folded as one. */
    LONGEST_JOINED_ROW = KIB,
    JOINED_BYTES = 8 * KIB,
    TALLEST_SHARED = MOST_SOURCES - WINDOWS_AT_ONCE + 1,
    TALLEST_BLOCK = 64
};

typedef struct chord {
    i16 row, column, length;
} chord;

typedef struct chord_run {
    image_run base;
    const extreme_kernels *kernels;
    const chord *chords;
    int64_t count;
    bool is_rectangle;
    int64_t rows, columns, step; /* of the mask; and a pixel's bytes */
    int64_t held_rows;           /* a ring of input rows, or a block of a rectangle's suffixes */
    int64_t pitch, pass_bytes;
    int64_t neutral, lines, prefix, passes, held; /* in scratch */
} chord_run;

static void start_pending(pending *self, const chord_run *run, const image_tile *tile,
                          int64_t bytes) {
    pending_init(self, run->kernels, tile->scratch + run->passes, run->pass_bytes, bytes);
}

/* The elements of the input's rows that a tile's windows cover, and where they go in a held row. */
typedef struct extent {
    int64_t source, target, bytes;
} extent;

static extent extent_of(const chord_run *run, const image_tile *tile) {
    const image_run *base = &run->base;
    int64_t first =
        tile->first * base->size - extreme_filter_of(base->task)->anchor_column * run->step;
    int64_t end = min64(first + tile->count * base->size + (run->columns - 1) * run->step,
                        image_row_elements(base->task->inputs) * base->size);
    return (extent){max64(first, 0), max64(-first, 0), end - max64(first, 0)};
}

/* Under the mask's first row when it is on output row y; NULL outside the image. */
static const char *row_under(const chord_run *run, const image_tile *tile, extent part, int64_t y) {
    const char *row =
        input_row(&run->base, tile->image, y - extreme_filter_of(run->base.task)->anchor_row);
    return row ? row + part.source : NULL;
}

static void finish_row(const chord_run *run, const image_tile *tile, extent part, int64_t y,
                       pending *self) {
    if (self->count == 0) add_source(self, tile->scratch + run->neutral);
    run->kernels->rows(&(row_fold){
        self->sources, self->count, tile->count * run->base.size, output_row(&run->base, tile, y),
        row_under(run, tile, part, y + run->rows + WINDOWS_AT_ONCE - 1), run->base.streams});
}

/* Sets what lies outside the image in some held rows. */
static void pad_rows(const chord_run *run, const image_tile *tile, extent part, char *rows,
                     int64_t count) {
    const char *neutral = tile->scratch + run->neutral;
    int64_t end = part.target + part.bytes;
    for (char *row = rows; row < rows + count * run->pitch; row += run->pitch) {
        memcpy(row, neutral, part.target);
        memcpy(row + end, neutral, run->pitch - end);
    }
}

/* Leaves `bytes` of results pending. The mask's rows [first, end) lie on a ring's from `slot` on.
 */
static inline void add_chords(const chord_run *run, const image_tile *tile, int64_t slot,
                              int64_t first, int64_t end, int64_t bytes, pending *sum) {
    const char *ring = tile->scratch + run->held;
    int64_t length = run->count > 0 ? run->chords[0].length : 1;
    start_pending(sum, run, tile, bytes + (length - 1) * run->step);
    for (const chord *next = run->chords; next < run->chords + run->count; next++) {
        if (next->row < first || next->row >= end) continue;
        if (next->length < length) widen(sum, length - next->length + 1, run->step);
        length = next->length;
        int64_t row = slot + next->row - (slot + next->row < run->held_rows ? 0 : run->held_rows);
        add_source(sum, ring + row * run->pitch + next->column * run->step);
    }
    widen(sum, length, run->step);
}

static void fold_chords(const chord_run *run, const image_tile *tile, extent part) {
    char *ring = tile->scratch + run->held;
    int64_t anchor = extreme_filter_of(run->base.task)->anchor_row;
    int64_t height = run->base.task->inputs[0].layout.shape[HEIGHT];
    int64_t loaded = max64(tile->top - anchor, 0);
    if (tile->starts_strip) pad_rows(run, tile, part, ring, run->held_rows);
    for (int64_t y = tile->top; y < tile->bottom; y++) {
        int64_t top = y - anchor;
        for (; loaded < min64(top + run->rows, height); loaded++)
            memcpy(ring + loaded % run->held_rows * run->pitch + part.target,
                   row_under(run, tile, part, loaded + anchor), part.bytes);
        pending sum;
        add_chords(run, tile, top < 0 ? top : top % run->held_rows, -top, height - top,
                   tile->count * run->base.size, &sum);
        finish_row(run, tile, part, y, &sum);
    }
}

/* Adds those of `count` rows from row_under(y) that exist. */
static void add_rows(const chord_run *run, const image_tile *tile, extent part, int64_t y,
                     int64_t count, pending *self) {
    for (int64_t i = 0; i < count; i++) {
        const char *row = row_under(run, tile, part, y + i);
        if (row) add_source(self, row);
    }
}

/* For each window of a block that starts at output row `top`: its rows that the first one has too.
 */
static void fold_suffixes(const chord_run *run, const image_tile *tile, extent part, int64_t top) {
    pending sum;
    start_pending(&sum, run, tile, part.bytes);
    add_rows(run, tile, part, top + run->held_rows, run->rows - run->held_rows, &sum);
    for (int64_t i = run->held_rows - 1; i >= 0; i--) {
        add_rows(run, tile, part, top + i, 1, &sum);
        if (sum.count == 0) add_source(&sum, tile->scratch + run->neutral);
        if (top + i < tile->bottom) fold_into(&sum, tile->scratch + run->held + i * run->pitch);
    }
}

/* `line` has a rectangle's columns folded. */
static void finish_line(const chord_run *run, const image_tile *tile, extent part, int64_t y,
                        const char *line) {
    pending sum;
    start_pending(&sum, run, tile, tile->count * run->base.size + (run->columns - 1) * run->step);
    add_source(&sum, line);
    widen(&sum, run->columns, run->step);
    finish_row(run, tile, part, y, &sum);
}

static void fold_low_rectangle(const chord_run *run, const image_tile *tile, extent part,
                               char *lines) {
    bool shares = run->rows >= WINDOWS_AT_ONCE && part.bytes >= SHORTEST_WINDOW_ROW;
    int64_t taken = shares ? WINDOWS_AT_ONCE : 1;
    for (int64_t y = tile->top; y < tile->bottom; y += taken) {
        const char *rows[MOST_SOURCES];
        row_fold job = {rows, run->rows + taken - 1, part.bytes, lines + part.target};
        for (int64_t i = 0; i < job.count; i++) {
            const char *row = row_under(run, tile, part, y + i);
            rows[i] = row ? row : tile->scratch + run->neutral;
        }
        if (shares)
            run->kernels->windows(&job, run->pitch);
        else
            run->kernels->rows(&job);
        for (int64_t i = 0; i < min64(taken, tile->bottom - y); i++)
            finish_line(run, tile, part, y + i, lines + i * run->pitch);
    }
}

static void fold_tall_rectangle(const chord_run *run, const image_tile *tile, extent part,
                                char *line) {
    for (int64_t top = tile->top; top < tile->bottom; top += run->held_rows) {
        fold_suffixes(run, tile, part, top);
        pending prefix, sum;
        start_pending(&prefix, run, tile, part.bytes);
        for (int64_t i = 0; i < min64(run->held_rows, tile->bottom - top); i++) {
            if (i > 0) add_rows(run, tile, part, top + i + run->rows - 1, 1, &prefix);
            if (prefix.count > 2) fold_into(&prefix, tile->scratch + run->prefix);
            sum = prefix;
            add_source(&sum, tile->scratch + run->held + i * run->pitch);
            fold_into(&sum, line + part.target);
            finish_line(run, tile, part, top + i, line);
        }
    }
}

/* With what a window of no pixels gives. */
static void fill_neutral(const chord_run *run, char *target, int64_t bytes) {
    key_rule rule = extreme_filter_rule(run->base.task);
    int64_t size = run->base.size;
    u64 neutral = size == 4 ? from_key_u32(HIGHEST_u32, rule) : from_key_u64(HIGHEST_u64, rule);
    memcpy(target, &neutral, size);
    for (int64_t done = size; done < bytes; done *= 2)
        memcpy(target + done, target, min64(done, bytes - done));
}

/* Whole rows lie end to end, and the gap between two is the border of both. */
static void filter_joined(const image_run *base, const image_tile *tile) {
    const chord_run *run = CONTAINER_OF(base, chord_run, base);
    char *held = tile->scratch + run->held;
    extent part = extent_of(run, tile);
    int64_t band = run->held_rows - run->rows + 1;
    int64_t halo = (run->rows - 1) * run->pitch + (run->columns - 1) * run->step;
    if (run->count == 0) {
        for (int64_t y = tile->top; y < tile->bottom; y++)
            fill_neutral(run, output_row(base, tile, y), part.bytes);
        return;
    }
    if (tile->starts_strip) fill_neutral(run, held, run->pass_bytes);
    for (int64_t top = tile->top; top < tile->bottom; top += band) {
        int64_t rows = min64(band, tile->bottom - top), bytes = rows * run->pitch;
        for (int64_t i = 0; i < rows + run->rows - 1; i++) {
            const char *row = row_under(run, tile, part, top + i);
            char *target = held + i * run->pitch + part.target;
            if (row)
                memcpy(target, row, part.bytes);
            else if (top > tile->top || !tile->starts_strip)
                fill_neutral(run, target, part.bytes);
        }
        pending sum;
        if (run->is_rectangle) {
            start_pending(&sum, run, tile, bytes + halo);
            add_source(&sum, held);
            widen(&sum, run->rows, run->pitch);
            widen(&sum, run->columns, run->step);
        } else {
            add_chords(run, tile, 0, 0, run->rows, bytes, &sum);
        }
        if (sum.count > 1) fold_pending(&sum);
        for (int64_t i = 0; i < rows; i++)
            store_pixels(base, tile, top + i, sum.sources[0] + i * run->pitch);
    }
}

static void filter_tile(const image_run *base, const image_tile *tile) {
    const chord_run *run = CONTAINER_OF(base, chord_run, base);
    if (tile->starts_strip) fill_neutral(run, tile->scratch + run->neutral, run->pitch);
    extent part = extent_of(run, tile);
    if (!run->is_rectangle) {
        fold_chords(run, tile, part);
        return;
    }
    /* So that the part within the image starts a cache line. */
    char *lines = tile->scratch + run->lines + (-part.target & (CACHE_LINE - 1));
    if (tile->starts_strip) pad_rows(run, tile, part, lines, WINDOWS_AT_ONCE);
    (run->rows <= TALLEST_SHARED ? fold_low_rectangle : fold_tall_rectangle)(run, tile, part,
                                                                             lines);
}

/* With no `chords`, counts those of each length in `places`. Otherwise puts each at its place. */
static void find_chords(const operand *mask, int64_t *places, chord *chords) {
    const int64_t *shape = mask->layout.shape, *strides = mask->layout.strides;
    for (int64_t i = 0; i < shape[0]; i++) {
        const u8 *row = (const u8 *)operand_address(mask) + i * strides[0];
        for (int64_t j = 0, length = 0; j <= shape[1]; j++) {
            if (j < shape[1] && row[j * strides[1]]) {
                length++;
            } else if (length > 0) {
                if (chords)
                    chords[places[length]] = (chord){(i16)i, (i16)(j - length), (i16)length};
                places[length]++;
                length = 0;
            }
        }
    }
}

static kiln_status read_mask(chord_run *run) {
    const task *work_item = run->base.task;
    int64_t *places, place_bytes = (run->columns + 1) * (int64_t)sizeof *places;
    TRY(task_scratch(work_item,
                     place_bytes + run->rows * divide_up(run->columns, 2) * sizeof(chord),
                     (void **)&places));
    chord *chords = (chord *)(places + run->columns + 1);
    find_chords(&work_item->inputs[1], memset(places, 0, place_bytes), NULL);
    run->is_rectangle = places[run->columns] == run->rows;
    for (int64_t length = run->columns; length > 0; length--) {
        int64_t count = places[length];
        places[length] = run->count;
        run->count += count;
    }
    if (!run->is_rectangle) find_chords(&work_item->inputs[1], places, chords);
    run->chords = chords;
    return KILN_OK;
}

static tile_plan plan_joined(chord_run *run) {
    const operand *image = run->base.task->inputs;
    tile_plan plan = {
        .strip = image_row_elements(image),
        .band = min64(max64(JOINED_BYTES / run->pitch, 2 * run->rows), image->layout.shape[HEIGHT]),
        .body = filter_joined};
    run->held_rows = plan.band + run->rows - 1;
    run->pass_bytes = round_up(run->held_rows * run->pitch + run->columns * run->step, CACHE_LINE);
    run->passes = reserve_scratch(&plan, 2 * run->pass_bytes);
    run->held = reserve_scratch(&plan, run->pass_bytes);
    return plan;
}

static tile_plan plan_strips(chord_run *run) {
    const operand *image = run->base.task->inputs;
    int64_t ring_rows = min64(run->rows, image->layout.shape[HEIGHT]),
            block = min64(ring_rows, TALLEST_BLOCK);
    int64_t size = run->base.size, halo = (run->columns - 1) * run->step;
    int64_t widest = max64(clamp64(HELD_BYTES / block, SHORTEST_STRIP, STRIP_BYTES), halo);
    /* Whole blocks, so that which of two equal zeros is kept does not depend on the threads. */
    tile_plan plan = {.strip =
                          even_strip(image_row_elements(image), widest / size, CACHE_LINE / size),
                      .band = run->rows <= TALLEST_SHARED ? BAND_ROWS : block,
                      .body = filter_tile};
    run->held_rows = run->is_rectangle ? block : ring_rows;
    run->pitch = run->pass_bytes = round_up(plan.strip * size + halo, CACHE_LINE);
    run->neutral = reserve_scratch(&plan, run->pitch);
    run->lines = reserve_scratch(&plan, WINDOWS_AT_ONCE * run->pitch + CACHE_LINE);
    run->prefix = reserve_scratch(&plan, run->pitch);
    run->passes = reserve_scratch(&plan, 2 * run->pitch);
    run->held = reserve_scratch(&plan, ring_rows * run->pitch);
    return plan;
}

kiln_status cpu_run_chords(device *self, const task *work_item) {
    const operand *image = work_item->inputs;
    const extreme_filter_parameters *parameters = extreme_filter_of(work_item);
    chord_run run = {.base = image_run_of(self, work_item, KILN_BORDER_ZERO),
                     .rows = work_item->inputs[1].layout.shape[0],
                     .columns = work_item->inputs[1].layout.shape[1]};
    run.kernels = &ISA_PICK(run.base.cpu->isa, morphology_extremes)
                       ->of[dtype_in_kernels(image->dtype)][parameters->greatest];
    run.step = run.base.channels * run.base.size;
    TRY(read_mask(&run));
    int64_t gap = max64(parameters->anchor_column, run.columns - 1 - parameters->anchor_column);
    run.pitch = (image->layout.shape[WIDTH] + gap) * run.step;
    /* Aligned loads are faster, where the padding is a small share. */
    if (run.pitch > 3 * CACHE_LINE) run.pitch = round_up(run.pitch, CACHE_LINE);
    /* A plan may be replayed with another mask, so only its shape decides the scratch. */
    bool joins = run.pitch <= LONGEST_JOINED_ROW && run.rows * run.pitch <= HELD_BYTES / 8;
    tile_plan plan = joins ? plan_joined(&run) : plan_strips(&run);
    return run_tiles(&run.base, &plan);
}
