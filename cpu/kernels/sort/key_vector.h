/* Vectors of signed keys of KEY_BITS bits, and all the intrinsics of sorting. Where the instruction
 * set cannot compare such keys, a vector is a single key. */
#ifndef CPU_KERNELS_SORT_KEY_VECTOR_H
#define CPU_KERNELS_SORT_KEY_VECTOR_H

#include "cpu/kernels/simd.h"

/* For loops whose counts are constant once inlined, so that arrays of vectors become registers. */
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif

#if KEY_BITS == 128
typedef __int128 key __attribute__((aligned(8), may_alias));
typedef unsigned __int128 unsigned_key;
#else
typedef JOIN(i, KEY_BITS) key;
typedef JOIN(u, KEY_BITS) unsigned_key;
#endif
#define HIGHEST_KEY ((key)((unsigned_key)-1 >> 1))
#define LOWEST_KEY ((key)(-HIGHEST_KEY - 1))

#if KEY_BITS == 128 || (KEY_BITS == 64 && VECTOR_BYTES == 16)
#define KEY_LANES 1
typedef key key_vector;
#else
#define KEY_LANES (VECTOR_BYTES * 8 / KEY_BITS)
typedef JOIN(vector_i, KEY_BITS) key_vector;
#endif

INLINE key_vector load_keys(const key *source) {
    key_vector result;
    memcpy(&result, source, sizeof result);
    return result;
}
INLINE void store_keys(key *target, key_vector keys) { memcpy(target, &keys, sizeof keys); }
INLINE key_vector splat_key(key value) { return value - (key_vector){0}; }

/* Leaves the lesser of each lane in `low` and the greater in `high`, with no branch. */
INLINE void order_keys(key_vector *low, key_vector *high) {
    key_vector a = *low, b = *high;
#if defined(__x86_64__) && KEY_BITS <= VECTOR_BYTES /* the widths that have these */
    typedef long long native __attribute__((vector_size(VECTOR_BYTES)));
#define X86_EXPANDED(name) X86(name)
    *low = (key_vector)X86_EXPANDED(JOIN(min_epi, KEY_BITS))((native)a, (native)b);
    *high = (key_vector)X86_EXPANDED(JOIN(max_epi, KEY_BITS))((native)a, (native)b);
#elif defined(__aarch64__) && KEY_LANES > 1
    *low = JOIN(vminq_s, KEY_BITS)(a, b);
    *high = JOIN(vmaxq_s, KEY_BITS)(a, b);
#elif KEY_LANES > 1
    key_vector change = (a ^ b) & (a > b);
    *low = a ^ change;
    *high = b ^ change;
#elif KEY_BITS == 64
    *low = a < b ? a : b;
    *high = a < b ? b : a;
#else
    key change = (a ^ b) & (key) - (i64)(a > b);
    *low = a ^ change;
    *high = b ^ change;
#endif
}

#if KEY_LANES > 1
/* PLACE(lane, argument) for each lane, with commas between. */
#define PLACES_2(PLACE, first, argument) PLACE((first), argument), PLACE((first + 1), argument)
#define PLACES_4(P, first, a) PLACES_2(P, first, a), PLACES_2(P, first + 2, a)
#define PLACES_8(P, first, a) PLACES_4(P, first, a), PLACES_4(P, first + 4, a)
#define PLACES_16(P, first, a) PLACES_8(P, first, a), PLACES_8(P, first + 8, a)
#define PLACES_32(P, first, a) PLACES_16(P, first, a), PLACES_16(P, first + 16, a)
#if KEY_LANES == 4
#define EACH_PLACE PLACES_4
#elif KEY_LANES == 8
#define EACH_PLACE PLACES_8
#elif KEY_LANES == 16
#define EACH_PLACE PLACES_16
#else
#define EACH_PLACE PLACES_32
#endif

/* Places count through `a` and then `b`. They must be literals for Clang to make good code. */
#define PICK_LANES(a, b, PLACE, argument) \
    __builtin_shufflevector(a, b, EACH_PLACE(PLACE, 0, argument))
#define SWAPPED(lane, mask) ((lane ^ mask) % KEY_LANES)
#define BLENDED(lane, bit) (lane & bit ? lane + KEY_LANES : lane)
#define INTERLEAVED(lane, first) (first + lane / 2 + lane % 2 * KEY_LANES)

INLINE key_vector lane_numbers(void) { return (key_vector){EACH_PLACE(SWAPPED, 0, 0)}; }

/* Lane i takes lane i ^ mask. */
INLINE key_vector swap_lanes(key_vector keys, int mask) {
    switch (mask) {
    case 1: return PICK_LANES(keys, keys, SWAPPED, 1);
    case 2: return PICK_LANES(keys, keys, SWAPPED, 2);
    case 3: return PICK_LANES(keys, keys, SWAPPED, 3);
    case 4: return PICK_LANES(keys, keys, SWAPPED, 4);
    case 7: return PICK_LANES(keys, keys, SWAPPED, 7);
    case 8: return PICK_LANES(keys, keys, SWAPPED, 8);
    case 15: return PICK_LANES(keys, keys, SWAPPED, 15);
    default: return PICK_LANES(keys, keys, SWAPPED, 31);
    }
}

