/* Template: the network_kernels for keys of type T, which it undefines. */
#if T_IS_FLOAT
static bool TYPED(encode)(int64_t count, void *keys, const void *pixels, const key_rule *rule) {
    (void)rule;
    i64 refused = 0;
#pragma omp simd reduction(| : refused)
    for (int64_t i = 0; i < count; i++) {
        T value = ((T *)keys)[i] = ((const T *)pixels)[i];
        refused |=
            -(i64)(isnan(value) != 0) | -(i64)(TYPED(to_bits)(value) == TYPED(to_bits)(-0.0));
    }
    return !refused;
}

INLINE void TYPED(store_decoded)(char *target, VALUE keys, const key_rule *rule) {
    (void)rule;
    TYPED(store)(target, keys);
}
#else
static bool TYPED(encode)(int64_t count, void *keys, const void *pixels, const key_rule *given) {
    const key_rule rule = *given;
    if ((WORD)rule.flip == 0 && rule.negative_flip == 0) {
        memmove(keys, pixels, count * sizeof(T));
        return true;
    }
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        ((WORD *)keys)[i] = JOIN(to_key_, WORD)(((const WORD *)pixels)[i], rule);
    return true;
}

/* from_key, for a vector. Only floats have more than a flip. */
INLINE void TYPED(store_decoded)(char *target, VALUE keys, const key_rule *rule) {
    WORDS bits = (WORDS)keys;
    if (TRAIT(BITS) >= 32) bits -= (WORD)rule->rotation;
    bits ^= (WORD)rule->flip;
    if (TRAIT(BITS) >= 32) bits ^= (WORDS)((VALUE)bits < 0) & (WORD)rule->negative_flip;
    JOIN(store_, WORD)(target, bits);
}
#endif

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
