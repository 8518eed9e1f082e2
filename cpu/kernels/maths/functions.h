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

#if VECTOR_BYTES == 32
#define IF_AVX2(...) __VA_ARGS__
#else
#define IF_AVX2(...)
#endif

#define EACH_DIRECT_FUNCTION(X) \
    X(exp2, 1) X(sinh, 1) X(cosh, 1) \
    X(sin, 1) X(cos, 1) X(tan, 1) X(asin, 1) X(acos, 1) X(atan, 1) X(atan2, 2) \
    X(hypot, 2) X(erf, 1) X(erfc, 1) X(tgamma, 1) \
    X(rem, 2) X(mod, 2) X(floor_divide, 2) X(nextafter, 2) EACH_MISSING_INSTRUCTION(X)

/* These are one chain of dependent instructions, too long for a processor to overlap with the next
 * vector's, so they run as two loops. */
#define EACH_STAGED_FUNCTION(X) \
    X(cbrt, 1) X(asinh, 1) X(acosh, 1) X(atanh, 1) X(pow, 2) X(lgamma, 1) X(logaddexp, 2) \
    X(sigmoid, 1) X(silu, 1) X(softplus, 1) X(gelu, 1) X(gelu_tanh, 1)

/* AVX2 has no instructions that split and scale floats, and its processors overlap less, so these
 * have loops of their own there: guarded (see DEFINE_GUARD), staged, or both. */
#define EACH_TUNED_FUNCTION(X) \
    X(exp, 1) X(expm1, 1) X(tanh, 1) X(log, 1) X(log2, 1) X(log10, 1) X(log1p, 1) IF_AVX2(X(rsqrt, 1))

#define EACH_VECTOR_FUNCTION(X) \
    EACH_DIRECT_FUNCTION(X) EACH_STAGED_FUNCTION(X) EACH_TUNED_FUNCTION(X)

/* Those for c64 and c128, as X(name, operands, op). */
#define EACH_COMPLEX_FUNCTION(X) \
    X(sqrt, 1, OP_sqrt) X(exp, 1, OP_exp) X(expm1, 1, OP_expm1) \
    X(log, 1, OP_log) X(log2, 1, OP_log2) X(log10, 1, OP_log10) X(log1p, 1, OP_log1p) \
    X(sin, 1, OP_sin) X(cos, 1, OP_cos) X(tan, 1, OP_tan) \
    X(sinh, 1, OP_sinh) X(cosh, 1, OP_cosh) X(tanh, 1, OP_tanh) \
    X(asin, 1, OP_asin) X(acos, 1, OP_acos) X(atan, 1, OP_atan) \
    X(asinh, 1, OP_asinh) X(acosh, 1, OP_acosh) X(atanh, 1, OP_atanh) \
    X(pow, 2, OP_complex_pow) X(sign, 1, OP_complex_sign) X(div, 2, OP_div) X(conj, 1, OP_conj) \
    X(mul, 2, OP_mul) X(square, 1, OP_square)
/* clang-format on */

/* MATHS_KERNEL(exp_, f32) is exp_f32_avx2, say. */
#define MATHS_KERNEL(prefix, type) JOIN(JOIN(prefix, type), JOIN(_, ISA))

typedef void map_function(int64_t count, void *out, const void *a, const void *b, const void *c);

#define DECLARE_REAL(name, ...) map_function MATHS_KERNEL(name##_, f32), MATHS_KERNEL(name##_, f64);
#define DECLARE_COMPLEX(name, ...) \
    map_function MATHS_KERNEL(name##_, c64), MATHS_KERNEL(name##_, c128);
EACH_VECTOR_FUNCTION(DECLARE_REAL)
EACH_COMPLEX_FUNCTION(DECLARE_COMPLEX)
#undef DECLARE_REAL
#undef DECLARE_COMPLEX

#endif
