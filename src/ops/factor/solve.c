/* Cholesky, LU and what follows from them. */
#include "src/ops/factor/factoring.h"

#define CHOLESKY_EFFORT (1.0 / 6)
#define LU_EFFORT (1.0 / 3)

/* With or without the status. */
static factoring answer_plan(const task_kind *kind, double effort, int input_count, int64_t rows,
                             int64_t columns, bool with_status) {
    return (factoring){kind,
                       {1U << RESULT_ANSWER | (unsigned)with_status << RESULT_STATUS},
                       effort,
                       input_count,
                       {{OF_MATRIX, 2, {rows, columns}}, {OF_INDEX}}};
}

/* What a public function asks for. */
typedef struct request {
    const task_kind *kind;
    int input_count;
    kiln_array inputs[3];
    kiln_triangle triangle;
    bool unit_diagonal, with_status;
} request;

/* U is the transpose of the transpose's L. */
static kiln_status build_cholesky(call *self, const request *asked, array_view *a, int64_t n,
                                  array_view *results) {
    TRY(view_as_lower(a, asked->triangle));
    factoring plan = answer_plan(&cholesky_task, CHOLESKY_EFFORT, 1, n, n, asked->with_status);
    TRY(build_factoring(self, &plan, a, results));
    return view_as_lower(&results[RESULT_ANSWER], asked->triangle);
}

static kiln_status build_lu_factor(call *self, const array_view *a, array_view *results) {
    sides size;
    TRY(matrix_sides(a, false, &size));
    factoring plan = {&lu_factor_task,
                      {1U << RESULT_LU | 1U << RESULT_SWAPS},
                      LU_EFFORT,
                      1,
                      {{OF_MATRIX, 2, {size.m, size.n}}, {OF_INDEX, 1, {size.k}}}};
    return build_factoring(self, &plan, a, results);
}

static kiln_status view_as_swaps(array_view *pivots, int64_t n) {
    layout *view = &pivots->layout;
    if (view_type(pivots) != KILN_I32)
        return FAIL(KILN_ERROR_TYPE, "pivots are i32, not %s", dtype_name(view_type(pivots)));
    if (view->rank == 0 || view->rank == KILN_MAX_RANK || view->shape[view->rank - 1] != n)
        return FAIL(KILN_ERROR_SHAPE, "pivots of shape %s do not fit a matrix of side %lld",
                    SHAPE_TEXT(view), (long long)n);
    layout_insert_axis(view, view->rank);
    return KILN_OK;
}

/* Whether a large matrix meets several right-hand sides, so that it should be factored first. */
static bool is_shared(const array_view *inputs, int64_t n) {
    layout own = inputs[0].layout, other = inputs[1].layout;
    own.rank -= 2;
    other.rank -= 2;
    return !matrix_is_small(n, n) && layout_join_shape(&other, &own) &&
           shape_check(other.rank, other.shape) == KILN_OK &&
           layout_count(&other) > layout_count(&own);
}

static kiln_status factor_first(call *self, array_view *inputs, factoring *plan) {
    kiln_dtype dtype;
    array_view parts[MAX_FACTOR_RESULTS];
    TRY(factor_type(2, inputs, &dtype));
    TRY(call_require(self, &inputs[0], dtype, inputs[0].layout.rank));
    TRY(build_lu_factor(self, &inputs[0], parts));
    inputs[0] = parts[RESULT_LU];
    inputs[2] = parts[RESULT_SWAPS];
    plan->kind = &lu_solve_task;
    plan->input_count = 3;
    return KILN_OK;
}

