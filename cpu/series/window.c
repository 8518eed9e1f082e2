/* Doubling: one vector loop joins the windows of one length in pairs, and another lengthens them by
 * an element, as the bits of the wanted length say. A sum is thus pairwise, and the same wherever
 * its window lies. A piece is worked on as one flat run, and the windows that straddle its slabs
 * are dropped. */
#include "cpu/series/window.h"

#include "cpu/interpreter.h"
#include "cpu/kernels/series/kernels.h"
#include "cpu/parallel.h"
#include "src/core/window.h"

enum {
    PIECE_BYTES = 4096,    /* of results: its buffers, input and output then fit the L1 cache */
    WINDOWS_PER_PIECE = 4, /* at least, so that little is done twice */
    NARROWEST_STRIP = 256, /* in bytes, of a slab that is cut into columns */
    WIDEST_STRIP = 1024
};

enum { VALUES, FIRST_STATE, SECOND_STATE, FIRST_SQUARES, SECOND_SQUARES, BUFFERS };

typedef struct window_run {
    const cpu_device *cpu;
    const window_parameters *asked;
    map_kernel before, combine;
    kiln_dtype dtype;
    int64_t size, source_size, width;
    tiling pieces; /* of the results */
    bool flat;     /* a piece's rows are its slabs, and else the steps along the windows */
    int64_t buffer_bytes, space_bytes;
    char *spaces;
} window_run;

/* `count` results from packed values, whose neighbours in a window are `step` elements apart. */
typedef struct piece {
    const char *values;
    int64_t count, step;
    char *out, *space;
} piece;

/* Joins each window with one of `added` elements, as many as it has or 1, that is `shift` later. */
static void join(const window_run *run, const piece *part, window_state *state, int64_t added,
                 int64_t shift) {
    int64_t length = shift + added,
            count = part->count + (run->asked->window - length) * part->step,
            offset = shift * part->step * run->size;
    int turn = state->first == part->space + FIRST_STATE * run->buffer_bytes;
    char *first = length == run->asked->window
                      ? part->out
                      : part->space + (FIRST_STATE + turn) * run->buffer_bytes;
    window_state joined = {length, first, part->space + (FIRST_SQUARES + turn) * run->buffer_bytes};
    if (run->asked->statistic >= VARIANCE)
        ISA_PICK(run->cpu->isa, series_table)
            ->moments[run->dtype == KILN_F64](count, &joined, part->values, state,
                                              shift * part->step);
    else
        run->combine(count, first, state->first,
                     (added == 1 ? part->values : state->first) + offset, NULL);
    *state = joined;
}

static void fold_piece(const window_run *run, const piece *part) {
    const window_parameters *asked = run->asked;
    window_state state = {1, (char *)part->values};
    if (asked->combine != OP_add) {
        /* Windows of extremes may overlap. */
        while (state.length < asked->window)
            join(run, part, &state, state.length,
                 min64(state.length, asked->window - state.length));
        return;
    }
    for (int64_t bit = power_of_two_below(asked->window) / 2; bit > 0; bit /= 2) {
        join(run, part, &state, state.length, state.length);
        if (asked->window & bit) join(run, part, &state, 1, state.length);
    }
    if (asked->statistic == TOTAL) return;
    ISA_PICK(run->cpu->isa, series_table)
        ->statistics[run->dtype == KILN_F64](part->count, &state, asked->statistic >= VARIANCE,
                                             asked->divisor);
    if (asked->statistic == DEVIATION)
        run->cpu->maps[OP_sqrt][run->dtype](part->count, part->out, part->out, NULL, NULL);
}

static const char *load_values(const window_run *run, patch source, const tile *shape,
                               char *space) {
    char *values = space + VALUES * run->buffer_bytes;
    if (!patch_is_packed(source, shape, run->source_size)) {
        char *buffer = run->before ? space + FIRST_STATE * run->buffer_bytes : values;
        move_patch(run->cpu, run->source_size,
                   packed_patch(buffer, shape->columns, run->source_size), source, shape->rows,
                   shape->columns);
        source.data = buffer;
    }
    if (!run->before) return source.data;
    run->before(shape->rows * shape->columns, values, source.data, NULL, NULL);
    return values;
}

