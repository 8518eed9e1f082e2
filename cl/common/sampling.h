/* Where a resized image's pixels lie in its source, along one axis. Positions are fractions of
 * integers, so they are exact however long the axis is. */
#ifndef CL_COMMON_SAMPLING_H
#define CL_COMMON_SAMPLING_H

#include "cl/common/types.h"

/* Output i lies at (start + i (whole_step denominator + part_step)) / denominator - 1. */
typedef struct sampler {
    u32 start, whole_step, part_step, denominator;
    i32 source_size;
} sampler;

/* The position whole + part / denominator, which is over -1 and under the source's size. */
typedef struct sample {
    i32 whole;
    u32 part;
} sample;

/* Oclgrind cannot run a function that returns a structure and is always inlined. */
static inline sample sample_at(sampler axis, i32 index) {
    u64 parts = axis.start + (u64)index * axis.part_step;
    u32 carried = (u32)(parts / axis.denominator);
    sample result = {(i32)((u32)index * axis.whole_step + carried - 1),
                     (u32)parts - carried * axis.denominator};
    return result;
}

static inline sample sample_after(sampler axis, sample at) {
    u32 part = at.part + axis.part_step, carries = part >= axis.denominator;
    sample result = {(i32)((u32)at.whole + axis.whole_step + carries),
                     carries ? part - axis.denominator : part};
    return result;
}

/* The neighbours of a position, and the second's weight in parts of the denominator. They are the
 * same pixel where that weight is 0. */
INLINE i32 sample_first(sample at) { return at.whole < 0 ? 0 : at.whole; }
INLINE u32 sample_parts(sampler axis, sample at) {
    return at.whole < 0 || at.whole >= axis.source_size - 1 ? 0 : at.part;
}
INLINE i32 sample_second(sampler axis, sample at) {
    return sample_first(at) + (sample_parts(axis, at) != 0);
}

/* By area, an output pixel covers the source from its own position to the next one's. These give
 * the pixel after the last that it covers, and any pixel's weight in parts of the total. */
INLINE i32 area_end(sample next) { return next.whole + (next.part > 0); }
INLINE u32 area_parts(sampler axis, sample at, sample next, i32 pixel) {
    u32 until = pixel < next.whole ? axis.denominator : pixel == next.whole ? next.part : 0;
    return until - (pixel == at.whole ? at.part : 0);
}
INLINE u32 area_total(sampler axis) { return axis.whole_step * axis.denominator + axis.part_step; }

/* Under 1 after rounding too, so that the first neighbour keeps a weight. */
INLINE f32 sample_weight_f32(sampler axis, sample at) {
    f32 weight = (f32)sample_parts(axis, at) / (f32)axis.denominator;
    return weight < 1 ? weight : 0x1.fffffep-1F;
}
#if HAS_FP64
INLINE f64 sample_weight_f64(sampler axis, sample at) {
    return (f64)sample_parts(axis, at) / (f64)axis.denominator;
}
#endif

#endif
