/* Cholesky, LU and solves, wholly on the device. Each halves its columns recursively down to a
 * leaf, so that nearly all of the work is a few large products, and each launch covers the whole
 * batch. */
#include "host/opencl/factor/blocks.h"

/* An update of a triangle is cut into rectangles this wide, whose corners above it are wasted. */
enum { TRIANGLE_STRIP = 512 };

static device_block first_input(const launcher *self) {
    return operand_block(&self->problem.a, self->problem.rows, self->problem.columns);
}

static device_block result_block(const launcher *self, int result, int64_t rows, int64_t columns) {
    return packed_at(self->problem.results[result].memory, rows, columns);
}

static device_block answer_block(const launcher *self) {
    const factor_problem *problem = &self->problem;
    return result_block(self, RESULT_ANSWER, problem->rows,
                        problem->kind == &cholesky_task ? problem->rows : problem->right_columns);
}

/* Reports the first bad pivot of each matrix. `tests` has the BAD bits. */
static kiln_status judge(launcher *self, device_block factors, int tests) {
    const factor_problem *problem = &self->problem;
    device_block answer = answer_block(self);
    device_block swaps =
        tests & BAD_IF_OUT_OF_RANGE ? operand_block(&problem->swaps, problem->rows, 1) : answer;
    int has_status = factor_wants(problem, RESULT_STATUS);
    void *status = has_status ? problem->results[RESULT_STATUS].memory : problem->fault;
    return launcher_run(self, "judge", problem->count, 1,
                        ARGUMENTS(BLOCK_ARGUMENTS(factors), BLOCK_ARGUMENTS(swaps), ARGUMENT(tests),
                                  BLOCK_ARGUMENTS(answer), ARGUMENT(status), ARGUMENT(has_status),
                                  ARGUMENT(problem->fault)));
}

static int64_t middle_of(int64_t first, int64_t end) {
    return first + round_up((end - first) / 2, LEAF_SIDE);
}

static kiln_status cholesky_columns(launcher *self, device_block a, int64_t first, int64_t end) {
    const int64_t n = a.place.rows, middle = middle_of(first, end);
    if (end - first <= LEAF_SIDE) {
        device_block corner = part_of(a, first, end, first, end);
        TRY(launcher_run(self, "cholesky_leaf", self->problem.count, 1,
                         ARGUMENTS(BLOCK_ARGUMENTS(corner))));
        return launch_solve(self, (device_triangle){corner, .conjugated = true},
                            transpose_of(part_of(a, end, n, first, end)));
    }
    TRY(cholesky_columns(self, a, first, middle));
    for (int64_t left = middle; left < end; left += TRIANGLE_STRIP) {
        int64_t right = min64(left + TRIANGLE_STRIP, end);
        TRY(launch_update(self, part_of(a, left, n, first, middle),
                          transpose_of(part_of(a, left, right, first, middle)), true,
                          part_of(a, left, n, left, right)));
    }
    return cholesky_columns(self, a, middle, end);
}

static kiln_status cholesky(launcher *self) {
    device_block a = answer_block(self);
    TRY(launch_copy(self, a, first_input(self), KEEP_BELOW | KEEP_DIAGONAL));
    TRY(cholesky_columns(self, a, 0, a.place.rows));
    TRY(launch_copy(self, a, a, KEEP_BELOW | KEEP_DIAGONAL));
    return judge(self, a, BAD_UNLESS_POSITIVE);
}

typedef struct lu_blocks {
    device_block matrix, swaps, leaf;
} lu_blocks;

/* A leaf's swaps reach every column at once, which is right for those not yet updated too. */
static kiln_status lu_leaf(launcher *self, const lu_blocks *job, int64_t first, int64_t end) {
    const int64_t m = job->matrix.place.rows;
    device_block part = part_of(job->matrix, first, m, first, end),
                 copy = part_of(job->leaf, 0, m - first, 0, end - first);
    TRY(launch_copy(self, copy, part, KEEP_ALL));
    TRY(launcher_run(self, "lu_leaf", self->problem.count, 1,
                     ARGUMENTS(BLOCK_ARGUMENTS(copy), ARGUMENT(job->swaps.memory),
                               ARGUMENT(job->swaps.place.batch_step), ARGUMENT(first))));
    TRY(launch_swaps(self, job->matrix, part_of(job->swaps, 0, end, 0, 1), first));
    return launch_copy(self, part, copy, KEEP_ALL);
}

/* Applies the factored columns from `first` to `middle` to the rest up to `end`. */
static kiln_status lu_update(launcher *self, device_block a, int64_t first, int64_t middle,
                             int64_t end) {
    device_block top = part_of(a, first, middle, middle, end);
    TRY(launch_solve(
        self, (device_triangle){part_of(a, first, middle, first, middle), .unit_diagonal = true},
        top));
    return launch_update(self, part_of(a, middle, a.place.rows, first, middle), top, false,
                         part_of(a, middle, a.place.rows, middle, end));
}

static kiln_status lu_columns(launcher *self, const lu_blocks *job, int64_t first, int64_t end) {
    if (end - first <= LEAF_SIDE) return lu_leaf(self, job, first, end);
    int64_t middle = middle_of(first, end);
    TRY(lu_columns(self, job, first, middle));
    TRY(lu_update(self, job->matrix, first, middle, end));
    return lu_columns(self, job, middle, end);
}

