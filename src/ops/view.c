/* Views: ops that only change a layout. */
#include "src/ops/view.h"

#include "src/core/axes.h"
#include <inttypes.h>
#include <kiln/view.h>

static int64_t clip_bound(int64_t bound, int64_t fallback, int64_t size, bool backwards) {
    if (bound == KILN_OPEN) return fallback;
    return clamp64(bound < 0 ? bound + size : bound, -backwards, size - backwards);
}

kiln_status view_slice(layout *view, int axis, int64_t start, int64_t stop, int64_t step) {
    TRY(layout_resolve_axis(view, &axis));
    if (step == 0) return FAIL(KILN_ERROR_ARGUMENT, "the step is 0");
    int64_t size = view->shape[axis];
    bool backwards = step < 0;
    start = clip_bound(start, backwards ? size - 1 : 0, size, backwards);
    stop = clip_bound(stop, backwards ? -1 : size, size, backwards);
    bool empty = backwards ? start <= stop : start >= stop;
    int64_t count = empty ? 0 : (stop - start + (backwards ? 1 : -1)) / step + 1;
    view_narrow(view, axis, start, count);
    if (count > 1) view->strides[axis] *= step;
    return KILN_OK;
}

kiln_array kiln_slice(kiln_scope *scope, kiln_array array, int axis, int64_t start, int64_t stop,
                      int64_t step) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "slice", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, view_slice(&view.layout, axis, start, stop, step), &view);
}

static kiln_status reshape(call *self, array_view *array, int rank, const int64_t *shape) {
    if (rank < 0 || rank > KILN_MAX_RANK || (rank > 0 && !shape)) return shape_check(rank, shape);
    layout target;
    target.rank = rank;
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
    if (!layout_is_packed(&array->layout)) return call_reshape(self, array, rank, target.shape);
    /* The usual case needs none of the general one's divisions. */
    int64_t offset = array->layout.offset;
    layout_pack(&array->layout, rank, target.shape);
    array->layout.offset = offset;
    return KILN_OK;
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

kiln_status view_check_matrix(const layout *view) {
    if (view->rank >= 2) return KILN_OK;
    return FAIL(KILN_ERROR_SHAPE, "shape %s has fewer than two axes", SHAPE_TEXT(view));
}

static kiln_status matrix_transpose(layout *view) {
    TRY(view_check_matrix(view));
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
    axis_set axes;
    TRY(axes_resolve(view, axis, &axes));
    for (int i = 0; i < view->rank; i++)
        if (axes.mask >> i & 1U) layout_flip(view, i);
    return KILN_OK;
}

kiln_array kiln_flip(kiln_scope *scope, kiln_array array, int axis) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "flip", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, flip(&view.layout, axis), &view);
}

kiln_status view_broadcast(layout *view, int rank, const int64_t *shape) {
    TRY(shape_check(rank, shape));
    if (layout_broadcast(view, rank, shape)) return KILN_OK;
    return FAIL(KILN_ERROR_SHAPE, "shape %s does not broadcast to %s", SHAPE_TEXT(view),
                shape_format(rank, shape).text);
}

kiln_array kiln_broadcast_to(kiln_scope *scope, kiln_array array, int rank, const int64_t *shape) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "broadcast_to", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, view_broadcast(&view.layout, rank, shape), &view);
}

static kiln_status select_index(layout *view, int axis, int64_t index) {
    TRY(layout_resolve_axis(view, &axis));
    int64_t size = view->shape[axis];
    if (index < -size || index >= size)
        return FAIL(KILN_ERROR_ARGUMENT, "index %" PRId64 " is outside axis %d of shape %s", index,
                    axis, SHAPE_TEXT(view));
    view_narrow(view, axis, index < 0 ? index + size : index, 1);
    layout_remove_axis(view, axis);
    return KILN_OK;
}

kiln_array kiln_select(kiln_scope *scope, kiln_array array, int axis, int64_t index) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "select", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, select_index(&view.layout, axis, index), &view);
}

