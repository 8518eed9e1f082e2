/* Logarithms and inverse hyperbolic functions. Each writes its argument as (1 + f) 2^n with f in
 * [-1/4, 1/2), and uses log(1 + f) = 2 atanh(s) with s = f / (2 + f).
 * Errors: log and log1p 1.5 ulps, the others 2.5. */
#ifndef CPU_KERNELS_MATHS_LOGARITHM_H
#define CPU_KERNELS_MATHS_LOGARITHM_H

#include "cpu/kernels/maths/exponential.h"

/* From here on, x + 1 is x in both types, and x * x is still finite. */
#define HUGE_BESIDE_ONE ((T)0x1p60)

/* f, n and s. */
INLINE staged log_parts(vector f, vector n) { return (staged){f, n, f / (2 + f)}; }

/* (f - log(1 + f)) / s. Since 2 s = f - s f, the rounding of s touches only that small term. */
INLINE vector log_shortfall(staged parts) {
    vector square = parts.third * parts.third;
    return MULTIPLY_ADD(-square, POLYNOMIAL(square, log_terms), parts.first);
}

/* log((1 + f) 2^n) */
INLINE vector log_of_parts(staged parts) {
    vector near = MULTIPLY_ADD(-parts.third, log_shortfall(parts), parts.first), n = parts.second;
    if (HAS_FUSED_MULTIPLY_ADD) return MULTIPLY_ADD(n, (T)M_LN2, near);
    return n * LN2_HIGH + (near + n * LN2_LOW);
}

/* Takes the logarithms of e and of 2 in the new base. The two leading products can cancel, so both
 * are exact. */
INLINE vector log_in_base(staged parts, pair of_e, pair of_two) {
    vector f = parts.first, n = parts.second;
    pair leading = exact_product(f, of_e.high);
    vector low = MULTIPLY_ADD(n, of_two.low, MULTIPLY_ADD(f, of_e.low, leading.low));
    low = MULTIPLY_ADD(-parts.third * log_shortfall(parts), of_e.high, low);
    return MULTIPLY_ADD(n, of_two.high, leading.high + low);
}

INLINE vector log2_of_parts(staged parts) {
    pair of_e = {SPLAT((T)M_LOG2E), SPLAT(BY_TYPE(0x1.4ae0cp-26F, 0x1.777d0ffda0d24p-56))};
    /* Not zero, which would turn an infinite exponent into NaN. */
    return log_in_base(parts, of_e, (pair){SPLAT(1), SPLAT((T)0x1p-80)});
}

INLINE vector log10_of_parts(staged parts) {
    pair of_e = {SPLAT((T)M_LOG10E), SPLAT(BY_TYPE(-0x1.5b235ep-27F, 0x1.95355baaafad3p-57))};
    pair of_two = {SPLAT(BY_TYPE(0x1.344p-2F, 0x1.34413509f6p-2)),
                   SPLAT(BY_TYPE(0x1.3509f8p-18F, 0x1.9fef311f12b36p-42))};
    return log_in_base(parts, of_e, of_two);
}

INLINE staged log_parts_of(decomposed x) { return log_parts(x.mantissa - 1, x.exponent); }

#define DEFINE_LOGARITHM(name)                                                               \
    DEFINE_GUARD(name, from_smallest_normal, INFINITE)                                       \
    INLINE staged begin_usual_##name(vector x) { return log_parts_of(decompose_normal(x)); } \
    INLINE staged begin_##name(vector x) { return log_parts_of(decompose(x)); }              \
    INLINE vector finish_##name(staged parts, vector x) { return (void)x, name##_of_parts(parts); }
DEFINE_LOGARITHM(log)
DEFINE_LOGARITHM(log2)
DEFINE_LOGARITHM(log10)

INLINE vector vector_log(vector x) { return log_of_parts(begin_log(x)); }

/* What the sum with 1 rounds away is put back into f. */
INLINE staged begin_log1p(vector x) {
    decomposed sum = decompose(1 + x);
    vector bounded = at_most(x, HUGE_BESIDE_ONE), lost = bounded - (1 + bounded - 1);
    return log_parts(MULTIPLY_ADD(lost, inverse_power(sum.exponent), sum.mantissa - 1),
                     sum.exponent);
}

