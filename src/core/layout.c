#include "src/core/layout.h"

#include "src/core/axes.h"
#include "src/core/status.h"
#include <inttypes.h>
#include <stdio.h>

kiln_status shape_check(int rank, const int64_t *shape) {
    if (rank < 0 || rank > KILN_MAX_RANK)
        return FAIL(KILN_ERROR_SHAPE, "rank %d is outside 0 to %d", rank, KILN_MAX_RANK);
    if (rank > 0 && !shape) return FAIL(KILN_ERROR_ARGUMENT, "the shape is NULL");
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0)
            return FAIL(KILN_ERROR_SHAPE, "shape %s has a negative size",
                        shape_format(rank, shape).text);
        if (__builtin_mul_overflow(count, max64(shape[axis], 1), &count) ||
            count > KILN_MAX_ELEMENTS)
            return FAIL(KILN_ERROR_SIZE, "shape %s is over the limit of 2^48 elements",
                        shape_format(rank, shape).text);
    }
    return KILN_OK;
}

void layout_pack(layout *view, int rank, const int64_t *shape) {
    view->rank = rank;
    view->offset = 0;
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        view->shape[axis] = shape[axis];
        view->strides[axis] = stride;
        stride *= max64(shape[axis], 1);
    }
}

bool layout_is_packed_from(const layout *view, int first_axis) {
    int64_t stride = 1;
    for (int axis = view->rank - 1; axis >= first_axis; axis--) {
        if (view->shape[axis] > 1 && view->strides[axis] != stride) return false;
        stride *= view->shape[axis];
    }
    return true;
}

void layout_span(const layout *view, int64_t *lowest, int64_t *highest) {
    *lowest = *highest = view->offset;
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t reach = (view->shape[axis] - 1) * view->strides[axis];
        *(reach < 0 ? lowest : highest) += reach;
    }
}

kiln_status layout_resolve_axis(const layout *view, int *axis) {
    if (axis_is_set(*axis))
        return FAIL(KILN_ERROR_SHAPE, "needs one axis, not %s",
                    *axis == KILN_ALL_AXES ? "all of them" : "a set of them");
    if (*axis < -view->rank || *axis >= view->rank)
        return FAIL(KILN_ERROR_SHAPE, "shape %s has no axis %d", SHAPE_TEXT(view), *axis);
    if (*axis < 0) *axis += view->rank;
    return KILN_OK;
}

bool layout_join_shape(layout *shape, const layout *view) {
    while (shape->rank < view->rank) layout_insert_axis(shape, 0);
    int64_t *sizes = shape->shape + shape->rank - view->rank;
    for (int axis = 0; axis < view->rank; axis++) {
        if (sizes[axis] == 1) sizes[axis] = view->shape[axis];
        if (view->shape[axis] != 1 && view->shape[axis] != sizes[axis]) return false;
    }
    return true;
}

bool layout_broadcast(layout *view, int rank, const int64_t *shape) {
    int added = rank - view->rank;
    if (added < 0) return false;
    for (int axis = 0; axis < view->rank; axis++)
        if (view->shape[axis] != 1 && view->shape[axis] != shape[axis + added]) return false;
    for (int axis = rank - 1; axis >= 0; axis--) {
        bool repeats = axis < added || view->shape[axis - added] != shape[axis];
        view->strides[axis] = repeats ? 0 : view->strides[axis - added];
        view->shape[axis] = shape[axis];
    }
    view->rank = rank;
    return true;
}

/* Walks both shapes from the last axis. `run` is what is left of a stretch of old axes that lie
 * at one even stride; each new axis must be cut from within such a stretch. */
bool layout_reshape(layout *view, int rank, const int64_t *shape) {
    layout result = {0};
    layout_pack(&result, rank, shape);
    if (layout_count(view) > 0) {
        result.offset = view->offset;
        int old = view->rank;
        int64_t run = 1, stride = 1;
        for (int axis = rank - 1; axis >= 0; axis--) {
            while (run % shape[axis] != 0) {
                if (view->shape[--old] == 1) continue;
                if (run == 1) stride = view->strides[old];
                if (view->strides[old] != stride * run) return false;
                run *= view->shape[old];
            }
            result.strides[axis] = stride;
            stride *= shape[axis];
            run /= shape[axis];
        }
    }
    *view = result;
    return true;
}

static void unravel(const layout *shape, int64_t position, int64_t *index) {
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        index[axis] = position % shape->shape[axis];
        position /= shape->shape[axis];
    }
}

/* A step along an outer axis changes the inner index by a fixed amount as long as no inner axis
 * overflows into its neighbour, which the extremes of each inner axis show. */
bool layout_compose(layout *outer, const layout *inner) {
    if (layout_is_packed(inner)) {
        outer->offset += inner->offset;
        return true;
    }
    int64_t first[KILN_MAX_RANK], next[KILN_MAX_RANK], lowest[KILN_MAX_RANK],
        highest[KILN_MAX_RANK];
    unravel(inner, outer->offset, first);
    layout result = *outer;
    result.offset = inner->offset;
    for (int i = 0; i < inner->rank; i++) {
        result.offset += first[i] * inner->strides[i];
        lowest[i] = highest[i] = first[i];
    }
    for (int axis = 0; axis < outer->rank; axis++) {
        result.strides[axis] = 0;
        if (outer->shape[axis] == 1) continue;
        unravel(inner, outer->offset + outer->strides[axis], next);
        for (int i = 0; i < inner->rank; i++) {
            int64_t step = next[i] - first[i], reach;
            if (__builtin_mul_overflow(step, outer->shape[axis] - 1, &reach) ||
                abs64(reach) >= inner->shape[i])
                return false;
            *(reach < 0 ? &lowest[i] : &highest[i]) += reach;
            if (lowest[i] < 0 || highest[i] >= inner->shape[i]) return false;
            result.strides[axis] += step * inner->strides[i];
        }
    }
    *outer = result;
    return true;
}

void layout_swap_axes(layout *view, int a, int b) {
    int64_t size = view->shape[a], stride = view->strides[a];
    view->shape[a] = view->shape[b];
    view->strides[a] = view->strides[b];
    view->shape[b] = size;
    view->strides[b] = stride;
}

void layout_move_axis(layout *view, int source, int destination) {
    for (int step = source < destination ? 1 : -1; source != destination; source += step)
        layout_swap_axes(view, source, source + step);
}

void layout_flip(layout *view, int axis) {
    view->offset += max64(view->shape[axis] - 1, 0) * view->strides[axis];
    view->strides[axis] = -view->strides[axis];
}

void layout_insert_axis(layout *view, int axis) {
    view->shape[view->rank] = 1;
    view->strides[view->rank] = 0;
    for (int i = view->rank++; i > axis; i--) layout_swap_axes(view, i, i - 1);
}

void layout_remove_axis(layout *view, int axis) {
    view->rank--;
    for (int i = axis; i < view->rank; i++) layout_swap_axes(view, i, i + 1);
}

shape_text shape_format(int rank, const int64_t *shape) {
    shape_text result = {"["};
    size_t length = 1;
    for (int axis = 0; axis < rank; axis++)
        length += snprintf(result.text + length, sizeof result.text - length, "%s%" PRId64,
                           axis ? ", " : "", shape[axis]);
    result.text[length] = ']';
    return result;
}
