/* Stable radix sort, a byte at a time from the lowest, of contiguous rows shorter than 2^31.
 *
 * Each row is cut into chunks, one for each group. A pass is count_digits, scan_counts and then
 * scatter_digits, so no group waits for another. Values of one byte are not moved at all:
 * expand_counts writes them from their counts. `counts` is rows x DIGITS x chunks. */
#include "cl/sort/group_scan.h"

#define DIGITS 256
#define ITEM_DIGITS (DIGITS / GROUP_SIZE)
#define EACH_DIGIT(digit) for (int digit = get_local_id(0); digit < DIGITS; digit += GROUP_SIZE)

typedef struct chunking {
    i64 length, chunk_length, row_chunks;
} chunking;

typedef struct chunk {
    i64 row, row_counts;
    uint number, row_chunks, begin, end;
} chunk;

STRUCT_INLINE chunk chunk_of_group(chunking plan) {
    i64 row = (i64)get_group_id(0) / plan.row_chunks,
        number = (i64)get_group_id(0) % plan.row_chunks;
    return (chunk){row,
                   row * DIGITS * plan.row_chunks,
                   number,
                   plan.row_chunks,
                   number * plan.chunk_length,
                   min((number + 1) * plan.chunk_length, plan.length)};
}

INLINE i64 count_index(chunk own, int digit, uint number) {
    return own.row_counts + (i64)digit * own.row_chunks + number;
}

/* Neighbours in a row count in different tables, so that equal digits seldom meet. */
#define TABLES 8

GROUP_KERNEL count_digits(__global const T *source, row_layout from, chunking plan, key_rule rule,
                          __global uint *counts, uint byte) {
    __local uint tables[DIGITS * TABLES];
    chunk own = chunk_of_group(plan);
    int item = get_local_id(0);
    source += row_start(from, own.row);
    for (int i = item; i < DIGITS * TABLES; i += GROUP_SIZE) tables[i] = 0;
    LOCAL_BARRIER();
#pragma unroll 8
    for (uint place = own.begin + item; place < own.end; place += GROUP_SIZE) {
        __local uint *counter =
            tables + key_byte(to_key(source[place], rule), byte) * TABLES + place % TABLES;
        if (GROUP_SIZE == 1)
            ++*counter;
        else
            atomic_inc(counter);
    }
    LOCAL_BARRIER();
    EACH_DIGIT(digit) {
        uint sum = 0;
        for (int i = 0; i < TABLES; i++) sum += tables[digit * TABLES + (i + item) % TABLES];
        counts[count_index(own, digit, own.number)] = sum;
    }
}

/* A group makes one digit's counts in one row cumulative. */
GROUP_KERNEL scan_counts(__global uint *counts, chunking plan) {
    __local uint room[SCAN_ROOM];
    uint chunks = plan.row_chunks, share = (chunks + GROUP_SIZE - 1) / GROUP_SIZE;
    uint begin = get_local_id(0) * share, end = min(begin + share, chunks), sum = 0, total;
    counts += (i64)get_group_id(0) * chunks;
    for (uint i = begin; i < end; i++) sum += counts[i];
    sum = scan_group(room, sum, &total);
    for (uint i = begin; i < end; i++) counts[i] = sum += counts[i];
}

/* Where in the row each digit's keys from chunk `number` onwards start. */
INLINE void find_starts(__local uint *starts, __local uint *room, __global const uint *counts,
                        chunk own, uint number) {
    int first = get_local_id(0) * ITEM_DIGITS;
    uint sum = 0, total;
    for (int digit = first; digit < first + ITEM_DIGITS; digit++) {
        starts[digit] = sum + (number > 0 ? counts[count_index(own, digit, number - 1)] : 0);
        sum += counts[count_index(own, digit, own.row_chunks - 1)];
    }
    uint before = scan_group(room, sum, &total);
    for (int digit = first; digit < first + ITEM_DIGITS; digit++) starts[digit] += before;
    LOCAL_BARRIER();
}

#if KEY_BYTES == 1
#define PACK_KEYS 16

