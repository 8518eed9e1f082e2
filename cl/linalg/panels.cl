/* Matrix products for devices that run a group as a loop on one core, where barriers push sums out
 * of registers. A group is one item, which makes `option` rows of a panel of VECTORS vectors in
 * one layer. It copies PANEL_DEPTH steps of the right factor to local memory, padded with zeros,
 * and passes strips of STRIP_ROWS rows of the left factor over them. Steps may be anything.
 *
 * An element is within depth x epsilon / 2 x sum |left| |right|, to first order. */
#include "cl/linalg/layer.h"

#define EACH_VECTOR UNROLLED for (int j = 0; j < VECTORS; j++)
#define EACH_ROW UNROLLED for (int i = 0; i < STRIP_ROWS; i++)

INLINE void copy_panel(const product_grid *grid, __local vector_type *panel,
                       __global const element *right, int steps, i64 columns) {
    for (int step = 0; step < steps; step++, right += grid->right_depth_step) {
        EACH_VECTOR {
            vector_type line = load_live(right, j * WIDTH, columns, grid->right_column_step);
            panel[step * VECTORS + j] = CONJUGATE(vector_type, line, grid->conjugates_right);
        }
    }
}

/* Rows beyond the last repeat it, and are not stored. */
INLINE void multiply_strip(const layer *at, const product_grid *grid,
                           __local const vector_type *panel, int steps, i64 row, i64 end,
                           i64 column) {
    __global const element *left = at->left;
    vector_type sums[STRIP_ROWS][VECTORS];
    i64 starts[STRIP_ROWS];
    EACH_ROW {
        starts[i] = min(row + i, end - 1) * grid->left_row_step;
        EACH_VECTOR sums[i][j] = 0;
    }
    for (int step = 0; step < steps; step++, left += grid->left_depth_step) {
        EACH_ROW EACH_VECTOR {
            ADD_PRODUCT(vector_type, sums[i][j], left[starts[i]], panel[step * VECTORS + j]);
        }
    }
    EACH_ROW if (row + i < end) {
        EACH_VECTOR store_sums(at, grid, row + i, column + j * WIDTH, sums[i][j]);
    }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void panels(PRODUCT_PARAMETERS) {
    __local vector_type panel[PANEL_DEPTH * VECTORS];
    i64 row, column;
    FIND_LAYER(at, find_tile(&grid, option, VECTORS * WIDTH, &row, &column));
    i64 end = min(row + option, grid.rows);
    for (i64 level = 0; level < at.depth; level += PANEL_DEPTH) {
        int steps = (int)min(at.depth - level, (i64)PANEL_DEPTH);
        copy_panel(&grid, panel,
                   at.right + level * grid.right_depth_step + column * grid.right_column_step,
                   steps, grid.columns - column);
        for (i64 first = row; first < end; first += STRIP_ROWS)
            multiply_strip(&at, &grid, panel, steps, first, end, column);
        at.left += PANEL_DEPTH * grid.left_depth_step;
        at.addend = at.result;
        at.addend_row_step = grid.result_row_step;
        at.beta = 1;
    }
}
