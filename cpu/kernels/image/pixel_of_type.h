/* Template: conversions between pixels of type T and their working type REAL, which stays defined.
 */
#include "cl/common/convert.h"
#include "cl/common/rounder.h"

#undef REAL
#if TRAIT(BITS) <= 16 || (T_IS_FLOAT && TRAIT(BITS) == 32)
#define REAL f32
#else
#define REAL f64
#endif

#if T_IS_INTEGER && TRAIT(BITS) == 64 && VECTOR_BYTES == 32
/* AVX2 cannot convert 64-bit integers, so they go as two halves. Only the sum rounds. */
INLINE f64 TYPED(to_working)(T x) {
    const u64 bias = (u64)TRAIT(LOWEST);
    f64 high = from_bits_f64(to_bits_f64(0x1p84) | ((u64)x ^ bias) >> 32);
    f64 low = from_bits_f64(to_bits_f64(0x1p52) | ((u64)x & UINT32_MAX));
    return high - (0x1p84 + 0x1p52 + (f64)bias) + low;
}
INLINE T TYPED(round_within)(f64 x) {
    f64 high = x * 0x1p-32 + ROUNDER_f64, low = x - (high - ROUNDER_f64) * 0x1p32 + ROUNDER_f64;
    u64 whole = (to_bits_f64(high) << 32) + to_bits_f64(low) - to_bits_f64(ROUNDER_f64);
    return x >= (f64)TRAIT(HIGHEST) ? TRAIT(HIGHEST) : (T)whole;
}
#else
INLINE REAL TYPED(to_working)(T x) { return (REAL)x; }
INLINE T TYPED(round_within)(REAL x) {
#if T_IS_INTEGER && TRAIT(BITS) < 64
    return (T)JOIN(to_bits_, REAL)(x + JOIN(ROUNDER_, REAL));
#else
    return JOIN(JOIN(nearest_, REAL), TYPED())(x);
#endif
}
#endif

/* Both give the results of convert.h, in fewer steps. round_within is for a value in T's range. */
INLINE T TYPED(round_any)(REAL x) {
#if T_IS_INTEGER
    if (T_IS_SIGNED) x = isnan(x) ? 0 : x;
    x = x > (REAL)TRAIT(LOWEST) ? x : (REAL)TRAIT(LOWEST);
    x = x < (REAL)TRAIT(HIGHEST) ? x : (REAL)TRAIT(HIGHEST);
#endif
    return TYPED(round_within)(x);
}
