/* Template: the network_kernels for keys of type T, which it undefines. */
#define WORD TRAIT(UNSIGNED)

static void TYPED(encode)(int64_t count, void *keys, const void *pixels, const key_rule *given) {
    const key_rule rule = *given;
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        ((WORD *)keys)[i] = JOIN(to_key_, WORD)(((const WORD *)pixels)[i], rule);
}

/* from_key, for a vector. Only floats have more than a flip. */
INLINE void TYPED(store_decoded)(char *target, VALUE keys, const key_rule *rule) {
    JOIN(vector_, WORD) bits = (JOIN(vector_, WORD))keys;
    if (TRAIT(BITS) >= 32) bits -= (WORD)rule->rotation;
    bits ^= (WORD)rule->flip;
    if (TRAIT(BITS) >= 32) bits ^= (JOIN(vector_, WORD))((VALUE)bits < 0) & (WORD)rule->negative_flip;
    JOIN(store_, WORD)(target, bits);
}

#define SIDE 3
#include "cpu/kernels/morphology/square_of_side.h"
#define SIDE 5
#include "cpu/kernels/morphology/square_of_side.h"
#define SIDE 7
#include "cpu/kernels/morphology/square_of_side.h"

/* A window with fewer pixels than the network is padded with extremes, half of each kind. */
#define DEFINE_LISTED(size) \
    static void JOIN(TYPED(listed), _##size)(const median_band *given, const int64_t *offsets, int count) { \
        enum { SORTED = size }; \
        const median_band job = *given; \
        VALUE v[size], padding[size]; \
        for (int i = count; i < size; i++) \
            padding[i] = TYPED(splat)(i - count < size / 2 - count / 2 ? TRAIT(LOWEST) : TRAIT(HIGHEST)); \
        for (int64_t row = 0; row < job.rows * job.pitch; row += job.pitch) \
            for (int64_t at = row; at < row + job.bytes; at += VECTOR_BYTES) { \
                EACH_OF(i, size) v[i] = i < count ? TYPED(load)(job.keys + at + offsets[i]) : padding[i]; \
                SORT_VALUES() \
                TYPED(store_decoded)(job.pixels + at, v[size / 2], &job.rule); \
            } \
    }
DEFINE_LISTED(5)
DEFINE_LISTED(9)
DEFINE_LISTED(16)
DEFINE_LISTED(25)

static void TYPED(listed)(const median_band *job) {
    int64_t offsets[MOST_LISTED_PIXELS];
    int count = 0;
    for (int64_t i = 0; i < job->window_rows; i++)
        for (int64_t j = 0; j < job->window_columns; j++)
            offsets[count++] = i * job->pitch + j * job->step;
    (count <= 5    ? JOIN(TYPED(listed), _5)
     : count <= 9  ? JOIN(TYPED(listed), _9)
     : count <= 16 ? JOIN(TYPED(listed), _16)
                   : JOIN(TYPED(listed), _25))(job, offsets, count);
}

#undef DEFINE_LISTED
#undef WORD
#undef T
