/* Elementwise ops. Operands broadcast and are promoted to one type (docs/numerics.md), and chains
 * of them fuse into one pass. Errors: shapes that do not broadcast; a type that the op does not
 * take. "Real" means integer or float. */
#ifndef KILN_ELEMENTWISE_H
#define KILN_ELEMENTWISE_H

#include <kiln/types.h>

/* A packed copy. Takes every type. */
KILN_API kiln_array kiln_copy(kiln_scope *scope, kiln_array x);

/* Integers wrap. Floats are truncated and saturated into integers, and NaN gives 0. Complex
 * numbers lose their imaginary part. Anything but zero is true. */
KILN_API kiln_array kiln_cast(kiln_scope *scope, kiln_array x, kiln_dtype dtype);

/* Real or complex. Integers wrap; their division truncates, and a zero divisor gives 0. On bools,
 * add is "or" and mul is "and". */
KILN_API kiln_array kiln_add(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_sub(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_mul(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_div(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_neg(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_square(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_conj(kiln_scope *scope, kiln_array x);

/* x itself, if it is real or complex. */
KILN_API kiln_array kiln_positive(kiln_scope *scope, kiln_array x);

/* a / b and 1 / x, with bool and integers converted to float as for the maths functions below. */
KILN_API kiln_array kiln_true_divide(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_reciprocal(kiln_scope *scope, kiln_array x);

/* a + b i, from real parts: c128 where a maths function of them would give f64, and else c64. */
KILN_API kiln_array kiln_complex(kiln_scope *scope, kiln_array a, kiln_array b);

/* Real or complex: atan2 of the imaginary and real parts, in [-pi, pi]. */
KILN_API kiln_array kiln_angle(kiln_scope *scope, kiln_array x);

/* Real or complex; the result is real. */
KILN_API kiln_array kiln_abs(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_real(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_imag(kiln_scope *scope, kiln_array x);

/* Real. The remainder has the sign of `a` for rem (C's % and fmod) and of `b` for mod (Python's
 * %). An integer zero divisor gives 0. */
KILN_API kiln_array kiln_rem(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_mod(kiln_scope *scope, kiln_array a, kiln_array b);

/* Real. Python's //: the quotient that goes with mod. An integer zero divisor gives 0. */
KILN_API kiln_array kiln_floor_divide(kiln_scope *scope, kiln_array a, kiln_array b);

/* Real or complex. Integer powers wrap; a negative exponent truncates as division does. A complex
 * power is exp(b log(a)), or repeated multiplication if b is a whole number within 64 of zero. */
KILN_API kiln_array kiln_pow(kiln_scope *scope, kiln_array a, kiln_array b);

/* -1, 0 or 1, or x / |x| if x is complex and not zero. NaN stays NaN. */
KILN_API kiln_array kiln_sign(kiln_scope *scope, kiln_array x);

/* Real; integers are unchanged. round takes ties to even, and also rounds complex parts. */
KILN_API kiln_array kiln_floor(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_ceil(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_trunc(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_round(kiln_scope *scope, kiln_array x);

/* Real or bool. NaN propagates, except that fmin and fmax prefer the other operand. */
KILN_API kiln_array kiln_minimum(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_maximum(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_fmin(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_fmax(kiln_scope *scope, kiln_array a, kiln_array b);

/* minimum(maximum(x, low), high). Either limit may be KILN_NO_ARRAY. */
KILN_API kiln_array kiln_clamp(kiln_scope *scope, kiln_array x, kiln_array low, kiln_array high);

/* `a` where `condition` is not zero, and `b` elsewhere. */
KILN_API kiln_array kiln_where(kiln_scope *scope, kiln_array condition, kiln_array a, kiln_array b);

/* Comparisons give bool. Only the first two take complex numbers. */
KILN_API kiln_array kiln_equal(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_not_equal(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_less(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_less_equal(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_greater(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_greater_equal(kiln_scope *scope, kiln_array a, kiln_array b);

/* Whether a == b, or both are finite and |a - b| <= atol + rtol |b|, or `equal_nan` is set and both
 * are NaN. Integers are compared as floats. NumPy's defaults are 1e-5 and 1e-8. Errors: a tolerance
 * that is negative or NaN. */
KILN_API kiln_array kiln_isclose(kiln_scope *scope, kiln_array a, kiln_array b, double rtol,
                                 double atol, bool equal_nan);

/* Replaces NaN and the two infinities, in each part of a complex number, and keeps x's type. The
 * replacements are real and broadcast. KILN_NO_ARRAY stands for 0, the type's largest finite value
 * and its lowest. Bool and integer arrays are unchanged. */
KILN_API kiln_array kiln_nan_to_num(kiln_scope *scope, kiln_array x, kiln_array nan,
                                    kiln_array posinf, kiln_array neginf);

/* Tests give bool. signbit does not take complex numbers. */
KILN_API kiln_array kiln_isnan(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_isinf(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_isfinite(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_signbit(kiln_scope *scope, kiln_array x);

/* Anything but zero is true; the result is bool. */
KILN_API kiln_array kiln_logical_and(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_logical_or(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_logical_xor(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_logical_not(kiln_scope *scope, kiln_array x);

/* Integer or bool. */
KILN_API kiln_array kiln_bitwise_and(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_bitwise_or(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_bitwise_xor(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_bitwise_invert(kiln_scope *scope, kiln_array x);

/* Integer. A count that is negative or not below the width shifts every bit out. */
KILN_API kiln_array kiln_bitwise_left_shift(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_bitwise_right_shift(kiln_scope *scope, kiln_array a, kiln_array b);

/* C's maths functions, within OpenCL's error bounds. Real or bool: bool and integers of up to 16
 * bits give f32, and wider ones f64. rsqrt is 1 / sqrt. sqrt, exp, expm1, the logarithms, and the
 * trigonometric and hyperbolic functions and their inverses also take complex numbers, with C99's
 * branch cuts and special values (docs/elementwise.md). */
KILN_API kiln_array kiln_sqrt(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_rsqrt(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_cbrt(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_exp(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_exp2(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_expm1(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_log(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_log2(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_log10(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_log1p(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_sin(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_cos(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_tan(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_asin(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_acos(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_atan(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_sinh(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_cosh(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_tanh(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_asinh(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_acosh(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_atanh(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_erf(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_erfc(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_tgamma(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_lgamma(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_atan2(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_hypot(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_copysign(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_nextafter(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_fdim(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API kiln_array kiln_fma(kiln_scope *scope, kiln_array a, kiln_array b, kiln_array c);

/* log(exp(a) + exp(b)) without overflow. Types as for the real maths functions. */
KILN_API kiln_array kiln_logaddexp(kiln_scope *scope, kiln_array a, kiln_array b);

/* Activations, with a small relative error even far out in their tails. Types as for the real maths
 * functions.
 *   sigmoid    1 / (1 + exp(-x))
 *   silu       x sigmoid(x)
 *   softplus   log(1 + exp(x))
 *   gelu       x (1 + erf(x / sqrt(2))) / 2
 *   gelu_tanh  x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2 */
KILN_API kiln_array kiln_sigmoid(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_silu(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_softplus(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_gelu(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_gelu_tanh(kiln_scope *scope, kiln_array x);

/* maximum(x, 0). Real, and keeps the type. */
KILN_API kiln_array kiln_relu(kiln_scope *scope, kiln_array x);

#endif
