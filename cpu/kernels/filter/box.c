/* Plain sums of rows, for box filters. Nothing is subtracted, so a sum of n terms is within n / 2
 * ulps of the sum of their sizes. */
#include "cpu/kernels/filter/kernels.h"
#include "cpu/kernels/simd.h"

enum { VECTORS = 4 };

#define EACH_VECTOR _Pragma("GCC unroll 4") for (int v = 0; v < VECTORS; v++)

#define T f32
#include "cpu/kernels/filter/box_of_type.h"
#undef T
#define T f64
#include "cpu/kernels/filter/box_of_type.h"

const box_table ISA_SYMBOL(filter_box) = {
    {[KILN_F32] = {add_f32, slide_f32}, [KILN_F64] = {add_f64, slide_f64}}};
