/* Loads and stores of a vector's first bytes, a multiple of 4, that touch no memory beyond them.
 * The lanes that are not loaded are zero. */
#ifndef CPU_KERNELS_LINALG_PARTIAL_H
#define CPU_KERNELS_LINALG_PARTIAL_H

#include "cpu/kernels/simd.h"

#if defined(__AVX512F__)
typedef __mmask16 prefix;
INLINE prefix prefix_of(int64_t bytes) { return (prefix)((1U << bytes / 4) - 1); }
INLINE vector_f32 load_prefix(const void *source, prefix part) {
    return _mm512_maskz_loadu_ps(part, source);
}
INLINE void store_prefix(void *target, vector_f32 values, prefix part) {
    _mm512_mask_storeu_ps(target, part, values);
}
#elif VECTOR_BYTES == 32
typedef struct prefix {
    __m256i mask;
    int64_t bytes;
} prefix;
INLINE prefix prefix_of(int64_t bytes) {
    return (prefix){(__m256i)((vector_i32){0, 4, 8, 12, 16, 20, 24, 28} < (i32)bytes), bytes};
}
INLINE vector_f32 load_prefix(const void *source, prefix part) {
    if (__builtin_constant_p(part.bytes) && part.bytes == 16)
        return _mm256_zextps128_ps256(_mm_loadu_ps(source));
    return _mm256_maskload_ps(source, part.mask);
}
/* A masked store takes AMD's processors a dozen cycles. */
INLINE void store_prefix(void *target, vector_f32 values, prefix part) {
    if (part.bytes == VECTOR_BYTES) {
        store_f32(target, values);
        return;
    }
    float *next = target;
    __m128 rest = _mm256_castps256_ps128(values);
    if (part.bytes & 16) {
        _mm_storeu_ps(next, rest);
        rest = _mm256_extractf128_ps(values, 1);
        next += 4;
    }
    if (part.bytes & 8) {
        memcpy(next, &rest, 8);
        rest = _mm_movehl_ps(rest, rest);
        next += 2;
    }
    if (part.bytes & 4) memcpy(next, &rest, 4);
}
#else
typedef int64_t prefix;
INLINE prefix prefix_of(int64_t bytes) { return bytes / 4; }
INLINE u32 load_word(const char *source, int lane, prefix part) {
    u32 word = 0;
    if (lane < part) memcpy(&word, source + lane * sizeof word, sizeof word);
    return word;
}
INLINE vector_f32 load_prefix(const void *source, prefix part) {
    if (part == LANES(u32)) return load_f32(source);
    vector_u32 words = {0};
    for (int lane = 0; lane < LANES(u32) - 1; lane++) words[lane] = load_word(source, lane, part);
    return (vector_f32)words;
}
INLINE void store_prefix(void *target, vector_f32 values, prefix part) {
    for (int lane = 0; lane < LANES(u32); lane++) {
        u32 word = ((vector_u32)values)[lane];
        if (lane < part) memcpy((char *)target + lane * sizeof word, &word, sizeof word);
    }
}
#endif

#endif
