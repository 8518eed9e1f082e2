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
#elif defined(__AVX2__)
typedef __m256i prefix;
INLINE prefix prefix_of(int64_t bytes) {
    return (prefix)((vector_i32){0, 4, 8, 12, 16, 20, 24, 28} < (i32)bytes);
}
INLINE vector_f32 load_prefix(const void *source, prefix part) {
    return _mm256_maskload_ps(source, part);
}
INLINE void store_prefix(void *target, vector_f32 values, prefix part) {
    _mm256_maskstore_ps(target, part, values);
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
    return (vector_f32)(vector_u32){load_word(source, 0, part), load_word(source, 1, part),
                                    load_word(source, 2, part), 0};
}
INLINE void store_prefix(void *target, vector_f32 values, prefix part) {
    for (int lane = 0; lane < LANES(u32); lane++) {
        u32 word = ((vector_u32)values)[lane];
        if (lane < part) memcpy((char *)target + lane * sizeof word, &word, sizeof word);
    }
}
#endif

#endif
