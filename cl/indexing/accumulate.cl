/* Scatters that add, with no atomics, so that floats repeat bit for bit. A key holds an index's
 * target above the index's number. Once the keys are sorted, the item at the start of each target's
 * run adds up the run in order. A chunk of keys that lies within one run is summed beforehand, so n
 * values for one target take at most 2 CHUNK + n / CHUNK steps, and as many roundings.
 *
 * `space` has the axes along which the index changes. Each of its elements stands for
 * `shared_count` more, along the axes of `shared`, and neighbouring items take those. */
#include "cl/indexing/picks.h"

#define SUM_PARAMETERS                                                                          \
    pick_space space, pick_space shared, i64 shared_count, __global const u64 *keys, i64 count, \
        int pick_bits, __global const T *dense, i64 dense_origin, __global T *chunk_sums

/* An index out of range gets the target `nowhere`. */
__kernel void make_keys(PICK_PARAMETERS, i64 count, int pick_bits, i64 nowhere,
                        __global u64 *keys) {
    i64 pick = get_global_id(0);
    if (pick >= count) return;
    pick_place at = origin;
    u64 target = aim(&at, &space, pick, indices, wide, origin.index, fault) ? at.array : nowhere;
    keys[pick] = target << pick_bits | pick;
}

INLINE i64 value_position(const pick_space *space, u64 key, int pick_bits) {
    pick_place at = {0, 0, 0};
    pick_locate(&at, space, 0, key & ((1UL << pick_bits) - 1));
    return at.dense;
}

__kernel void sum_chunks(SUM_PARAMETERS) {
    i64 item = get_global_id(0), chunk = pick_divide(item, shared_count), first = chunk * CHUNK;
    if (first + CHUNK > count || keys[first] >> pick_bits != keys[first + CHUNK - 1] >> pick_bits)
        return;
    pick_place at = {0, 0, dense_origin};
    pick_locate(&at, &shared, 0, item - chunk * shared_count);
    T sum = dense[at.dense + value_position(&space, keys[first], pick_bits)];
    for (int i = 1; i < CHUNK; i++)
        sum = TYPED(accumulate)(
            sum, dense[at.dense + value_position(&space, keys[first + i], pick_bits)]);
    chunk_sums[item] = sum;
}

__kernel void sum_runs(SUM_PARAMETERS, i64 nowhere, __global T *array) {
    i64 item = get_global_id(0), next = pick_divide(item, shared_count);
    if (next >= count) return;
    i64 lane = item - next * shared_count;
    u64 target = keys[next] >> pick_bits;
    if (target == nowhere || (next > 0 && keys[next - 1] >> pick_bits == target)) return;
    pick_place at = {target, 0, dense_origin};
    pick_locate(&at, &shared, 0, lane);
    T sum = array[at.array];
    while (next < count && keys[next] >> pick_bits == target) {
        bool whole = next % CHUNK == 0 && next + CHUNK <= count &&
                     keys[next + CHUNK - 1] >> pick_bits == target;
        __global const T *term =
            whole ? chunk_sums + next / CHUNK * shared_count + lane
                  : dense + at.dense + value_position(&space, keys[next], pick_bits);
        sum = TYPED(accumulate)(sum, *term);
        next += whole ? CHUNK : 1;
    }
    array[at.array] = sum;
}
