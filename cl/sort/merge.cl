/* Merge sort. sort_tiles sorts short rows whole, several to a group, and long ones a tile at a
 * time: each item sorts its keys with a network, and then runs are merged in local memory. Each
 * further pass doubles the runs of every row: find_splits cuts the merges into tiles, and
 * merge_tiles does them. Items and tiles find their share of a merge by binary search along its
 * path, so the work is even whatever the keys. Rows are contiguous. Only the network is unstable.
 */
#include "cl/common/sort_network.h"
#include "cl/sort/merge_path.h"

INLINE void order_pair(T *keys, int low, int high) {
    if (high >= ITEM_KEYS) return;
    T a = keys[low], b = keys[high];
    keys[low] = select_key(key_is_less(b, a), b, a);
    keys[high] = select_key(key_is_less(b, a), a, b);
}

INLINE void sort_item(T *keys) {
#define ORDER(low, high) order_pair(keys, low, high);
    SORT_NETWORK(ORDER)
}

/* Sorts each segment of `segment_items` items' keys, in the first `live_items` items' part. */
INLINE void sort_segments(__local T *tile, int segment_items, int live_items) {
    int item = get_local_id(0), lane = item % segment_items, base = (item - lane) * ITEM_KEYS;
    __local T *own = tile + item * ITEM_KEYS;
    T keys[ITEM_KEYS];
    int places[ITEM_KEYS];
    if (item < live_items) {
        EACH_KEY(i) keys[i] = own[i];
        sort_item(keys);
        EACH_KEY(i) own[i] = keys[i];
    }
    LOCAL_BARRIER();
    for (int width = 1; width < segment_items; width *= 2) {
        int leader = lane & -2 * width;
        if (item < live_items)
            merge_item(keys, places, tile, base + leader * ITEM_KEYS,
                       base + min(leader + width, segment_items) * ITEM_KEYS,
                       base + min(leader + 2 * width, segment_items) * ITEM_KEYS,
                       (lane - leader) * ITEM_KEYS);
        LOCAL_BARRIER();
        if (item < live_items) EACH_KEY(i) own[i] = keys[i];
        LOCAL_BARRIER();
    }
}

/* Either `tile_rows` or `row_tiles` is 1. Rows are padded to whole items with the highest key. */
GROUP_KERNEL sort_tiles(__global const T *source, row_layout from, __global T *target,
                        row_layout to, i64 length, key_rule rule, i64 rows, int tile_rows,
                        i64 row_tiles) {
    __local T tile[TILE_KEYS];
    i64 first_row = (i64)get_group_id(0) / row_tiles * tile_rows;
    i64 first_column = (i64)get_group_id(0) % row_tiles * TILE_KEYS;
    uint live_rows = min(rows - first_row, (i64)tile_rows);
    uint columns = min(length - first_column, (i64)TILE_KEYS);
    uint row_items = (columns + ITEM_KEYS - 1) / ITEM_KEYS, padded = row_items * ITEM_KEYS;
    uint reciprocal = HIGHEST_u32 / padded + 1; /* exact for places below 2^16 */
    source += row_start(from, first_row) + first_column;
    target += row_start(to, first_row) + first_column;
    EACH_KEY(i) {
        uint place = i * GROUP_SIZE + get_local_id(0);
        uint row = mul_hi(place, reciprocal), column = place - row * padded;
        T key = highest_key();
        if (row < live_rows && column < columns)
            key = to_key(source[row * from.pitch + column], rule);
        tile[place] = key;
    }
    LOCAL_BARRIER();
    sort_segments(tile, row_items, live_rows * row_items);
    EACH_KEY(i) {
        uint place = i * GROUP_SIZE + get_local_id(0);
        uint row = mul_hi(place, reciprocal), column = place - row * padded;
        if (row < live_rows && column < columns)
            target[row * to.pitch + column] = from_key(tile[place], rule);
    }
}

/* The two runs that an output tile comes from. All are places in its row. */
typedef struct merge_span {
    i64 row, first, begin, middle, end;
} merge_span;

/* `run_tiles` is a power of two. */
STRUCT_INLINE merge_span span_of_tile(i64 number, i64 length, i64 row_tiles, i64 run_tiles) {
    i64 tile = number % row_tiles, begin = (tile & -2 * run_tiles) * TILE_KEYS;
    return (merge_span){number / row_tiles, tile * TILE_KEYS, begin,
                        min(begin + run_tiles * TILE_KEYS, length),
                        min(begin + 2 * run_tiles * TILE_KEYS, length)};
}

/* For each tile, how many keys the tiles before it take from its first run. */
GROUP_KERNEL find_splits(__global const T *source, row_layout from, i64 length, key_rule rule,
                         __global i64 *splits, i64 row_tiles, i64 run_tiles, i64 rows) {
    i64 number = get_global_id(0), taken;
    if (number >= rows * row_tiles) return;
    merge_span span = span_of_tile(number, length, row_tiles, run_tiles);
    source += row_start(from, span.row);
#define FIRST_IN_ROW(i) to_key(source[span.begin + (i)], rule)
#define SECOND_IN_ROW(i) to_key(source[span.middle + (i)], rule)
    SEARCH_MERGE_PATH(i64, taken, span.first - span.begin, span.middle - span.begin,
                      span.end - span.middle, FIRST_IN_ROW, SECOND_IN_ROW)
    splits[number] = taken;
}

GROUP_KERNEL merge_tiles(__global const T *source, row_layout from, __global T *target,
                         row_layout to, i64 length, key_rule rule, __global const i64 *splits,
                         i64 row_tiles, i64 run_tiles) {
    __local T tile[TILE_KEYS];
    i64 number = get_group_id(0), taken = splits[number];
    merge_span span = span_of_tile(number, length, row_tiles, run_tiles);
    bool is_last = span.first + TILE_KEYS >= span.end;
    int item = get_local_id(0), count = min(span.end - span.first, (i64)TILE_KEYS);
    int first_count = (is_last ? span.middle - span.begin : splits[number + 1]) - taken;
    source += row_start(from, span.row);
    target += row_start(to, span.row) + span.first;
    i64 first = span.begin + taken, second = span.middle + span.first - first - first_count;
    EACH_KEY(i) {
        int place = i * GROUP_SIZE + item;
        if (place < count)
            tile[place] = to_key(source[(place < first_count ? first : second) + place], rule);
    }
    LOCAL_BARRIER();
    T keys[ITEM_KEYS];
    int places[ITEM_KEYS];
    merge_item(keys, places, tile, 0, first_count, count, min(item * ITEM_KEYS, count));
    LOCAL_BARRIER();
    EACH_KEY(i) tile[item * ITEM_KEYS + i] = keys[i];
    LOCAL_BARRIER();
    EACH_KEY(i) {
        int place = i * GROUP_SIZE + item;
        if (place < count) target[place] = from_key(tile[place], rule);
    }
}
