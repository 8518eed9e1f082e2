/* QR, singular values and eigenvalues. */
#include "src/ops/compose.h"
#include "src/ops/factor/factoring.h"

/* Rough times as multiples of a matrix product's, for values alone; vectors double them. */
enum { QR_EFFORT = 1, EIGH_EFFORT = 4, SVD_EFFORT = 8, EIG_EFFORT = 30 };

/* A matrix with no rows keeps its columns' order, as one row of zeros does. */
static kiln_status order_without_rows(call *self, const array_view *a, factoring plan,
                                      array_view *order) {
    layout shape = a->layout;
    array_view zeros, results[MAX_FACTOR_RESULTS];
    shape.shape[shape.rank - 2] = plan.results[RESULT_R].shape[0] = 1;
    plan.options.wanted = 1U << RESULT_R | 1U << RESULT_ORDER;
    TRY(call_fill(self, 0, KILN_F32, &shape, &zeros));
    TRY(build_factoring(self, &plan, &zeros, results));
    *order = results[RESULT_ORDER];
    return KILN_OK;
}

static kiln_status build_qr(call *self, const array_view *a, bool complete, unsigned wanted,
                            array_view *results) {
    sides size;
    TRY(matrix_sides(a, false, &size));
    int64_t inner = complete ? size.m : size.k;
    factoring plan = {&qr_task,
                      {wanted | 1U << RESULT_R, .full = complete},
                      QR_EFFORT << (wanted >> RESULT_Q & 1),
                      1,
                      {{OF_MATRIX, 2, {size.m, inner}, IDENTITY},
                       {OF_MATRIX, 2, {inner, size.n}},
                       {OF_INDEX, 1, {size.n}}}};
    TRY(build_factoring(self, &plan, a, results));
    if (size.m > 0 || !(wanted >> RESULT_ORDER & 1)) return KILN_OK;
    return order_without_rows(self, a, plan, &results[RESULT_ORDER]);
}

static void call_qr(kiln_scope *scope, bool pivots, kiln_array a, bool complete,
                    kiln_array *const *handles) {
    call self;
    array_view input, results[MAX_FACTOR_RESULTS];
    unsigned wanted = wanted_results(3, handles) | (unsigned)pivots << RESULT_ORDER;
    if (call_begin_many(&self, scope, pivots ? "pivoted_qr" : "qr", 1, &a, &input, 3, handles))
        call_end_many(&self, build_qr(&self, &input, complete, wanted, results), 3, results,
                      handles);
}

void kiln_qr(kiln_scope *scope, kiln_array a, bool complete, kiln_array *q, kiln_array *r) {
    call_qr(scope, false, a, complete, (kiln_array *[]){q, r, NULL});
}

void kiln_pivoted_qr(kiln_scope *scope, kiln_array a, bool complete, kiln_array *q, kiln_array *r,
                     kiln_array *order) {
    call_qr(scope, true, a, complete, (kiln_array *[]){q, r, order});
}

kiln_status build_svd(call *self, const array_view *a, bool vectors, bool full,
                      array_view *results) {
    sides size;
    TRY(matrix_sides(a, false, &size));
    unsigned wanted = 1U << RESULT_S | (vectors ? 1U << RESULT_U | 1U << RESULT_VH : 0);
    factoring plan = {&svd_task,
                      {wanted, .full = full && vectors},
                      SVD_EFFORT << vectors,
                      1,
                      {{OF_MATRIX, 2, {size.m, full ? size.m : size.k}, IDENTITY},
                       {OF_REAL, 1, {size.k}},
                       {OF_MATRIX, 2, {full ? size.n : size.k, size.n}, IDENTITY}}};
    return build_factoring(self, &plan, a, results);
}

void kiln_svd(kiln_scope *scope, kiln_array a, bool full_matrices, kiln_array *u, kiln_array *s,
              kiln_array *vh) {
    call self;
    array_view input, results[MAX_FACTOR_RESULTS];
    kiln_array *handles[] = {u, s, vh};
    if (call_begin_many(&self, scope, "svd", 1, &a, &input, 3, handles))
        call_end_many(&self, build_svd(&self, &input, u || vh, full_matrices, results), 3, results,
                      handles);
}

kiln_status build_svdvals(call *self, array_view *a) {
    array_view results[MAX_FACTOR_RESULTS];
    TRY(build_svd(self, a, false, false, results));
    *a = results[RESULT_S];
    return KILN_OK;
}

kiln_array kiln_svdvals(kiln_scope *scope, kiln_array a) {
    call self;
    array_view input;
    if (!call_begin(&self, scope, "svdvals", 1, &a, &input)) return NO_ARRAY;
    return call_end(&self, build_svdvals(&self, &input), &input);
}

/* The transpose of a Hermitian matrix is its conjugate, and has the conjugate vectors. */
static kiln_status build_eigen(call *self, const task_kind *kind, array_view *a,
                               kiln_triangle triangle, bool vectors, array_view *results) {
    sides size;
    TRY(matrix_sides(a, true, &size));
    TRY(view_as_lower(a, triangle));
    bool hermitian = kind == &eigh_task;
    factoring plan = {kind,
                      {1U << RESULT_VALUES | (unsigned)vectors << RESULT_VECTORS},
                      (hermitian ? EIGH_EFFORT : EIG_EFFORT) << vectors,
                      1,
                      {{hermitian ? OF_REAL : OF_COMPLEX, 1, {size.n}},
                       {hermitian ? OF_MATRIX : OF_COMPLEX, 2, {size.n, size.n}}}};
    TRY(build_factoring(self, &plan, a, results));
    if (!vectors || triangle == KILN_LOWER || !dtype_is(view_type(a), TYPES_COMPLEX))
        return KILN_OK;
    return build_map(self, OP_conj, &results[RESULT_VECTORS]);
}

static kiln_array call_eigen(kiln_scope *scope, const char *name, const task_kind *kind,
                             kiln_array a, kiln_triangle triangle, kiln_array *values,
                             kiln_array *vectors) {
    call self;
    array_view input, results[MAX_FACTOR_RESULTS];
    kiln_array *handles[] = {values, vectors};
    if (call_begin_many(&self, scope, name, 1, &a, &input, 2, handles))
        call_end_many(&self, build_eigen(&self, kind, &input, triangle, vectors, results), 2,
                      results, handles);
    return values ? *values : NO_ARRAY;
}

void kiln_eigh(kiln_scope *scope, kiln_array a, kiln_triangle triangle, kiln_array *values,
               kiln_array *vectors) {
    call_eigen(scope, "eigh", &eigh_task, a, triangle, values, vectors);
}

kiln_array kiln_eigvalsh(kiln_scope *scope, kiln_array a, kiln_triangle triangle) {
    return call_eigen(scope, "eigvalsh", &eigh_task, a, triangle, &(kiln_array){0}, NULL);
}

void kiln_eig(kiln_scope *scope, kiln_array a, kiln_array *values, kiln_array *vectors) {
    call_eigen(scope, "eig", &eig_task, a, KILN_LOWER, values, vectors);
}

kiln_array kiln_eigvals(kiln_scope *scope, kiln_array a) {
    return call_eigen(scope, "eigvals", &eig_task, a, KILN_LOWER, &(kiln_array){0}, NULL);
}
