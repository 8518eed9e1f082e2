#include "src/ops/indexing/selection.h"
#include "src/ops/memory_order.h"

#include <inttypes.h>

enum {
    OPERATIONS_PER_INDEX = 16, /* a scalar step takes as long as a few vectors of additions */
    SCATTER_LAUNCHES = 3,      /* to find duplicates on a device */
    SORTED_LAUNCHES = 12       /* to put them in order */
};

kiln_status require_indices(call *self, array_view *indices, bool wide, const char *role) {
    kiln_dtype dtype = view_type(indices);
    if (!dtype_is(dtype, TYPES_INTEGER))
        return FAIL(KILN_ERROR_TYPE, "%s must be integers, not %s", role, dtype_name(dtype));
    /* A cast alone would turn the largest into small negative ones, which are in range. */
    if (dtype == KILN_U64)
        *indices = COMPOSE(self, minimum, *indices, compose_integer(self, INT64_MAX));
    TRY(self->status);
    dtype = wide || dtype == KILN_U32 || dtype_size(dtype) == 8 ? KILN_I64 : KILN_I32;
    TRY(build_cast(self, indices, dtype));
    return call_require(self, indices, dtype, 0);
}

kiln_status resolve_or_flatten(call *self, array_view *array, int *axis) {
    if (*axis != KILN_ALL_AXES) return layout_resolve_axis(&array->layout, axis);
    *axis = 0;
    return call_reshape(self, array, KILN_SHAPE(layout_count(&array->layout)));
}

static void append_axis(selection *self, int64_t size, int64_t array_stride, int64_t index_stride) {
    layout *shape = &self->indices.layout;
    self->rule.strides[shape->rank] = array_stride;
    shape->strides[shape->rank] = index_stride;
    shape->shape[shape->rank++] = size;
}

static selection begin_selection(const array_view *indices, int64_t step, int64_t limit) {
    return (selection){{indices->node, {.offset = indices->layout.offset}},
                       {.step = step, .limit = limit}};
}

/* Puts the axes of the indices in the place of `count` axes of the array, from `first` on. */
static kiln_status replace_axes(const layout *array, int first, int count, const layout *indices,
                                selection *result) {
    int rank = array->rank - count + indices->rank;
    if (rank > KILN_MAX_RANK)
        return FAIL(KILN_ERROR_SHAPE, "indexing shape %s would give rank %d, and the limit is %d",
                    SHAPE_TEXT(array), rank, KILN_MAX_RANK);
    for (int i = 0; i < first; i++) append_axis(result, array->shape[i], array->strides[i], 0);
    for (int i = 0; i < indices->rank; i++)
        append_axis(result, indices->shape[i], 0, indices->strides[i]);
    for (int i = first + count; i < array->rank; i++)
        append_axis(result, array->shape[i], array->strides[i], 0);
    return shape_check(rank, result->indices.layout.shape);
}

kiln_status select_slices(call *self, const layout *array, array_view indices, int axis,
                          selection *result) {
    TRY(require_indices(self, &indices, false, "indices"));
    *result = begin_selection(&indices, array->strides[axis], array->shape[axis]);
    return replace_axes(array, axis, 1, &indices.layout, result);
}

kiln_status select_along_axis(call *self, const layout *array, array_view indices, int axis,
                              selection *result) {
    TRY(require_indices(self, &indices, false, "indices"));
    layout base = *array, shape = indices.layout;
    base.shape[axis] = 1;
    base.strides[axis] = 0;
    if (shape.rank != base.rank || !layout_join_shape(&shape, &base))
        return FAIL(KILN_ERROR_SHAPE, "indices of shape %s do not fit shape %s along axis %d",
                    SHAPE_TEXT(&indices.layout), SHAPE_TEXT(array), axis);
    layout_broadcast(&base, shape.rank, shape.shape);
    layout_broadcast(&indices.layout, shape.rank, shape.shape);
    *result = begin_selection(&indices, array->strides[axis], array->shape[axis]);
    for (int i = 0; i < shape.rank; i++)
        append_axis(result, shape.shape[i], base.strides[i], indices.layout.strides[i]);
    return shape_check(shape.rank, shape.shape);
}

/* Turns rows of coordinates into positions in memory, and begins a selection by those. Each row is
 * the corner of a window of the given sizes, or else one element. */
static kiln_status locate(call *self, const layout *array, array_view *coordinates,
                          const int64_t *sizes, selection *result) {
    TRY(require_indices(self, coordinates, false, "coordinates"));
    layout shape = coordinates->layout;
    int64_t width = shape.shape[--shape.rank], count = layout_count(&shape), span = 1, shift = 0;
    coordinate_rule rule = {0};
    for (int i = 0; i < width; i++) {
        int64_t size = array->shape[i], reach = (size - 1) * array->strides[i];
        rule.axes[i] =
            (coordinate_axis){size, sizes ? size - sizes[i] + 1 : size, array->strides[i]};
        span += abs64(reach);
        shift += min64(reach, 0);
    }
    layout_pack(&coordinates->layout, KILN_SHAPE(count, width));
    task_request request = {&locate_task,
                            pass_work(count, 8 * (width + 1), width * OPERATIONS_PER_INDEX),
                            TASK_PARAMETERS(rule),
                            .operand_count = 1,
                            .operands = coordinates,
                            .results = {{span <= INT32_MAX ? KILN_I32 : KILN_I64, &shape}}};
    coordinates->layout.offset = shape.offset;
    TRY(count > 0 ? call_task(self, &request, coordinates)
                  : call_blank(self, KILN_I64, &shape, coordinates));
    *result = begin_selection(coordinates, 1, span);
    result->shift = shift;
    return KILN_OK;
}

