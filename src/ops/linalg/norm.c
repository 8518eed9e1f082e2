/* vector_norm and matrix_norm. Powers are taken of values that have been scaled to at most 1, so a
 * norm overflows or underflows only if its true value does. */
#include "src/core/norm.h"
#include "src/ops/factor/factoring.h"
#include "src/ops/linalg/matmul.h"
#include "src/ops/view.h"
#include <kiln/linalg.h>

/* A copy of so many elements stays in cache, and costs less than a second pass with scaling. */
enum { MOST_GATHERED = 1 << 16 };

/* Views the reduced axes as one contiguous run for each row, if strides can. */
static bool view_as_rows(layout *view, unsigned mask) {
    layout rows = *view;
    axes_remove(&rows, mask);
    int64_t length = 1;
    for (int found = 0; found < view->rank; found++)
        for (int axis = 0; axis < view->rank; axis++)
            if (mask >> axis & 1U &&
                (abs64(view->strides[axis]) == length || view->shape[axis] == 1)) {
                rows.offset += min64(view->strides[axis], 0) * (view->shape[axis] - 1);
                length *= view->shape[axis];
                mask ^= 1U << axis;
            }
    if (mask || !layout_reshape(&rows, 1, (int64_t[]){layout_count(&rows)})) return false;
    *view = (layout){2, rows.offset, {rows.shape[0], length}, {rows.strides[0], 1}};
    return true;
}

/* Copies the values so that the reduced axes are such runs. */
static kiln_status gather_rows(call *self, array_view *values, unsigned mask) {
    layout *view = &values->layout;
    const int64_t length = axes_count(view, mask);
    for (int axis = KILN_MAX_RANK - 1, end = view->rank; axis >= 0; axis--) {
        if (!(mask >> axis & 1U)) continue;
        layout_move_axis(view, axis, --end);
    }
    TRY(call_cast(self, values, view_type(values)));
    layout_pack(view, 2, (int64_t[]){layout_count(view) / length, length});
    return KILN_OK;
}

/* The norm of a row is the norm of its blocks' norms. */
static kiln_status reduce_rows(call *self, array_view *rows) {
    do {
        kiln_dtype dtype = view_type(rows), part = dtype_component(dtype);
        int64_t length = rows->layout.shape[1] * dtype_parts(dtype);
        layout shape = {2, .shape = {rows->layout.shape[0], divide_up(length, NORM_BLOCK)}};
        double count = (double)(shape.shape[0] * length);
        work cost = {.bytes = count * (double)dtype_size(part),
                     .operations = count,
                     .parallelism = count / 16,
                     .launches = 1,
                     .fp64 = part == KILN_F64};
        task_request request = {&norm_task, cost, .operand_count = 1, .operands = rows,
                                .results = {{part, &shape}}};
        TRY(call_task(self, &request, rows));
    } while (rows->layout.shape[1] > 1);
    return KILN_OK;
}

/* Each use of the magnitudes is a map of its own, so that none is stored. */
static array_view scaled_norm(call *self, array_view values, double order, unsigned mask) {
    array_view extreme = compose_fold(self, order > 0 ? OP_maximum : OP_minimum,
                                      COMPOSE(self, abs, values), (axis_set){mask, true});
    array_view usable = COMPOSE(self, bitwise_and, COMPOSE(self, isfinite, extreme),
                                COMPOSE(self, greater, extreme, compose_integer(self, 0)));
    array_view scale = COMPOSE(self, where, usable, extreme, compose_integer(self, 1));
    array_view ratios = COMPOSE(self, div, COMPOSE(self, abs, values), scale);
    array_view powers = COMPOSE(self, pow, ratios, compose_real(self, order));
    array_view sum = compose_fold(self, OP_add, powers, (axis_set){mask, true});
    return COMPOSE(self, mul, scale,
                   order == 2 ? COMPOSE(self, sqrt, sum)
                              : COMPOSE(self, pow, sum, compose_real(self, 1 / order)));
}

