/* Sorts the best `kept` keys of each list to its front, by merging runs and cutting each to that
 * length. An item makes ITEM_KEYS adjacent keys of a merge, from where a binary search puts it.
 * Launches are sized for the longest possible list, and do nothing where a list is shorter. */
#include "cl/features/lists.h"

#define TILE_KEYS (GROUP_SIZE * ITEM_KEYS)

GROUP_KERNEL clear_counts(__global u32 *counts, i64 lists) {
    if (get_global_id(0) < lists) counts[get_global_id(0)] = 0;
}

INLINE void sort_first_run(__global i64 *keys, i64 count) {
    i64 held[FIRST_RUN];
    UNROLL_FULLY
    for (int i = 0; i < FIRST_RUN; i++) held[i] = i < count ? keys[i] : HIGHEST_i64;
    UNROLL_FULLY
    for (int round = 0; round < FIRST_RUN; round++) {
        UNROLL_FULLY
        for (int i = round % 2; i + 1 < FIRST_RUN; i += 2) {
            i64 a = held[i], b = held[i + 1];
            held[i] = a < b ? a : b;
            held[i + 1] = a < b ? b : a;
        }
    }
    UNROLL_FULLY
    for (int i = 0; i < FIRST_RUN; i++)
        if (i < count) keys[i] = held[i];
}

/* Makes places [start, start + ITEM_KEYS) of the runs that are twice as long, or up to one's end.
 */
INLINE void merge(__global i64 *target, const __global i64 *source, i64 count, i64 kept, i64 run,
                  i64 start) {
    i64 base = start & -(2 * run), longest = min(run, kept);
    const __global i64 *left = source + base, *right = left + run;
    u32 lefts = min(count - base, longest), rights = clamp(count - base - run, 0L, longest);
    u32 rank = start - base, end = min(min(rank + ITEM_KEYS, lefts + rights), (u32)kept);
    if (rank >= end) return;
    u32 a = rank > rights ? rank - rights : 0;
    for (u32 most = min(rank, lefts); a < most;) {
        u32 middle = a + (most - a) / 2;
        bool taken = left[middle] < right[rank - 1 - middle];
        a = taken ? middle + 1 : a;
        most = taken ? most : middle;
    }
    for (; rank < end; rank++) {
        i64 first = a < lefts ? left[a] : HIGHEST_i64,
            second = rank - a < rights ? right[rank - a] : HIGHEST_i64;
        target[base + rank] = first < second ? first : second;
        a += first < second;
    }
}

/* Doubles runs from `shortest` until they are `longest`: within tiles, or else once. Each list has
 * `groups` groups. */
GROUP_KERNEL sort_lists(LIST_PARAMETERS, u32 groups, i64 shortest, i64 longest) {
    u32 list = get_group_id(0) / groups;
    i64 count = counts[list], kept = levels[list % level_count].kept, first = LIST_START((i64)list);
    i64 begin = (i64)(get_group_id(0) % groups) * TILE_KEYS + get_local_id(0) * ITEM_KEYS;
    i64 stride = (i64)groups * TILE_KEYS;
    for (i64 own = begin; shortest < FIRST_RUN && own < count; own += stride)
        for (i64 i = own; i < min(own + ITEM_KEYS, count); i += FIRST_RUN)
            sort_first_run(even_keys + first + i, count - i);
    for (i64 run = max(shortest, (i64)FIRST_RUN); run < min(longest, count); run *= 2) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        bool odd = lies_odd(run);
        for (i64 own = begin; own < count; own += stride)
            for (i64 i = own; i < min(own + ITEM_KEYS, count); i += 2 * run)
                merge((odd ? even_keys : odd_keys) + first, (odd ? odd_keys : even_keys) + first,
                      count, kept, run, i);
    }
}

/* FAST's results, from one list for each image. Each has `groups` groups. */
GROUP_KERNEL write_corners(LIST_PARAMETERS, u32 groups, __global i32 *points, i64 points_offset,
                           __global f32 *scores, i64 scores_offset, __global i64 *used,
                           i64 used_offset) {
    i64 image = get_group_id(0) / groups, count = min(counts[image], (u32)levels->kept),
        rows = levels->quota;
    const __global i64 *keys = SORTED_LIST(image);
    i32 shift = levels->shift;
    i64 first = (i64)(get_group_id(0) % groups) * TILE_KEYS + get_local_id(0);
    if (first == 0) used[used_offset + image] = count;
    for (i64 i = first; i < min(first + TILE_KEYS, rows); i += GROUP_SIZE) {
        i64 key = i < count ? keys[i] : corner_key(0, 0), row = image * rows + i;
        vstore2((int2)(key_x(key, shift), key_y(key, shift)), row, points + points_offset);
        scores[scores_offset + row] = key_score(key);
    }
}
