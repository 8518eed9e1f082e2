/* Trigonometric functions and their inverses. Errors: 4 ulps for tan, 3 for the others.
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

/* The angle of a point in the first quadrant, from the nearest multiple of pi / 4. */
INLINE vector first_quadrant_angle(vector y, vector x) {
    mask steep = y > x * (T)(M_SQRT2 + 1), shallow = y < x * (T)(M_SQRT2 - 1);
    vector t =
        choose(shallow, y, choose(steep, -x, y - x)) / choose(shallow, x, choose(steep, y, y + x));
    vector square = t * t, nearest = CHOOSE(shallow, 0, CHOOSE(steep, (T)M_PI_2, (T)M_PI_4));
    return nearest + MULTIPLY_ADD(POLYNOMIAL(square, atan_terms), square * t, t);
}

INLINE vector vector_atan(vector x) {
    return with_sign_of(first_quadrant_angle(magnitude(x), SPLAT(1)), x);
}

/* SLEEF gets the points that are at or near the origin or infinity. */
INLINE vector vector_atan2(vector y, vector x) {
    vector angle = first_quadrant_angle(magnitude(y), magnitude(x)),
           sum = magnitude(y) + magnitude(x);
    angle = with_sign_of(choose(x < 0, (T)M_PI - angle, angle), y);
    mask extreme = sum != at_least(at_most(sum, 1 / SMALLEST_NORMAL), 4 * SMALLEST_NORMAL);
    return __builtin_expect(any(extreme), 0) ? choose(extreme, SLEEF(atan2, u35)(y, x), angle)
                                             : angle;
}

#endif