kiln_status select_coordinates(call *self, const layout *array, array_view coordinates,
                               selection *result) {
    const layout *given = &coordinates.layout;
    int64_t width = given->rank > 0 ? given->shape[given->rank - 1] : 0;
    if (width < 1 || width > array->rank)
        return FAIL(KILN_ERROR_SHAPE, "coordinates of shape %s do not index shape %s",
                    SHAPE_TEXT(given), SHAPE_TEXT(array));
    TRY(locate(self, array, &coordinates, NULL, result));
    return replace_axes(array, 0, (int)width, given, result);
}

kiln_status select_window(call *self, const layout *array, array_view starts, int rank,
                          const int64_t *shape, selection *result) {
    TRY(shape_check(rank, shape));
    bool fits = rank == array->rank && rank > 0;
    for (int i = 0; i < rank && fits; i++) fits = shape[i] <= array->shape[i];
    if (!fits)
        return FAIL(KILN_ERROR_SHAPE, "shape %s has no window of shape %s", SHAPE_TEXT(array),
                    shape_format(rank, shape).text);
    if (starts.layout.rank == 0) layout_insert_axis(&starts.layout, 0);
    if (starts.layout.rank != 1 || starts.layout.shape[0] != rank)
        return FAIL(KILN_ERROR_SHAPE, "starts of shape %s are not one for each axis of shape %s",
                    SHAPE_TEXT(&starts.layout), SHAPE_TEXT(array));
    TRY(locate(self, array, &starts, shape, result));
    for (int i = 0; i < rank; i++) append_axis(result, shape[i], array->strides[i], 0);
    result->rule.distinct = true;
    return KILN_OK;
}

static kiln_status add_picks(call *self, const selection *part, task_request *request,
                             array_view *array) {
    const layout *shape = &part->indices.layout;
    if (layout_count(&array->layout) == 0)
        return FAIL(KILN_ERROR_VALUE, "every index is out of range for shape %s",
                    SHAPE_TEXT(&array->layout));
    int64_t count = layout_count(shape), lookups = count;
    for (int i = shape->rank - 1; i >= 0 && (shape->strides[i] == 0 || shape->shape[i] == 1); i--)
        lookups /= shape->shape[i];
    request->work = pass_work(count, 2 * dtype_size(view_type(array)), 1);
    request->work.bytes += (double)(lookups * dtype_size(view_type(&part->indices)));
    request->work.operations += (double)(lookups * OPERATIONS_PER_INDEX);
    if (request->modifies && !part->rule.distinct)
        request->work.launches = part->rule.adds ? SORTED_LAUNCHES : SCATTER_LAUNCHES;
    request->work.fp64 = part->rule.adds && dtype_needs_fp64(view_type(array));
    return call_task(self, request, array);
}

/* One index picks a block, which is then copied in the order in which it lies. */
static axis_order follow_memory(selection *part) {
    array_view picked = part->indices;
    for (int i = 0; i < picked.layout.rank; i++) {
        if (picked.layout.strides[i] != 0) return (axis_order){0};
        picked.layout.strides[i] = part->rule.strides[i];
    }
    axis_order order = take_memory_order(1, 1, &picked);
    for (int i = 0; i < order.rank; i++) {
        part->indices.layout.shape[i] = picked.layout.shape[i];
        part->rule.strides[i] = picked.layout.strides[i];
    }
    return order;
}

kiln_status selection_read(call *self, const selection *given, array_view *array) {
    selection ordered = *given, *part = &ordered;
    const axis_order order = follow_memory(part);
    const layout *shape = &part->indices.layout;
    if (layout_count(shape) == 0) return call_blank(self, view_type(array), shape, array);
    array_view operands[] = {part->indices, *array};
    operands[1].layout.offset += part->shift;
    task_request request = {&gather_task, TASK_PARAMETERS(part->rule), .operand_count = 2,
                            .operands = operands, .results = {{view_type(array), shape}}};
    TRY(add_picks(self, part, &request, array));
    restore_order(&order, &array->layout);
    return KILN_OK;
}

kiln_status fit_values(call *self, array_view *values, kiln_dtype dtype, const layout *shape) {
    const constant *number = &values->node->parameters.constant;
    if (values->node->op == OP_constant && number->is_integer && dtype_is(dtype, TYPES_INTEGER) &&
        !dtype_holds(dtype, number->integer))
        return FAIL(KILN_ERROR_TYPE, "the integer %" PRId64 " does not fit in %s", number->integer,
                    dtype_name(dtype));
    TRY(build_cast(self, values, dtype));
    if (layout_broadcast(&values->layout, shape->rank, shape->shape)) return KILN_OK;
    return FAIL(KILN_ERROR_SHAPE, "values of shape %s do not broadcast to the selected shape %s",
                SHAPE_TEXT(&values->layout), SHAPE_TEXT(shape));
}

kiln_status selection_write(call *self, const selection *part, array_view *array,
                            array_view values) {
    kiln_dtype dtype = view_type(array);
    if (part->rule.adds && !dtype_is(dtype, TYPES_NUMBER))
        return FAIL(KILN_ERROR_TYPE, "cannot add to %s elements", dtype_name(dtype));
    TRY(fit_values(self, &values, dtype, &part->indices.layout));
    if (layout_count(&values.layout) == 0) return KILN_OK;
    TRY(call_cast(self, array, dtype));
    array_view operands[] = {*array, part->indices, values};
    task_request request = {&scatter_task,      TASK_PARAMETERS(part->rule),
                            .operand_count = 3, .operands = operands,
                            .modifies = true,   .results = {{dtype, &operands[0].layout}}};
    return add_picks(self, part, &request, array);
}
