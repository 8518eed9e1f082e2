/* Where a warped image's pixels lie in its source. Positions have 32 bits of fraction and are
 * exact, so every backend reads the same pixels. Their sums wrap. */
#ifndef CL_COMMON_WARP_MAP_H
#define CL_COMMON_WARP_MAP_H

#include "cl/common/types.h"

/* One coordinate of the first pixel in the window that an output pixel reads. */
typedef struct warp_axis {
    u64 across, down, start;
} warp_axis;

typedef struct warp_map {
    warp_axis x, y;
} warp_map;

INLINE u64 warp_position(warp_axis axis, i64 x, i64 y) {
    return axis.start + (u64)x * axis.across + (u64)y * axis.down;
}

INLINE i32 warp_whole(u64 position) { return (i32)(position >> 32); }

/* Of a position's low word. */
INLINE f32 warp_fraction_f32(u32 low) { return (f32)(i32)(low >> 8) * 0x1p-24F; }
#if HAS_FP64
INLINE f64 warp_fraction_f64(u32 low) { return (f64)(i32)(low ^ 0x80000000U) * 0x1p-32 + 0.5; }
#endif

#endif