/* Takes scratch memory for the blocks that the caller has not set. */
static kiln_status factor_lu(launcher *self, lu_blocks *job) {
    const int64_t m = self->problem.rows, n = self->problem.columns, k = min64(m, n);
    if (!job->matrix.memory) TRY(scratch_block(self, self->problem.dtype, m, n, &job->matrix));
    if (!job->swaps.memory) TRY(scratch_block(self, KILN_I32, k, 1, &job->swaps));
    TRY(scratch_block(self, self->problem.dtype, min64(k, LEAF_SIDE), m, &job->leaf));
    job->leaf = transpose_of(job->leaf);
    TRY(launch_copy(self, job->matrix, first_input(self), KEEP_ALL));
    TRY(lu_columns(self, job, 0, k));
    return lu_update(self, job->matrix, 0, k, n);
}

static kiln_status lu_factor(launcher *self) {
    const int64_t m = self->problem.rows, n = self->problem.columns;
    return factor_lu(self, &(lu_blocks){result_block(self, RESULT_LU, m, n),
                                        result_block(self, RESULT_SWAPS, min64(m, n), 1)});
}

static kiln_status lu(launcher *self) {
    const factor_problem *problem = &self->problem;
    const int64_t m = problem->rows, n = problem->columns, k = min64(m, n);
    lu_blocks job = {0};
    TRY(factor_lu(self, &job));
    if (factor_wants(problem, RESULT_L))
        TRY(launch_copy(self, result_block(self, RESULT_L, m, k), job.matrix, KEEP_BELOW));
    if (factor_wants(problem, RESULT_UPPER))
        TRY(launch_copy(self, result_block(self, RESULT_UPPER, k, n), job.matrix,
                        KEEP_DIAGONAL | KEEP_ABOVE));
    if (!factor_wants(problem, RESULT_P)) return KILN_OK;
    device_block permutation = result_block(self, RESULT_P, m, m);
    TRY(launch_copy(self, permutation, permutation, 0));
    return launch_swaps(self, transpose_of(permutation), job.swaps, 0);
}

static kiln_status det(launcher *self) {
    const factor_problem *problem = &self->problem;
    lu_blocks job = {0};
    TRY(factor_lu(self, &job));
    int has_logarithm = factor_wants(problem, RESULT_LOG_ABS);
    void *result = problem->results[has_logarithm ? RESULT_SIGN : RESULT_DET].memory;
    void *logarithm = has_logarithm ? problem->results[RESULT_LOG_ABS].memory : result;
    return launcher_run(self, "determinant", 1, problem->count,
                        ARGUMENTS(BLOCK_ARGUMENTS(job.matrix), ARGUMENT(job.swaps.memory),
                                  ARGUMENT(problem->count), ARGUMENT(result), ARGUMENT(logarithm),
                                  ARGUMENT(has_logarithm)));
}

static kiln_status load_right_side(launcher *self, device_block x) {
    if (self->problem.kind == &inv_task) return launch_copy(self, x, x, 0);
    return launch_copy(self, x, operand_block(&self->problem.b, x.place.rows, x.place.columns),
                       KEEP_ALL);
}

static kiln_status solve_factored(launcher *self, device_block factors, device_block swaps,
                                  int tests) {
    device_block x = answer_block(self);
    TRY(load_right_side(self, x));
    TRY(launch_swaps(self, x, swaps, 0));
    TRY(launch_solve(self, (device_triangle){factors, .unit_diagonal = true}, x));
    TRY(launch_solve(self, (device_triangle){factors, .upper = true}, x));
    return judge(self, factors, tests);
}

static kiln_status solve(launcher *self) {
    lu_blocks job = {0};
    TRY(factor_lu(self, &job));
    return solve_factored(self, job.matrix, job.swaps, BAD_IF_ZERO);
}

static kiln_status lu_solve(launcher *self) {
    return solve_factored(self, first_input(self),
                          operand_block(&self->problem.swaps, self->problem.rows, 1),
                          BAD_IF_ZERO | BAD_IF_OUT_OF_RANGE);
}

static kiln_status triangular_solve(launcher *self) {
    device_triangle by = {first_input(self), self->problem.options.upper,
                          self->problem.options.unit_diagonal};
    TRY(load_right_side(self, answer_block(self)));
    TRY(launch_solve(self, by, answer_block(self)));
    return judge(self, by.matrix, by.unit_diagonal ? 0 : BAD_IF_ZERO);
}

/* clang-format off */
#define EACH_METHOD(X) \
    X(cholesky, cholesky) X(lu_factor, lu_factor) X(lu, lu) X(det, det) X(solve, solve) \
    X(inv, solve) X(lu_solve, lu_solve) X(triangular_solve, triangular_solve)
/* clang-format on */

#define DEFINE_RUN(name, method)                                         \
    static kiln_status run_##name(device *base, const task *work_item) { \
        launcher self;                                                   \
        launcher_init(&self, base, work_item);                           \
        return method(&self);                                            \
    }
EACH_METHOD(DEFINE_RUN)

#define ENTRY(name, method) {&name##_task, "blocked", offer_unless_small, run_##name},
const implementation opencl_factor_implementations[] = {EACH_METHOD(ENTRY){0}};
