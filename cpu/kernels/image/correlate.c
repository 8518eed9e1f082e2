/* Direct correlation of padded rows. A block of BLOCK_ROWS by VECTORS sums stays in registers,
 * and each vector loaded serves every row of the block that it lies under. Each sum takes its n
 * taps in row-major order, so its error is at most n / 2 ulps of the sum of the terms' sizes. */
#include "cpu/kernels/image/intrinsics.h"
#include "cpu/kernels/image/kernels.h"

/* The sums take three quarters of the registers, and a tap for each of their rows most of the rest.
 */
enum { VECTORS = 4, BLOCK_ROWS = VECTOR_REGISTERS * 3 / 4 / VECTORS };

#define UNROLLED _Pragma("GCC unroll 6")

#define T f32
#include "cpu/kernels/image/correlate_of_type.h"
#undef T
#define T f64
#include "cpu/kernels/image/correlate_of_type.h"

const correlate_table ISA_SYMBOL(image_correlate) = {
    {[KILN_F32] = correlate_f32, [KILN_F64] = correlate_f64}};
