/* Matrix products for devices that run a group as a loop on one core, where barriers push sums out
 * of registers. A group is one item, which makes `tile_rows` rows of a panel of VECTORS vectors in
 * one layer. It copies PANEL_DEPTH steps of the right factor to local memory, padded with zeros,
 * and passes strips of STRIP_ROWS rows of the left factor over them. Steps may be anything.
 *
 * An element is within depth x epsilon / 2 x sum |left| |right|, to first order. */
#include "cl/linalg/layer.h"

#define EACH_VECTOR UNROLLED for (int j = 0; j < VECTORS; j++)
#define EACH_ROW UNROLLED for (int i = 0; i < STRIP_ROWS; i++)

INLINE void copy_panel(const product_grid *grid, __local vector_type *panel,
                       __global const T *right, int steps, i64 columns) {
    for (int step = 0; step < steps; step++, right += grid->right_depth_step) {
        EACH_VECTOR {
            panel[step * VECTORS + j] =
                load_live(right, j * WIDTH, columns, grid->right_column_step);
        }
    }
}

/* Rows beyond the last repeat it, and are not stored. */
INLINE void multiply_strip(const product_grid *grid, __global const T *left,
                           __local const vector_type *panel, __global T *result, int steps,
                           i64 rows, i64 columns, bool accumulates) {
    vector_type sums[STRIP_ROWS][VECTORS];
    i64 starts[STRIP_ROWS];
    EACH_ROW {
        starts[i] = min((i64)i, rows - 1) * grid->left_row_step;
        EACH_VECTOR sums[i][j] = 0;
    }
    for (int step = 0; step < steps; step++, left += grid->left_depth_step) {
        EACH_ROW EACH_VECTOR sums[i][j] += left[starts[i]] * panel[step * VECTORS + j];
    }
    EACH_ROW if (i < rows) {
        __global T *line = result + i * grid->columns;
        EACH_VECTOR {
            if (accumulates) sums[i][j] += load_live(line, j * WIDTH, columns, 1);
            store_live(line, j * WIDTH, columns, sums[i][j]);
        }
    }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
panels(product_grid grid, __global const T *left, __global const T *right, __global T *result,
       int tile_rows) {
    __local vector_type panel[PANEL_DEPTH * VECTORS];
    i64 row, column;
    layer at;
    find_tile(&at, &grid, tile_rows, VECTORS * WIDTH, &row, &column);
    i64 end = min(row + tile_rows, grid.rows), columns = grid.columns - column;
    for (i64 level = 0; level < at.depth; level += PANEL_DEPTH) {
        int steps = (int)min(at.depth - level, (i64)PANEL_DEPTH);
        copy_panel(&grid, panel,
                   right + at.right + level * grid.right_depth_step +
                       column * grid.right_column_step,
                   steps, columns);
        for (i64 first = row; first < end; first += STRIP_ROWS)
            multiply_strip(
                &grid, left + at.left + first * grid.left_row_step + level * grid.left_depth_step,
                panel, result + at.result + first * grid.columns + column, steps, end - first,
                columns, level > 0);
    }
}
