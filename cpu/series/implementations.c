/* Tasks of lines with an output for each element. Threads take whole lines; a few long lines of a
 * plain scan are shared out too, after a first pass that finds each tile's total. */
#include "cpu/map.h"
#include "cpu/parallel.h"
#include "cpu/series/lines.h"
#include "cpu/series/window.h"
#include "src/core/window.h"
#include <string.h>

typedef struct lines_run {
    map_run map;
    int64_t steps; /* tiles along a line */
    int scan;      /* the instruction, when lines are split */
    char *totals;  /* for each tile, a value for each of its lines */
    int64_t total_bytes;
} lines_run;

static void run_tiles(void *context, int64_t begin, int64_t end, int worker) {
    const lines_run *run = context;
    const interpreter *shared = &run->map.interpreter;
    frame state;
    frame_init(&state, shared, worker);
    if (begin % run->steps != 0)
        memcpy(state.space + shared->states[run->scan],
               run->totals + (begin - 1) * run->total_bytes, run->total_bytes);
    map_tiles(&run->map, &state, begin, end);
}

static void run_whole_lines(void *context, int64_t begin, int64_t end, int worker) {
    int64_t steps = ((const lines_run *)context)->steps;
    run_tiles(context, begin * steps, end * steps, worker);
}

/* Where order does not matter, a fold finds a tile's total, far faster than the scan would. */
static bool has_folded_totals(const instruction *scan) {
    return scan->flags == 0 &&
           (dtype_is(scan->dtype, TYPES_INTEGER) || fold_index(scan->combine) >= FOLD_minimum);
}

static bool repays_splitting(lines_run *run, const task *work_item, int workers, int64_t groups) {
    if (run->steps <= workers || !lines_are_rows(&run->map.interpreter.tiling) ||
        !task_can_split_lines(work_item))
        return false;
    const instruction *step = work_item->program->instructions;
    for (run->scan = 0; step->op != LINE_SCAN; step++) run->scan++;
    /* A first pass that scans doubles the work, so it must let in over twice the threads. */
    return workers > 2 * groups || (has_folded_totals(step) && workers >= 2 * groups);
}

static void total_tiles(void *context, int64_t begin, int64_t end, int worker) {
    const lines_run *run = context;
    const interpreter *shared = &run->map.interpreter;
    frame state;
    frame_init(&state, shared, worker);
    const instruction *step = &shared->program->instructions[run->scan];
    bool folds = has_folded_totals(step);
    state.instruction_count = run->scan + !folds;
    state.ignores_carry = true;
    tile current;
    tile_seek(&shared->tiling, begin, &current);
    for (int64_t number = begin; number < end; number++, tile_advance(&shared->tiling, &current)) {
        frame_run(&state, &current, NULL);
        char *total = run->totals + number * run->total_bytes;
        if (folds)
            shared->cpu->folds->rows[fold_index(step->combine)][step->dtype](
                current.rows, current.columns, total, state.registers[step->operands[0]]);
        else
            memcpy(total, state.space + shared->states[run->scan], run->total_bytes);
    }
}

/* The totals are combined just as one thread would carry them, so the bits are the same. */
static kiln_status run_split(lines_run *run, const task *work_item, int workers, int64_t tiles) {
    const interpreter *shared = &run->map.interpreter;
    const instruction *step = &shared->program->instructions[run->scan];
    int64_t lines = shared->tiling.extents[shared->tiling.row_axis];
    run->total_bytes = lines * dtype_size(step->dtype);
    TRY(task_scratch(work_item, tiles * run->total_bytes, (void **)&run->totals));
    parallel_for(workers, tiles, total_tiles, run);
    for (int64_t number = 0; number < tiles; number++) {
        char *total = run->totals + number * run->total_bytes;
        if (number % run->steps != 0)
            shared->cpu->maps[step->combine][step->dtype](lines, total, total - run->total_bytes,
                                                          total, NULL);
    }
    parallel_for(workers, tiles, run_tiles, run);
    return KILN_OK;
}

static kiln_status run_lines(device *self, const task *work_item) {
    lines_run run;
    const tiling *tiles = &run.map.interpreter.tiling;

    tiling_init_lines(&run.map.interpreter.tiling, work_item);
    interpreter_prepare(&run.map.interpreter, as_cpu(self), work_item);
    run.steps = tiling_count(tiles, tiles->kept_rank, tiles->rank);
    int workers = parallel_workers(as_cpu(self), &work_item->work);
    int64_t groups = tiling_count(tiles, 0, tiles->kept_rank);
    TRY(map_allocate(&run.map, work_item, workers));
    if (repays_splitting(&run, work_item, workers, groups))
        return run_split(&run, work_item, workers, groups * run.steps);
    parallel_for(workers, groups, run_whole_lines, &run);
    return KILN_OK;
}

const implementation cpu_series_implementations[] = {
    {&lines_task, "tiled", NULL, run_lines},
    {&window_task, "doubling", NULL, run_windows},
    {0},
};
