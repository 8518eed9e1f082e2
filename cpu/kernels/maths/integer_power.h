/* Template for division.c: the loop of pow for an integer T. Square and multiply runs over a whole
 * stage for each bit, up to the highest that any of its exponents has. */
#if T_IS_INTEGER

INLINE void TYPED(raise)(int64_t count, T *out, const T *a, const T *b) {
    T bases[STAGE_ELEMENTS], exponents[STAGE_ELEMENTS];
    TRAIT(UNSIGNED) bits = 0;
    /* A negative exponent leaves only 1 and -1, for which its last bit is enough. */
#pragma omp simd reduction(| : bits)
    for (int64_t i = 0; i < count; i++) {
        T negative = TYPED(sign_mask)(b[i]);
        bases[i] = a[i];
        exponents[i] = negative ? b[i] & 1 : b[i];
        bits |= (TRAIT(UNSIGNED))exponents[i];
        out[i] = negative && TYPED(abs)(bases[i]) != 1 ? 0 : 1;
    }
    for (TRAIT(UNSIGNED) bit = 1; bits != 0; bit <<= 1, bits >>= 1) {
#pragma omp simd
        for (int64_t i = 0; i < count; i++) {
            T base = bases[i];
            out[i] = TYPED(mul)(out[i], exponents[i] & (T)bit ? base : 1);
            bases[i] = TYPED(mul)(base, base);
        }
    }
}

static void TYPED(pow_loop)(int64_t count, void *out, const void *a, const void *b, const void *c) {
    (void)c;
    for (int64_t i = 0; i < count; i += STAGE_ELEMENTS) {
        int64_t size = min64(count - i, STAGE_ELEMENTS);
        TYPED(raise)(size, (T *)out + i, (const T *)a + i, (const T *)b + i);
    }
}

#endif
