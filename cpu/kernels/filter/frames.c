/* Joining two real frames into complex numbers, and parting them. */
#include "cpu/kernels/filter/kernels.h"

#define DEFINE_FRAME_KERNELS(type)                                                          \
    static void join_##type(int64_t count, void *numbers, const void *re, const void *im) { \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++) {                           \
            ((type *)numbers)[2 * i] = ((const type *)re)[i];                               \
            ((type *)numbers)[2 * i + 1] = ((const type *)im)[i];                           \
        }                                                                                   \
    }                                                                                       \
    static void split_##type(int64_t count, void *re, void *im, const void *numbers) {      \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++) {                           \
            ((type *)re)[i] = ((const type *)numbers)[2 * i];                               \
            ((type *)im)[i] = ((const type *)numbers)[2 * i + 1];                           \
        }                                                                                   \
    }
DEFINE_FRAME_KERNELS(f32)
DEFINE_FRAME_KERNELS(f64)

const frame_table ISA_SYMBOL(filter_frames) = {
    {[KILN_F32] = {join_f32, split_f32}, [KILN_F64] = {join_f64, split_f64}}};
