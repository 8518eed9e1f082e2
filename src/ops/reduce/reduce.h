/* What the reductions, the scans and their composites share. */
#ifndef SRC_OPS_REDUCE_REDUCE_H
#define SRC_OPS_REDUCE_REDUCE_H

#include "src/ops/compose.h"

/* The type in which values are combined. Errors: a type that `combine` does not take. */
kiln_status accumulator_type(op_id combine, kiln_dtype dtype, kiln_dtype *result);

/* The type of a mean. */
static inline kiln_dtype mean_type(kiln_dtype dtype) {
    return dtype_is(dtype, TYPES_BITS) ? KILN_F64 : dtype;
}

/* `number` in the place of each NaN. */
array_view compose_without_nan(call *self, array_view array, double number);

/* A scan with the flags of src/core/program.h, in the accumulator's type. */
array_view compose_scan(call *self, op_id combine, array_view array, int axis, unsigned flags);

typedef struct axis_op axis_op;

/* An operand that was left out has no node. The axes are always kept. */
typedef array_view axis_composer(call *self, const axis_op *op, const array_view *operands,
                                 axis_set axes);

/* An op along a set of axes. The composer gives `combine`, `variant` and `number` their meaning. */
struct axis_op {
    const char *name;
    axis_composer *compose;
    type_set types; /* of its first operand */
    op_id combine;
    bool variant;
    double number;
    bool keeps_shape; /* it is not a reduction */
};

/* The whole of a public function. Only the first `required` arrays must be given. */
kiln_array apply_axis_op(kiln_scope *scope, axis_op op, int required, int count,
                         const kiln_array *arrays, int axis);

#endif
