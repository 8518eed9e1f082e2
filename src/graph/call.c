#include "src/graph/call.h"

#include "src/graph/evaluate.h"
#include "src/graph/plan.h"
#include <string.h>

static kiln_status find_values(kiln_scope *scope, int count, const kiln_array *arrays,
                               array_view *values) {
    for (int i = 0; i < count;) {
        slot *entry;
        TRY(handle_find(scope->context, arrays[i], &entry));
        if (node_is_overgrown(scope->context, entry->value.node)) {
            TRY(evaluate(scope, entry->value.node));
            i = 0; /* the lock was let go, so earlier handles may be gone */
        } else {
            values[i++] = entry->value;
        }
    }
    return KILN_OK;
}

bool call_begin(call *self, kiln_scope *scope, const char *name, int count,
                const kiln_array *arrays, array_view *values) {
    self->scope = scope;
    self->name = name;
    self->status = KILN_OK;
    self->new_nodes = NULL;
    self->operand_count = count;
    self->holds_operands = false;
    if (scope_enter(scope) != KILN_OK) return false;
    kiln_status status = find_values(scope, count, arrays, values);
    if (status != KILN_OK) scope_leave(scope, name, status);
    for (int i = 0; i < count && status == KILN_OK; i++) self->operands[i] = values[i].node;
    return status == KILN_OK;
}

void call_hold_operands(call *self) {
    for (int i = 0; i < self->operand_count && !self->holds_operands; i++)
        node_retain(self->operands[i]);
    self->holds_operands = true;
}

kiln_status call_find(call *self, kiln_array array, array_view *value) {
    call_hold_operands(self);
    return find_values(self->scope, 1, &array, value);
}

kiln_status call_finish(call *self, kiln_status status) {
    if (self->status != KILN_OK) status = self->status;
    for (int i = 0; self->holds_operands && i < self->operand_count; i++)
        node_release(self->scope->context, self->operands[i]);
    for (node *made = self->new_nodes, *next; made; made = next) {
        next = made->next;
        node_release(self->scope->context, made);
    }
    return scope_leave(self->scope, self->name, status);
}

kiln_array call_end(call *self, kiln_status status, const array_view *result) {
    kiln_array handle = NO_ARRAY;
    bool built = status == KILN_OK && self->status == KILN_OK;
    call_finish(self, built ? handle_create(self->scope, result, &handle) : status);
    return handle;
}

void call_clear_handles(int count, kiln_array *const *handles) {
    for (int i = 0; i < count; i++)
        if (handles[i]) *handles[i] = NO_ARRAY;
}

bool call_begin_many(call *self, kiln_scope *scope, const char *name, int count,
                     const kiln_array *arrays, array_view *values, int result_count,
                     kiln_array *const *handles) {
    bool begun = call_begin(self, scope, name, count, arrays, values);
    if (!begun) call_clear_handles(result_count, handles);
    return begun;
}

void call_end_many(call *self, kiln_status status, int count, const array_view *results,
                   kiln_array *const *handles) {
    for (int i = 0; i < count && status == KILN_OK && self->status == KILN_OK; i++)
        if (handles[i]) status = handle_create(self->scope, &results[i], handles[i]);
    if (call_finish(self, status) != KILN_OK) call_clear_handles(count, handles);
}

kiln_status call_node(call *self, op_id op, kiln_dtype dtype, const layout *shape, int count,
                      const array_view *operands, array_view *result) {
    node *made = node_create(self->scope->context, op, dtype, shape->rank, shape->shape);
    if (!made) return OUT_OF_MEMORY();
    made->caller = self->name;
    made->next = self->new_nodes;
    self->new_nodes = made;
    for (int i = 0; i < count; i++) {
        node_add_operand(made, &operands[i]);
        const kiln_plan *plan = plan_recording(self->scope->context, operands[i].node);
        if (plan && made->recording && made->recording != plan->serial)
            return FAIL(KILN_ERROR_ARGUMENT, "the operands belong to two recordings");
        if (plan) made->recording = plan->serial;
    }
    result->node = made;
    result->layout = made->layout;
    return KILN_OK;
}

