/* Matrix products too small or too thin for tiles: a team of 2^option neighbouring items makes
 * each element as a dot product. Teams of one suit factors that are contiguous along the result's
 * rows, and larger teams those that are contiguous along the depth; either way neighbours read
 * neighbouring memory. Steps may be anything. GROUP_SIZE is a power of two.
 *
 * An element is within depth x epsilon / 2 x sum |left| |right|, to first order. */
#include "cl/linalg/layer.h"
#include "cl/linalg/team.h"

INLINE vector_type add_lane_products(vector_type sums, vector_type a, vector_type b) {
#if PARTS == 2
    vector_type real = a, imaginary = a;
    real.odd = a.even;
    imaginary.even = a.odd;
    return imaginary * times_i_vector_type(b) + (real * b + sums);
#else
    return a * b + sums;
#endif
}

/* One member's share of the terms. */
INLINE element dot_share(const product_grid *grid, __global const element *left,
                         __global const element *right, i64 depth, int member, int team) {
    element sum = 0;
    i64 done = 0;
    if (grid->left_depth_step == 1 && grid->right_depth_step == 1 && depth >= WIDTH) {
        pack sums = {0};
        done = depth / WIDTH * WIDTH;
        for (i64 i = member * WIDTH; i < done; i += team * WIDTH)
            sums.whole = add_lane_products(
                sums.whole, load_vector(left + i),
                CONJUGATE(vector_type, load_vector(right + i), grid->conjugates_right));
        UNROLLED for (int lane = 0; lane < WIDTH; lane++) sum += sums.lanes[lane];
    }
    for (i64 i = done + member; i < depth; i += team) {
        element term =
            CONJUGATE(element, right[i * grid->right_depth_step], grid->conjugates_right);
        ADD_PRODUCT(element, sum, left[i * grid->left_depth_step], term);
    }
    return sum;
}

GROUP_KERNEL dots(PRODUCT_PARAMETERS) {
    int team = 1 << option, member = get_local_id(0) & (team - 1);
    i64 position = get_global_id(0) >> option;
    bool live = position < grid.cuts * grid.count * grid.rows * grid.columns;
    i64 line = position / grid.columns, index = line / grid.rows;
    i64 row = line - index * grid.rows, column = position - line * grid.columns;
    FIND_LAYER(at, live ? index : 0);
    element sum = 0;
    if (live)
        sum = dot_share(&grid, at.left + row * grid.left_row_step,
                        at.right + column * grid.right_column_step, at.depth, member, team);
    SUM_TEAM(element, sum, member, team)
    if (!live || member > 0) return;
    sum = alpha * CONJUGATE(element, sum, grid.conjugates_sums);
    if (at.beta != 0) sum += at.beta * at.addend[row * at.addend_row_step + column];
    at.result[row * grid.result_row_step + column] = sum;
}