/* Of f32, f64 or complex values. The reduced axes are dropped. */
static kiln_status take_norm(call *self, array_view *values, double order, unsigned mask) {
    kiln_dtype part = dtype_component(view_type(values));
    axis_set axes = {mask};
    layout shape = values->layout;
    axes_remove(&shape, mask);
    if (layout_count(&values->layout) == 0 && order >= 0)
        return call_fill(self, 0, part, &shape, values);
    const bool has_rows = order == 2 && view_as_rows(&values->layout, mask);
    if (has_rows || (order == 2 && layout_count(&values->layout) <= MOST_GATHERED)) {
        if (!has_rows) TRY(gather_rows(self, values, mask));
        TRY(reduce_rows(self, values));
        layout_pack(&values->layout, shape.rank, shape.shape);
    } else if (order == 0) {
        array_view nonzero = compose_cast(self, *values, KILN_BOOL);
        *values = compose_cast(self, compose_fold(self, OP_add, nonzero, axes), part);
    } else if (order == 1 || isinf(order)) {
        op_id combine = order == 1 ? OP_add : order > 0 ? OP_maximum : OP_minimum;
        *values = compose_fold(self, combine, COMPOSE(self, abs, *values), axes);
    } else {
        *values = scaled_norm(self, *values, order, mask);
        if (self->status == KILN_OK) axes_remove(&values->layout, mask);
    }
    return self->status;
}

/* Converts the values to the type that they are worked on in, and gives the result's type. */
static kiln_status prepare_values(call *self, array_view *values, kiln_dtype *result) {
    kiln_dtype dtype;
    TRY(product_type(1, (const array_view *[]){values}, &dtype));
    if (dtype_is(dtype, TYPES_BITS)) dtype = dtype_working_float(dtype);
    *result = dtype_component(dtype);
    return build_cast(self, values, dtype_widen_half(dtype));
}

static kiln_status build_vector_norm(call *self, array_view *values, double order, int axis) {
    if (isnan(order)) return FAIL(KILN_ERROR_ARGUMENT, "the order is NaN");
    axis_set axes;
    kiln_dtype dtype;
    TRY(axes_resolve(&values->layout, axis, &axes));
    TRY(prepare_values(self, values, &dtype));
    TRY(take_norm(self, values, order, axes.mask));
    if (axes.keepdims) axes_insert(&values->layout, axes.mask);
    return build_cast(self, values, dtype);
}

kiln_array kiln_vector_norm(kiln_scope *scope, kiln_array array, double order, int axis) {
    call self;
    array_view values;
    if (!call_begin(&self, scope, "vector_norm", 1, &array, &values)) return NO_ARRAY;
    return call_end(&self, build_vector_norm(&self, &values, order, axis), &values);
}

/* Each but Frobenius's is a vector norm of the sums of the columns or rows, or of singular values.
 */
static kiln_status take_matrix_norm(call *self, array_view *values, kiln_norm_order order) {
    unsigned rows = 1U << (values->layout.rank - 2), columns = rows << 1;
    switch (order) {
    case KILN_ORDER_FROBENIUS: return take_norm(self, values, 2, rows | columns);
    case KILN_ORDER_ONE:
    case KILN_ORDER_MINUS_ONE: TRY(take_norm(self, values, 1, rows)); break;
    case KILN_ORDER_INFINITY:
    case KILN_ORDER_MINUS_INFINITY: TRY(take_norm(self, values, 1, columns)); break;
    case KILN_ORDER_NUCLEAR:
    case KILN_ORDER_TWO:
    case KILN_ORDER_MINUS_TWO: TRY(build_svdvals(self, values)); break;
    default: return FAIL(KILN_ERROR_ARGUMENT, "%d is not a matrix norm", (int)order);
    }
    bool lowest = order == KILN_ORDER_MINUS_ONE || order == KILN_ORDER_MINUS_TWO ||
                  order == KILN_ORDER_MINUS_INFINITY;
    return take_norm(self, values,
                     order == KILN_ORDER_NUCLEAR ? 1
                     : lowest                    ? -INFINITY
                                                 : INFINITY,
                     rows);
}

static kiln_status build_matrix_norm(call *self, array_view *values, kiln_norm_order order) {
    kiln_dtype dtype;
    TRY(view_check_matrix(&values->layout));
    TRY(prepare_values(self, values, &dtype));
    TRY(take_matrix_norm(self, values, order));
    return build_cast(self, values, dtype);
}

kiln_array kiln_matrix_norm(kiln_scope *scope, kiln_array array, kiln_norm_order order) {
    call self;
    array_view values;
    if (!call_begin(&self, scope, "matrix_norm", 1, &array, &values)) return NO_ARRAY;
    return call_end(&self, build_matrix_norm(&self, &values, order), &values);
}
