/* Batcher's odd-even merge sort for 32 keys, as a list of X(lower place, higher place). Leaving out
 * the pairs that reach place n or beyond gives a network for n keys. It is not stable. */
#ifndef CL_COMMON_SORT_NETWORK_H
#define CL_COMMON_SORT_NETWORK_H

#define LARGEST_SORT_NETWORK 32

/* clang-format off */
/* So many pairs of neighbours among the places i, i + s, i + 2s and so on. */
#define PAIRS_1(X, i, s) X((i), (i) + (s))
#define PAIRS_3(X, i, s) PAIRS_1(X, i, s) PAIRS_1(X, i + 2 * s, s) PAIRS_1(X, i + 4 * s, s)
#define PAIRS_7(X, i, s) PAIRS_3(X, i, s) PAIRS_1(X, i + 6 * s, s) PAIRS_3(X, i + 8 * s, s)
#define PAIRS_15(X, i, s) PAIRS_7(X, i, s) PAIRS_1(X, i + 14 * s, s) PAIRS_7(X, i + 16 * s, s)

/* Merges the two sorted halves of so many of those places. */
#define MERGE_4(X, i, s) PAIRS_1(X, i, 2 * s) PAIRS_1(X, i + s, 2 * s) PAIRS_1(X, i + s, s)
#define MERGE_8(X, i, s) MERGE_4(X, i, 2 * s) MERGE_4(X, i + s, 2 * s) PAIRS_3(X, i + s, s)
#define MERGE_16(X, i, s) MERGE_8(X, i, 2 * s) MERGE_8(X, i + s, 2 * s) PAIRS_7(X, i + s, s)
#define MERGE_32(X, i, s) MERGE_16(X, i, 2 * s) MERGE_16(X, i + s, 2 * s) PAIRS_15(X, i + s, s)

#define SORT_4(X, i) PAIRS_1(X, i, 1) PAIRS_1(X, i + 2, 1) MERGE_4(X, i, 1)
#define SORT_8(X, i) SORT_4(X, i) SORT_4(X, i + 4) MERGE_8(X, i, 1)
#define SORT_16(X, i) SORT_8(X, i) SORT_8(X, i + 8) MERGE_16(X, i, 1)
#define SORT_NETWORK(X) SORT_16(X, 0) SORT_16(X, 16) MERGE_32(X, 0, 1)
/* clang-format on */

#endif
