/* Sums of taps down columns and across rows. Going down, each vector of pixels is converted once
 * for the DOWN_ROWS sums that it lies under. Each sum takes its n taps in order, so its error is at
 * most n / 2 ulps of the sum of the terms' sizes. */
#include "cpu/kernels/filter/kernels.h"
#include "cpu/kernels/image/intrinsics.h"

/* Eight sums in progress hide the latency of two multiply-add units. */
enum { DOWN_VECTORS = 2, ACROSS_VECTORS = 8 };

#define UNROLLED _Pragma("GCC unroll 8")

#define TEMPLATE "cpu/kernels/filter/taps_of_type.h"
#define REAL_TYPES_ONLY
#include "src/core/each_type.h"

#define ENTRY(type) [DTYPE_##type] = {down_##type, across_##type},
const tap_table ISA_SYMBOL(filter_taps) = {{EACH_REAL_TYPE(ENTRY)}};
