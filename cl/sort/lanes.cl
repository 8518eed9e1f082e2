/* Bitonic sort of contiguous rows for devices that are processors, with groups of one item. It
 * takes LANES rows at a time and puts a row in each lane of an array of vectors, so every step is a
 * minimum and a maximum of whole vectors. Each merge starts by pairing mirror images, so that all
 * pairs are ordered the same way, and those that reach past the row's end are simply left out. */
#include "cl/common/sort_network.h"
#include "cl/sort/keys.h"

#define VECTOR_u8 uchar16
#define VECTOR_u16 ushort16
#define VECTOR_u32 uint16
#define VECTOR_u64 ulong8
typedef TRAIT(VECTOR) key_vector;

#define EACH_LANE _Pragma("unroll") for (i64 lane = 0; lane < LANES; lane++)

INLINE void order_vectors(key_vector *low, key_vector *high) {
    key_vector a = *low, b = *high;
    *low = a < b ? a : b;
    *high = a < b ? b : a;
}

INLINE void order_columns(__local key_vector *columns, long low, long high) {
    key_vector a = columns[low], b = columns[high];
    order_vectors(&a, &b);
    columns[low] = a;
    columns[high] = b;
}

INLINE void order_mirrored(__local key_vector *columns, long length, long width) {
    for (long middle = width; middle < length; middle += 2 * width)
        for (long i = 0; i < min(width, length - middle); i++)
            order_columns(columns, middle - 1 - i, middle + i);
}

INLINE void order_at_distance(__local key_vector *columns, long length, long distance) {
    for (long middle = distance; middle < length; middle += 2 * distance)
        for (long i = middle; i < min(middle + distance, length); i++)
            order_columns(columns, i - distance, i);
}

/* The steps within blocks of ITEM_KEYS columns run in registers: a whole sort, or a merge's end. */
INLINE void order_blocks(__local key_vector *columns, long length, bool is_merging) {
    for (long first = 0; first < length; first += ITEM_KEYS) {
        key_vector keys[ITEM_KEYS];
        EACH_KEY(i) keys[i] = first + i < length ? columns[first + i] : highest_key();
#define ORDER(low, high) \
    if (high < ITEM_KEYS) order_vectors(keys + low, keys + high);
        if (is_merging) {
#pragma unroll
            for (int distance = ITEM_KEYS / 2; distance > 0; distance /= 2)
                EACH_KEY(i) if (!(i & distance)) order_vectors(keys + i, keys + i + distance);
        } else {
            SORT_NETWORK(ORDER)
        }
        EACH_KEY(i) columns[first + i] = keys[i];
    }
}

INLINE void sort_columns(__local key_vector *columns, long length) {
    order_blocks(columns, length, false);
    for (long width = ITEM_KEYS; width < length; width *= 2) {
        order_mirrored(columns, length, width);
        for (long distance = width / 2; distance >= ITEM_KEYS; distance /= 2)
            order_at_distance(columns, length, distance);
        order_blocks(columns, length, true);
    }
}

/* LONGEST_ROW is a multiple of ITEM_KEYS. Spare lanes repeat the last row. */
GROUP_KERNEL sort_in_lanes(__global const T *source, row_layout from, __global T *target,
                           row_layout to, i64 length, key_rule rule, i64 rows, i64 group_rows) {
    __local key_vector columns[LONGEST_ROW];
    __local T *keys = (__local T *)columns;
    i64 begin = get_group_id(0) * group_rows, end = min(begin + group_rows, rows);
    for (i64 first = begin; first < end; first += LANES) {
        i64 last_lane = min(end - first, (i64)LANES) - 1;
        for (i64 column = 0; column < length; column++)
            EACH_LANE keys[column * LANES + lane] =
                to_key(source[row_start(from, first + min(lane, last_lane)) + column], rule);
        sort_columns(columns, length);
        for (i64 lane = 0; lane <= last_lane; lane++)
            for (i64 column = 0; column < length; column++)
                target[row_start(to, first + lane) + column] =
                    from_key(keys[column * LANES + lane], rule);
    }
}
