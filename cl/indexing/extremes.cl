/* The first largest key of each line. `lanes` items of a group share a piece of a line, and then
 * compare their candidates in a tree. Neighbouring items read neighbouring elements: they are the
 * lanes of a row, or else have neighbouring columns. Where lines are cut into several pieces, a
 * second launch takes the pieces' candidates as its rows. T is the keys' type. */
#include "cl/common/extreme_key.h"

/* As in host/opencl/indexing/extremes.c. */
typedef struct line_plan {
    i64 offset, outer_stride, stride, lines, inner, length, piece, lanes;
} line_plan;

__kernel void find_extremes(line_plan plan, extreme_rule rule, __global const T *values,
                            __global const candidate *earlier, __global candidate *partial,
                            __global i64 *out) {
    __local i64 keys[GROUP_SIZE], positions[GROUP_SIZE];
    int item = get_local_id(0), lanes = plan.lanes, group_lines = GROUP_SIZE / lanes;
    bool columns = plan.inner > 1;
    int lane = columns ? item / group_lines : item % lanes;
    i64 line = (i64)get_group_id(0) * group_lines + (columns ? item % group_lines : item / lanes);
    i64 piece = get_group_id(1), outer = columns ? line / plan.inner : line;
    i64 start = plan.offset + outer * plan.outer_stride + (line - outer * plan.inner);
    i64 end = line < plan.lines ? min((piece + 1) * plan.piece, plan.length) : 0;
    candidate best = {LOWEST_i64, HIGHEST_i64};
    for (i64 i = piece * plan.piece + lane; i < end; i += lanes) {
        candidate next;
        if (earlier)
            next = earlier[start + i];
        else
            next = (candidate){
                TYPED(extreme_key)(values[start + i * plan.stride], &rule, rule.infinity != 0), i};
        if (candidate_beats(next, best)) best = next;
    }
    for (int reach = lanes / 2; reach > 0; reach /= 2) {
        keys[item] = best.key;
        positions[item] = best.position;
        barrier(CLK_LOCAL_MEM_FENCE);
        int other = lane < reach ? item + reach * (columns ? group_lines : 1) : item;
        candidate next = {keys[other], positions[other]};
        if (candidate_beats(next, best)) best = next;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane > 0 || line >= plan.lines) return;
    if (partial)
        partial[line * get_num_groups(1) + piece] = best;
    else
        out[line] = candidate_result(best, &rule);
}
