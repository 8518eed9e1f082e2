/* Template: the row_kernels for pixels of type T. */
#if TRAIT(BITS) <= 16 || (T_IS_FLOAT && TRAIT(BITS) == 32)
#define REAL f32
#else
#define REAL f64
#endif

#define BLEND(name) TYPED(blend_##name)
#define CHOOSE(condition, a, b) ((condition) ? (a) : (b))
#if HAS_FUSED_MULTIPLY_ADD
#define MULTIPLY_ADD JOIN(MATHS_, REAL)(fma)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif
#include "cl/common/blend.h"

#if T_IS_FLOAT
#define BLEND_PIXELS BLEND(any)
#else
#define BLEND_PIXELS BLEND(finite)
#endif

#if T_IS_INTEGER && TRAIT(BITS) < 64
/* The results of convert.h, in fewer steps. */
INLINE T TYPED(round_within)(REAL x) { return (T)JOIN(to_bits_, REAL)(x + JOIN(ROUNDER_, REAL)); }
INLINE T TYPED(round_any)(REAL x) {
    if (T_IS_SIGNED) x = isnan(x) ? 0 : x;
    x = x > (REAL)TRAIT(LOWEST) ? x : (REAL)TRAIT(LOWEST);
    return TYPED(round_within)(x < (REAL)TRAIT(HIGHEST) ? x : (REAL)TRAIT(HIGHEST));
}
#else
INLINE T TYPED(round_any)(REAL x) { return JOIN(JOIN(nearest_, REAL), TYPED())(x); }
INLINE T TYPED(round_within)(REAL x) { return TYPED(round_any)(x); }
#endif

static void TYPED(widen)(int64_t count, void *working, const void *pixels) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++) ((REAL *)working)[i] = (REAL)((const T *)pixels)[i];
}

static void TYPED(narrow)(int64_t count, void *pixels, const void *working) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        ((T *)pixels)[i] = TYPED(round_any)(((const REAL *)working)[i]);
}

static void TYPED(blend_columns)(int64_t count, void *working, const void *first_pixels,
                                 const void *second_pixels, const void *weights) {
    const T *first = first_pixels, *second = second_pixels;
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        ((REAL *)working)[i] =
            BLEND_PIXELS((REAL)first[i], (REAL)second[i], ((const REAL *)weights)[i]);
}

static void TYPED(blend_rows)(int64_t count, void *pixels, const void *first_working,
                              const void *second_working, double weight) {
    const REAL *first = first_working, *second = second_working;
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        ((T *)pixels)[i] = TYPED(round_within)(BLEND_PIXELS(first[i], second[i], (REAL)weight));
}

INLINE T TYPED(mean_of_four)(T a, T b, T c, T d) {
#if TRAIT(BITS) == 8
    i16 sum = (i16)(a + b + c + d);
    return (T)((i16)(sum + 1 + (sum >> 2 & 1)) >> 2);
#elif TRAIT(BITS) == 16
    i32 sum = a + b + c + d;
    return (T)((sum + 1 + (sum >> 2 & 1)) >> 2);
#else
    const REAL quarter = 0.25F;
    return TYPED(round_within)(MULTIPLY_ADD(quarter, (REAL)a, quarter * (REAL)b) +
                               MULTIPLY_ADD(quarter, (REAL)c, quarter * (REAL)d));
#endif
}

INLINE void TYPED(average_by)(int64_t count, T *pixels, const T *upper, const T *lower,
                              int64_t step, int64_t reach) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        pixels[i] = TYPED(mean_of_four)(upper[i * step], upper[i * step + reach], lower[i * step],
                                        lower[i * step + reach]);
}

static void TYPED(average)(int64_t count, void *pixels, const void *upper, const void *lower,
                           int64_t step, int64_t reach) {
    if (step == 2)
        TYPED(average_by)(count, pixels, upper, lower, 2, 1);
    else
        TYPED(average_by)(count, pixels, upper, lower, 1, reach);
}

#undef REAL
#undef BLEND
#undef CHOOSE
#undef MULTIPLY_ADD
#undef BLEND_PIXELS
