/* Hermitian eigenproblems: Householder reduction to a real tridiagonal matrix, LAPACK's iteration
 * on that, and the reflections applied to its vectors. Backward stable in the norm. */
#include "cpu/factor/householder.h"
#include "cpu/factor/lapack.h"
#include "cpu/factor/reduction.h"
#include <string.h>

typedef struct tridiagonalising {
    reduction base;
    reflections q;
    /* The update that is still to be applied, A -= v w^H + w v^H. */
    const char *v;
    char *w;
} tridiagonalising;

static void pass(const engine *self, const reduction *state, int64_t left, int64_t right,
                 char *sum) {
    const tridiagonalising *job = CONTAINER_OF(state, tridiagonalising, base);
    lines columns = whole_lines(self, state->matrix, 0);
    hermitian_step step = {job->v, job->w, block_address(job->q.vectors, 0, state->step), sum};
    self->kernels->hermitian(&columns, left & ~1, round_up(right, 2), &step);
}

/* The kernel needs both triangles within a vector of the diagonal. */
static void mirror_diagonal(const engine *self, block a) {
    const int64_t lanes = self->kernels->vector_bytes / self->size;
    for (int64_t j = 0; j < a.columns; j++) {
        scalar_set(self->dtype, block_address(a, j, j), real_get(self, block_address(a, j, j), 0));
        for (int64_t i = j & -lanes; i < j; i++)
            scalar_set(self->dtype, block_address(a, i, j),
                       conj(scalar_get(self->dtype, block_address(a, j, i))));
    }
}

/* column -= first x + second y, from row `top` on. */
static void subtract_two(const engine *self, block a, int64_t top, char *column, scalar first,
                         const char *x, scalar second, const char *y) {
    element factors[2];
    scalar_set(self->dtype, factors[0].bytes, first);
    scalar_set(self->dtype, factors[1].bytes, second);
    lines span = whole_lines(self, a, top);
    int64_t start = span.data - a.data;
    self->kernels->eliminate(column + start, &(lines){(char *)x + start, y - x, 2, span.length},
                             &(weights){(char *)factors, sizeof *factors}, 1);
}

/* With y = A v, the next update has w = tau y - |tau|^2 (v^H y) v / 2. */
static void prepare_update(const engine *self, tridiagonalising *job, int64_t j) {
    const block a = job->base.matrix;
    const int64_t rest = a.rows - 1 - j, start = (j + 1) * self->size;
    const scalar tau = job->q.taus[j];
    char *y = reduction_pass(self, &job->base, rest * rest / 2);
    scalar_set(self->dtype, y + j * self->size, 0);
    job->v = block_address(job->q.vectors, 0, j);
    double curvature = creal(self->kernels->dot(job->v + start, y + start, rest * self->size));
    memset(job->w, 0, a.column_step);
    subtract_two(self, a, j + 1, job->w, -tau, y, squared_modulus(tau) * curvature / 2, job->v);
}

static void tridiagonalise(const engine *self, tridiagonalising *job, const band *result) {
    const block a = job->base.matrix;
    job->v = memset(job->w, 0, a.column_step);
    for (int64_t j = 0; j < a.rows; j++) {
        char *column = block_address(a, 0, j);
        subtract_two(self, a, j, column, conj(scalar_get(self->dtype, job->w + j * self->size)),
                     job->v, conj(scalar_get(self->dtype, job->v + j * self->size)), job->w);
        real_set(self, result->diagonal, j, real_get(self, block_address(a, j, j), 0));
        if (j == a.rows - 1) return;
        real_set(self, result->beside, j, reflection_make(self, &job->q, j, column));
        job->base.step = j;
        prepare_update(self, job, j);
    }
}

int eigh_method(engine *self, const factor_problem *problem, int64_t index) {
    /* The kernel takes columns in pairs, so an odd side gains a row and a column of zeros. */
    const int64_t n = problem->rows, even = round_up(n, 2);
    const bool wants_vectors = factor_wants(problem, RESULT_VECTORS);
    tridiagonalising job = {{engine_take_columns(self, even, even),
                             reduction_reserve_sums(self, even, n), .pass = pass},
                            reflections_reserve(self, even, n - 1, 1),
                            .w = engine_take_columns(self, even, 1).data};
    band reduced = band_reserve(self, n, wants_vectors);
    if (!self->arena) return 0;
    block_zero(self, block_columns(job.base.matrix, n, even));
    block_zero_padding(self, job.base.matrix);
    block a = job.base.matrix = block_cut(job.base.matrix, 0, n, 0, n);
    job.q.vectors.rows = n;
    block_load(self, a, first_input(self, problem, index), LOWER);
    mirror_diagonal(self, a);
    double unit = block_normalise(self, a);
    if (isnan(unit)) return 1;
    tridiagonalise(self, &job, &reduced);
    if (!band_eigenvalues(self, &reduced)) return 1;
    char *values = address_in_batch(&problem->results[RESULT_VALUES], index, real_size(self));
    for (int64_t i = 0; i < n; i++)
        real_set(self, values, i, real_get(self, reduced.diagonal, i) * unit);
    if (!wants_vectors) return 0;
    block vectors = result_block(self, problem, RESULT_VECTORS, index, n, n);
    band_widen(self, vectors, band_vectors(self, &reduced, reduced.left));
    reflections_apply(self, &job.q, TIMES_Q, vectors);
    return 0;
}
