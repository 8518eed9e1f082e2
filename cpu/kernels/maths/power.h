/* pow, cbrt and hypot. */
#ifndef CPU_KERNELS_MATHS_POWER_H
#define CPU_KERNELS_MATHS_POWER_H

#include "cpu/kernels/maths/logarithm.h"
#include "cpu/kernels/maths/sleef.h"

/* Turns |x|^y into x^y, with the special cases of C99. */
INLINE vector finish_pow(vector result, vector x, vector y) {
    vector size = magnitude(x);
    mask integral = vector_floor(y) == y;
    result = CHOOSE((size == 0) | (size == INFINITE), CHOOSE((size == 0) ^ (y > 0), INFINITE, 0),
                    result);
    result = CHOOSE(size == 1, 1, result);
    result = flip_sign(result, sign_of(x) & (words)(integral & is_odd(y)));
    mask undefined = ((x < 0) & (x > -INFINITE) & ~integral) | ~(magnitude(y) >= 0);
    return CHOOSE((x == 1) | (y == 0), 1, CHOOSE(undefined, (T)NAN, result));
}

/* exp(y log |x|), with the product as a pair. Error: 2 ulps. */
INLINE vector vector_pow(vector x, vector y) {
    pair logarithm = precise_log(decompose(magnitude(x)));
    pair product = exact_product(y, logarithm.high);
    vector low = MULTIPLY_ADD(y, logarithm.low, product.low);
    decomposed power = exp_of_pair((pair){within(product.high, EXP_LIMIT),
                                          CHOOSE(magnitude(product.high) < EXP_LIMIT, low, 0)});
    vector result = scale(power.mantissa, power.exponent);
    mask ordinary = (x > 0) & (x < INFINITE) & (magnitude(y) < HUGE_BESIDE_ONE);
    return any(~ordinary) ? finish_pow(result, x, y) : result;
}

/* A polynomial gives a third of the bits, and one step of Halley's method the rest. Error: 1 ulp,
 * or 1.5 without a fused multiply-add. */
INLINE vector vector_cbrt(vector x) {
    const T up = (T)1.2599210498948732, down = (T)0.7937005259840998; /* 2^(1/3), 2^(-1/3) */
    decomposed parts = decompose(magnitude(x));
    vector third = nearest_multiple(parts.exponent, (T)1 / 3);
    vector rest = MULTIPLY_ADD(third, -3, parts.exponent); /* -1, 0 or 1 */
    vector cube = parts.mantissa * power_of_two(rest);
    vector factor = MULTIPLY_ADD(MULTIPLY_ADD(rest, (up + down) / 2 - 1, (up - down) / 2), rest, 1);
    vector root = POLYNOMIAL(parts.mantissa, cbrt_terms) * factor;
    vector excess = MULTIPLY_ADD(root * root, root, -cube);
    root = MULTIPLY_ADD(-root, excess / MULTIPLY_ADD(excess, 2, 3 * cube), root);
    return choose(is_finite(parts.exponent), with_sign_of(root * power_of_two(third), x), x);
}

INLINE vector vector_hypot(vector a, vector b) { return SLEEF(hypot, u35)(a, b); }

#endif
