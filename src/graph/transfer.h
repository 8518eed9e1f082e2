/* Arrays in memory that is not Kiln's. Everything here needs the context's lock. */
#ifndef SRC_GRAPH_TRANSFER_H
#define SRC_GRAPH_TRANSFER_H

#include "src/graph/call.h"
#include "src/graph/context.h"

/* Checks a shape and the caller's strides, which may be NULL, and makes their layout. */
kiln_status describe_memory(kiln_dtype dtype, int rank, const int64_t *shape,
                            const int64_t *byte_strides, layout *view);

/* Errors: strides that make two elements one. */
kiln_status check_distinct(const layout *view);

/* As kiln_borrow, until `lender` ends. */
kiln_status call_borrow(call *self, kiln_scope *lender, const void *data, kiln_dtype dtype,
                        int rank, const int64_t *shape, const int64_t *byte_strides,
                        array_view *result);

/* Notes that a computed node's memory, known by this range, is the caller's until `lender` ends. */
void loan_begin(kiln_scope *lender, node *borrower, interval range);

/* Gives their own copies to the nodes that borrow any of it. */
kiln_status loans_detach_within(kiln_context *context, interval range);

/* Computes an array and brings it to a device. The memory lasts while the lock is held or it is
 * pinned. */
kiln_status call_fetch(call *self, const array_view *array, int index, operand *result);

#endif
