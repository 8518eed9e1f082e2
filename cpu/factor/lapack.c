#include "cpu/factor/lapack.h"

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
