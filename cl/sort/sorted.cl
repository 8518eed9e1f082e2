/* What is read off sorted rows: quantiles, and the runs of equal keys. A group takes a chunk of
 * RUN_CHUNK keys, and each of its items a stretch of those. */
#include "cl/common/sort_quantile.h"
#include "cl/sort/group_scan.h"

#define STRETCH (RUN_CHUNK / GROUP_SIZE)

#if KEY_BYTES < 16
/* An item takes a row. The rows are packed. */
GROUP_KERNEL pick_quantiles(__global const T *sorted, i64 rows, i64 length, key_rule rule,
                            u64 fraction, int skips_nan, __global T *below, i64 below_start,
                            __global T *above, i64 above_start, __global i64 *weights,
                            i64 weights_start) {
    i64 row = get_global_id(0), numbers = rule.infinity ? 0 : length;
    if (row >= rows) return;
    sorted += row * length;
    for (i64 most = length; numbers < most;) {
        i64 probe = (numbers + most) >> 1;
        bool is_nan = (sorted[probe] & rule.negative_flip) > rule.infinity;
        numbers = is_nan ? numbers : probe + 1;
        most = is_nan ? probe : most;
    }
    quantile_place place = place_quantile(fraction, length, numbers, skips_nan);
    below[below_start + row] = sorted[place.below];
    above[above_start + row] = sorted[place.above];
    weights[weights_start + row] = place.weight;
}
#endif

INLINE bool starts_run(__global const T *sorted, i64 place, key_rule rule) {
    return place == 0 ||
           key_is_less(to_tie_key(sorted[place - 1], rule), to_tie_key(sorted[place], rule));
}

/* How many runs start in the chunk before the item's stretch, and in all of it. */
INLINE uint runs_before(__local uint *room, __global const T *sorted, i64 length, key_rule rule,
                        uint *total) {
    i64 first = (i64)get_global_id(0) * STRETCH;
    uint count = 0;
    for (i64 place = first; place < min(first + STRETCH, length); place++)
        count += starts_run(sorted, place, rule);
    return scan_group(room, count, total);
}

GROUP_KERNEL count_runs(__global const T *sorted, i64 sorted_start, i64 length, key_rule rule,
                        __global i64 *totals, i64 totals_start) {
    __local uint room[SCAN_ROOM];
    uint total;
    runs_before(room, sorted + sorted_start, length, rule, &total);
    if (get_local_id(0) == 0) totals[totals_start + get_group_id(0)] = total;
}

/* One group makes the counts cumulative. */
GROUP_KERNEL scan_runs(__global i64 *totals, i64 totals_start, i64 chunks) {
    __local uint room[SCAN_ROOM];
    totals += totals_start;
    for (i64 first = 0, before = 0; first < chunks; first += GROUP_SIZE) {
        i64 chunk = first + get_local_id(0);
        uint count = chunk < chunks ? totals[chunk] : 0, total;
        count += scan_group(room, count, &total);
        if (chunk < chunks) totals[chunk] = before + count;
        before += total;
    }
}

/* Writes the first `outputs` of the task's four. */
GROUP_KERNEL list_runs(__global const T *sorted, i64 sorted_start, i64 length, key_rule rule,
                       __global const i64 *totals, i64 totals_start, __global const i64 *order,
                       i64 order_start, __global T *values, i64 values_start, __global i64 *starts,
                       i64 starts_start, __global i64 *firsts, i64 firsts_start,
                       __global i64 *inverse, i64 inverse_start, int outputs) {
    __local uint room[SCAN_ROOM];
    uint total;
    sorted += sorted_start;
    i64 first = (i64)get_global_id(0) * STRETCH, chunk = get_group_id(0);
    i64 run = runs_before(room, sorted, length, rule, &total);
    if (chunk > 0) run += totals[totals_start + chunk - 1];
    for (i64 place = first; place < min(first + STRETCH, length); place++) {
        if (starts_run(sorted, place, rule)) {
            values[values_start + run] = sorted[place];
            starts[starts_start + run] = place;
            if (outputs > 2) firsts[firsts_start + run] = order[order_start + place];
            run++;
        }
        if (outputs > 3) inverse[inverse_start + order[order_start + place]] = run - 1;
        if (place == length - 1) starts[starts_start + run] = length;
    }
}
