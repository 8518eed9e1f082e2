/* Evenly spaced numbers.
 *
 * A float is anchor + distance * step, where the distance counts elements from the anchor's. For
 * f32 the anchor is the element nearest to zero, so nothing cancels, and both numbers come in two
 * parts: the result is within 2 ulps of the f64 one, on a device that has no f64. */
#ifndef CL_COMMON_RANGE_H
#define CL_COMMON_RANGE_H

#include "cl/common/types.h"

/* The arithmetic wraps, and a narrower type takes the low bits. */
typedef struct {
    u64 first, step;
} integer_range;

INLINE u64 integer_range_value(const integer_range *range, i64 index) {
    return range->first + (u64)index * range->step;
}

/* The first and last elements are given, so that they are exact. */
#define DEFINE_RANGE(type)                                                     \
    typedef struct {                                                           \
        i64 anchor_index;                                                      \
        type anchor, anchor_low, step, step_low;                               \
        type first_distance, first, last_distance, last;                       \
    } range_##type;                                                            \
    INLINE type range_inner_##type(const range_##type *range, type distance) { \
        type low = distance * range->step_low + range->anchor_low;             \
        return range->anchor + MATHS_##type(fma)(distance, range->step, low);  \
    }                                                                          \
    INLINE type range_value_##type(const range_##type *range, type distance) { \
        type value = range_inner_##type(range, distance);                      \
        value = distance == range->last_distance ? range->last : value;        \
        return distance == range->first_distance ? range->first : value;       \
    }
DEFINE_RANGE(f32)
#if HAS_FP64
DEFINE_RANGE(f64)
#endif

#endif
