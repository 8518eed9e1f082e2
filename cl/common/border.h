/* What lies outside an image. */
#ifndef CL_COMMON_BORDER_H
#define CL_COMMON_BORDER_H

#include "cl/common/types.h"

/* The values of kiln_border, whose header OpenCL cannot read. */
enum { BORDER_EDGE, BORDER_ZERO, BORDER_MIRROR, BORDER_SYMMETRIC, BORDER_WRAP };

enum { READS_ZERO = -1 };

/* The index in [0, size) that any `position` reads, or READS_ZERO. `size` is at most 2^30. */
INLINE i32 border_index(i32 position, i32 size, i32 border) {
    if (position >= 0 && position < size) return position;
    if (border == BORDER_ZERO) return READS_ZERO;
    if (border == BORDER_EDGE || size == 1) return position < 0 ? 0 : size - 1;
    u32 before = position < 0, length = (u32)size;
    /* The distance from the nearer of positions -1 and 0. */
    u32 distance = (u32)(before ? -1 - position : position);
    if (border == BORDER_WRAP)
        return (i32)(before ? length - 1 - distance % length : distance % length);
    u32 skips_edge = border == BORDER_MIRROR, period = 2 * (length - skips_edge);
    u32 phase = (distance + (before & skips_edge)) % period;
    return (i32)(phase < length ? phase : period - 1 + skips_edge - phase);
}

/* The pixel that holds an element of an interleaved row. Both may lie before the row. */
INLINE i32 pixel_of(i64 index, i32 channels) {
    return (i32)((index < 0 ? index - (channels - 1) : index) / channels);
}

#endif
