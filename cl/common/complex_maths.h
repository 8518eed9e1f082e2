/* Template: the complex maths functions, with the branch cuts and special values of C99's Annex G.
 * T is the type of a part. The same text serves single numbers (complex_scalars.h) and the CPU's
 * vectors, so it branches only to skip work that no lane needs. The includer defines:
 *
 *   REAL, COMPLEX, MASK   the types of a part, of a number, and of a comparison
 *   OF_REAL(name)         real functions; square_error(x) is what x * x rounds away
 *   OF_COMPLEX(name)      the names to define; unit(y), which is cos(y) + i sin(y), exists already
 *   CONSTANT(name)        M_<name> as a T
 *   CHOOSE, ANY           selection for each lane, and whether a comparison holds in some lane
 *   STEP, RARE_STEP       how to declare a function, and one that only extreme arguments reach
 *
 * Errors are within 8 ulps of the result's magnitude, except that pow's grow with |b log(a)|. */

#if TRAIT(BITS) == 32
#define BY_WIDTH(for_f32, for_f64) for_f32
#else
#define BY_WIDTH(for_f32, for_f64) for_f64
#endif

/* Between these, a square and its rounding error are normal. The factors, which are given by their
 * square roots and their logarithms, bring any other number there. */
#define HUGE_PART BY_WIDTH(0x1p63F, 0x1p511)
#define TINY_PART BY_WIDTH(0x1p-40F, 0x1p-400)
#define SHRINK_ROOT BY_WIDTH(0x1p-33F, 0x1p-257)
#define GROW_ROOT BY_WIDTH(0x1p50F, 0x1p300)
#define SHRINK_LOG BY_WIDTH(-45.7477139F, -356.27765080781189)
#define GROW_LOG BY_WIDTH(69.3147181F, 415.88830833596719)

/* Just short of overflow. */
#define EXP_STEP BY_WIDTH(88, 709)
#define EXP_OF_STEP BY_WIDTH(0x1.f1056ep+126F, 0x1.d422d2be5dc9bp+1022)

#define NOT(condition) ((condition) == 0)
#define SIZE(x) OF_REAL(abs)(x)
#define IS_INFINITE(x) (SIZE(x) == (T)INFINITY)
#define IS_FINITE(x) (SIZE(x) < (T)INFINITY)
#define IS_NAN(x) NOT(SIZE(x) <= (T)INFINITY)
#define SIGNED_AS(size, model) OF_REAL(copysign)((size)-OF_REAL(zero)(), model)

STEP REAL OF_REAL(zero)(void) { return (REAL){0}; }

