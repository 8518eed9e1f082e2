/* Template: searching a sorted table of T, in which NaN comes last. */
#include "cl/common/global_memory.h"
#include "cl/common/types.h"

#define TABLE GLOBAL_MEMORY const T *

INLINE bool TYPED(differs)(T a, T b) { return a != b; }

/* Whether `value` goes after `entry`. With `right`, it goes after its equals too. */
INLINE bool TYPED(goes_after)(T value, T entry, bool right) {
    if (TYPED(differs)(value, value)) return right || !TYPED(differs)(entry, entry);
    return right ? entry <= value : entry < value;
}

/* How many entries it goes after. Every value takes the same number of steps. */
INLINE i64 TYPED(binary_search)(TABLE table, i64 stride, i64 length, T value, bool right) {
    i64 position = 0;
    for (i64 step; length > 0; length -= step) {
        step = length > 1 ? length / 2 : 1;
        position += TYPED(goes_after)(value, table[(position + step - 1) * stride], right) * step;
    }
    return position;
}

/* Both take a position from a search: on the left for a member, and on the right for a bin. */
INLINE bool TYPED(is_member)(TABLE table, i64 length, i64 position, T value) {
    return table[position < length ? position : length - 1] == value;
}

/* Values outside the edges get the bin after the last. */
INLINE i64 TYPED(bin_at)(i64 bins, T last_edge, i64 position, T value) {
    i64 bin = position - 1 - (value == last_edge);
    return bin < 0 ? bins : bin;
}

INLINE bool TYPED(edges_descend)(TABLE edges, i64 length) { return edges[0] > edges[length - 1]; }

INLINE bool TYPED(edge_is_in_order)(TABLE edges, i64 position, bool descending) {
    T before = edges[position - (position > 0)];
    return descending ? before >= edges[position] : before <= edges[position];
}

#undef TABLE
