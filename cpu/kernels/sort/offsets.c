/* Checks offsets, and turns them into spans. Each form of list gets its own vector loop. */
#include "cpu/kernels/sort/segment_kernels.h"

enum { CHECKED_AT_ONCE = 1024, LISTED_AT_ONCE = 32 };

#define WITH_OFFSETS(list, wide) \
    ((segment_list){(list)->count, (list)->key_count, 0, (list)->first_offset, wide})

/* A difference has its top bit set if it is negative; and so has a negative offset itself. */
#define DEFINE_CHECK(type, bits)                                                               \
    INLINE bool any_is_bad_##type(const type *starts, int64_t begin, int64_t end, i64 limit) { \
        bits highest = limit < HIGHEST_##type ? limit : HIGHEST_##type, signs = 0;             \
        for (int64_t i = begin; i < end; i++)                                                  \
            signs |= starts[i] | (highest - starts[i]) | ((bits)starts[i] - starts[i - 1]);    \
        return (type)signs < 0;                                                                \
    }
DEFINE_CHECK(i32, u32)
DEFINE_CHECK(i64, u64)

static int64_t find_bad(const void *offsets, const segment_list *list, int64_t begin, int64_t end) {
    if (offset_is_bad(offsets, *list, begin)) return begin;
    for (int64_t first = begin + 1; first < end; first += CHECKED_AT_ONCE) {
        int64_t stop = first + CHECKED_AT_ONCE < end ? first + CHECKED_AT_ONCE : end;
        int64_t from = list->first_offset + first, to = list->first_offset + stop;
        if (!(list->is_wide ? any_is_bad_i64(offsets, from, to, list->key_count)
                            : any_is_bad_i32(offsets, from, to, list->key_count)))
            continue;
        while (!offset_is_bad(offsets, *list, first)) first++;
        return first;
    }
    return end;
}

INLINE int64_t list_spans_of(span *restrict spans, const void *offsets, segment_list list,
                             int64_t first, int64_t most, int64_t room) {
    int64_t base = segment_start(offsets, list, first), count = 0;
    while (count + LISTED_AT_ONCE <= most &&
           segment_start(offsets, list, first + count + LISTED_AT_ONCE) - base <= room)
        count += LISTED_AT_ONCE;
    while (count < most && segment_start(offsets, list, first + count + 1) - base <= room) count++;
    for (int64_t i = 0; i < count; i++) {
        span start = segment_start(offsets, list, first + i);
        spans[i] = ((start - (span)base) << SPAN_BITS) +
                   ((span)segment_start(offsets, list, first + i + 1) - start);
    }
    return count;
}

static int64_t list_spans(span *spans, const void *offsets, const segment_list *list, int64_t first,
                          int64_t most, int64_t room) {
    if (list->length) return list_spans_of(spans, offsets, *list, first, most, room);
    return list->is_wide
               ? list_spans_of(spans, offsets, WITH_OFFSETS(list, true), first, most, room)
               : list_spans_of(spans, offsets, WITH_OFFSETS(list, false), first, most, room);
}

const offset_kernels ISA_SYMBOL(sort_offsets) = {find_bad, list_spans};
