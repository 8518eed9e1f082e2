/* Reductions. Each tile is reduced to one value for each output in it, and those partial results
 * are combined in a tree of fan-in 16, so the rounding error grows with the log of the length. When
 * outputs are few, the reduced tiles are cut into chunks for the threads. The tiles, the tree and
 * the chunks depend on the layout alone, not on the threads or the instruction set. */
#include "cpu/parallel.h"
#include "cpu/series/lines.h"
#include <string.h>

enum {
    TILE_ELEMENTS = 2048,
    TILE_BYTES = 8192, /* narrow types get more elements */
    FAN_IN = 16,
    MAX_LEVELS = 13,     /* FAN_IN^12 tiles are more than any array has */
    ENOUGH_PIECES = 256, /* to keep the threads of a large machine evenly busy */
    SHORTEST_CHUNK = FAN_IN,
    SHORTEST_WIDE_CHUNK =
        8 * FAN_IN /* where each chunk leaves a whole row of results to be joined */
};

/* Read in place, a tile need not fit the cache, and a larger one spreads the cost of its last
 * steps. Along a row, each of a kernel's accumulators takes 64 values; down the columns, 16 sums
 * of 4. */
enum { PLAIN_TILE_BYTES = 16384, PLAIN_ROW_BYTES = 8192, PLAIN_ROWS = 64, PLAIN_WIDE_CHUNK = 2 };

/* Fewer columns are folded by halves, which keeps vectors full. */
enum { FEWEST_PLAIN_COLUMNS = 48 };

typedef struct fold_run {
    interpreter interpreter;
    bool rows_kept, columns_kept;
    int64_t steps, chunk_steps, chunks; /* reduced tiles: in all, and for each chunk */
    int64_t partial_bytes;              /* room for one tile's results */
    int64_t trees, spare, padded;       /* offsets into a worker's space */
    int levels;
    char *chunk_results; /* [kept tile][chunk][output] */
    /* For a program that only loads and perhaps widens: its kernels, and whether they read the
     * input where it lies. */
    bool plain, in_place;
    fold_kernel plain_rows;
    column_kernel plain_columns;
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

static const void *fold_plain_tile(const fold_run *run, const frame *state, const tile *current) {
    int64_t size = dtype_size(run->interpreter.program->types[0]), rows = current->rows;
    patch source = run->in_place ? tile_patch(&run->interpreter.tiling, current, 0)
                                 : packed_patch(state->registers[0], current->columns, size);
    char *spare = state->space + run->spare;
    if (run->columns_kept)
        run->plain_columns(rows, current->columns, spare, source.data, source.row_stride / size);
    else
        run->plain_rows(run->rows_kept ? rows : 1, (run->rows_kept ? 1 : rows) * current->columns,
                        spare, source.data);
    return spare;
}

static const void *fold_tile(const fold_run *run, const frame *state, const tile *current,
                             int output) {
    if (run->plain) return fold_plain_tile(run, state, current);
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
    if (run->plain) state->instruction_count = 0;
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
        if (!run->in_place) frame_run(&state, &current, NULL);
        for (int i = 0; i < shared->program->output_count; i++)
            store_result(run, &current, i, fold_tile(run, &state, &current, i));
    }
}

