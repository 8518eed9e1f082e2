/* Views: ops that only change a layout. */
#include "src/graph/call.h"
#include <kiln/view.h>

static int64_t clip_bound(int64_t bound, int64_t fallback, int64_t size, bool backwards) {
    if (bound == KILN_OPEN) return fallback;
    return clamp64(bound < 0 ? bound + size : bound, -backwards, size - backwards);
}

static kiln_status slice(layout *view, int axis, int64_t start, int64_t stop, int64_t step) {
    TRY(layout_resolve_axis(view, &axis));
    if (step == 0) return FAIL(KILN_ERROR_ARGUMENT, "the step is 0");
    int64_t size = view->shape[axis];
    bool backwards = step < 0;
    start = clip_bound(start, backwards ? size - 1 : 0, size, backwards);
    stop = clip_bound(stop, backwards ? -1 : size, size, backwards);
    bool empty = backwards ? start <= stop : start >= stop;
    int64_t count = empty ? 0 : (stop - start + (backwards ? 1 : -1)) / step + 1;
    view->shape[axis] = count;
    if (count > 0) view->offset += start * view->strides[axis];
    if (count > 1) view->strides[axis] *= step;
    return KILN_OK;
}

kiln_array kiln_slice(kiln_scope *scope, kiln_array array, int axis, int64_t start, int64_t stop,
                      int64_t step) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "slice", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, slice(&view.layout, axis, start, stop, step), &view);
}

static kiln_status reshape(call *self, array_view *array, int rank, const int64_t *shape) {
    if (rank < 0 || rank > KILN_MAX_RANK || (rank > 0 && !shape)) return shape_check(rank, shape);
    layout target = {.rank = rank};
    int inferred = -1;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] == -1 && inferred < 0) inferred = axis;
        target.shape[axis] = axis == inferred ? 1 : shape[axis];
    }
    TRY(shape_check(rank, target.shape));
    int64_t count = layout_count(&array->layout), known = layout_count(&target);
    if (inferred >= 0 && known > 0) target.shape[inferred] = count / known;
    if (layout_count(&target) != count || (inferred >= 0 && known == 0))
        return FAIL(KILN_ERROR_SHAPE, "cannot make shape %s into %s", SHAPE_TEXT(&array->layout),
                    shape_format(rank, shape).text);
    return call_reshape(self, array, rank, target.shape);
}

kiln_array kiln_reshape(kiln_scope *scope, kiln_array array, int rank, const int64_t *shape) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "reshape", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, reshape(&self, &view, rank, shape), &view);
}

kiln_array kiln_transpose(kiln_scope *scope, kiln_array array) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "transpose", 1, &array, &view)) return NO_ARRAY;
    for (int axis = 0; axis < view.layout.rank / 2; axis++)
        layout_swap_axes(&view.layout, axis, view.layout.rank - 1 - axis);
    return call_end(&self, KILN_OK, &view);
}

static kiln_status matrix_transpose(layout *view) {
    if (view->rank < 2)
        return FAIL(KILN_ERROR_SHAPE, "shape %s has fewer than two axes", SHAPE_TEXT(view));
    layout_swap_axes(view, view->rank - 2, view->rank - 1);
    return KILN_OK;
}

kiln_array kiln_matrix_transpose(kiln_scope *scope, kiln_array array) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "matrix_transpose", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, matrix_transpose(&view.layout), &view);
}

static kiln_status permute(layout *view, int count, const int64_t *axes) {
    if (count != view->rank)
        return FAIL(KILN_ERROR_SHAPE, "shape %s needs %d axes, not %d", SHAPE_TEXT(view),
                    view->rank, count);
    if (count > 0 && !axes) return FAIL(KILN_ERROR_ARGUMENT, "the list of axes is NULL");
    layout source = *view;
    unsigned seen = 0;
    for (int i = 0; i < count; i++) {
        int axis = (int)clamp64(axes[i], -INT32_MAX, INT32_MAX);
        TRY(layout_resolve_axis(&source, &axis));
        if (seen >> axis & 1U) return FAIL(KILN_ERROR_SHAPE, "axis %d is repeated", axis);
        seen |= 1U << axis;
        view->shape[i] = source.shape[axis];
        view->strides[i] = source.strides[axis];
    }
    return KILN_OK;
}

kiln_array kiln_permute_dims(kiln_scope *scope, kiln_array array, int count, const int64_t *axes) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "permute_dims", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, permute(&view.layout, count, axes), &view);
}

static kiln_status flip(layout *view, int axis) {
    if (axis != KILN_ALL_AXES) TRY(layout_resolve_axis(view, &axis));
    for (int i = 0; i < view->rank; i++)
        if (i == axis || axis == KILN_ALL_AXES) layout_flip(view, i);
    return KILN_OK;
}

kiln_array kiln_flip(kiln_scope *scope, kiln_array array, int axis) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "flip", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, flip(&view.layout, axis), &view);
}

static kiln_status broadcast(layout *view, int rank, const int64_t *shape) {
    TRY(shape_check(rank, shape));
    if (layout_broadcast(view, rank, shape)) return KILN_OK;
    return FAIL(KILN_ERROR_SHAPE, "shape %s does not broadcast to %s", SHAPE_TEXT(view),
                shape_format(rank, shape).text);
}

kiln_array kiln_broadcast_to(kiln_scope *scope, kiln_array array, int rank, const int64_t *shape) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "broadcast_to", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, broadcast(&view.layout, rank, shape), &view);
}
