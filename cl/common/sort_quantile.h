/* Where a quantile lies among sorted keys, in fixed point, so that no device needs f64 for it. */
#ifndef CL_COMMON_SORT_QUANTILE_H
#define CL_COMMON_SORT_QUANTILE_H

#include "cl/common/types.h"

#define QUANTILE_BITS 62
#define QUANTILE_ONE ((i64)1 << QUANTILE_BITS)
#define F64_PRECISION 53

typedef struct quantile_place {
    i64 below, above, weight;
} quantile_place;

/* The first `numbers` of the `length` keys are not NaN. A place within the rounding error of an
 * f64 fraction from a key is on that key, as 0.3 of 11 keys is meant to be. */
STRUCT_INLINE quantile_place place_quantile(u64 fraction, i64 length, i64 numbers, bool skips_nan) {
    if (numbers == 0 || (numbers < length && !skips_nan))
        return (quantile_place){length - 1, length - 1, 0};
    u64 steps = (u64)(numbers - 1) << (64 - QUANTILE_BITS);
#ifdef __OPENCL_C_VERSION__
    i64 below = mul_hi(fraction, steps);
#else
    i64 below = (i64)((unsigned __int128)fraction * steps >> 64);
#endif
    i64 weight = (i64)(fraction * steps >> (64 - QUANTILE_BITS));
    i64 error = (below + 1) << (QUANTILE_BITS - F64_PRECISION);
    if (weight <= error) return (quantile_place){below, below, 0};
    if (QUANTILE_ONE - weight <= error) return (quantile_place){below + 1, below + 1, 0};
    return (quantile_place){below, below + 1, weight};
}

#endif
