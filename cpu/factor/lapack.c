#include "cpu/factor/lapack.h"

#include "cpu/factor/householder.h"
#include <lapacke.h>

/* At least what geev asks for: blocks of 64 for its vectors, and a fixed one for its reduction. */
enum { EIG_WORK_PER_ROW = 140, EIG_FIXED_WORK = 8192 };

static int64_t band_work(int64_t side, int vector_sets) {
    return (vector_sets == 2 ? 3 : vector_sets) * side * side + 4 * side + 1;
}

static int64_t band_integer_work(int64_t side) { return 8 * side; }

band band_reserve(engine *self, int64_t side, int vector_sets) {
    int64_t line = side * real_size(self);
    return (band){side,
                  engine_take(self, line),
                  engine_take(self, line),
                  vector_sets > 0 ? engine_take(self, side * line) : NULL,
                  vector_sets > 1 ? engine_take(self, side * line) : NULL,
                  engine_take(self, band_work(side, vector_sets) * real_size(self)),
                  engine_take(self, band_integer_work(side) * (int64_t)sizeof(lapack_int))};
}

#define REAL_ROUTINE(self, name, ...)                                      \
    (dtype_needs_fp64((self)->dtype) ? LAPACKE_d##name##_work(__VA_ARGS__) \
                                     : LAPACKE_s##name##_work(__VA_ARGS__))

bool band_eigenvalues(const engine *self, const band *matrix) {
    lapack_int n = (lapack_int)matrix->side;
    if (!matrix->left) return REAL_ROUTINE(self, sterf, n, matrix->diagonal, matrix->beside) == 0;
    return REAL_ROUTINE(self, stedc, LAPACK_COL_MAJOR, 'I', n, matrix->diagonal, matrix->beside,
                        matrix->left, n, matrix->work, (lapack_int)band_work(n, 1),
                        matrix->integer_work, (lapack_int)band_integer_work(n)) == 0;
}

bool band_singular_values(const engine *self, const band *matrix) {
    lapack_int n = (lapack_int)matrix->side;
    if (!matrix->left)
        return REAL_ROUTINE(self, bdsqr, LAPACK_COL_MAJOR, 'U', n, 0, 0, 0, matrix->diagonal,
                            matrix->beside, matrix->work, 1, matrix->work, 1, matrix->work, 1,
                            matrix->work) == 0;
    return REAL_ROUTINE(self, bdsdc, LAPACK_COL_MAJOR, 'U', 'I', n, matrix->diagonal,
                        matrix->beside, matrix->left, n, matrix->right, n, matrix->work,
                        matrix->integer_work, matrix->work, matrix->integer_work) == 0;
}

void band_widen(const engine *self, block target, block vectors) {
    const int64_t n = vectors.rows, size = real_size(self);
    block corner = block_cut(target, 0, n, 0, n);
    if (size < self->size || target.rows > n) block_zero(self, target);
    block_set_diagonal(self, block_cut(target, n, target.rows, n, target.columns), 1);
    if (size == self->size)
        block_copy(self, corner, vectors, WHOLE);
    else
        self->products.cpu->moves->by_size[__builtin_ctzll(size)](
            corner.data, corner.row_step, corner.column_step, vectors.data, vectors.row_step,
            vectors.column_step, n, n);
}

typedef struct general {
    block matrix, vectors; /* column-major */
    void *values;          /* complex; of a real matrix, the real parts and then the imaginary */
    void *work, *real_work;
} general;

static bool general_eigenvalues(const engine *self, const general *job, bool wants_vectors) {
    const lapack_int n = (lapack_int)job->matrix.rows,
                     pitch = (lapack_int)(job->matrix.column_step / self->size);
    const lapack_int room = EIG_WORK_PER_ROW * n + EIG_FIXED_WORK;
    void *a = job->matrix.data, *vectors = job->vectors.data,
         *imaginary = (char *)job->values + n * real_size(self);
#define START LAPACK_COL_MAJOR, 'N', wants_vectors ? 'V' : 'N', n, a, pitch, job->values
#define VECTORS vectors, 1, vectors, pitch, job->work, room
    if (self->dtype == KILN_C64) return LAPACKE_cgeev_work(START, VECTORS, job->real_work) == 0;
    if (self->dtype == KILN_C128) return LAPACKE_zgeev_work(START, VECTORS, job->real_work) == 0;
    return REAL_ROUTINE(self, geev, START, imaginary, VECTORS) == 0;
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
    general job = {engine_take_columns(self, n, n),
                   engine_take_columns(self, n, wants_vectors ? n : 1), engine_take(self, n * size),
                   engine_take(self, (EIG_WORK_PER_ROW * n + EIG_FIXED_WORK) * self->size),
                   engine_take(self, n * size)};
    if (!self->arena) return 0;
    char *values = address_in_batch(&problem->results[RESULT_VALUES], index, size);
    char *vectors =
        wants_vectors ? address_in_batch(&problem->results[RESULT_VECTORS], index, size) : NULL;
    if (size == self->size) job.values = values;
    block_load(self, job.matrix, first_input(self, problem, index), WHOLE);
    if (!isfinite(self->kernels->magnitude(job.matrix.data, n * job.matrix.column_step)) ||
        !general_eigenvalues(self, &job, wants_vectors))
        return 1;
    if (size > self->size)
        unpack_pairs(self, &job, values, vectors);
    else if (vectors)
        block_copy(self, packed_block(vectors, n, n, size), job.vectors, WHOLE);
    return 0;
}
