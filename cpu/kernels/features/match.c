/* The two nearest candidates of each query. Each lane has a query, and every lane meets the same
 * candidate, so the best keys are kept with no step across lanes. */
#include "cl/common/matches.h"
#include "cpu/kernels/features/kernels.h"
#include "cpu/kernels/simd.h"
#include <kiln/features.h>

enum {
    SLICE_WORDS = 8,                /* whose counts a byte can hold; it is also ORB's length */
    FEWEST_QUERIES = LANES(u32) / 2 /* that repay a vector */
};

INLINE u32 word_at(const u8 *descriptor, i64 index) {
    u32 word;
    memcpy(&word, descriptor + index * sizeof word, sizeof word);
    return word;
}

#ifdef __AVX2__
typedef __typeof__(X86(set1_epi8)(0)) native;

/* The set bits in each byte. */
INLINE vector_u32 count_bits(vector_u32 words) {
    /* The counts of 0 to 15, in every 16 bytes. */
    vector_u64 table;
    UNROLL_FULLY
    for (int i = 0; i < LANES(u64); i++) table[i] = i % 2 ? 0x0403030203020201 : 0x0302020102010100;
    return (vector_u32)X86(shuffle_epi8)((native)table, (native)(words & 0x0f0f0f0f)) +
           (vector_u32)X86(shuffle_epi8)((native)table, (native)(words >> 4 & 0x0f0f0f0f));
}

INLINE vector_u32 sum_bytes(vector_u32 words) {
    return (vector_u32)X86(madd_epi16)(X86(maddubs_epi16)((native)words, X86(set1_epi8)(1)),
                                       X86(set1_epi16)(1));
}
#else
INLINE vector_u32 count_bits(vector_u32 words) {
    words -= words >> 1 & 0x55555555;
    words = (words & 0x33333333) + (words >> 2 & 0x33333333);
    return (words + (words >> 4)) & 0x0f0f0f0f;
}

INLINE vector_u32 sum_bytes(vector_u32 words) {
    words = (words & 0x00ff00ff) + (words >> 8 & 0x00ff00ff);
    return (words & 0xffff) + (words >> 16);
}
#endif

INLINE vector_u32 slice_distances(const u32 *columns, const u8 *candidate, i64 first, i64 words) {
    vector_u32 counts = {0};
    UNROLL_FULLY
    for (i64 i = 0; i < SLICE_WORDS; i++)
        if (i < words)
            counts += count_bits(load_u32(columns + (first + i) * LANES(u32)) ^
                                 word_at(candidate, first + i));
    return sum_bytes(counts);
}

INLINE void keep_nearest(u32 *best, u32 *second, u32 key) {
    u32 loser = key > *best ? key : *best;
    *best = key < *best ? key : *best;
    *second = loser < *second ? loser : *second;
}

INLINE void search_lanes(u32 *keys, descriptor_rows queries, descriptor_rows candidates,
                         i64 words) {
    u32 columns[KILN_MAX_DESCRIPTOR_BYTES / sizeof(u32) * LANES(u32)];
    u32 best[LANES(u32)], second[LANES(u32)];
    for (int lane = 0; lane < LANES(u32); lane++) {
        const u8 *query = queries.first + (lane < queries.count ? lane : 0) * queries.pitch;
        for (i64 i = 0; i < words; i++) columns[i * LANES(u32) + lane] = word_at(query, i);
        best[lane] = second[lane] = NO_MATCH;
    }
    for (u32 row = 0; row < candidates.count; row++) {
        const u8 *candidate = candidates.first + row * candidates.pitch;
        vector_u32 distances = {0};
        i64 first = 0;
        for (; first + SLICE_WORDS <= words; first += SLICE_WORDS)
            distances += slice_distances(columns, candidate, first, SLICE_WORDS);
        if (first < words)
            distances += slice_distances(columns, candidate, first, words % SLICE_WORDS);
        vector_u32 found = distances << PIECE_BITS | row;
#pragma omp simd
        for (int lane = 0; lane < LANES(u32); lane++)
            keep_nearest(&best[lane], &second[lane], found[lane]);
    }
    for (i64 lane = 0; lane < LANES(u32) && lane < queries.count; lane++) {
        keys[2 * lane] = best[lane];
        keys[2 * lane + 1] = second[lane];
    }
}

INLINE void search_alone(u32 *keys, const u8 *query, descriptor_rows candidates, i64 words) {
    u32 best = NO_MATCH, second = NO_MATCH;
    for (u32 row = 0; row < candidates.count; row++) {
        const u8 *candidate = candidates.first + row * candidates.pitch;
        u32 distance =
            words % 2
                ? __builtin_popcount(word_at(query, words - 1) ^ word_at(candidate, words - 1))
                : 0;
        for (i64 i = 0; i < words / 2; i++) {
            u64 a, b;
            memcpy(&a, query + i * sizeof a, sizeof a);
            memcpy(&b, candidate + i * sizeof b, sizeof b);
            distance += __builtin_popcountll(a ^ b);
        }
        keep_nearest(&best, &second, distance << PIECE_BITS | row);
    }
    keys[0] = best;
    keys[1] = second;
}

INLINE void search_words(u32 *keys, descriptor_rows queries, descriptor_rows candidates,
                         i64 words) {
    for (i64 done = 0; done < queries.count;) {
        descriptor_rows rest = {queries.first + done * queries.pitch, queries.pitch,
                                queries.count - done};
        if (rest.count >= FEWEST_QUERIES)
            search_lanes(keys + 2 * done, rest, candidates, words);
        else
            search_alone(keys + 2 * done, rest.first, candidates, words);
        done += rest.count >= FEWEST_QUERIES ? LANES(u32) : 1;
    }
}

static void search(u32 *keys, descriptor_rows queries, descriptor_rows candidates, i64 words) {
    if (words == SLICE_WORDS)
        search_words(keys, queries, candidates, SLICE_WORDS);
    else
        search_words(keys, queries, candidates, words);
}

const match_kernels ISA_SYMBOL(features_match) = {search};
