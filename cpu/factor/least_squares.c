/* Least squares and the pseudo-inverse. QR of the matrix, or of its transpose if it is wide, leaves
 * a triangle R. If R is far from having a singular value to drop, it is solved with; otherwise its
 * singular value decomposition is. */
#include "cpu/factor/svd.h"
#include "cpu/factor/triangle.h"

/* The length of R^-1 g, for g of independent elements of variance 1, estimates R^-1's Frobenius
 * norm. The longest of so many falls short of its 2-norm by the margin about once in 10^13. */
enum { PROBES = 16, MARGIN = 6 };

typedef struct least_squares {
    qr first;
    svd second;
    block probes, u, vh, middle;
    double tolerance;
} least_squares;

/* Uniform, from Knuth's linear congruential generator. */
static void fill_probes(const engine *self, block probes) {
    uint64_t state = 1;
    for (int64_t i = 0; i < probes.rows; i++) {
        for (int64_t j = 0; j < PROBES; j++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            scalar_set(self->dtype, block_address(probes, i, j),
                       ((double)(state >> 11) * 0x1p-52 - 1) * sqrt(3));
        }
    }
}

static bool keeps_every_value(const engine *self, const least_squares *job, block r) {
    double squares = 0, probed[PROBES] = {0};
    fill_probes(self, job->probes);
    triangle_solve(self, (triangle){r, .upper = true}, job->probes);
    for (int64_t i = 0; i < r.rows; i++) {
        const char *column = block_address(r, 0, i);
        squares += creal(self->kernels->dot(column, column, (i + 1) * self->size));
        for (int j = 0; j < PROBES; j++)
            probed[j] += squared_modulus(scalar_get(self->dtype, block_address(job->probes, i, j)));
    }
    for (int j = 0; j < PROBES; j++)
        if (!(sqrt(squares * probed[j]) * MARGIN * job->tolerance < 1)) return false;
    return true;
}

/* Replaces x with the pseudo-inverse of R, or of its transpose, times x. */
static bool divide_by_triangle(const engine *self, least_squares *job, bool transposes, block x) {
    const block r = block_rows(job->first.base.matrix, 0, x.rows);
    if (keeps_every_value(self, job, r)) {
        triangle_solve(self, (triangle){transposes ? transposed(r) : r, !transposes}, x);
        return true;
    }
    block_load(self, job->second.base.matrix, transposes ? transposed(r) : r,
               transposes ? LOWER : UPPER);
    if (!svd_run(self, &job->second)) return false;
    svd_vectors(self, &job->second, job->u, job->vh);
    block_multiply(self, 1, adjoint(job->u), x, 0, job->middle);
    const void *values = job->second.reduced.diagonal;
    for (int64_t i = 0; i < x.rows; i++) {
        double value = real_get(self, values, i);
        if (value > job->tolerance * real_get(self, values, 0))
            line_divide(self, block_address(job->middle, i, 0), x.columns, value);
        else
            block_zero(self, block_rows(job->middle, i, i + 1));
    }
    block_multiply(self, 1, adjoint(job->vh), job->middle, 0, x);
    return true;
}

/* The pseudo-inverse of a tall matrix is the transpose of its transpose's, which spares an identity
 * of the longer side. */
int lstsq_method(engine *self, const factor_problem *problem, int64_t index) {
    const int64_t m = problem->rows, n = problem->columns, k = min64(m, n), longer = max64(m, n);
    const bool inverts = !problem->b.memory, projects = !inverts && m >= n;
    const int64_t r = inverts ? k : problem->right_columns;
    least_squares job = {qr_reserve(self, longer, k),       svd_reserve(self, k, k, true),
                         engine_take_rows(self, k, PROBES), engine_take_rows(self, k, k),
                         engine_take_rows(self, k, k),      engine_take_rows(self, k, r),
                         problem->options.tolerance};
    block x = engine_take_rows(self, longer, r);
    if (!self->arena) return 0;
    block source = first_input(self, problem, index), top = block_rows(x, 0, k);
    block_load(self, job.first.base.matrix, m < n ? transposed(source) : source, WHOLE);
    double unit = block_normalise(self, job.first.base.matrix);
    if (isnan(unit)) return 1;
    qr_run(self, &job.first);
    block_zero(self, block_rows(x, inverts ? 0 : m, longer));
    if (inverts)
        block_set_diagonal(self, x, 1);
    else
        block_copy(self, block_rows(x, 0, m), input_block(self, &problem->b, index, m, r), WHOLE);
    if (projects) reflections_apply(self, &job.first.q, TIMES_ADJOINT, x);
    if (!divide_by_triangle(self, &job, !projects, top)) return 1;
    for (int64_t i = 0; i < k && unit != 1; i++) line_divide(self, block_address(x, i, 0), r, unit);
    if (!projects) reflections_apply(self, &job.first.q, TIMES_CONJUGATE, x);
    block_copy(self, result_block(self, problem, RESULT_ANSWER, index, n, problem->right_columns),
               inverts && m >= n ? transposed(x) : x, WHOLE);
    return 0;
}
