/* Segmented reductions of INPUT values by COMBINE, in type T. A tree that ignores the segments is
 * built first: each level has the totals of the whole blocks of FAN in the one below. An item then
 * climbs it for one segment, and takes at each level what lies outside whole blocks at the two
 * ends. So no item takes more than 2 FAN steps a level at any length, the order is fixed by the
 * offsets, and the rounding error grows with the log of the length. */
#include "cl/common/fault.h"
#include "cl/common/sort_segments.h"

#include "cl/common/scalar.h"

#if T_IS_INTEGER
#define WIDEN(value) (T)(value)
#else
#define WIDEN(value) (value)
#endif
#define IDENTITY JOIN(JOIN(COMBINE, _identity_), T)()
#define combine JOIN(JOIN(COMBINE, _), T)

/* The levels lie one after another in `tree`. `below` is negative for the lowest. */
__kernel void fold_blocks(__global const INPUT *values, i64 values_start, __global T *tree,
                          i64 below, i64 level, i64 blocks) {
    i64 block = get_global_id(0);
    if (block >= blocks) return;
    T total = IDENTITY;
    for (i64 i = block * FAN; i < (block + 1) * FAN; i++)
        total = combine(total, below < 0 ? WIDEN(values[values_start + i]) : tree[below + i]);
    tree[level + block] = total;
}

/* Takes the ends of [begin, end), and leaves those as the whole blocks between them. */
#define TAKE_ENDS(level)                                                                  \
    {                                                                                     \
        T ends = IDENTITY;                                                                \
        while (begin < end && begin % FAN) ends = combine(ends, WIDEN((level)[begin++])); \
        while (begin < end && end % FAN) ends = combine(ends, WIDEN((level)[--end]));     \
        total = combine(total, ends);                                                     \
        begin /= FAN;                                                                     \
        end /= FAN;                                                                       \
    }

__kernel void fold_segments(__global const INPUT *values, i64 values_start, __global const T *tree,
                            __global const void *offsets, segment_list list, __global T *results,
                            i64 results_start, volatile __global u32 *fault) {
    i64 segment = get_global_id(0);
    if (segment >= list.count) return;
    bool begins_badly = offset_is_bad(offsets, list, segment);
    if (begins_badly || offset_is_bad(offsets, list, segment + 1)) {
        fault_report(fault, segment + !begins_badly);
        return;
    }
    u64 begin = segment_start(offsets, list, segment),
        end = segment_start(offsets, list, segment + 1);
    T total = IDENTITY;
    TAKE_ENDS(values + values_start)
    for (i64 size = list.key_count / FAN; begin < end; tree += size, size /= FAN) TAKE_ENDS(tree)
    results[results_start + segment] = total;
}
