/* The leaf loop of Euclidean norms. */
#ifndef CPU_KERNELS_LINALG_NORM_H
#define CPU_KERNELS_LINALG_NORM_H

#include "cl/common/norm.h"
#include "cpu/isa.h"

typedef struct norm_kernels {
    /* Makes the norms of blocks [begin, end). */
    void (*blocks)(const norm_rows *rows, const void *input, void *output, int64_t begin,
                   int64_t end);
} norm_kernels;

ISA_DECLARE(norm_kernels, norm_f32);
ISA_DECLARE(norm_kernels, norm_f64);

#endif
