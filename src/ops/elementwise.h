/* What the files of the elementwise family share. */
#ifndef SRC_OPS_ELEMENTWISE_H
#define SRC_OPS_ELEMENTWISE_H

#include "src/ops/compose.h"

kiln_status elementwise_refuse(kiln_dtype dtype);

/* The type that a map would convert these operands to. */
kiln_status elementwise_type(op_id op, int count, const array_view *operands, kiln_dtype *result);

/* A map on operands converted to `dtype`. The result replaces the first operand. */
kiln_status elementwise_node(call *self, op_id op, kiln_dtype dtype, array_view *operands);

#endif
