/* Activations and logaddexp, without branches. Each needs a division anyway, so exp(r) is a Padé
 * ratio, which takes half the terms of a polynomial. Each but sigmoid is max(x, 0) and a term that
 * fades with |x|. Errors: 10 ulps for gelu, 5 for the others. */
#ifndef CPU_KERNELS_MATHS_ACTIVATION_H
#define CPU_KERNELS_MATHS_ACTIVATION_H

#include "cpu/kernels/maths/exponential.h"

/* Beyond this, t exp(-t) is 0. */
#define FADED_FROM ((T)BY_TYPE(112, 760))

/* Powers of two are raised by this much, so that they stay normal until a result has faded. */
#define LIFT BY_TYPE(0x1p64F, 0x1p96)
#define LIFTING_ROUNDER (ROUNDER + EXPONENT_BIAS + BY_TYPE(64, 96))

/* Stands for (top / bottom) (power / LIFT). */
typedef struct fraction {
    vector top, bottom, power;
} fraction;

/* The first stage of each function gives exp(r) 2^n as r and n + LIFTING_ROUNDER. Its third value
 * is a factor of the result. */
INLINE vector lifted_power(staged parts) { return (vector)((words)parts.second << FRACTION_BITS); }

INLINE fraction exp_fraction(staged parts) {
    vector r = parts.first, even = HORNER(r * r, pade_even, 1), odd = HORNER(r * r, pade_odd, 1);
    return (fraction){MULTIPLY_ADD(r, odd, even), MULTIPLY_ADD(-r, odd, even), lifted_power(parts)};
}

/* t exp(-t) */
INLINE staged decay(vector t) {
    vector rounded = MULTIPLY_ADD(t, -(T)M_LOG2E, LIFTING_ROUNDER), n = rounded - LIFTING_ROUNDER;
    return (staged){MULTIPLY_ADD(n, -LN2_LOW, MULTIPLY_ADD(n, -LN2_HIGH, -t)), rounded, t};
}

/* e / (addend + e) */
INLINE vector share_beside(fraction e, T addend) {
    vector top = e.top * e.power;
    return top / MULTIPLY_ADD(e.bottom, addend * LIFT, top);
}

INLINE vector positive_part(vector x) { return at_least(x, -(T)0); }

INLINE staged begin_sigmoid(vector x) {
    return decay(-at_least(at_most(x, BY_TYPE(20, 40)), -FADED_FROM));
}

INLINE vector finish_sigmoid(staged parts, vector x) {
    (void)x;
    return share_beside(exp_fraction(parts), 1);
}

INLINE staged begin_silu(vector x) { return decay(at_most(magnitude(x), FADED_FROM)); }

/* max(x, 0) - |x| e / (1 + e), in an order in which only the result can underflow. */
INLINE vector finish_silu(staged parts, vector x) {
    fraction e = exp_fraction(parts);
    vector lowered = e.top / MULTIPLY_ADD(e.bottom, LIFT, e.top * e.power);
    return MULTIPLY_ADD(-(parts.third * e.power), lowered, positive_part(x));
}

/* The exponent is `unit` |x| (x^2 + 1 / 0.044715). Any rounding of it would be magnified, so the
 * sum is a pair, and the product is reduced by log(2) / `unit` before it is rounded. */
INLINE staged begin_gelu_tanh(vector x) {
    const T unit = (T)0.07135481627260025, offset = 22.375F, offset_low = (T)-0.011139997763614;
    const T step = BY_TYPE(0x1.36d8p+3F, 0x1.36d9d56d78p+3);
    const T step_low = BY_TYPE(0x1.d56d78p-13F, -0x1.5b6f6379857f9p-38);
    vector size = at_most(magnitude(x), (T)BY_TYPE(11, 21.7));
    vector sum = MULTIPLY_ADD(size, size, offset + offset_low);
    vector excess = residual(sum - offset, size, size) - offset_low;
    vector rounded = MULTIPLY_ADD(size * sum, -1 / (step + step_low), LIFTING_ROUNDER);
    vector n = rounded - LIFTING_ROUNDER, r = residual(n * -step, size, sum);
    return (staged){MULTIPLY_ADD(size, excess, MULTIPLY_ADD(n, -step_low, r)) * unit, rounded,
                    size};
}

INLINE vector finish_gelu_tanh(staged parts, vector x) { return finish_silu(parts, x); }

/* The normal distribution's tail is exp(-x^2 / 2) times a smooth ratio, which goes in the factor.
 */
INLINE staged begin_gelu(vector x) {
    vector size = at_most(magnitude(x), (T)BY_TYPE(14.5, 38.7)), half = size / 2;
    vector rounded = MULTIPLY_ADD(size * half, -(T)M_LOG2E, LIFTING_ROUNDER);
    vector n = rounded - LIFTING_ROUNDER, r = residual(n * -LN2_HIGH, size, half);
    return (staged){MULTIPLY_ADD(n, -LN2_LOW, r), rounded,
                    size * HORNER(size, tail_numerator, 1) / HORNER(size, tail_denominator, 1)};
}

/* The division has been spent on the ratio, so this exp(r) is the polynomial. */
INLINE vector finish_gelu(staged parts, vector x) {
    vector r = parts.first, lowered = HORNER(r, exp_terms, 1 / LIFT);
    lowered = MULTIPLY_ADD(MULTIPLY_ADD(lowered, r, 1 / LIFT), r, 1 / LIFT);
    return MULTIPLY_ADD(-(parts.third * lifted_power(parts)), lowered, positive_part(x));
}

/* log(1 + e) is 2 atanh(s) with s = e / (2 + e). The first stage gives s and what to add it to. */
INLINE staged begin_softplus(vector x) {
    return (staged){share_beside(exp_fraction(begin_silu(x)), 2), positive_part(x)};
}

INLINE vector finish_softplus(staged parts, vector x) {
    (void)x;
    vector s = parts.first;
    return MULTIPLY_ADD(s, HORNER(s * s, softplus_terms, 1), parts.second);
}

/* What the difference rounds away is put back into r. */
INLINE staged begin_logaddexp(vector a, vector b) {
    vector larger = choose(a > b, a, b);
    pair gap = exact_sum(larger, -choose(a > b, b, a));
    staged parts = begin_silu(CHOOSE(a == b, 0, gap.high));
    parts.first -= CHOOSE(gap.high < FADED_FROM, gap.low, 0);
    return (staged){share_beside(exp_fraction(parts), 2), larger};
}

INLINE vector finish_logaddexp(staged parts, vector a, vector b) {
    (void)b;
    return finish_softplus(parts, a);
}

#endif
