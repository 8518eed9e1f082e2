/* General eigenproblems, by LAPACK's geev. Its complex iteration is scalar code, so for middling
 * complex matrices geev's steps are called one by one, with Kiln's iteration first. */
#include "cpu/factor/householder.h"
#include "cpu/factor/lapack.h"
#include "cpu/factor/schur.h"
#include <string.h>

enum {
    /* At least what geev asks for: blocks of 64 for its vectors, and a fixed one for its reduction.
     */
    EIG_WORK_PER_ROW = 140,
    EIG_FIXED_WORK = 8192,
    /* Beyond this, LAPACK's early deflation and products win. Measured on Zen 3. */
    OWN_ITERATION_SIDE = 320
};

#define COMPLEX_ROUTINE(self, name, ...)                                                \
    ((self)->dtype == KILN_C128 ? LAPACKE_z##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__) \
                                : LAPACKE_c##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__))

typedef struct general {
    block matrix, vectors; /* padded columns; `vectors` has one, unless they are wanted */
    bool wants_vectors;
    lapack_int n, pitch, room;
    void *values; /* complex; of a real matrix, the real parts and then the imaginary */
    void *work, *real_work, *scales;
} general;

static bool run_geev(const engine *self, const general *job) {
    void *a = job->matrix.data, *vectors = job->vectors.data;
    const char right = job->wants_vectors ? 'V' : 'N';
    if (dtype_parts(self->dtype) == 2)
        return COMPLEX_ROUTINE(self, geev, 'N', right, job->n, a, job->pitch, job->values, vectors,
                               1, vectors, job->pitch, job->work, job->room, job->real_work) == 0;
    void *imaginary = (char *)job->values + job->n * self->size;
    return REAL_ROUTINE(self, geev, LAPACK_COL_MAJOR, 'N', right, job->n, a, job->pitch,
                        job->values, imaginary, vectors, 1, vectors, job->pitch, job->work,
                        job->room) == 0;
}

/* As geev does: to length 1, with the largest element real. */
static void normalise_vector(const engine *self, char *vector, int64_t n) {
    line_divide(self, vector, n, line_norm(self, vector, n));
    char *largest = vector;
    for (char *each = vector; each < vector + n * self->size; each += self->size)
        if (squared_modulus(scalar_get(self->dtype, each)) >
            squared_modulus(scalar_get(self->dtype, largest)))
            largest = each;
    scalar value = scalar_get(self->dtype, largest);
    line_divide(self, vector, n, value / cabs(value));
    scalar_set(self->dtype, largest, cabs(value));
}

/* hseqr finishes whatever schur_iterate has left, which is nearly always nothing. */
static bool run_steps(const engine *self, const general *job) {
    const lapack_int n = job->n, pitch = job->pitch, room = job->room;
    const block h = job->matrix, z = block_columns(job->vectors, 0, job->wants_vectors ? n : 0);
    const double unit = block_normalise(self, h);
    void *a = h.data, *vectors = z.data, *taus = job->values;
    lapack_int low, high, found;
    COMPLEX_ROUTINE(self, gebal, 'B', n, a, pitch, &low, &high, job->scales);
    COMPLEX_ROUTINE(self, gehrd, n, low, high, a, pitch, taus, job->work, room);
    if (job->wants_vectors) {
        block_load(self, z, h, LOWER);
        COMPLEX_ROUTINE(self, unghr, n, low, high, vectors, pitch, taus, job->work, room);
    }
    for (int64_t j = 0; j < n - 2; j++)
        memset(block_address(h, j + 2, j), 0, (n - j - 2) * self->size);
    schur_iterate(self, h, z);
    if (COMPLEX_ROUTINE(self, hseqr, job->wants_vectors ? 'S' : 'E', job->wants_vectors ? 'V' : 'N',
                        n, low, high, a, pitch, job->values, vectors, pitch, job->work, room) != 0)
        return false;
    for (int64_t i = 0; i < 2 * n; i++)
        real_set(self, job->values, i, real_get(self, job->values, i) * unit);
    if (!job->wants_vectors) return true;
    COMPLEX_ROUTINE(self, trevc, 'R', 'B', NULL, n, a, pitch, vectors, 1, vectors, pitch, n, &found,
                    job->work, job->real_work);
    COMPLEX_ROUTINE(self, gebak, 'B', 'R', n, low, high, job->scales, n, vectors, pitch);
    for (int64_t j = 0; j < n; j++) normalise_vector(self, block_address(z, 0, j), n);
    return true;
}

/* A real matrix's conjugate pair of vectors comes as a column of real parts and one of imaginary.
 */
static void unpack_pairs(const engine *self, const general *job, void *values, void *vectors) {
    const int64_t n = job->matrix.rows;
    for (int64_t j = 0; j < n; j++) {
        double turn = real_get(self, job->values, n + j);
        real_set(self, values, 2 * j, real_get(self, job->values, j));
        real_set(self, values, 2 * j + 1, turn);
        if (!vectors) continue;
        const char *re = block_address(job->vectors, 0, j - (turn < 0)),
                   *im = re + job->vectors.column_step;
        for (int64_t i = 0; i < n; i++) {
            real_set(self, vectors, 2 * (i * n + j), real_get(self, re, i));
            real_set(self, vectors, 2 * (i * n + j) + 1,
                     turn == 0 ? 0 : copysign(1, turn) * real_get(self, im, i));
        }
    }
}

int eig_method(engine *self, const factor_problem *problem, int64_t index) {
    const int64_t n = problem->rows, size = 2 * real_size(self);
    const bool wants_vectors = factor_wants(problem, RESULT_VECTORS);
    const block a = engine_take_columns(self, n, n);
    const lapack_int room = (lapack_int)(EIG_WORK_PER_ROW * n + EIG_FIXED_WORK);
    general job = {a,
                   engine_take_columns(self, n, wants_vectors ? n : 1),
                   wants_vectors,
                   (lapack_int)n,
                   (lapack_int)(a.column_step / self->size),
                   room,
                   engine_take(self, n * size),
                   engine_take(self, room * self->size),
                   engine_take(self, n * size),
                   engine_take(self, n * size)};
    if (!self->arena) return 0;
    char *values = address_in_batch(&problem->results[RESULT_VALUES], index, size);
    char *vectors =
        wants_vectors ? address_in_batch(&problem->results[RESULT_VECTORS], index, size) : NULL;
    if (size == self->size) job.values = values;
    block_load(self, a, first_input(self, problem, index), WHOLE);
    if (!isfinite(self->kernels->magnitude(a.data, n * a.column_step))) return 1;
    if (!(size == self->size && n <= OWN_ITERATION_SIDE ? run_steps : run_geev)(self, &job))
        return 1;
    if (size > self->size)
        unpack_pairs(self, &job, values, vectors);
    else if (vectors)
        block_copy(self, packed_block(vectors, n, n, size), job.vectors, WHOLE);
    return 0;
}