static kiln_status add_results(call *self, const task_request *request, array_view source,
                               array_view *results) {
    node *bundle = source.node;
    for (int i = 0; i < MAX_RESULTS && request->results[i].shape; i++) {
        const layout *shape = request->results[i].shape;
        bundle->results[i] = node_create(self->scope->context, OP_data, request->results[i].dtype,
                                         shape->rank, shape->shape);
        if (!bundle->results[i]) return OUT_OF_MEMORY();
        bundle->result_count++;
    }
    for (int i = 0; i < bundle->result_count; i++) {
        const node *held = bundle->results[i];
        TRY(call_node(self, OP_result, held->dtype, &held->layout, 1, &source, &results[i]));
        results[i].node->parameters.result_index = i;
    }
    return KILN_OK;
}

kiln_status call_task(call *self, const task_request *request, array_view *results) {
    static const layout scalar;
    bool several = request->results[1].shape != NULL;
    array_view made;
    TRY(call_node(self, OP_structured, request->results[0].dtype,
                  several ? &scalar : request->results[0].shape, request->operand_count,
                  request->operands, &made));
    made.node->kind = request->kind;

    made.node->work = request->work;
    made.node->modifies = request->modifies;
    if (request->parameters)
        memcpy(made.node->parameters.structured, request->parameters, request->parameter_bytes);
    if (several) return add_results(self, request, made, results);
    *results = made;
    return KILN_OK;
}

kiln_status call_blank(call *self, kiln_dtype dtype, const layout *shape, array_view *result) {
    TRY(call_node(self, OP_blank, dtype, shape, 0, NULL, result));
    node_complete(self->scope->context, result->node);
    return KILN_OK;
}

kiln_status call_update(call *self, array_view *array, const layout *part,
                        const array_view *value) {
    if (layout_count(part) == 0) return KILN_OK;
    array_view operands[2] = {{array->node, *part}, *value};
    TRY(call_node(self, OP_update, view_type(array), &array->node->layout, 2, operands, array));
    array->node->modifies = true;
    if (!node_is_overgrown(self->scope->context, array->node)) return KILN_OK;
    call_hold_operands(self);
    return evaluate(self->scope, array->node);
}

kiln_status call_cast(call *self, array_view *array, kiln_dtype dtype) {
    return call_node(self, OP_cast, dtype, &array->layout, 1, array, array);
}

kiln_status call_require(call *self, array_view *array, kiln_dtype dtype, int first_packed_axis) {
    bool ready =
        view_type(array) == dtype && layout_is_packed_from(&array->layout, first_packed_axis);
    return ready ? KILN_OK : call_cast(self, array, dtype);
}

kiln_status call_reshape(call *self, array_view *array, int rank, const int64_t *shape) {
    if (layout_reshape(&array->layout, rank, shape)) return KILN_OK;
    TRY(call_cast(self, array, view_type(array)));
    layout_pack(&array->layout, rank, shape);
    return KILN_OK;
}

kiln_status call_constant(call *self, constant number, array_view *result) {
    static const layout scalar;
    if (number.is_integer) number.real = (double)number.integer;
    TRY(call_node(self, OP_constant, number.is_integer ? KILN_I64 : KILN_F32, &scalar, 0, NULL,
                  result));
    result->node->parameters.constant = number;
    return KILN_OK;
}

kiln_status call_fill(call *self, int64_t number, kiln_dtype dtype, const layout *shape,
                      array_view *result) {
    array_view filler;
    TRY(call_constant(self, (constant){.is_integer = true, .integer = number}, &filler));
    layout_broadcast(&filler.layout, shape->rank, shape->shape);
    return call_node(self, OP_cast, dtype, shape, 1, &filler, result);
}
