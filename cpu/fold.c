/* Reductions. Each tile is reduced to one value for each output in it, and those partial results
 * are combined in a tree of fan-in 16, so the rounding error grows with the log of the length. When
 * outputs are few, the reduced tiles are cut into chunks for the threads. The tiles, the tree and
 * the chunks depend on the layout alone, not on the threads or the instruction set. */
#include "cpu/parallel.h"
#include "cpu/plain_fold.h"
#include "cpu/series/lines.h"
#include <stdatomic.h>
#include <string.h>

enum {
    TILE_BYTES = 8192, /* of the widest type: three or four registers then fit the L1 cache */
    FAN_IN = 16,
    MAX_LEVELS = 13,     /* FAN_IN^12 tiles are more than any array has */
    ENOUGH_PIECES = 256, /* to keep the threads of a large machine evenly busy */
    SHORTEST_CHUNK = FAN_IN,
    PLAIN_WIDE_CHUNK = 2, /* of tiles that have many rows */
    SHORTEST_WIDE_CHUNK =
        8 * FAN_IN /* where each chunk leaves a whole row of results to be joined */
};

typedef struct fold_run {
    interpreter interpreter;
    bool rows_kept, columns_kept;
    int64_t steps, chunk_steps, chunks; /* reduced tiles: in all, and for each chunk */
    int64_t partial_bytes;              /* room for one tile's results */
    int64_t trees, spare, padded;       /* offsets into a worker's space */
    int levels;
    char *chunk_results; /* [kept tile][chunk][output] */
    plain_fold plain;
    /* A result of an `any` or an `all` is settled by the first tile that has this value; or -1. */
    int decisive;
    bool has_one_result;
    atomic_bool settled;
} fold_run;

typedef struct tree {
    map_kernel combine;
    int64_t count, bytes, level_bytes;
    int levels;
    char *sums;
    int filled[MAX_LEVELS];
} tree;

static void tree_add(tree *self, int level, const void *values) {
    char *sum = self->sums + level * self->level_bytes;
    if (self->filled[level]++ == 0)
        memcpy(sum, values, self->bytes);
    else
        self->combine(self->count, sum, sum, values, NULL);
    if (self->filled[level] < FAN_IN || level == self->levels - 1) return;
    self->filled[level] = 0;
    tree_add(self, level + 1, sum);
}

static const void *tree_total(tree *self) {
    char *total = NULL;
    for (int level = 0; level < self->levels; level++) {
        if (self->filled[level] == 0) continue;
        char *sum = self->sums + level * self->level_bytes;
        if (total) self->combine(self->count, sum, sum, total, NULL);
        total = sum;
    }
    return total;
}

static kiln_dtype output_type(const fold_run *run, int output) {
    const program *code = run->interpreter.program;
    return code->types[code->outputs[output]];
}

static map_kernel combiner(const fold_run *run, int output) {
    return run->interpreter.cpu
        ->maps[run->interpreter.program->combine[output]][output_type(run, output)];
}

static int64_t kept_rows(const fold_run *run, const tile *current) {
    return run->rows_kept ? current->rows : 1;
}
static int64_t kept_columns(const fold_run *run, const tile *current) {
    return run->columns_kept ? current->columns : 1;
}

static void tree_init(tree *self, const fold_run *run, const tile *current, int output,
                      int worker) {
    const interpreter *shared = &run->interpreter;
    kiln_dtype dtype = output_type(run, output);
    self->combine = combiner(run, output);
    self->count = kept_rows(run, current) * kept_columns(run, current);
    self->bytes = self->count * dtype_size(dtype);
    self->level_bytes = run->partial_bytes;
    self->levels = run->levels;
    self->sums = shared->spaces + worker * shared->space_bytes + run->trees +
                 run->partial_bytes * run->levels * output;
    memset(self->filled, 0, sizeof self->filled);
}

/* An output that ends early goes on with a value that changes nothing. */
static const void *pad_output(const fold_run *run, const frame *state, const tile *current,
                              int output, const void *values) {
    const interpreter *shared = &run->interpreter;
    tile part;
    if (!tile_shorten(shared, current, shared->program->input_count + output, &part)) return values;
    kiln_dtype dtype = output_type(run, output);
    int64_t size = dtype_size(dtype);
    patch padded = packed_patch(state->space + run->padded, current->columns, size), rest = padded;
    move_patch(shared->cpu, size, padded, packed_patch(values, current->columns, size), part.rows,
               current->columns);
    bool fewer_rows = part.rows < current->rows;
    rest.data += fewer_rows ? part.rows * rest.row_stride : part.columns * size;
    fill_patch(shared->cpu, size, rest,
               combine_identity(shared->program->combine[output], dtype).bytes,
               current->rows - (fewer_rows ? part.rows : 0),
               current->columns - (fewer_rows ? 0 : part.columns));
    return padded.data;
}

