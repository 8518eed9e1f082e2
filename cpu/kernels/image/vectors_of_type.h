/* Template: moves pixels of type T to and from whole vectors of their working type REAL. */
#include "cpu/kernels/image/pixel_of_type.h"

#ifndef REAL_VECTOR
#define REAL_VECTOR JOIN(vector_, REAL)
#define OF_REAL(name) JOIN(name##_, REAL)
/* put_pixels takes this many vectors, which for bytes fill one. */
enum { PUT_VECTORS = 4 };
typedef long long half_vector __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef long long whole_vector __attribute__((vector_size(VECTOR_BYTES)));

/* An x86 pack of two vectors alternates them 8 bytes at a time, and of four 4 bytes at a time.
 * These orders put each vector's parts together. */
#if VECTOR_BYTES == 64
#define PACKED_HALVES 0, 2, 4, 6, 1, 3, 5, 7
#define PACKED_QUARTERS 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15
#elif VECTOR_BYTES == 32
#define PACKED_HALVES 0, 2, 1, 3
#define PACKED_QUARTERS 0, 4, 1, 5, 2, 6, 3, 7
#else
#define PACKED_HALVES 0, 1
#endif

INLINE whole_vector join_halves(whole_vector packed) {
    return __builtin_shufflevector(packed, packed, PACKED_HALVES);
}
#endif

/* GCC widens and narrows small integers in several steps, where x86 has an instruction. */
#if TRAIT(BITS) <= 16 && defined(__AVX2__)
INLINE vector_f32 TYPED(get_pixels)(const T *pixels) {
#if TRAIT(BITS) == 8
    __m128i packed = VECTOR_BYTES == 32 ? _mm_loadl_epi64((const void *)pixels)
                                        : _mm_loadu_si128((const void *)pixels);
    return X86(cvtepi32_ps)(T_IS_SIGNED ? X86(cvtepi8_epi32)(packed) : X86(cvtepu8_epi32)(packed));
#else
    half_vector packed;
    memcpy(&packed, pixels, sizeof packed);
    return X86(cvtepi32_ps)(T_IS_SIGNED ? X86(cvtepi16_epi32)(packed)
                                        : X86(cvtepu16_epi32)(packed));
#endif
}

/* NaN and what is too low both convert to the lowest integer, which packing saturates. */
INLINE void TYPED(put_pixels)(T *pixels, const vector_f32 *values) {
    whole_vector whole[PUT_VECTORS];
    for (int v = 0; v < PUT_VECTORS; v++) {
        vector_f32 x = values[v];
        if (T_IS_SIGNED) x = (vector_f32)((vector_i32)x & (x >= -INFINITY));
        whole[v] = X86(cvtps_epi32)(X86(min_ps)(splat_f32(TRAIT(HIGHEST)), x));
    }
#if TRAIT(BITS) == 8
    for (int v = 0; v < 2; v++) whole[v] = X86(packs_epi32)(whole[2 * v], whole[2 * v + 1]);
    vector_i32 packed = (vector_i32)(T_IS_SIGNED ? X86(packs_epi16)(whole[0], whole[1])
                                                 : X86(packus_epi16)(whole[0], whole[1]));
    store_i32(pixels, __builtin_shufflevector(packed, packed, PACKED_QUARTERS));
#else
    for (int v = 0; v < PUT_VECTORS; v += 2) {
        whole_vector packed = T_IS_SIGNED ? X86(packs_epi32)(whole[v], whole[v + 1])
                                          : X86(packus_epi32)(whole[v], whole[v + 1]);
        store_i64(pixels + v * LANES(f32), (vector_i64)join_halves(packed));
    }
#endif
}
#elif T_IS_FLOAT
INLINE REAL_VECTOR TYPED(get_pixels)(const T *pixels) { return TYPED(load)(pixels); }

INLINE void TYPED(put_pixels)(T *pixels, const REAL_VECTOR *values) {
    for (int v = 0; v < PUT_VECTORS; v++) TYPED(store)(pixels + v * LANES(T), values[v]);
}
#else
INLINE REAL_VECTOR TYPED(get_pixels)(const T *pixels) {
#if TRAIT(BITS) == 32 && defined(__AVX2__)
    i32 packed __attribute__((vector_size(VECTOR_BYTES / 2)));
    memcpy(&packed, pixels, sizeof packed);
    if (!T_IS_SIGNED) packed ^= INT32_MIN;
    vector_f64 values = X86(cvtepi32_pd)((half_vector)packed);
    return T_IS_SIGNED ? values : values + 0x1p31;
#else
    REAL values[LANES(REAL)];
#pragma omp simd
    for (int i = 0; i < LANES(REAL); i++) values[i] = TYPED(to_working)(pixels[i]);
    return OF_REAL(load)(values);
#endif
}

INLINE void TYPED(put_pixels)(T *pixels, const REAL_VECTOR *values) {
    REAL apart[PUT_VECTORS * LANES(REAL)];
    for (int v = 0; v < PUT_VECTORS; v++) OF_REAL(store)(apart + v * LANES(REAL), values[v]);
#pragma omp simd
    for (int i = 0; i < PUT_VECTORS * LANES(REAL); i++) pixels[i] = TYPED(round_any)(apart[i]);
}
#endif
