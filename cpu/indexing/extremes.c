/* argmin and its kin. Work is a tile of neighbouring lines, or a piece of their length where tiles
 * are too few. The answer is exact, so the cut can depend on the number of workers. */
#include "cpu/indexing/methods.h"

enum { ITEMS_PER_WORKER = 8, ROW_TILE_BYTES = 16 * KIB, SHORTEST_PIECE = 64 };

typedef struct extreme_run {
    const operand *input;
    extreme_rule rule;
    extreme_kernel kernel;
    /* Lines lie in sheets: one of rows, or one of columns for each outer index. */
    int64_t sheets, lines, line_stride, tile, tiles;
    int64_t length, piece, pieces;
    int64_t *out;
    candidate *partial; /* pieces x sheets x lines, if there are several pieces */
} extreme_run;

static void search_tiles(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const extreme_run *run = context;
    const int64_t *strides = run->input->layout.strides;
    candidate best[MOST_EXTREME_LINES];
    for (int64_t item = begin; item < end; item++) {
        int64_t first_line = item % run->tiles * run->tile, rest = item / run->tiles;
        int64_t piece = rest % run->pieces, sheet = rest / run->pieces, start = piece * run->piece;
        int64_t lines = min64(run->tile, run->lines - first_line);
        int64_t offset = sheet * strides[0] + start * strides[1] + first_line * run->line_stride;
        run->kernel(best,
                    (char *)operand_address(run->input) + offset * dtype_size(run->input->dtype),
                    lines, min64(run->piece, run->length - start),
                    strides[run->input->layout.shape[2] > 1], run->rule);
        int64_t place = (piece * run->sheets + sheet) * run->lines + first_line;
        for (int64_t i = 0; i < lines; i++) {
            best[i].position += start;
            if (run->partial)
                run->partial[place + i] = best[i];
            else
                run->out[place + i] = candidate_result(best[i], &run->rule);
        }
    }
}

static void merge_pieces(const extreme_run *run) {
    int64_t count = run->sheets * run->lines;
    for (int64_t i = 0; i < count; i++) {
        candidate best = run->partial[i];
        for (int64_t piece = 1; piece < run->pieces; piece++)
            if (candidate_beats(run->partial[piece * count + i], best))
                best = run->partial[piece * count + i];
        run->out[i] = candidate_result(best, &run->rule);
    }
}

kiln_status cpu_run_extreme(device *self, const task *work_item) {
    const operand *input = work_item->inputs;
    const int64_t *shape = input->layout.shape;
    const extreme_kernels *kernels = ISA_PICK(as_cpu(self)->isa, extreme_table);
    bool columns = shape[2] > 1;
    int64_t row_tile = divide_up(ROW_TILE_BYTES, shape[1] * dtype_size(input->dtype));
    extreme_run run = {input,
                       *(const extreme_rule *)work_item->parameters,
                       (columns ? kernels->columns : kernels->rows)[size_class(input->dtype)],
                       .sheets = columns ? shape[0] : 1,
                       .lines = shape[columns ? 2 : 0],
                       .line_stride = input->layout.strides[columns ? 2 : 0],
                       .tile = columns ? MOST_EXTREME_LINES : min64(row_tile, MOST_EXTREME_LINES),
                       .length = shape[1],
                       .out = operand_address(work_item->outputs)};
    run.tiles = divide_up(run.lines, run.tile);
    int workers = parallel_workers(as_cpu(self), &work_item->work);
    int64_t wanted =
        workers > 1 ? divide_up((int64_t)workers * ITEMS_PER_WORKER, run.sheets * run.tiles) : 1;
    run.piece =
        min64(round_up(divide_up(run.length, wanted), SHORTEST_PIECE), LONGEST_EXTREME_LINE);
    run.pieces = divide_up(run.length, run.piece);
    if (run.pieces > 1)
        TRY(task_scratch(work_item, run.pieces * run.sheets * run.lines * sizeof(candidate),
                         (void **)&run.partial));
    parallel_for(workers, run.sheets * run.pieces * run.tiles, search_tiles, &run);
    if (run.partial) merge_pieces(&run);
    return KILN_OK;
}
