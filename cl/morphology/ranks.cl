/* Exact medians of any window: a group is the team of median_ranks.h for one tile. */
#define TEAM_MEMORY __local
#define TEAM_BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#include "cl/common/median_ranks.h"

__kernel void median_ranks(__global const T *input, __global T *output, median_plan plan,
                           i64 first_tile, __global T *keys, __global u32 *places,
                           __global u32 *spare, __local u32 *counts) {
    i64 own = (i64)get_group_id(0) * plan.room;
    median_team team = {(i32)get_local_id(0), (i32)get_local_size(0), counts, places + own,
                        spare + own};
    TYPED(filter_tile)(&plan, &team, first_tile + (i64)get_group_id(0), input, output, keys + own);
}
