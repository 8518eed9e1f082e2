/* LU with partial pivoting on row-major matrices, where swapping rows is cheap, and what follows
 * from it. */
#include "cpu/factor/sweep.h"
#include "cpu/factor/triangle.h"
#include <string.h>

/* Moving an element between far rows takes about as long as so many multiply-adds. */
enum { SWAP_OPERATIONS = 16, SCATTER_ROWS = 16 };

typedef struct lu {
    sweep base;
    block leaf; /* a column-major copy */
    i32 *swaps;
} lu;

static void swap_rows(const engine *self, block target, const i32 *swaps, int64_t first,
                      int64_t end) {
    lines rows = {target.data, target.row_step, target.rows, target.columns * self->size};
    if (rows.length > 0) self->kernels->swap_lines(&rows, swaps, first, end);
}

static void factor_leaf(const engine *self, sweep *state, int64_t first, int64_t end) {
    const lu *job = CONTAINER_OF(state, lu, base);
    block part = block_cut(state->matrix, first, state->matrix.rows, first, end);
    block copy = block_cut(job->leaf, 0, part.rows, 0, part.columns);
    lines columns = whole_lines(self, copy, 0);
    for (int64_t j = 0; j < columns.count; j++)
        memset(columns.data + j * columns.step + part.rows * self->size, 0,
               columns.length - part.rows * self->size);
    block_copy(self, copy, part, WHOLE);
    self->kernels->lu_columns(&columns, part.rows, job->swaps + first);
    block_copy(self, part, copy, WHOLE);
    for (int64_t i = first; i < end; i++) job->swaps[i] += (i32)first;
    block earlier = block_columns(state->matrix, first - first % state->panel_columns, first);
    swap_rows(self, earlier, job->swaps, first, end);
}

static void update(const engine *self, sweep *state, int64_t first, int64_t end, int64_t left,
                   int64_t right) {
    block a = state->matrix, top = block_cut(a, first, end, left, right);
    swap_rows(self, block_columns(a, left, right), CONTAINER_OF(state, lu, base)->swaps, first,
              end);
    triangle_solve(self, (triangle){block_cut(a, first, end, first, end), .unit_diagonal = true},
                   top);
    block_multiply(self, -1, block_cut(a, end, a.rows, first, end), top, 1,
                   block_cut(a, end, a.rows, left, right));
}

static lu lu_reserve(engine *self, block matrix) {
    int64_t side = min64(matrix.rows, matrix.columns);
    return (lu){{matrix, LU_LEAF_COLUMNS, sweep_panel_columns(self, side), factor_leaf, update},
                engine_take_columns(self, matrix.rows, min64(side, LU_LEAF_COLUMNS)),
                engine_take(self, side * (int64_t)sizeof(i32))};
}

/* Other threads read a panel while the next is factored, so later swaps reach it only here. */
static void finish_panel(const engine *self, void *context, int64_t panel) {
    const lu *job = context;
    block a = job->base.matrix;
    int64_t end = (panel + 1) * job->base.panel_columns;
    swap_rows(self, block_columns(a, end - job->base.panel_columns, end), job->swaps, end,
              min64(a.rows, a.columns));
}

static void lu_run(const engine *self, lu *job, block source, bool wants_lower) {
    int64_t side = min64(source.rows, source.columns);
    block_copy(self, job->base.matrix, source, WHOLE);
    sweep_run(self, &job->base);
    if (wants_lower)
        engine_each(self, (double)(side * side) * SWAP_OPERATIONS / 2,
                    (side - 1) / job->base.panel_columns, finish_panel, job);
}

/* Row i of L U is row order[i] of the matrix. */
static void order_of_swaps(const i32 *swaps, int64_t count, int64_t rows, i32 *order) {
    for (int64_t i = 0; i < rows; i++) order[i] = (i32)i;
    for (int64_t i = 0; i < count; i++) {
        i32 held = order[i];
        order[i] = order[swaps[i]];
        order[swaps[i]] = held;
    }
}

