/* The steps of selection networks, over values of a type VALUE with LESSER and GREATER. */
#ifndef CL_COMMON_SELECTION_H
#define CL_COMMON_SELECTION_H

#include "cl/common/sort_network.h"
#include "cl/common/types.h"

#ifdef __OPENCL_C_VERSION__
#define EACH_OF(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#else
#define EACH_OF(i, count) _Pragma("GCC unroll 64") for (int i = 0; i < (count); i++)
#endif

/* clang-format off */
#define PAIRS_31(X, i, s) PAIRS_15(X, i, s) PAIRS_1(X, i + 30 * s, s) PAIRS_15(X, i + 32 * s, s)
#define MERGE_64(X, i, s) MERGE_32(X, i, 2 * s) MERGE_32(X, i + s, 2 * s) PAIRS_31(X, i + s, s)
/* clang-format on */

/* Steps of a network over the array `v`: one that has SORTED values; and one whose places without a
 * bit in `filled` count as infinite, which costs nothing because `filled` is known to the compiler.
 */
#define ORDER(i, j)                       \
    {                                     \
        VALUE least = LESSER(v[i], v[j]); \
        v[j] = GREATER(v[i], v[j]);       \
        v[i] = least;                     \
    }
#define ORDER_FIRST(i, j) \
    if ((j) < SORTED) ORDER((i) % SORTED, (j) % SORTED)
#define ORDER_FILLED(i, j)             \
    if (filled >> (j)&filled >> (i)&1) \
        ORDER(i, j)                    \
    else if (filled >> (j)&1)          \
        v[i] = v[j], filled ^= (u64)1 << (i) | (u64)1 << (j);

/* Merges two sorted lists of at most `half` values, and keeps `kept` from place `first` on. */
#define MERGE_LISTS(NETWORK, half, merged, first, kept, a, a_count, b, b_count)           \
    {                                                                                     \
        VALUE v[2 * (half)];                                                              \
        EACH_OF(i, 2 * (half))                                                            \
        v[i] = i < (half) ? (a)[i % (a_count)] : (b)[(i - (half)) % (b_count)];           \
        u64 filled = (((u64)1 << (a_count)) - 1) | (((u64)1 << (b_count)) - 1) << (half); \
        NETWORK(ORDER_FILLED, 0, 1)                                                       \
        EACH_OF(i, kept)(merged)[i] = v[(first) + i];                                     \
    }

/* Sorts the array `v` of SORTED values. A larger network would compare some of them again. */
#define SORT_VALUES()             \
    if (SORTED <= 4) {            \
        SORT_4(ORDER_FIRST, 0)    \
    } else if (SORTED <= 8) {     \
        SORT_8(ORDER_FIRST, 0)    \
    } else if (SORTED <= 16) {    \
        SORT_16(ORDER_FIRST, 0)   \
    } else {                      \
        SORT_NETWORK(ORDER_FIRST) \
    }

#endif
