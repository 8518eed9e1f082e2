/* argmin and its kin. */
#include "src/core/search.h"
#include "src/ops/indexing/selection.h"
#include <kiln/search.h>

enum { OPERATIONS_PER_KEY = 6 };

/* Moves the axes in `mask` to just before the last `trailing` of the others, keeping both orders.
 */
static void group_axes(layout *view, unsigned mask, int trailing) {
    layout before = *view;
    int kept = 0, grouped = __builtin_popcount(mask), leading = view->rank - grouped - trailing;
    for (int axis = 0; axis < view->rank; axis++) {
        bool in_group = mask >> axis & 1U;
        int place = in_group ? leading + axis - kept : kept + (kept < leading ? 0 : grouped);
        kept += !in_group;
        view->shape[place] = before.shape[axis];
        view->strides[place] = before.strides[axis];
    }
}

/* Views the array as extreme_task needs it, with some of the kept axes as the inner one. False if
 * no choice of them will do. */
static bool view_as_lines(layout *array, unsigned mask, const layout *kept) {
    int64_t length = axes_count(array, mask), lines = layout_count(kept), inner = 1;
    for (int trailing = 0; trailing <= kept->rank; trailing++) {
        if (trailing > 0) inner *= kept->shape[kept->rank - trailing];
        layout view = *array;
        group_axes(&view, mask, trailing);
        if (layout_reshape(&view, KILN_SHAPE(lines / inner, length, inner)) &&
            view.strides[inner > 1 ? 2 : 1] == 1) {
            *array = view;
            return true;
        }
    }
    return false;
}

/* A copy keeps the order of the axes if it can, which spares it a transpose. */
static kiln_status arrange_lines(call *self, array_view *array, unsigned mask, const layout *kept) {
    if (view_as_lines(&array->layout, mask, kept)) return KILN_OK;
    layout lines;
    layout_pack(&lines, array->layout.rank, array->layout.shape);
    if (!view_as_lines(&lines, mask, kept)) {
        layout_pack(&lines, KILN_SHAPE(layout_count(kept), axes_count(&array->layout, mask), 1));
        group_axes(&array->layout, mask, 0);
    }
    TRY(call_cast(self, array, view_type(array)));
    array->layout = lines;
    return KILN_OK;
}

static kiln_status build_extreme(call *self, array_view *array, int axis, bool smallest,
                                 bool skips_nan) {
    kiln_dtype dtype = view_type(array);
    if (!dtype_is(dtype, TYPES_ORDERED))
        return FAIL(KILN_ERROR_TYPE, "does not take %s input", dtype_name(dtype));
    axis_set axes;
    TRY(axes_resolve(&array->layout, axis, &axes));
    if (axes_count(&array->layout, axes.mask) == 0)
        return FAIL(KILN_ERROR_SHAPE, "shape %s has an empty axis to search",
                    SHAPE_TEXT(&array->layout));
    layout kept = array->layout;
    axes_remove(&kept, axes.mask);
    int64_t count = layout_count(&array->layout);
    extreme_rule rule = extreme_rule_create(dtype, smallest, skips_nan);
    task_request request = {
        &extreme_task,         pass_work(count, dtype_size(dtype), OPERATIONS_PER_KEY),
        TASK_PARAMETERS(rule), .operand_count = 1,
        .operands = array,     .results = {{KILN_I64, &kept}}};
    if (count > 0) TRY(arrange_lines(self, array, axes.mask, &kept));
    TRY(count > 0 ? call_task(self, &request, array) : call_blank(self, KILN_I64, &kept, array));
    if (axes.keepdims) axes_insert(&array->layout, axes.mask);
    return KILN_OK;
}

static kiln_array find_extreme(kiln_scope *scope, const char *name, kiln_array x, int axis,
                               bool smallest, bool skips_nan) {
    call self;
    array_view array;
    if (!call_begin(&self, scope, name, 1, &x, &array)) return NO_ARRAY;
    return call_end(&self, build_extreme(&self, &array, axis, smallest, skips_nan), &array);
}

kiln_array kiln_argmin(kiln_scope *scope, kiln_array x, int axis) {
    return find_extreme(scope, "argmin", x, axis, true, false);
}

kiln_array kiln_argmax(kiln_scope *scope, kiln_array x, int axis) {
    return find_extreme(scope, "argmax", x, axis, false, false);
}

kiln_array kiln_nanargmin(kiln_scope *scope, kiln_array x, int axis) {
    return find_extreme(scope, "nanargmin", x, axis, true, true);
}

kiln_array kiln_nanargmax(kiln_scope *scope, kiln_array x, int axis) {
    return find_extreme(scope, "nanargmax", x, axis, false, true);
}
