/* The ops that drop small singular values. */
#include "src/ops/compose.h"
#include "src/ops/factor/factoring.h"
#include "src/ops/linalg/matmul.h"
#include <float.h>
#include <math.h>

enum { LEAST_SQUARES_EFFORT = 2 };
enum { LSTSQ_X, LSTSQ_RESIDUALS, LSTSQ_RANK, LSTSQ_S, LSTSQ_RESULTS };

/* Converts the inputs to their common type, and fills in the default tolerance. */
static kiln_status prepare(call *self, int count, array_view *inputs, sides *size, double *rtol) {
    kiln_dtype dtype;
    TRY(matrix_sides(&inputs[0], false, size));
    if (isnan(*rtol)) return FAIL(KILN_ERROR_ARGUMENT, "rtol is NaN");
    TRY(factor_type(count, inputs, &dtype));
    for (int i = 0; i < count; i++) TRY(build_cast(self, &inputs[i], dtype));
    if (*rtol < 0)
        *rtol =
            (double)max64(size->m, size->n) * (dtype_needs_fp64(dtype) ? DBL_EPSILON : FLT_EPSILON);
    return KILN_OK;
}

static array_view is_kept(call *self, array_view singular, double rtol) {
    array_view largest = singular;
    largest.layout.strides[largest.layout.rank - 1] = 0;
    return COMPOSE(self, greater, singular, COMPOSE(self, mul, largest, compose_real(self, rtol)));
}

static array_view count_kept(call *self, array_view singular, double rtol) {
    array_view kept = compose_cast(self, is_kept(self, singular, rtol), KILN_I64);
    return compose_fold(self, OP_add, kept, (axis_set){1U << (singular.layout.rank - 1)});
}

static array_view multiply(call *self, array_view left, array_view right) {
    array_view operands[] = {left, right};
    if (self->status == KILN_OK) self->status = build_matmul(self, operands);
    return operands[0];
}

static array_view adjoint(call *self, array_view matrix) {
    transpose_matrices(&matrix);
    return dtype_is(view_type(&matrix), TYPES_COMPLEX) ? COMPOSE(self, conj, matrix) : matrix;
}

/* V S^+ U^H, times B if there is one. */
static kiln_status apply_svd(call *self, int count, const array_view *inputs, double rtol,
                             array_view *answer) {
    array_view parts[MAX_FACTOR_RESULTS];
    TRY(build_svd(self, &inputs[0], true, false, parts));
    array_view singular = parts[RESULT_S], kept = is_kept(self, singular, rtol);
    TRY(self->status);
    layout_insert_axis(&singular.layout, singular.layout.rank);
    layout_insert_axis(&kept.layout, kept.layout.rank);
    array_view turned = adjoint(self, parts[RESULT_U]);
    if (count > 1) turned = multiply(self, turned, inputs[1]);
    /* Dividing first would overflow where the quotient is dropped; multiplying by 0 keeps NaN. */
    array_view divisor = COMPOSE(self, where, kept, singular, compose_integer(self, 1));
    array_view scaled = COMPOSE(self, mul, COMPOSE(self, div, turned, divisor), kept);
    *answer = multiply(self, adjoint(self, parts[RESULT_VH]), scaled);
    return self->status;
}

/* The pseudo-inverse, times the second input if there is one. */
static kiln_status build_shortest(call *self, int count, const array_view *inputs, sides size,
                                  double rtol, array_view *answer) {
    if (size.k > 0 && matrix_is_small(size.m, size.n))
        return apply_svd(self, count, inputs, rtol, answer);
    int64_t columns = count > 1 ? inputs[1].layout.shape[inputs[1].layout.rank - 1] : size.m;
    factoring plan = {&lstsq_task,
                      {1U << RESULT_ANSWER, .tolerance = rtol},
                      LEAST_SQUARES_EFFORT,
                      count,
                      {{OF_MATRIX, 2, {size.n, columns}}}};
    return build_factoring(self, &plan, inputs, answer);
}

static kiln_status build_pinv(call *self, array_view *a, double rtol, array_view *result) {
    sides size;
    TRY(prepare(self, 1, a, &size, &rtol));
    return build_shortest(self, 1, a, size, rtol, result);
}

kiln_array kiln_pinv(kiln_scope *scope, kiln_array a, double rtol) {
    call self;
    array_view input, results[MAX_FACTOR_RESULTS];
    if (!call_begin(&self, scope, "pinv", 1, &a, &input)) return NO_ARRAY;
    return call_end(&self, build_pinv(&self, &input, rtol, results), results);
}

static kiln_status build_rank(call *self, array_view *a, double rtol, array_view *rank,
                              array_view *singular) {
    sides size;
    TRY(prepare(self, 1, a, &size, &rtol));
    *singular = *a;
    TRY(build_svdvals(self, singular));
    *rank = count_kept(self, *singular, rtol);
    return self->status;
}

kiln_array kiln_matrix_rank(kiln_scope *scope, kiln_array a, double rtol) {
    call self;
    array_view input, rank, singular;
    if (!call_begin(&self, scope, "matrix_rank", 1, &a, &input)) return NO_ARRAY;
    return call_end(&self, build_rank(&self, &input, rtol, &rank, &singular), &rank);
}

static array_view squared_residuals(call *self, const array_view *inputs, array_view x) {
    array_view error = COMPOSE(self, sub, multiply(self, inputs[0], x), inputs[1]);
    return compose_fold(self, OP_add, COMPOSE(self, square, COMPOSE(self, abs, error)),
                        (axis_set){1U << (x.layout.rank - 2)});
}

static kiln_status build_lstsq(call *self, array_view *inputs, double rtol, unsigned wanted,
                               array_view *results) {
    sides size;
    bool was_vector;
    TRY(prepare(self, 2, inputs, &size, &rtol));
    TRY(view_as_columns(&inputs[0], &inputs[1], &was_vector));
    TRY(build_shortest(self, 2, inputs, size, rtol, &results[LSTSQ_X]));
    if (wanted >> LSTSQ_RESIDUALS & 1)
        results[LSTSQ_RESIDUALS] = squared_residuals(self, inputs, results[LSTSQ_X]);
    TRY(self->status);
    results[LSTSQ_X].layout.rank -= was_vector;
    if (wanted < 1U << LSTSQ_RANK) return KILN_OK;
    return build_rank(self, &inputs[0], rtol, &results[LSTSQ_RANK], &results[LSTSQ_S]);
}

void kiln_lstsq(kiln_scope *scope, kiln_array a, kiln_array b, double rtol, kiln_array *x,
                kiln_array *residuals, kiln_array *rank, kiln_array *s) {
    call self;
    array_view inputs[2], results[LSTSQ_RESULTS];
    kiln_array *handles[] = {x, residuals, rank, s};
    unsigned wanted = wanted_results(LSTSQ_RESULTS, handles);
    if (call_begin_many(&self, scope, "lstsq", 2, (kiln_array[]){a, b}, inputs, LSTSQ_RESULTS,
                        handles))
        call_end_many(&self, build_lstsq(&self, inputs, rtol, wanted, results), LSTSQ_RESULTS,
                      results, handles);
}
