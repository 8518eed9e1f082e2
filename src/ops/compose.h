/* Builds composite ops out of maps and folds, inside a call. The compose_ functions return values,
 * so that they nest. After a failure, which the call keeps and call_end reports, they do nothing
 * and return a view with no node: check `self->status` before looking into a result. */
#ifndef SRC_OPS_COMPOSE_H
#define SRC_OPS_COMPOSE_H

#include "src/core/axes.h"
#include "src/graph/call.h"

/* With promotion and broadcasting, as the public op. The result replaces the first operand. */
kiln_status build_map(call *self, op_id op, array_view *operands);

/* As kiln_cast, which copies nothing if the type is right. */
kiln_status build_cast(call *self, array_view *array, kiln_dtype dtype);

/* Broadcasts the views to one shape. */
kiln_status broadcast_together(int count, array_view *operands);

/* As kiln_sum, prod, min or max: `combine` is OP_add, OP_mul, OP_minimum or OP_maximum. */
kiln_status build_fold(call *self, op_id combine, array_view *array, axis_set axes);

array_view compose_map(call *self, op_id op, const array_view *operands);
/* COMPOSE(self, add, a, b) */
#define COMPOSE(self, op, ...) compose_map(self, OP_##op, (array_view[MAX_OPERANDS]){__VA_ARGS__})

array_view compose_real(call *self, double number);
array_view compose_integer(call *self, int64_t number);
array_view compose_cast(call *self, array_view array, kiln_dtype dtype);
array_view compose_fold(call *self, op_id combine, array_view array, axis_set axes);

#endif
