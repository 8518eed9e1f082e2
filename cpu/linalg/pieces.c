#include "cpu/linalg/pieces.h"

#include <math.h>

enum {
    /* A result of this side repays the loading of its factors, so it can be one thread's share. */
    SHARE_SIDE = 192,
    /* Pieces to aim for when cutting the depth: the cores of one socket. */
    WANTED_PIECES = 32,
    /* A cut costs a pass over the result and a call, which these make about 2% of its work. */
    LEAST_DEPTH = 1024,
    LEAST_VOLUME = 1 << 15,
    /* Fetching a line of a factor takes about as long as using it this many times. */
    FETCH_COST = 24,
    /* Handing out a range takes about 0.1 us, so small matrices go in runs that take far longer. */
    RUN_BYTES = 96 * KIB
};

/* Threads that write to the same rows take cache lines from each other. Measured on Zen 3. */
#define SHARED_ROW_COST 0.1

int64_t piece_depth(const product *whole) {
    if (whole->depth < 2 * LEAST_DEPTH || !whole->may_cut_depth) return whole->depth;
    int64_t shares =
        whole->count * divide_up(whole->rows, SHARE_SIDE) * divide_up(whole->columns, SHARE_SIDE);
    int64_t least = max64(LEAST_DEPTH, LEAST_VOLUME / (whole->rows * whole->columns));
    int64_t cuts =
        power_of_two_below(max64(min64(WANTED_PIECES / shares, whole->depth / least), 1));
    return even_part(whole->depth, divide_up(whole->depth, cuts), 16);
}

piece_shape piece_for_workers(const product *whole, int workers, int64_t tile_columns,
                              int64_t widest) {
    piece_shape best = {whole->rows, even_part(whole->columns, widest, tile_columns),
                        piece_depth(whole)};
    if (workers == 1) return best;
    int64_t layers = whole->count * divide_up(whole->depth, best.depth);
    int64_t fewest_across = divide_up(whole->columns, widest);
    double best_time = INFINITY;
    for (int64_t down = 1; down <= workers; down++) {
        int64_t across = round_up(fewest_across, divide_up(workers, down * layers));
        int64_t rows = even_part(whole->rows, divide_up(whole->rows, down), TILE_ROWS);
        int64_t columns =
            even_part(whole->columns, divide_up(whole->columns, across), tile_columns);
        int64_t pieces = layers * divide_up(whole->rows, rows) * divide_up(whole->columns, columns);
        double time = (double)divide_up(pieces, workers) *
                      (double)(rows * columns + FETCH_COST * (rows + columns)) *
                      (1 + SHARED_ROW_COST / (double)down);
        if (time >= best_time) continue;
        best_time = time;
        best = (piece_shape){rows, columns, best.depth};
    }
    return best;
}

static int64_t depth_cuts(const division *self) {
    return divide_up(self->whole->depth, self->piece.depth);
}

/* The sum over one cut of the depth. */
static char *result_of_cut(const division *self, int64_t cut) {
    const product *whole = self->whole;
    int64_t size = dtype_size(whole->dtype);
    return cut == 0 ? (char *)whole->result.memory + whole->result.offset * size
                    : self->partial_results + (cut - 1) * product_result_count(whole) * size;
}

static matrix factor_matrix(const factor *side, int64_t position, int64_t batch_step,
                            int64_t size) {
    return (matrix){(char *)side->memory + position * size, side->row_step * size,
                    side->column_step * size, batch_step * size};
}

