/* What the kernels of gathers and scatters share. */
#ifndef CL_INDEXING_PICKS_H
#define CL_INDEXING_PICKS_H

#include "cl/common/fault.h"
#include "cl/common/picks.h"

#define PICK_PARAMETERS                                                          \
    pick_space space, pick_place origin, __global const void *indices, int wide, \
        volatile __global u32 *fault

/* Moves to element `number` and follows its index. False, after a fault, if it is out of range. */
INLINE bool aim(pick_place *at, const pick_space *space, i64 number, __global const void *indices,
                bool wide, i64 first_index, volatile __global u32 *fault) {
    pick_locate(at, space, 0, number);
    u64 index = index_at(indices, at->index, wide);
    if (!index_resolve(&index, space->limit)) {
        fault_report(fault, at->index - first_index);
        return false;
    }
    at->array += (i64)index * space->step;
    return true;
}

#endif
