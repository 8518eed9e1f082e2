/* Stable merging, in which each item finds its share by binary search along the merge's path. */
#ifndef CL_SORT_MERGE_PATH_H
#define CL_SORT_MERGE_PATH_H

#include "cl/sort/keys.h"

/* Sets `taken` to how many of a merge's first `outputs` keys come from its first run. */
#define SEARCH_MERGE_PATH(index, taken, outputs, first_count, second_count, FIRST, SECOND) \
    taken = max((outputs) - (second_count), (index)0);                                     \
    for (index most = min(outputs, first_count); taken < most;) {                          \
        index probe = (taken + most) >> 1;                                                 \
        bool is_past = key_is_less(SECOND((outputs)-1 - probe), FIRST(probe));             \
        most = is_past ? probe : most;                                                     \
        taken = is_past ? taken : probe + 1;                                               \
    }

/* Takes the keys after the first `skipped` in the merge of [begin, middle) and [middle, end), and
 * says where in the tile they were. */
INLINE void merge_item(T *keys, int *places, __local const T *tile, int begin, int middle, int end,
                       int skipped) {
#define FIRST_IN_TILE(i) tile[begin + (i)]
#define SECOND_IN_TILE(i) tile[middle + (i)]
    int taken;
    SEARCH_MERGE_PATH(int, taken, skipped, middle - begin, end - middle, FIRST_IN_TILE,
                      SECOND_IN_TILE)
    int first = begin + taken, second = middle + skipped - taken;
    T a = tile[min(first, end - 1)], b = tile[min(second, end - 1)];
    EACH_KEY(i) {
        bool takes_second = (first >= middle) | ((second < end) & key_is_less(b, a));
        keys[i] = select_key(takes_second, b, a);
        places[i] = takes_second ? second : first;
        first += !takes_second;
        second += takes_second;
        T next = tile[min(takes_second ? second : first, end - 1)];
        a = select_key(takes_second, a, next);
        b = select_key(takes_second, next, b);
    }
}

#endif
