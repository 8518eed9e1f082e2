/* Correlation. A ring holds the window's rows of a tile as working values with their borders, so
 * the kernel has no edge cases. A window too large for the ring is the sum of its pieces.
 * Large windows go by transforms instead, and the ring does the tiles that those cannot. */
#include "cpu/fft/correlate.h"

#include <string.h>

enum {
    STRIP_BYTES = 16 * KIB, /* long enough for the hardware to prefetch */
    RING_BYTES = 384 * KIB, /* within a core's second-level cache */
    LARGEST_PIECE = 64,     /* on a side; the loads of one are 1% of its arithmetic */
    WIDEST_HALO = 4096,     /* in elements; limits pieces when there are many channels */
    BAND_ROWS = 3 * CORRELATE_ROWS
};

typedef struct correlate_run {
    image_run base;
    int64_t tap_rows, tap_columns, piece_rows, piece_columns;
    const char *taps; /* piece after piece, each packed */
    int64_t pitch;    /* of the rows in scratch, in bytes */
    int64_t ring, sums, staging;
    const spectral_filter *filter;
} correlate_run;

typedef struct piece {
    int64_t top, left, rows, columns;
} piece;

static piece first_piece(const correlate_run *run) {
    return (piece){0, 0, run->piece_rows, run->piece_columns};
}

/* The one after the last has no rows. */
static piece next_piece(const correlate_run *run, piece part) {
    part.left += part.columns;
    if (part.left == run->tap_columns) part = (piece){.top = part.top + part.rows};
    part.rows = min64(run->piece_rows, run->tap_rows - part.top);
    part.columns = min64(run->piece_columns, run->tap_columns - part.left);
    return part;
}

static bool is_one_piece(const correlate_run *run) {
    return run->piece_rows == run->tap_rows && run->piece_columns == run->tap_columns;
}

static kiln_status pack_taps(correlate_run *run) {
    const operand *taps = &run->base.task->inputs[1];
    const int64_t size = run->base.working_size, *strides = taps->layout.strides;
    char *packed;
    TRY(task_scratch(run->base.task, layout_count(&taps->layout) * size, (void **)&packed));
    run->taps = packed;
    for (piece part = first_piece(run); part.rows > 0; part = next_piece(run, part)) {
        const char *corner = (const char *)operand_address(taps) +
                             (part.top * strides[0] + part.left * strides[1]) * size;
        run->base.cpu->moves->by_size[__builtin_ctzll(size)](
            packed, part.columns * size, size, corner, strides[0] * size, strides[1] * size,
            part.rows, part.columns);
        packed += part.rows * part.columns * size;
    }
    return KILN_OK;
}

/* Points `rows` at what a piece reads for the output rows from y, and loads those that the ring
 * does not have from the rows above. */
static void fill_ring(const correlate_run *run, const image_tile *tile, piece part, int64_t y,
                      const void **rows, correlation *job) {
    const image_run *base = &run->base;
    const correlate_parameters *parameters = correlate_of(base->task);
    int64_t top = y + part.top - parameters->anchor_row;
    int64_t first = tile->first + (part.left - parameters->anchor_column) * base->channels;
    int64_t count = tile->count + (part.columns - 1) * base->channels;
    int64_t kept = is_one_piece(run) && y > tile->top ? part.rows - 1 : 0;
    int64_t slots = part.rows + CORRELATE_ROWS - 1, slot = (y - tile->top) % slots;
    for (int64_t i = 0; i < part.rows + job->output_rows - 1; i++) {
        char *row = tile->scratch + run->ring + slot * run->pitch;
        rows[i] = row;
        slot = slot + 1 < slots ? slot + 1 : 0;
        if (i < kept) continue;
        load_row(base, row, tile->image, top + i, first, count);
        /* Junk there would not reach the output, but subnormal junk would be slow. */
        memset(row + count * base->working_size, 0, IMAGE_BLOCK_BYTES);
    }
    for (int64_t i = 0; i < CORRELATE_ROWS; i++) {
        const char *next = input_row(base, tile->image, top + slots + i);
        job->ahead[i] = next ? next + tile->first * base->size : tile->scratch;
    }
}

/* Whether the kernel's whole blocks of working values can go straight to the output. */
static bool writes_output(const correlate_run *run, const image_tile *tile) {
    const image_run *base = &run->base;
    const operand *output = base->task->outputs;
    uintptr_t starts =
        (uintptr_t)output_row(base, tile, 0) | image_row_elements(output) * base->size;
    return output->dtype == base->working && is_one_piece(run) &&
           tile->count * base->size % IMAGE_BLOCK_BYTES == 0 &&
           (!base->streams || starts % CACHE_LINE == 0);
}

