/* The reductions that are one fold. */
#include "src/ops/memory_order.h"
#include "src/ops/reduce/reduce.h"
#include <kiln/reduce.h>

kiln_status accumulator_type(op_id combine, kiln_dtype dtype, kiln_dtype *result) {
    if (!dtype_is(dtype, op_table[combine].types | TYPES_BOOL))
        return FAIL(KILN_ERROR_TYPE, "does not take %s input", dtype_name(dtype));
    bool widens = (combine == OP_add || combine == OP_mul) && dtype_is(dtype, TYPES_BITS);
    *result = !widens                           ? dtype_widen_half(dtype)
              : dtype_is(dtype, TYPES_UNSIGNED) ? KILN_U64
                                                : KILN_I64;
    return KILN_OK;
}

/* The length of its lines, if they could be held while a consumer works on them; else 0. */
static int64_t held_length(const layout *view, unsigned mask) {
    if (__builtin_popcount(mask) != 1) return 0;
    int line = __builtin_ctz(mask);
    int64_t longest = LONGEST_FOLDED_LINE;
    for (int axis = 0; axis < view->rank; axis++)
        if (view->shape[axis] > 1 && view->strides[axis] != 0 &&
            abs64(view->strides[axis]) < abs64(view->strides[line]))
            longest = LONGEST_STRIDED_LINE;
    return view->shape[line] <= longest ? view->shape[line] : 0;
}

/* Afterwards the reduced axes have size 1. */
static kiln_status add_fold(call *self, op_id combine, kiln_dtype dtype, array_view *array,
                            unsigned mask) {
    for (int axis = 0; axis < array->layout.rank; axis++)
        if (array->layout.shape[axis] == 1) mask &= ~(1U << axis);
    if (mask == 0) return build_cast(self, array, dtype);
    layout shape = array->layout;
    int64_t length = held_length(&shape, mask);
    axes_remove(&shape, mask);
    TRY(call_node(self, OP_fold, dtype, &shape, 1, array, array));
    array->node->parameters.fold.combine = combine;
    array->node->parameters.fold.axes = mask;
    array->node->folded_length = length;
    axes_insert(&array->layout, mask);
    return KILN_OK;
}

kiln_status build_fold(call *self, op_id combine, array_view *array, axis_set axes) {
    kiln_dtype dtype = view_type(array), accumulator;
    TRY(accumulator_type(combine, dtype, &accumulator));
    if (axes_count(&array->layout, axes.mask) == 0) {
        if (combine != OP_add && combine != OP_mul)
            return FAIL(KILN_ERROR_SHAPE, "shape %s has an empty axis to reduce",
                        SHAPE_TEXT(&array->layout));
        layout shape = array->layout;
        axes_remove(&shape, axes.mask);
        axes_insert(&shape, axes.mask);
        TRY(call_fill(self, combine == OP_mul, accumulator, &shape, array));
    }
    /* A scan fuses only into a fold of its own axis, so that axis goes first. */
    int scanned = view_scanned_axis(array);
    if (scanned)
        TRY(add_fold(self, combine, accumulator, array,
                     axes.mask & 1U << (array->layout.rank + scanned)));
    TRY(add_fold(self, combine, accumulator, array, axes.mask));
    if (dtype == KILN_F16) TRY(call_cast(self, array, dtype));
    if (!axes.keepdims) axes_remove(&array->layout, axes.mask);
    return KILN_OK;
}

static kiln_status build_axis_op(call *self, const axis_op *op, array_view *operands, int axis) {
    axis_set axes;
    if (!dtype_is(view_type(operands), op->types))
        return FAIL(KILN_ERROR_TYPE, "does not take %s input", dtype_name(view_type(operands)));
    TRY(axes_resolve(&operands[0].layout, axis, &axes));
    axis_order order = take_memory_order(1, MAX_OPERANDS, operands);
    axis_set moved = {0, true};
    for (unsigned rest = axes.mask; rest; rest &= rest - 1)
        moved.mask |= 1U << moved_axis(&order, __builtin_ctz(rest));
    operands[0] = op->compose(self, op, operands, moved);
    TRY(self->status);
    if (order.rank) restore_order(&order, &operands[0].layout);
    if (!axes.keepdims && !op->keeps_shape) axes_remove(&operands[0].layout, axes.mask);
    return KILN_OK;
}

kiln_array apply_axis_op(kiln_scope *scope, axis_op op, int required, int count,
                         const kiln_array *arrays, int axis) {
    call self;
    kiln_array given[MAX_OPERANDS];
    array_view operands[MAX_OPERANDS];
    for (int i = 0; i < count; i++)
        given[i] = arrays[i < required || array_is_given(arrays[i]) ? i : 0];
    if (!call_begin(&self, scope, op.name, count, given, operands)) return NO_ARRAY;
    for (int i = required; i < MAX_OPERANDS; i++)
        if (i >= count || !array_is_given(arrays[i])) operands[i].node = NULL;
    return call_end(&self, build_axis_op(&self, &op, operands, axis), operands);
}

static array_view fold(call *self, const axis_op *op, const array_view *x, axis_set axes) {
    return compose_fold(self, op->combine, *x, axes);
}

static array_view fold_truths(call *self, const axis_op *op, const array_view *x, axis_set axes) {
    op_id combine = op->combine;
    if (axes_count(&x->layout, axes.mask) == 0) combine = combine == OP_minimum ? OP_mul : OP_add;
    return compose_cast(self, compose_fold(self, combine, compose_cast(self, *x, KILN_BOOL), axes),
                        KILN_BOOL);
}

#define REDUCTION(name, compose, combine)                                                        \
    kiln_array kiln_##name(kiln_scope *scope, kiln_array array, int axis) {                      \
        return apply_axis_op(scope, (axis_op){#name, compose, TYPES_ANY, combine}, 1, 1, &array, \
                             axis);                                                              \
    }
REDUCTION(sum, fold, OP_add)
REDUCTION(prod, fold, OP_mul)
REDUCTION(min, fold, OP_minimum)
REDUCTION(max, fold, OP_maximum)
REDUCTION(any, fold_truths, OP_maximum)
REDUCTION(all, fold_truths, OP_minimum)