INLINE uint digit_at(__local const uint *starts, uint place) {
    uint digit = 0;
    for (uint step = DIGITS / 2; step > 0; step /= 2)
        digit += starts[digit + step] <= place ? step : 0;
    return digit;
}

GROUP_KERNEL expand_counts(__global T *target, row_layout to, chunking plan, key_rule rule,
                           __global const uint *counts) {
    __local uint starts[DIGITS + 1], room[SCAN_ROOM];
    chunk own = chunk_of_group(plan);
    if (get_local_id(0) == 0) starts[DIGITS] = plan.length;
    find_starts(starts, room, counts, own, 0);
    target += row_start(to, own.row);
    uint first = own.begin + get_local_id(0) * PACK_KEYS, digit = 0;
    for (; first < own.end; first += GROUP_SIZE * PACK_KEYS) {
        uint end = min(first + PACK_KEYS, own.end);
        if (starts[digit + 1] <= first) digit = digit_at(starts, first);
        if (min(starts[digit + 1], end) == first + PACK_KEYS) {
            vstore16((uchar16)from_key(digit, rule), 0, target + first);
            continue;
        }
        for (uint place = first; place < end; place++) {
            while (starts[digit + 1] <= place) digit++;
            target[place] = from_key(digit, rule);
        }
    }
}

#elif GROUP_SIZE == 1
/* A lone item is a processor core. It collects a few cache lines for each digit before writing
 * them, because 256 streams at regular distances would evict each other. */
#define BATCH_KEYS (BATCH_BYTES / KEY_BYTES)

/* A batch ends at a multiple of BATCH_KEYS in the row. Writes the part from `start` to `end`. */
INLINE void write_batch(__global T *target, __local const T *batch, uint start, uint end) {
    if (end - start < BATCH_KEYS) {
        for (uint place = start; place < end; place++) target[place] = batch[place % BATCH_KEYS];
        return;
    }
    for (int i = 0; i < BATCH_BYTES / 32; i++)
        vstore16(vload16(i, (__local const u16 *)batch), i, (__global u16 *)(target + start));
}

/* All of a tile's places are found before any is used, so that no load waits for a store's address.
 */
INLINE void scatter_chunk(__global const T *source, __global T *target, chunk own, key_rule rule,
                          uint byte, __local uint *starts, __local uint *room, __local T *batches) {
    uint ends[DIGITS], digits[TILE_KEYS], places[TILE_KEYS];
    EACH_DIGIT(digit) ends[digit] = starts[digit];
    for (uint first = own.begin; first < own.end; first += TILE_KEYS) {
        size_t count = min(own.end - first, (uint)TILE_KEYS);
        __global const T *values = source + first;
        for (size_t i = 0; i < count; i++) digits[i] = key_byte(to_key(values[i], rule), byte);
#pragma unroll 4
        for (size_t i = 0; i < count; i++) places[i] = ends[digits[i]]++;
#pragma unroll 4
        for (size_t i = 0; i < count; i++) {
            uint digit = digits[i], place = places[i];
            __local T *batch = batches + digit * BATCH_KEYS;
            batch[place % BATCH_KEYS] = values[i];
            if ((place + 1) % BATCH_KEYS != 0) continue;
            write_batch(target, batch, starts[digit], place + 1);
            starts[digit] = place + 1;
        }
    }
    EACH_DIGIT(digit) write_batch(target, batches + digit * BATCH_KEYS, starts[digit], ends[digit]);
}
#define SCATTER_KEYS (DIGITS * BATCH_KEYS)
#define SCATTER_ROOM SCAN_ROOM

#else
/* Each item counts its keys' 4-bit digits in a column of words, two 16-bit counters to a word. The
 * odd number of words keeps the items in different banks when they then read along the rows. */
#define COUNTER_WORDS 9

