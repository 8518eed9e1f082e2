/* The blends of a linear resize, for every type of pixel. */
#include "cpu/kernels/image/kernels.h"
#include "cpu/kernels/simd.h"

#define TEMPLATE "cpu/kernels/image/linear_of_type.h"
#define REAL_TYPES_ONLY
#include "src/core/each_type.h"

#define ENTRY(type) [DTYPE_##type] = {blend_columns_##type, blend_rows_##type, average_##type},
const linear_table ISA_SYMBOL(image_linear) = {{EACH_REAL_TYPE(ENTRY)}};
