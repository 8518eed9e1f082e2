/* Conversions of IEEE half precision, rounded to nearest even, with no need for cl_khr_fp16. */
#ifndef CL_COMMON_HALF_H
#define CL_COMMON_HALF_H

#include "cl/common/types.h"

#define HALF_REBIAS ((127U - 15U) << 23)

INLINE f32 from_f16_f32(f16 x) {
    u32 magnitude = x & 0x7fffU, shifted = magnitude << 13;
    u32 bits = magnitude >= 0x7c00U ? shifted | 0x7f800000U : shifted + HALF_REBIAS;
    if (magnitude < 0x400U) bits = to_bits_f32((f32)(i32)magnitude * 0x1p-24F);
    return from_bits_f32(bits | (u32)(x & 0x8000U) << 16);
}

INLINE f16 from_f32_f16(f32 x) {
    u32 bits = to_bits_f32(x), magnitude = bits & 0x7fffffffU;
    u32 result = (magnitude - HALF_REBIAS + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
    /* Beside 0.5, the last place of an f32 is that of a subnormal half, so the addition rounds. */
    if (magnitude < 0x38800000U)
        result = to_bits_f32(from_bits_f32(magnitude) + 0.5F) - 0x3f000000U;
    if (magnitude >= 0x47800000U) result = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    return (f16)(result | (bits >> 16 & 0x8000U));
}

/* The one op that cannot be computed in f32 and rounded. */
INLINE f16 nextafter_f16(f16 a, f16 b) {
    f32 from = from_f16_f32(a), towards = from_f16_f32(b);
    if (!(from < towards || from > towards)) return from == towards ? b : 0x7e00U;
    if (from == 0) return (f16)((b & 0x8000U) | 1U);
    return (f16)((from < towards) == (from > 0) ? a + 1 : a - 1);
}

#if HAS_FP64
/* Cuts to f32's precision with a sticky last bit, so that rounding twice equals rounding once. */
INLINE f16 from_f64_f16(f64 x) {
    u64 bits = to_bits_f64(x), dropped = (1UL << 29) - 1;
    return from_f32_f16((f32)from_bits_f64((bits | ((bits & dropped) + dropped)) & ~dropped));
}
#endif

#endif
