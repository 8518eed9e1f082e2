/* The maps that have a vector kernel for f32 and for f64, as X(name, operands). */
#ifndef CPU_KERNELS_MATHS_FUNCTIONS_H
#define CPU_KERNELS_MATHS_FUNCTIONS_H

#include "cpu/kernels/fused.h"
#include "cpu/kernels/simd.h"

/* clang-format off */
#if HAS_FUSED_MULTIPLY_ADD
#define EACH_MISSING_INSTRUCTION(X)
#else
#define EACH_MISSING_INSTRUCTION(X) X(floor, 1) X(ceil, 1) X(trunc, 1) X(round, 1) X(fma, 3)
#endif

#define EACH_DIRECT_FUNCTION(X) \
    X(exp, 1) X(exp2, 1) X(expm1, 1) X(sinh, 1) X(cosh, 1) X(tanh, 1) \
    X(log, 1) X(log2, 1) X(log10, 1) \
    X(sin, 1) X(cos, 1) X(tan, 1) X(asin, 1) X(acos, 1) X(atan, 1) X(atan2, 2) \
    X(hypot, 2) X(erf, 1) X(erfc, 1) X(tgamma, 1) \
    X(rem, 2) X(mod, 2) X(nextafter, 2) EACH_MISSING_INSTRUCTION(X)

/* These are one chain of dependent instructions, too long for a processor to overlap with the next
 * vector's, so they run as two loops. */
#define EACH_STAGED_FUNCTION(X) \
    X(log1p, 1) X(cbrt, 1) X(asinh, 1) X(acosh, 1) X(atanh, 1) X(pow, 2) X(lgamma, 1)

#define EACH_VECTOR_FUNCTION(X) EACH_DIRECT_FUNCTION(X) EACH_STAGED_FUNCTION(X)
/* clang-format on */

/* MATHS_KERNEL(exp_, f32) is exp_f32_avx2, say. */
#define MATHS_KERNEL(prefix, type) JOIN(JOIN(prefix, type), JOIN(_, ISA))

#define DECLARE_KERNELS(name, operands)                                                         \
    void MATHS_KERNEL(name##_, f32)(int64_t, void *, const void *, const void *, const void *); \
    void MATHS_KERNEL(name##_, f64)(int64_t, void *, const void *, const void *, const void *);
EACH_VECTOR_FUNCTION(DECLARE_KERNELS)
#undef DECLARE_KERNELS

#endif
