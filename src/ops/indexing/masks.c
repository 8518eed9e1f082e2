/* Selecting by mask and repeating by count. A mask is a vector of counts that are 0 or 1. */
#include "src/ops/indexing/selection.h"
#include <kiln/indexing.h>
#include <kiln/search.h>

enum { OPERATIONS_PER_COUNT = 8 };

/* Makes the counts a packed vector, which must not be empty. `total` is a view of `tally`. */
static kiln_status add_tally(call *self, array_view *counts, array_view *tally, array_view *total) {
    int64_t length = layout_count(&counts->layout), blocks = divide_up(length, TALLY_BLOCK);
    kiln_dtype dtype = view_type(counts);
    TRY(call_require(self, counts, dtype, 0));
    TRY(call_reshape(self, counts, 1, &length));
    task_request request = {&tally_task, pass_work(length, dtype_size(dtype), 1),
                            .operand_count = 1, .operands = counts,
                            .results = {{KILN_I64, &(layout){1, .shape = {blocks + 1}}}}};
    request.work.launches = 2;
    TRY(call_task(self, &request, tally));
    *total = (array_view){tally->node, {.offset = blocks}};
    return KILN_OK;
}

/* Each element of the vector `values`, or else each position, as often as its count says. Positions
 * are flat, or have a row of coordinates for each axis of `space`. */
static kiln_status expand(call *self, array_view counts, const array_view *values,
                          const layout *space, array_view *result) {
    kiln_dtype dtype = values ? view_type(values) : KILN_I64;
    array_view operands[3], total;
    operands[0] = counts;
    position_shape positions = {space ? space->rank : 1};
    for (int axis = 0; space && axis < space->rank; axis++)
        positions.sizes[axis] = space->shape[axis];
    int64_t length = layout_count(&counts.layout), made = 0;
    if (length > 0) {
        TRY(add_tally(self, &operands[0], &operands[1], &total));
        TRY(call_read(self, &total, &made));
    }
    if (made * positions.rank > KILN_MAX_ELEMENTS)
        return FAIL(KILN_ERROR_SIZE, "the counts add up to more than an array can hold");
    layout shape = {space ? 2 : 1, .shape = {space ? positions.rank : made, made}};
    if (made * positions.rank == 0) return call_blank(self, dtype, &shape, result);
    if (values) {
        operands[2] = *values;
        TRY(call_require(self, &operands[2], dtype, 0));
    }
    task_request request = {
        &expand_task,
        pass_work(length + made * positions.rank, dtype_size(dtype), OPERATIONS_PER_COUNT),
        TASK_PARAMETERS(positions),
        .operand_count = values ? 3 : 2,
        .operands = operands,
        .results = {{dtype, &shape}}};
    return call_task(self, &request, result);
}

static kiln_status expand_axis(call *self, array_view *array, array_view counts, int axis) {
    if (array->layout.rank == 1) return expand(self, counts, array, NULL, array);
    selection part;
    TRY(expand(self, counts, NULL, NULL, &counts));
    TRY(select_slices(self, &array->layout, counts, axis, &part));
    return selection_read(self, &part, array);
}

/* The packed layout of the array with the mask's axes merged into one. */
static kiln_status merge_masked_axes(const layout *array, const array_view *mask, layout *result) {
    if (view_type(mask) != KILN_BOOL)
        return FAIL(KILN_ERROR_TYPE, "the mask must be bool, not %s", dtype_name(view_type(mask)));
    layout first = *array;
    first.rank = (int)min64(mask->layout.rank, array->rank);
    if (!layout_same_shape(&first, &mask->layout))
        return FAIL(KILN_ERROR_SHAPE, "a mask of shape %s does not match the start of shape %s",
                    SHAPE_TEXT(&mask->layout), SHAPE_TEXT(array));
    int64_t shape[KILN_MAX_RANK + 1] = {layout_count(&first)};
    int rank = 1;
    for (int i = first.rank; i < array->rank; i++) shape[rank++] = array->shape[i];
    TRY(shape_check(rank, shape));
    layout_pack(result, rank, shape);
    return KILN_OK;
}

static kiln_status build_masked_select(call *self, array_view *array, array_view mask) {
    layout merged;
    TRY(merge_masked_axes(&array->layout, &mask, &merged));
    TRY(call_reshape(self, array, merged.rank, merged.shape));
    return expand_axis(self, array, mask, 0);
}

static kiln_status assign_everywhere(call *self, array_view *array, array_view mask,
                                     array_view values, layout slice) {
    slice.shape[0] = 1;
    TRY(fit_values(self, &values, view_type(array), &slice));
    layout_remove_axis(&values.layout, 0);
    while (mask.layout.rank < array->layout.rank)
        layout_insert_axis(&mask.layout, mask.layout.rank);
    *array = COMPOSE(self, where, mask, values, *array);
    return KILN_OK;
}

static kiln_status build_masked_assign(call *self, array_view *array, array_view mask,
                                       array_view values) {
    layout merged;
    TRY(merge_masked_axes(&array->layout, &mask, &merged));
    if ((values.layout.rank < merged.rank || values.layout.shape[0] == 1) &&
        !dtype_is(view_type(array), TYPES_KEY))
        return assign_everywhere(self, array, mask, values, merged);
    selection part;
    TRY(expand(self, mask, NULL, NULL, &mask));
    TRY(select_slices(self, &merged, mask, 0, &part));
    part.rule.distinct = true;
    return selection_write(self, &part, array, values);
}