int lu_factor_method(engine *self, const factor_problem *problem, int64_t index) {
    block result = result_block(self, problem, RESULT_LU, index, problem->rows, problem->columns);
    lu job = lu_reserve(self, engine_take_instead(self, result));
    if (!self->arena) return 0;
    job.swaps = (i32 *)address_in_batch(&problem->results[RESULT_SWAPS], index, sizeof(i32));
    lu_run(self, &job, first_input(self, problem, index), true);
    if (job.base.matrix.data != result.data) block_copy(self, result, job.base.matrix, WHOLE);
    return 0;
}

int lu_method(engine *self, const factor_problem *problem, int64_t index) {
    const int64_t m = problem->rows, n = problem->columns, k = min64(m, n);
    lu job = lu_reserve(self, engine_take_rows(self, problem->rows, problem->columns));
    i32 *order = engine_take(self, m * (int64_t)sizeof(i32));
    if (!self->arena) return 0;
    lu_run(self, &job, first_input(self, problem, index), factor_wants(problem, RESULT_L));
    if (factor_wants(problem, RESULT_L)) {
        block lower = result_block(self, problem, RESULT_L, index, m, k);
        block_copy(self, lower, job.base.matrix, LOWER);
        block_set_diagonal(self, lower, 1);
    }
    if (factor_wants(problem, RESULT_UPPER))
        block_copy(self, result_block(self, problem, RESULT_UPPER, index, k, n), job.base.matrix,
                   UPPER);
    if (!factor_wants(problem, RESULT_P)) return 0;
    block permutation = result_block(self, problem, RESULT_P, index, m, m);
    block_zero(self, permutation);
    order_of_swaps(job.swaps, k, m, order);
    for (int64_t i = 0; i < m; i++)
        scalar_set(self->dtype, block_address(permutation, order[i], i), 1);
    return 0;
}

static scalar scale_by_power(scalar value, int64_t exponent) {
    int power = (int)clamp64(exponent, INT16_MIN, INT16_MAX);
    return scalar_of(ldexp(creal(value), power), ldexp(cimag(value), power));
}

/* Moves the power of two out of a number, unless it is so near 1 that a product is safe. */
static scalar split_power(scalar value, int64_t *exponent) {
    double size = fabs(creal(value)) > fabs(cimag(value)) ? fabs(creal(value)) : fabs(cimag(value));
    if (size == 0 || !isfinite(size) || (size < 0x1p400 && size > 0x1p-400)) return value;
    *exponent += ilogb(size);
    return scale_by_power(value, -ilogb(size));
}

int det_method(engine *self, const factor_problem *problem, int64_t index) {
    lu job = lu_reserve(self, engine_take_rows(self, problem->rows, problem->columns));
    if (!self->arena) return 0;
    lu_run(self, &job, first_input(self, problem, index), false);
    scalar fraction = 1;
    int64_t exponent = 0;
    for (int64_t i = 0; i < problem->rows; i++) {
        scalar pivot =
            split_power(scalar_get(self->dtype, block_address(job.base.matrix, i, i)), &exponent);
        fraction = split_power(fraction * (job.swaps[i] == i ? pivot : -pivot), &exponent);
    }
    const matrices *results = problem->results;
    if (fraction == 0) fraction = 0; /* and not -0 */
    if (factor_wants(problem, RESULT_DET)) {
        scalar_set(self->dtype, address_in_batch(&results[RESULT_DET], index, self->size),
                   scale_by_power(fraction, exponent));
        return 0;
    }
    double size = cabs(fraction);
    scalar sign = size == 0 ? 0 : isinf(size) ? cexp(I * carg(fraction)) : fraction / size;
    scalar_set(self->dtype, address_in_batch(&results[RESULT_SIGN], index, self->size), sign);
    real_set(self, address_in_batch(&results[RESULT_LOG_ABS], index, real_size(self)), 0,
             log(size) + (double)exponent * M_LN2);
    return 0;
}

