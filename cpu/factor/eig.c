/* General eigenproblems, by LAPACK's geev. Its iteration is scalar code until the matrix is large,
 * so for a middling one geev's steps are called one by one, with Kiln's iteration first. */
#include "cpu/factor/householder.h"
#include "cpu/factor/lapack.h"
#include "cpu/factor/schur.h"
#include <string.h>

enum {
    /* At least what geev asks for: blocks of 64 for its vectors, and a fixed one for its reduction.
     */
    WORK_PER_ROW = 140,
    FIXED_WORK = 8192,
    /* Beyond this, LAPACK's early deflation and products win. Measured on Zen 3. */
    OWN_ITERATION_SIDE = 288
};

#define IS_COMPLEX(self) (dtype_parts((self)->dtype) == 2)
#define ON_COMPLEX(self, name, ...)                                                     \
    ((self)->dtype == KILN_C128 ? LAPACKE_z##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__) \
                                : LAPACKE_c##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__))
#define ON_REAL(self, name, ...) REAL_ROUTINE(self, name, LAPACK_COL_MAJOR, __VA_ARGS__)
#define ON_EITHER(self, real_name, complex_name, ...)               \
    (IS_COMPLEX(self) ? ON_COMPLEX(self, complex_name, __VA_ARGS__) \
                      : ON_REAL(self, real_name, __VA_ARGS__))

typedef struct general {
    block matrix, vectors; /* padded columns */
    bool wants_vectors;
    lapack_int n, pitch, room;
    void *values, *imaginary; /* a real matrix's values come as two arrays of parts */
    void *work, *real_work, *scales;
    lapack_int low, high; /* the rows that balancing has not set apart, from 1 */
    double unit;          /* of the values */
} general;

#define MATRIX job->n, (void *)job->matrix.data, job->pitch
#define VECTORS (void *)job->vectors.data, job->pitch
#define BALANCED(array) job->n, job->low, job->high, (void *)(array).data, job->pitch
#define WORK job->work, job->room

static bool run_geev(const engine *self, general *job) {
    const char right = job->wants_vectors ? 'V' : 'N';
    job->unit = 1;
    return (IS_COMPLEX(self) ? ON_COMPLEX(self, geev, 'N', right, MATRIX, job->values, VECTORS,
                                          VECTORS, WORK, job->real_work)
                             : ON_REAL(self, geev, 'N', right, MATRIX, job->values, job->imaginary,
                                       VECTORS, VECTORS, WORK)) == 0;
}

static void reduce_to_hessenberg(const engine *self, general *job) {
    const block h = job->matrix;
    void *taus = job->values;
    ON_EITHER(self, gebal, gebal, 'B', MATRIX, &job->low, &job->high, job->scales);
    ON_EITHER(self, gehrd, gehrd, BALANCED(h), taus, WORK);
    if (job->wants_vectors) {
        block_load(self, job->vectors, h, LOWER);
        ON_EITHER(self, orghr, unghr, BALANCED(job->vectors), taus, WORK);
    }
    for (int64_t j = 0; j < h.rows - 2; j++)
        memset(block_address(h, j + 2, j), 0, (h.rows - j - 2) * self->size);
}

/* Standardises the 2 x 2 blocks, and finishes whatever schur_iterate has left. */
static bool finish_schur_form(const engine *self, const general *job) {
    const char form = job->wants_vectors ? 'S' : 'E', gathers = job->wants_vectors ? 'V' : 'N';
    return (IS_COMPLEX(self) ? ON_COMPLEX(self, hseqr, form, gathers, BALANCED(job->matrix),
                                          job->values, VECTORS, WORK)
                             : ON_REAL(self, hseqr, form, gathers, BALANCED(job->matrix),
                                       job->values, job->imaginary, VECTORS, WORK)) == 0;
}

static void find_vectors(const engine *self, const general *job) {
    lapack_int found;
    if (IS_COMPLEX(self))
        ON_COMPLEX(self, trevc, 'R', 'B', NULL, MATRIX, VECTORS, VECTORS, job->n, &found, job->work,
                   job->real_work);
    else
        ON_REAL(self, trevc, 'R', 'B', NULL, MATRIX, VECTORS, VECTORS, job->n, &found, job->work);
    ON_EITHER(self, gebak, gebak, 'B', 'R', job->n, job->low, job->high, job->scales, job->n,
              VECTORS);
}

static bool run_steps(const engine *self, general *job) {
    job->unit = block_normalise(self, job->matrix);
    reduce_to_hessenberg(self, job);
    schur_iterate(self, job->matrix,
                  block_columns(job->vectors, 0, job->wants_vectors ? job->n : 0));
    if (!finish_schur_form(self, job)) return false;
    if (job->wants_vectors) find_vectors(self, job);
    return true;
}

/* A real matrix's conjugate pair of vectors comes as a column of real parts and one of imaginary.
 * Returns the largest element. */
static int64_t load_vector(const engine *self, const general *job, int64_t j, scalar *vector) {
    const double turn = IS_COMPLEX(self) ? 0 : real_get(self, job->imaginary, j);
    const char *first = block_address(job->vectors, 0, j - (turn < 0));
    int64_t largest = 0;
    double most = 0;
    for (int64_t i = 0; i < job->n; i++) {
        vector[i] = scalar_get(self->dtype, first + i * self->size);
        if (turn != 0)
            vector[i] =
                scalar_of(creal(vector[i]),
                          copysign(1, turn) * real_get(self, first + job->vectors.column_step, i));
        double size = fabs(creal(vector[i])) + fabs(cimag(vector[i]));
        if (size > most) most = size, largest = i;
    }
    return largest;
}

/* To length 1, with a largest element real. */
static void store_vector(const engine *self, const general *job, int64_t j, block result,
                         kiln_dtype dtype) {
    scalar *vector = job->work;
    const int64_t largest = load_vector(self, job, j, vector);
    const scalar inverse = 1 / vector[largest];
    double squares = 0;
    for (int64_t i = 0; i < job->n; i++) {
        vector[i] = i == largest ? 1 : vector[i] * inverse;
        squares += squared_modulus(vector[i]);
    }
    const double scale = 1 / sqrt(squares);
    for (int64_t i = 0; i < job->n; i++)
        scalar_set(dtype, block_address(result, i, j), vector[i] * scale);
}

static general reserve(engine *self, int64_t n, bool wants_vectors) {
    const block a = engine_take_columns(self, n, n);
    const int64_t room = WORK_PER_ROW * n + FIXED_WORK, line = n * self->size;
    return (general){a,
                     engine_take_columns(self, n, wants_vectors ? n : 1),
                     wants_vectors,
                     (lapack_int)n,
                     (lapack_int)(a.column_step / self->size),
                     (lapack_int)room,
                     engine_take(self, line),
                     engine_take(self, line),
                     engine_take(self, room * self->size),
                     engine_take(self, line),
                     engine_take(self, line)};
}

int eig_method(engine *self, const factor_problem *problem, int64_t index) {
    const kiln_dtype dtype = dtype_needs_fp64(self->dtype) ? KILN_C128 : KILN_C64;
    const int64_t n = problem->rows, size = dtype_size(dtype);
    general job = reserve(self, n, factor_wants(problem, RESULT_VECTORS));
    if (!self->arena) return 0;
    block_load(self, job.matrix, first_input(self, problem, index), WHOLE);
    if (!isfinite(self->kernels->magnitude(job.matrix.data, n * job.matrix.column_step))) return 1;
    if (!(n <= OWN_ITERATION_SIDE ? run_steps : run_geev)(self, &job)) return 1;
    char *values = address_in_batch(&problem->results[RESULT_VALUES], index, size);
    for (int64_t j = 0; j < n; j++) {
        scalar value = scalar_get(self->dtype, (char *)job.values + j * self->size);
        if (!IS_COMPLEX(self)) value = scalar_of(creal(value), real_get(self, job.imaginary, j));
        scalar_set(dtype, values + j * size, value * job.unit);
    }
    if (!job.wants_vectors) return 0;
    block vectors =
        packed_block(address_in_batch(&problem->results[RESULT_VECTORS], index, size), n, n, size);
    for (int64_t j = 0; j < n; j++) store_vector(self, &job, j, vectors, dtype);
    return 0;
}
