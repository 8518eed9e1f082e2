/* What the matmul kernels share. The host defines T, the float type, and WIDTH, the lanes of a
 * vector. */
#include "cl/linalg/grid.h"

/* Unlike fma, a contraction is not emulated where it is missing, and unlike mad it stays accurate.
 */
#pragma OPENCL FP_CONTRACT ON

#define NATIVE_f32 float
#define NATIVE_f64 double
typedef JOIN(TRAIT(NATIVE), WIDTH) vector_type;
#define load_vector(source) JOIN(vload, WIDTH)(0, source)
#define store_vector(target, values) JOIN(vstore, WIDTH)(values, 0, target)

typedef union {
    vector_type whole;
    T lanes[WIDTH];
} pack;

#define UNROLLED _Pragma("unroll")

/* Where a layer's operands start, and its depth. */
typedef struct {
    i64 left, right, result, depth;
} layer;

INLINE layer layer_at(const product_grid *grid, i64 index) {
    i64 cut = grid->cuts > 1 ? index / grid->count : 0, level = cut * grid->cut_depth;
    layer self = {grid->left_offset + level * grid->left_depth_step,
                  grid->right_offset + level * grid->right_depth_step,
                  grid->result_offset + index * grid->rows * grid->columns,
                  min(grid->cut_depth, grid->depth - level)};
    batch_locate(&grid->batch, index - cut * grid->count, &self.left, &self.right);
    return self;
}

__kernel void add_cuts(__global const T *partial, __global T *result, i64 offset, i64 count,
                       i64 cuts) {
    i64 index = get_global_id(0);
    if (index >= count) return;
    T sum = 0;
    for (i64 cut = 0; cut < cuts; cut++) sum += partial[cut * count + index];
    result[offset + index] = sum;
}
