/* The tasks that factor matrices and solve with them, in f32, f64, c64 and c128.
 *
 * Every operand has one leading batch axis, left out of the shapes below. inputs[0] is the matrix
 * A, m x n, and k is min(m, n). Inputs have any strides (a shared one has batch stride 0), except
 * that when A is small, each input's matrices are packed. No side reaches 2^31.
 *
 * Each kind numbers its results. A task computes those that are wanted, at least one; they are
 * packed, and have A's type unless they are called real or i32. Zeros of a triangle are written.
 *
 * A kind with a STATUS result (i32) can fail on a matrix. If STATUS is wanted, it gets 0, or else
 * the number, from 1, of the first bad pivot, and then the matrix's result is all NaN. If it is not
 * wanted, the matrix's place in the batch goes to fault_report and its result may be anything. */
#ifndef SRC_CORE_FACTOR_H
#define SRC_CORE_FACTOR_H

#include "src/core/device.h"

/* A = L L^H, from the lower triangle and the real part of the diagonal. A pivot is bad unless it is
 * above 0. Results: ANSWER (L) and STATUS. */
extern const task_kind cholesky_task;

/* X with A X = B, by LU. A is square, and B (inputs[1]) is n x r for any r. A pivot is bad if it is
 * 0. Results: ANSWER (X) and STATUS, here and for the next three. */
extern const task_kind solve_task;
/* The same where B is the identity, and no input. */
extern const task_kind inv_task;
/* The same where A and inputs[2] are the results of lu_factor_task. A row number outside 0 to n - 1
 * is a bad pivot too, and is not followed. */
extern const task_kind lu_solve_task;
/* The same where A is a triangle. Nothing outside it, and no unit diagonal, affects the result.
 * In these last two, A is row-major or column-major, at a pitch below 2^31. */
extern const task_kind triangular_solve_task;
enum { RESULT_ANSWER, RESULT_STATUS };

/* LU with partial pivoting. The pivot is the first entry of greatest |re| + |im|; a column whose
 * pivot is 0 is left unscaled. Both results are always wanted: L below U, m x n, and k of i32, the
 * row, from 0, that was swapped with each row in turn. */
extern const task_kind lu_factor_task;
enum { RESULT_LU, RESULT_SWAPS };

/* The same as A = P L U. P is m x m, L is m x k with ones on its diagonal, and U is k x n. */
extern const task_kind lu_task;
enum { RESULT_P, RESULT_L, RESULT_UPPER };

/* By LU, one number each: either DET, or both SIGN (of modulus 1) and LOG_ABS (real). A singular
 * matrix gives 0, or 0 and minus infinity. */
extern const task_kind det_task;
enum { RESULT_DET, RESULT_SIGN, RESULT_LOG_ABS };

/* Householder QR with LAPACK's signs, so R's diagonal is real. Q is m x k and R is k x n; if
 * `full`, m x m and m x n. R is always wanted. Wanting ORDER (n of i32) turns column pivoting on:
 * column j of Q R is column ORDER[j] of A. */
extern const task_kind qr_task;
enum { RESULT_Q, RESULT_R, RESULT_ORDER };

/* For the next three, a matrix with NaN or infinity in the part that is read, or one that does not
 * converge, gets results that are all NaN. VALUES or S is always wanted. */

/* Of a Hermitian matrix, read as for Cholesky: n real VALUES, ascending, and VECTORS in columns. */
extern const task_kind eigh_task;
/* Of any square matrix. Both results are complex; each vector has length 1. */
extern const task_kind eig_task;
enum { RESULT_VALUES, RESULT_VECTORS };

/* A = U diag(S) VH, with k real S, descending. U is m x k and VH is k x n; if `full`, m x m and
 * n x n. They are wanted together or not at all, and are orthonormal at any rank. */
extern const task_kind svd_task;
enum { RESULT_U, RESULT_S, RESULT_VH };

/* The ANSWER, n x r, of least length that minimises |A X - B|, taking singular values up to
 * `tolerance` times the largest as 0. Without B, it is the pseudo-inverse. A is never small:
 * that is composed from svd_task. */
extern const task_kind lstsq_task;

typedef struct factor_parameters {
    unsigned wanted; /* a bit for each result; the task's outputs are these, in order */
    bool full, upper, unit_diagonal;
    double tolerance;
} factor_parameters;

enum { SMALL_MATRIX_SIDE = 16, MAX_FACTOR_RESULTS = 3 };

static inline bool matrix_is_small(int64_t rows, int64_t columns) {
    return rows <= SMALL_MATRIX_SIDE && columns <= SMALL_MATRIX_SIDE;
}

/* One operand of a task. The offset and the steps count elements. */
typedef struct matrices {
    void *memory;
    int64_t offset, batch_step, row_step, column_step;
} matrices;

/* Any of these tasks, as the backends work on it. What it lacks is zeroed. */
typedef struct factor_problem {
    const task_kind *kind;
    kiln_dtype dtype;
    int64_t count, rows, columns;
    int64_t right_columns; /* r, also where B is the identity */
    factor_parameters options;
    matrices a, b, swaps; /* swaps[i] is at i * row_step */
    matrices results[MAX_FACTOR_RESULTS];
    void *fault;
} factor_problem;

factor_problem factor_problem_of(const task *work_item);

static inline bool factor_wants(const factor_problem *self, int result) {
    return self->options.wanted >> result & 1;
}

/* The offer of a method for any size, which yields to one made for small matrices. */
fitness offer_unless_small(const device *base, const task *work_item);

#endif
