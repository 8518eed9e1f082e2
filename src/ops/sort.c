/* Sorting. Backends sort contiguous rows; another axis is first brought last by a fused copy. */
#include "src/core/sort.h"
#include "src/graph/call.h"
#include <kiln/sort.h>

enum {
    CACHED_LEVELS = 12, /* a row of 2^12 keys is sorted in cache or local memory, in one pass */
    /* For each byte of a key, fitted to the CPU path's times. */
    OPERATIONS_PER_LEVEL = 2,
    OPERATIONS_TO_COUNT = 16
};

/* A longer row takes another pass for each doubling, or at most one for each byte of the key. */
static work sort_work(const layout *rows, kiln_dtype dtype) {
    int64_t size = dtype_size(dtype), levels = 64 - __builtin_clzll(rows->shape[1] - 1);
    int64_t passes = clamp64(1 + levels - CACHED_LEVELS, 1, size);
    int64_t operations = (levels + 1) * OPERATIONS_PER_LEVEL;
    if (size <= 2) operations = min64(operations, size * OPERATIONS_TO_COUNT);
    if (dtype_is(dtype, TYPES_KEY)) operations *= 2; /* no vector compares these */
    double count = (double)layout_count(rows), bytes = count * (double)size;
    return (work){.bytes = 2 * bytes * (double)passes,
                  .operations = bytes * (double)operations,
                  .parallelism = count / 8,
                  .launches = levels > CACHED_LEVELS ? 3 * (int)passes : 1};
}

static kiln_status build_sort(call *self, array_view *array, int axis, kiln_order order) {
    kiln_dtype dtype = view_type(array);
    if (dtype_is(dtype, TYPES_COMPLEX))
        return FAIL(KILN_ERROR_TYPE, "%s numbers have no order", dtype_name(dtype));
    if (order != KILN_ASCENDING && order != KILN_DESCENDING)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not an order", (int)order);
    int64_t count = layout_count(&array->layout);
    if (axis == KILN_ALL_AXES) {
        TRY(call_reshape(self, array, 1, &count));
        axis = 0;
    }
    TRY(layout_resolve_axis(&array->layout, &axis));
    int64_t length = array->layout.shape[axis];
    if (count == 0 || length == 1) return KILN_OK;
    int last = array->layout.rank - 1;
    for (int i = axis; i < last; i++) layout_swap_axes(&array->layout, i, i + 1);
    layout moved = array->layout;
    TRY(call_require(self, array, dtype, last));
    TRY(call_reshape(self, array, KILN_SHAPE(count / length, length)));
    sort_parameters parameters = {order == KILN_DESCENDING};
    task_request request = {&sort_task,
                            sort_work(&array->layout, dtype),
                            TASK_PARAMETERS(parameters),
                            .operand_count = 1,
                            .operands = array,
                            .results = {{dtype, &array->layout}}};
    TRY(call_task(self, &request, array));
    layout_pack(&array->layout, moved.rank, moved.shape);
    for (int i = last; i > axis; i--) layout_swap_axes(&array->layout, i - 1, i);
    return KILN_OK;
}

kiln_array kiln_sort(kiln_scope *scope, kiln_array array, int axis, kiln_order order) {
    call self;
    array_view keys;
    if (!call_begin(&self, scope, "sort", 1, &array, &keys)) return NO_ARRAY;
    return call_end(&self, build_sort(&self, &keys, axis, order), &keys);
}
