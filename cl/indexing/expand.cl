/* Tallies and expansions. A group takes a block of counts, which are bool if IS_MASK and else i64.
 * To expand, it scans them in local memory; its items then take neighbouring outputs and search the
 * scan for their sources, so stores coalesce however uneven the counts are. */
#include "cl/common/fault.h"
#include "cl/common/picks.h"

#if IS_MASK
typedef u8 stored_count;
typedef u32 block_count;
#define COUNT(stored) ((stored)&1)
#else
typedef i64 stored_count;
typedef i64 block_count;
#define COUNT(stored) clamp(stored, 0L, TOO_MANY)
#endif

#define STRIP (TALLY_BLOCK / GROUP_SIZE)

/* The sum of the values of this item and those before it; `sums` ends up holding every item's. */
INLINE i64 scan_items(__local i64 *sums, i64 value) {
    int item = get_local_id(0);
    sums[item] = value;
    for (int reach = 1; reach < GROUP_SIZE; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item >= reach) value += sums[item - reach];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[item] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

__kernel void total_blocks(__global const stored_count *counts, i64 offset, i64 length,
                           __global i64 *totals, volatile __global u32 *fault) {
    __local i64 sums[GROUP_SIZE];
    i64 first = (i64)get_group_id(0) * TALLY_BLOCK, end = min(first + TALLY_BLOCK, length);
    block_count sum = 0;
    for (i64 i = first + get_local_id(0); i < end; i += GROUP_SIZE) {
        stored_count count = counts[offset + i];
        if (!IS_MASK && (i64)count < 0) fault_report(fault, i);
        sum += COUNT(count);
    }
    i64 total = scan_items(sums, sum);
    if (get_local_id(0) == GROUP_SIZE - 1) totals[get_group_id(0) + 1] = min(total, TOO_MANY);
}

/* One group, in which each item has a stretch of the totals. */
__kernel void scan_totals(__global i64 *totals, i64 blocks) {
    __local i64 sums[GROUP_SIZE];
    i64 stretch = (blocks + GROUP_SIZE - 1) / GROUP_SIZE, first = 1 + get_local_id(0) * stretch;
    i64 end = min(first + stretch, blocks + 1), own = 0;
    for (i64 i = first; i < end; i++) own = min(own + totals[i], TOO_MANY);
    i64 total = scan_items(sums, own) - own;
    for (i64 i = first; i < end; i++) totals[i] = total = min(total + totals[i], TOO_MANY);
    if (get_local_id(0) == 0) totals[0] = 0;
}

INLINE void store_coordinates(__global i64 *out, i64 pitch, const position_shape *space,
                              i64 position) {
#pragma unroll
    for (int axis = PICK_RANK - 1; axis > 0; axis--) {
        if (axis >= space->rank) continue;
        i64 rest = pick_divide(position, space->sizes[axis]);
        out[axis * pitch] = position - rest * space->sizes[axis];
        position = rest;
    }
    *out = position;
}

/* Without values, `out` gets i64 coordinates, in rows that lie `pitch` apart. */
__kernel void expand(__global const stored_count *counts, i64 offset, i64 length,
                     __global const i64 *totals, __global const T *values, i64 value_offset,
                     __global T *out, position_shape space, i64 pitch) {
    __local i64 sums[GROUP_SIZE];
    __local block_count ends[TALLY_BLOCK];
    int item = get_local_id(0);
    i64 first = (i64)get_group_id(0) * TALLY_BLOCK;
    for (int i = item; i < TALLY_BLOCK; i += GROUP_SIZE)
        ends[i] = first + i < length ? COUNT(counts[offset + first + i]) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    block_count own = 0;
    for (int i = item * STRIP; i < (item + 1) * STRIP; i++) ends[i] = own += ends[i];
    block_count before = scan_items(sums, own) - own;
    for (int i = item * STRIP; i < (item + 1) * STRIP; i++) ends[i] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
    i64 start = totals[get_group_id(0)];
    for (block_count made = item; made < ends[TALLY_BLOCK - 1]; made += GROUP_SIZE) {
        int source = 0;
        for (int step = TALLY_BLOCK / 2; step > 0; step /= 2)
            source += ends[source + step - 1] <= made ? step : 0;
        if (values)
            out[start + made] = values[value_offset + first + source];
        else
            store_coordinates((__global i64 *)out + start + made, pitch, &space, first + source);
    }
}
