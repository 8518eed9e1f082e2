/* Gathers, and scatters in which the last value wins. T is an unsigned type of the elements' size.
 * Neighbouring items take neighbouring elements of the dense array. */
#include "cl/indexing/picks.h"

/* For a scatter, `winners` is what `claim` left, unless no two elements have one target. */
__kernel void move(PICK_PARAMETERS, __global T *array, __global T *dense, i64 count, int writes,
                   __global const u32 *winners, __global const u32 *slots) {
    i64 item = get_global_id(0);
    if (item >= count) return;
    pick_place at = origin;
    if (!aim(&at, &space, item, indices, wide, origin.index, fault)) return;
    i64 pick = at.index - origin.index;
    if (!writes)
        dense[at.dense] = array[at.array];
    else if (!winners || winners[slots[pick]] == pick + 1)
        array[at.array] = dense[at.dense];
}

/* Finds each index's target, and clears the hash table, which has at least twice as many slots. */
__kernel void list_targets(PICK_PARAMETERS, i64 count, __global i64 *targets, __global u32 *winners,
                           i64 slot_count) {
    i64 pick = get_global_id(0);
    if (pick >= count) return;
    for (i64 slot = pick; slot < slot_count; slot += count) winners[slot] = 0;
    pick_place at = origin;
    targets[pick] = aim(&at, &space, pick, indices, wide, origin.index, fault) ? at.array : -1;
}

/* Gives each target a slot, by linear probing, which ends up holding the number of its last index
 * plus 1. Which slot it gets varies from run to run, but the winner does not. No item waits. */
__kernel void claim(i64 count, __global const i64 *targets, volatile __global u32 *winners,
                    int slot_bits, __global u32 *slots) {
    i64 pick = get_global_id(0);
    if (pick >= count) return;
    i64 target = targets[pick];
    u32 slot = (u32)((u64)target * 0x9e3779b97f4a7c15UL >> (64 - slot_bits));
    /* Nothing is used after the loop, because Mesa loses values when items leave one early. */
    for (bool searches = true; searches; slot = (slot + 1) & (HIGHEST_u32 >> (32 - slot_bits))) {
        u32 holder = atomic_cmpxchg(&winners[slot], 0, (u32)pick + 1);
        searches = holder != 0 && targets[holder - 1] != target;
        if (searches) continue;
        if (holder != 0 && holder <= pick) atomic_max(&winners[slot], (u32)pick + 1);
        slots[pick] = slot;
    }
}

__kernel void locate(__global const void *coordinates, i64 offset, int wide, int width, i64 count,
                     coordinate_rule rule, __global void *out, int narrows,
                     volatile __global u32 *fault) {
    i64 row = get_global_id(0), total = coordinate_start(&rule);
    if (row >= count) return;
    for (int axis = 0; axis < PICK_RANK; axis++)
        if (axis < width &&
            !coordinate_add(&total, &rule.axes[axis],
                            index_at(coordinates, offset + row * width + axis, wide)))
            fault_report(fault, row * width + axis);
    position_store(out, row, total, narrows);
}
