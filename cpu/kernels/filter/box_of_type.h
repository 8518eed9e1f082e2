/* Template: the box_kernels for the working type T. */

INLINE void TYPED(add_terms)(int64_t count, T *out, int64_t term_count, const void *const *terms,
                             bool scales, T scale) {
    for (int64_t x = 0; x < count; x += VECTORS * LANES(T)) {
        TYPED(vector) sums[VECTORS];
        EACH_VECTOR sums[v] = TYPED(load)((const T *)terms[0] + x + v * LANES(T));
        for (int64_t i = 1; i < term_count; i++)
            EACH_VECTOR sums[v] += TYPED(load)((const T *)terms[i] + x + v * LANES(T));
        EACH_VECTOR TYPED(store)(out + x + v * LANES(T), scales ? sums[v] * scale : sums[v]);
    }
}

static void TYPED(add)(int64_t count, void *out, int64_t term_count, const void *const *terms,
                       double scale) {
    if (term_count == 2 && scale == 1)
        TYPED(add_terms)(count, out, 2, (const void *[]){terms[0], terms[1]}, false, 1);
    else if (term_count == 4 && scale == 1)
        TYPED(add_terms)
        (count, out, 4, (const void *[]){terms[0], terms[1], terms[2], terms[3]}, false, 1);
    else
        TYPED(add_terms)(count, out, term_count, terms, true, (T)scale);
}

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
