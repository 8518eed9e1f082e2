/* Repetition: a copy of a view that has an extra axis of stride 0. */
#include "src/ops/manipulation.h"
#include <inttypes.h>
#include <kiln/manipulation.h>

static kiln_status lengthen(layout *shape, int axis, int64_t times) {
    if (times < 0) return FAIL(KILN_ERROR_ARGUMENT, "cannot repeat %" PRId64 " times", times);
    if (__builtin_mul_overflow(shape->shape[axis], times, &shape->shape[axis]))
        shape->shape[axis] = INT64_MAX;
    return shape_check(shape->rank, shape->shape);
}

static void insert_copies(layout *view, int axis, int64_t times) {
    layout_insert_axis(view, axis);
    view->shape[axis] = times;
}

kiln_status build_repeat(call *self, array_view *array, int axis, int64_t times,
                         bool each_element) {
    layout shape = array->layout, *view = &array->layout;
    int64_t size = shape.shape[axis];
    TRY(lengthen(&shape, axis, times));
    if (layout_count(&shape) == 0) return call_blank(self, view_type(array), &shape, array);
    if (times == 1) return KILN_OK;
    if (view->rank == KILN_MAX_RANK) {
        int64_t inner = 1;
        for (int i = axis + 1; i < view->rank; i++) inner *= view->shape[i];
        TRY(call_reshape(self, array, KILN_SHAPE(layout_count(view) / size / inner, size, inner)));
        axis = 1;
    }
    insert_copies(view, axis + each_element, times);
    return call_reshape(self, array, shape.rank, shape.shape);
}

static kiln_status repeat(call *self, array_view *array, int64_t repeats, int axis) {
    if (axis == KILN_ALL_AXES) {
        TRY(call_reshape(self, array, KILN_SHAPE(layout_count(&array->layout))));
        axis = 0;
    }
    TRY(layout_resolve_axis(&array->layout, &axis));
    return build_repeat(self, array, axis, repeats, true);
}

kiln_array kiln_repeat(kiln_scope *scope, kiln_array array, int64_t repeats, int axis) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "repeat", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, repeat(&self, &view, repeats, axis), &view);
}

/* One copy if the rank allows, and else one for each axis. */
static kiln_status tile(call *self, array_view *array, int count, const int64_t *repetitions) {
    if (count < 0 || count > KILN_MAX_RANK || (count > 0 && !repetitions))
        return FAIL(KILN_ERROR_ARGUMENT, "needs a list of 0 to %d numbers", KILN_MAX_RANK);
    while (array->layout.rank < count) layout_insert_axis(&array->layout, 0);
    layout shape = array->layout;
    bool has_room = shape.rank + count <= KILN_MAX_RANK;
    for (int i = count - 1; i >= 0; i--) {
        int axis = shape.rank - count + i;
        TRY(lengthen(&shape, axis, repetitions[i]));
        if (has_room)
            insert_copies(&array->layout, axis, repetitions[i]);
        else
            TRY(build_repeat(self, array, axis, repetitions[i], false));
    }
    if (layout_count(&shape) == 0) return call_blank(self, view_type(array), &shape, array);
    return call_reshape(self, array, shape.rank, shape.shape);
}

kiln_array kiln_tile(kiln_scope *scope, kiln_array array, int count, const int64_t *repetitions) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "tile", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, tile(&self, &view, count, repetitions), &view);
}
