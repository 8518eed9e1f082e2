/* Matrix products too small or too thin for tiles: a team of 2^team_bits neighbouring items makes
 * each element as a dot product. Teams of one suit factors that are contiguous along the result's
 * rows, and larger teams those that are contiguous along the depth; either way neighbours read
 * neighbouring memory. Steps may be anything. GROUP_SIZE is a power of two.
 *
 * An element is within depth x epsilon / 2 x sum |left| |right|, to first order. */
#include "cl/linalg/layer.h"

/* One member's share of the terms. */
INLINE T dot_share(const product_grid *grid, __global const T *left, __global const T *right,
                   i64 depth, int member, int team) {
    T sum = 0;
    i64 done = 0;
    if (grid->left_depth_step == 1 && grid->right_depth_step == 1 && depth >= WIDTH) {
        pack sums = {0};
        done = depth / WIDTH * WIDTH;
        for (i64 i = member * WIDTH; i < done; i += team * WIDTH)
            sums.whole += load_vector(left + i) * load_vector(right + i);
        UNROLLED for (int lane = 0; lane < WIDTH; lane++) sum += sums.lanes[lane];
    }
    for (i64 i = done + member; i < depth; i += team)
        sum += left[i * grid->left_depth_step] * right[i * grid->right_depth_step];
    return sum;
}

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
dots(product_grid grid, __global const T *left, __global const T *right, __global T *result,
     int team_bits) {
    int item = get_local_id(0), team = 1 << team_bits, member = item & (team - 1);
    i64 element = get_global_id(0) >> team_bits;
    bool live = element < grid.cuts * grid.count * grid.rows * grid.columns;
    T sum = 0;
    if (live) {
        i64 line = element / grid.columns, index = line / grid.rows;
        layer at;
        find_layer(&at, &grid, index);
        at.left += (line - index * grid.rows) * grid.left_row_step;
        at.right += (element - line * grid.columns) * grid.right_column_step;
        sum = dot_share(&grid, left + at.left, right + at.right, at.depth, member, team);
    }
#if HAS_TEAMS
    __local T shares[GROUP_SIZE];
    for (int reach = team / 2; reach > 0; reach /= 2) {
        if (member >= reach && member < 2 * reach) shares[item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < reach) sum += shares[item + reach];
    }
#endif
    if (live && member == 0) result[grid.result_offset + element] = sum;
}
