/* Template: the network_kernels for keys of type T, which it undefines. */
INLINE WORD TYPED(key_of)(WORD bits, key_rule rule, WORD *refused) {
#if T_IS_FLOAT
    (void)rule;
    *refused |= -(WORD)(isnan(TYPED(from_bits)(bits)) != 0) | -(WORD)(bits == TYPED(to_bits)(-0.0));
    return bits;
#else
    (void)refused;
    /* Only floats have more than a flip. */
    return TRAIT(BITS) >= 32 ? JOIN(to_key_, WORD)(bits, rule) : bits ^ (WORD)rule.flip;
#endif
}

static bool TYPED(encode)(const bordered_part *given, void *keys, const void *pixels) {
    const bordered_part part = *given;
    const WORD *row = pixels;
    WORD *before = keys, *inside = before + part.before, refused = 0, lanes_refused[LANES(T)] = {0};
    for (int64_t i = 0; i < part.before + part.after; i++)
        before[i < part.before ? i : i + part.count] = TYPED(key_of)(
            row && part.sources[i] != READS_ZERO ? row[part.sources[i]] : 0, part.rule, &refused);
    if (!row || part.count < LANES(T)) {
        for (int64_t i = 0; i < part.count; i++)
            inside[i] = TYPED(key_of)(row ? row[part.first + i] : 0, part.rule, &refused);
        return !refused;
    }
    for (int64_t next = 0; next < part.count; next += LANES(T)) {
        int64_t at = min64(next, part.count - LANES(T));
#pragma omp simd
        for (int i = 0; i < LANES(T); i++)
            inside[at + i] = TYPED(key_of)(row[part.first + at + i], part.rule, &lanes_refused[i]);
    }
    for (int i = 0; i < LANES(T); i++) refused |= lanes_refused[i];
    return !refused;
}

/* from_key, for a vector. */
INLINE void TYPED(store_decoded)(char *target, VALUE keys, const key_rule *rule) {
    WORDS bits = (WORDS)keys;
    if (T_IS_INTEGER && TRAIT(BITS) >= 32) {
        bits = (bits - (WORD)rule->rotation) ^ (WORD)rule->flip;
        bits ^= -(bits >> (TRAIT(BITS) - 1)) & (WORD)rule->negative_flip;
    } else if (T_IS_INTEGER) {
        bits ^= (WORD)rule->flip;
    }
    JOIN(store_, WORD)(target, bits);
}

#define SIDE 3
#include "cpu/kernels/morphology/square_of_side.h"
#define SIDE 5
#include "cpu/kernels/morphology/square_of_side.h"
#define SIDE 7
#include "cpu/kernels/morphology/square_of_side.h"

/* A window with fewer pixels than the network is padded with extremes, half of each kind. */
#define DEFINE_LISTED(size)                                                                      \
    static void JOIN(TYPED(listed), _##size)(const median_band *given, const int64_t *offsets,   \
                                             int count) {                                        \
        enum { SORTED = size };                                                                  \
        const median_band job = *given;                                                          \
        VALUE v[size], padding[size];                                                            \
        for (int i = count; i < size; i++)                                                       \
            padding[i] =                                                                         \
                TYPED(splat)(i - count < size / 2 - count / 2 ? TRAIT(LOWEST) : TRAIT(HIGHEST)); \
        for (int64_t y = 0; y < job.rows; y++)                                                   \
            for (int64_t next = 0; next < job.bytes; next += VECTOR_BYTES) {                     \
                int64_t at = min64(next, job.bytes - VECTOR_BYTES);                              \
                const char *keys = job.keys + y * job.pitch + at;                                \
                EACH_OF(i, size) v[i] = i < count ? TYPED(load)(keys + offsets[i]) : padding[i]; \
                SORT_VALUES()                                                                    \
                TYPED(store_decoded)                                                             \
                (job.pixels + y * job.pixel_pitch + at, v[size / 2], &job.rule);                 \
            }                                                                                    \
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
#undef T
