/* Stable merge sort of segments, whose launches do not depend on their lengths.
 *
 * The vector is cut into tiles of one size, wherever the segments lie. sort_segment_tiles sorts the
 * segments, and pieces of segments, in each: an item's keys by a transposition network that never
 * crosses a segment's start, and then by merges in local memory of just the segment that spans each
 * join. That finishes every segment within a tile, at one cost whatever their number.
 *
 * A segment in p tiles then takes ceil(log2 p) passes, each find_parts and merge_parts, in which a
 * tile with nothing left to do only reads its parts. Passes alternate between the output and a
 * spare, and each segment starts in the one that makes it end in the output.
 *
 * With STABLE, values of type V move with the keys; with PLACES they start as the keys' places in
 * their rows. Local memory then holds tie keys and their origins, and the bits are fetched again.
 */
#include "cl/common/sort_tiles.h"
#include "cl/sort/merge_path.h"

#if STABLE
#define to_tile_key to_tie_key
#else
#define to_tile_key to_key
#endif

/* Two kernel parameters each: a buffer, and where the vector starts in it. */
#define VECTOR(type, name) __global type *name, i64 name##_start
#define OUTPUTS_AND_SPARES \
    VECTOR(T, sorted), VECTOR(V, moved), __global T *spare_keys, __global V *spare_values
#define KEYS_IN(is_spare) ((is_spare) ? spare_keys : sorted + sorted_start)
#define VALUES_IN(is_spare) ((is_spare) ? spare_values : moved + moved_start)

INLINE int passes_of(i64 begin, i64 end) {
    return begin == end ? 0 : 64 - clz((u64)((end - 1) / TILE_KEYS - begin / TILE_KEYS));
}

/* A bit for each of the item's keys that starts a segment. A key outside them all is its own. */
INLINE uint find_heads(__local uint *heads, __global const void *offsets, segment_list list,
                       __global const tile_border *borders, i64 base) {
    int item = get_local_id(0);
    i64 begin = segment_start(offsets, list, 0);
    i64 end = min(segment_start(offsets, list, list.count), list.key_count);
    uint outside = 0;
    EACH_KEY(i) {
        i64 place = base + item * ITEM_KEYS + i;
        outside |= (uint)(place < begin || place >= end) << i;
    }
    heads[item] = outside;
    LOCAL_BARRIER();
    for (i64 next = borders[0].next_offset + item; next < borders[1].next_offset;
         next += GROUP_SIZE) {
        uint place = segment_start(offsets, list, next) - base;
        atomic_or(heads + place / ITEM_KEYS, 1U << place % ITEM_KEYS);
    }
    LOCAL_BARRIER();
    return heads[item];
}

INLINE void sort_item(__local T *tile, __local u16 *origins, uint heads) {
    int own = get_local_id(0) * ITEM_KEYS, places[ITEM_KEYS];
    T keys[ITEM_KEYS];
    EACH_KEY(i) {
        keys[i] = tile[own + i];
        places[i] = own + i;
    }
    EACH_KEY(round) EACH_KEY(i) if (i > 0 && (i + round) % 2) {
        T a = keys[i - 1], b = keys[i];
        int from_a = places[i - 1], from_b = places[i];
        bool swaps = key_is_less(b, a) & !(heads >> i & 1);
        keys[i - 1] = select_key(swaps, b, a);
        keys[i] = select_key(swaps, a, b);
        places[i - 1] = swaps ? from_b : from_a;
        places[i] = swaps ? from_a : from_b;
    }
    EACH_KEY(i) {
        tile[own + i] = keys[i];
        if (STABLE) origins[own + i] = places[i];
    }
}

