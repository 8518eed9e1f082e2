/* Template: linear interpolation in the type REAL, which is f32, f64 or a vector of one.
 * BLEND(name) names the functions, MULTIPLY_ADD(a, b, c) may round once or twice, and
 * CHOOSE(condition, a, b) is `?:` for each lane. */

/* For integer pixels. Equal neighbours give exactly their value. */
INLINE REAL BLEND(finite)(REAL first, REAL second, REAL weight) {
    return MULTIPLY_ADD(weight, second - first, first);
}

/* For float pixels, with 0 <= weight < 1. A neighbour of weight 0 has no effect. Where the
 * difference is not finite, the weighted sum keeps an infinity and does not overflow. */
INLINE REAL BLEND(any)(REAL first, REAL second, REAL weight) {
    REAL close = BLEND(finite)(first, second, weight);
    REAL apart = MULTIPLY_ADD(weight, second, (1 - weight) * first);
#ifdef __OPENCL_C_VERSION__
    /* Mesa takes any product with 0 to be 0. */
    REAL blended = CHOOSE(isfinite(close), close, apart);
#else
    REAL blended = CHOOSE(close * 0 == 0, close, apart);
#endif
    return CHOOSE(weight == 0, first, blended);
}