static const void *fold_tile(const fold_run *run, const frame *state, const tile *current,
                             int output) {
    if (run->plain.rows)
        return plain_fold_tile(&run->plain, state, current, state->space + run->spare);
    const program *code = run->interpreter.program;
    kiln_dtype dtype = output_type(run, output);
    const void *values = state->registers[code->outputs[output]];
    const char *totals = frame_totals(state, output);
    if (totals && (run->rows_kept || current->rows == 1)) return totals;
    if (run->interpreter.ragged && !totals)
        values = pad_output(run, state, current, output, values);
    char *spare = state->space + run->spare;
    if (run->columns_kept)
        return run->rows_kept ? values
                              : fold_columns(combiner(run, output), values, spare, current->rows,
                                             current->columns, dtype_size(dtype));
    fold_kernel fold_rows =
        run->interpreter.cpu->folds->rows[fold_index(code->combine[output])][dtype];
    if (totals)
        fold_rows(1, current->rows, spare, totals);
    else
        fold_rows(kept_rows(run, current),
                  run->rows_kept ? current->columns : current->rows * current->columns, spare,
                  values);
    return spare;
}

static void store_result(const fold_run *run, const tile *current, int output, const void *values) {
    const interpreter *shared = &run->interpreter;
    int64_t size = dtype_size(output_type(run, output)), columns = kept_columns(run, current);
    patch target = tile_patch(&shared->tiling, current, shared->program->input_count + output);
    move_patch(shared->cpu, size, target, packed_patch(values, columns, size),
               kept_rows(run, current), columns);
}

static char *chunk_result(const fold_run *run, int64_t piece, int output) {
    return run->chunk_results +
           (piece * run->interpreter.program->output_count + output) * run->partial_bytes;
}

static void begin_frame(const fold_run *run, frame *state, int worker) {
    frame_init(state, &run->interpreter, worker);
    if (run->plain.rows) state->instruction_count = 0;
}

/* Where each output lies within one tile, there is nothing for a tree to combine. */
static void fold_whole_tiles(void *context, int64_t begin, int64_t end, int worker) {
    const fold_run *run = context;
    const interpreter *shared = &run->interpreter;
    frame state;
    begin_frame(run, &state, worker);
    tile current;
    tile_seek(&shared->tiling, begin, &current);
    for (int64_t number = begin; number < end; number++, tile_advance(&shared->tiling, &current)) {
        if (!run->plain.in_place) frame_run(&state, &current, NULL);
        for (int i = 0; i < shared->program->output_count; i++)
            store_result(run, &current, i, fold_tile(run, &state, &current, i));
    }
}

static bool is_settled(fold_run *run, const char *latest) {
    if (*latest == run->decisive) atomic_store(&run->settled, true);
    return atomic_load_explicit(&run->settled, memory_order_relaxed);
}

/* A piece is one chunk of one kept tile. Consecutive pieces cover consecutive tiles. */
static void fold_pieces(void *context, int64_t begin, int64_t end, int worker) {
    fold_run *run = context;
    const tiling *tiles = &run->interpreter.tiling;
    int output_count = run->interpreter.program->output_count;
    frame state;
    begin_frame(run, &state, worker);
    tree trees[MAX_OUTPUTS];
    tile current;
    int64_t step = begin % run->chunks * run->chunk_steps;
    tile_seek(tiles, begin / run->chunks * run->steps + step, &current);
    for (int64_t piece = begin; piece < end; piece++, step = step == run->steps ? 0 : step) {
        tile first = current;
        for (int i = 0; i < output_count; i++) tree_init(&trees[i], run, &first, i, worker);
        for (int64_t stop = min64(step + run->chunk_steps, run->steps); step < stop;
             step++, tile_advance(tiles, &current)) {
            if (!run->plain.in_place) frame_run(&state, &current, NULL);
            for (int i = 0; i < output_count; i++) {
                const void *partial = fold_tile(run, &state, &current, i);
                if (run->has_one_result && is_settled(run, partial)) return;
                tree_add(&trees[i], 0, partial);
            }
            if (run->decisive < 0 || output_count != 1 ||
                memchr(trees->sums, !run->decisive, trees->count))
                continue;
            step = stop - 1;
            tile_seek(tiles, piece / run->chunks * run->steps + step, &current);
        }
        for (int i = 0; i < output_count; i++) {
            if (run->chunks == 1)
                store_result(run, &first, i, tree_total(&trees[i]));
            else
                memcpy(chunk_result(run, piece, i), tree_total(&trees[i]), trees[i].bytes);
        }
    }
}

