/* Scans and the recurrence. */
#include "src/ops/memory_order.h"
#include "src/ops/reduce/reduce.h"
#include <kiln/series.h>

static kiln_status add_scan(call *self, kiln_dtype dtype, int count, array_view *operands,
                            node_parameters parameters) {
    TRY(call_node(self, OP_structured, dtype, &operands[0].layout, count, operands, operands));
    node *made = operands[0].node;
    made->kind = &lines_task;
    made->parameters.scan = parameters.scan;
    made->scanned_axis = parameters.scan.axis - made->layout.rank;
    return KILN_OK;
}

static kiln_status build_scan(call *self, op_id combine, array_view *array, int axis,
                              unsigned flags) {
    kiln_dtype dtype;
    TRY(accumulator_type(combine, view_type(array), &dtype));
    int64_t length = array->layout.shape[axis];
    if (length <= 1) return build_cast(self, array, dtype);
    bool flips = flags & SCAN_REVERSED && length > LONGEST_REVERSED_LINE;
    if (flips) layout_flip(&array->layout, axis);
    TRY(add_scan(self, dtype, 1, array,
                 (node_parameters){.scan = {LINE_SCAN, combine, axis, flips ? 0 : flags}}));
    if (flips) layout_flip(&array->layout, axis);
    return KILN_OK;
}

array_view compose_scan(call *self, op_id combine, array_view array, int axis, unsigned flags) {
    if (self->status == KILN_OK) self->status = build_scan(self, combine, &array, axis, flags);
    return array;
}

static kiln_status build_cumulative(call *self, op_id combine, bool skips_nan, array_view *array,
                                    int axis) {
    bool half = view_type(array) == KILN_F16;
    if (axis == KILN_ALL_AXES) {
        TRY(call_reshape(self, array, KILN_SHAPE(layout_count(&array->layout))));
        axis = 0;
    }
    TRY(layout_resolve_axis(&array->layout, &axis));
    axis_order order = take_memory_order(1, 1, array);
    if (skips_nan) *array = compose_without_nan(self, *array, combine == OP_mul);
    *array = compose_scan(self, combine, *array, moved_axis(&order, axis), 0);
    if (half) *array = compose_cast(self, *array, KILN_F16);
    restore_order(&order, &array->layout);
    return KILN_OK;
}

#define CUMULATIVE(name, combine, skips_nan)                                               \
    kiln_array kiln_##name(kiln_scope *scope, kiln_array array, int axis) {                \
        call self;                                                                         \
        array_view values;                                                                 \
        if (!call_begin(&self, scope, #name, 1, &array, &values)) return NO_ARRAY;         \
        return call_end(&self, build_cumulative(&self, combine, skips_nan, &values, axis), \
                        &values);                                                          \
    }
CUMULATIVE(cumsum, OP_add, false)
CUMULATIVE(cumprod, OP_mul, false)
CUMULATIVE(nancumsum, OP_add, true)
CUMULATIVE(nancumprod, OP_mul, true)
CUMULATIVE(cummin, OP_minimum, false)
CUMULATIVE(cummax, OP_maximum, false)

enum { FACTORS, TERMS, INITIAL };

/* Numbers from kiln_scalar and kiln_integer take the arrays' type. */
static kiln_status recurrence_type(const array_view *operands, kiln_dtype *result) {
    bool has_real_number = false;
    *result = KILN_BOOL;
    for (int i = FACTORS; i <= INITIAL; i++) {
        const node *source = operands[i].node;
        if (dtype_is(source->dtype, TYPES_KEY))
            return FAIL(KILN_ERROR_TYPE, "does not take %s input", dtype_name(source->dtype));
        if (source->op != OP_constant)
            *result = dtype_promote(*result, source->dtype);
        else
            has_real_number |= !source->parameters.constant.is_integer;
    }
    if (has_real_number && dtype_is(*result, TYPES_BITS)) *result = KILN_F32;
    return KILN_OK;
}

static kiln_status build_recurrence(call *self, array_view *operands, bool has_initial, int axis) {
    kiln_dtype promoted, dtype;
    if (!has_initial) TRY(call_constant(self, (constant){.is_integer = true}, &operands[INITIAL]));
    TRY(recurrence_type(operands, &promoted));
    TRY(accumulator_type(OP_add, promoted, &dtype));
    layout initial = operands[INITIAL].layout;
    TRY(broadcast_together(3, operands));
    const layout *shape = &operands[FACTORS].layout;
    TRY(layout_resolve_axis(shape, &axis));
    int own_axis = axis - shape->rank + initial.rank;
    if (own_axis >= 0 && initial.shape[own_axis] != 1)
        return FAIL(KILN_ERROR_SHAPE,
                    "the initial values, of shape %s, must have size 1 along the axis",
                    SHAPE_TEXT(&initial));
    axis_order order = take_memory_order(INITIAL, 3, operands);
    axis = moved_axis(&order, axis);
    if (shape->shape[axis] > 1) {
        TRY(add_scan(self, dtype, 3, operands,
                     (node_parameters){.scan = {LINE_RECURRENCE, OP_add, axis}}));
    } else {
        for (int i = FACTORS; i <= INITIAL; i++) TRY(build_cast(self, &operands[i], dtype));
        *operands = COMPOSE(self, add, COMPOSE(self, mul, operands[FACTORS], operands[INITIAL]),
                            operands[TERMS]);
    }
    if (promoted == KILN_F16) *operands = compose_cast(self, *operands, KILN_F16);
    restore_order(&order, &operands->layout);
    return KILN_OK;
}

kiln_array kiln_recurrence(kiln_scope *scope, kiln_array a, kiln_array b, kiln_array initial,
                           int axis) {
    call self;
    array_view operands[3];
    bool has_initial = array_is_given(initial);
    if (!call_begin(&self, scope, "recurrence", 2 + has_initial, (kiln_array[]){a, b, initial},
                    operands))
        return NO_ARRAY;
    return call_end(&self, build_recurrence(&self, operands, has_initial, axis), operands);
}
