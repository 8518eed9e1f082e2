/* Erosion and dilation. A mask is cut into chords: runs along its rows. Folding over a run of a + b
 * - 1 pixels is folding over a and then over b, so chords are taken longest first, as in Horner's
 * rule: each adds one shifted row of the input, and what has been folded so far is widened whenever
 * the length drops. A pixel costs one comparison for each chord and a logarithm for each drop.
 *
 * A rectangle is folded down its columns first, which leaves one chord. A tall one goes by van
 * Herk's method: a window is a suffix of one block of rows and a prefix of the next. */
#include "cpu/morphology/methods.h"

#include <string.h>

enum {
    STRIP_BYTES = 16 * KIB, /* long enough for the hardware to prefetch */
    HELD_BYTES = 256 * KIB, /* the rows that are used again stay in a core's second-level cache */
    SHORTEST_STRIP = KIB,   /* in bytes */
    BAND_ROWS = 16,
    MOST_SOURCES = 24, /* of one pass */
    /* Measured on Zen 3: a pass costs about as much as two more of its loads. */
    WIDENING = 4,
    LAST_WIDENING = 6,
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
    int64_t pitch;
    int64_t neutral, lines, prefix, passes, held; /* in scratch */
} chord_run;

/* Rows whose fold is put off, so that one pass takes several. */
typedef struct pending {
    const chord_run *run;
    char *next, *other; /* where passes write, in turn */
    int64_t count, bytes;
    const char *sources[MOST_SOURCES];
} pending;

static void pending_init(pending *self, const chord_run *run, const image_tile *tile,
                         int64_t bytes) {
    self->run = run;
    self->next = tile->scratch + run->passes;
    self->other = self->next + run->pitch;
    self->count = 0;
    self->bytes = bytes;
}

/* The target becomes the one pending row. */
static void fold_into(pending *self, char *target) {
    self->run->kernels->rows(&(row_fold){self->sources, self->count, self->bytes, target});
    self->sources[0] = target;
    self->count = 1;
}

static void fold_pending(pending *self) {
    char *target = self->next;
    fold_into(self, target);
    self->next = self->other;
    self->other = target;
}

static void add_source(pending *self, const char *source) {
    if (self->count == MOST_SOURCES) fold_pending(self);
    self->sources[self->count++] = source;
}

/* Each pixel becomes the fold of the `span` pixels that start with it. */
static void widen(pending *self, int64_t span) {
    const int64_t step = self->run->step;
    for (int64_t covered = 1, reach; covered < span; covered += reach) {
        reach = span <= LAST_WIDENING * covered ? span - covered : (WIDENING - 1) * covered;
        if (self->count > (reach > covered ? 1 : 2)) fold_pending(self);
        for (int64_t shift = 0, count = self->count; shift < reach;) {
            shift = min64(shift + covered, reach);
            for (int64_t i = 0; i < count; i++) add_source(self, self->sources[i] + shift * step);
        }
        self->bytes -= reach * step;
    }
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

static void finish_row(pending *self, const image_tile *tile, extent part, int64_t y) {
    const chord_run *run = self->run;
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

static void fold_chords(const chord_run *run, const image_tile *tile, extent part) {
    char *ring = tile->scratch + run->held;
    int64_t anchor = extreme_filter_of(run->base.task)->anchor_row;
    int64_t height = run->base.task->inputs[0].layout.shape[HEIGHT];
    int64_t loaded = max64(tile->top - anchor, 0);
    if (tile->starts_strip) pad_rows(run, tile, part, ring, run->held_rows);
    for (int64_t y = tile->top; y < tile->bottom; y++) {
        int64_t top = y - anchor, top_slot = top < 0 ? top : top % run->held_rows;
        for (; loaded < min64(top + run->rows, height); loaded++)
            memcpy(ring + loaded % run->held_rows * run->pitch + part.target,
                   row_under(run, tile, part, loaded + anchor), part.bytes);
        pending sum;
        int64_t length = run->count > 0 ? run->chords[0].length : 1;
        pending_init(&sum, run, tile, tile->count * run->base.size + (length - 1) * run->step);
        for (const chord *next = run->chords; next < run->chords + run->count; next++) {
            if (top + next->row < 0 || top + next->row >= height) continue;
            if (next->length < length) widen(&sum, length - next->length + 1);
            length = next->length;
            int64_t slot = top_slot + next->row;
            if (slot >= run->held_rows) slot -= run->held_rows;
            add_source(&sum, ring + slot * run->pitch + next->column * run->step);
        }
        widen(&sum, length);
        finish_row(&sum, tile, part, y);
    }
}

/* Adds those of `count` rows from row_under(y) that exist. */
static void add_rows(pending *self, const image_tile *tile, extent part, int64_t y, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const char *row = row_under(self->run, tile, part, y + i);
        if (row) add_source(self, row);
    }
}

/* For each window of a block that starts at output row `top`: its rows that the first one has too.
 */
static void fold_suffixes(const chord_run *run, const image_tile *tile, extent part, int64_t top) {
    pending sum;
    pending_init(&sum, run, tile, part.bytes);
    add_rows(&sum, tile, part, top + run->held_rows, run->rows - run->held_rows);
    for (int64_t i = run->held_rows - 1; i >= 0; i--) {
        add_rows(&sum, tile, part, top + i, 1);
        if (sum.count == 0) add_source(&sum, tile->scratch + run->neutral);
        if (top + i < tile->bottom) fold_into(&sum, tile->scratch + run->held + i * run->pitch);
    }
}

/* `line` has a rectangle's columns folded. */
static void finish_line(const chord_run *run, const image_tile *tile, extent part, int64_t y,
                        const char *line) {
    pending sum;
    pending_init(&sum, run, tile, tile->count * run->base.size + (run->columns - 1) * run->step);
    add_source(&sum, line);
    widen(&sum, run->columns);
    finish_row(&sum, tile, part, y);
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
        pending_init(&prefix, run, tile, part.bytes);
        for (int64_t i = 0; i < min64(run->held_rows, tile->bottom - top); i++) {
            if (i > 0) add_rows(&prefix, tile, part, top + i + run->rows - 1, 1);
            if (prefix.count > 2) fold_into(&prefix, tile->scratch + run->prefix);
            sum = prefix;
            add_source(&sum, tile->scratch + run->held + i * run->pitch);
            fold_into(&sum, line + part.target);
            finish_line(run, tile, part, top + i, line);
        }
    }
}

