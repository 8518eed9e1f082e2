/* Part of the template scalar.h: f32 and f64. The CPU lays vector versions of the library
 * functions over these. */

#define MATHS(name) JOIN(MATHS_, T)(name)
#define LIBRARY_1(name) \
    INLINE T JOIN(name##_, T)(T x) { return JOIN(MATHS_, T)(name)(x); }
#define LIBRARY_2(name) \
    INLINE T JOIN(name##_, T)(T a, T b) { return JOIN(MATHS_, T)(name)(a, b); }

INLINE T TYPED(add)(T a, T b) { return a + b; }
INLINE T TYPED(sub)(T a, T b) { return a - b; }
INLINE T TYPED(mul)(T a, T b) { return a * b; }
INLINE T TYPED(div)(T a, T b) { return a / b; }
INLINE T TYPED(neg)(T x) { return -x; }
INLINE T TYPED(abs)(T x) { return MATHS(fabs)(x); }
INLINE T TYPED(round)(T x) { return MATHS(rint)(x); }
#if defined(__OPENCL_C_VERSION__) && !defined(FP_FAST_FMAF)
/* Mesa's emulation ignores the sign of a product of zero. */
INLINE T TYPED(fma)(T a, T b, T c) { return a == 0 || b == 0 ? a * b + c : fma(a, b, c); }
#else
INLINE T TYPED(fma)(T a, T b, T c) { return MATHS(fma)(a, b, c); }
#endif
INLINE T TYPED(fdim)(T a, T b) { return a <= b ? 0 : a - b; }
INLINE T TYPED(sign)(T x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? 0 : x; }

#if TRAIT(BITS) == 32
typedef c64 complex_of_f32;
#else
typedef c128 complex_of_f64;
#endif
STRUCT_INLINE TYPED(complex_of) TYPED(complex)(T a, T b) { return (TYPED(complex_of)){a, b}; }

INLINE u8 TYPED(signbit)(T x) { return (u8)(TYPED(to_bits)(x) >> (TRAIT(BITS) - 1)); }
INLINE u8 TYPED(isinf)(T x) { return TYPED(abs)(x) == (T)INFINITY; }

/* clang-format off */
LIBRARY_1(floor) LIBRARY_1(ceil) LIBRARY_1(trunc) LIBRARY_1(sqrt) LIBRARY_1(cbrt)
LIBRARY_1(exp2) LIBRARY_1(expm1) LIBRARY_1(log) LIBRARY_1(log2) LIBRARY_1(log10)
LIBRARY_1(sin) LIBRARY_1(cos) LIBRARY_1(tan) LIBRARY_1(asin) LIBRARY_1(acos) LIBRARY_1(atan)
LIBRARY_1(tanh) LIBRARY_1(asinh) LIBRARY_1(acosh) LIBRARY_1(atanh) LIBRARY_1(erf)
LIBRARY_2(pow) LIBRARY_2(atan2) LIBRARY_2(hypot) LIBRARY_2(copysign)

#ifdef __OPENCL_C_VERSION__
LIBRARY_1(rsqrt)
#else
INLINE T TYPED(rsqrt)(T x) { return 1 / TYPED(sqrt)(x); }
#endif

#if TRAIT(BITS) == 32
LIBRARY_1(exp) LIBRARY_1(sinh) LIBRARY_1(cosh)
#else
/* PoCL's give infinity or NaN just short of overflow. */
INLINE bool is_near_overflow(T x) { return x > 709.78; }
INLINE T scaled_exp(T x, T factor) { return exp(x - 2) * (7.38905609893065 * factor); }
INLINE T exp_f64(T x) { return is_near_overflow(x) ? scaled_exp(x, 1) : exp(x); }
INLINE T cosh_f64(T x) { return is_near_overflow(fabs(x)) ? scaled_exp(fabs(x), 0.5) : cosh(x); }
INLINE T sinh_f64(T x) {
    return is_near_overflow(fabs(x)) ? scaled_exp(fabs(x), copysign(0.5, x)) : sinh(x);
}
#endif

/* Between two zeros, Mesa's keeps the first. */
INLINE T TYPED(nextafter)(T a, T b) { return a == b ? b : MATHS(nextafter)(a, b); }

/* PoCL loses the sign of the smallest subnormal. */
INLINE T TYPED(log1p)(T x) { return TYPED(copysign)(MATHS(log1p)(x), x); }
/* clang-format on */

/* The sign of the gamma function at a negative x, which drivers lose when it underflows. */
INLINE T TYPED(with_gamma_sign)(T size, T x) {
    T halved = TYPED(floor)(x) / 2;
    return TYPED(copysign)(size, halved == TYPED(floor)(halved) ? 1 : -1);
}

#if TRAIT(BITS) == 32
/* Mesa's is exp(lgamma(x)), which is accurate only near 1. The recurrence moves the argument there,
 * through exact factors. The result is infinite beyond 36, and zero beyond -44. */
INLINE T tgamma_f32(T x) {
    if (!(x < 36)) return x * INFINITY;
    if (x < 0 && x == floor_f32(x)) return NAN;
    if (x < -44) return with_gamma_sign_f32(0, x);
    T scale = abs_f32(x) > 16 ? 0x1p-64F : 1, product = scale, near = x;
    while (near < 1) product *= near++;
    while (near > 2) product *= --near;
    return x < 1 ? MATHS(tgamma)(near) / product * scale : MATHS(tgamma)(near) * product / scale;
}

/* Mesa's loses up to 6 bits in the tail, where 9 terms of Laplace's continued fraction serve. */
INLINE T erfc_f32(T x) {
    if (!(x > 3.9F && x < 11)) return MATHS(erfc)(x);
    T square = x * x, top = 1, bottom = x;
    for (int k = 9; k > 0; k--) {
        T next = x * bottom + 0.5F * (T)k * top;
        top = bottom, bottom = next;
    }
    return exp_f32(-square) * (0.5641896F * (1 - fma_f32(x, x, -square)) * top / bottom);
}
#else
LIBRARY_1(erfc)

/* PoCL's is wrong near overflow and underflow, so the recurrence moves the argument away from them.
 */
INLINE T tgamma_f64(T x) {
    int steps = x > 171 ? -1 : x < -164 ? 16 : 0;
    T result = tgamma(steps ? x + steps : x), product = x;
    if (steps <= 0) return steps ? result * (x - 1) : result;
    for (int i = 1; i < steps; i++) product *= x + i;
    return with_gamma_sign_f64(result / product, x);
}
#endif

/* PoCL's overflows too early, and Mesa's near 0. That far out, a first term is exact enough. */
INLINE T TYPED(lgamma)(T x) {
    if (TYPED(abs)(x) < 0x1p-56F) return -TYPED(log)(TYPED(abs)(x));
    if (x < -0x1p100F) return INFINITY;
    return x > 0x1p100F ? x * (TYPED(log)(x) - 1) : MATHS(lgamma)(x);
}

INLINE T TYPED(mod_from_rem)(T remainder, T b) {
    if (remainder == 0) return TYPED(copysign)(0, b);
    return (remainder < 0) != (b < 0) ? remainder + b : remainder;
}
INLINE T TYPED(rem)(T a, T b) { return MATHS(fmod)(a, b); }
INLINE T TYPED(mod)(T a, T b) { return TYPED(mod_from_rem)(TYPED(rem)(a, b), b); }

/* floor(a / b) would be one too many where the division rounds up to an integer. */
INLINE T TYPED(floor_divide)(T a, T b) {
    T rest = TYPED(rem)(a, b);
    T whole = TYPED(round)((a - rest) / b) - (T)(rest != 0 && (rest < 0) != (b < 0));
    return b == 0 ? a / b : TYPED(copysign)(whole, a / b);
}

#include "cl/common/scalar_activation.h"

#undef MATHS
#undef LIBRARY_1
#undef LIBRARY_2
