/* What the host tells a matmul kernel. */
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

#endif