static void filter_tile(const image_run *base, const image_tile *tile) {
    const chord_run *run = CONTAINER_OF(base, chord_run, base);
    if (tile->starts_strip) {
        key_rule rule = extreme_filter_rule(base->task);
        u64 neutral =
            base->size == 4 ? from_key_u32(HIGHEST_u32, rule) : from_key_u64(HIGHEST_u64, rule);
        char *row = tile->scratch + run->neutral;
        memcpy(row, &neutral, base->size);
        for (int64_t done = base->size; done < run->pitch; done *= 2)
            memcpy(row + done, row, min64(done, run->pitch - done));
    }
    extent part = extent_of(run, tile);
    if (!run->is_rectangle) {
        fold_chords(run, tile, part);
        return;
    }
    /* So that the part within the image starts a cache line. */
    char *lines = tile->scratch + run->lines + (-part.target & (LINE_BYTES - 1));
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

kiln_status cpu_run_chords(device *self, const task *work_item) {
    const operand *image = work_item->inputs;
    chord_run run = {.base = image_run_of(self, work_item, KILN_BORDER_ZERO),
                     .rows = work_item->inputs[1].layout.shape[0],
                     .columns = work_item->inputs[1].layout.shape[1]};
    run.kernels = &ISA_PICK(run.base.cpu->isa, morphology_extremes)
                       ->of[dtype_in_kernels(image->dtype)][extreme_filter_of(work_item)->greatest];
    run.step = run.base.channels * run.base.size;
    TRY(read_mask(&run));
    int64_t ring_rows = min64(run.rows, image->layout.shape[HEIGHT]);
    int64_t halo = (run.columns - 1) * run.step;
    int64_t widest =
        clamp64(HELD_BYTES / min64(ring_rows, TALLEST_BLOCK), SHORTEST_STRIP, STRIP_BYTES);
    run.held_rows = run.is_rectangle ? min64(ring_rows, TALLEST_BLOCK) : ring_rows;
    /* Whole blocks, so that which of two equal zeros is kept does not depend on the threads. */
    tile_plan plan = {
        .strip = even_strip(image_row_elements(image), max64(widest, halo) / run.base.size,
                            LINE_BYTES / run.base.size),
        .band = run.rows <= TALLEST_SHARED ? BAND_ROWS : min64(ring_rows, TALLEST_BLOCK),
        .body = filter_tile};
    run.pitch = round_up(plan.strip * run.base.size + halo, LINE_BYTES);
    run.neutral = reserve_scratch(&plan, run.pitch);
    run.lines = reserve_scratch(&plan, WINDOWS_AT_ONCE * run.pitch + LINE_BYTES);
    run.prefix = reserve_scratch(&plan, run.pitch);
    run.passes = reserve_scratch(&plan, 2 * run.pitch);
    run.held = reserve_scratch(&plan, ring_rows * run.pitch);
    return run_tiles(&run.base, &plan);
}
