/* From random words to numbers. Element i takes word i of its stream, of 32 or 64 bits. */
#ifndef CL_COMMON_RANDOM_H
#define CL_COMMON_RANDOM_H

#include "cl/common/types.h"

typedef struct {
    u64 seed, stream;
    u64 low, span, threshold; /* of integers */
} random_draw;

/* Only signed 32-bit integers are converted, since every instruction set has that in vectors. */
INLINE f32 uniform_f32(u32 word) { return (f32)(i32)(word >> 8) * 0x1p-24F; }

/* Box and Muller: elements 2 i and 2 i + 1 are sqrt(-2 log(u)) times the cosine and the sine of an
 * angle. u is in (0, 1], which bounds them by 6.7 in f32 and 8.7 in f64. */
INLINE f32 normal_unit_f32(u32 word) { return ((f32)(i32)(word >> 1) + 0.5F) * 0x1p-31F; }
INLINE f32 normal_angle_f32(u32 word) { return (f32)(i32)word * 0x1.921fb6p-30F; }

#if HAS_FP64
INLINE f64 uniform_f64(u64 word) {
    return (f64)(i32)(word >> 38) * 0x1p-26 + (f64)(i32)(word >> 11 & 0x7ffffff) * 0x1p-53;
}
INLINE f64 normal_unit_f64(u64 word) { return uniform_f64(word) + 0x1p-54; }
INLINE f64 normal_angle_f64(u64 word) { return (uniform_f64(word) - 0.5) * 0x1.921fb54442d18p2; }
#endif

/* Lemire's method: an integer is the high half of word * span, and is unbiased if words are refused
 * whose low half is under 2^bits mod span, the threshold. A refused element tries the first word of
 * other blocks, which lie past those of any array. Up to NARROW_SPAN words have 32 bits, and then
 * under 1 in 256 is refused. */
enum { NARROW_SPAN = 1 << 24 };

INLINE bool is_refused_u32(const random_draw *draw, u32 word) {
    return word * (u32)draw->span < (u32)draw->threshold;
}
INLINE bool is_refused_u64(const random_draw *draw, u64 word) {
    return word * draw->span < draw->threshold;
}

INLINE u64 integer_from_u32(const random_draw *draw, u32 word) {
    return draw->low + (u32)((u64)word * (u32)draw->span >> 32);
}
INLINE u64 integer_from_u64(const random_draw *draw, u64 word) {
#ifdef __OPENCL_C_VERSION__
    return draw->low + mul_hi(word, draw->span);
#else
    return draw->low + (u64)((unsigned __int128)word * draw->span >> 64);
#endif
}

INLINE u64 retry_block(i64 index, u64 attempt) { return (u64)index | attempt << 48; }

#endif
