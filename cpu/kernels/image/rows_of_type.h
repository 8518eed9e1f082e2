/* Template: the row_kernels for pixels of type T. */
#include "cpu/kernels/image/pixel_of_type.h"

static void TYPED(widen)(int64_t count, void *working, const void *pixels) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        ((REAL *)working)[i] = TYPED(to_working)(((const T *)pixels)[i]);
}

static void TYPED(narrow)(int64_t count, void *pixels, const void *working) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        ((T *)pixels)[i] = TYPED(round_any)(((const REAL *)working)[i]);
}
