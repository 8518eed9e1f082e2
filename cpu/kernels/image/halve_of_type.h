/* Template, part of resample_of_type.h: the means of 2 x 2 pixels of type T. */

INLINE T TYPED(mean_of_four)(T a, T b, T c, T d) {
#if TRAIT(BITS) == 8
    i16 sum = (i16)(a + b + c + d);
    return (T)((i16)(sum + 1 + (sum >> 2 & 1)) >> 2);
#elif TRAIT(BITS) == 16
    i32 sum = a + b + c + d;
    return (T)((sum + 1 + (sum >> 2 & 1)) >> 2);
#else
    const REAL quarter = 0.25F;
    REAL left = quarter * TYPED(to_working)(a) + quarter * TYPED(to_working)(c);
    REAL right = quarter * TYPED(to_working)(b) + quarter * TYPED(to_working)(d);
    return TYPED(round_within)(left + right);
#endif
}

/* The same for two vectors of each row, whose neighbours are paired within segments. The results
 * are in the order that x86 packs them. */
#if defined(__AVX2__) && (TRAIT(BITS) <= 16 || (T_IS_FLOAT && TRAIT(BITS) == 32))
INLINE vector_u64 TYPED(halve_vectors)(const T *upper, const T *lower) {
#if TRAIT(BITS) == 8
    const vector_u8 ones = splat_u8(1), bias = splat_u8(T_IS_SIGNED << 7);
    vector_u16 means[2];
#define PAIR_SUMS(row) \
    (vector_u16) X86(maddubs_epi16)(INTEGERS(load_u8((row) + v * LANES(T)) ^ bias), INTEGERS(ones))
    for (int v = 0; v < 2; v++) {
        vector_u16 sum = PAIR_SUMS(upper) + PAIR_SUMS(lower);
        means[v] = (sum + 1 + (sum >> 2 & 1)) >> 2;
    }
    return (vector_u64)((vector_u8)X86(packus_epi16)(INTEGERS(means[0]), INTEGERS(means[1])) ^
                        bias);
#elif TRAIT(BITS) == 16
    const vector_u32 ones = splat_u32(0x10001), bias = splat_u32(T_IS_SIGNED ? 0 : 0x80008000);
    vector_i32 means[2];
#define PAIR_SUMS(row) dot_pairs(load_u32((row) + v * LANES(T)) ^ bias, ones)
    for (int v = 0; v < 2; v++) {
        vector_i32 sum = PAIR_SUMS(upper) + PAIR_SUMS(lower);
        means[v] = (sum + 1 + (sum >> 2 & 1)) >> 2;
    }
    return (vector_u64)((vector_u32)X86(packs_epi32)(INTEGERS(means[0]), INTEGERS(means[1])) ^
                        bias);
#else
    vector_f32 sums[2];
    for (int v = 0; v < 2; v++)
        sums[v] = load_f32(upper + v * LANES(T)) * 0.25F + load_f32(lower + v * LANES(T)) * 0.25F;
    return (vector_u64)(X86(shuffle_ps)(sums[0], sums[1], 0x88) +
                        X86(shuffle_ps)(sums[0], sums[1], 0xdd));
#endif
#undef PAIR_SUMS
}

#define HALF_OF_SEGMENT(i, half) (2 * (i) + (half))
INLINE int64_t TYPED(halve)(int64_t count, T *pixels, const T *upper, const T *lower) {
    if (count < LANES(T)) return 0;
    for (int64_t next = 0; next < count; next += LANES(T)) {
        const int64_t i = min64(next, count - LANES(T));
        vector_u64 means = TYPED(halve_vectors)(upper + 2 * i, lower + 2 * i);
        store_u64(pixels + i,
                  __builtin_shufflevector(means, means, EACH_SEGMENT(HALF_OF_SEGMENT, 0),
                                          EACH_SEGMENT(HALF_OF_SEGMENT, 1)));
    }
    return count;
}
#define HALVED TYPED(halve)(count, pixels, upper, lower)
#else
#define HALVED 0
#endif

INLINE void TYPED(average_by)(int64_t count, T *pixels, const T *upper, const T *lower,
                              int64_t step, int64_t reach) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        pixels[i] = TYPED(mean_of_four)(upper[i * step], upper[i * step + reach], lower[i * step],
                                        lower[i * step + reach]);
}

static void TYPED(average)(int64_t count, void *pixels, const void *upper, const void *lower,
                           int64_t step, int64_t reach) {
    if (step == 1)
        TYPED(average_by)(count, pixels, upper, lower, 1, reach);
    else if (!HALVED)
        TYPED(average_by)(count, pixels, upper, lower, 2, 1);
}

#undef HALVED
