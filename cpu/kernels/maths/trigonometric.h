/* Trigonometric functions and their inverses. Errors: 3.5 ulps.
 *
 * SLEEF's reduction of the angle gets up to ten times slower from about 100 on. A fused
 * multiply-add lets three parts of pi / 2 reach much further, so SLEEF gets only huge angles. */
#ifndef CPU_KERNELS_MATHS_TRIGONOMETRIC_H
#define CPU_KERNELS_MATHS_TRIGONOMETRIC_H

#include "cpu/kernels/maths/coefficients.h"
#include "cpu/kernels/maths/sleef.h"

/* Up to here, three parts are enough for the angles that lie closest to a multiple of pi / 2. */
#define HUGE_ANGLE BY_TYPE(0x1p20F, 0x1p40)

/* The angle is r plus `quarters` quarter turns. Only the low bits of `quarters` count. */
typedef struct turned {
    vector sine, cosine; /* of r */
    words quarters;
} turned;

INLINE turned reduce_angle(vector size) {
    vector rounded = MULTIPLY_ADD(size, (T)M_2_PI, ROUNDER), n = rounded - ROUNDER;
    vector r = MULTIPLY_ADD(n, -(T)M_PI_2, size);
    r = MULTIPLY_ADD(n, BY_TYPE(0x1.777a5cp-25F, -0x1.1a62633145c07p-54), r);
    r = MULTIPLY_ADD(n, BY_TYPE(0x1.ee59dap-50F, 0x1.f1976b7ed8fbcp-110), r);
    vector square = r * r;
    return (turned){MULTIPLY_ADD(POLYNOMIAL(square, sin_terms), square * r, r),
                    MULTIPLY_ADD(POLYNOMIAL(square, cos_terms), square, 1), (words)rounded};
}

INLINE mask is_sideways(words quarters) { return (mask)(-(quarters & 1)); }

INLINE vector sine_after(turned angle, words quarters) {
    return flip_sign(choose(is_sideways(quarters), angle.cosine, angle.sine),
                     quarters >> 1 << (TRAIT(BITS) - 1));
}

INLINE vector moderate_sin(vector x) {
    turned angle = reduce_angle(magnitude(x));
    return flip_sign(sine_after(angle, angle.quarters), sign_of(x));
}

INLINE vector moderate_cos(vector x) {
    turned angle = reduce_angle(magnitude(x));
    return sine_after(angle, angle.quarters + 1);
}

INLINE vector moderate_tan(vector x) {
    turned angle = reduce_angle(magnitude(x));
    mask sideways = is_sideways(angle.quarters);
    return flip_sign(choose(sideways, -angle.cosine, angle.sine) /
                         choose(sideways, angle.sine, angle.cosine),
                     sign_of(x));
}

#define DEFINE_PERIODIC(name)                                           \
    INLINE vector vector_##name(vector x) {                             \
        if (!HAS_FUSED_MULTIPLY_ADD) return SLEEF(name, u35)(x);        \
        mask huge = magnitude(x) > HUGE_ANGLE;                          \
        if (__builtin_expect(!any(huge), 1)) return moderate_##name(x); \
        return choose(huge, SLEEF(name, u35)(x), moderate_##name(x));   \
    }
DEFINE_PERIODIC(sin)
DEFINE_PERIODIC(cos)
DEFINE_PERIODIC(tan)

INLINE vector vector_asin(vector x) { return SLEEF(asin, u35)(x); }
INLINE vector vector_acos(vector x) { return SLEEF(acos, u35)(x); }
INLINE vector vector_atan(vector x) { return SLEEF(atan, u35)(x); }
INLINE vector vector_atan2(vector a, vector b) { return SLEEF(atan2, u35)(a, b); }

#endif