static block_product matrices_at(const product *whole, int64_t index, int64_t count) {
    int64_t size = dtype_size(whole->dtype);
    int64_t left = whole->left.offset, right = whole->right.offset;
    int64_t result = whole->result.offset + index * whole->result_step;
    int64_t addend = whole->addend.offset + index * whole->addend_step;
    if (index > 0) batch_locate(&whole->batch, index, &left, &right);
    return (block_product){
        .left = factor_matrix(&whole->left, left, whole->batch.left_steps[0], size),
        .right = factor_matrix(&whole->right, right, whole->batch.right_steps[0], size),
        .result = factor_matrix(&whole->result, result, whole->result_step, size),
        .addend = factor_matrix(&whole->addend, addend, whole->addend_step, size),
        .rows = whole->rows,
        .columns = whole->columns,
        .depth = whole->depth,
        .count = count,
        .alpha = whole->alpha,
        .beta = whole->beta,
        .conjugates_left = whole->left.conjugated,
        .conjugates_right = whole->right.conjugated};
}

static int64_t run_length(const division *self) {
    const product *whole = self->whole;
    if (self->workers == 1) return whole->count;
    int64_t elements = (whole->rows + whole->columns) * whole->depth + whole->rows * whole->columns;
    return clamp64(RUN_BYTES / dtype_size(whole->dtype) / elements, 1,
                   divide_up(whole->count, 4 * self->workers));
}

static void multiply_matrices(void *context, int64_t begin, int64_t end, int worker) {
    const division *self = context;
    const product *whole = self->whole;
    int64_t line = whole->batch.sizes[0], length = run_length(self);
    end = min64(end * length, whole->count);
    for (int64_t index = begin * length, count; index < end; index += count) {
        count = min64(end - index, line - index % line);
        block_product run = matrices_at(whole, index, count);
        self->multiply(self->method, &run, worker);
    }
}

static void multiply_pieces(void *context, int64_t begin, int64_t end, int worker) {
    const division *self = context;
    const piece_shape *shape = &self->piece;
    int64_t across = divide_up(self->whole->columns, shape->columns);
    int64_t down = divide_up(self->whole->rows, shape->rows), cuts = depth_cuts(self);
    for (int64_t item = begin; item < end; item++) {
        int64_t layer = item / across / down, cut = layer % cuts;
        block_product matrices = matrices_at(self->whole, layer / cuts, 1);
        block_product piece = block_part(&matrices, item / across % down * shape->rows, shape->rows,
                                         item % across * shape->columns, shape->columns,
                                         cut * shape->depth, shape->depth);
        if (cut > 0) {
            piece.result.data =
                result_of_cut(self, cut) + (piece.result.data - result_of_cut(self, 0));
            piece.beta = 0;
        }
        self->multiply(self->method, &piece, worker);
    }
}

typedef struct summation {
    const division *source;
    map_kernel add;
} summation;

static void add_partial_results(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const summation *self = context;
    int64_t start = begin * dtype_size(self->source->whole->dtype);
    char *total = result_of_cut(self->source, 0) + start;
    for (int64_t cut = 1; cut < depth_cuts(self->source); cut++)
        self->add(end - begin, total, total, result_of_cut(self->source, cut) + start, NULL);
}

kiln_status division_prepare(division *self, const task *work_item) {
    int64_t count = (depth_cuts(self) - 1) * product_result_count(self->whole);
    if (count == 0) return KILN_OK;
    return task_scratch(work_item, count * dtype_size(self->whole->dtype),
                        (void **)&self->partial_results);
}

void division_run(division *self, const cpu_device *cpu) {
    const product *whole = self->whole;
    int64_t cuts = depth_cuts(self);
    int64_t pieces = cuts * divide_up(whole->rows, self->piece.rows) *
                     divide_up(whole->columns, self->piece.columns);
    if (pieces == 1)
        parallel_for(self->workers, divide_up(whole->count, run_length(self)), multiply_matrices,
                     self);
    else
        parallel_for(self->workers, whole->count * pieces, multiply_pieces, self);
    if (cuts == 1) return;
    summation sums = {self, cpu->maps[OP_add][whole->dtype]};
    work cost = {.bytes = (double)(cuts * product_result_count(whole) * dtype_size(whole->dtype))};
    parallel_for(parallel_workers(cpu, &cost), product_result_count(whole), add_partial_results,
                 &sums);
}
