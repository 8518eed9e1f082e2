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
INLINE T TYPED(fma)(T a, T b, T c) { return MATHS(fma)(a, b, c); }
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
LIBRARY_1(tanh) LIBRARY_1(asinh) LIBRARY_1(acosh) LIBRARY_1(atanh) LIBRARY_1(erf) LIBRARY_1(erfc)
LIBRARY_2(pow) LIBRARY_2(atan2) LIBRARY_2(hypot) LIBRARY_2(copysign) LIBRARY_2(nextafter)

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

/* PoCL loses the sign of the smallest subnormal. */
INLINE T TYPED(log1p)(T x) { return TYPED(copysign)(MATHS(log1p)(x), x); }
/* clang-format on */

/* PoCL's is wrong near overflow and underflow, so the recurrence moves the argument away from them.
 * It also loses the sign of a zero, which is negative where floor(x) is odd. */
INLINE T TYPED(tgamma)(T x) {
    int steps = x > 171 ? -1 : x < (TRAIT(BITS) == 32 ? -30 : -164) ? 16 : 0;
    T result = MATHS(tgamma)(steps ? x + (T)steps : x);
    if (steps <= 0) return steps ? result * (x - 1) : result;
    T product = x, halved = TYPED(floor)(x) / 2;
    for (int i = 1; i < steps; i++) product *= x + (T)i;
    return TYPED(copysign)(result / product, halved == TYPED(floor)(halved) ? 1 : -1);
}

/* PoCL's overflows too early. This far out, Stirling's first term is exact enough. */
INLINE T TYPED(lgamma)(T x) { return x > 0x1p100F ? x * (TYPED(log)(x) - 1) : MATHS(lgamma)(x); }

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