/* The item that leads a run of items keeps the places of the run's first and last heads. */
INLINE void merge_items(__local T *tile, __local u16 *origins, __local int *first_heads,
                        __local int *last_heads, int width) {
    int item = get_local_id(0), left = item & -2 * width, right = left + width;
    int first_head = min(first_heads[left], first_heads[right]);
    int last_head = max(last_heads[left], last_heads[right]);
    int begin = max(last_heads[left], left * ITEM_KEYS), middle = right * ITEM_KEYS;
    int end = min(first_heads[right], (right + width) * ITEM_KEYS);
    int own = max(item * ITEM_KEYS, begin), places[ITEM_KEYS];
    int count = end > middle ? min((item + 1) * ITEM_KEYS, end) - own : 0;
    T keys[ITEM_KEYS];
    if (count > 0) {
        merge_item(keys, places, tile, begin, middle, end, own - begin);
        EACH_KEY(i) if (STABLE && i < count) places[i] = origins[places[i]];
    }
    LOCAL_BARRIER();
    EACH_KEY(i) if (i < count) {
        tile[own + i] = keys[i];
        if (STABLE) origins[own + i] = places[i];
    }
    if (item == left) {
        first_heads[item] = first_head;
        last_heads[item] = last_head;
    }
    LOCAL_BARRIER();
}

/* `place` is less than a tile past the end of the first row. */
INLINE i64 place_in_row(i64 place, i64 length) {
    return place < length       ? place
           : length > TILE_KEYS ? place - length
                                : (uint)place % (uint)length;
}

GROUP_KERNEL sort_segment_tiles(VECTOR(const T, keys), VECTOR(const V, values), OUTPUTS_AND_SPARES,
                                __global const void *offsets, segment_list list,
                                __global const tile_border *borders, key_rule rule) {
    __local T tile[TILE_KEYS];
    __local u16 origins[STABLE ? TILE_KEYS : 1];
    __local uint head_bits[GROUP_SIZE];
    __local int first_heads[GROUP_SIZE], last_heads[GROUP_SIZE];
    i64 base = (i64)get_group_id(0) * TILE_KEYS;
    int item = get_local_id(0), count = min(list.key_count - base, (i64)TILE_KEYS);
    keys += keys_start + base;
    borders += get_group_id(0);
    EACH_KEY(i) {
        int place = i * GROUP_SIZE + item;
        tile[place] = to_tile_key(keys[min(place, count - 1)], rule);
    }
    uint heads = find_heads(head_bits, offsets, list, borders, base);
    first_heads[item] = heads ? item * ITEM_KEYS + 31 - clz(heads & -heads) : TILE_KEYS;
    last_heads[item] = heads ? item * ITEM_KEYS + 31 - clz(heads) : 0;
    sort_item(tile, origins, heads);
    LOCAL_BARRIER();
    for (int width = 1; width < GROUP_SIZE; width *= 2)
        merge_items(tile, origins, first_heads, last_heads, width);

    bool head_is_spare = passes_of(borders[0].begin, borders[0].end) % 2;
    bool tail_is_spare = passes_of(borders[1].begin, borders[1].end) % 2;
    i64 column = PLACES ? base % list.length : 0;
    for (int place = item; place < count; place += GROUP_SIZE) {
        i64 at = base + place;
        bool is_spare =
            at < borders[0].end ? head_is_spare : at >= borders[1].begin && tail_is_spare;
#if STABLE
        KEYS_IN(is_spare)[at] = keys[origins[place]];
#if PLACES
        VALUES_IN(is_spare)[at] = place_in_row(column + origins[place], list.length);
#else
        VALUES_IN(is_spare)[at] = values[values_start + base + origins[place]];
#endif
#else
        KEYS_IN(is_spare)[at] = from_key(tile[place], rule);
#endif
    }
}

