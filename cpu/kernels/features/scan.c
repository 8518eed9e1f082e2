/* FAST's search, for u8 and f32. */
#include "cpu/kernels/features/kernels.h"
#include "cpu/kernels/image/intrinsics.h"
#include "src/core/common.h"

enum {
    ROWS_AHEAD = RING_RADIUS + 1, /* to prefetch: the first that a row does not read */
    ALIGNED_FROM = 8,             /* vectors in a row, for alignment to repay one more */
    STRETCH_VECTORS = 64 /* a bit for each fits a register, and their rings a first-level cache */
};

#ifdef __x86_64__
#define DEFINE_CHOICE(name, type, instruction, comparison)                                 \
    INLINE vector_##type name##_##type(vector_##type a, vector_##type b) {                 \
        typedef __typeof__(X86(instruction)(JOIN(ZERO_, type), JOIN(ZERO_, type))) native; \
        return (vector_##type)X86(instruction)((native)a, (native)b);                      \
    }
#define ZERO_u8 X86(set1_epi8)(0)
#define ZERO_f32 X86(set1_ps)(0)
#else
#define DEFINE_CHOICE(name, type, instruction, comparison)                               \
    INLINE vector_##type name##_##type(vector_##type a, vector_##type b) {               \
        for (int i = 0; i < LANES(type); i++) a[i] = a[i] comparison b[i] ? a[i] : b[i]; \
        return a;                                                                        \
    }
#endif
DEFINE_CHOICE(lesser, u8, min_epu8, <)
DEFINE_CHOICE(greater, u8, max_epu8, >)
DEFINE_CHOICE(lesser, f32, min_ps, <)
DEFINE_CHOICE(greater, f32, max_ps, >)

INLINE vector_u8 excess_u8(vector_u8 a, vector_u8 b) { return greater_u8(a, b) - b; }
INLINE vector_f32 excess_f32(vector_f32 a, vector_f32 b) { return a - b; }
INLINE vector_f32 where_finite_f32(vector_f32 tested, vector_f32 values) {
    return (vector_f32)((vector_i32)values & (tested * 0 == 0));
}

/* A bit for each byte of a comparison's result. */
INLINE u64 byte_bits(vector_u8 mask) {
    u64 bits = 0;
#if defined(__AVX2__)
    for (int i = 0; i < VECTOR_BYTES; i += 32)
        bits |= (u64)(u32)_mm256_movemask_epi8(_mm256_loadu_si256((const void *)((u8 *)&mask + i)))
                << i;
#elif defined(__x86_64__)
    bits = (u32)_mm_movemask_epi8((__m128i)mask);
#else
    for (int i = 0; i < LANES(u64); i++)
        bits |= (((vector_u64)mask)[i] & 0x8040201008040201U) * 0x0101010101010101U >> 56 << 8 * i;
#endif
    return bits;
}

#define T u8
#include "cpu/kernels/features/scan_of_type.h"
#undef T
#define T f32
#include "cpu/kernels/features/scan_of_type.h"

const scan_kernels ISA_SYMBOL(features_scan) = {scan_u8, scan_f32};
