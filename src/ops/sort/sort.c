/* Sorting along an axis: sort, argsort, sort_by_key and top_k. */
#include "src/ops/sort/lines.h"
#include <inttypes.h>

/* Measured: a larger share of a row, or any of a shorter one, is found as fast by sorting it all.
 */
enum { TOP_SHARE = 8, SHORTEST_FILTERED = 48 };

kiln_status check_keys(const array_view *keys, kiln_order order) {
    if (dtype_is(view_type(keys), TYPES_COMPLEX))
        return FAIL(KILN_ERROR_TYPE, "%s numbers have no order", dtype_name(view_type(keys)));
    if (order != KILN_ASCENDING && order != KILN_DESCENDING)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not an order", (int)order);
    return KILN_OK;
}

kiln_status match_values(array_view *values, const array_view *keys) {
    if (layout_broadcast(&values->layout, keys->layout.rank, keys->layout.shape)) return KILN_OK;
    return FAIL(KILN_ERROR_SHAPE, "values of shape %s do not match keys of shape %s",
                SHAPE_TEXT(&values->layout), SHAPE_TEXT(&keys->layout));
}

kiln_status make_rows(call *self, array_view *array, int64_t length, bool packed) {
    TRY(call_reshape(self, array, KILN_SHAPE(layout_count(&array->layout) / length, length)));
    return call_require(self, array, view_type(array), !packed);
}

kiln_status sort_rows(call *self, array_view *rows, kiln_order order) {
    const int64_t *shape = rows->layout.shape;
    if (shape[1] == 1) return KILN_OK;
    sort_parameters parameters = {.descending = order == KILN_DESCENDING};
    task_request request = {&sort_task,
                            sort_work(shape[0], shape[1], view_type(rows)),
                            TASK_PARAMETERS(parameters),
                            .operand_count = 1,
                            .operands = rows,
                            .results = {{view_type(rows), &rows->layout}}};
    return call_task(self, &request, rows);
}

kiln_status sort_pairs(call *self, const task_kind *kind, int count, const array_view *operands,
                       kiln_order order, bool wants_keys, array_view *results) {
    layout rows = operands->layout;
    sort_parameters parameters = {.descending = order == KILN_DESCENDING};
    task_request request = {kind,
                            sort_work(rows.shape[0], rows.shape[1], KILN_I64),
                            TASK_PARAMETERS(parameters),
                            .operand_count = count,
                            .operands = operands,
                            .results = {{count > 1 ? view_type(&operands[1]) : KILN_I64, &rows},
                                        {view_type(operands), wants_keys ? &rows : NULL}}};
    return call_task(self, &request, results);
}

/* Makes `axis` a position, which for KILN_ALL_AXES takes flattening the arrays, and moves it last.
 */
static kiln_status bring_last(call *self, int count, array_view *arrays, int *axis) {
    int64_t size = layout_count(&arrays->layout);
    if (*axis == KILN_ALL_AXES) {
        for (int i = 0; i < count; i++) TRY(call_reshape(self, &arrays[i], 1, &size));
        *axis = 0;
    }
    TRY(layout_resolve_axis(&arrays->layout, axis));
    for (int i = 0; i < count; i++)
        for (int at = *axis; at < arrays[i].layout.rank - 1; at++)
            layout_swap_axes(&arrays[i].layout, at, at + 1);
    return KILN_OK;
}

/* Undoes make_rows, which started from the shape `lines`, and then bring_last. */
static kiln_status put_back(call *self, array_view *array, const layout *lines, int axis) {
    TRY(call_reshape(self, array, lines->rank, lines->shape));
    for (int at = lines->rank - 1; at > axis; at--) layout_swap_axes(&array->layout, at - 1, at);
    return KILN_OK;
}

static kiln_status build_sort(call *self, array_view *keys, int axis, kiln_order order) {
    TRY(check_keys(keys, order));
    TRY(bring_last(self, 1, keys, &axis));
    layout lines = keys->layout;
    if (layout_count(&lines) > 0) {
        TRY(make_rows(self, keys, lines.shape[lines.rank - 1], false));
        TRY(sort_rows(self, keys, order));
    }
    return put_back(self, keys, &lines, axis);
}

kiln_array kiln_sort(kiln_scope *scope, kiln_array array, int axis, kiln_order order) {
    call self;
    array_view keys;
    if (!call_begin(&self, scope, "sort", 1, &array, &keys)) return NO_ARRAY;
    return call_end(&self, build_sort(&self, &keys, axis, order), &keys);
}

