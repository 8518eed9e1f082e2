/* Template of the span_kernels for signed keys of KEY_BITS bits.
 *
 * Spans are grouped by the size of network that they need, with no branch on a length. A batch of a
 * group is then sorted in place with a span in each lane. Every lane reads and writes the network's
 * full size: keys beyond its span are put back as they were, and since the lanes are written in
 * order, a later span overwrites its own old keys. */
#include "cpu/kernels/sort/segment_kernels.h"

#include "cpu/kernels/sort/network.h"

/* Measured: up to this size, one network for all is faster than grouping further. */
enum { SMALLEST_GROUP = KEY_LANES >= 8 ? 8 : KEY_LANES > 1 ? 4 : 1 };

#if KEY_LANES > 1
INLINE key_vector lengths_of(const span *spans) {
    typedef span lanes __attribute__((vector_size(KEY_LANES * sizeof(span))));
    lanes batch;
    memcpy(&batch, spans, sizeof batch);
    return __builtin_convertvector(batch % (1U << SPAN_BITS), key_vector);
}
INLINE key_vector lanes_reaching(key_vector lengths, int place) { return lengths > (key)place; }
#else
INLINE key_vector lengths_of(const span *spans) { return span_length(*spans); }
INLINE key_vector lanes_reaching(key_vector lengths, int place) {
    return -(i64)((i64)lengths > place);
}
#endif

INLINE key_vector pick_keys(key_vector mask, key_vector set, key_vector clear) {
    return clear ^ ((set ^ clear) & mask);
}

/* The first `certain` places are within every span. */
INLINE void sort_batch(key *stage, const span *spans, int places, int certain) {
    key_vector old[LARGEST_SORT_NETWORK], keys[LARGEST_SORT_NETWORK], lengths = lengths_of(spans);
    int squares = (places + KEY_LANES - 1) / KEY_LANES;
    int side = places < KEY_LANES ? places : KEY_LANES;
    UNROLLED for (int square = 0; square < squares; square++) {
        UNROLLED for (int lane = 0; lane < KEY_LANES; lane++) old[square * KEY_LANES + lane] =
            load_keys(stage + span_start(spans[lane]) + square * KEY_LANES);
        transpose(old + square * KEY_LANES, KEY_LANES);
    }
    UNROLLED for (int i = 0; i < places; i++) keys[i] =
        i < certain ? old[i]
                    : pick_keys(lanes_reaching(lengths, i), old[i], splat_key(HIGHEST_KEY));
    sort_each_lane(keys, places);
    UNROLLED for (int i = certain; i < places; i++) keys[i] =
        pick_keys(lanes_reaching(lengths, i), keys[i], old[i]);
    key rows[LARGEST_SORT_NETWORK * KEY_LANES];
    UNROLLED for (int square = 0; square < squares; square++) transpose(keys + square * side, side);
    UNROLLED for (int i = 0; i < places; i++) store_keys(rows + i * KEY_LANES, keys[i]);
    UNROLLED for (int lane = 0; lane < KEY_LANES; lane++) {
        key *target = stage + span_start(spans[lane]);
        UNROLLED for (int square = 0; square < squares; square++) memcpy(
            target + square * side, rows + (square * KEY_LANES + lane) * side, side * sizeof(key));
    }
}

/* Fills the last batch with spans in the slack. Alternate batches go first, because a load that
 * overlaps a recent store waits for it. */
INLINE void sort_group(key *stage, span *spans, int64_t count, span slack, int places) {
    for (int lane = 0; lane < KEY_LANES; lane++) spans[count + lane] = slack;
    for (int64_t parity = 0; parity < 2; parity++)
        for (int64_t i = parity * KEY_LANES; i < count; i += 2 * KEY_LANES)
            sort_batch(stage, spans + i, places, places > SMALLEST_GROUP ? places / 2 + 1 : 0);
}

/* Lists the spans of 2 to `longest` keys in `group`, and returns their number. The longer ones go
 * to `left`, which may be `spans`, and `*count` becomes their number. */
static int64_t take_group(span *group, span *left, const span *spans, int64_t *count,
                          uint32_t longest) {
    span *next_taken = group, *next_left = left;
    _Pragma("GCC unroll 4") for (int64_t i = 0, end = *count; i < end; i++) {
        span next = spans[i];
        uint32_t length = span_length(next);
        *next_taken = *next_left = next;
        next_taken += length - 2 <= longest - 2;
        next_left += length > longest;
    }
    *count = next_left - left;
    return next_taken - group;
}

static int64_t sort_spans(void *keys, const span *spans, int64_t count, span *left) {
    span group[MOST_SPANS + KEY_LANES], longest = 0;
    span slack = (span_start(spans[count - 1]) + span_length(spans[count - 1])) << SPAN_BITS;
    for (int64_t i = 0; i < count; i++) {
        span length = span_length(group[i] = spans[i]);
        longest = length > longest ? length : longest;
    }
    for (span places = 2; places <= LONGEST_SHORT_ROW && count > 0 && longest > 1; places *= 2) {
        if (places < SMALLEST_GROUP && places < longest) continue;
        int64_t taken = count;
        if (longest > SMALLEST_GROUP)
            taken = take_group(group, left, spans, &count, places);
        else
            count = 0;
        spans = left;
        if (places == 2) sort_group(keys, group, taken, slack, 2);
        if (places == 4) sort_group(keys, group, taken, slack, 4);
        if (places == 8) sort_group(keys, group, taken, slack, 8);
        if (places == 16) sort_group(keys, group, taken, slack, 16);
        if (places == 32 && LONGEST_SHORT_ROW > 16) sort_group(keys, group, taken, slack, 32);
    }
    return longest > 1 ? count : 0;
}

const span_kernels JOIN(JOIN(JOIN(sort_spans_, KEY_BITS), _), ISA) = {sort_spans};
