/* Sums of taps down columns and across rows. Going down, each vector of pixels is converted once
 * for the DOWN_ROWS sums that it lies under. Each sum takes its n taps in a fixed order, so its
 * error is at most n / 2 ulps of the sum of the terms' sizes. */
#include "cpu/kernels/filter/kernels.h"
#include "cpu/kernels/image/intrinsics.h"

/* Eight sums in progress hide the latency of two multiply-add units. */
enum { DOWN_VECTORS = 2, ACROSS_VECTORS = 8 };

#define UNROLLED _Pragma("GCC unroll 16")

/* Going across, loads are not aligned, and cost more than the arithmetic. But taps `period` apart
 * read the same vectors, `shift` places on, so they go in pairs. */
typedef struct tap_pairs {
    int64_t period, shift;
} tap_pairs;

/* The shift is 1 or 3, which covers up to 4 channels. Otherwise no tap has a partner. */
INLINE tap_pairs pair_taps(const across_sums *job, int lanes) {
    const int twos = __builtin_ctzll(job->step | lanes);
    const int64_t shift = job->step >> twos;
    return (tap_pairs){shift == 1 || shift == 3 ? lanes >> twos : job->tap_count, shift};
}

#define TEMPLATE "cpu/kernels/filter/taps_of_type.h"
#define REAL_TYPES_ONLY
#include "src/core/each_type.h"

#define ENTRY(type) [DTYPE_##type] = {down_##type, across_##type},
const tap_table ISA_SYMBOL(filter_taps) = {{EACH_REAL_TYPE(ENTRY)}};
