/* erf and erfc. For x >= 0, erfc(x) = exp(-x^2) / (1 + x R(x)), where the ratio R has positive
 * coefficients and rises only from 2 / sqrt(pi) to sqrt(pi). In f64, erf is an odd
 * polynomial below 1. In f32 it is one ratio throughout. Errors: erf 6 ulps (f64: 2), erfc 7. */
#ifndef CPU_KERNELS_MATHS_ERROR_FUNCTION_H
#define CPU_KERNELS_MATHS_ERROR_FUNCTION_H

#include "cpu/kernels/maths/exponential.h"

#define ERF_IS_ONE_FROM ((T)BY_TYPE(4, 6))
#define ERFC_IS_ZERO_FROM ((T)BY_TYPE(10.2, 27.4))

/* For x in [0, ERFC_IS_ZERO_FROM]. */
INLINE vector positive_erfc(vector x) {
    decomposed bell = exp_of_pair(exact_product(x, -x));
    vector top = POLYNOMIAL(x, erfc_numerator), bottom = POLYNOMIAL(x, erfc_denominator);
    return scale(bell.mantissa * (bottom / MULTIPLY_ADD(x, top, bottom)), bell.exponent);
}

#if TRAIT(BITS) == 32
/* The ratio has passed 1 by the time that its argument is clamped. */
INLINE vector vector_erf(vector x) {
    vector inside = within(x, 4.5F), square = inside * inside;
    return within(inside * HORNER(square, erf_numerator, 1) / HORNER(square, erf_denominator, 1),
                  1);
}
#else
INLINE vector vector_erf(vector x) {
    vector size = magnitude(x), square = x * x;
    vector result = MULTIPLY_ADD(POLYNOMIAL(square, erf_terms), x, x);
    if (!any(size > 1)) return result;
    vector outer = 1 - positive_erfc(at_most(size, ERF_IS_ONE_FROM));
    return choose(size > 1, with_sign_of(outer, x), result);
}
#endif

INLINE vector vector_erfc(vector x) {
    /* Underflow is slow, so lanes that end as 0 or 2 take a harmless argument. */
    mask settled = (x > ERFC_IS_ZERO_FROM) | (x < -ERF_IS_ONE_FROM);
    vector tail = CHOOSE(settled, 0, positive_erfc(CHOOSE(settled, 0, magnitude(x))));
    return choose(x < 0, 2 - tail, tail);
}

#endif
