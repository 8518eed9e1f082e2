/* A warp's row is made in three passes over the first-level cache: the windows are located, copied
 * side by side, and blended. Only the last depends on the pixels' type. */
#include "cpu/kernels/simd.h"
#include "cpu/kernels/warp/kernels.h"

/* All ones where adding `low` to the fractions carries. */
INLINE vector_i32 carries(const u32 *lows, u32 low) {
    return (vector_i32)(load_u32(lows) ^ 0x80000000U) > (i32)(low ^ 0x7fffffffU);
}

static void locate(const warp_row *given, i32 *offsets) {
    const warp_row row = *given;
    for (int64_t i = 0; i < row.count; i += LANES(i32)) {
        vector_u32 across =
            (vector_u32)(carries(row.columns->lows[0] + i, row.lows[0]) & row.pixel_bytes);
        vector_u32 down =
            (vector_u32)(carries(row.columns->lows[1] + i, row.lows[1]) & (i32)row.columns->pitch);
        store_u32(offsets + i, load_u32(row.columns->offsets + i) + across + down);
    }
}

INLINE void pick_by(warp_taps target, int64_t planes, const char *source, const i32 *offsets,
                    int64_t count, int64_t bytes, int64_t moved) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        const char *window = source + offsets[i];
        for (int64_t plane = 0; plane < planes; plane++)
            memcpy(target.planes + plane * target.plane_bytes + i * bytes, window + plane * bytes,
                   moved);
    }
}

#define PICK(planes, bytes, moved) pick_by(target, planes, source, offsets, count, bytes, moved)
#define CASE_OF(size)                             \
    case size:                                    \
        planes == 4       ? PICK(4, bytes, size)  \
        : planes == 2     ? PICK(2, bytes, size)  \
        : bytes == (size) ? PICK(1, size, size)   \
                          : PICK(1, bytes, size); \
        break;

static void pick(warp_taps target, int64_t planes, const char *source, const i32 *offsets,
                 int64_t count, int64_t bytes, int64_t moved) {
    switch (moved) {
        CASE_OF(2) CASE_OF(4) CASE_OF(8) CASE_OF(16) CASE_OF(32) case 1 : PICK(1, 1, 1);
        break;
    default: PICK(planes, bytes, moved);
    }
}

#define TEMPLATE "cpu/kernels/warp/blend_of_type.h"
#define REAL_TYPES_ONLY
#include "src/core/each_type.h"

#define ENTRY(type) [DTYPE_##type] = blend_##type,
const warp_kernels ISA_SYMBOL(warp_table) = {locate, pick, {EACH_REAL_TYPE(ENTRY)}};
