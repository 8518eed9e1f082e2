/* What every public op does around its own logic:
 *
 *     call op;
 *     array_view x;
 *     if (!call_begin(&op, scope, "name", 1, &array, &x)) return NO_ARRAY;
 *     return call_end(&op, build(&op, &x), &x);
 *
 * In between, the lock is held and values need no retaining or releasing. */
#ifndef SRC_GRAPH_CALL_H
#define SRC_GRAPH_CALL_H

#include "src/graph/node.h"

#define NO_ARRAY ((kiln_array){0, 0})

typedef struct call {
    kiln_scope *scope;
    const char *name;
    node *new_nodes;
} call;

/* Looks up the operands. False if the scope has failed, now or earlier. */
bool call_begin(call *self, kiln_scope *scope, const char *name, int count,
                const kiln_array *arrays, array_view *values);

/* Returns a handle to `result`, or makes the failure stick. */
kiln_array call_end(call *self, kiln_status status, const array_view *result);

/* Ends a call that makes no array. */
kiln_status call_finish(call *self, kiln_status status);

/* Adds a node with a valid shape, and sets `result` to the whole of it. `result` may be one of the
 * operands. */
kiln_status call_node(call *self, op_id op, kiln_dtype dtype, const layout *shape, int count,
                      const array_view *operands, array_view *result);

/* These replace `array` with a pending result. A cast to its own type gives a packed copy. */
kiln_status call_cast(call *self, array_view *array, kiln_dtype dtype);

/* Copies it unless it has that type and is packed from `first_packed_axis` on. */
kiln_status call_require(call *self, array_view *array, kiln_dtype dtype, int first_packed_axis);

/* To a valid shape of the same count; copies if it must. */
kiln_status call_reshape(call *self, array_view *array, int rank, const int64_t *shape);

/* A rank-0 number that takes its type from its consumer. */
kiln_status call_constant(call *self, constant number, array_view *result);

/* An array of one type and shape, filled with an integer. */
kiln_status call_fill(call *self, int64_t number, kiln_dtype dtype, const layout *shape,
                      array_view *result);

#endif
