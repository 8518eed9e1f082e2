/* An op that treats its axes alike need not transpose anything. It takes the axes of a transposed
 * operand in the order in which they lie, and its result is a view that puts them back. */
#ifndef SRC_OPS_MEMORY_ORDER_H
#define SRC_OPS_MEMORY_ORDER_H

#include "src/graph/call.h"

typedef struct axis_order {
    int rank;                    /* 0 if nothing has moved */
    uint8_t axes[KILN_MAX_RANK]; /* where each came from */
} axis_order;

/* Broadcasts and reorders all the operands, if those that have the whole shape are all out of order
 * and one of them is among the first `leaders`. Operands with no node are left out. */
axis_order take_memory_order(int leaders, int count, array_view *operands);

/* Where an axis has gone. */
int moved_axis(const axis_order *order, int axis);

void restore_order(const axis_order *order, layout *view);

/* As call_end. */
static inline kiln_array call_end_in_order(call *self, kiln_status status, const axis_order *order,
                                           array_view *result) {
    if (order->rank && status == KILN_OK && self->status == KILN_OK)
        restore_order(order, &result->layout);
    return call_end(self, status, result);
}

#endif
