/* Functions whose result is exact or correctly rounded: remainders, nextafter, and the roundings
 * and fma where there is no instruction for them. */
#ifndef CPU_KERNELS_MATHS_EXACT_H
#define CPU_KERNELS_MATHS_EXACT_H

#include "cpu/kernels/maths/lanes.h"

/* The longest quotient whose product with the divisor can be subtracted exactly. */
enum { QUOTIENT_BITS = HAS_FUSED_MULTIPLY_ADD ? FRACTION_BITS - 1 : FRACTION_BITS / 2 - 1 };
#define QUOTIENT_LIMIT ((T)(INT64_C(1) << QUOTIENT_BITS))

/* For a >= 0 and b > 0 with a / b up to QUOTIENT_LIMIT. The rounded quotient is at most 1 over. */
INLINE vector short_remainder(vector a, vector b) {
    vector quotient = vector_floor(a / b), rest = MULTIPLY_ADD(-quotient, b, a);
    if (!HAS_FUSED_MULTIPLY_ADD) {
        vector high = (vector)((words)b >> (FRACTION_BITS / 2 + 1) << (FRACTION_BITS / 2 + 1));
        rest = a - quotient * high - quotient * (b - high);
    }
    return choose(rest < 0, rest + b, rest);
}

INLINE mask has_long_quotient(vector a, vector b) {
    return (a > b * QUOTIENT_LIMIT) & (a < INFINITE) & (b > 0);
}

/* Long division: takes multiples of b * 2^k from a until the quotient is short. */
static __attribute__((noinline)) vector shorten_quotient(vector a, vector b) {
    decomposed divisor = decompose(b);
    for (mask longer; any(longer = has_long_quotient(a, b));) {
        vector exponent = decompose(a).exponent - (QUOTIENT_BITS - 1);
        exponent = choose(exponent > divisor.exponent, exponent, divisor.exponent);
        a = choose(longer, short_remainder(a, scale(divisor.mantissa, exponent)), a);
    }
    return a;
}

INLINE vector vector_rem(vector a, vector b) {
    vector top = magnitude(a), bottom = magnitude(b);
    if (__builtin_expect(any(has_long_quotient(top, bottom)), 0))
        top = shorten_quotient(top, bottom);
    return with_sign_of(choose(top < bottom, top, short_remainder(top, bottom)), a);
}

INLINE vector vector_mod(vector a, vector b) {
    vector rest = vector_rem(a, b);
    return with_sign_of(choose((rest != 0) & ((rest < 0) ^ (b < 0)), rest + b, rest), b);
}

INLINE vector vector_floor_divide(vector a, vector b) {
    vector rest = vector_rem(a, b), quotient = a / b;
    vector whole =
        vector_round((a - rest) / b) - CHOOSE((rest != 0) & ((rest < 0) ^ (b < 0)), 1, 0);
    return choose(b == 0, quotient, with_sign_of(whole, quotient));
}

/* The neighbour of a nonzero x: further from zero where `outwards`, and else nearer. */
INLINE vector neighbour(vector x, mask outwards) {
    return (vector)((words)x - ((words)outwards | 1));
}

INLINE vector vector_nextafter(vector a, vector b) {
    vector next = choose(a == 0, (vector)(sign_of(b) | 1), neighbour(a, (a < b) ^ (a < 0)));
    return choose((a < b) | (a > b), next, CHOOSE(a == b, b, (T)NAN));
}

#if !HAS_FUSED_MULTIPLY_ADD

INLINE vector vector_ceil(vector x) { return -vector_floor(-x); }
INLINE vector vector_trunc(vector x) { return with_sign_of(vector_floor(magnitude(x)), x); }

/* Boldo and Melquiond's emulation: the low parts are added with rounding to odd, which the last
 * rounding cannot be misled by. The C library takes the lanes that overflow or underflow. */
INLINE vector vector_fma(vector a, vector b, vector c) {
    const T least_exact = SMALLEST_NORMAL * ALL_INTEGERS_FROM * ALL_INTEGERS_FROM * 16;
    pair product = exact_product(a, b), sum = exact_sum(c, product.high);
    pair low = exact_sum(sum.low, product.low);
    words inexact = (words)(low.low != 0) & 1;
    words rounded_out = (words)((low.low < 0) ^ (low.high < 0)) & inexact;
    vector result = sum.high + (vector)(((words)low.high - rounded_out) | inexact);
    mask trivial = (a == 0) | (b == 0);
    mask sound = trivial |
                 (is_finite(result) & is_finite(low.low) & (magnitude(product.high) > least_exact));
    result = choose(trivial, product.high + c, result);
    if (any(~sound))
        for (int i = 0; i < LANES(T); i++) result[i] = TRAIT(MATHS)(fma)(a[i], b[i], c[i]);
    return result;
}

#endif

#endif