kiln_status view_expand(layout *view, int axis) {
    if (view->rank == KILN_MAX_RANK)
        return FAIL(KILN_ERROR_SHAPE, "shape %s has no room for another axis", SHAPE_TEXT(view));
    if (axis < -view->rank - 1 || axis > view->rank)
        return FAIL(KILN_ERROR_SHAPE, "shape %s has no place for a new axis %d", SHAPE_TEXT(view),
                    axis);
    layout_insert_axis(view, axis < 0 ? axis + view->rank + 1 : axis);
    return KILN_OK;
}

kiln_array kiln_expand_dims(kiln_scope *scope, kiln_array array, int axis) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "expand_dims", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, view_expand(&view.layout, axis), &view);
}

static kiln_status squeeze(layout *view, int axis) {
    axis_set axes;
    TRY(axes_resolve(view, axis, &axes));
    for (int i = 0; i < view->rank; i++) {
        if (view->shape[i] == 1 || !(axes.mask >> i & 1U)) continue;
        if (axis != KILN_ALL_AXES)
            return FAIL(KILN_ERROR_SHAPE, "axis %d of shape %s does not have size 1", i,
                        SHAPE_TEXT(view));
        axes.mask ^= 1U << i;
    }
    axes_remove(view, axes.mask);
    return KILN_OK;
}

kiln_array kiln_squeeze(kiln_scope *scope, kiln_array array, int axis) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "squeeze", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, squeeze(&view.layout, axis), &view);
}

static kiln_status move_axis(layout *view, int source, int destination) {
    TRY(layout_resolve_axis(view, &source));
    TRY(layout_resolve_axis(view, &destination));
    layout_move_axis(view, source, destination);
    return KILN_OK;
}

kiln_array kiln_moveaxis(kiln_scope *scope, kiln_array array, int source, int destination) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "moveaxis", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, move_axis(&view.layout, source, destination), &view);
}

static kiln_status swap_axes(layout *view, int first, int second) {
    TRY(layout_resolve_axis(view, &first));
    TRY(layout_resolve_axis(view, &second));
    layout_swap_axes(view, first, second);
    return KILN_OK;
}

kiln_array kiln_swapaxes(kiln_scope *scope, kiln_array array, int first, int second) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "swapaxes", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, swap_axes(&view.layout, first, second), &view);
}

kiln_status view_diagonal(layout *view, int64_t k) {
    TRY(view_check_matrix(view));
    int row = view->rank - 2, column = view->rank - 1;
    k = clamp64(k, -view->shape[row], view->shape[column]);
    int64_t first_row = max64(-k, 0), first_column = max64(k, 0);
    int64_t length = min64(view->shape[row] - first_row, view->shape[column] - first_column);
    view_narrow(view, row, first_row, length);
    view_narrow(view, column, first_column, length);
    view->strides[row] += view->strides[column];
    view->rank--;
    return KILN_OK;
}

kiln_array kiln_diagonal(kiln_scope *scope, kiln_array array, int64_t k) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "diagonal", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, view_diagonal(&view.layout, k), &view);
}

static kiln_status slide_window(layout *view, int axis, int64_t window, int64_t step) {
    TRY(layout_resolve_axis(view, &axis));
    if (step < 1) return FAIL(KILN_ERROR_ARGUMENT, "the step %" PRId64 " is under 1", step);
    if (window < 0 || window > view->shape[axis])
        return FAIL(KILN_ERROR_SHAPE, "a window of %" PRId64 " does not fit axis %d of shape %s",
                    window, axis, SHAPE_TEXT(view));
    TRY(view_expand(view, -1));
    view->shape[view->rank - 1] = window;
    view->strides[view->rank - 1] = view->strides[axis];
    view->shape[axis] -= window - 1;
    TRY(view_slice(view, axis, 0, KILN_OPEN, step));
    return shape_check(view->rank, view->shape);
}

kiln_array kiln_sliding_window(kiln_scope *scope, kiln_array array, int axis, int64_t window,
                               int64_t step) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, "sliding_window", 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, slide_window(&view.layout, axis, window, step), &view);
}
