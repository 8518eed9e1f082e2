/* Plain sums of rows, for box filters. Nothing is subtracted, so a sum of n terms is within n / 2
 * ulps of the sum of their sizes. */
#include "cpu/kernels/filter/kernels.h"
#include "cpu/kernels/simd.h"

#define EACH_VECTOR _Pragma("GCC unroll 4") for (int v = 0; v < PUT_VECTORS; v++)

#define TEMPLATE "cpu/kernels/filter/box_of_type.h"
#define REAL_TYPES_ONLY
#include "src/core/each_type.h"

#define INTEGER_ENTRY(type) [DTYPE_##type] = {accumulate_##type, add_##type},
const box_table ISA_SYMBOL(filter_box) = {{[KILN_F32] = {accumulate_f32, add_f32, slide_f32},
                                           [KILN_F64] = {accumulate_f64, add_f64, slide_f64},
                                           EACH_INTEGER_TYPE(INTEGER_ENTRY)}};