/* A piece is one chunk of one kept tile. Consecutive pieces cover consecutive tiles. */
static void fold_pieces(void *context, int64_t begin, int64_t end, int worker) {
    const fold_run *run = context;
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
            if (!run->in_place) frame_run(&state, &current, NULL);
            for (int i = 0; i < output_count; i++)
                tree_add(&trees[i], 0, fold_tile(run, &state, &current, i));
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

/* A fold of one stored array has kernels of its own, even if it is a sum that widens. */
static bool choose_plain_kernels(fold_run *run, const cpu_device *cpu, const task *work_item) {
    const program *code = work_item->program;
    if (work_item->kind != &fold_task || code->input_count != 1 || code->output_count != 1 ||
        code->scalar_count != 0 || code->instruction_count > 1)
        return false;
    int kind = fold_index(code->combine[0]);
    if (code->instruction_count == 1) {
        if (code->instructions[0].op != OP_cast || kind != FOLD_add ||
            !dtype_is(code->types[FIRST_RESULT], TYPES_INTEGER))
            return false;
        kind = FOLD_widening;
    }
    run->plain_rows = cpu->folds->rows[kind][code->types[0]];
    run->plain_columns = cpu->folds->columns[kind][code->types[0]];
    return run->plain_rows != NULL;
}

static void plan_plain_tiles(fold_run *run, const task *work_item) {
    tiling *tiles = &run->interpreter.tiling;
    int row = tiles->row_axis, column = tiles->column_axis;
    int64_t size = dtype_size(work_item->inputs[0].dtype), columns = tiles->shape[column];
    run->plain &= !run->columns_kept || (!run->rows_kept && columns >= FEWEST_PLAIN_COLUMNS);
    /* Chains are faster on the short rows that they take. */
    run->plain &= run->columns_kept || !dtype_is(work_item->inputs[0].dtype, TYPES_FLOAT) ||
                  columns * size > LONGEST_CHAINED_ROW;
    run->in_place =
        run->plain && tiles->strides[0][column] == size &&
        (run->columns_kept || tiles->extents[row] == 1 || tiles->strides[0][row] == columns * size);
    if (!run->in_place) return;
    int64_t most = run->columns_kept ? PLAIN_ROW_BYTES / widest_register(work_item->program)
                                     : PLAIN_TILE_BYTES / size;
    tiles->extents[column] =
        min64(columns, round_up(divide_up(columns, divide_up(columns, most)), CACHE_LINE));
    if (run->columns_kept)
        tiles->extents[row] = min64(tiles->shape[row], PLAIN_ROWS);
    else if (tiles->strides[0][row] == columns * size)
        tiles->extents[row] = clamp64(most / columns, 1, tiles->shape[row]);
}

static void plan_tiles(fold_run *run, const cpu_device *cpu, const task *work_item) {
    tiling *tiles = &run->interpreter.tiling;
    if (work_item->kind == &line_fold_task)
        tiling_init_lines(tiles, work_item);
    else
        tiling_init(tiles, work_item,
                    max64(TILE_ELEMENTS, TILE_BYTES / widest_register(work_item->program)));
    run->rows_kept = tiles->row_axis < tiles->kept_rank;
    run->columns_kept = tiles->column_axis < tiles->kept_rank;
    run->plain = choose_plain_kernels(run, cpu, work_item);
    plan_plain_tiles(run, work_item);
    if (run->in_place)
        interpreter_prepare_idle(&run->interpreter, cpu, work_item);
    else
        interpreter_prepare(&run->interpreter, cpu, work_item);
    if (run->plain) run->interpreter.chains.count = 0;
}

static kiln_status run_fold(device *self, const task *work_item) {
    fold_run run;
    plan_tiles(&run, as_cpu(self), work_item);
    interpreter *shared = &run.interpreter;
    const tiling *tiles = &shared->tiling;
    int64_t kept_tiles = tiling_count(tiles, 0, tiles->kept_rank),
            widest = widest_register(work_item->program);
    run.steps = tiling_count(tiles, tiles->kept_rank, tiles->rank);
    int64_t shortest = !run.columns_kept ? SHORTEST_CHUNK
                       : run.in_place    ? PLAIN_WIDE_CHUNK
                                         : SHORTEST_WIDE_CHUNK;
    run.chunk_steps =
        work_item->kind == &line_fold_task
            ? run.steps
            : round_up(divide_up(run.steps, divide_up(ENOUGH_PIECES, kept_tiles)), shortest);
    run.chunks = divide_up(run.steps, run.chunk_steps);
    run.levels = 1;
    for (int64_t reach = FAN_IN; reach < run.steps; reach *= FAN_IN) run.levels++;
    tile whole;
    tile_seek(tiles, 0, &whole);
    run.partial_bytes = round_up(kept_rows(&run, &whole) * kept_columns(&run, &whole) * widest, 64);
    run.trees =
        interpreter_reserve(shared, run.partial_bytes * run.levels * work_item->output_count);
    run.spare = interpreter_reserve(shared, run.plain ? run.partial_bytes
                                                      : tiling_capacity(tiles) * widest);
    if (shared->ragged) run.padded = interpreter_reserve(shared, tiling_capacity(tiles) * widest);
    int workers = parallel_workers(as_cpu(self), &work_item->work);
    TRY(interpreter_allocate(shared, work_item, workers));
    if (run.chunks > 1)
        TRY(task_scratch(work_item,
                         kept_tiles * run.chunks * work_item->output_count * run.partial_bytes,
                         (void **)&run.chunk_results));
    parallel_for(workers, kept_tiles * run.chunks, run.steps == 1 ? fold_whole_tiles : fold_pieces,
                 &run);
    if (run.chunks > 1) join_chunks(&run, kept_tiles);
    return KILN_OK;
}

const implementation cpu_fold_implementations[] = {
    {&fold_task, "tiled", NULL, run_fold},
    {&line_fold_task, "tiled", NULL, run_fold},
    {0},
};