/* Lanes whose number has `bit` come from `set`. */
INLINE key_vector blend_lanes(key_vector clear, key_vector set, int bit) {
    switch (bit) {
    case 1: return PICK_LANES(clear, set, BLENDED, 1);
    case 2: return PICK_LANES(clear, set, BLENDED, 2);
    case 4: return PICK_LANES(clear, set, BLENDED, 4);
    case 8: return PICK_LANES(clear, set, BLENDED, 8);
    default: return PICK_LANES(clear, set, BLENDED, 16);
    }
}

/* Two vectors whose lanes come from `a` and `b` in turn. */
INLINE void interleave_lanes(key_vector *result, key_vector a, key_vector b) {
    result[0] = PICK_LANES(a, b, INTERLEAVED, 0);
    result[1] = PICK_LANES(a, b, INTERLEAVED, KEY_LANES / 2);
}
#endif

/* deal_keys reads DEAL_KEYS keys, puts those above the pivot last, and returns how many those are.
 * Only the first `live` keys can be above it, and the others come after the live ones that are not.
 */
#if VECTOR_BYTES == 64 && KEY_BITS <= 32
#define DEAL_KEYS 16
typedef key hand __attribute__((vector_size(DEAL_KEYS * sizeof(key))));

INLINE int deal_keys(hand *result, const key *source, key pivot, int live) {
#if KEY_BITS == 16
    __m512i keys = _mm512_cvtepi16_epi32(_mm256_loadu_si256((const void *)source));
#else
    __m512i keys = _mm512_loadu_si512(source);
#endif
    __mmask16 above =
        _mm512_mask_cmpgt_epi32_mask((1U << live) - 1, keys, _mm512_set1_epi32(pivot));
    __m512i backwards = _mm512_set_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i last =
        _mm512_permutexvar_epi32(backwards, _mm512_mask_compress_epi32(keys, above, keys));
    keys = _mm512_mask_compress_epi32(last, _knot_mask16(above), keys);
#if KEY_BITS == 16
    __m256i dealt = _mm512_cvtepi32_epi16(keys);
#else
    __m512i dealt = keys;
#endif
    *result = (hand)dealt;
    return __builtin_popcount(above);
}

#elif VECTOR_BYTES >= 32 && KEY_BITS <= 64
#define DEAL_KEYS (KEY_BITS == 16 ? 8 : KEY_LANES)
typedef key hand __attribute__((vector_size(DEAL_KEYS * sizeof(key))));

/* For each mask of 8 lanes, their numbers as bytes: the clear lanes in order, then the set ones. */
#define DEALT_LANE(mask, lane)                                                         \
    ((u64)(lane) << 8 * ((mask) >> (lane)&1 ? 8 - __builtin_popcount((mask) >> (lane)) \
                                            : __builtin_popcount(~(mask) & ((1 << (lane)) - 1))))
#define ORDERS_1(m)                                                                                \
    DEALT_LANE(m, 1) | DEALT_LANE(m, 2) | DEALT_LANE(m, 3) | DEALT_LANE(m, 4) | DEALT_LANE(m, 5) | \
        DEALT_LANE(m, 6) | DEALT_LANE(m, 7)
#define ORDERS_4(m) ORDERS_1(m), ORDERS_1(m + 1), ORDERS_1(m + 2), ORDERS_1(m + 3)
#define ORDERS_16(m) ORDERS_4(m), ORDERS_4(m + 4), ORDERS_4(m + 8), ORDERS_4(m + 12)
#define ORDERS_64(m) ORDERS_16(m), ORDERS_16(m + 16), ORDERS_16(m + 32), ORDERS_16(m + 48)
static const u64 deal_orders[256] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128), ORDERS_64(192)};

INLINE __m128i deal_order(unsigned mask) {
    return _mm_loadl_epi64((const void *)&deal_orders[mask]);
}

INLINE int deal_keys(hand *result, const key *source, key pivot, int live) {
    /* AVX2 moves a 64-bit key as two lanes of 32 bits. */
    enum { LANES_PER_KEY = 8 / DEAL_KEYS };
    unsigned above = (1U << live * LANES_PER_KEY) - 1;
#if VECTOR_BYTES == 64
    __m512i keys = _mm512_loadu_si512(source);
    above &= _mm512_cmpgt_epi64_mask(keys, _mm512_set1_epi64(pivot));
    __m512i dealt = _mm512_permutexvar_epi64(_mm512_cvtepu8_epi64(deal_order(above)), keys);
#elif KEY_BITS == 16
    __m128i keys = _mm_loadu_si128((const void *)source);
    above &= _mm_movemask_epi8(
        _mm_packs_epi16(_mm_cmpgt_epi16(keys, _mm_set1_epi16(pivot)), _mm_setzero_si128()));
    __m128i even = _mm_add_epi8(deal_order(above), deal_order(above));
    __m128i dealt =
        _mm_shuffle_epi8(keys, _mm_unpacklo_epi8(even, _mm_add_epi8(even, _mm_set1_epi8(1))));
#else
    key_vector keys = load_keys(source);
    above &= _mm256_movemask_ps((__m256)(keys > pivot));
    __m256i dealt =
        _mm256_permutevar8x32_epi32((__m256i)keys, _mm256_cvtepu8_epi32(deal_order(above)));
#endif
    *result = (hand)dealt;
    return __builtin_popcount(above) / LANES_PER_KEY;
}

#else
#define DEAL_KEYS 1
typedef key hand;

INLINE int deal_keys(hand *result, const key *source, key pivot, int live) {
    *result = *source;
    return live & (*source > pivot);
}
#endif

#endif
