/* Template: the row_kernels for pixels of type T. The last step of a long row overlaps the one
 * before it, since a scalar tail would take as long as the rest. */
#include "cpu/kernels/image/vectors_of_type.h"

static void TYPED(widen)(int64_t count, void *working, const void *pixels) {
    const int64_t step = PUT_VECTORS * LANES(REAL);
    REAL *out = working;
    const T *in = pixels;
    for (int64_t i = 0; count < step && i < count; i++) out[i] = TYPED(to_working)(in[i]);
    for (int64_t i = 0; count >= step && i < count; i += step) {
        int64_t at = min64(i, count - step);
        for (int v = 0; v < PUT_VECTORS; v++, at += LANES(REAL))
            OF_REAL(store)(out + at, TYPED(get_pixels)(in + at));
    }
}

static void TYPED(narrow)(int64_t count, void *pixels, const void *working) {
    const int64_t step = PUT_VECTORS * LANES(REAL);
    const REAL *in = working;
    T *out = pixels;
    for (int64_t i = 0; count < step && i < count; i++) out[i] = TYPED(round_any)(in[i]);
    for (int64_t i = 0; count >= step && i < count; i += step) {
        const int64_t at = min64(i, count - step);
        REAL_VECTOR values[PUT_VECTORS];
        for (int v = 0; v < PUT_VECTORS; v++) values[v] = OF_REAL(load)(in + at + v * LANES(REAL));
        TYPED(put_pixels)(out + at, values);
    }
}