static kiln_status build_compress(call *self, array_view *array, array_view condition, int axis) {
    TRY(resolve_or_flatten(self, array, &axis));
    if (condition.layout.rank != 1 || condition.layout.shape[0] > array->layout.shape[axis])
        return FAIL(KILN_ERROR_SHAPE, "a condition of shape %s does not fit axis %d of shape %s",
                    SHAPE_TEXT(&condition.layout), axis, SHAPE_TEXT(&array->layout));
    array->layout.shape[axis] = condition.layout.shape[0];
    TRY(build_cast(self, &condition, KILN_BOOL));
    return expand_axis(self, array, condition, axis);
}

static kiln_status build_repeat_each(call *self, array_view *array, array_view counts, int axis) {
    TRY(resolve_or_flatten(self, array, &axis));
    if (!layout_broadcast(&counts.layout, 1, &array->layout.shape[axis]))
        return FAIL(KILN_ERROR_SHAPE, "counts of shape %s do not fit axis %d of shape %s",
                    SHAPE_TEXT(&counts.layout), axis, SHAPE_TEXT(&array->layout));
    TRY(require_indices(self, &counts, true, "counts"));
    return expand_axis(self, array, counts, axis);
}

kiln_array kiln_masked_select(kiln_scope *scope, kiln_array x, kiln_array mask) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, "masked_select", 2, (kiln_array[]){x, mask}, operands))
        return NO_ARRAY;
    return call_end(&self, build_masked_select(&self, operands, operands[1]), operands);
}

kiln_array kiln_masked_assign(kiln_scope *scope, kiln_array x, kiln_array mask, kiln_array values) {
    call self;
    array_view operands[3];
    if (!call_begin(&self, scope, "masked_assign", 3, (kiln_array[]){x, mask, values}, operands))
        return NO_ARRAY;
    return call_end(&self, build_masked_assign(&self, operands, operands[1], operands[2]),
                    operands);
}

kiln_array kiln_compress(kiln_scope *scope, kiln_array condition, kiln_array x, int axis) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, "compress", 2, (kiln_array[]){x, condition}, operands))
        return NO_ARRAY;
    return call_end(&self, build_compress(&self, operands, operands[1], axis), operands);
}

kiln_array kiln_repeat_each(kiln_scope *scope, kiln_array x, kiln_array counts, int axis) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, "repeat_each", 2, (kiln_array[]){x, counts}, operands))
        return NO_ARRAY;
    return call_end(&self, build_repeat_each(&self, operands, operands[1], axis), operands);
}

typedef enum position_form { FLAT, ROW_FOR_EACH_AXIS, ROW_FOR_EACH_ELEMENT } position_form;

static kiln_status build_nonzero(call *self, array_view *array, position_form form) {
    layout shape = array->layout;
    TRY(build_cast(self, array, KILN_BOOL));
    TRY(expand(self, *array, NULL, form == FLAT ? NULL : &shape, array));
    if (form == ROW_FOR_EACH_ELEMENT) layout_swap_axes(&array->layout, 0, 1);
    return KILN_OK;
}

static kiln_array find_nonzero(kiln_scope *scope, const char *name, kiln_array x,
                               position_form form) {
    call self;
    array_view array;
    if (!call_begin(&self, scope, name, 1, &x, &array)) return NO_ARRAY;
    return call_end(&self, build_nonzero(&self, &array, form), &array);
}

kiln_array kiln_nonzero(kiln_scope *scope, kiln_array x) {
    return find_nonzero(scope, "nonzero", x, ROW_FOR_EACH_AXIS);
}

kiln_array kiln_argwhere(kiln_scope *scope, kiln_array x) {
    return find_nonzero(scope, "argwhere", x, ROW_FOR_EACH_ELEMENT);
}

kiln_array kiln_flatnonzero(kiln_scope *scope, kiln_array x) {
    return find_nonzero(scope, "flatnonzero", x, FLAT);
}

static kiln_status build_count_nonzero(call *self, array_view *array, int axis) {
    axis_set axes;
    TRY(axes_resolve(&array->layout, axis, &axes));
    /* A sum fuses with pending work. A tally is quicker, but needs the mask in memory. */
    bool tallies = !node_is_pending(array->node) && layout_is_packed(&array->layout) &&
                   layout_count(&array->layout) > TALLY_BLOCK &&
                   axes.mask == (1U << array->layout.rank) - 1;
    TRY(build_cast(self, array, KILN_BOOL));
    if (!tallies) return build_fold(self, OP_add, array, axes);
    array_view mask = *array, tally;
    TRY(add_tally(self, &mask, &tally, array));
    if (axes.keepdims) axes_insert(&array->layout, axes.mask);
    return KILN_OK;
}

kiln_array kiln_count_nonzero(kiln_scope *scope, kiln_array x, int axis) {
    call self;
    array_view array;
    if (!call_begin(&self, scope, "count_nonzero", 1, &x, &array)) return NO_ARRAY;
    return call_end(&self, build_count_nonzero(&self, &array, axis), &array);
}
