/* The two nearest candidates of each query. An item has a query, and a group passes a piece of the
 * candidates through local memory, where all items read the same words at once. They lie in bundles
 * of 8 candidates, word by word, so that one vector meets one word of the query. Descriptors are
 * padded with zeros to whole slices of 8 words, and a query of one slice stays in registers. */
#include "cl/common/matches.h"

enum {
    BUNDLE = 8,
    SLICE = 8,
    TILE_WORDS = 2048
}; /* a tile holds a bundle of the longest descriptors */

/* Rows may start at any byte. */
INLINE u32 word_at(const __global u8 *descriptor, u32 index, u32 words) {
    return index < words ? as_uint(vload4(index, descriptor)) : 0;
}

INLINE void load_slice(u32 *slice, const __global u8 *query, u32 first, u32 words) {
#pragma unroll
    for (int i = 0; i < SLICE; i++) slice[i] = word_at(query, first + i, words);
}

INLINE void stage(__local u32 *tile, const __global u8 *first, i64 pitch, u32 rows, u32 words,
                  u32 padded) {
    for (u32 i = get_local_id(0); i < (rows + BUNDLE - 1) / BUNDLE * BUNDLE * padded;
         i += GROUP_SIZE) {
        u32 row = i / padded, word = i - row * padded;
        tile[(row / BUNDLE * padded + word) * BUNDLE + row % BUNDLE] =
            word_at(first + row * pitch, word, row < rows ? words : 0);
    }
}

/* Keys are distinct, unless they are NO_MATCH. */
INLINE u32 least_lane(uint8 keys) {
    uint4 four = min(keys.lo, keys.hi);
    return min(min(four.x, four.y), min(four.z, four.w));
}

GROUP_KERNEL search_pieces(match_plan plan, const __global u8 *queries,
                           const __global u8 *candidates, const __global i64 *candidate_counts,
                           __global u32 *keys) {
    __local uint8 tile[TILE_WORDS / BUNDLE];
    u32 group = get_group_id(0), piece = group / (u32)plan.blocks, list = piece / (u32)plan.pieces;
    i64 query = (i64)(group % (u32)plan.blocks) * GROUP_SIZE + get_local_id(0);
    i64 start = piece % (u32)plan.pieces * plan.piece_rows;
    u32 rows =
        clamp(rows_in_use(&plan.candidates, candidate_counts, list) - start, 0L, plan.piece_rows);
    u32 words = plan.words, padded = (words + SLICE - 1) / SLICE * SLICE,
        tile_rows = TILE_WORDS / BUNDLE / padded * BUNDLE;
    queries += plan.queries.offset + list * plan.queries.batch_stride +
               min(query, plan.queries.rows - 1) * plan.queries.pitch;
    candidates += plan.candidates.offset + list * plan.candidates.batch_stride +
                  start * plan.candidates.pitch;
    u32 slice[SLICE];
    load_slice(slice, queries, 0, words);
    uint8 best = NO_MATCH, second = NO_MATCH;
    for (u32 done = 0; done < rows; done += tile_rows) {
        u32 staged = min(rows - done, tile_rows);
        barrier(CLK_LOCAL_MEM_FENCE);
        stage((__local u32 *)tile, candidates + done * plan.candidates.pitch, plan.candidates.pitch,
              staged, words, padded);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (u32 row = 0; row < staged && query < plan.queries.rows; row += BUNDLE) {
            uint8 distances = 0, indices = done + row + (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
            for (u32 first = 0; first < padded; first += SLICE) {
                if (padded > SLICE) load_slice(slice, queries, first, words);
#pragma unroll
                for (int i = 0; i < SLICE; i++)
                    distances += popcount(tile[row / BUNDLE * padded + first + i] ^ slice[i]);
            }
            uint8 found = distances << PIECE_BITS | indices | as_uint8(indices >= rows);
            second = min(second, max(best, found));
            best = min(best, found);
        }
    }
    u32 least = least_lane(best);
    if (query < plan.queries.rows)
        vstore2((uint2)(least, least_lane(best == least ? second : best)),
                piece * plan.queries.rows + query, keys);
}

GROUP_KERNEL merge_pieces(match_plan plan, const __global u32 *keys,
                          const __global i64 *query_counts, __global i64 *indices,
                          i64 indices_offset, __global i32 *distances, i64 distances_offset) {
    u32 group = get_group_id(0), list = group / (u32)plan.blocks;
    i64 query = (i64)(group % (u32)plan.blocks) * GROUP_SIZE + get_local_id(0);
    if (query < plan.queries.rows)
        merge_matches(&plan, keys, list, query,
                      query < rows_in_use(&plan.queries, query_counts, list) ? plan.pieces : 0,
                      indices + indices_offset, distances + distances_offset);
}
