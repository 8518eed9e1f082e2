/* The steps of the image kernels that vector types cannot express. */
#ifndef CPU_KERNELS_IMAGE_INTRINSICS_H
#define CPU_KERNELS_IMAGE_INTRINSICS_H

#include "cl/common/rounder.h"
#include "cpu/kernels/simd.h"

/* Has a vector in a register at this point of the code. Left alone, GCC repeats an unaligned load
 * in every instruction that uses it, and runs interleaved chains one after another. */
#ifdef __x86_64__
#define PIN(vector) __asm__ volatile("" : "+v"(vector))
#else
#define PIN(vector) (void)(vector)
#endif

/* permute_bytes stores PERMUTED_BYTES bytes, and permute_words returns PERMUTED_WORDS words of 4.
 * Each is the one that its byte of `order` picks from a window of twice as many. */
#if defined(__AVX512F__)
enum { PERMUTED_BYTES = 64, PERMUTED_WORDS = 16 };

/* x86-64-v4 permutes nothing narrower than a pair of bytes across lanes. So this fetches the pair
 * that holds each even result and the pair that holds each odd one, and then picks within them. */
INLINE void permute_bytes(char *target, const char *window, const u8 *order) {
    __m512i low = _mm512_loadu_si512(window), high = _mm512_loadu_si512(window + 64);
    __m512i wanted = _mm512_loadu_si512(order);
    __m512i even = _mm512_permutex2var_epi16(low, _mm512_srli_epi16(wanted, 1), high);
    __m512i odd = _mm512_permutex2var_epi16(low, _mm512_srli_epi16(wanted, 9), high);
    __m512i pairs = _mm512_set4_epi32(0x0e0e0c0c, 0x0a0a0808, 0x06060404, 0x02020000);
    __m512i within = pairs | (wanted & _mm512_set1_epi8(1));
    _mm512_storeu_si512(target, _mm512_mask_shuffle_epi8(_mm512_shuffle_epi8(even, within),
                                                         0xaaaaaaaaaaaaaaaaU, odd, within));
}

INLINE vector_u32 permute_words(const char *window, const u8 *order) {
    __m512i wanted = _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)order));
    return (vector_u32)_mm512_permutex2var_ps(load_f32(window), wanted, load_f32(window + 64));
}
#elif defined(__AVX2__)
enum { PERMUTED_BYTES = 16, PERMUTED_WORDS = 8 };

INLINE void permute_bytes(char *target, const char *window, const u8 *order) {
    __m128i wanted = _mm_loadu_si128((const void *)order);
    __m128i low = _mm_shuffle_epi8(_mm_loadu_si128((const void *)window), wanted);
    __m128i high = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(window + 16)), wanted);
    _mm_storeu_si128((void *)target, _mm_blendv_epi8(low, high, _mm_slli_epi16(wanted, 3)));
}

INLINE vector_u32 permute_words(const char *window, const u8 *order) {
    vector_u32 wanted = (vector_u32)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)order));
    __m256 low = _mm256_permutevar8x32_ps(load_f32(window), (__m256i)wanted);
    __m256 high = _mm256_permutevar8x32_ps(load_f32(window + 32), (__m256i)wanted);
    return (vector_u32)_mm256_blendv_ps(low, high, (__m256)(wanted << 28));
}
#else
enum { PERMUTED_BYTES = 16, PERMUTED_WORDS = 4 };

INLINE void permute_bytes(char *restrict target, const char *window, const u8 *order) {
#ifdef __aarch64__
    vst1q_u8((u8 *)target, vqtbl2q_u8(vld1q_u8_x2((const u8 *)window), vld1q_u8(order)));
#else
    for (int i = 0; i < PERMUTED_BYTES; i++) target[i] = window[order[i]];
#endif
}

INLINE vector_u32 permute_words(const char *window, const u8 *order) {
    u32 words[PERMUTED_WORDS];
    for (int i = 0; i < PERMUTED_WORDS; i++)
        memcpy(&words[i], window + sizeof(u32) * order[i], sizeof(u32));
    return load_u32(words);
}
#endif

/* take_fraction returns *x less its floor, and may replace *x by that floor. scale is y times 2 to
 * the floor of such an x, or 0 unless x is at least `cutoff`, an integer. */
#if defined(__AVX512F__)
#define DEFINE_EXPONENT_STEPS(type, suffix, ...)                                                  \
    INLINE vector_##type take_fraction_##type(const vector_##type *x) {                           \
        return _mm512_reduce_##suffix(*x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);             \
    }                                                                                             \
    INLINE vector_##type scale_##type(vector_##type y, vector_##type x, vector_##type cutoff) {   \
        return _mm512_maskz_scalef_##suffix(_mm512_cmp_##suffix##_mask(x, cutoff, _CMP_GE_OQ), y, \
                                            x);                                                   \
    }
#else
#ifdef __AVX2__
#define FLOOR_OF(x, suffix, rounder) _mm256_floor_##suffix(x)
#else
/* That of an integer may come out 1 less, and then the fraction is 1. */
#define FLOOR_OF(x, suffix, rounder) ((x)-0.5F + (rounder) - (rounder))
#endif
#define DEFINE_EXPONENT_STEPS(type, suffix, bits, rounder, mantissa)                            \
    INLINE vector_##type take_fraction_##type(vector_##type *x) {                               \
        vector_##type given = *x;                                                               \
        *x = FLOOR_OF(given, suffix, rounder);                                                  \
        return given - *x;                                                                      \
    }                                                                                           \
    INLINE vector_##type scale_##type(vector_##type y, vector_##type x, vector_##type cutoff) { \
        bits scaled = (bits)y + ((bits)(x + rounder) << mantissa);                              \
        return (vector_##type)(scaled & (bits)(x >= cutoff));                                   \
    }
#endif
DEFINE_EXPONENT_STEPS(f32, ps, vector_u32, ROUNDER_f32, 23)
DEFINE_EXPONENT_STEPS(f64, pd, vector_u64, ROUNDER_f64, 52)
#undef FLOOR_OF
#undef DEFINE_EXPONENT_STEPS

#endif