static void solve_factored(const engine *self, const factor_problem *problem, int64_t index,
                           block factors, const i32 *swaps) {
    block x =
        result_block(self, problem, RESULT_ANSWER, index, problem->rows, problem->right_columns);
    block_copy(self, x, input_block(self, &problem->b, index, x.rows, x.columns), WHOLE);
    swap_rows(self, x, swaps, 0, x.rows);
    triangle_solve(self, (triangle){factors, .unit_diagonal = true}, x);
    triangle_solve(self, (triangle){factors, .upper = true}, x);
}

int solve_method(engine *self, const factor_problem *problem, int64_t index) {
    lu job = lu_reserve(self, engine_take_rows(self, problem->rows, problem->columns));
    if (!self->arena) return 0;
    lu_run(self, &job, first_input(self, problem, index), true);
    int status = first_zero_pivot(self, job.base.matrix);
    if (status == 0) solve_factored(self, problem, index, job.base.matrix, job.swaps);
    return status;
}

int lu_solve_method(engine *self, const factor_problem *problem, int64_t index) {
    const int64_t n = problem->rows;
    i32 *swaps = engine_take(self, n * (int64_t)sizeof(i32));
    if (!self->arena) return 0;
    block factors = first_input(self, problem, index);
    const i32 *given = (const i32 *)address_in_batch(&problem->swaps, index, sizeof(i32));
    int status = first_zero_pivot(self, factors);
    for (int64_t i = 0; i < (status ? status : n); i++) {
        swaps[i] = given[i * problem->swaps.row_step];
        if (swaps[i] < 0 || swaps[i] >= n) return (int)i + 1;
    }
    if (status == 0) solve_factored(self, problem, index, factors, swaps);
    return status;
}

typedef struct scattering {
    block target, source;
    const i32 *order;
} scattering;

/* `size` is a constant. */
static inline void scatter_row(char *target, const char *source, const i32 *order, int64_t count,
                               int64_t size) {
    for (int64_t j = 0; j < count; j++) memcpy(target + order[j] * size, source + j * size, size);
}

static void scatter_rows(const engine *self, void *context, int64_t group) {
    const scattering *job = context;
    const int64_t n = job->target.rows;
    for (int64_t i = group * SCATTER_ROWS; i < min64((group + 1) * SCATTER_ROWS, n); i++) {
        char *target = block_address(job->target, i, 0), *source = block_address(job->source, i, 0);
        switch (self->size) {
        case 4: scatter_row(target, source, job->order, n, 4); break;
        case 8: scatter_row(target, source, job->order, n, 8); break;
        default: scatter_row(target, source, job->order, n, 16);
        }
    }
}

/* U^-1 L^-1, whose columns are then put in order. */
int inv_method(engine *self, const factor_problem *problem, int64_t index) {
    const int64_t n = problem->rows;
    block result = result_block(self, problem, RESULT_ANSWER, index, n, n);
    lu job = lu_reserve(self, engine_take_instead(self, result));
    block factors = job.base.matrix, inverse = engine_take_rows(self, n, n);
    i32 *order = engine_take(self, n * (int64_t)sizeof(i32));
    if (!self->arena) return 0;
    lu_run(self, &job, first_input(self, problem, index), true);
    int status = first_zero_pivot(self, factors);
    if (status != 0) return status;
    triangle_invert_lower(self, (triangle){factors, .unit_diagonal = true}, inverse);
    triangle_solve(self, (triangle){factors, .upper = true}, inverse);
    order_of_swaps(job.swaps, n, n, order);
    engine_each(self, (double)(n * n) * SWAP_OPERATIONS, divide_up(n, SCATTER_ROWS), scatter_rows,
                &(scattering){result, inverse, order});
    return 0;
}
