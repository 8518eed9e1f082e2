/* Matching cuts the candidates into pieces, finds each query's two nearest in each, and merges. */
#ifndef CL_COMMON_MATCHES_H
#define CL_COMMON_MATCHES_H

#include "cl/common/global_memory.h"
#include "cl/common/types.h"

/* A match's key is its distance, above this many bits of its index in the piece. */
enum { PIECE_BITS = 18 };
#define NO_MATCH 0xffffffffU

/* A batch of lists of descriptors, and where the numbers of those in use are. */
typedef struct descriptor_lists {
    i64 offset, batch_stride, pitch, rows;
    i64 has_counts, count_offset, count_stride;
} descriptor_lists;

/* Pairs of keys lie as batch x pieces x queries x 2. */
typedef struct match_plan {
    descriptor_lists queries, candidates;
    i64 batch, words; /* a word is 4 bytes */
    i64 blocks;       /* of queries */
    i64 pieces, piece_rows;
} match_plan;

INLINE i64 rows_in_use(const descriptor_lists *lists, const GLOBAL_MEMORY i64 *counts, i64 list) {
    if (!lists->has_counts) return lists->rows;
    i64 count = counts[lists->count_offset + list * lists->count_stride];
    return count < 0 ? 0 : count < lists->rows ? count : lists->rows;
}

/* Writes the two results of a query, from its keys in the first `pieces`. */
INLINE void merge_matches(const match_plan *plan, const GLOBAL_MEMORY u32 *keys, i64 list,
                          i64 query, i64 pieces, GLOBAL_MEMORY i64 *indices,
                          GLOBAL_MEMORY i32 *distances) {
    i64 best = -1, second = -1, row = list * plan->queries.rows + query;
    i32 least = HIGHEST_i32, next = HIGHEST_i32;
    for (i64 i = 0; i < 2 * pieces; i++) {
        u32 key = keys[((list * plan->pieces + i / 2) * plan->queries.rows + query) * 2 + i % 2];
        i32 distance = (i32)(key >> PIECE_BITS);
        if (key == NO_MATCH || distance >= next) continue;
        i64 index = i / 2 * plan->piece_rows + (key & ((1U << PIECE_BITS) - 1));
        second = distance < least ? best : index;
        next = distance < least ? least : distance;
        best = distance < least ? index : best;
        least = distance < least ? distance : least;
    }
    indices[2 * row] = best;
    indices[2 * row + 1] = second;
    distances[2 * row] = least;
    distances[2 * row + 1] = next;
}

#endif
