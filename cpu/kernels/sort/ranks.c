/* The rank_kernels for each width of value. */
#include "cpu/kernels/sort/segment_kernels.h"

enum { WORD_BITS = 63, TIES_AT_ONCE = 16 };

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

#define RANK_KERNELS(type)                                                                  \
    {                                                                                       \
        find_range_##type, pack_##type, repack_##type, find_disorder_##type, gather_##type, \
            collect_##type, list_runs_##type                                                \
    }

const rank_list ISA_SYMBOL(sort_ranks) = {{RANK_KERNELS(u8), RANK_KERNELS(u16), RANK_KERNELS(u32),
                                           RANK_KERNELS(u64), RANK_KERNELS(u128)}};
