/* An item makes one cross product. Each part is within 2 epsilons of the sum of its terms' sizes.
 */
#define PART T
#define UNROLLED _Pragma("unroll")
#include "cl/linalg/cross.h"

__kernel void cross_products(cross_grid grid, __global const T *left, __global const T *right,
                             __global T *result) {
    i64 index = get_global_id(0);
    if (index >= grid.outer * grid.inner) return;
    i64 row = grid.inner > 1 ? index / grid.inner : index, column = index - row * grid.inner;
    cross_one(left + cross_place(&grid.left, row, column), grid.left.component_step,
              right + cross_place(&grid.right, row, column), grid.right.component_step,
              result + cross_place(&grid.result, row, column), grid.result.component_step);
}