/* A stable sort along an axis. Its results are the values or the places, and then the keys. */
typedef struct pair_request {
    int operand_count, axis;
    kiln_order order;
    bool wants_keys;
    const int64_t *kept; /* of each line; NULL for all */
} pair_request;

static kiln_status find_top(call *self, const array_view *rows, int64_t kept, kiln_order order,
                            array_view *results) {
    layout top;
    layout_pack(&top, KILN_SHAPE(rows->layout.shape[0], kept));
    double count = (double)layout_count(&rows->layout);
    sort_parameters parameters = {.descending = order == KILN_DESCENDING};
    work cost = sort_work(top.shape[0], TOP_SHARE * kept, KILN_I64);
    cost.bytes += count * (double)dtype_size(view_type(rows));
    cost.operations += count * (double)dtype_size(view_type(rows));
    cost.parallelism = count / 8;
    task_request request = {&top_k_task,
                            cost,
                            TASK_PARAMETERS(parameters),
                            .operand_count = 1,
                            .operands = rows,
                            .results = {{KILN_I64, &top}, {view_type(rows), &top}}};
    return call_task(self, &request, results);
}

static kiln_status sort_pair_rows(call *self, const pair_request *job, array_view *operands,
                                  int64_t length, array_view *results) {
    for (int i = 0; i < job->operand_count; i++) TRY(make_rows(self, &operands[i], length, true));
    if (job->kept && *job->kept * TOP_SHARE <= length && length >= SHORTEST_FILTERED)
        return find_top(self, operands, *job->kept, job->order, results);
    TRY(sort_pairs(self, &pair_sort_task, job->operand_count, operands, job->order, job->wants_keys,
                   results));
    for (int i = 0; job->kept && i <= job->wants_keys; i++) results[i].layout.shape[1] = *job->kept;
    return KILN_OK;
}

static kiln_status build_pair_sort(call *self, pair_request job, array_view *operands,
                                   array_view *results) {
    TRY(check_keys(operands, job.order));
    if (job.operand_count > 1) TRY(match_values(&operands[1], operands));
    TRY(bring_last(self, job.operand_count, operands, &job.axis));
    layout lines = operands->layout;
    int64_t length = lines.shape[lines.rank - 1];
    if (job.kept && (*job.kept < 0 || *job.kept > length))
        return FAIL(KILN_ERROR_ARGUMENT, "cannot take %" PRId64 " of %" PRId64 " elements",
                    *job.kept, length);
    if (job.kept) lines.shape[lines.rank - 1] = *job.kept;
    if (layout_count(&lines) > 0) {
        TRY(sort_pair_rows(self, &job, operands, length, results));
    } else {
        TRY(call_blank(self, job.operand_count > 1 ? view_type(&operands[1]) : KILN_I64, &lines,
                       &results[0]));
        TRY(call_blank(self, view_type(operands), &lines, &results[1]));
    }
    for (int i = 0; i <= job.wants_keys; i++) TRY(put_back(self, &results[i], &lines, job.axis));
    return KILN_OK;
}

static void pair_sort(kiln_scope *scope, const char *name, pair_request job,
                      const kiln_array *arrays, kiln_array *keys, kiln_array *values) {
    call self;
    array_view operands[2], results[2];
    kiln_array *const handles[] = {values, keys};
    job.wants_keys = keys != NULL;
    if (call_begin_many(&self, scope, name, job.operand_count, arrays, operands, 2, handles))
        call_end_many(&self, build_pair_sort(&self, job, operands, results), 2, results, handles);
}

kiln_array kiln_argsort(kiln_scope *scope, kiln_array array, int axis, kiln_order order) {
    kiln_array indices;
    pair_sort(scope, "argsort", (pair_request){1, axis, order}, &array, NULL, &indices);
    return indices;
}

void kiln_sort_by_key(kiln_scope *scope, kiln_array keys, kiln_array values, int axis,
                      kiln_order order, kiln_array *sorted_keys, kiln_array *sorted_values) {
    pair_sort(scope, "sort_by_key", (pair_request){2, axis, order}, (kiln_array[]){keys, values},
              sorted_keys, sorted_values);
}

void kiln_top_k(kiln_scope *scope, kiln_array array, int64_t k, int axis, kiln_order order,
                kiln_array *values, kiln_array *indices) {
    pair_sort(scope, "top_k", (pair_request){1, axis, order, .kept = &k}, &array, values, indices);
}
