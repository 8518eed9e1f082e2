/* Operations on a vector of T, which is f32 or f64 for the whole translation unit. The intrinsics
 * of the maths kernels are all here. */
#ifndef CPU_KERNELS_MATHS_LANES_H
#define CPU_KERNELS_MATHS_LANES_H

#include "cpu/kernels/simd.h"
#include "src/core/common.h"

#if TRAIT(BITS) == 32
#define BY_TYPE(for_f32, for_f64) for_f32
#else
#define BY_TYPE(for_f32, for_f64) for_f64
#endif

typedef TYPED(vector) vector;
typedef BY_TYPE(vector_u32, vector_u64) words;
/* What a comparison gives: all ones or all zeros in each lane. */
typedef __typeof__((vector){0} < (vector){0}) mask;

/* A value to about twice the precision of T, as an unevaluated sum. */
typedef struct pair {
    vector high, low;
} pair;

/* What begin_<name> hands to finish_<name>. */
typedef struct staged {
    vector first, second, third;
} staged;

enum { FRACTION_BITS = BY_TYPE(23, 52), EXPONENT_BIAS = BY_TYPE(127, 1023) };

#define INFINITE ((T)INFINITY)
#define SMALLEST_NORMAL BY_TYPE(0x1p-126F, 0x1p-1022)
#define ALL_INTEGERS_FROM BY_TYPE(0x1p23F, 0x1p52)
/* Adding it rounds a small number to an integer, and leaves that in the low bits of the sum. */
#define ROUNDER BY_TYPE(0x1.8p23F, 0x1.8p52)

/* These take scalars as well as vectors. */
#define SPLAT(x) ((x) - (vector){0})
#define MULTIPLY_ADD(a, b, c) TYPED(multiply_add)(SPLAT(a), SPLAT(b), SPLAT(c))
#define CHOOSE(condition, a, b) choose(condition, SPLAT(a), SPLAT(b))

#define PACKED(name) BY_TYPE(X86(name##_ps), X86(name##_pd))
#define NEON(name) BY_TYPE(name##q_f32, name##q_f64)

INLINE vector choose(mask condition, vector a, vector b) {
#if VECTOR_BYTES == 32
    return PACKED(blendv)(b, a, (vector)condition);
#elif VECTOR_BYTES == 64 && !defined(__clang__)
    /* GCC makes one masked move of this, and two instructions of the form below. */
    vector result;
#pragma omp simd
    for (int i = 0; i < LANES(T); i++) result[i] = condition[i] ? a[i] : b[i];
    return result;
#else
    return (vector)((condition & (mask)a) | (~condition & (mask)b));
#endif
}

INLINE vector zero_where(mask condition, vector x) { return (vector)(~condition & (mask)x); }

INLINE bool any(mask condition) {
#if defined(__AVX512F__)
    return _mm512_movepi32_mask((__m512i)condition) != 0;
#elif defined(__x86_64__)
    return PACKED(movemask)((vector)condition) != 0;
#else
    return (((vector_u64)condition)[0] | ((vector_u64)condition)[1]) != 0;
#endif
}

/* These work within each 16 bytes of a and of b. The last two undo the first two. */
#ifdef __x86_64__
#define EVERY_OTHER(a, b, for_f32, for_f64) \
    BY_TYPE(X86(shuffle_ps)(a, b, for_f32), X86(for_f64)(a, b))
INLINE vector even_lanes(vector a, vector b) { return EVERY_OTHER(a, b, 0x88, unpacklo_pd); }
INLINE vector odd_lanes(vector a, vector b) { return EVERY_OTHER(a, b, 0xdd, unpackhi_pd); }
INLINE vector interleave_low(vector a, vector b) { return PACKED(unpacklo)(a, b); }
INLINE vector interleave_high(vector a, vector b) { return PACKED(unpackhi)(a, b); }
#else
#define PICK_LANES __builtin_shufflevector
INLINE vector even_lanes(vector a, vector b) {
    return BY_TYPE(PICK_LANES(a, b, 0, 2, 4, 6), PICK_LANES(a, b, 0, 2));
}
INLINE vector odd_lanes(vector a, vector b) {
    return BY_TYPE(PICK_LANES(a, b, 1, 3, 5, 7), PICK_LANES(a, b, 1, 3));
}
INLINE vector interleave_low(vector a, vector b) {
    return BY_TYPE(PICK_LANES(a, b, 0, 4, 1, 5), PICK_LANES(a, b, 0, 2));
}
INLINE vector interleave_high(vector a, vector b) {
    return BY_TYPE(PICK_LANES(a, b, 2, 6, 3, 7), PICK_LANES(a, b, 1, 3));
}
#endif

