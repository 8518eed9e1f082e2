/* Padding. Each border is a view of the array, written into its part of the result. */
#include "src/ops/creation.h"
#include "src/ops/manipulation.h"
#include <kiln/manipulation.h>

typedef struct padding {
    assembly parts;
    layout shape;
} padding;

static kiln_status plan_padding(const layout *view, int count, const int64_t *widths,
                                padding *plan) {
    if ((count != 2 && count != 2 * view->rank) || (count > 0 && !widths))
        return FAIL(KILN_ERROR_SHAPE, "shape %s needs a list of 2 or %d widths", SHAPE_TEXT(view),
                    2 * view->rank);
    plan->shape = *view;
    for (int axis = 0; axis < view->rank; axis++) {
        const int64_t *pair = count == 2 ? widths : widths + 2L * axis;
        if (pair[0] < 0 || pair[1] < 0) return FAIL(KILN_ERROR_ARGUMENT, "a width is negative");
        plan->parts.before[axis] = min64(pair[0], 2 * KILN_MAX_ELEMENTS);
        plan->parts.after[axis] = min64(pair[1], 2 * KILN_MAX_ELEMENTS);
        plan->shape.shape[axis] += plan->parts.before[axis] + plan->parts.after[axis];
    }
    return shape_check(view->rank, plan->shape.shape);
}

/* A border that is wider than the array is a slice of several periods, side by side. */
static kiln_status extend_periodically(call *self, array_view *array, padding *plan, int axis) {
    int64_t size = array->layout.shape[axis], skipped = plan->parts.border == KILN_BORDER_MIRROR;
    if (plan->parts.border != KILN_BORDER_WRAP) {
        array_view halves[2] = {*array, *array};
        layout_flip(&halves[1].layout, axis);
        view_narrow(&halves[1].layout, axis, skipped, size - 2 * skipped);
        TRY(build_concatenate(self, 2, halves, axis, array));
    }
    int64_t period = array->layout.shape[axis], length = plan->shape.shape[axis];
    int64_t start = round_up(plan->parts.before[axis], period) - plan->parts.before[axis];
    TRY(build_repeat(self, array, axis, divide_up(start + length, period), false));
    view_narrow(&array->layout, axis, start, length);
    plan->parts.before[axis] = plan->parts.after[axis] = 0;
    return KILN_OK;
}

static kiln_status pad_with_own(call *self, array_view *array, padding *plan) {
    if (layout_count(&plan->shape) == 0)
        return call_blank(self, view_type(array), &plan->shape, array);
    if (layout_count(&array->layout) == 0)
        return FAIL(KILN_ERROR_SHAPE, "shape %s has no elements to make a border from",
                    SHAPE_TEXT(&array->layout));
    for (int axis = array->layout.rank - 1; axis >= 0; axis--) {
        int64_t size = array->layout.shape[axis];
        if (plan->parts.border != KILN_BORDER_EDGE && size > 1 &&
            max64(plan->parts.before[axis], plan->parts.after[axis]) >
                size - (plan->parts.border == KILN_BORDER_MIRROR))
            TRY(extend_periodically(self, array, plan, axis));
    }
    array_view source = *array;
    return build_assembly(self, &plan->parts, view_type(array), &plan->shape, 1, &source, array);
}

static kiln_status pad(call *self, array_view *array, int count, const int64_t *widths,
                       kiln_border border, double value) {
    if ((unsigned)border > KILN_BORDER_WRAP)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not a border", (int)border);
    padding plan = {{ASSEMBLE_BORDERS, .border = border}};
    TRY(plan_padding(&array->layout, count, widths, &plan));
    if (border != KILN_BORDER_ZERO) return pad_with_own(self, array, &plan);
    if (value != 0 && dtype_is(view_type(array), TYPES_KEY))
        return FAIL(KILN_ERROR_TYPE, "128-bit integers can only be padded with 0");
    TRY(creation_check_value(value, view_type(array)));
    array_view around;
    TRY(call_constant(self, (constant){.real = value}, &around));
    TRY(call_cast(self, &around, view_type(array)));
    layout_broadcast(&around.layout, plan.shape.rank, plan.shape.shape);
    return build_inset(self, view_type(array), &around, array, plan.parts.before, array);
}

kiln_array kiln_pad(kiln_scope *scope, kiln_array array, int count, const int64_t *widths,
                    kiln_border border) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "pad", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, pad(&self, &view, count, widths, border, 0), &view);
}

kiln_array kiln_pad_constant(kiln_scope *scope, kiln_array array, int count, const int64_t *widths,
                             double value) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "pad_constant", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, pad(&self, &view, count, widths, KILN_BORDER_ZERO, value), &view);
}
