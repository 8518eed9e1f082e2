/* Template: blends windows of pixels of type T, along their rows and then down. The error is within
 * 6 ulps of the largest pixel for linear, and 16 for cubic. */
#include "cpu/kernels/image/vectors_of_type.h"

#define BLEND(name) TYPED(blend_##name)
#define CHOOSE(condition, a, b) ((condition) ? (a) : (b))
#if HAS_FUSED_MULTIPLY_ADD
#define MULTIPLY_ADD JOIN(MATHS_, REAL)(fma)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif
#include "cl/common/blend.h"
#include "cl/common/cubic.h"

INLINE REAL TYPED(tap)(const pixel_run *run, int side, bool grey, int row, int column, int64_t i) {
    const T *plane =
        (const T *)(run->planes + (grey ? row : row * side + column) * run->plane_bytes);
    return TYPED(to_working)(plane[grey ? i * side + column : i]);
}
#define TAP(row, column) TYPED(tap)(run, side, grey, row, column, i)

INLINE T TYPED(blend_window)(const pixel_run *run, int side, bool grey, int64_t i, u32 low_x,
                             u32 low_y) {
    REAL x = JOIN(warp_fraction_, REAL)(low_x), y = JOIN(warp_fraction_, REAL)(low_y);
    if (side == 2)
        return TYPED(round_within)(BLEND(finite)(BLEND(finite)(TAP(0, 0), TAP(0, 1), x),
                                                 BLEND(finite)(TAP(1, 0), TAP(1, 1), x), y));
    REAL across[4], down[4];
    BLEND(cubic_weights)(across, x);
    BLEND(cubic_weights)(down, y);
#define ALONG(row) BLEND(cubic)(across, TAP(row, 0), TAP(row, 1), TAP(row, 2), TAP(row, 3))
    return TYPED(round_any)(BLEND(cubic)(down, ALONG(0), ALONG(1), ALONG(2), ALONG(3)));
}

INLINE void TYPED(blend_by)(pixel_run run, int side, bool grey, T *pixels) {
    const u32 *x = run.table->element_lows[0], *y = run.table->element_lows[1];
    const int64_t block = max64(LANES(T), LANES(u32)), count = run.count * run.table->channels;
    for (int64_t first = 0; first < count; first += block) {
#pragma omp simd
        for (int64_t i = 0; i < block; i++)
            pixels[first + i] =
                TYPED(blend_window)(&run, side, grey, first + i, x[first + i] + run.lows[0],
                                    y[first + i] + run.lows[1]);
    }
}

static void TYPED(blend)(const pixel_run *run, void *pixels) {
    const bool linear = run->table->side == 2;
    const bool in_place = blends_in_place(TRAIT(DTYPE));
    if (in_place && blend_in_place(run, TRAIT(DTYPE), pixels)) {
        for (int64_t i = 0; TRAIT(BITS) == 16 && i < run->count * run->table->channels;
             i += PUT_VECTORS * LANES(REAL))
            TYPED(put_pixels)
        ((T *)pixels + i, (const REAL_VECTOR *)((const REAL *)run->planes + i));
        return;
    }
    pick_windows(run);
    if (!in_place && run->table->channels == 1)
        linear ? TYPED(blend_by)(*run, 2, true, pixels) : TYPED(blend_by)(*run, 4, true, pixels);
    else
        linear ? TYPED(blend_by)(*run, 2, false, pixels) : TYPED(blend_by)(*run, 4, false, pixels);
}
