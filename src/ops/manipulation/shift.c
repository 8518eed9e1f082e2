/* Ops that set an array beside shifted copies of itself. */
#include "src/ops/compose.h"
#include "src/ops/manipulation.h"
#include <inttypes.h>
#include <kiln/array.h>
#include <kiln/manipulation.h>

/* A roll is a border that wraps round, before an array that is as much shorter. */
static kiln_status roll(call *self, array_view *array, int64_t shift, int axis) {
    layout shape = array->layout;
    if (axis == KILN_ALL_AXES) TRY(call_reshape(self, array, KILN_SHAPE(layout_count(&shape))));
    axis_set axes;
    TRY(axes_resolve(&array->layout, axis, &axes));
    array_view source = *array;
    assembly plan = {ASSEMBLE_BORDERS, .border = KILN_BORDER_WRAP};
    for (int i = 0; i < source.layout.rank; i++) {
        int64_t size = source.layout.shape[i];
        if (size > 0 && axes.mask >> i & 1U) plan.before[i] = (shift % size + size) % size;
        plan.after[i] = -plan.before[i];
    }
    TRY(build_assembly(self, &plan, view_type(&source), &source.layout, 1, &source, array));
    layout_pack(&array->layout, shape.rank, shape.shape);
    return KILN_OK;
}

kiln_array kiln_roll(kiln_scope *scope, kiln_array array, int64_t shift, int axis) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "roll", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, roll(&self, &view, shift, axis), &view);
}

/* Takes one difference, or all of them if nothing would be left, and counts `n` down. */
static kiln_status take_difference(call *self, array_view *array, int64_t *n, int axis) {
    TRY(layout_resolve_axis(&array->layout, &axis));
    if (*n < 0) return FAIL(KILN_ERROR_ARGUMENT, "n is %" PRId64 ", which is negative", *n);
    if (*n == 0) return KILN_OK;
    int64_t size = array->layout.shape[axis];
    int64_t left = *n < size && layout_count(&array->layout) > 0 ? *n - 1 : 0;
    int64_t count = max64(size - (*n - left), 0);
    *n = left;
    array_view sides[2] = {*array, *array};
    view_narrow(&sides[0].layout, axis, 1, count);
    view_narrow(&sides[1].layout, axis, 0, count);
    TRY(build_map(self, view_type(array) == KILN_BOOL ? OP_not_equal : OP_sub, sides));
    *array = sides[0];
    return KILN_OK;
}

/* A call for each difference, so that the graph is cut and its memory freed as in any loop. */
kiln_array kiln_diff(kiln_scope *scope, kiln_array array, int64_t n, int axis) {
    for (bool first = true;; first = false) {
        call self;
        array_view view;
        if (!call_begin(&self, scope, "diff", 1, &array, &view)) return NO_ARRAY;
        kiln_array result = call_end(&self, take_difference(&self, &view, &n, axis), &view);
        if (!first) kiln_drop(scope, array);
        if (n == 0) return result;
        array = result;
    }
}
