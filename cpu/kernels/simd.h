/* Vector types of the instruction set being compiled, and the intrinsics that all families share.
 */
#ifndef CPU_KERNELS_SIMD_H
#define CPU_KERNELS_SIMD_H

#include "cpu/isa.h"
#include "src/core/common.h"
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define VECTOR_REGISTERS 32
#define X86(name) _mm512_##name
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define VECTOR_REGISTERS 16
#define X86(name) _mm256_##name
#elif defined(__x86_64__)
#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 16
#define X86(name) _mm_##name
#else
#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 32
#endif

#define LANES(type) (VECTOR_BYTES / (int)sizeof(type))

/* vector_f32 with load_f32, store_f32 and splat_f32, and so on. Addresses need no alignment. */
#define DEFINE_VECTOR(type)                                                \
    typedef type vector_##type __attribute__((vector_size(VECTOR_BYTES))); \
    INLINE vector_##type load_##type(const void *source) {                 \
        vector_##type result;                                              \
        memcpy(&result, source, sizeof result);                            \
        return result;                                                     \
    }                                                                      \
    INLINE void store_##type(void *target, vector_##type values) {         \
        memcpy(target, &values, sizeof values);                            \
    }                                                                      \
    INLINE vector_##type splat_##type(type value) { return value - (vector_##type){0}; }
EACH_REAL_TYPE(DEFINE_VECTOR)
#undef DEFINE_VECTOR

/* a * b + c: rounded once where HAS_FUSED_MULTIPLY_ADD, and twice elsewhere. */
#if defined(__AVX2__)
#define HAS_FUSED_MULTIPLY_ADD 1
INLINE vector_f32 multiply_add_f32(vector_f32 a, vector_f32 b, vector_f32 c) {
    return X86(fmadd_ps)(a, b, c);
}
INLINE vector_f64 multiply_add_f64(vector_f64 a, vector_f64 b, vector_f64 c) {
    return X86(fmadd_pd)(a, b, c);
}
#elif defined(__aarch64__)
#define HAS_FUSED_MULTIPLY_ADD 1
INLINE vector_f32 multiply_add_f32(vector_f32 a, vector_f32 b, vector_f32 c) {
    return vfmaq_f32(c, a, b);
}
INLINE vector_f64 multiply_add_f64(vector_f64 a, vector_f64 b, vector_f64 c) {
    return vfmaq_f64(c, a, b);
}
#else
#define HAS_FUSED_MULTIPLY_ADD 0
INLINE vector_f32 multiply_add_f32(vector_f32 a, vector_f32 b, vector_f32 c) { return a * b + c; }
INLINE vector_f64 multiply_add_f64(vector_f64 a, vector_f64 b, vector_f64 c) { return a * b + c; }
#endif

/* A store that bypasses the cache. `target` is aligned to VECTOR_BYTES. Write whole cache lines,
 * in order, inside a parallel_for. */
INLINE void stream_vector(void *target, vector_u8 values) {
#ifdef __x86_64__
    X86(stream_ps)(target, (vector_f32)values);
#else
    store_u8(target, values);
#endif
}

/* memcpy that streams the whole cache lines of the target. */
INLINE void stream_bytes(void *target, const void *source, int64_t bytes) {
    char *out = target;
    const char *in = source;
    int64_t done = (int64_t)(-(uintptr_t)out % CACHE_LINE);
    if (done > bytes) done = bytes;
    if (done > 0) memcpy(out, in, done);
    for (; done + CACHE_LINE <= bytes; done += CACHE_LINE)
        for (int i = 0; i < CACHE_LINE; i += VECTOR_BYTES)
            stream_vector(out + done + i, load_u8(in + done + i));
    if (done < bytes) memcpy(out + done, in + done, bytes - done);
}

#endif
