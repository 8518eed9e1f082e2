/* The rank_kernels for each width of value. */
#include "cpu/kernels/sort/segment_kernels.h"
#include <string.h>

enum { WORD_BITS = 63, TIES_AT_ONCE = 16 };

#define BITS_4(i) 1U << (i), 2U << (i), 4U << (i), 8U << (i)
static const u32 lane_bits[COLLECTED_AT_ONCE] = {BITS_4(0),  BITS_4(4),  BITS_4(8),  BITS_4(12),
                                                 BITS_4(16), BITS_4(20), BITS_4(24), BITS_4(28)};

/* How far keys in the range must be shifted down to fit in a word. */
INLINE int excess_bits(key_range range, int place_bits) {
    unsigned __int128 spread = range.high - range.low;
    int bits =
        spread >> 64 ? 128 - __builtin_clzll(spread >> 64) : 64 - __builtin_clzll(spread | 1);
    return bits + place_bits > WORD_BITS ? bits + place_bits - WORD_BITS : 0;
}

/* Whether any of so many words ties with the one after it. */
INLINE bool any_ties(const i64 *words, int place_bits) {
    i64 signs = 0;
    for (int i = 0; i < TIES_AT_ONCE; i++)
        signs |= (i64)((u64)(words[i] ^ words[i + 1]) >> place_bits) - 1;
    return signs < 0;
}

#define T u8
#include "cpu/kernels/sort/ranks_of_type.h"
#define T u16
#include "cpu/kernels/sort/ranks_of_type.h"
#define T u32
#include "cpu/kernels/sort/ranks_of_type.h"
#define T u64
#include "cpu/kernels/sort/ranks_of_type.h"
#define T u128
#include "cpu/kernels/sort/ranks_of_type.h"

/* The high words of 128-bit keys mostly say enough, and vectors can work on those. */
INLINE u64 high_word_at(const void *values, int64_t place, u64 flip) {
    return ((const u128 *)values)[place].high ^ flip;
}

static key_range find_wide_range(const void *values, int64_t begin, int64_t end,
                                 const key_rule *rule) {
    u64 low = HIGHEST_u64, high = 0;
    for (int64_t i = begin; i < end; i++) {
        u64 word = high_word_at(values, i, rule->flip);
        low = word < low ? word : low;
        high = word > high ? word : high;
    }
    if (high - low <= 1) return find_range_u128(values, begin, end, rule);
    return (key_range){(unsigned __int128)low << 64, (unsigned __int128)high << 64 | HIGHEST_u64};
}

static bool pack_wide(i64 *restrict words, const void *values, int64_t begin, int64_t end,
                      const key_rule *rule, int place_bits, key_range range) {
    u64 low = range.low >> 64, flip = rule->flip;
    int shift = excess_bits((key_range){low, range.high >> 64}, place_bits);
    if (shift == 0) return pack_u128(words, values, begin, end, rule, place_bits, range);
    for (int64_t i = begin; i < end; i++)
        words[i] = (i64)((high_word_at(values, i, flip) - low) >> shift << place_bits) | i;
    return true;
}

#define SAME_KERNELS(type) \
    repack_##type, find_disorder_##type, gather_##type, collect_##type, list_runs_##type

const rank_list ISA_SYMBOL(sort_ranks) = {{{find_range_u8, pack_u8, SAME_KERNELS(u8)},
                                           {find_range_u16, pack_u16, SAME_KERNELS(u16)},
                                           {find_range_u32, pack_u32, SAME_KERNELS(u32)},
                                           {find_range_u64, pack_u64, SAME_KERNELS(u64)},
                                           {find_wide_range, pack_wide, SAME_KERNELS(u128)}}};