INLINE words sign_of(vector x) { return (words)x & (words)SPLAT(-(T)0); }
INLINE vector flip_sign(vector x, words sign) { return (vector)((words)x ^ sign); }
INLINE vector magnitude(vector x) { return (vector)((words)x & ~(words)SPLAT(-(T)0)); }
INLINE vector with_sign_of(vector x, vector model) {
    return (vector)((words)magnitude(x) | sign_of(model));
}
INLINE mask is_finite(vector x) { return magnitude(x) < INFINITE; }

/* Both keep a NaN in x. */
#ifdef __x86_64__
INLINE vector at_most(vector x, T limit) { return PACKED(min)(SPLAT(limit), x); }
INLINE vector at_least(vector x, T limit) { return PACKED(max)(SPLAT(limit), x); }
#else
INLINE vector at_most(vector x, T limit) { return CHOOSE(x > limit, limit, x); }
INLINE vector at_least(vector x, T limit) { return CHOOSE(x < limit, limit, x); }
#endif
INLINE vector within(vector x, T limit) { return at_least(at_most(x, limit), -limit); }

INLINE vector square_root(vector x) {
#ifdef __x86_64__
    return PACKED(sqrt)(x);
#elif defined(__aarch64__)
    return NEON(vsqrt)(x);
#else
    for (int i = 0; i < LANES(T); i++) x[i] = TRAIT(MATHS)(sqrt)(x[i]);
    return x;
#endif
}

#ifdef __AVX2__
#ifdef __AVX512F__
#define ROUND_WITH(x, mode) PACKED(roundscale)(x, (mode) | _MM_FROUND_NO_EXC)
#else
#define ROUND_WITH(x, mode) PACKED(round)(x, (mode) | _MM_FROUND_NO_EXC)
#endif
INLINE vector vector_round(vector x) { return ROUND_WITH(x, _MM_FROUND_TO_NEAREST_INT); }
INLINE vector vector_floor(vector x) { return ROUND_WITH(x, _MM_FROUND_TO_NEG_INF); }
#else
INLINE vector vector_round(vector x) {
    vector size = magnitude(x), rounded = size + ALL_INTEGERS_FROM - ALL_INTEGERS_FROM;
    return choose(size < ALL_INTEGERS_FROM, flip_sign(rounded, sign_of(x)), x);
}
INLINE vector vector_floor(vector x) {
    vector nearest = vector_round(x);
    return nearest - CHOOSE(nearest > x, 1, 0);
}
#endif

/* A guarded function has a usual form, which is quicker and gives the same bits, but only while the
 * argument's reach is less than that of `limit`. Reaches are unsigned and only their high 32 bits
 * count, so one cheap maximum combines those of many vectors. */
#define DEFINE_GUARD(name, reach, limit)                        \
    INLINE words reach_of_##name(vector x) { return reach(x); } \
    INLINE bool is_unusual_for_##name(words furthest) {         \
        return any(furthest >= reach(SPLAT(limit)));            \
    }

INLINE words from_zero(vector x) { return (words)magnitude(x); }
/* Smaller and negative numbers wrap round to beyond infinity. */
INLINE words from_smallest_normal(vector x) { return (words)x - (words)SPLAT(SMALLEST_NORMAL); }

#if VECTOR_BYTES == 32
INLINE words further(words a, words b) { return (words)X86(max_epu32)((__m256i)a, (__m256i)b); }
#endif

/* The integer nearest to x * factor, which must be under ALL_INTEGERS_FROM / 2. */
INLINE vector nearest_multiple(vector x, T factor) {
    return MULTIPLY_ADD(x, factor, ROUNDER) - ROUNDER;
}

/* The argument is an integer, or infinite, which counts as even. */
INLINE mask is_odd(vector n) { return vector_floor(n / 2) != n / 2; }

