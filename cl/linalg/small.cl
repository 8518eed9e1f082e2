/* Batches of small matrix products. A group takes `option` whole products, and an item ITEM_ROWS
 * rows of one vector of a result, so neighbours read neighbouring memory and the cache serves the
 * repeats. There are no barriers, and no 64-bit divisions for a batch of one axis. Steps may be
 * anything.
 *
 * An element is within depth x epsilon / 2 x sum |left| |right|, to first order. */
#include "cl/linalg/layer.h"

#define EACH_ROW UNROLLED for (int i = 0; i < ITEM_ROWS; i++)

/* Rows beyond the last repeat it, and are not stored. */
INLINE void multiply_rows(const layer *at, const product_grid *grid, int row, int column) {
    __global const element *left = at->left, *right = at->right;
    vector_type sums[ITEM_ROWS];
    EACH_ROW sums[i] = 0;
    for (int step = 0; step < (int)at->depth; step++) {
        vector_type line = load_live(right, column, grid->columns, grid->right_column_step);
        line = CONJUGATE(vector_type, line, grid->conjugates_right);
        EACH_ROW {
            element scale = left[min(row + i, (int)grid->rows - 1) * grid->left_row_step];
            ADD_PRODUCT(vector_type, sums[i], scale, line);
        }
        left += grid->left_depth_step;
        right += grid->right_depth_step;
    }
    EACH_ROW if (row + i < grid->rows) store_sums(at, grid, row + i, column, sums[i]);
}

GROUP_KERNEL small(PRODUCT_PARAMETERS) {
    uint across = ((uint)grid.columns + WIDTH - 1) / WIDTH;
    uint parts = ((uint)grid.rows + ITEM_ROWS - 1) / ITEM_ROWS * across;
    i64 first = (i64)get_group_id(0) * option;
    uint live = (uint)min(grid.count - first, (i64)option) * parts;
    for (uint item = get_local_id(0); item < live; item += GROUP_SIZE) {
        FIND_LAYER(at, first + item / parts);
        uint part = item % parts;
        multiply_rows(&at, &grid, part / across * ITEM_ROWS, part % across * WIDTH);
    }
}
