/* Substitution, halved recursively so that nearly all of it is products. No block is inverted, so
 * it is backward stable for each column. */
#include "cpu/factor/triangle.h"

enum {
    LEAF_ROWS = 12,         /* two of a product's tiles */
    LEAF_BYTES = 2 * KIB,   /* of each row, so that a leaf stays in L1 */
    VECTOR_LEAF_ROWS = 256, /* beyond this, threads repay the products */
    /* Threads share the columns in strips, if there are a few strips; or else each product. */
    STRIP_COLUMNS = 96,
    FEWEST_STRIPS = 4
};

static void solve_leaf(const engine *self, const triangle *by, block x) {
    const int64_t n = x.rows, bytes = x.columns * self->size;
    for (int64_t done = 0; done < bytes; done += LEAF_BYTES) {
        for (int64_t solved = 0; solved < n; solved++) {
            int64_t row = by->upper ? n - 1 - solved : solved, first = by->upper ? n - solved : 0;
            lines known = {x.data + first * x.row_step + done, x.row_step, solved,
                           min64(LEAF_BYTES, bytes - done)};
            weights factors = {block_address(by->matrix, row, first), by->matrix.column_step};
            scalar pivot = by->unit_diagonal
                               ? 1
                               : scalar_get(self->dtype, block_address(by->matrix, row, row));
            self->kernels->eliminate(x.data + row * x.row_step + done, &known, &factors, pivot);
        }
    }
}

static void solve_vector(const engine *self, const triangle *by, block x) {
    const block a = by->matrix;
    const bool has_rows = a.column_step == self->size;
    const lines matrix = {a.data, has_rows ? a.row_step : a.column_step, x.rows,
                          x.rows * self->size};
    self->kernels->solve_vector(
        &(substitution){matrix, has_rows, by->upper, by->unit_diagonal, x.data});
}

static triangle diagonal_part(triangle whole, int64_t first, int64_t end) {
    whole.matrix = block_cut(whole.matrix, first, end, first, end);
    return whole;
}

static void solve_halves(const engine *self, triangle by, block x) {
    int64_t n = x.rows, half = round_up(n / 2, LEAF_ROWS);
    if (x.columns == 1 && x.row_step == self->size && n <= VECTOR_LEAF_ROWS) {
        solve_vector(self, &by, x);
        return;
    }
    if (n <= LEAF_ROWS) {
        solve_leaf(self, &by, x);
        return;
    }
    int64_t early = by.upper ? n - half : 0, late = by.upper ? 0 : half;
    block solved = block_rows(x, early, early + half), rest = block_rows(x, late, late + n - half);
    solve_halves(self, diagonal_part(by, early, early + half), solved);
    block_multiply(self, -1, block_cut(by.matrix, late, late + rest.rows, early, early + half),
                   solved, 1, rest);
    solve_halves(self, diagonal_part(by, late, late + rest.rows), rest);
}

typedef struct solving {
    triangle by;
    block x;
    int64_t width;
    bool from_identity;
} solving;

static void solve_strip(const engine *self, void *context, int64_t strip) {
    const solving *job = context;
    int64_t left = strip * job->width, top = job->from_identity ? left : 0, n = job->x.rows;
    solve_halves(self, diagonal_part(job->by, top, n),
                 block_cut(job->x, top, n, left, min64(left + job->width, job->x.columns)));
}

static void solve_strips(const engine *self, solving job) {
    engine_each(self, (double)(job.x.rows * job.x.rows) * (double)job.x.columns / 2,
                divide_up(job.x.columns, job.width), solve_strip, &job);
}

void triangle_solve(const engine *self, triangle by, block x) {
    if (x.columns <= (FEWEST_STRIPS - 1) * STRIP_COLUMNS)
        solve_halves(self, by, x);
    else
        solve_strips(self, (solving){by, x, STRIP_COLUMNS});
}

void triangle_invert_lower(const engine *self, triangle by, block x) {
    block_zero(self, x);
    block_set_diagonal(self, x, 1);
    solve_strips(self, (solving){by, x, STRIP_COLUMNS / 2, true});
}

int first_zero_pivot(const engine *self, block matrix) {
    for (int64_t i = 0; i < matrix.rows; i++)
        if (scalar_get(self->dtype, block_address(matrix, i, i)) == 0) return (int)i + 1;
    return 0;
}

int triangular_solve_method(engine *self, const factor_problem *problem, int64_t index) {
    if (!self->arena) return 0;
    triangle by = {first_input(self, problem, index), problem->options.upper,
                   problem->options.unit_diagonal};
    int status = by.unit_diagonal ? 0 : first_zero_pivot(self, by.matrix);
    if (status != 0) return status;
    block x =
        result_block(self, problem, RESULT_ANSWER, index, problem->rows, problem->right_columns);
    block_copy(self, x, input_block(self, &problem->b, index, x.rows, x.columns), WHOLE);
    triangle_solve(self, by, x);
    return 0;
}
