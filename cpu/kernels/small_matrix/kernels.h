/* The small-matrix kernels of one type, with a matrix in each SIMD lane. */
#ifndef CPU_KERNELS_SMALL_MATRIX_KERNELS_H
#define CPU_KERNELS_SMALL_MATRIX_KERNELS_H

#include "cpu/isa.h"
#include "src/core/factor.h"

#define EACH_SMALL_TASK(X) \
    X(cholesky)            \
    X(solve) X(inv) X(lu_solve) X(triangular_solve) X(lu_factor) X(lu) X(det) X(qr) X(eigh) X(svd)

#define NUMBER_SMALL_TASK(name) SMALL_##name,
typedef enum small_task { EACH_SMALL_TASK(NUMBER_SMALL_TASK) SMALL_TASK_COUNT } small_task;
#undef NUMBER_SMALL_TASK

enum { SMALLEST_FIXED_SIDE = 2, LARGEST_FIXED_SIDE = 4 };

/* Does matrices [begin, end). No matrix's result depends on the others. */
typedef void (*small_kernel)(const factor_problem *job, int64_t begin, int64_t end);

typedef struct small_kernels {
    int lanes, ways; /* lanes * ways matrices are done together */
    small_kernel of_any_shape[SMALL_TASK_COUNT];
} small_kernels;

/* Unrolled for square matrices, without column pivoting; NULL where that would gain too little. */
typedef struct fixed_kernels {
    small_kernel of_side[LARGEST_FIXED_SIDE + 1][SMALL_TASK_COUNT];
} fixed_kernels;

#define DECLARE_SMALL_KERNELS(type)                   \
    ISA_DECLARE(small_kernels, small_kernels_##type); \
    ISA_DECLARE(fixed_kernels, fixed_kernels_##type)
DECLARE_SMALL_KERNELS(f32);
DECLARE_SMALL_KERNELS(f64);
DECLARE_SMALL_KERNELS(c64);
DECLARE_SMALL_KERNELS(c128);

#endif
