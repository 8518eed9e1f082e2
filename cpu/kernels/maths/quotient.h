/* Template for division.c: the scalar rules div and rem of T, in a form that vectorises. */
#if T_IS_INTEGER && (TRAIT(BITS) < 64 || defined(__AVX2__))
#include "cl/common/scalar.h"

/* Means nothing if b is zero. */
INLINE T TYPED(unchecked_quotient)(T a, T b) {
#if TRAIT(BITS) <= 16
    return (T)(i32)((f32)a / (f32)(T)(b == 0 ? 1 : b));
#elif TRAIT(BITS) == 32
    /* The lowest value over -1 would not convert back. */
    bool negates = T_IS_SIGNED && b == (T)-1;
    return (T)((f64)(negates ? TYPED(neg)(a) : a) / (f64)(negates || b == 0 ? 1 : b));
#else
    T size = (T)long_quotient((u64)TYPED(abs)(a), (u64)TYPED(abs)(b));
    T flip = TYPED(sign_mask)(a ^ b);
    return TYPED(sub)(size ^ flip, flip);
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
