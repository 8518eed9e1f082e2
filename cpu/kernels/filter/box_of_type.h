/* Template: the box_kernels for pixels of type T. */
#include "cpu/kernels/image/vectors_of_type.h"

INLINE void TYPED(accumulate_row)(int64_t count, REAL *sums, const REAL *before, const T *pixels,
                                  REAL *windows, const REAL *ends, bool has_ends) {
    int64_t x = 0;
    _Pragma("GCC unroll 2") for (; x <= count - LANES(REAL); x += LANES(REAL)) {
        REAL_VECTOR sum = OF_REAL(load)(before + x) + TYPED(get_pixels)(pixels + x);
        OF_REAL(store)(sums + x, sum);
        if (has_ends) OF_REAL(store)(windows + x, sum + OF_REAL(load)(ends + x));
    }
    for (int i = 0; i < LANES(REAL) - 1 && x < count; i++, x++) {
        sums[x] = before[x] + TYPED(to_working)(pixels[x]);
        if (has_ends) windows[x] = sums[x] + ends[x];
    }
}

static void TYPED(accumulate)(int64_t count, void *sums, const void *before, const void *pixels,
                              void *windows, const void *ends) {
    if (ends)
        TYPED(accumulate_row)(count, sums, before, pixels, windows, ends, true);
    else
        TYPED(accumulate_row)(count, sums, before, pixels, NULL, NULL, false);
}

INLINE void TYPED(add_terms)(int64_t count, T *pixels, int64_t term_count, const void *const *terms,
                             REAL scale) {
    for (int64_t x = 0; x < count; x += PUT_VECTORS * LANES(REAL)) {
        REAL_VECTOR sums[PUT_VECTORS];
        EACH_VECTOR sums[v] = OF_REAL(load)((const REAL *)terms[0] + x + v * LANES(REAL));
        for (int64_t i = 1; i < term_count; i++)
            EACH_VECTOR sums[v] += OF_REAL(load)((const REAL *)terms[i] + x + v * LANES(REAL));
        EACH_VECTOR sums[v] *= scale;
        TYPED(put_pixels)(pixels + x, sums);
    }
}

static void TYPED(add)(int64_t count, void *pixels, int64_t term_count, const void *const *terms,
                       double scale) {
    if (T_IS_FLOAT && term_count == 4 && scale == 1) TYPED(add_terms)
    (count, pixels, 4, (const void *[]){terms[0], terms[1], terms[2], terms[3]}, 1);
    else TYPED(add_terms)(count, pixels, term_count, terms, (REAL)scale);
}

#if T_IS_FLOAT
/* Each window is the end of one block of `window` rows and the start of the next. */
static void TYPED(slide)(int64_t rows, int64_t row_values, void *out, const void *values,
                         int64_t window) {
    for (int64_t top = 0; top < rows; top += window) {
        const int64_t kept = min64(window, rows - top);
        for (int64_t x = top * row_values; x < (top + 1) * row_values; x += LANES(T)) {
            const T *column = (const T *)values + x;
            T *sums = (T *)out + x;
            TYPED(vector) end = {0}, start = {0};
            for (int64_t i = window - 1; i >= 0; i--) {
                end += TYPED(load)(column + i * row_values);
                if (i < kept) TYPED(store)(sums + i * row_values, end);
            }
            for (int64_t i = 1; i < kept; i++) {
                start += TYPED(load)(column + (window - 1 + i) * row_values);
                TYPED(store)(sums + i * row_values, TYPED(load)(sums + i * row_values) + start);
            }
        }
    }
}
#endif