/* Sorts the tile stably by four bits of its keys. */
INLINE void sort_by_nibble(__local T *tile, __local uint *room, uint byte, uint shift) {
    __local uint *counters = room + SCAN_ROOM;
    int item = get_local_id(0);
    T keys[ITEM_KEYS];
    uint ranks[ITEM_KEYS], sum = 0, total;
    for (int i = 0; i < COUNTER_WORDS; i++) counters[i * GROUP_SIZE + item] = 0;
    EACH_KEY(i) {
        keys[i] = tile[item * ITEM_KEYS + i];
        uint nibble = key_byte(keys[i], byte) >> shift;
        __local uint *counter = counters + (nibble & 7) * GROUP_SIZE + item;
        ranks[i] = *counter;
        *counter = ranks[i] + (1U << 2 * (nibble & 8));
    }
    LOCAL_BARRIER();
    __local uint *strip = counters + item * COUNTER_WORDS;
    for (int i = 0; i < COUNTER_WORDS; i++) sum += strip[i];
    sum = scan_group(room, sum, &total);
    sum += total << 16; /* the upper counters' digits follow all the lower ones' */
    for (int i = 0; i < COUNTER_WORDS; i++) {
        uint next = strip[i];
        strip[i] = sum;
        sum += next;
    }
    LOCAL_BARRIER();
    EACH_KEY(i) {
        uint nibble = key_byte(keys[i], byte) >> shift;
        uint both = ranks[i] + counters[(nibble & 7) * GROUP_SIZE + item];
        tile[(u16)(both >> 2 * (nibble & 8))] = keys[i];
    }
    LOCAL_BARRIER();
}

/* Writes a sorted tile. The first key of each digit turns the digit's start into an offset from
 * places in the tile, and the last turns it back, moved on past them all. */
INLINE void write_tile(__global T *target, __local const T *tile, uint count, __local uint *starts,
                       key_rule rule, uint byte) {
    uint item = get_local_id(0);
    for (uint place = item + 1; place < count; place += GROUP_SIZE) {
        uint digit = key_byte(tile[place], byte);
        if (digit != key_byte(tile[place - 1], byte)) starts[digit] -= place;
    }
    LOCAL_BARRIER();
    for (uint place = item; place < count; place += GROUP_SIZE)
        target[starts[key_byte(tile[place], byte)] + place] = from_key(tile[place], rule);
    LOCAL_BARRIER();
    for (uint place = item + 1; place <= count; place += GROUP_SIZE) {
        uint digit = key_byte(tile[place - 1], byte);
        if (place == count || digit != key_byte(tile[place], byte)) starts[digit] += place;
    }
    LOCAL_BARRIER();
}

/* Each tile is sorted by the digit in local memory first, so that writes are coalesced. */
INLINE void scatter_chunk(__global const T *source, __global T *target, chunk own, key_rule rule,
                          uint byte, __local uint *starts, __local uint *room, __local T *tile) {
    for (uint first = own.begin; first < own.end; first += TILE_KEYS) {
        uint count = min(own.end - first, (uint)TILE_KEYS);
        EACH_KEY(i) {
            uint place = i * GROUP_SIZE + get_local_id(0);
            T key = highest_key();
            if (place < count) key = to_key(source[first + place], rule);
            tile[place] = key;
        }
        LOCAL_BARRIER();
        sort_by_nibble(tile, room, byte, 0);
        sort_by_nibble(tile, room, byte, 4);
        write_tile(target, tile, count, starts, rule, byte);
    }
}
#define SCATTER_KEYS TILE_KEYS
#define SCATTER_ROOM (SCAN_ROOM + COUNTER_WORDS * GROUP_SIZE)
#endif

#if KEY_BYTES > 1
GROUP_KERNEL scatter_digits(__global const T *source, row_layout from, __global T *target,
                            row_layout to, chunking plan, key_rule rule,
                            __global const uint *counts, uint byte) {
    __local uint starts[DIGITS], room[SCATTER_ROOM];
    __local T keys[SCATTER_KEYS];
    chunk own = chunk_of_group(plan);
    find_starts(starts, room, counts, own, own.number);
    scatter_chunk(source + row_start(from, own.row), target + row_start(to, own.row), own, rule,
                  byte, starts, room, keys);
}
#endif