static kiln_status build_solve(call *self, const request *asked, array_view *inputs, int64_t n,
                               array_view *results) {
    bool was_vector;
    TRY(view_as_columns(&inputs[0], &inputs[1], &was_vector));
    TRY(check_triangle(asked->triangle));
    factoring plan =
        answer_plan(asked->kind, 0, asked->input_count, n,
                    inputs[1].layout.shape[inputs[1].layout.rank - 1], asked->with_status);
    plan.options.upper = asked->triangle == KILN_UPPER;
    plan.options.unit_diagonal = asked->unit_diagonal;
    if (plan.kind == &solve_task && is_shared(inputs, n)) TRY(factor_first(self, inputs, &plan));
    if (plan.kind == &solve_task) plan.effort = LU_EFFORT;
    if (plan.kind == &lu_solve_task) TRY(view_as_swaps(&inputs[2], n));
    TRY(build_factoring(self, &plan, inputs, results));
    results[RESULT_ANSWER].layout.rank -= was_vector;
    return KILN_OK;
}

static kiln_status build_answer(call *self, const request *asked, array_view *inputs,
                                array_view *results) {
    sides size;
    TRY(matrix_sides(&inputs[0], true, &size));
    if (asked->kind == &cholesky_task) return build_cholesky(self, asked, inputs, size.n, results);
    if (asked->kind != &inv_task) return build_solve(self, asked, inputs, size.n, results);
    factoring plan = answer_plan(&inv_task, 1, 1, size.n, size.n, asked->with_status);
    return build_factoring(self, &plan, inputs, results);
}

kiln_status build_inv(call *self, array_view *a) {
    array_view results[MAX_FACTOR_RESULTS];
    TRY(build_answer(self, &(request){&inv_task}, a, results));
    *a = results[RESULT_ANSWER];
    return KILN_OK;
}

static void answer_with_status(kiln_scope *scope, const char *name, request asked,
                               kiln_array *answer, kiln_array *status) {
    call self;
    array_view inputs[3], results[MAX_FACTOR_RESULTS];
    kiln_array *handles[] = {answer, status};
    asked.with_status = true;
    if (call_begin_many(&self, scope, name, asked.input_count, asked.inputs, inputs, 2, handles))
        call_end_many(&self, build_answer(&self, &asked, inputs, results), 2, results, handles);
}

static kiln_array answer(kiln_scope *scope, request asked) {
    call self;
    array_view inputs[3], results[MAX_FACTOR_RESULTS];
    if (!call_begin(&self, scope, asked.kind->name, asked.input_count, asked.inputs, inputs))
        return NO_ARRAY;
    return call_end(&self, build_answer(&self, &asked, inputs, results), results);
}

kiln_array kiln_cholesky(kiln_scope *scope, kiln_array a, kiln_triangle triangle) {
    return answer(scope, (request){&cholesky_task, 1, {a}, triangle});
}

void kiln_cholesky_ex(kiln_scope *scope, kiln_array a, kiln_triangle triangle, kiln_array *factor,
                      kiln_array *status) {
    answer_with_status(scope, "cholesky_ex", (request){&cholesky_task, 1, {a}, triangle}, factor,
                       status);
}

kiln_array kiln_solve(kiln_scope *scope, kiln_array a, kiln_array b) {
    return answer(scope, (request){&solve_task, 2, {a, b}});
}

void kiln_solve_ex(kiln_scope *scope, kiln_array a, kiln_array b, kiln_array *x,
                   kiln_array *status) {
    answer_with_status(scope, "solve_ex", (request){&solve_task, 2, {a, b}}, x, status);
}

kiln_array kiln_lu_solve(kiln_scope *scope, kiln_array lu, kiln_array pivots, kiln_array b) {
    return answer(scope, (request){&lu_solve_task, 3, {lu, b, pivots}});
}

void kiln_lu_solve_ex(kiln_scope *scope, kiln_array lu, kiln_array pivots, kiln_array b,
                      kiln_array *x, kiln_array *status) {
    answer_with_status(scope, "lu_solve_ex", (request){&lu_solve_task, 3, {lu, b, pivots}}, x,
                       status);
}

