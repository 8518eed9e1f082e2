/* Reductions. */
#include "src/ops/compose.h"
#include <kiln/reduce.h>

static kiln_dtype accumulator_type(op_id combine, kiln_dtype dtype) {
    if (dtype == KILN_F16) return KILN_F32;
    if (combine == OP_minimum || combine == OP_maximum || !dtype_is(dtype, TYPES_BITS))
        return dtype;
    return dtype_is(dtype, TYPES_UNSIGNED) ? KILN_U64 : KILN_I64;
}

kiln_status build_fold(call *self, op_id combine, array_view *array, axis_set axes) {
    kiln_dtype dtype = view_type(array);
    if (!dtype_is(dtype, op_table[combine].types | TYPES_BOOL))
        return FAIL(KILN_ERROR_TYPE, "does not take %s input", dtype_name(dtype));
    layout shape = array->layout;
    axes_remove(&shape, axes.mask);
    bool empty = axes_count(&array->layout, axes.mask) == 0;
    if (empty && combine != OP_add && combine != OP_mul)
        return FAIL(KILN_ERROR_SHAPE, "shape %s has an empty axis to reduce",
                    SHAPE_TEXT(&array->layout));
    kiln_dtype accumulator = accumulator_type(combine, dtype);
    if (empty) {
        TRY(call_fill(self, combine == OP_mul, accumulator, &shape, array));
    } else {
        TRY(call_node(self, OP_fold, accumulator, &shape, 1, array, array));
        array->node->parameters.fold.combine = combine;
        array->node->parameters.fold.axes = axes.mask;
    }
    if (dtype == KILN_F16) TRY(call_cast(self, array, dtype));
    if (axes.keepdims) axes_insert(&array->layout, axes.mask);
    return KILN_OK;
}

static kiln_array fold(kiln_scope *scope, const char *name, op_id combine, kiln_array array,
                       int axis) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, name, 1, &array, &source)) return NO_ARRAY;
    axis_set axes;
    kiln_status status = axes_resolve(&source.layout, axis, &axes);
    return call_end(&self, status == KILN_OK ? build_fold(&self, combine, &source, axes) : status,
                    &source);
}

kiln_array kiln_sum(kiln_scope *scope, kiln_array array, int axis) {
    return fold(scope, "sum", OP_add, array, axis);
}

kiln_array kiln_prod(kiln_scope *scope, kiln_array array, int axis) {
    return fold(scope, "prod", OP_mul, array, axis);
}

kiln_array kiln_min(kiln_scope *scope, kiln_array array, int axis) {
    return fold(scope, "min", OP_minimum, array, axis);
}

kiln_array kiln_max(kiln_scope *scope, kiln_array array, int axis) {
    return fold(scope, "max", OP_maximum, array, axis);
}