static void fold_pieces(void *context, int64_t begin, int64_t end, int worker) {
    const window_run *run = context;
    const tiling *pieces = &run->pieces;
    char *space = run->spaces + worker * run->space_bytes;
    tile results;
    tile_seek(pieces, begin, &results);
    for (; begin < end; begin++, tile_advance(pieces, &results)) {
        tile values = {results.rows, results.columns};
        int64_t step = run->flat ? run->width : results.columns,
                overlap = (run->asked->window - 1) * step;
        if (run->flat)
            values.columns += overlap;
        else
            values.rows += run->asked->window - 1;
        patch target = tile_patch(pieces, &results, 1);
        bool direct =
            patch_is_packed(target, &results, run->size) && (!run->flat || results.rows == 1);
        piece part = {load_values(run, tile_patch(pieces, &results, 0), &values, space),
                      values.rows * values.columns - overlap, step,
                      direct ? target.data : space + BUFFERS * run->buffer_bytes, space};
        fold_piece(run, &part);
        if (!direct)
            move_patch(run->cpu, run->size, target,
                       packed_patch(part.out, values.columns, run->size), results.rows,
                       results.columns);
    }
}

/* Returns the most values that a piece reads. */
static int64_t plan_pieces(window_run *run, const task *work_item) {
    const layout *from = &work_item->inputs->layout, *to = &work_item->outputs->layout;
    const int64_t window = run->asked->window, width = to->shape[2], most = PIECE_BYTES / run->size;
    int64_t strip =
        min64(width, clamp64(PIECE_BYTES / window, NARROWEST_STRIP, WIDEST_STRIP) / run->size);
    run->flat = width == 1 || (strip == width && from->strides[1] == width * from->strides[2]);
    tiling *pieces = &run->pieces;
    *pieces = (tiling){
        .rank = 3,
        .row_axis = run->flat ? 0 : 1,
        .column_axis = run->flat ? 1 : 2,
        .bases = {operand_address(work_item->inputs), operand_address(work_item->outputs)}};
    for (int axis = 0; axis < 3; axis++) {
        pieces->shape[axis] = to->shape[axis];
        pieces->extents[axis] = 1;
        pieces->strides[0][axis] = from->strides[axis] * run->source_size;
        pieces->strides[1][axis] = to->strides[axis] * run->size;
    }
    int64_t steps = min64(to->shape[1], max64(most / strip, WINDOWS_PER_PIECE * window));
    pieces->extents[1] = steps;
    pieces->extents[2] = strip;
    if (run->flat) {
        pieces->rank = 2;
        pieces->shape[1] *= width;
        pieces->extents[1] *= width;
        pieces->extents[0] = clamp64(most / (from->shape[1] * width), 1, to->shape[0]);
        pieces->strides[0][1] = from->strides[width == 1 ? 1 : 2] * run->source_size;
        pieces->strides[1][1] = run->size;
    }
    return pieces->extents[0] * (steps + window - 1) * strip;
}

kiln_status run_windows(device *self, const task *work_item) {
    const cpu_device *cpu = as_cpu(self);
    const window_parameters *asked = work_item->parameters;
    kiln_dtype from = dtype_in_kernels(work_item->inputs->dtype),
               to = dtype_in_kernels(work_item->outputs->dtype);
    map_kernel before = asked->before != OP_cast ? cpu->maps[asked->before][to]
                        : from != to             ? cpu->casts[from][to]
                                                 : NULL;
    window_run run = {cpu, asked,          before,           cpu->maps[asked->combine][to],
                      to,  dtype_size(to), dtype_size(from), work_item->outputs->layout.shape[2]};
    run.buffer_bytes =
        round_up(plan_pieces(&run, work_item) * max64(run.size, run.source_size), CACHE_LINE);
    run.space_bytes = (BUFFERS + 1) * run.buffer_bytes + WORKER_GAP;
    int workers = parallel_workers(cpu, &work_item->work);
    TRY(task_scratch(work_item, workers * run.space_bytes - WORKER_GAP, (void **)&run.spaces));
    parallel_for(workers, tiling_count(&run.pieces, 0, run.pieces.rank), fold_pieces, &run);
    return KILN_OK;
}
