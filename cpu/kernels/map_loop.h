/* Defines a map_kernel from an expression in a[i], b[i] and c[i]. */
#ifndef CPU_KERNELS_MAP_LOOP_H
#define CPU_KERNELS_MAP_LOOP_H

#include "cpu/kernels/fused.h"

#define MAP_LOOP(function, result_type, first_type, type, expression)                     \
    static void function(int64_t count, void *out, const void *first, const void *second, \
                         const void *third) {                                             \
        result_type *results = out;                                                       \
        const first_type *a = first;                                                      \
        const type *b = second, *c = third;                                               \
        (void)a, (void)b, (void)c;                                                        \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++) results[i] = expression;  \
    }

#endif
