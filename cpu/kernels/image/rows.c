/* Conversions of rows, for every type of pixel. */
#include "cpu/kernels/image/kernels.h"
#include "cpu/kernels/simd.h"

#define TEMPLATE "cpu/kernels/image/rows_of_type.h"
#define REAL_TYPES_ONLY
#include "src/core/each_type.h"

#define ENTRY(type) [DTYPE_##type] = {widen_##type, narrow_##type},
const row_table ISA_SYMBOL(image_rows) = {{EACH_REAL_TYPE(ENTRY)}};
