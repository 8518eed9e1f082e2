/* Functions of one matrix: trace and matrix_power. */
#include "src/graph/evaluate.h"
#include "src/ops/factor/factoring.h"
#include "src/ops/linalg/matmul.h"
#include "src/ops/view.h"
#include <kiln/linalg.h>

static kiln_status build_trace(call *self, array_view *array, int64_t offset) {
    TRY(view_diagonal(&array->layout, offset));
    return build_fold(self, OP_add, array, (axis_set){1U << (array->layout.rank - 1)});
}

kiln_array kiln_trace(kiln_scope *scope, kiln_array array, int64_t offset) {
    call self;
    array_view values;
    if (!call_begin(&self, scope, "trace", 1, &array, &values)) return NO_ARRAY;
    return call_end(&self, build_trace(&self, &values, offset), &values);
}

/* A large exponent makes a deep graph, which must be cut as one of separate calls would be. */
static kiln_status multiply_by(call *self, array_view *array, const array_view *right) {
    array_view operands[] = {*array, *right};
    TRY(build_matmul(self, operands));
    *array = *operands;
    if (!node_is_overgrown(self->scope->context, array->node)) return KILN_OK;
    call_hold_operands(self);
    return evaluate(self->scope, array->node);
}

static kiln_status build_matrix_power(call *self, array_view *array, int64_t exponent) {
    const layout *view = &array->layout;
    kiln_dtype dtype;
    TRY(product_type(1, (const array_view *[]){array}, &dtype));
    if (view->rank < 2 || view->shape[view->rank - 1] != view->shape[view->rank - 2])
        return FAIL(KILN_ERROR_SHAPE, "needs square matrices, not shape %s", SHAPE_TEXT(view));
    if (exponent == 0) return build_identities(self, view_type(array), *view, array);
    if (exponent < 0) TRY(build_inv(self, array));
    uint64_t bits = exponent < 0 ? -(uint64_t)exponent : (uint64_t)exponent;
    for (; bits % 2 == 0; bits /= 2) TRY(multiply_by(self, array, array));
    array_view square = *array;
    while (bits /= 2) {
        TRY(multiply_by(self, &square, &square));
        if (bits % 2) TRY(multiply_by(self, array, &square));
    }
    return KILN_OK;
}

kiln_array kiln_matrix_power(kiln_scope *scope, kiln_array array, int64_t exponent) {
    call self;
    array_view values;
    if (!call_begin(&self, scope, "matrix_power", 1, &array, &values)) return NO_ARRAY;
    return call_end(&self, build_matrix_power(&self, &values, exponent), &values);
}
