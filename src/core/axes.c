#include "src/core/axes.h"

#include "src/core/status.h"

/* Added to KILN_ALL_AXES. Bit i + KILN_MAX_RANK lists axis i, which may be negative. */
enum {
    LISTED = 1 << 2 * KILN_MAX_RANK,
    KEPT = LISTED << 1,
    MALFORMED = LISTED << 2,
    CODES = LISTED << 3
};

bool axis_is_set(int axis) { return axis < KILN_ALL_AXES + CODES; }

int kiln_axes(int count, const int64_t *axes) {
    int code = count < 0 || (count > 0 && !axes) ? MALFORMED : LISTED;
    for (int i = 0; i < count && !(code & MALFORMED); i++) {
        bool exists = axes[i] >= -KILN_MAX_RANK && axes[i] < KILN_MAX_RANK;
        int bit = exists ? 1 << (axes[i] + KILN_MAX_RANK) : MALFORMED;
        code |= code & bit ? MALFORMED : bit;
    }
    return KILN_ALL_AXES + code;
}

int kiln_keepdims(int axis) {
    return (axis_is_set(axis) ? axis : kiln_axes(1, &(int64_t){axis})) | KEPT;
}

static kiln_status add_axis(const layout *view, int axis, axis_set *set) {
    TRY(layout_resolve_axis(view, &axis));
    if (set->mask >> axis & 1U) return FAIL(KILN_ERROR_SHAPE, "axis %d is repeated", axis);
    set->mask |= 1U << axis;
    return KILN_OK;
}

kiln_status axes_resolve(const layout *view, int axis, axis_set *result) {
    *result = (axis_set){0};
    if (!axis_is_set(axis)) return add_axis(view, axis, result);
    if (axis & MALFORMED)
        return FAIL(KILN_ERROR_SHAPE, "an axis is repeated, or outside shape %s", SHAPE_TEXT(view));
    result->keepdims = axis & KEPT;
    if (!(axis & LISTED)) result->mask = (1U << view->rank) - 1;
    for (unsigned bits = axis & (LISTED - 1); bits; bits &= bits - 1)
        TRY(add_axis(view, __builtin_ctz(bits) - KILN_MAX_RANK, result));
    return KILN_OK;
}

int64_t axes_count(const layout *view, unsigned mask) {
    int64_t count = 1;
    for (; mask; mask &= mask - 1) count *= view->shape[__builtin_ctz(mask)];
    return count;
}

void axes_remove(layout *view, unsigned mask) {
    for (int axis = view->rank - 1; axis >= 0; axis--)
        if (mask >> axis & 1U) layout_remove_axis(view, axis);
}

void axes_insert(layout *view, unsigned mask) {
    for (; mask; mask &= mask - 1) layout_insert_axis(view, __builtin_ctz(mask));
}
