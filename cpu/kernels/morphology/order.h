/* lesser_f32 and greater_f32 of two vectors, and so on. Between equal or unordered floats they
 * return the second. */
#ifndef CPU_KERNELS_MORPHOLOGY_ORDER_H
#define CPU_KERNELS_MORPHOLOGY_ORDER_H

#include "cpu/kernels/simd.h"

#define DEFINE_CHOICE(name, type, condition)                                       \
    INLINE vector_##type name##_##type(vector_##type a, vector_##type b) {         \
        vector_u8 change = ((vector_u8)a ^ (vector_u8)b) & (vector_u8)(condition); \
        return (vector_##type)((vector_u8)b ^ change);                             \
    }
#define COMPARED_ORDER(type, ...) \
    DEFINE_CHOICE(lesser, type, a < b) DEFINE_CHOICE(greater, type, a > b)

#ifdef __x86_64__
typedef long long vector_words __attribute__((vector_size(VECTOR_BYTES)));
#define DEFINE_INSTRUCTION(name, type, instruction, operand)                              \
    INLINE vector_##type name##_##type(vector_##type a, vector_##type b) {                \
        return (vector_##type)X86(instruction)((vector_##operand)a, (vector_##operand)b); \
    }
#define ORDER_FROM_16(type, suffix, operand)                \
    DEFINE_INSTRUCTION(lesser, type, min_##suffix, operand) \
    DEFINE_INSTRUCTION(greater, type, max_##suffix, operand)
#else
#define ORDER_FROM_16 COMPARED_ORDER
#endif

/* By the narrowest vectors that have an instruction for the type. */
#if VECTOR_BYTES >= 32
#define ORDER_FROM_32 ORDER_FROM_16
#else
#define ORDER_FROM_32 COMPARED_ORDER
#endif
#if VECTOR_BYTES >= 64
#define ORDER_FROM_64 ORDER_FROM_16
#else
#define ORDER_FROM_64 COMPARED_ORDER
#endif

ORDER_FROM_16(u8, epu8, words)
ORDER_FROM_16(i16, epi16, words)
ORDER_FROM_16(f32, ps, f32)
ORDER_FROM_16(f64, pd, f64)
ORDER_FROM_32(i8, epi8, words)
ORDER_FROM_32(u16, epu16, words)
ORDER_FROM_32(i32, epi32, words)
ORDER_FROM_32(u32, epu32, words)
ORDER_FROM_64(i64, epi64, words)
ORDER_FROM_64(u64, epu64, words)

#endif
