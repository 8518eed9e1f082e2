/* Matrix products inside a call. */
#ifndef SRC_OPS_LINALG_MATMUL_H
#define SRC_OPS_LINALG_MATMUL_H

#include "src/ops/compose.h"

/* As kiln_matmul. The result replaces the first of the two operands. */
kiln_status build_matmul(call *self, array_view *operands);

/* The type that the operands promote to. Numbers take a type as they do in kiln_mul. */
kiln_status product_type(int count, const array_view *const *operands, kiln_dtype *result);

/* The type that kernels multiply it in: 4 bytes or wider. */
kiln_dtype product_working_type(kiln_dtype dtype);

#endif
