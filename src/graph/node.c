#include "src/graph/node.h"

#include "src/graph/context.h"
#include <stdlib.h>

/* Bytes that only a pending graph keeps alive. It may always hold two of its largest arrays. */
#define HELD_BYTES_LIMIT ((size_t)(64 * MIB))

enum { MOST_FREE_NODES = 1024 };

node *node_create(kiln_context *context, op_id op, kiln_dtype dtype, int rank,
                  const int64_t *shape) {
    node *self = context->free_nodes;
    if (self) {
        context->free_nodes = self->next;
        context->free_node_count--;
    } else if (!(self = malloc(sizeof *self))) {
        return NULL;
    }
    self->op = op;
    self->dtype = self->operand_type = dtype;
    self->references = 1;
    self->handles = self->times_computed = self->operand_count = self->result_count = 0;
    self->kept = self->modifies = self->surveyed = false;
    self->caller = "";
    self->farewell = NULL;
    self->kind = NULL;
    self->folded_length = self->scanned_axis = 0;
    self->pending_count = op != OP_constant;
    self->held_bytes = 0;
    self->mark = self->recording = 0;
    layout_pack(&self->layout, rank, shape);
    storage_init(&self->storage, layout_count(&self->layout) * dtype_size(dtype));
    self->state = self->storage.bytes > 0 ? NODE_PENDING : NODE_COMPUTED;
    list_init(&self->loan);
    return self;
}

int view_scanned_axis(const array_view *array) {
    const layout *whole = &array->node->layout, *view = &array->layout;
    if (!array->node->scanned_axis || !node_is_pending(array->node)) return 0;
    int scanned = whole->rank + array->node->scanned_axis;
    for (int axis = 0; axis < view->rank; axis++)
        if (view->shape[axis] == whole->shape[scanned] &&
            view->strides[axis] == whole->strides[scanned])
            return axis - view->rank;
    return 0;
}

void node_add_operand(node *self, const array_view *source) {
    if (!node_is_pending(self)) return;
    node *input = source->node;
    self->operands[self->operand_count++] = *source;
    node_retain(input);
    self->pending_count += node_is_pending(input) ? input->pending_count : 0;
    self->held_bytes += node_is_pending(input) ? input->held_bytes : input->storage.bytes;
    if (!node_is_pending(input) || !op_is_map(self->op)) return;
    if (input->folded_length) self->folded_length = input->folded_length;
    if (!self->scanned_axis) self->scanned_axis = view_scanned_axis(source);
}

static void release_operands(kiln_context *context, node *self) {
    while (self->operand_count > 0)
        node_release(context, self->operands[--self->operand_count].node);
}

void node_end_loan(kiln_context *context, node *self) {
    if (list_is_empty(&self->loan)) return;
    list_remove(&self->loan);
    interval_remove(&context->borrowed, &self->range);
}

void node_release(kiln_context *context, node *self) {
    if (--self->references > 0) return;
    release_operands(context, self);
    while (self->result_count > 0) node_release(context, self->results[--self->result_count]);
    node_end_loan(context, self);
    storage_clear(&context->machine.memory, &self->storage);
    if (self->farewell) {
        self->farewell->next = context->farewells;
        context->farewells = self->farewell;
    }
    if (context->free_node_count == MOST_FREE_NODES) {
        free(self);
        return;
    }
    self->next = context->free_nodes;
    context->free_nodes = self;
    context->free_node_count++;
}

void node_complete(kiln_context *context, node *self) {
    self->state = NODE_COMPUTED;
    release_operands(context, self);
}

typedef struct census {
    uint64_t mark;
    int pending_count;
    size_t held_bytes, orphan_bytes, largest_orphan;
} census;

static void take_census(census *total, node *self) {
    if (self->mark == total->mark || self->op == OP_constant) return;
    self->mark = total->mark;
    if (node_is_pending(self)) {
        total->pending_count++;
        for (int i = 0; i < self->operand_count; i++) take_census(total, self->operands[i].node);
        return;
    }
    size_t bytes = self->storage.bytes;
    total->held_bytes += bytes;
    if (self->handles > 0 || storage_is_callers(&self->storage)) return;
    total->orphan_bytes += bytes;
    if (bytes > total->largest_orphan) total->largest_orphan = bytes;
}

/* The bounds count shared nodes once for each path, so they only say when to count exactly. */
bool node_is_overgrown(kiln_context *context, node *self) {
    if (!node_is_pending(self) ||
        (self->pending_count < MAX_INSTRUCTIONS && self->held_bytes <= HELD_BYTES_LIMIT))
        return false;
    census total = {.mark = ++context->mark};
    take_census(&total, self);
    self->pending_count = total.pending_count;
    self->held_bytes = total.held_bytes;
    return total.pending_count >= MAX_INSTRUCTIONS ||
           (total.orphan_bytes > HELD_BYTES_LIMIT && total.orphan_bytes > 2 * total.largest_orphan);
}
