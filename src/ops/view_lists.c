/* Ops that give a list of views. */
#include "src/graph/context.h"
#include "src/ops/view.h"
#include <inttypes.h>
#include <kiln/creation.h>
#include <kiln/view.h>

static kiln_status check_list(int count, const void *list) {
    if (count == 0 || (count > 0 && list)) return KILN_OK;
    return FAIL(KILN_ERROR_ARGUMENT, "the count is negative or a list is NULL");
}

static void clear_list(int count, kiln_array *results) {
    for (int i = 0; results && i < count; i++) results[i] = NO_ARRAY;
}

static void end_list(call *self, kiln_status status, int count, kiln_array *results) {
    if (call_finish(self, status) != KILN_OK) clear_list(count, results);
}

static kiln_status unstack(call *self, array_view *array, int axis, int count,
                           kiln_array *results) {
    layout *view = &array->layout;
    TRY(check_list(count, results));
    TRY(layout_resolve_axis(view, &axis));
    if (count != view->shape[axis])
        return FAIL(KILN_ERROR_SHAPE, "axis %d of shape %s does not have size %d", axis,
                    SHAPE_TEXT(view), count);
    int64_t stride = view->strides[axis];
    layout_remove_axis(view, axis);
    for (int i = 0; i < count; i++, view->offset += stride)
        TRY(handle_create(self->scope, array, &results[i]));
    return KILN_OK;
}

void kiln_unstack(kiln_scope *scope, kiln_array array, int axis, int count, kiln_array *results) {
    call self;
    array_view view;
    if (call_begin(&self, scope, "unstack", 1, &array, &view))
        end_list(&self, unstack(&self, &view, axis, count, results), count, results);
    else
        clear_list(count, results);
}

static kiln_status split(call *self, const array_view *array, int axis, int count,
                         const int64_t *sizes, kiln_array *results) {
    TRY(check_list(count, results));
    TRY(layout_resolve_axis(&array->layout, &axis));
    int64_t length = array->layout.shape[axis], start = 0;
    int made = 0;
    for (; made < count; made++) {
        int64_t size = sizes ? sizes[made] : length / count;
        if (size < 0 || size > length - start) break;
        array_view piece = *array;
        view_narrow(&piece.layout, axis, start, size);
        TRY(handle_create(self->scope, &piece, &results[made]));
        start += size;
    }
    if (made == count && start == length) return KILN_OK;
    return FAIL(KILN_ERROR_SHAPE, "%d pieces of %s do not cover axis %d of shape %s exactly", count,
                sizes ? "the given sizes" : "equal size", axis, SHAPE_TEXT(&array->layout));
}

void kiln_split(kiln_scope *scope, kiln_array array, int axis, int count, const int64_t *sizes,
                kiln_array *results) {
    call self;
    array_view view;
    if (call_begin(&self, scope, "split", 1, &array, &view))
        end_list(&self, split(&self, &view, axis, count, sizes, results), count, results);
    else
        clear_list(count, results);
}

static kiln_status broadcast_arrays(call *self, int count, const kiln_array *arrays,
                                    kiln_array *results) {
    TRY(check_list(count, arrays));
    TRY(check_list(count, results));
    layout shape = {0};
    array_view array;
    for (int i = 0; i < count; i++) {
        layout before = shape;
        TRY(call_find(self, arrays[i], &array));
        if (!layout_join_shape(&shape, &array.layout))
            return FAIL(KILN_ERROR_SHAPE, "shapes %s and %s do not broadcast", SHAPE_TEXT(&before),
                        SHAPE_TEXT(&array.layout));
    }
    for (int i = 0; i < count; i++) {
        TRY(call_find(self, arrays[i], &array));
        TRY(view_broadcast(&array.layout, shape.rank, shape.shape));
        TRY(handle_create(self->scope, &array, &results[i]));
    }
    return KILN_OK;
}

void kiln_broadcast_arrays(kiln_scope *scope, int count, const kiln_array *arrays,
                           kiln_array *results) {
    call self;
    if (call_begin(&self, scope, "broadcast_arrays", 0, NULL, NULL))
        end_list(&self, broadcast_arrays(&self, count, arrays, results), count, results);
    else
        clear_list(count, results);
}

static kiln_status meshgrid(call *self, int count, const kiln_array *vectors, kiln_grid_order order,
                            kiln_array *grids) {
    TRY(check_list(count, vectors));
    TRY(check_list(count, grids));
    if (order != KILN_GRID_XY && order != KILN_GRID_IJ)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not a grid order", (int)order);
    if (count > KILN_MAX_RANK)
        return FAIL(KILN_ERROR_SHAPE, "takes at most %d vectors, not %d", KILN_MAX_RANK, count);
    layout shape = {.rank = count};
    array_view array;
    for (int i = 0; i < count; i++) {
        TRY(call_find(self, vectors[i], &array));
        if (array.layout.rank != 1)
            return FAIL(KILN_ERROR_SHAPE, "shape %s is not a vector", SHAPE_TEXT(&array.layout));
        shape.shape[i] = array.layout.shape[0];
    }
    TRY(shape_check(count, shape.shape));
    for (int i = 0; i < count; i++) {
        TRY(call_find(self, vectors[i], &array));
        array_view grid = {array.node, shape};
        grid.layout.offset = array.layout.offset;
        grid.layout.strides[i] = array.layout.strides[0];
        if (order == KILN_GRID_XY && count > 1) layout_swap_axes(&grid.layout, 0, 1);
        TRY(handle_create(self->scope, &grid, &grids[i]));
    }
    return KILN_OK;
}

void kiln_meshgrid(kiln_scope *scope, int count, const kiln_array *vectors, kiln_grid_order order,
                   kiln_array *grids) {
    call self;
    if (call_begin(&self, scope, "meshgrid", 0, NULL, NULL))
        end_list(&self, meshgrid(&self, count, vectors, order, grids), count, grids);
    else
        clear_list(count, grids);
}
