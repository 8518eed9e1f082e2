/* The leaf loops for segments of uneven length, and for stable sorts. */
#ifndef CPU_KERNELS_SORT_SEGMENT_KERNELS_H
#define CPU_KERNELS_SORT_SEGMENT_KERNELS_H

#include "cl/common/sort_segments.h"
#include "cpu/kernels/fused.h"
#include "cpu/kernels/sort/kernels.h"

/* Short segments are sorted a stage at a time, in the first-level cache. A span is a segment of a
 * stage: its start in the upper half, and its length in the lower. */
typedef uint32_t span;

enum {
    SPAN_BITS = 16,
    MOST_SPANS = 2048,
    SPANS_SLACK_BYTES = 256 /* sort_spans may read and rewrite this much past the last span */
};

INLINE int64_t span_start(span self) { return self >> SPAN_BITS; }
INLINE int64_t span_length(span self) { return self % (1U << SPAN_BITS); }

typedef struct offset_kernels {
    /* The first bad offset in [begin, end), or `end`. */
    int64_t (*find_bad)(const void *offsets, const segment_list *list, int64_t begin, int64_t end);
    /* Lists up to `most` segments, from `first` on, that together have at most `room` keys. */
    int64_t (*list_spans)(span *spans, const void *offsets, const segment_list *list, int64_t first,
                          int64_t most, int64_t room);
} offset_kernels;

typedef struct span_kernels {
    /* Sorts the signed keys of those spans that suit a network in one lane. Lists the longer ones
     * in `left`, and returns their number. The spans are in order, and there is at least one. */
    int64_t (*sort_spans)(void *keys, const span *spans, int64_t count, span *left);
} span_kernels;

/* Reduces each span, by `fold_rows` if it is long. It may read FOLDED_AT_ONCE values past a span.
 */
typedef void (*span_fold)(void *results, const void *values, const span *spans, int64_t count,
                          fold_kernel fold_rows);

enum { FOLDED_AT_ONCE = 8 };

typedef struct span_fold_list {
    span_fold folds[FOLD_COUNT][DTYPE_COUNT];
} span_fold_list;

/* A word is a non-negative i64 that stands for a value in a stable sort. Its lowest `place_bits`
 * are the value's place, and the rest the leading bits of its tie key, less the lowest such key.
 * Words that agree in the rest are tied. */
typedef struct key_range {
    unsigned __int128 low, high;
} key_range;

enum { COLLECTED_AT_ONCE = 32 };

/* For values of one width, with a rule that gives unsigned keys. */
typedef struct rank_kernels {
    /* Of values [begin, end), which is not empty. */
    key_range (*find_range)(const void *values, int64_t begin, int64_t end, const key_rule *rule);
    /* Sets words [begin, end). Returns whether ties between them can hide different keys. */
    bool (*pack)(i64 *words, const void *values, int64_t begin, int64_t end, const key_rule *rule,
                 int place_bits, key_range range);
    /* The same, again, for the values that some tied words stand for. */
    bool (*repack)(i64 *words, int64_t count, const void *values, const key_rule *rule,
                   int place_bits);
    /* The first word from `begin` on that ties with the next and has a higher key; else `end`. */
    int64_t (*find_disorder)(const i64 *words, int64_t begin, int64_t end, const void *values,
                             const key_rule *rule, int place_bits);
    void (*gather)(void *target, const void *values, const i64 *words, int64_t count,
                   int place_bits);
    /* Appends the places, from `begin` on, of values that sort before the one at `limit`, until
     * there are `most` or up to COLLECTED_AT_ONCE more. Returns where it stopped. */
    int64_t (*collect)(i64 *places, int64_t *count, int64_t most, const void *values, int64_t begin,
                       int64_t end, int64_t limit, const key_rule *rule);
    /* Lists and counts the places in [begin, end) where a run of equal keys starts. */
    int64_t (*list_runs)(i64 *places, const void *values, int64_t begin, int64_t end,
                         const key_rule *rule);
} rank_kernels;

typedef struct rank_list {
    rank_kernels widths[KEY_WIDTH_COUNT];
} rank_list;

/* As `place_bits`, for words that are only places. */
enum { ALL_PLACE_BITS = 63 };

INLINE i64 word_place(i64 word, int place_bits) { return word & (i64)(((u64)1 << place_bits) - 1); }
INLINE bool words_tie(i64 a, i64 b, int place_bits) { return (u64)(a ^ b) >> place_bits == 0; }

ISA_DECLARE(offset_kernels, sort_offsets);
ISA_DECLARE(span_kernels, sort_spans_16);
ISA_DECLARE(span_kernels, sort_spans_32);
ISA_DECLARE(span_kernels, sort_spans_64);
ISA_DECLARE(span_fold_list, sort_span_folds);
ISA_DECLARE(rank_list, sort_ranks);

#endif
