/* searchsorted, digitize and isin. */
#include "src/ops/indexing/tables.h"

#include "src/ops/elementwise.h"
#include <kiln/kiln.h>

enum { OPERATIONS_PER_LEVEL = 12 };

kiln_status require_ordered(const array_view *array) {
    if (dtype_is(view_type(array), TYPES_ORDERED)) return KILN_OK;
    return FAIL(KILN_ERROR_TYPE, "does not take %s input", dtype_name(view_type(array)));
}

/* The few types that tables have, one of which holds any other's values. */
static kiln_dtype table_type(kiln_dtype dtype) {
    if (dtype_is(dtype, TYPES_FLOAT)) return dtype_working_float(dtype);
    return dtype == KILN_U32 ? KILN_I64 : dtype_size(dtype) < 4 ? KILN_I32 : dtype;
}

kiln_status prepare_lookup(call *self, array_view *samples, array_view *table) {
    TRY(require_ordered(samples));
    TRY(require_ordered(table));
    if (table->layout.rank != 1)
        return FAIL(KILN_ERROR_SHAPE, "searches a vector, not shape %s",
                    SHAPE_TEXT(&table->layout));
    kiln_dtype common;
    TRY(elementwise_type(OP_equal, 2, (array_view[]){*samples, *table}, &common));
    /* A plain number is rounded to the other operand's type first, as in a comparison. */
    if (samples->node->op == OP_constant) TRY(call_cast(self, samples, common));
    if (table->node->op == OP_constant) TRY(call_cast(self, table, common));
    kiln_dtype dtype = table_type(common);
    if (view_type(samples) == KILN_F16) TRY(call_cast(self, samples, dtype));
    TRY(call_require(self, samples, view_type(samples), 0));
    return call_require(self, table, dtype, 0);
}

work lookup_work(const array_view *samples, const array_view *table, int64_t result_bytes) {
    int64_t levels = 64 - __builtin_clzll(table->layout.shape[0]);
    work cost =
        pass_work(layout_count(&samples->layout), dtype_size(view_type(samples)) + result_bytes,
                  levels * OPERATIONS_PER_LEVEL);
    cost.fp64 = view_type(table) == KILN_F64;
    return cost;
}

/* The operands are the samples and the table. */
static kiln_status build_lookup(call *self, const task_kind *kind, search_mode mode,
                                array_view *operands) {
    TRY(prepare_lookup(self, &operands[0], &operands[1]));
    kiln_dtype dtype = mode == SEARCH_MEMBER ? KILN_BOOL : KILN_I64;
    const layout *shape = &operands[0].layout;
    if (layout_count(shape) == 0 || operands[1].layout.shape[0] == 0)
        return call_fill(self, 0, dtype, shape, operands);
    task_request request = {kind,
                            lookup_work(&operands[0], &operands[1], dtype_size(dtype)),
                            TASK_PARAMETERS(mode),
                            .operand_count = 2,
                            .operands = operands,
                            .results = {{dtype, shape}}};
    return call_task(self, &request, operands);
}

static kiln_array look_up(kiln_scope *scope, const char *name, const task_kind *kind,
                          search_mode mode, kiln_array samples, kiln_array table) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, name, 2, (kiln_array[]){samples, table}, operands))
        return NO_ARRAY;
    return call_end(&self, build_lookup(&self, kind, mode, operands), operands);
}

kiln_array kiln_searchsorted(kiln_scope *scope, kiln_array sorted, kiln_array values,
                             kiln_search_side side) {
    if (side == KILN_SEARCH_LEFT || side == KILN_SEARCH_RIGHT)
        return look_up(scope, "searchsorted", &search_task,
                       side == KILN_SEARCH_LEFT ? SEARCH_LEFT : SEARCH_RIGHT, values, sorted);
    call self;
    if (call_begin(&self, scope, "searchsorted", 0, NULL, NULL))
        call_finish(&self, FAIL(KILN_ERROR_ARGUMENT, "%d is not a side", (int)side));
    return NO_ARRAY;
}

kiln_array kiln_digitize(kiln_scope *scope, kiln_array x, kiln_array edges, bool right) {
    return look_up(scope, "digitize", &digitize_task, right ? SEARCH_LEFT : SEARCH_RIGHT, x, edges);
}

kiln_array kiln_isin(kiln_scope *scope, kiln_array x, kiln_array members) {
    call self;
    array_view table;
    if (!call_begin(&self, scope, "isin", 1, &members, &table) ||
        call_finish(&self, require_ordered(&table)) != KILN_OK)
        return NO_ARRAY;
    kiln_array sorted = kiln_sort(scope, members, KILN_ALL_AXES, KILN_ASCENDING);
    kiln_array result = look_up(scope, "isin", &search_task, SEARCH_MEMBER, x, sorted);
    kiln_drop(scope, sorted);
    return result;
}
