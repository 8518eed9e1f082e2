/* Segments of a vector: those between offsets, or rows of one length. */
#ifndef CL_COMMON_SORT_SEGMENTS_H
#define CL_COMMON_SORT_SEGMENTS_H

#include "cl/common/global_memory.h"
#include "cl/common/types.h"

#define OFFSETS_OF(type) GLOBAL_MEMORY const type *

typedef struct segment_list {
    i64 count, key_count;
    i64 length;       /* of each, or 0 if there are offsets */
    i64 first_offset; /* in their buffer */
    i64 is_wide;      /* whether they are i64 or i32 */
} segment_list;

/* `index` is from 0 to the count, where the last segment ends. */
INLINE i64 segment_start(OFFSETS_OF(void) offsets, segment_list list, i64 index) {
    if (list.length) return index * list.length;
    return list.is_wide ? ((OFFSETS_OF(i64))offsets)[list.first_offset + index]
                        : ((OFFSETS_OF(i32))offsets)[list.first_offset + index];
}

INLINE bool offset_is_bad(OFFSETS_OF(void) offsets, segment_list list, i64 index) {
    i64 start = segment_start(offsets, list, index);
    return start < 0 || start > list.key_count ||
           (index > 0 && start < segment_start(offsets, list, index - 1));
}

/* How many of the count + 1 offsets are below `place`. */
INLINE i64 offsets_below(OFFSETS_OF(void) offsets, segment_list list, i64 place) {
    if (list.length) return (place + list.length - 1) / list.length;
    i64 low = 0;
    for (i64 high = list.count + 1; low < high;) {
        i64 probe = (low + high) >> 1;
        bool is_below = segment_start(offsets, list, probe) < place;
        low = is_below ? probe + 1 : low;
        high = is_below ? high : probe;
    }
    return low;
}

#endif
