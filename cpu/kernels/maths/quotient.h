/* Template for division.c: the scalar rules div and rem of T, in a form that vectorises. */
#if T_IS_INTEGER && (TRAIT(BITS) < 64 || defined(__AVX2__))
#include "cl/common/scalar.h"

/* Means nothing if b is zero. */
INLINE T TYPED(unchecked_quotient)(T a, T b) {
    T divisor = (T)(b | (b == 0));
#if TRAIT(BITS) <= 16
    return (T)(i32)((f32)a / (f32)divisor);
#elif TRAIT(BITS) == 32
    /* The lowest value over -1 would not convert back. */
    bool negates = T_IS_SIGNED && b == (T)-1;
    return (T)((f64)(negates ? TYPED(neg)(a) : a) / (f64)(negates ? 1 : divisor));
#else
    T size = (T)long_quotient((u64)TYPED(abs)(a), (u64)TYPED(abs)(divisor));
    return TYPED(signbit)(a ^ b) ? TYPED(neg)(size) : size;
#endif
}

INLINE T TYPED(quotient)(T a, T b) {
    T result = TYPED(unchecked_quotient)(a, b);
    return b == 0 ? 0 : result;
}

INLINE T TYPED(remainder)(T a, T b) {
    return TYPED(rem_from_quotient)(a, b, TYPED(unchecked_quotient)(a, b));
}

#endif
