/* Sorts and reductions of the segments between offsets. */
#include "src/ops/sort/lines.h"

/* A u64 offset too large for i64 wraps to a negative one, which is a fault as well. */
static kiln_status prepare_offsets(call *self, const array_view *vector, array_view *offsets) {
    kiln_dtype dtype = view_type(offsets);
    if (!dtype_is(dtype, TYPES_INTEGER))
        return FAIL(KILN_ERROR_TYPE, "offsets must be integers, not %s", dtype_name(dtype));
    if (vector->layout.rank != 1 || offsets->layout.rank != 1 || offsets->layout.shape[0] == 0)
        return FAIL(KILN_ERROR_SHAPE,
                    "takes a vector and a vector of one or more offsets, not shapes %s and %s",
                    SHAPE_TEXT(&vector->layout), SHAPE_TEXT(&offsets->layout));
    bool is_narrow = dtype == KILN_I32 || dtype_size(dtype) < 4;
    return call_require(self, offsets, is_narrow ? KILN_I32 : KILN_I64, 0);
}

/* No task is run for an empty result, so its offsets are checked now, unless they are a plan's.
 * There is only one of them, or only one value that is in range, so none can decrease. */
static kiln_status check_unused_offsets(call *self, array_view offsets, int64_t length) {
    if (offsets.node->recording) return KILN_OK;
    offsets = compose_cast(self, offsets, KILN_U64);
    TRY(self->status);
    TRY(build_fold(self, OP_maximum, &offsets, (axis_set){1}));
    uint64_t highest;
    TRY(call_read(self, &offsets, &highest));
    return highest <= (uint64_t)length ? KILN_OK
                                       : FAIL(KILN_ERROR_VALUE, "an offset leaves the array");
}

static kiln_status sort_keys(call *self, array_view *operands, kiln_order order,
                             array_view *result) {
    int64_t count = operands->layout.shape[1], offsets = operands[1].layout.shape[0];
    sort_parameters parameters = {.descending = order == KILN_DESCENDING};
    work cost = sort_work(offsets, divide_up(count, offsets), view_type(operands));
    cost.launches = sort_work(1, count, KILN_I64).launches + 2;
    task_request request = {
        &segmented_sort_task,        cost,
        TASK_PARAMETERS(parameters), .operand_count = 2,
        .operands = operands,        .results = {{view_type(operands), &operands->layout}}};
    return call_task(self, &request, result);
}

/* The operands are the keys, any values, and the offsets. The results are any values, and the keys.
 */
static kiln_status build_segmented_sort(call *self, int count, array_view *operands,
                                        kiln_order order, bool wants_keys, array_view *results) {
    bool has_values = count == 3;
    TRY(check_keys(operands, order));
    if (has_values) TRY(match_values(&operands[1], operands));
    TRY(prepare_offsets(self, operands, &operands[count - 1]));
    int64_t length = operands->layout.shape[0];
    results[0] = operands[has_values];
    results[1] = operands[0];
    if (length == 0) return check_unused_offsets(self, operands[count - 1], 0);
    for (int i = 0; i < count - 1; i++) TRY(make_rows(self, &operands[i], length, true));
    TRY(has_values ? sort_pairs(self, &segmented_pair_sort_task, count, operands, order, wants_keys,
                                results)
                   : sort_keys(self, operands, order, results));
    for (int i = 0; i <= wants_keys; i++) layout_remove_axis(&results[i].layout, 0);
    return KILN_OK;
}

kiln_array kiln_segmented_sort(kiln_scope *scope, kiln_array keys, kiln_array offsets,
                               kiln_order order) {
    call self;
    array_view operands[2], results[2];
    if (!call_begin(&self, scope, "segmented_sort", 2, (kiln_array[]){keys, offsets}, operands))
        return NO_ARRAY;
    return call_end(&self, build_segmented_sort(&self, 2, operands, order, false, results),
                    results);
}

void kiln_segmented_sort_by_key(kiln_scope *scope, kiln_array keys, kiln_array values,
                                kiln_array offsets, kiln_order order, kiln_array *sorted_keys,
                                kiln_array *sorted_values) {
    call self;
    array_view operands[3], results[2];
    kiln_array *const handles[] = {sorted_values, sorted_keys};
    if (call_begin_many(&self, scope, "segmented_sort_by_key", 3,
                        (kiln_array[]){keys, values, offsets}, operands, 2, handles))
        call_end_many(&self,
                      build_segmented_sort(&self, 3, operands, order, sorted_keys != NULL, results),
                      2, results, handles);
}

static kiln_status fold_segments(call *self, op_id combine, array_view *operands,
                                 kiln_dtype accumulator, const layout *segments) {
    sort_parameters parameters = {.combine = combine, .is_empty = operands->layout.shape[0] == 0};
    if (parameters.is_empty)
        TRY(call_fill(self, 0, accumulator, &(layout){.rank = 1, .shape = {1}}, operands));
    int64_t length = operands->layout.shape[0];
    TRY(make_rows(self, operands, length, true));
    work cost = {.bytes = (double)(length * dtype_size(view_type(operands)) +
                                   2 * segments->shape[0] * dtype_size(accumulator)),
                 .operations = (double)(length + 128 * segments->shape[0]), /* a call for each */
                 .parallelism = (double)length / 16,
                 .launches = 1 + (64 - __builtin_clzll(length)) / 4,
                 .fp64 = dtype_needs_fp64(accumulator)};
    task_request request = {&segmented_fold_task,        cost,
                            TASK_PARAMETERS(parameters), .operand_count = 2,
                            .operands = operands,        .results = {{accumulator, segments}}};
    return call_task(self, &request, operands);
}

/* A plain reduction, which is never computed, checks the type and says what the result's is. */
static kiln_status build_segmented_fold(call *self, op_id combine, array_view *operands) {
    TRY(prepare_offsets(self, operands, &operands[1]));
    array_view plain = *operands;
    TRY(build_fold(self, combine, &plain, (axis_set){0}));
    kiln_dtype dtype = view_type(&plain);
    layout segments = {.rank = 1, .shape = {operands[1].layout.shape[0] - 1}};
    if (segments.shape[0] == 0) {
        TRY(check_unused_offsets(self, operands[1], operands->layout.shape[0]));
        return call_blank(self, dtype, &segments, operands);
    }
    if (dtype == KILN_F16) TRY(build_cast(self, operands, KILN_F32));
    TRY(fold_segments(self, combine, operands, dtype_widen_half(dtype_in_kernels(dtype)),
                      &segments));
    return build_cast(self, operands, dtype);
}

static kiln_array segmented_fold(kiln_scope *scope, const char *name, op_id combine,
                                 kiln_array values, kiln_array offsets) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, name, 2, (kiln_array[]){values, offsets}, operands))
        return NO_ARRAY;
    return call_end(&self, build_segmented_fold(&self, combine, operands), operands);
}

kiln_array kiln_segmented_sum(kiln_scope *scope, kiln_array values, kiln_array offsets) {
    return segmented_fold(scope, "segmented_sum", OP_add, values, offsets);
}

kiln_array kiln_segmented_prod(kiln_scope *scope, kiln_array values, kiln_array offsets) {
    return segmented_fold(scope, "segmented_prod", OP_mul, values, offsets);
}

kiln_array kiln_segmented_min(kiln_scope *scope, kiln_array values, kiln_array offsets) {
    return segmented_fold(scope, "segmented_min", OP_minimum, values, offsets);
}

kiln_array kiln_segmented_max(kiln_scope *scope, kiln_array values, kiln_array offsets) {
    return segmented_fold(scope, "segmented_max", OP_maximum, values, offsets);
}
