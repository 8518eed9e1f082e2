/* What the host tells the kernels of products. */
#ifndef CL_LINALG_GRID_H
#define CL_LINALG_GRID_H

#include "cl/common/batch.h"

/* Offsets and steps count elements. The depth is cut into `cuts` parts of `cut_depth`, and each
 * part's sums go to a packed result of their own. A layer is one cut of one product. */
typedef struct product_grid {
    i64 rows, columns, depth, count, cuts, cut_depth;
    i64 left_offset, left_row_step, left_depth_step;
    i64 right_offset, right_depth_step, right_column_step;
    i64 result_offset, result_row_step, result_step;
    i64 addend_offset, addend_row_step, addend_step;
    i32 conjugates_right, conjugates_sums;
    batch_axes batch;
} product_grid;

/* Offsets and steps count an element's parts. */
typedef struct cross_operand {
    i64 offset, outer_step, component_step, inner_step;
} cross_operand;

/* Of arrays that are outer x 3 x inner. */
typedef struct cross_grid {
    i64 outer, inner;
    cross_operand left, right, result;
} cross_grid;

INLINE i64 cross_place(const cross_operand *self, i64 row, i64 column) {
    return self->offset + row * self->outer_step + column * self->inner_step;
}

#endif
