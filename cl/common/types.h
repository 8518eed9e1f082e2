/* Element types under the same names in C11 and OpenCL C 1.2, and what templates need.
 *
 * A template is a file that is included with T defined as one of these types. In it, TYPED(add) is
 * add_f32 and TRAIT(BITS) is BITS_f32. */
#ifndef CL_COMMON_TYPES_H
#define CL_COMMON_TYPES_H

#ifdef __OPENCL_C_VERSION__
/* HAS_FP64 comes from the host, so that a test can hide it. */
#if HAS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
/* Fusing ops must not change their rounding; kernels that want a multiply-add ask for one. */
#pragma OPENCL FP_CONTRACT OFF
typedef char i8;
typedef uchar u8;
typedef short i16;
typedef ushort u16;
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;
#define MATHS_f32(name) name
#define MATHS_f64(name) name
/* For a program that defines GROUP_SIZE. */
#define GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#else
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#define HAS_FP64 1
typedef int8_t i8;
typedef uint8_t u8;
typedef int16_t i16;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
typedef int64_t i64;
typedef uint64_t u64;
#define MATHS_f32(name) name##f
#define MATHS_f64(name) name
#endif

typedef u16 f16; /* the bits of a half */
typedef float f32;
typedef struct {
    f32 re, im;
} c64;
typedef struct {
    u64 low, high;
} u128;
typedef u128 i128;
#if HAS_FP64
typedef double f64;
typedef struct {
    f64 re, im;
} c128;
#endif

#define INLINE static inline __attribute__((always_inline, unused))
/* For functions that return a struct, which Oclgrind cannot run if their inlining is forced. */
#define STRUCT_INLINE static inline __attribute__((unused))
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b
#define TYPED(name) JOIN(name##_, T)
#define TRAIT(name) JOIN(name##_, T)

#define EACH_INTEGER_TYPE(X) X(i8) X(u8) X(i16) X(u16) X(i32) X(u32) X(i64) X(u64)
#define EACH_REAL_TYPE(X) EACH_INTEGER_TYPE(X) X(f32) X(f64)

#define SIGNED_KIND 1
#define UNSIGNED_KIND 2
#define FLOAT_KIND 3
#define COMPLEX_KIND 4
#define T_IS_SIGNED (TRAIT(KIND) == SIGNED_KIND)
#define T_IS_INTEGER (TRAIT(KIND) <= UNSIGNED_KIND)
#define T_IS_FLOAT (TRAIT(KIND) == FLOAT_KIND)
#define T_IS_COMPLEX (TRAIT(KIND) == COMPLEX_KIND)

/* UNSIGNED is the unsigned integer of the same width, COMPONENT the type of the real part, and
 * DTYPE the public name. */
#define KIND_i8 SIGNED_KIND
#define BITS_i8 8
#define UNSIGNED_i8 u8
#define COMPONENT_i8 i8
#define LOWEST_i8 (-0x7f - 1)
#define HIGHEST_i8 0x7f
#define DTYPE_i8 KILN_I8

#define KIND_u8 UNSIGNED_KIND
#define BITS_u8 8
#define UNSIGNED_u8 u8
#define COMPONENT_u8 u8
#define LOWEST_u8 0
#define HIGHEST_u8 0xff
#define DTYPE_u8 KILN_U8

#define KIND_i16 SIGNED_KIND
#define BITS_i16 16
#define UNSIGNED_i16 u16
#define COMPONENT_i16 i16
#define LOWEST_i16 (-0x7fff - 1)
#define HIGHEST_i16 0x7fff
#define DTYPE_i16 KILN_I16

#define KIND_u16 UNSIGNED_KIND
#define BITS_u16 16
#define UNSIGNED_u16 u16
#define COMPONENT_u16 u16
#define LOWEST_u16 0
#define HIGHEST_u16 0xffff
#define DTYPE_u16 KILN_U16

#define KIND_i32 SIGNED_KIND
#define BITS_i32 32
#define UNSIGNED_i32 u32
#define COMPONENT_i32 i32
#define LOWEST_i32 (-0x7fffffff - 1)
#define HIGHEST_i32 0x7fffffff
#define DTYPE_i32 KILN_I32

#define KIND_u32 UNSIGNED_KIND
#define BITS_u32 32
#define UNSIGNED_u32 u32
#define COMPONENT_u32 u32
#define LOWEST_u32 0
#define HIGHEST_u32 0xffffffffU
#define DTYPE_u32 KILN_U32

#define KIND_i64 SIGNED_KIND
#define BITS_i64 64
#define UNSIGNED_i64 u64
#define COMPONENT_i64 i64
#define LOWEST_i64 (-0x7fffffffffffffffL - 1)
#define HIGHEST_i64 0x7fffffffffffffffL
#define DTYPE_i64 KILN_I64

#define KIND_u64 UNSIGNED_KIND
#define BITS_u64 64
#define UNSIGNED_u64 u64
#define COMPONENT_u64 u64
#define LOWEST_u64 0
#define HIGHEST_u64 0xffffffffffffffffUL
#define DTYPE_u64 KILN_U64

#define KIND_f32 FLOAT_KIND
#define BITS_f32 32
#define UNSIGNED_f32 u32
#define COMPONENT_f32 f32
#define LOWEST_f32 (-INFINITY)
#define HIGHEST_f32 INFINITY
#define DTYPE_f32 KILN_F32

#define KIND_f64 FLOAT_KIND
#define BITS_f64 64
#define UNSIGNED_f64 u64
#define COMPONENT_f64 f64
#define LOWEST_f64 (-INFINITY)
#define HIGHEST_f64 INFINITY
#define DTYPE_f64 KILN_F64

#define KIND_c64 COMPLEX_KIND
#define BITS_c64 64
#define COMPONENT_c64 f32
#define DTYPE_c64 KILN_C64

#define KIND_c128 COMPLEX_KIND
#define BITS_c128 128
#define COMPONENT_c128 f64
#define DTYPE_c128 KILN_C128

/* The same bits as another type of the same size. */
#define DEFINE_BIT_CAST(name, from, to) \
    INLINE to name(from x) {            \
        union {                         \
            from source;                \
            to result;                  \
        } both = {x};                   \
        return both.result;             \
    }
DEFINE_BIT_CAST(to_bits_f32, f32, u32)
DEFINE_BIT_CAST(from_bits_f32, u32, f32)
#if HAS_FP64
DEFINE_BIT_CAST(to_bits_f64, f64, u64)
DEFINE_BIT_CAST(from_bits_f64, u64, f64)
#endif

#endif