/* Pass number `pass` joins runs of 2^pass pieces. Only the first `kept` keys of a run matter. */
GROUP_KERNEL find_parts(VECTOR(const T, sorted), __global const T *spare_keys,
                        __global const tile_border *borders, __global merge_part *parts, i64 tiles,
                        int pass, i64 kept, key_rule rule) {
    i64 number = get_global_id(0), tile = number / TILE_PARTS, base = tile * TILE_KEYS;
    if (tile >= tiles) return;
    bool goes_out = number % TILE_PARTS;
    i64 begin = borders[tile + goes_out].begin, end = borders[tile + goes_out].end;
    int passes_left = passes_of(begin, end) - pass;
    __global merge_part *part = parts + number;
    *part = (merge_part){0};
    if (passes_left <= 0 || (goes_out && begin < base)) return;
    i64 run_keys = (i64)TILE_KEYS << pass;
    i64 pair = (tile - ((tile - begin / TILE_KEYS) & ((2L << pass) - 1))) * TILE_KEYS;
    i64 first = max(begin, pair), second = min(end, pair + run_keys);
    i64 first_count = min(second - first, kept);
    i64 second_count = min(min(end - second, run_keys), kept);
    i64 from = max(begin, base) - first, to = min(min(end, base + TILE_KEYS) - first, kept);
    if (from >= to) return;
    __global const T *source = KEYS_IN(passes_left % 2);
#define FIRST_IN_RUN(i) to_tile_key(source[first + (i)], rule)
#define SECOND_IN_RUN(i) to_tile_key(source[second + (i)], rule)
    i64 taken, more;
    SEARCH_MERGE_PATH(i64, taken, from, first_count, second_count, FIRST_IN_RUN, SECOND_IN_RUN)
    part->target = first + from;
    part->first = first += taken;
    part->second = second += from - taken;
    SEARCH_MERGE_PATH(i64, more, to - from, first_count - taken, second_count - (from - taken),
                      FIRST_IN_RUN, SECOND_IN_RUN)
    part->first_count = more;
    part->count = to - from;
    part->is_to_spare = passes_left % 2 == 0;
}

/* A group merges one part. One with none cannot return early: PoCL miscompiles the barriers. */
GROUP_KERNEL merge_parts(OUTPUTS_AND_SPARES, __global const merge_part *parts, key_rule rule) {
    __local T tile[TILE_KEYS];
    __local u16 origins[STABLE ? TILE_KEYS : 1];
    __global const merge_part *part = parts + get_group_id(0);
    int item = get_local_id(0), count = part->count, places[ITEM_KEYS];
    int first_count = part->first_count;
    bool is_to_spare = part->is_to_spare;
    i64 first = part->first, second = part->second - first_count, target = part->target;
#define SOURCE_PLACE(place) (((place) < first_count ? first : second) + (place))
    EACH_KEY(i) {
        int place = i * GROUP_SIZE + item;
        if (place < count)
            tile[place] = to_tile_key(KEYS_IN(!is_to_spare)[SOURCE_PLACE(place)], rule);
    }
    LOCAL_BARRIER();
    T keys[ITEM_KEYS];
    bool is_live = item * ITEM_KEYS < count;
    if (is_live) merge_item(keys, places, tile, 0, first_count, count, item * ITEM_KEYS);
    LOCAL_BARRIER();
    EACH_KEY(i) if (is_live) {
        if (STABLE)
            origins[item * ITEM_KEYS + i] = places[i];
        else
            tile[item * ITEM_KEYS + i] = keys[i];
    }
    LOCAL_BARRIER();
    for (int place = item; place < count; place += GROUP_SIZE) {
#if STABLE
        i64 source = SOURCE_PLACE(origins[place]);
        KEYS_IN(is_to_spare)[target + place] = KEYS_IN(!is_to_spare)[source];
        VALUES_IN(is_to_spare)[target + place] = VALUES_IN(!is_to_spare)[source];
#else
        KEYS_IN(is_to_spare)[target + place] = from_key(tile[place], rule);
#endif
    }
}

GROUP_KERNEL take_kept(VECTOR(T, sorted), VECTOR(V, moved), __global const T *keys,
                       __global const V *values, segment_list list, i64 kept) {
    i64 number = get_global_id(0), place = number / kept * list.length + number % kept;
    if (number >= list.count * kept) return;
    sorted[sorted_start + number] = keys[place];
    moved[moved_start + number] = values[place];
}
