/* Part of the template scalar.h: activations for f32 and f64.
 *
 * Their negative tails are exp(t), which turns a rounding of t into |t| ulps. So the part of t that
 * was rounded away is kept, and applied as a factor of 1 + rest. */

#if TRAIT(BITS) == 32
#define BY_WIDTH(for_f32, for_f64) for_f32
#else
#define BY_WIDTH(for_f32, for_f64) for_f64
#endif

INLINE T TYPED(softplus)(T x) { return (x > 0 ? x : 0) + TYPED(log1p)(TYPED(exp)(-TYPED(abs)(x))); }

INLINE T TYPED(logaddexp)(T a, T b) {
    T larger = a > b ? a : b, smaller = a > b ? b : a, t = a == b ? 0 : smaller - larger;
    T share = t - smaller, rest = (smaller - (t - share)) - (larger + share);
    T excess = TYPED(softplus)(t);
    return larger + (t < -1 && t > -1024 ? TYPED(fma)(excess, rest, excess) : excess);
}

/* x sigmoid(t). Far out, exp(t) alone would underflow before the product does. */
INLINE T TYPED(gated)(T x, T t) {
    bool is_far = t < BY_WIDTH(-87, -708);
    T small = TYPED(exp)(is_far ? t / 2 : -TYPED(abs)(t));
    return is_far ? x * small * small : (t < 0 ? x * small : x) / (1 + small);
}

INLINE T TYPED(sigmoid)(T x) { return TYPED(gated)(1, x); }
INLINE T TYPED(silu)(T x) { return TYPED(gated)(x < -1024 ? -1024 : x, x); }

/* Beyond 40, both forms of gelu are x or -0. */
INLINE T TYPED(gelu)(T x) {
#if TRAIT(BITS) == 64
    /* Here erfc is subnormal, and x would magnify its rounding, so its asymptotic series is used.
     */
    if (x < -37.5 && x > -40) {
        T square = x * x, series = 1;
        for (int k = 13; k > 0; k -= 2) series = 1 - k * series / square;
        return TYPED(exp)(-square / 2) *
               (-0x1.9884533d43651p-2 * series * (1 - TYPED(fma)(x, x, -square) / 2));
    }
#endif
    const T root_half = BY_WIDTH(0x1.6a09e6p-1F, 0x1.6a09e667f3bcdp-1);
    T inside = x < -40 ? -40 : x, t = inside * -root_half;
    T rest = TYPED(fma)(inside, -root_half, -t) -
             inside * BY_WIDTH(0x1.9fcef4p-27F, -0x1.bdd3413b26456p-55);
    return (x < 0 ? TYPED(fma)(inside * t, -rest, inside / 2) : x / 2) * TYPED(erfc)(t);
}

/* t = x (linear + cubic x^2), where linear is sqrt(8 / pi) and cubic is 0.044715 times that. */
INLINE T TYPED(gelu_tanh)(T x) {
    const T linear = 1.59375F, cubic = BY_WIDTH(0x1.2444f2p-4F, 0x1.2444f2a4d8b4bp-4);
    const T linear_low = BY_WIDTH(0x1.08a67ap-9F, 0x1.08a67a86ca11ap-9);
    const T cubic_low = BY_WIDTH(0x1.49b16ap-29F, -0x1.6c843a29d1c7p-61);
    T inside = x < -40 ? -40 : x, square = inside * inside;
    T slope = TYPED(fma)(cubic, square, linear + linear_low), t = inside * slope;
    T slope_rest = TYPED(fma)(cubic, square, linear - slope) + linear_low +
                   (cubic * TYPED(fma)(inside, inside, -square) + cubic_low * square);
    T rest = TYPED(fma)(inside, slope, -t) + inside * slope_rest;
    return TYPED(gated)(x < 0 ? TYPED(fma)(inside, rest, inside) : x, t);
}

#undef BY_WIDTH
