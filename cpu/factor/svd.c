/* Householder reduction to a real bidiagonal matrix, after QR if the matrix is tall; LAPACK's
 * iteration on that; and the reflections applied to its vectors. Backward stable in the norm. */
#include "cpu/factor/svd.h"

#include <string.h>

/* Rows for each column from which QR, being all products, saves time. */
#define TALL_RATIO 1.3

/* Applies the last reflection from the right and this one from the left, and sums -A x, where x is
 * the conjugate of the step's row. The next reflection is a sum of x and a unit vector, so its
 * product with A needs no further pass (Howell and others, 2008). */
static void pass(const engine *self, const reduction *state, int64_t left, int64_t right,
                 char *sum) {
    const svd *job = CONTAINER_OF(state, svd, base);
    const int64_t j = state->step;
    const block group = block_columns(state->matrix, left, right);
    const lines columns = whole_lines(self, group, j);
    const int64_t start = columns.data - group.data;
    if (j > 0)
        self->kernels->subtract_outer(
            &columns, job->update + start,
            &(weights){block_address(job->right.vectors, left, j - 1), self->size, true});
    reflection_apply(self, &job->left, j, group);
    self->kernels->eliminate(sum + start, &columns,
                             &(weights){block_address(group, j, 0), group.column_step, true}, 1);
    for (int64_t i = left; i < right; i++)
        scalar_set(self->dtype, job->row + i * self->size,
                   conj(scalar_get(self->dtype, block_address(state->matrix, j, i))));
}

svd svd_reserve(engine *self, int64_t rows, int64_t columns, bool wants_vectors) {
    return (svd){{engine_take_columns(self, rows, columns),
                  reduction_reserve_sums(self, rows, columns), .pass = pass},
                 reflections_reserve(self, rows, columns, 0),
                 reflections_reserve(self, columns, columns - 1, 1),
                 engine_take(self, columns * self->size),
                 engine_take_columns(self, rows, 1).data,
                 band_reserve(self, columns, wants_vectors ? 2 : 0)};
}

/* Makes the reflection u from the right, and `update` = tau A u, which is the next column less
 * A x / beta. That column is then A x / beta. A row too short to divide by is dropped. */
static double reflect_row(const engine *self, svd *job, char *sum) {
    const block a = job->base.matrix;
    const int64_t j = job->base.step;
    const lines next = whole_lines(self, block_columns(a, j + 1, j + 2), j + 1);
    const int64_t start = next.data - block_address(a, 0, j + 1);
    double beta = reflection_make(self, &job->right, j, job->row);
    if (fabs(beta) < engine_tiny(self) || job->right.taus[j] == 0) {
        memset(block_address(job->right.vectors, 0, j), 0, job->right.vectors.column_step);
        memset(job->update, 0, a.column_step);
        job->right.taus[j] = 0;
        return beta;
    }
    element one;
    scalar_set(self->dtype, one.bytes, 1);
    line_divide(self, sum + start, next.length / self->size, -beta);
    memcpy(job->update + start, next.data, next.length);
    self->kernels->eliminate(job->update + start, &(lines){sum + start, 0, 1, next.length},
                             &(weights){(char *)one.bytes}, 1);
    memcpy(next.data, sum + start, next.length);
    return beta;
}

bool svd_run(const engine *self, svd *job) {
    const block a = job->base.matrix;
    for (int64_t j = 0; j < a.columns; j++) {
        real_set(self, job->reduced.diagonal, j,
                 reflection_make(self, &job->left, j, block_address(a, 0, j)));
        if (j == a.columns - 1) break;
        job->base.step = j;
        char *sum = reduction_pass(self, &job->base, (a.rows - j) * (a.columns - 1 - j));
        real_set(self, job->reduced.beside, j, reflect_row(self, job, sum));
    }
    return band_singular_values(self, &job->reduced);
}

void svd_vectors(const engine *self, svd *job, block u, block vh) {
    const band *reduced = &job->reduced;
    const int64_t rows = job->base.matrix.rows;
    band_widen(self, u, band_vectors(self, reduced, reduced->left));
    reflections_apply(self, &job->left, TIMES_Q, block_cut(u, 0, rows, 0, min64(rows, u.columns)));
    band_widen(self, vh, band_vectors(self, reduced, reduced->right));
    reflections_apply(self, &job->right, TIMES_CONJUGATE, transposed(vh));
}

/* A wide matrix is worked on as its transpose, whose U and VH are the transposes of VH and U. */
int svd_method(engine *self, const factor_problem *problem, int64_t index) {
    const int64_t m = problem->rows, n = problem->columns, k = min64(m, n), longer = max64(m, n);
    const bool wants_vectors = factor_wants(problem, RESULT_U),
               tall = (double)longer >= TALL_RATIO * (double)k;
    qr first = tall ? qr_reserve(self, longer, k) : (qr){0};
    svd job = svd_reserve(self, tall ? k : longer, k, wants_vectors);
    if (!self->arena) return 0;
    block source = first_input(self, problem, index),
          a = tall ? first.base.matrix : job.base.matrix;
    block_load(self, a, m < n ? transposed(source) : source, WHOLE);
    double unit = block_normalise(self, a);
    if (isnan(unit)) return 1;
    if (tall) {
        qr_run(self, &first);
        block_load(self, job.base.matrix, a, UPPER);
    }
    if (!svd_run(self, &job)) return 1;
    char *values = address_in_batch(&problem->results[RESULT_S], index, real_size(self));
    for (int64_t i = 0; i < k; i++)
        real_set(self, values, i, fabs(real_get(self, job.reduced.diagonal, i)) * unit);
    if (!wants_vectors) return 0;
    block u = result_block(self, problem, RESULT_U, index, m, problem->options.full ? m : k);
    block vh = result_block(self, problem, RESULT_VH, index, problem->options.full ? n : k, n);
    block left = m < n ? transposed(vh) : u;
    svd_vectors(self, &job, left, m < n ? transposed(u) : vh);
    if (tall) reflections_apply(self, &first.q, TIMES_Q, left);
    return 0;
}
