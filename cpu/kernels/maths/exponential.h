/* Exponentials and hyperbolic functions. Each writes x = n log(2) + r with |r| <= log(2) / 2, and
 * takes exp(r) - 1 from one polynomial. Errors: exp and exp2 1.5 ulps, the others 3. */
#ifndef CPU_KERNELS_MATHS_EXPONENTIAL_H
#define CPU_KERNELS_MATHS_EXPONENTIAL_H

#include "cpu/kernels/maths/coefficients.h"
#include "cpu/kernels/maths/lanes.h"

/* The high part is short enough that its product with any exponent is exact. */
#define LN2_HIGH BY_TYPE(0x1.62e4p-1F, 0x1.62e42fefa3p-1)
#define LN2_LOW BY_TYPE(0x1.7f7d1cp-20F, 0x1.3de6af278ece6p-42)

/* Beyond this, exp has overflowed or underflowed, and n is still in the range of `scale`. */
#define EXP_LIMIT ((T)BY_TYPE(128, 1024))

/* Beyond this, exp(-x) rounds to 0. */
#define EXP_IS_ZERO_FROM ((T)BY_TYPE(104, 745.2))

/* Beyond this, exp(-x) is lost beside 1. */
#define EXP_NEGLIGIBLE ((T)40)

typedef struct reduced {
    vector n, r;
} reduced;

INLINE reduced reduce_by_ln2(vector x) {
    vector n = nearest_multiple(x, (T)M_LOG2E);
    return (reduced){n, MULTIPLY_ADD(n, -LN2_LOW, MULTIPLY_ADD(n, -LN2_HIGH, x))};
}

INLINE vector expm1_near_zero(vector r) { return MULTIPLY_ADD(POLYNOMIAL(r, exp_terms), r * r, r); }

/* The high part is within about EXP_LIMIT, and the low part is tiny. The mantissa is near 1. */
INLINE decomposed exp_of_pair(pair x) {
    vector n = nearest_multiple(x.high, (T)M_LOG2E);
    vector high = MULTIPLY_ADD(n, -LN2_HIGH, x.high), low = MULTIPLY_ADD(n, -LN2_LOW, x.low);
    vector r = high + low;
    return (decomposed){1 + (high + MULTIPLY_ADD(POLYNOMIAL(r, exp_terms), r * r, low)), n};
}

/* Underflow is slow and masked softmax has many -inf, so lanes that end as 0 take a harmless x. */
INLINE vector vector_exp(vector x) {
    mask vanishes = x < -EXP_IS_ZERO_FROM;
    reduced parts = reduce_by_ln2(at_most(zero_where(vanishes, x), EXP_LIMIT));
    return zero_where(vanishes, scale(1 + expm1_near_zero(parts.r), parts.n));
}

/* While the result is normal, n can be added straight to its exponent. */
DEFINE_GUARD(exp, from_zero, (T)BY_TYPE(87, 708))
INLINE vector usual_exp(vector x) {
    words exponent = (words)MULTIPLY_ADD(x, (T)M_LOG2E, ROUNDER) << FRACTION_BITS;
    return (vector)((words)(1 + expm1_near_zero(reduce_by_ln2(x).r)) + exponent);
}

INLINE vector vector_exp2(vector x) {
    vector inside = within(x, EXP_LIMIT * (T)1.5), n = nearest_multiple(inside, 1);
    return scale(1 + expm1_near_zero((inside - n) * (T)M_LN2), n);
}

/* 2^-n, or something as negligible beside 1. */
INLINE vector inverse_power(vector n) { return power_of_two(-at_most(n, 64)); }

INLINE vector vector_expm1(vector x) {
    reduced parts = reduce_by_ln2(at_least(at_most(x, EXP_LIMIT), -EXP_NEGLIGIBLE));
    vector result = scale(1 - inverse_power(parts.n) + expm1_near_zero(parts.r), parts.n);
    return with_sign_of(result, x);
}

DEFINE_GUARD(expm1, from_zero, EXP_NEGLIGIBLE)
INLINE vector usual_expm1(vector x) {
    reduced parts = reduce_by_ln2(x);
    vector power = power_of_two(parts.n);
    return with_sign_of(MULTIPLY_ADD(expm1_near_zero(parts.r), power, power - 1), x);
}

/* (exp(x) + sign * exp(-x)) / 2 for x >= 0. The even and odd terms of the polynomial are cosh(r)
 * and sinh(r), so this needs no division, and it overflows only when the result does. */
INLINE vector hyperbolic(vector x, T sign) {
    reduced parts = reduce_by_ln2(at_most(x, EXP_LIMIT));
    vector r = parts.r, square = r * r, mirrored = sign * inverse_power(parts.n + parts.n);
    vector cosh_minus_one = square * EVEN_TERMS(square, exp_terms);
    vector sinh_of_r = MULTIPLY_ADD(square * r, ODD_TERMS(square, exp_terms), r);
    vector rest = MULTIPLY_ADD(1 - mirrored, sinh_of_r, (1 + mirrored) * cosh_minus_one);
    return scale(1 + mirrored + rest, parts.n - 1);
}

INLINE vector vector_sinh(vector x) { return with_sign_of(hyperbolic(magnitude(x), -1), x); }
INLINE vector vector_cosh(vector x) { return hyperbolic(magnitude(x), 1); }

INLINE staged begin_tanh(vector x) {
    reduced parts = reduce_by_ln2(at_most(2 * magnitude(x), EXP_NEGLIGIBLE));
    return (staged){parts.r, power_of_two(parts.n)};
}

INLINE vector finish_tanh(staged parts, vector x) {
    vector grown = MULTIPLY_ADD(expm1_near_zero(parts.first), parts.second, parts.second - 1);
    return flip_sign(grown / (grown + 2), sign_of(x));
}

#endif