static void join_chunks(const fold_run *run, int64_t kept_tiles) {
    for (int64_t kept = 0; kept < kept_tiles; kept++) {
        tile first;
        tile_seek(&run->interpreter.tiling, kept * run->steps, &first);
        for (int i = 0; i < run->interpreter.program->output_count; i++) {
            tree joined;
            tree_init(&joined, run, &first, i, 0);
            for (int64_t chunk = 0; chunk < run->chunks; chunk++)
                tree_add(&joined, 0, chunk_result(run, kept * run->chunks + chunk, i));
            store_result(run, &first, i, tree_total(&joined));
        }
    }
}

static void fold_by_trees(fold_run *run, const task *work_item, int workers, int64_t kept_tiles) {
    const operand *output = work_item->outputs;
    int64_t lowest, highest;
    layout_span(&output->layout, &lowest, &highest);
    run->has_one_result = run->decisive >= 0 && lowest == highest;
    atomic_init(&run->settled, false);
    /* If the start settles it, no other thread need wake. */
    if (run->has_one_result && run->chunks >= FAN_IN) fold_pieces(run, 0, 1, 0);
    if (!run->settled) parallel_for(workers, kept_tiles * run->chunks, fold_pieces, run);
    if (run->settled)
        *(char *)operand_address(output) = (char)run->decisive;
    else if (run->chunks > 1)
        join_chunks(run, kept_tiles);
}

static void plan_tiles(fold_run *run, const cpu_device *cpu, const task *work_item) {
    tiling *tiles = &run->interpreter.tiling;
    if (work_item->kind == &line_fold_task)
        tiling_init_lines(tiles, work_item);
    else
        tiling_init(tiles, work_item, TILE_BYTES / widest_register(work_item->program));
    run->rows_kept = tiles->row_axis < tiles->kept_rank;
    run->columns_kept = tiles->column_axis < tiles->kept_rank;
    plain_fold_plan(&run->plain, cpu, work_item, tiles);
    if (run->plain.in_place)
        interpreter_prepare_idle(&run->interpreter, cpu, work_item);
    else
        interpreter_prepare(&run->interpreter, cpu, work_item);
    if (run->plain.rows) run->interpreter.chains.count = 0;
}

static kiln_status run_fold(device *self, const task *work_item) {
    fold_run run;
    plan_tiles(&run, as_cpu(self), work_item);
    interpreter *shared = &run.interpreter;
    const tiling *tiles = &shared->tiling;
    int64_t kept_tiles = tiling_count(tiles, 0, tiles->kept_rank),
            widest = widest_register(work_item->program);
    run.steps = tiling_count(tiles, tiles->kept_rank, tiles->rank);
    int64_t shortest = !run.columns_kept    ? SHORTEST_CHUNK
                       : run.plain.in_place ? PLAIN_WIDE_CHUNK
                                            : SHORTEST_WIDE_CHUNK;
    int workers = parallel_workers(as_cpu(self), &work_item->work);
    bool settles = work_item->kind == &fold_task && work_item->output_count == 1 &&
                   work_item->outputs->dtype == KILN_BOOL;
    run.decisive = settles ? work_item->program->combine[0] == OP_maximum : -1;
    /* Truths combine in any order, and each chunk is read until it settles, so few are best. */
    int64_t pieces = settles && kept_tiles > 1 ? 2 * workers : ENOUGH_PIECES;
    run.chunk_steps = work_item->kind == &line_fold_task
                          ? run.steps
                          : round_up(divide_up(run.steps, divide_up(pieces, kept_tiles)), shortest);
    run.chunks = divide_up(run.steps, run.chunk_steps);
    run.levels = 1;
    for (int64_t reach = FAN_IN; reach < run.steps; reach *= FAN_IN) run.levels++;
    tile whole;
    tile_seek(tiles, 0, &whole);
    run.partial_bytes = round_up(kept_rows(&run, &whole) * kept_columns(&run, &whole) * widest, 64);
    run.trees =
        interpreter_reserve(shared, run.partial_bytes * run.levels * work_item->output_count);
    run.spare =
        interpreter_reserve(shared, run.plain.rows ? run.partial_bytes * (run.plain.group + 1)
                                                   : tiling_capacity(tiles) * widest);
    if (shared->ragged) run.padded = interpreter_reserve(shared, tiling_capacity(tiles) * widest);
    TRY(interpreter_allocate(shared, work_item, workers));
    if (run.chunks > 1)
        TRY(task_scratch(work_item,
                         kept_tiles * run.chunks * work_item->output_count * run.partial_bytes,
                         (void **)&run.chunk_results));
    if (run.steps == 1)
        parallel_for(workers, kept_tiles, fold_whole_tiles, &run);
    else
        fold_by_trees(&run, work_item, workers, kept_tiles);
    return KILN_OK;
}

const implementation cpu_fold_implementations[] = {
    {&fold_task, "tiled", NULL, run_fold},
    {&line_fold_task, "tiled", NULL, run_fold},
    {0},
};