INLINE words from_minus_one(vector x) { return from_smallest_normal(1 + x); }
DEFINE_GUARD(log1p, from_minus_one, HUGE_BESIDE_ONE)
INLINE staged begin_usual_log1p(vector x) {
    decomposed sum = decompose_normal(1 + x);
    vector lost = x - (1 + x - 1);
    return log_parts(MULTIPLY_ADD(lost, power_of_two(-sum.exponent), sum.mantissa - 1),
                     sum.exponent);
}

INLINE vector finish_log1p(staged parts, vector x) { return with_sign_of(log_of_parts(parts), x); }

/* The parts of 1 + x + excess, where the excess approaches x but overflows for a huge x. */
INLINE staged parts_of_sum(vector x, vector excess) {
    mask huge = x > HUGE_BESIDE_ONE;
    staged parts = begin_log1p(choose(huge, x, x + excess));
    parts.second = choose(huge, parts.second + 1, parts.second);
    return parts;
}

/* e = sqrt(1 + x^2) - 1 loses its low bits when it is small. e = (x^2 - e^2) / 2 restores them. */
INLINE staged begin_asinh(vector x) {
    vector size = magnitude(x), excess = square_root(MULTIPLY_ADD(x, x, 1)) - 1;
    vector restored = MULTIPLY_ADD(-excess, excess, x * x) / 2;
    return parts_of_sum(size, choose(size < 1, restored, excess));
}

INLINE vector finish_asinh(staged parts, vector x) { return finish_log1p(parts, x); }

INLINE staged begin_acosh(vector x) {
    vector above = magnitude(x - 1);
    return parts_of_sum(above, square_root(MULTIPLY_ADD(above, above, 2 * above)));
}

INLINE vector finish_acosh(staged parts, vector x) {
    return CHOOSE(x < 1, (T)NAN, log_of_parts(parts));
}

INLINE staged begin_atanh(vector x) { return begin_log1p(2 * magnitude(x) / (1 - magnitude(x))); }

INLINE vector finish_atanh(staged parts, vector x) { return finish_log1p(parts, x) / 2; }

/* 2 atanh(s) - 2 s. Only f64 has results large enough to need the s^3 term as a pair. */
INLINE pair atanh_excess(vector s) {
    const T two_thirds = (T)(2.0 / 3), two_thirds_low = (T)(0x1p-53 / 3);
    pair square = exact_product(s, s), cube = exact_product(square.high, s);
    vector series = POLYNOMIAL(square.high, precise_log_terms);
    if (TRAIT(BITS) == 32)
        return (pair){cube.high * MULTIPLY_ADD(square.high, series, two_thirds), -SPLAT(0)};
    pair term = exact_product(cube.high, SPLAT(two_thirds));
    vector low = MULTIPLY_ADD(MULTIPLY_ADD(square.low, s, cube.low), two_thirds, term.low);
    return (pair){term.high,
                  MULTIPLY_ADD(cube.high, MULTIPLY_ADD(square.high, series, two_thirds_low), low)};
}

/* log(x) with about 5 (f32) or 10 (f64) more bits than T has, so that it can be exponentiated.
 * Only for a positive, finite x. */
INLINE pair precise_log(decomposed x) {
    vector f = x.mantissa - 1, inverse = 1 / (x.mantissa + 1), s = f * inverse, square = s * s;
    vector s_low = residual(f - 2 * s, s, f) * inverse;
    pair excess = atanh_excess(s), first = ordered_sum(x.exponent * LN2_HIGH, 2 * s);
    pair second = ordered_sum(first.high, excess.high);
    vector slope = MULTIPLY_ADD(square, MULTIPLY_ADD(square, 2, 2), 2);
    vector low = MULTIPLY_ADD(s_low, slope, MULTIPLY_ADD(x.exponent, LN2_LOW, first.low));
    return ordered_sum(second.high, low + second.low + excess.low);
}

#endif
