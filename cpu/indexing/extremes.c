/* argmin and its kin. Work is a tile of neighbouring lines, or a piece of their length where tiles
 * are too few. The answer is exact, so the cut can depend on the number of workers. */
#include "cpu/indexing/methods.h"

enum {
    ITEMS_PER_WORKER = 8,
    ROW_TILE_BYTES = 16 * KIB,
    SHORTEST_PIECE = 64,
    WIDENED_COLUMNS = 128
};

typedef struct extreme_run {
    const operand *input;
    extreme_rule rule;
    extreme_kernel along_rows, along_columns;
    move_kernel move;
    int64_t size;
    /* Lines lie in sheets: one of rows, or one of columns for each outer index. */
    int64_t sheets, lines, line_stride, tile, tiles;
    int64_t length, piece, pieces;
    int64_t *out;
    candidate *partial; /* pieces x sheets x lines, if there are several pieces */
} extreme_run;

/* Short rows become columns, a few at a time. */
static void search_rows(const extreme_run *run, candidate *best, const char *rows, int64_t lines,
                        int64_t length, int64_t stride) {
    if (length >= SHORTEST_EXTREME_ROW) {
        run->along_rows(best, rows, lines, length, stride, run->rule);
        return;
    }
    _Alignas(64) char columns[ROW_TILE_BYTES];
    int64_t size = run->size, most = power_of_two_below(ROW_TILE_BYTES / (length * size));
    for (int64_t first = 0; first < lines; first += most) {
        int64_t count = min64(most, lines - first);
        run->move(columns, count * size, size, rows + first * stride * size, size, stride * size,
                  length, count);
        run->along_columns(best + first, columns, count, length, count, run->rule);
    }
}

/* A few packed columns are searched as many, with several rows side by side. */
static void search_columns(const extreme_run *run, candidate *best, const char *values,
                           int64_t lines, int64_t length, int64_t stride) {
    int64_t together = stride == lines ? min64(WIDENED_COLUMNS / lines, length / 8) : 1;
    int64_t done = together > 1 ? length - length % together : 0;
    run->along_columns(best, values + done * stride * run->size, lines, length - done, stride,
                       run->rule);
    if (done == 0) return;
    candidate wide[WIDENED_COLUMNS];
    run->along_columns(wide, values, together * lines, done / together, together * lines,
                       run->rule);
    for (int64_t i = 0; i < lines; i++) {
        best[i].position += done;
        for (int64_t row = 0; row < together; row++) {
            candidate next = wide[row * lines + i];
            next.position = next.position * together + row;
            if (candidate_beats(next, best[i])) best[i] = next;
        }
    }
}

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
        bool columns = run->input->layout.shape[2] > 1;
        (columns ? search_columns
                 : search_rows)(run, best, (char *)operand_address(run->input) + offset * run->size,
                                lines, min64(run->piece, run->length - start), strides[columns]);
        int64_t place = (piece * run->sheets + sheet) * run->lines + first_line;
        const extreme_rule rule = run->rule;
        if (run->partial)
            for (int64_t i = 0; i < lines; i++)
                run->partial[place + i] = (candidate){best[i].key, best[i].position + start};
        else
            for (int64_t i = 0, *out = run->out + place; i < lines; i++)
                out[i] = candidate_result(best[i], &rule);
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
                       kernels->rows[size_class(input->dtype)],
                       kernels->columns[size_class(input->dtype)],
                       as_cpu(self)->moves->by_size[size_class(input->dtype)],
                       dtype_size(input->dtype),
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