static void correlate_tile(const image_run *base, const image_tile *tile) {
    const correlate_run *run = CONTAINER_OF(base, correlate_run, base);
    const void *rows[LARGEST_PIECE + CORRELATE_ROWS - 1];
    bool direct = writes_output(run, tile);
    correlation job = {
        .rows = rows,
        .channels = base->channels,
        .count = tile->count,
        .out_pitch = direct ? image_row_elements(base->task->outputs) * base->size : run->pitch,
        .streams = direct && base->streams,
        .ahead_size = base->size,
    };
    for (int64_t y = tile->top; y < tile->bottom; y += CORRELATE_ROWS) {
        job.output_rows = min64(CORRELATE_ROWS, tile->bottom - y);
        job.out = direct ? output_row(base, tile, y) : tile->scratch + run->sums;
        job.taps = run->taps;
        for (piece part = first_piece(run); part.rows > 0; part = next_piece(run, part)) {
            fill_ring(run, tile, part, y, rows, &job);
            job.tap_rows = part.rows;
            job.tap_columns = part.columns;
            job.adds = job.taps != run->taps;
            ISA_PICK(base->cpu->isa, image_correlate)->of[base->working](&job);
            job.taps = (const char *)job.taps + part.rows * part.columns * base->working_size;
        }
        for (int64_t i = 0; i < job.output_rows && !direct; i++)
            store_working(base, tile, y + i, job.out + i * run->pitch,
                          tile->scratch + run->staging);
    }
}

static correlate_run correlate_run_of(const device *self, const task *work_item) {
    const int64_t *window = work_item->inputs[1].layout.shape;
    correlate_run run = {.base = image_run_of(self, work_item, correlate_of(work_item)->border),
                         .tap_rows = window[0],
                         .tap_columns = window[1]};
    run.piece_rows = even_strip(run.tap_rows, LARGEST_PIECE, 1);
    run.piece_columns =
        even_strip(run.tap_columns, min64(LARGEST_PIECE, 1 + WIDEST_HALO / run.base.channels), 1);
    return run;
}

static int64_t ring_slots(const correlate_run *run) { return run->piece_rows + CORRELATE_ROWS - 1; }

static kiln_status run_with_ring(correlate_run *run, tile_plan *plan) {
    int64_t halo = (run->piece_columns - 1) * run->base.channels;
    run->pitch =
        round_up((plan->strip + halo) * run->base.working_size + IMAGE_BLOCK_BYTES, CACHE_LINE);
    run->ring = reserve_scratch(plan, ring_slots(run) * run->pitch);
    run->sums = reserve_scratch(plan, CORRELATE_ROWS * run->pitch);
    run->staging = reserve_scratch(plan, plan->strip * run->base.size);
    TRY(pack_taps(run));
    return run_tiles(&run->base, plan);
}

static kiln_status run_ring(device *self, const task *work_item) {
    correlate_run run = correlate_run_of(self, work_item);
    const int64_t size = run.base.working_size;
    tile_plan plan = {
        .strip = even_strip(image_row_elements(work_item->outputs),
                            min64(STRIP_BYTES, RING_BYTES / ring_slots(&run)) / size,
                            IMAGE_BLOCK_BYTES / size),
        .band = BAND_ROWS,
        .body = correlate_tile,
    };
    return run_with_ring(&run, &plan);
}

static void transform_tile(const image_run *base, const image_tile *tile) {
    const spectral_filter *filter = CONTAINER_OF(base, correlate_run, base)->filter;
    for (image_tile band = *tile; band.top < tile->bottom; band.top = band.bottom) {
        band.bottom = min64(band.top + 2 * (int64_t)filter->tiles.kept_rows, tile->bottom);
        if (!spectral_filter_apply(filter, base, &band)) correlate_tile(base, &band);
    }
}

static kiln_status run_fft(device *self, const task *work_item) {
    correlate_run run = correlate_run_of(self, work_item);
    spectral_filter filter;
    run.filter = &filter;
    tile_plan plan = {.body = transform_tile};
    kiln_status status = spectral_filter_init(&filter, self, &run.base, &plan);
    if (status == KILN_OK) status = run_with_ring(&run, &plan);
    spectral_filter_release(&filter);
    return status;
}

const implementation cpu_correlate_implementations[] = {
    {&correlate_task, "fft", spectral_filter_offer, run_fft},
    {&correlate_task, "ring", NULL, run_ring},
    {0},
};
