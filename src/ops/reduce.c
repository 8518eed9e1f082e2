/* Reductions. */
#include "src/graph/call.h"
#include <kiln/reduce.h>

static kiln_dtype accumulator_type(op_id combine, kiln_dtype dtype) {
    if (dtype == KILN_F16) return KILN_F32;
    if (combine == OP_minimum || combine == OP_maximum || !dtype_is(dtype, TYPES_BITS))
        return dtype;
    return dtype_is(dtype, TYPES_UNSIGNED) ? KILN_U64 : KILN_I64;
}

static kiln_status build_fold(call *self, op_id combine, array_view *array, int axis) {
    kiln_dtype dtype = view_type(array);
    if (!dtype_is(dtype, op_table[combine].types | TYPES_BOOL))
        return FAIL(KILN_ERROR_TYPE, "does not take %s input", dtype_name(dtype));
    layout shape = array->layout;
    unsigned axes = (1U << shape.rank) - 1;
    if (axis == KILN_ALL_AXES) {
        shape.rank = 0;
    } else {
        TRY(layout_resolve_axis(&shape, &axis));
        layout_remove_axis(&shape, axis);
        axes = 1U << axis;
    }
    bool empty =
        axis == KILN_ALL_AXES ? layout_count(&array->layout) == 0 : array->layout.shape[axis] == 0;
    if (empty && combine != OP_add && combine != OP_mul)
        return FAIL(KILN_ERROR_SHAPE, "shape %s has an empty axis to reduce",
                    SHAPE_TEXT(&array->layout));
    kiln_dtype accumulator = accumulator_type(combine, dtype);
    if (empty) {
        TRY(call_fill(self, combine == OP_mul, accumulator, &shape, array));
    } else {
        TRY(call_node(self, OP_fold, accumulator, &shape, 1, array, array));
        array->node->parameters.fold.combine = combine;
        array->node->parameters.fold.axes = axes;
    }
    return dtype == KILN_F16 ? call_cast(self, array, dtype) : KILN_OK;
}

static kiln_array fold(kiln_scope *scope, const char *name, op_id combine, kiln_array array,
                       int axis) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, name, 1, &array, &source)) return NO_ARRAY;
    return call_end(&self, build_fold(&self, combine, &source, axis), &source);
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