/* For an integer n in the range of normal exponents. */
INLINE vector power_of_two(vector n) {
    return (vector)((words)(n + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
}

/* x * 2^n, for an integer n up to twice the range of normal exponents. */
INLINE vector scale(vector x, vector n) {
#ifdef __AVX512F__
    return PACKED(scalef)(x, n);
#else
    words first = (words)MULTIPLY_ADD(n, (T)0.5, ROUNDER + EXPONENT_BIAS);
    words second = (words)(n + (ROUNDER + 2 * EXPONENT_BIAS)) - first;
    return x * (vector)(first << FRACTION_BITS) * (vector)(second << FRACTION_BITS);
#endif
}

typedef struct decomposed {
    vector mantissa, exponent;
} decomposed;

INLINE decomposed decompose_normal(vector x) {
    words shifted = (words)x + ((words)SPLAT(1) - (words)SPLAT((T)0.75));
    words fraction = shifted & ((words)SPLAT(SMALLEST_NORMAL) - 1);
    vector biased = (vector)(shifted >> FRACTION_BITS | (words)SPLAT(ROUNDER));
    return (decomposed){(vector)(fraction + (words)SPLAT((T)0.75)),
                        biased - (ROUNDER + EXPONENT_BIAS)};
}

/* x = mantissa * 2^exponent, with the mantissa in [3/4, 3/2). Unless x is positive and finite, the
 * exponent is log2(x), so infinite or NaN, and the mantissa means nothing. */
INLINE decomposed decompose(vector x) {
#ifdef __AVX512F__
    vector mantissa = PACKED(getmant)(x, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan | 1);
    return (decomposed){mantissa, PACKED(getexp)(x) - PACKED(getexp)(mantissa)};
#else
    if (!any(~((x >= SMALLEST_NORMAL) & (x < INFINITE)))) return decompose_normal(x);
    mask small = x < SMALLEST_NORMAL;
    decomposed parts = decompose_normal(x * CHOOSE(small, ALL_INTEGERS_FROM, 1));
    vector exponent = choose(x < INFINITE, parts.exponent - CHOOSE(small, FRACTION_BITS, 0), x);
    parts.exponent = CHOOSE(x <= 0, CHOOSE(x == 0, -INFINITE, (T)NAN), exponent);
    return parts;
#endif
}

/* Veltkamp's split into two halves, whose products are exact. */
INLINE pair halves(vector x) {
    vector spread = x * (BY_TYPE(0x1p12F, 0x1p27) + 1), high = spread - (spread - x);
    return (pair){high, x - high};
}

/* Exact unless it overflows or underflows. Without a fused multiply-add, it is Dekker's. */
INLINE pair exact_product(vector a, vector b) {
    vector product = a * b;
    if (HAS_FUSED_MULTIPLY_ADD) return (pair){product, MULTIPLY_ADD(a, b, -product)};
    pair x = halves(a), y = halves(b);
    return (pair){product,
                  x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low};
}

/* c - a * b, accurate even though the two nearly cancel. */
INLINE vector residual(vector c, vector a, vector b) {
    if (HAS_FUSED_MULTIPLY_ADD) return MULTIPLY_ADD(-a, b, c);
    pair product = exact_product(a, b);
    return c - product.high - product.low;
}

/* Exact if `larger` is at least as large as `smaller`, or is zero. */
INLINE pair ordered_sum(vector larger, vector smaller) {
    vector sum = larger + smaller;
    return (pair){sum, larger - sum + smaller};
}

/* Knuth's, which needs no order. */
INLINE pair exact_sum(vector a, vector b) {
    vector sum = a + b, from_b = sum - a;
    return (pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

INLINE vector horner(vector x, const T *terms, int count, T factor) {
    vector sum = SPLAT(terms[count - 1] * factor);
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--) sum = MULTIPLY_ADD(sum, x, terms[i] * factor);
    return sum;
}

/* The fewest instructions, for where other work hides their latency. The factor costs none. */
#define HORNER(x, name, factor) horner(x, TYPED(name), COUNT_OF(TYPED(name)), factor)

/* Horner's rule over every other term, from `first` on. */
INLINE vector alternate_terms(vector square, const T *terms, int count, int first) {
    int last = count - 1 - (count - 1 - first) % 2;
    vector sum = SPLAT(terms[last]);
#pragma GCC unroll 8
    for (int i = last - 2; i >= first; i -= 2) sum = MULTIPLY_ADD(sum, square, terms[i]);
    return sum;
}

/* The even and the odd terms are separate chains, which halves the latency. */
#define EVEN_TERMS(square, name) alternate_terms(square, TYPED(name), COUNT_OF(TYPED(name)), 0)
#define ODD_TERMS(square, name) alternate_terms(square, TYPED(name), COUNT_OF(TYPED(name)), 1)
#define POLYNOMIAL(x, name) MULTIPLY_ADD(ODD_TERMS((x) * (x), name), x, EVEN_TERMS((x) * (x), name))

#endif
