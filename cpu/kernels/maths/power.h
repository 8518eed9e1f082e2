/* pow, cbrt, rsqrt and hypot. */
#ifndef CPU_KERNELS_MATHS_POWER_H
#define CPU_KERNELS_MATHS_POWER_H

#include "cpu/kernels/maths/logarithm.h"
#include "cpu/kernels/maths/sleef.h"

/* y log |x| as a pair. It is NaN or infinite unless |x| is nonzero and finite. */
INLINE staged begin_pow(vector x, vector y) {
    pair logarithm = precise_log(decompose(magnitude(x)));
    pair product = exact_product(y, logarithm.high);
    return (staged){product.high, MULTIPLY_ADD(y, logarithm.low, product.low)};
}

/* Turns |x|^y into x^y. A finite, negative x needs a whole y. */
INLINE vector with_sign_of_power(vector size, vector x, vector y) {
    vector whole = vector_floor(y), odd = flip_sign(size, sign_of(x));
    vector fractional = CHOOSE((x < 0) & (x > -INFINITE), (T)NAN, size);
    return choose(whole == y, choose(is_odd(y), odd, size), fractional);
}

/* exp(y log |x|). Error: 2 ulps, or 5 for an f32 result near either end of the range. */
INLINE vector finish_pow(staged product, vector x, vector y) {
    vector high = product.first, low = product.second;
    mask moderate = magnitude(high + low) < EXP_LIMIT;
    if (any(~moderate)) {
        /* Only the sign matters here, and |x| - 1 has the logarithm's. 0 * infinity gives 1. */
        vector direction = magnitude(x) - 1;
        vector far = with_sign_of(SPLAT(EXP_LIMIT), flip_sign(direction, sign_of(y)));
        far = CHOOSE(direction == 0, 0, far);
        far = CHOOSE(magnitude(x) + magnitude(y) >= 0, far, (T)NAN);
        high = choose(moderate, high, CHOOSE((x == 1) | (y == 0), 0, far));
        low = CHOOSE(moderate, low, 0);
    }
    decomposed power = exp_of_pair((pair){high, low});
    vector size = scale(power.mantissa, power.exponent);
    return any((mask)x < 0) ? with_sign_of_power(size, x, y) : size;
}

/* A polynomial gives a third of the bits. This returns that estimate, and the relative excess of
 * its cube. It is NaN unless x is nonzero and finite. */
INLINE staged begin_cbrt(vector x) {
    const T up = (T)1.2599210498948732, down = (T)0.7937005259840998; /* 2^(1/3), 2^(-1/3) */
    decomposed parts = decompose(magnitude(x));
    vector third = nearest_multiple(parts.exponent, (T)1 / 3);
    vector rest = MULTIPLY_ADD(third, -3, parts.exponent); /* -1, 0 or 1 */
    vector inverse = 1 / parts.mantissa;
    vector factor = MULTIPLY_ADD(MULTIPLY_ADD(rest, (up + down) / 2 - 1, (up - down) / 2), rest, 1);
    vector root = POLYNOMIAL(parts.mantissa, cbrt_terms) * factor;
    vector excess = MULTIPLY_ADD(root * root, root * power_of_two(-rest), -parts.mantissa);
    return (staged){root * power_of_two(third), excess * inverse};
}

/* Three terms of (1 + excess)^(-1/3) give the other bits. Error: 1.5 ulps. */
INLINE vector finish_cbrt(staged estimate, vector x) {
    vector root = estimate.first, excess = estimate.second;
    vector step = excess * MULTIPLY_ADD(excess, (T)2 / 9, (T)-1 / 3);
    return choose(is_finite(excess), flip_sign(MULTIPLY_ADD(root, step, root), sign_of(x)), x);
}

/* Halving the bits gives 1 / sqrt(x) within 3.5%. Each step multiplies that by a few terms of
 * (1 - e)^(-1/2), which is quicker than the divider. Error: 1 ulp. */
DEFINE_GUARD(rsqrt, from_smallest_normal, INFINITE)
INLINE vector usual_rsqrt(vector x) {
    vector y = (vector)(BY_TYPE(0x5f375a86U, 0x5fe6eb50c7b537a9U) - ((words)x >> 1));
    vector e = MULTIPLY_ADD(-(x * y), y, 1);
    y = MULTIPLY_ADD(y * e, HORNER(e, inverse_root_terms, 1), y);
    e = MULTIPLY_ADD(-(x * y), y, 1);
    return MULTIPLY_ADD(y * e, BY_TYPE(0.5F, MULTIPLY_ADD(e, 0.375, 0.5)), y);
}

INLINE vector vector_rsqrt(vector x) {
    return choose((x >= SMALLEST_NORMAL) & (x < INFINITE), usual_rsqrt(x), 1 / square_root(x));
}

INLINE vector vector_hypot(vector a, vector b) { return SLEEF(hypot, u35)(a, b); }

#endif
