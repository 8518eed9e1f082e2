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

/* Whole taps over u8 pixels, whose sums fit in 16 bits: twice the lanes, and exact. */
typedef u8 short_mean;
typedef i16 short_sum;

INLINE vector_u16 multiply_add_u16(vector_u16 a, vector_u16 b, vector_u16 c) { return a * b + c; }

INLINE vector_u16 get_pixels_short_mean(const u8 *pixels) {
    u8 packed __attribute__((vector_size(VECTOR_BYTES / 2)));
    memcpy(&packed, pixels, sizeof packed);
#ifdef __AVX2__
    return (vector_u16)X86(cvtepu8_epi16)((half_vector)packed);
#else
    return __builtin_convertvector(packed, vector_u16);
#endif
}

INLINE vector_u16 get_pixels_short_sum(const i16 *pixels) { return load_u16(pixels); }

INLINE vector_u16 high_products(vector_u16 a, u16 b) {
#ifdef X86
    return (vector_u16)X86(mulhi_epu16)((whole_vector)a, (whole_vector)splat_u16(b));
#else
    for (int i = 0; i < LANES(u16); i++) a[i] = (u16)((u32)a[i] * b >> 16);
    return a;
#endif
}

/* The values are under 256. */
INLINE vector_u8 pack_bytes(vector_u16 first, vector_u16 second) {
#ifdef X86
    return (vector_u8)join_halves(X86(packus_epi16)((whole_vector)first, (whole_vector)second));
#else
    vector_u8 bytes;
    for (int i = 0; i < LANES(u16); i++)
        bytes[i] = (u8)first[i], bytes[i + LANES(u16)] = (u8)second[i];
    return bytes;
#endif
}

INLINE void put_means(u8 *pixels, const vector_u16 *sums, short_divisor by) {
    UNROLLED for (int v = 0; v < PUT_VECTORS; v += 2) {
        vector_u16 first = high_products(sums[v] + by.half, by.factor) >> by.shift;
        vector_u16 second = high_products(sums[v + 1] + by.half, by.factor) >> by.shift;
        store_u8(pixels + v * LANES(u16), pack_bytes(first, second));
    }
}

#undef REAL
#define REAL u16
#define T short_mean
#define PUT_SUMS(job, pixels, sums) put_means(pixels, sums, (job)->divisor)
#include "cpu/kernels/filter/taps_of_type.h"
#undef T
#define T short_sum
#define PUT_SUMS(job, pixels, sums) put_pixels_short_sum(pixels, sums)
INLINE void put_pixels_short_sum(i16 *pixels, const vector_u16 *sums) {
    UNROLLED for (int v = 0; v < PUT_VECTORS; v++) store_u16(pixels + v * LANES(u16), sums[v]);
}
#include "cpu/kernels/filter/taps_of_type.h"

#define ENTRY(type) [DTYPE_##type] = {down_##type, across_##type},
const tap_table ISA_SYMBOL(filter_taps) = {{EACH_REAL_TYPE(ENTRY)}};
const tap_table ISA_SYMBOL(filter_short_taps) = {{[KILN_U8] = {down_short_mean, across_short_mean},
                                                  [KILN_I16] = {down_short_sum, across_short_sum}}};
