/* Padding. Each border is a view of the array, written into its part of the result. */
#include "src/ops/creation.h"
#include "src/ops/manipulation.h"
#include <kiln/manipulation.h>

typedef struct padding {
    kiln_border border;
    int64_t before[KILN_MAX_RANK], after[KILN_MAX_RANK];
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
        plan->before[axis] = min64(pair[0], 2 * KILN_MAX_ELEMENTS);
        plan->after[axis] = min64(pair[1], 2 * KILN_MAX_ELEMENTS);
        plan->shape.shape[axis] += plan->before[axis] + plan->after[axis];
    }
    return shape_check(view->rank, plan->shape.shape);
}

/* A border that is wider than the array is a slice of several periods, side by side. */
static kiln_status extend_periodically(call *self, array_view *array, padding *plan, int axis) {
    int64_t size = array->layout.shape[axis], skipped = plan->border == KILN_BORDER_MIRROR;
    if (plan->border != KILN_BORDER_WRAP) {
        array_view halves[2] = {*array, *array};
        layout_flip(&halves[1].layout, axis);
        view_narrow(&halves[1].layout, axis, skipped, size - 2 * skipped);
        TRY(build_concatenate(self, 2, halves, axis, array));
    }
    int64_t period = array->layout.shape[axis], length = plan->shape.shape[axis];
    int64_t start = round_up(plan->before[axis], period) - plan->before[axis];
    TRY(build_repeat(self, array, axis, divide_up(start + length, period), false));
    view_narrow(&array->layout, axis, start, length);
    plan->before[axis] = plan->after[axis] = 0;
    return KILN_OK;
}

/* Turns a view of the array into one of its border on one side. */
static void view_border(layout *view, int axis, kiln_border border, int64_t width, bool after) {
    int64_t size = view->shape[axis], skipped = border == KILN_BORDER_MIRROR;
    if (border == KILN_BORDER_EDGE || size == 1) {
        view_narrow(view, axis, after ? size - 1 : 0, width);
        view->strides[axis] = 0;
        return;
    }
    if (border != KILN_BORDER_WRAP) layout_flip(view, axis);
    view_narrow(view, axis, after ? skipped : size - skipped - width, width);
}

/* Writes the middle and the two borders of `axis`, each with all of those of the later axes. */
static kiln_status write_borders(call *self, array_view *result, const padding *plan, int axis,
                                 const layout *part, const array_view *source) {
    if (layout_count(part) == 0) return KILN_OK;
    if (axis == part->rank) return call_update(self, result, part, source);
    int64_t before = plan->before[axis], size = source->layout.shape[axis];
    const int64_t starts[] = {before, 0, before + size},
                  sizes[] = {size, before, plan->after[axis]};
    for (int side = 0; side < COUNT_OF(sizes); side++) {
        layout to = *part;
        array_view from = *source;
        view_narrow(&to, axis, starts[side], sizes[side]);
        if (side > 0) view_border(&from.layout, axis, plan->border, sizes[side], side == 2);
        TRY(write_borders(self, result, plan, axis + 1, &to, &from));
    }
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
        if (plan->border != KILN_BORDER_EDGE && size > 1 &&
            max64(plan->before[axis], plan->after[axis]) >
                size - (plan->border == KILN_BORDER_MIRROR))
            TRY(extend_periodically(self, array, plan, axis));
    }
    array_view source = *array;
    TRY(call_blank(self, view_type(array), &plan->shape, array));
    layout whole = array->layout;
    return write_borders(self, array, plan, 0, &whole, &source);
}

static kiln_status pad(call *self, array_view *array, int count, const int64_t *widths,
                       kiln_border border, double value) {
    if ((unsigned)border > KILN_BORDER_WRAP)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not a border", (int)border);
    padding plan = {.border = border};
    TRY(plan_padding(&array->layout, count, widths, &plan));
    if (border != KILN_BORDER_ZERO) return pad_with_own(self, array, &plan);
    if (value != 0 && dtype_is(view_type(array), TYPES_KEY))
        return FAIL(KILN_ERROR_TYPE, "128-bit integers can only be padded with 0");
    TRY(creation_check_value(value, view_type(array)));
    array_view around;
    TRY(call_constant(self, (constant){.real = value}, &around));
    layout_broadcast(&around.layout, plan.shape.rank, plan.shape.shape);
    return build_inset(self, view_type(array), &around, array, plan.before, array);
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
