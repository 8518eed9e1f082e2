/* Loops that make a stretch of an array from a rule. */
#ifndef CPU_KERNELS_CREATION_KERNELS_H
#define CPU_KERNELS_CREATION_KERNELS_H

#include "cpu/kernels/fused.h"
#include "src/core/creation.h"

/* A stretch has at most LONGEST_STRETCH elements. It starts and ends on multiples of STRETCH_UNIT,
 * which is two vectors of Philox blocks at the widest. */
enum { LONGEST_STRETCH = 512, STRETCH_UNIT = 64 };

typedef struct generation {
    const void *parameters; /* the task's */
    kiln_dtype dtype;
    map_kernel log, cos, sin; /* for a float type */
} generation;

typedef void (*generation_kernel)(const generation *rule, int64_t first, int count, void *out);

typedef struct creation_kernels {
    generation_kernel range, uniform, normal, integers;
} creation_kernels;

ISA_DECLARE(creation_kernels, creation_table);

#endif
