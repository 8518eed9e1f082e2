/* Sorting networks in registers, for keys of KEY_BITS bits.
 *
 * Both start by sorting each lane down an array of vectors, which needs no shuffle. For short rows
 * that is all, since a lane holds a row. For one longer run, bitonic merges then join the lanes,
 * with key i in lane i / vectors of vector i % vectors, so that most steps still need none. Places
 * beyond the last key hold HIGHEST_KEY. */
#ifndef CPU_KERNELS_SORT_NETWORK_H
#define CPU_KERNELS_SORT_NETWORK_H

#include "cl/common/sort_network.h"
#include "cpu/kernels/sort/key_vector.h"

enum {
    /* Leaves AVX-512 and NEON half their registers for temporaries. */
    NETWORK_VECTORS = 16,
    NETWORK_KEYS = NETWORK_VECTORS * KEY_LANES,
    LONGEST_SHORT_ROW = KEY_LANES > 1 ? LARGEST_SORT_NETWORK : NETWORK_VECTORS
};

INLINE void sort_each_lane(key_vector *keys, int vectors) {
#define ORDER(low, high) \
    if (high < vectors) order_keys(&keys[low], &keys[high]);
    SORT_NETWORK(ORDER)
#undef ORDER
}

#if KEY_LANES > 1
#define EACH_BIT_OF(bit, limit) UNROLLED for (int bit = 0; bit < __builtin_ctz(limit); bit++)

/* Moves lane j of vector i to place j * vectors + i, by interleaving the halves repeatedly. */
INLINE void transpose(key_vector *keys, int vectors) {
    EACH_BIT_OF(round, vectors) {
        key_vector mixed[LARGEST_SORT_NETWORK];
        UNROLLED for (int i = 0; i < vectors / 2; i++)
            interleave_lanes(mixed + 2 * i, keys[i], keys[i + vectors / 2]);
        UNROLLED for (int i = 0; i < vectors; i++) keys[i] = mixed[i];
    }
}

/* A merge's first step, in runs of 2 * `half` lanes: each key meets its mirror image. */
INLINE void order_mirrored(key_vector *keys, int vectors, int half) {
    UNROLLED for (int i = 0; i < (vectors + 1) / 2; i++) {
        key_vector low = keys[i], high = swap_lanes(keys[vectors - 1 - i], 2 * half - 1);
        order_keys(&low, &high);
        keys[vectors - 1 - i] = swap_lanes(blend_lanes(high, low, half), 2 * half - 1);
        keys[i] = blend_lanes(low, high, half);
    }
}

INLINE void order_across_lanes(key_vector *keys, int vectors, int distance) {
    UNROLLED for (int i = 0; i < vectors; i++) {
        key_vector low = keys[i], high = swap_lanes(low, distance);
        order_keys(&low, &high);
        keys[i] = blend_lanes(low, high, distance);
    }
}

INLINE void order_across_vectors(key_vector *keys, int vectors, int distance) {
    UNROLLED for (int i = 0; i < vectors; i++) if (!(i & distance))
        order_keys(&keys[i], &keys[i + distance]);
}

/* Joins sorted runs of `half` lanes in pairs. */
INLINE void merge_lanes(key_vector *keys, int vectors, int half) {
    if (half >= KEY_LANES) return;
    order_mirrored(keys, vectors, half);
    EACH_BIT_OF(step, half) order_across_lanes(keys, vectors, half / 2 >> step);
    EACH_BIT_OF(step, vectors) order_across_vectors(keys, vectors, vectors / 2 >> step);
}

INLINE void sort_vectors(key_vector *keys, int vectors) {
    sort_each_lane(keys, vectors);
    merge_lanes(keys, vectors, 1);
    merge_lanes(keys, vectors, 2);
    merge_lanes(keys, vectors, 4);
    merge_lanes(keys, vectors, 8);
    merge_lanes(keys, vectors, 16);
    transpose(keys, vectors);
}

INLINE key_vector pad_first_lanes(key_vector keys, int count) {
    key_vector padded = lane_numbers() < (key)count;
    return (keys & ~padded) | (padded & HIGHEST_KEY);
}
#else
INLINE void transpose(key_vector *keys, int vectors) { (void)keys, (void)vectors; }
INLINE void sort_vectors(key_vector *keys, int vectors) { sort_each_lane(keys, vectors); }
INLINE key_vector pad_first_lanes(key_vector keys, int count) {
    return count > 0 ? HIGHEST_KEY : keys;
}
#endif

