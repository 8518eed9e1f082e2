/* The exact bilateral filter on planar rows, with a pixel in each lane. A result is its centre plus
 * the weighted mean of the differences from it, so a flat area keeps its value exactly. The power
 * of two in a weight is within 2 ulps, and its exponent within a few. */
#include "cpu/kernels/image/intrinsics.h"
#include "cpu/kernels/image/kernels.h"

/* (2^x - 1) / x on [0, 1], highest power first. The first is a minimax fit that gives 2^x to
 * 8.3e-8, and the second an interpolation at Chebyshev nodes that gives it to 3e-17. */
static const f32 power_series_f32[] = {0.0018671397F, 0.00901701F, 0.055799928F, 0.24016444F,
                                       0.6931513F};
static const f64 power_series_f64[] = {
    6.123092916826387e-10,  6.634445866251414e-09,  1.0236023803275179e-07, 1.3210583477765189e-06,
    1.5252998899728418e-05, 0.00015403521219107733, 0.001333355834393728,   0.009618129105151757,
    0.05550410866498067,    0.24022650695909673,    0.6931471805599453};

enum {
    MOST_VECTORS = 4,                      /* a block */
    CHAINS = VECTOR_REGISTERS > 16 ? 8 : 6 /* even; they hide the latency of the polynomial */
};

#define UNROLLED _Pragma("GCC unroll 16")
#define EACH_VECTOR UNROLLED for (int v = 0; v < vectors; v++)

/* Calls function(pitch, ..., x, channels) for each pixel, and returns. That vectorises where the
 * number of channels is a constant. */
#define EACH_PIXEL_OF(constant, function, ...)                  \
    if (channels == (constant)) {                               \
        _Pragma("omp simd") for (int64_t x = 0; x < count; x++) \
            function(pitch, __VA_ARGS__, x, constant);          \
        return;                                                 \
    }
#define EACH_PIXEL(form, function, ...)                                                   \
    const int64_t channels = (form).channels, pitch = (form).pitch, count = (form).count; \
    EACH_PIXEL_OF(1, function, __VA_ARGS__)                                               \
    EACH_PIXEL_OF(2, function, __VA_ARGS__)                                               \
    EACH_PIXEL_OF(3, function, __VA_ARGS__)                                               \
    EACH_PIXEL_OF(4, function, __VA_ARGS__)                                               \
    for (int64_t x = 0; x < count; x++) function(pitch, __VA_ARGS__, x, channels);

#define T f32
#include "cpu/kernels/image/bilateral_of_type.h"
#undef T
#define T f64
#include "cpu/kernels/image/bilateral_of_type.h"

const bilateral_table ISA_SYMBOL(image_bilateral) = {{
    [KILN_F32] = {MOST_VECTORS * LANES(f32), split_f32, weigh_f32, weigh_both_f32, finish_f32},
    [KILN_F64] = {MOST_VECTORS * LANES(f64), split_f64, weigh_f64, weigh_both_f64, finish_f64},
}};
