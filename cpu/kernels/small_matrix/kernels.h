/* The small-matrix kernels of one type, with a matrix in each SIMD lane. */
#ifndef CPU_KERNELS_SMALL_MATRIX_KERNELS_H
#define CPU_KERNELS_SMALL_MATRIX_KERNELS_H

#include "cpu/isa.h"
#include "src/core/factor.h"

/* clang-format off */
#define EACH_DIRECT_TASK(X) \
    X(cholesky) X(solve) X(inv) X(lu_solve) X(triangular_solve) X(lu_factor) X(lu) X(det) X(qr)
/* clang-format on */
#define EACH_SMALL_TASK(X) EACH_DIRECT_TASK(X) X(eigh) X(svd)

#define NUMBER_SMALL_TASK(name) SMALL_##name,
typedef enum small_task { EACH_SMALL_TASK(NUMBER_SMALL_TASK) SMALL_TASK_COUNT } small_task;
#undef NUMBER_SMALL_TASK

enum { LARGEST_FIXED_SIDE = 4 };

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

ISA_DECLARE(small_kernels, small_kernels_f32);
ISA_DECLARE(small_kernels, small_kernels_f64);
ISA_DECLARE(small_kernels, small_kernels_c64);
ISA_DECLARE(small_kernels, small_kernels_c128);
ISA_DECLARE(fixed_kernels, fixed_kernels_f32);
ISA_DECLARE(fixed_kernels, fixed_kernels_f64);

#endif