STEP COMPLEX OF_COMPLEX(choose)(MASK condition, COMPLEX a, COMPLEX b) {
    return (COMPLEX){CHOOSE(condition, a.re, b.re), CHOOSE(condition, a.im, b.im)};
}
STEP COMPLEX OF_COMPLEX(times)(COMPLEX z, REAL factor) {
    return (COMPLEX){z.re * factor, z.im * factor};
}
STEP COMPLEX OF_COMPLEX(product)(COMPLEX a, COMPLEX b) {
    return (COMPLEX){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
STEP REAL OF_COMPLEX(norm)(COMPLEX z) { return z.re * z.re + z.im * z.im; }
STEP MASK OF_COMPLEX(has_infinity)(COMPLEX z) { return IS_INFINITE(z.re) | IS_INFINITE(z.im); }
STEP MASK OF_COMPLEX(is_huge)(COMPLEX z) {
    return (SIZE(z.re) > HUGE_PART) | (SIZE(z.im) > HUGE_PART);
}

/* An odd function that is real on the real axis becomes its circular twin, as sinh does sin, when
 * the parts of both its argument and its result are swapped. */
STEP COMPLEX OF_COMPLEX(swap)(COMPLEX z) { return (COMPLEX){z.im, z.re}; }

/* One of three values, as z is huge, tiny or neither. */
STEP REAL OF_COMPLEX(by_size)(COMPLEX z, T huge, T tiny, T moderate) {
    return CHOOSE(OF_COMPLEX(is_huge)(z), huge,
                  CHOOSE(SIZE(z.re) + SIZE(z.im) < TINY_PART, tiny, moderate));
}
STEP REAL OF_COMPLEX(rescaling)(COMPLEX z) {
    return OF_COMPLEX(by_size)(z, SHRINK_ROOT * SHRINK_ROOT, GROW_ROOT * GROW_ROOT, 1);
}

STEP COMPLEX OF_COMPLEX(inverse)(COMPLEX z) {
    REAL factor = OF_COMPLEX(rescaling)(z);
    COMPLEX near = OF_COMPLEX(times)(z, factor);
    REAL norm = OF_COMPLEX(norm)(near);
    return (COMPLEX){near.re / norm * factor, -near.im / norm * factor};
}

/* An infinite number gives its direction. */
STEP COMPLEX OF_COMPLEX(sign)(COMPLEX z) {
    COMPLEX near = OF_COMPLEX(times)(z, OF_COMPLEX(rescaling)(z));
    MASK infinite = OF_COMPLEX(has_infinity)(z);
    if (ANY(infinite)) {
        COMPLEX direction = {CHOOSE(IS_INFINITE(z.re), SIGNED_AS(1, z.re), z.re * 0),
                             CHOOSE(IS_INFINITE(z.im), SIGNED_AS(1, z.im), z.im * 0)};
        near = OF_COMPLEX(choose)(infinite, direction, near);
    }
    REAL size = OF_REAL(sqrt)(OF_COMPLEX(norm)(near));
    size = CHOOSE(size == 0, 1, size);
    return (COMPLEX){near.re / size, near.im / size};
}

/* The larger part is sqrt((|x| + |z|) / 2), in which nothing cancels. */
STEP COMPLEX OF_COMPLEX(sqrt)(COMPLEX z) {
    COMPLEX near = OF_COMPLEX(times)(z, OF_COMPLEX(rescaling)(z));
    REAL larger = OF_REAL(sqrt)((SIZE(near.re) + OF_REAL(sqrt)(OF_COMPLEX(norm)(near))) / 2) *
                  OF_COMPLEX(by_size)(z, 1 / SHRINK_ROOT, 1 / GROW_ROOT, 1);
    larger = CHOOSE(OF_COMPLEX(has_infinity)(z), (T)INFINITY, larger);
    REAL smaller = CHOOSE((larger == 0) | IS_INFINITE(z.im), larger, SIZE(z.im) / (2 * larger));
    return (COMPLEX){CHOOSE(z.re < 0, smaller, larger),
                     SIGNED_AS(CHOOSE(z.re < 0, larger, smaller), z.im)};
}

/* exp(x) z for x > EXP_STEP, where exp(x) alone may overflow. */
RARE_STEP COMPLEX OF_COMPLEX(grown)(REAL x, COMPLEX z, T factor) {
    MASK twice = x > 2 * EXP_STEP;
    z = OF_COMPLEX(times)(z, OF_REAL(zero)() + EXP_OF_STEP * factor);
    z = OF_COMPLEX(times)(z, CHOOSE(twice, EXP_OF_STEP, 1));
    return OF_COMPLEX(times)(z, OF_REAL(exp)(x - CHOOSE(twice, 2 * EXP_STEP, EXP_STEP)));
}

STEP COMPLEX OF_COMPLEX(exp_given_unit)(COMPLEX z, COMPLEX unit) {
    COMPLEX w = OF_COMPLEX(times)(unit, OF_REAL(exp)(z.re));
    if (!ANY(NOT(SIZE(z.re) <= EXP_STEP))) return w;
    w = OF_COMPLEX(choose)(z.re > EXP_STEP, OF_COMPLEX(grown)(z.re, unit, 1), w);
    COMPLEX aimless = {CHOOSE(z.re > 0, z.re, 0), CHOOSE(z.re > 0, w.im, SIGNED_AS(0, z.im))};
    w = OF_COMPLEX(choose)(IS_INFINITE(z.re) & NOT(IS_FINITE(z.im)), aimless, w);
    return (COMPLEX){w.re, CHOOSE(z.im == 0, z.im, w.im)};
}

STEP COMPLEX OF_COMPLEX(exp)(COMPLEX z) {
    return OF_COMPLEX(exp_given_unit)(z, OF_COMPLEX(unit)(z.im));
}

/* Near zero, the real part is expm1(x) cos(y) - (1 - cos(y)). */
STEP COMPLEX OF_COMPLEX(expm1)(COMPLEX z) {
    COMPLEX unit = OF_COMPLEX(unit)(z.im), w = OF_COMPLEX(exp_given_unit)(z, unit);
    REAL versine = CHOOSE(unit.re > 0, unit.im * unit.im / (1 + unit.re), 1 - unit.re);
    return (COMPLEX){CHOOSE(SIZE(z.re) < 1, OF_REAL(expm1)(z.re) * unit.re - versine, w.re - 1),
                     w.im};
}

/* first cos(y) + i second sin(y), where those are sinh(x) and cosh(x) in either order. */
STEP COMPLEX OF_COMPLEX(hyperbolic)(COMPLEX z, bool is_odd) {
    REAL odd = OF_REAL(sinh)(z.re), even = OF_REAL(cosh)(z.re);
    REAL first = is_odd ? odd : even, second = is_odd ? even : odd;
    COMPLEX unit = OF_COMPLEX(unit)(z.im), w = {first * unit.re, second * unit.im};
    MASK aimless = NOT(IS_FINITE(z.im));
    if (!ANY(NOT(SIZE(z.re) <= EXP_STEP) | aimless)) return w;
    COMPLEX signs = {SIGNED_AS(1, first) * unit.re, SIGNED_AS(1, second) * unit.im};
    w = OF_COMPLEX(choose)(SIZE(z.re) > EXP_STEP, OF_COMPLEX(grown)(SIZE(z.re), signs, 0.5F), w);
    return (COMPLEX){CHOOSE(aimless & ((first == 0) | IS_INFINITE(z.re)), first, w.re),
                     CHOOSE(z.im == 0, signs.im, CHOOSE(aimless & (second == 0), 0, w.im))};
}

STEP COMPLEX OF_COMPLEX(sinh)(COMPLEX z) { return OF_COMPLEX(hyperbolic)(z, true); }
STEP COMPLEX OF_COMPLEX(cosh)(COMPLEX z) { return OF_COMPLEX(hyperbolic)(z, false); }
STEP COMPLEX OF_COMPLEX(cos)(COMPLEX z) { return OF_COMPLEX(cosh)((COMPLEX){-z.im, z.re}); }

/* (sinh(x) cosh(x) + i sin(y) cos(y)) / (sinh(x)^2 + cos(y)^2). From 20 on, sinh and cosh agree. */
STEP COMPLEX OF_COMPLEX(tanh)(COMPLEX z) {
    COMPLEX unit = OF_COMPLEX(unit)(z.im);
    REAL odd = OF_REAL(sinh)(z.re), square = odd * odd, bottom = square + unit.re * unit.re;
    COMPLEX w = {odd * OF_REAL(sqrt)(1 + square) / bottom, unit.re * unit.im / bottom};
    MASK aimless = NOT(IS_FINITE(z.im));
    if (!ANY(NOT(SIZE(z.re) <= 20) | aimless)) return w;
    REAL fading = 4 * unit.re * unit.im * OF_REAL(exp)(-2 * SIZE(z.re));
    COMPLEX far = {SIGNED_AS(1, z.re), CHOOSE(aimless, SIGNED_AS(0, z.im), fading)};
    w = OF_COMPLEX(choose)(IS_INFINITE(z.re) | ((SIZE(z.re) > 20) & NOT(aimless)), far, w);
    return (COMPLEX){CHOOSE(z.re == 0, z.re, w.re), CHOOSE(z.im == 0, z.im, w.im)};
}

/* log|z| of a moderate z. The norm's rounding errors are added back: near 1 they are all there is.
 */
STEP REAL OF_COMPLEX(log_of_moderate)(COMPLEX z) {
    REAL first = z.re * z.re, second = z.im * z.im, norm = first + second, share = norm - first;
    REAL lost = (first - (norm - share)) + (second - share) +
                (OF_REAL(square_error)(z.re) + OF_REAL(square_error)(z.im));
    return (OF_REAL(log)(norm) + lost / norm) / 2;
}

RARE_STEP REAL OF_COMPLEX(log_of_size)(COMPLEX z) {
    REAL result = OF_COMPLEX(log_of_moderate)(OF_COMPLEX(times)(z, OF_COMPLEX(rescaling)(z))) +
                  OF_COMPLEX(by_size)(z, -SHRINK_LOG, -GROW_LOG, 0);
    return CHOOSE(OF_COMPLEX(has_infinity)(z), (T)INFINITY,
                  CHOOSE((z.re == 0) & (z.im == 0), -(T)INFINITY, result));
}

STEP COMPLEX OF_COMPLEX(log)(COMPLEX z) {
    REAL span = SIZE(z.re) + SIZE(z.im);
    return (COMPLEX){ANY(NOT((span >= TINY_PART) & (span <= HUGE_PART)))
                         ? OF_COMPLEX(log_of_size)(z)
                         : OF_COMPLEX(log_of_moderate)(z),
                     OF_REAL(atan2)(z.im, z.re)};
}

STEP COMPLEX OF_COMPLEX(log2)(COMPLEX z) {
    return OF_COMPLEX(times)(OF_COMPLEX(log)(z), OF_REAL(zero)() + CONSTANT(LOG2E));
}
STEP COMPLEX OF_COMPLEX(log10)(COMPLEX z) {
    return OF_COMPLEX(times)(OF_COMPLEX(log)(z), OF_REAL(zero)() + CONSTANT(LOG10E));
}

/* What the sum with 1 rounds away comes back through the derivative. */
STEP COMPLEX OF_COMPLEX(log1p)(COMPLEX z) {
    COMPLEX sum = {1 + z.re, z.im}, w = OF_COMPLEX(log)(sum);
    REAL restored = (z.re - (sum.re - 1)) * sum.re / OF_COMPLEX(norm)(sum);
    return (COMPLEX){w.re + CHOOSE(SIZE(z.re) < 1, restored, 0), w.im};
}

/* As in NumPy, small whole powers are products, so that (1 + i)^2 is exactly 2 i. */
STEP COMPLEX OF_COMPLEX(pow)(COMPLEX a, COMPLEX b) {
    MASK whole = (b.im == 0) & (SIZE(b.re) <= 64) & (OF_REAL(floor)(b.re) == b.re);
    COMPLEX power = {OF_REAL(zero)() + 1, OF_REAL(zero)()}, base = a;
    if (ANY(whole & (b.re < 0))) base = OF_COMPLEX(choose)(b.re < 0, OF_COMPLEX(inverse)(a), a);
    for (REAL left = CHOOSE(whole, SIZE(b.re), 0); ANY(left > 0);) {
        REAL halved = OF_REAL(floor)(left / 2);
        power = OF_COMPLEX(choose)(left > 2 * halved, OF_COMPLEX(product)(power, base), power);
        base = OF_COMPLEX(product)(base, base);
        left = halved;
    }
    whole &= IS_FINITE(power.re) & IS_FINITE(power.im);
    if (!ANY(NOT(whole))) return power;
    COMPLEX logarithm = OF_COMPLEX(log)(a);
    COMPLEX exponent = OF_COMPLEX(choose)(b.im == 0, OF_COMPLEX(times)(logarithm, b.re),
                                          OF_COMPLEX(product)(logarithm, b));
    return OF_COMPLEX(choose)(whole, power, OF_COMPLEX(exp)(exponent));
}

/* The real part of sqrt(1 - z^2), and the imaginary part of asin(z). Kahan's products of
 * sqrt(1 - z) and sqrt(1 + z) give both without cancellation. */
STEP COMPLEX OF_COMPLEX(arc)(COMPLEX z) {
    COMPLEX below = OF_COMPLEX(sqrt)((COMPLEX){1 - z.re, -z.im});
    COMPLEX above = OF_COMPLEX(sqrt)((COMPLEX){1 + z.re, z.im});
    COMPLEX w = {below.re * above.re - below.im * above.im,
                 OF_REAL(asinh)(below.re * above.im - below.im * above.re)};
    MASK huge = OF_COMPLEX(is_huge)(z);
    if (ANY(huge)) {
        COMPLEX far = {SIZE(z.im), SIGNED_AS(OF_COMPLEX(log_of_size)(z) + CONSTANT(LN2), z.im)};
        w = OF_COMPLEX(choose)(huge, far, w);
    }
    return (COMPLEX){CHOOSE(z.re == 0, 1, w.re), w.im};
}

STEP COMPLEX OF_COMPLEX(asin)(COMPLEX z) {
    COMPLEX arc = OF_COMPLEX(arc)(z);
    return (COMPLEX){OF_REAL(atan2)(z.re, arc.re), arc.im};
}

STEP COMPLEX OF_COMPLEX(acos)(COMPLEX z) {
    COMPLEX arc = OF_COMPLEX(arc)(z);
    return (COMPLEX){OF_REAL(atan2)(arc.re, z.re), -arc.im};
}

STEP COMPLEX OF_COMPLEX(acosh)(COMPLEX z) {
    COMPLEX w = OF_COMPLEX(acos)(z);
    return (COMPLEX){SIZE(w.im), SIGNED_AS(w.re, z.im)};
}

/* log((1 + z) / (1 - z)) / 2, part by part. Squares underflow beside the poles and overflow far
 * away, where it is 1 / z + i pi / 2. */
STEP COMPLEX OF_COMPLEX(atanh)(COMPLEX z) {
    REAL x = SIZE(z.re), gap = 1 - x, square = z.im * z.im;
    REAL re = OF_REAL(log1p)(4 * x / (gap * gap + square)) / 4;
    REAL im = OF_REAL(atan2)(2 * z.im, gap * (1 + x) - square) / 2;
    MASK at_pole = (gap == 0) & (SIZE(z.im) < TINY_PART), huge = OF_COMPLEX(is_huge)(z);
    if (ANY(at_pole | huge)) {
        REAL beside = (CONSTANT(LN2) - OF_COMPLEX(log_of_size)((COMPLEX){gap, z.im})) / 2;
        REAL far = CHOOSE(OF_COMPLEX(has_infinity)(z), 0, OF_COMPLEX(inverse)(z).re);
        re = CHOOSE(at_pole, beside, CHOOSE(huge, far, re));
        im = CHOOSE(huge & NOT(IS_NAN(far + z.im)), SIGNED_AS(CONSTANT(PI_2), z.im), im);
    }
    return (COMPLEX){SIGNED_AS(CHOOSE(x == 0, 0, re), z.re), im};
}

#define TWIN(name, of) \
    STEP COMPLEX name(COMPLEX z) { return OF_COMPLEX(swap)(of(OF_COMPLEX(swap)(z))); }
TWIN(OF_COMPLEX(sin), OF_COMPLEX(sinh))
TWIN(OF_COMPLEX(tan), OF_COMPLEX(tanh))
TWIN(OF_COMPLEX(asinh), OF_COMPLEX(asin))
TWIN(OF_COMPLEX(atan), OF_COMPLEX(atanh))

#undef BY_WIDTH
