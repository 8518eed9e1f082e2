#include "src/graph/call.h"

#include "src/graph/evaluate.h"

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
    *self = (call){scope, name, NULL};
    if (scope_enter(scope) != KILN_OK) return false;
    kiln_status status = find_values(scope, count, arrays, values);
    if (status != KILN_OK) scope_leave(scope, name, status);
    return status == KILN_OK;
}

kiln_status call_finish(call *self, kiln_status status) {
    for (node *made = self->new_nodes, *next; made; made = next) {
        next = made->next;
        node_release(self->scope->context, made);
    }
    return scope_leave(self->scope, self->name, status);
}

kiln_array call_end(call *self, kiln_status status, const array_view *result) {
    kiln_array handle = NO_ARRAY;
    call_finish(self, status == KILN_OK ? handle_create(self->scope, result, &handle) : status);
    return handle;
}

kiln_status call_node(call *self, op_id op, kiln_dtype dtype, const layout *shape, int count,
                      const array_view *operands, array_view *result) {
    node *made = node_create(self->scope->context, op, dtype, shape->rank, shape->shape);
    if (!made) return OUT_OF_MEMORY();
    made->next = self->new_nodes;
    self->new_nodes = made;
    for (int i = 0; i < count; i++) node_add_operand(made, &operands[i]);
    result->node = made;
    result->layout = made->layout;
    return KILN_OK;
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