kiln_array kiln_triangular_solve(kiln_scope *scope, kiln_array a, kiln_array b,
                                 kiln_triangle triangle, bool unit_diagonal) {
    return answer(scope, (request){&triangular_solve_task, 2, {a, b}, triangle, unit_diagonal});
}

void kiln_triangular_solve_ex(kiln_scope *scope, kiln_array a, kiln_array b, kiln_triangle triangle,
                              bool unit_diagonal, kiln_array *x, kiln_array *status) {
    request asked = {&triangular_solve_task, 2, {a, b}, triangle, unit_diagonal};
    answer_with_status(scope, "triangular_solve_ex", asked, x, status);
}

kiln_array kiln_inv(kiln_scope *scope, kiln_array a) {
    return answer(scope, (request){&inv_task, 1, {a}});
}

void kiln_inv_ex(kiln_scope *scope, kiln_array a, kiln_array *inverse, kiln_array *status) {
    answer_with_status(scope, "inv_ex", (request){&inv_task, 1, {a}}, inverse, status);
}

void kiln_lu_factor(kiln_scope *scope, kiln_array a, kiln_array *lu, kiln_array *pivots) {
    call self;
    array_view input, results[MAX_FACTOR_RESULTS];
    kiln_array *handles[] = {lu, pivots};
    if (call_begin_many(&self, scope, "lu_factor", 1, &a, &input, 2, handles))
        call_end_many(&self, build_lu_factor(&self, &input, results), 2, results, handles);
}

static kiln_status build_lu(call *self, const array_view *a, unsigned wanted, array_view *results) {
    sides size;
    TRY(matrix_sides(a, false, &size));
    factoring plan = {&lu_task,
                      {wanted},
                      LU_EFFORT,
                      1,
                      {{OF_MATRIX, 2, {size.m, size.m}, IDENTITY},
                       {OF_MATRIX, 2, {size.m, size.k}},
                       {OF_MATRIX, 2, {size.k, size.n}}}};
    return build_factoring(self, &plan, a, results);
}

void kiln_lu(kiln_scope *scope, kiln_array a, kiln_array *p, kiln_array *l, kiln_array *u) {
    call self;
    array_view input, results[MAX_FACTOR_RESULTS];
    kiln_array *handles[] = {p, l, u};
    if (call_begin_many(&self, scope, "lu", 1, &a, &input, 3, handles))
        call_end_many(&self, build_lu(&self, &input, wanted_results(3, handles), results), 3,
                      results, handles);
}

static kiln_status build_det(call *self, array_view *a, unsigned wanted, array_view *results) {
    sides size;
    TRY(matrix_sides(a, true, &size));
    /* A transpose has the same determinant, and this one needs no copy. */
    const int last = a->layout.rank - 1;
    if (a->layout.strides[last - 1] == 1 && a->layout.strides[last] > 1) transpose_matrices(a);
    factoring plan = {
        &det_task, {wanted}, LU_EFFORT, 1, {{.if_empty = ONES}, {.if_empty = ONES}, {OF_REAL}}};
    return build_factoring(self, &plan, a, results);
}

kiln_array kiln_det(kiln_scope *scope, kiln_array a) {
    call self;
    array_view input, results[MAX_FACTOR_RESULTS];
    if (!call_begin(&self, scope, "det", 1, &a, &input)) return NO_ARRAY;
    return call_end(&self, build_det(&self, &input, 1U << RESULT_DET, results), results);
}

void kiln_slogdet(kiln_scope *scope, kiln_array a, kiln_array *sign, kiln_array *logabsdet) {
    call self;
    array_view input, results[MAX_FACTOR_RESULTS];
    kiln_array *handles[] = {NULL, sign, logabsdet};
    unsigned wanted = 1U << RESULT_SIGN | 1U << RESULT_LOG_ABS;
    if (call_begin_many(&self, scope, "slogdet", 1, &a, &input, 3, handles))
        call_end_many(&self, build_det(&self, &input, wanted, results), 3, results, handles);
}
