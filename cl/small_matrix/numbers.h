/* The arithmetic of the small-matrix templates, which are both C and OpenCL C.
 *
 * They are written for one matrix. The file that includes them supplies a `real`, which holds that
 * number for LANES matrices at once, and a `mask`, which is what comparing two gives. So nothing
 * here branches on data, unless the branch changes no lane that does not need it. */

#define PARTS (T_IS_COMPLEX ? 2 : 1)

#if JOIN(BITS_, TRAIT(COMPONENT)) == 32
#define FRACTION_BITS 23
#define EXPONENT_BIAS 127
#define ROUNDING 0x1p-24f
#define SMALLEST_NORMAL 0x1p-126f
#define ROOT_OF_SMALL 0x1p-50f /* its square keeps all its bits through one more rounding */
#define LOG_OF_TWO 0.693147181f
#else
#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#define ROUNDING 0x1p-53
#define SMALLEST_NORMAL 0x1p-1022
#define ROOT_OF_SMALL 0x1p-480
#define LOG_OF_TWO 0.69314718055994531
#endif

/* Adding this leaves a biased exponent in the lowest bits. */
#define EXPONENT_CARRIER (1 / (2 * ROUNDING) + EXPONENT_BIAS)

INLINE real limited(real x, real low, real high) { return lesser(greater(x, low), high); }

/* The power of two at or below x >= 0, kept to where it and its inverse are normal. */
INLINE real power_below(real x) {
    x = limited(x, every(SMALLEST_NORMAL), every(1 / SMALLEST_NORMAL));
    return real_of(bits_of(x) & bits_of(every(INFINITY)));
}

INLINE real inverse_of_power(real power) {
    return real_of(bits_of(every(1)) + bits_of(every(1)) - bits_of(power));
}

INLINE real exponent_of_power(real power) {
    return real_of(bits_of(power) >> FRACTION_BITS | bits_of(every(1 / (2 * ROUNDING)))) -
           EXPONENT_CARRIER;
}

INLINE real two_to_the(real exponent) {
    return real_of(bits_of(exponent + EXPONENT_CARRIER) << FRACTION_BITS);
}

#if T_IS_COMPLEX
typedef struct number {
    real re, im;
} number;

/* Ready to divide by, without overflow or underflow on the way. */
typedef struct divisor {
    number inverse;
    real scale;
} divisor;

LEAF number from_real(real x) { return (number){x, every(0)}; }
LEAF real real_part(number x) { return x.re; }
LEAF mask is_real(number x) { return x.im == 0; }
LEAF number conjugate(number x) { return (number){x.re, -x.im}; }
LEAF number plus_real(number a, real b) { return (number){a.re + b, a.im}; }
LEAF number scaled(number x, real scale) { return (number){x.re * scale, x.im * scale}; }
LEAF number over_real(number a, real b) { return (number){a.re / b, a.im / b}; }
LEAF number plus_scaled(number sum, number x, real scale) {
    return (number){fused(x.re, scale, sum.re), fused(x.im, scale, sum.im)};
}
LEAF number times(number a, number b) {
    return (number){fused(-a.im, b.im, a.re * b.re), fused(a.im, b.re, a.re * b.im)};
}
LEAF number plus_product(number sum, number a, number b) {
    return plus_scaled(plus_scaled(sum, b, a.re), (number){-b.im, b.re}, a.im);
}
LEAF number minus_product(number sum, number a, number b) {
    return plus_scaled(plus_scaled(sum, b, -a.re), (number){b.im, -b.re}, a.im);
}
LEAF real squared_modulus(number x) { return fused(x.re, x.re, x.im * x.im); }
LEAF real plus_squared_modulus(real sum, number x) { return sum + squared_modulus(x); }
LEAF real sum_of_parts(number x) { return absolute(x.re) + absolute(x.im); }
LEAF real largest_part(number x) { return greater(absolute(x.re), absolute(x.im)); }
LEAF real nan_unless_finite(number x) { return x.re * 0 + x.im * 0; }
LEAF number pick(mask which, number yes, number no) {
    return (number){choose(which, yes.re, no.re), choose(which, yes.im, no.im)};
}

/* Of a number whose square is in range. */
LEAF number reciprocal(number x) { return over_real(conjugate(x), squared_modulus(x)); }
LEAF real modulus(number x) { return square_root(squared_modulus(x)); }

LEAF divisor divisor_of(number x) {
    real scale = inverse_of_power(power_below(largest_part(x)));
    return (divisor){reciprocal(scaled(x, scale)), scale};
}
LEAF number divided(number x, divisor by) { return times(scaled(x, by.scale), by.inverse); }
#else
typedef real number;
typedef real divisor;

LEAF number from_real(real x) { return x; }
LEAF real real_part(number x) { return x; }
LEAF mask is_real(__attribute__((unused)) number x) { return every(0) == 0; }
LEAF number conjugate(number x) { return x; }
LEAF number plus_real(number a, real b) { return a + b; }
LEAF number scaled(number x, real scale) { return x * scale; }
LEAF number over_real(number a, real b) { return a / b; }
LEAF number plus_scaled(number sum, number x, real scale) { return fused(x, scale, sum); }
LEAF number times(number a, number b) { return a * b; }
LEAF number plus_product(number sum, number a, number b) { return fused(a, b, sum); }
LEAF number minus_product(number sum, number a, number b) { return fused(-a, b, sum); }
LEAF real squared_modulus(number x) { return x * x; }
LEAF real plus_squared_modulus(real sum, number x) { return fused(x, x, sum); }
LEAF real sum_of_parts(number x) { return absolute(x); }
LEAF real largest_part(number x) { return absolute(x); }
LEAF real nan_unless_finite(number x) { return x * 0; }
LEAF number pick(mask which, number yes, number no) { return choose(which, yes, no); }
LEAF number reciprocal(number x) { return 1 / x; }
LEAF real modulus(number x) { return absolute(x); }

/* A true division, so that equal rows cancel exactly and subnormal pivots are safe. */
LEAF divisor divisor_of(number x) { return x; }
LEAF number divided(number x, divisor by) { return x / by; }
#endif

LEAF number whole(int value) { return from_real(every(value)); }
