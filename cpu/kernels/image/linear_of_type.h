/* Template: the linear_kernels for pixels of type T. */
#include "cpu/kernels/image/blending_of_type.h"

#if T_IS_FLOAT
#define BLEND_PIXELS BLEND(any)
#else
#define BLEND_PIXELS BLEND(finite)
#endif

static void TYPED(blend_columns)(int64_t count, void *working, const void *first_pixels,
                                 const void *second_pixels, const void *weights) {
    const T *first = first_pixels, *second = second_pixels;
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        ((REAL *)working)[i] = BLEND_PIXELS(
            TYPED(to_working)(first[i]), TYPED(to_working)(second[i]), ((const REAL *)weights)[i]);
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
    REAL upper = MULTIPLY_ADD(quarter, TYPED(to_working)(a), quarter * TYPED(to_working)(b));
    REAL lower = MULTIPLY_ADD(quarter, TYPED(to_working)(c), quarter * TYPED(to_working)(d));
    return TYPED(round_within)(upper + lower);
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

#undef BLEND_PIXELS
