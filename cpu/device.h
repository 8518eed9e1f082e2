/* The CPU device, as its implementations see it. */
#ifndef CPU_DEVICE_H
#define CPU_DEVICE_H

#include "cpu/kernels/fused.h"
#include "src/core/device.h"

typedef struct cpu_device {
    device base;
    isa isa;
    int threads;
    device_model one_core;
    const move_kernels *moves;
    const fold_kernels *folds;
    map_kernel maps[MAP_COUNT][DTYPE_COUNT];
    map_kernel casts[DTYPE_COUNT][DTYPE_COUNT]; /* from, to */
} cpu_device;

static inline const cpu_device *as_cpu(const device *base) { return (const cpu_device *)base; }

/* An output this large would not stay in cache for its consumer, so it is written with streaming
 * stores, which save reading each line before overwriting it. */
static inline bool cpu_should_stream(int64_t output_bytes) { return output_bytes >= 12 * MIB; }

extern const implementation cpu_map_implementations[], cpu_fold_implementations[];
extern const implementation cpu_warp_implementations[];
extern const implementation cpu_filter_implementations[];
extern const implementation cpu_morphology_implementations[];
extern const implementation cpu_features_implementations[];
extern const implementation cpu_resize_implementations[];
extern const implementation cpu_correlate_implementations[], cpu_bilateral_implementations[];
extern const implementation cpu_sort_implementations[];
extern const implementation cpu_matmul_implementations[];
extern const implementation cpu_indexing_implementations[];
extern const implementation cpu_creation_implementations[];
extern const implementation cpu_series_implementations[];
extern const implementation cpu_small_matrix_implementations[];
extern const implementation cpu_factor_implementations[];
extern const implementation cpu_fft_implementations[], cpu_custom_implementations[];

#endif