/* The keys fill at least half the vectors. A vector that would pass their end is moved back to
 * finish there, which needs neither masked access nor branches. */
INLINE void sort_in_vectors(key *target, const key *source, int count, int vectors) {
    key_vector keys[NETWORK_VECTORS];
    key tail[NETWORK_KEYS];
    int last = count - KEY_LANES, whole = (vectors + 1) / 2;
    UNROLLED for (int i = 0; i < vectors; i++) {
        int at = i * KEY_LANES;
        keys[i] = i < whole
                      ? load_keys(source + at)
                      : pad_first_lanes(load_keys(source + (at < last ? at : last)), at - last);
    }
    sort_vectors(keys, vectors);
    UNROLLED for (int i = 0; i < vectors; i++) {
        if (i < whole) store_keys(target + i * KEY_LANES, keys[i]);
        if (i >= whole - 1) store_keys(tail + i * KEY_LANES, keys[i]);
    }
    UNROLLED for (int i = whole; i < vectors; i++) {
        int at = i * KEY_LANES < last ? i * KEY_LANES : last;
        store_keys(target + at, load_keys(tail + at));
    }
}

/* Up to NETWORK_KEYS keys. The target may be the source. */
__attribute__((unused)) static void sort_by_network(key *target, const key *source, int count) {
    if (count > 8 * KEY_LANES) {
        sort_in_vectors(target, source, count, 16);
    } else if (count > 4 * KEY_LANES) {
        sort_in_vectors(target, source, count, 8);
    } else if (count > 2 * KEY_LANES) {
        sort_in_vectors(target, source, count, 4);
    } else if (count > KEY_LANES) {
        sort_in_vectors(target, source, count, 2);
    } else {
        key padded[KEY_LANES];
        store_keys(padded, splat_key(HIGHEST_KEY));
        memcpy(padded, source, count * sizeof(key));
        sort_in_vectors(padded, padded, KEY_LANES, 1);
        memcpy(target, padded, count * sizeof(key));
    }
}

/* Sorts KEY_LANES rows of more than `places` / 2 keys. Whole vectors are stored in order, so what
 * spills past one row is overwritten by the next. */
INLINE void sort_row_in_each_lane(key *target, const key *source, int64_t length, int places) {
    key_vector keys[LARGEST_SORT_NETWORK];
    int squares = (places + KEY_LANES - 1) / KEY_LANES;
    UNROLLED for (int square = 0; square < squares; square++) {
        key_vector *part = keys + square * KEY_LANES;
        UNROLLED for (int row = 0; row < KEY_LANES; row++) part[row] =
            load_keys(source + row * length + square * KEY_LANES);
        transpose(part, KEY_LANES);
    }
    UNROLLED for (int i = places / 2 + 1; i < places; i++) if (i >= length) keys[i] =
        splat_key(HIGHEST_KEY);
    sort_each_lane(keys, places);
    /* Repeats make most of the transposition common subexpressions. */
    UNROLLED for (int i = places; i < KEY_LANES; i++) keys[i] = keys[i % places];
    UNROLLED for (int square = 0; square < squares; square++)
        transpose(keys + square * KEY_LANES, KEY_LANES);
    UNROLLED for (int row = 0; row < KEY_LANES; row++) {
        UNROLLED for (int square = 0; square < squares; square++)
            store_keys(target + row * length + square * KEY_LANES, keys[square * KEY_LANES + row]);
    }
}

__attribute__((unused)) static void sort_short_rows(void *target, const void *source, int64_t rows,
                                                    int64_t length) {
    for (int64_t row = 0; row < rows; row += KEY_LANES) {
        key *out = (key *)target + row * length;
        const key *in = (const key *)source + row * length;
        if (length <= 2)
            sort_row_in_each_lane(out, in, length, 2);
        else if (length <= 4)
            sort_row_in_each_lane(out, in, length, 4);
        else if (length <= 8)
            sort_row_in_each_lane(out, in, length, 8);
        else if (length <= 16)
            sort_row_in_each_lane(out, in, length, 16);
        else if (LONGEST_SHORT_ROW > 16)
            sort_row_in_each_lane(out, in, length, 32);
    }
}

#endif
