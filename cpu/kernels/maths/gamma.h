/* tgamma and lgamma.
 *
 * Below STIRLING_FROM, gamma(x) = gamma(1 + r) (x - 1) (x - 2) ... (1 + r), where r is the fraction
 * of x. Every factor is exact, so factorials are too as long as T can hold them. From there on,
 * Stirling's series. Negative arguments reflect: gamma(-x) = -pi / (x sin(pi x) gamma(x)).
 *
 * Errors: 8 ulps, or for lgamma 8 ulps of 1 where x is negative and the result small.
 */
#ifndef CPU_KERNELS_MATHS_GAMMA_H
#define CPU_KERNELS_MATHS_GAMMA_H

#include "cpu/kernels/maths/logarithm.h"

/* Past the last place where lgamma of a negative f64 comes near zero, which the product handles
 * without cancellation, and past the last factorial that f64 holds. */
#define STIRLING_FROM ((T)24)
/* From here on gamma(x) overflows and gamma(-x) underflows, however near x is to an integer. */
#define GAMMA_LIMIT ((T)BY_TYPE(44, 190))

/* Of Stirling's series: B(2k) / (2k (2k - 1)), for the Bernoulli numbers B. */
static const f32 stirling_terms_f32[] = {1.0F / 12, -1.0F / 360};
static const f64 stirling_terms_f64[] = {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188};

/* lgamma(x) - (x - 1/2) (log(x) - 1) */
INLINE vector stirling_rest(vector x) {
    const T offset = (T)0.41893853320467274; /* (log(2 pi) - 1) / 2 */
    vector inverse = 1 / at_most(x, BY_TYPE(0x1p24F, 0x1p60)), square = inverse * inverse;
    return MULTIPLY_ADD(POLYNOMIAL(square, stirling_terms), inverse, offset);
}

/* The product of those of x - 1, x - 2, ... that exceed 1. */
INLINE vector falling_product(vector x) {
    vector product = SPLAT(1);
    for (; any(x > 2); x -= 4)
        product *=
            at_least(x - 1, 1) * at_least(x - 2, 1) * (at_least(x - 3, 1) * at_least(x - 4, 1));
    return product;
}

/* |sin(pi x)| / pi */
INLINE vector reflection_sine(vector x) {
    vector r = magnitude(x - vector_round(x)), square = r * r;
    return MULTIPLY_ADD(POLYNOMIAL(square, sinc_terms), square * r, r);
}

/* For x in [STIRLING_FROM, GAMMA_LIMIT]. */
INLINE decomposed stirling_gamma(vector x) {
    pair logarithm = precise_log(decompose_normal(x));
    vector factor = x - (T)0.5;
    pair product = exact_product(factor, logarithm.high - 1);
    pair sum = ordered_sum(product.high, stirling_rest(x));
    return exp_of_pair(
        (pair){sum.high, MULTIPLY_ADD(factor, logarithm.low, product.low) + sum.low});
}

INLINE vector vector_tgamma(vector x) {
    vector size = magnitude(x);
    mask large = size >= STIRLING_FROM, negative = x < 0;
    vector small = CHOOSE(large, 1, size), r = small - vector_floor(small);
    /* gamma(size) = top 2^exponent / (bottom min(size, 1)) */
    vector top = falling_product(small), exponent = CHOOSE(large, 2 * EXPONENT_BIAS - 16, 0);
    vector bottom = MULTIPLY_ADD(POLYNOMIAL(r, gamma_terms), MULTIPLY_ADD(r, r, -r), 1);
    if (!any(large | negative)) return top / (bottom * at_most(x, 1));
    mask by_series = large & (size < GAMMA_LIMIT);
    if (any(by_series)) {
        decomposed series = stirling_gamma(CHOOSE(by_series, size, STIRLING_FROM));
        top = choose(by_series, series.mantissa, top);
        exponent = choose(by_series, series.exponent, exponent);
    }
    vector result = scale(top / (bottom * at_most(x, 1)), exponent);
    if (!any(negative)) return result;
    vector sine = reflection_sine(size);
    vector reflected = scale(bottom / (sine * top * at_least(size, 1)), -exponent);
    reflected = CHOOSE(sine > 0, choose(is_odd(vector_floor(x)), -reflected, reflected), (T)NAN);
    return choose(negative, reflected, result);
}

/* Below STIRLING_FROM, lgamma is +-lgamma(1 + r) +- one logarithm. This gives the first of them,
 * and the argument of the second, or |x| for Stirling's series. */
INLINE staged begin_lgamma(vector x) {
    vector size = magnitude(x);
    mask large = size >= STIRLING_FROM, below_one = size < 1;
    vector small = CHOOSE(large, 1, size), r = small - vector_floor(small);
    vector base = r * (r - 1) * POLYNOMIAL(r, lgamma_numerator) / POLYNOMIAL(r, lgamma_denominator);
    vector argument = choose(below_one, size, falling_product(small));
    if (any(x < 0)) {
        vector sine = reflection_sine(size);
        argument = choose(x < 0, choose(below_one, sine, sine * size * argument), argument);
    }
    return (staged){choose(x < 0, -base, base), choose(large, size, argument)};
}

INLINE vector finish_lgamma(staged parts, vector x) {
    vector size = magnitude(x), logarithm = vector_log(parts.second);
    vector result = parts.first + choose(x < 1, -logarithm, logarithm);
    if (!any(size >= STIRLING_FROM)) return result;
    vector series = MULTIPLY_ADD(size - (T)0.5, logarithm - 1, stirling_rest(size));
    if (any(x <= -STIRLING_FROM)) {
        vector sine = reflection_sine(size);
        series =
            choose(x < 0, CHOOSE(sine > 0, -series - vector_log(sine * size), INFINITE), series);
    }
    return choose(size >= STIRLING_FROM, series, result);
}

#endif
