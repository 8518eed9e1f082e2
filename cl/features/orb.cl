/* ORB's pyramid, ranking and descriptors; cl/common/orb.h has the arithmetic. */
#include "cl/common/orb.h"
#include "cl/features/lists.h"

#if GROUP_SIZE > 1
/* An item makes SHRINK_ROWS of one column, so that a group reads and writes along rows. */
INLINE void shrink_tile(__global u8 *target, const __global u8 *source, const search_level *from,
                        const search_level *to, u64 down, u64 across, i32 top, i32 left) {
    i32 x = left + get_local_id(0);
    if (x >= to->width) return;
    u64 column = shrink_position(across, x);
    i32 first = shrink_first(column), second = shrink_second(column);
    for (i32 y = top; y < min(top + SHRINK_ROWS, to->height); y++) {
        u64 row = shrink_position(down, y);
        const __global u8 *upper = source + shrink_first(row) * from->pitch,
                          *lower = source + shrink_second(row) * from->pitch;
        target[y * to->pitch + x] = shrink_blend(
            shrink_blend(upper[first], lower[first], shrink_weight(row)),
            shrink_blend(upper[second], lower[second], shrink_weight(row)), shrink_weight(column));
    }
}
#else
/* A lone item has a processor's vectors, so it works in passes along each row. */
INLINE void shrink_tile(__global u8 *target, const __global u8 *source, const search_level *from,
                        const search_level *to, u64 down, u64 across, i32 top, i32 left) {
    i32 count = min(SHRINK_WIDTH, to->width - left),
        start = shrink_first(shrink_position(across, left));
    i32 span = shrink_second(shrink_position(across, left + count - 1)) + 1 - start;
    u8 blended[2 * SHRINK_WIDTH + 2], weights[SHRINK_WIDTH];
    u16 places[SHRINK_WIDTH];
    u8 pairs[2 * SHRINK_WIDTH];
    for (i32 x = 0; x < count; x++) {
        places[x] = shrink_first(shrink_position(across, left + x)) - start;
        weights[x] = shrink_weight(shrink_position(across, left + x));
    }
    blended[span] = 0;
    for (i32 y = top; y < min(top + SHRINK_ROWS, to->height); y++) {
        u64 row = shrink_position(down, y);
        const __global u8 *upper = source + shrink_first(row) * from->pitch + start,
                          *lower = source + shrink_second(row) * from->pitch + start;
        for (i32 x = 0; x < span; x++)
            blended[x] = shrink_blend(upper[x], lower[x], shrink_weight(row));
        for (i32 x = 0; x < count; x++) vstore2(vload2(0, blended + places[x]), x, pairs);
        for (i32 x = 0; x < count; x++)
            target[y * to->pitch + left + x] =
                shrink_blend(pairs[2 * x], pairs[2 * x + 1], weights[x]);
    }
}
#endif

GROUP_KERNEL shrink(const __global u8 *source, __global u8 *target, search_level from,
                    search_level to, u64 down, u64 across, u32 tiles_across, u32 tiles_down) {
    u32 group = get_group_id(0), band = group / tiles_across;
    i64 image = band / tiles_down;
    shrink_tile(target + to.offset + image * to.image_stride,
                source + (from.offset + image * from.image_stride), &from, &to, down, across,
                band % tiles_down * SHRINK_ROWS, group % tiles_across * SHRINK_WIDTH);
}

GROUP_KERNEL draw_pattern(__global test_pattern *pattern) {
    if (get_global_id(0) < TEST_COUNT) draw_test(pattern, get_global_id(0));
}

INLINE const __global u8 *level_pixels(const __global search_level *levels, i32 index, i64 image,
                                       const __global u8 *input, const __global u8 *smaller) {
    return (index == 0 ? input : smaller) +
           (levels[index].offset + image * levels[index].image_stride);
}

/* Starts a second set of lists in place of the first, of the kept corners with their Harris
 * responses. Each has `groups` groups, and an item takes a corner. */
GROUP_KERNEL rank(LIST_PARAMETERS, u32 groups, const __global u8 *input, const __global u8 *smaller,
                  __global u32 *ranked_counts) {
    i64 list = get_group_id(0) / groups,
        index = get_group_id(0) % groups * GROUP_SIZE + get_local_id(0);
    const __global search_level *level = &levels[list % level_count];
    u32 count = min(counts[list], (u32)level->kept);
    if (index == 0) ranked_counts[list] = count;
    if (index >= count) return;
    i64 key = SORTED_LIST(list)[index];
    even_keys[LIST_START(list) + index] = ranked_key(
        level, level_pixels(levels, list % level_count, list / level_count, input, smaller), key);
}

/* A group takes one place of one level's quota. If the level has no point for it, the group clears
 * one of the rows after all the points. */
__kernel __attribute__((reqd_work_group_size(PATCH_ITEMS, 1, 1))) void
describe(LIST_PARAMETERS, u32 rows, const __global u8 *input, const __global u8 *smaller,
         const __global test_pattern *pattern, __global f32 *points, i64 points_offset,
         __global u8 *descriptors, i64 descriptors_offset, __global i64 *used, i64 used_offset) {
    __local patch_sums sums;
    i64 image = get_group_id(0) / rows, lists = image * level_count;
    i32 slot = get_group_id(0) % rows, item = get_local_id(0), own = 0, total = 0, before = 0;
    for (i32 i = 0; i < level_count; i++) {
        i32 count = min(counts[lists + i], (u32)levels[i].quota);
        own = slot >= levels[i].first_row ? i : own;
        before += clamp(slot - (i32)levels[i].first_row, 0, count);
        total += count;
    }
    i32 index = slot - (i32)levels[own].first_row;
    if (slot == 0 && item == 0) used[used_offset + image] = total;
    points += points_offset + image * rows * POINT_COLUMNS;
    descriptors += descriptors_offset + image * rows * (TEST_COUNT / 8);
    if (index >= counts[lists + own]) {
        i64 row = total + slot - before;
        for (int i = item; i < POINT_COLUMNS; i += PATCH_ITEMS) points[row * POINT_COLUMNS + i] = 0;
        for (int i = item; i < TEST_COUNT / 8; i += PATCH_ITEMS)
            descriptors[row * (TEST_COUNT / 8) + i] = 0;
        return;
    }
    __local i32 ahead[MOST_LEVELS];
    i64 key = SORTED_LIST(lists + own)[index], row = 0;
    for (i32 i = item; i < level_count; i += PATCH_ITEMS)
        ahead[i] = i == own
                       ? index
                       : keys_ahead(SORTED_LIST(lists + i),
                                    min(counts[lists + i], (u32)levels[i].quota), key, i < own);
    GROUP_BARRIER();
    for (i32 i = 0; i < level_count; i++) row += ahead[i];
    describe_point(&sums, &levels[own], level_pixels(levels, own, image, input, smaller), key,
                   pattern, points + row * POINT_COLUMNS, descriptors + row * (TEST_COUNT / 8),
                   item, PATCH_ITEMS);
}
