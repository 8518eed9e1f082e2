/* Products and norms, batched over leading axes. Operands promote as in kiln_mul. Integers keep
 * their type and wrap, a sum of bool is true if any term is, and f16 is summed in f32. 128-bit
 * integers are an error. */
#ifndef KILN_LINALG_H
#define KILN_LINALG_H

#include <kiln/types.h>

/* NumPy's matmul: [..., m, k] times [..., k, n] gives [..., m, n], and leading axes broadcast. A
 * vector is a row on the left and a column on the right. Transposed and pitched views, and a
 * pending kiln_conj, are used in place. Results repeat bit for bit on one backend, whatever the
 * number of threads, but their last bits may depend on the operands' strides. Errors: rank 0; sizes
 * that do not match; m, n or k over 2^31 - 1. */
KILN_API kiln_array kiln_matmul(kiln_scope *scope, kiln_array left, kiln_array right);

/* alpha matmul(left, right) + beta addend, in one pass. The addend broadcasts to the product's
 * shape, and may be KILN_NO_ARRAY. If beta is 0 its values are not read, so NaN there does no harm.
 * Errors: those of kiln_matmul; an addend that does not broadcast; for bool and integers, an alpha
 * or beta that is not a whole number up to 2^53. */
KILN_API kiln_array kiln_matmul_add(kiln_scope *scope, kiln_array left, kiln_array right,
                                    kiln_array addend, double alpha, double beta);

/* NumPy's dot: sums over the last axis of `left` and the second-last, or only, axis of `right`. The
 * result has the other axes of both. With a rank-0 operand it multiplies. Errors: as
 * kiln_tensordot. */
KILN_API kiln_array kiln_dot(kiln_scope *scope, kiln_array left, kiln_array right);

/* The sum of conj(left) right along `axis` of each; the other axes broadcast. Errors: a bad axis;
 * sizes that differ on it, or do not broadcast elsewhere. */
KILN_API kiln_array kiln_vecdot(kiln_scope *scope, kiln_array left, kiln_array right, int axis);

/* The m x n products of the m elements of `left` and the n of `right`, whatever their shapes. */
KILN_API kiln_array kiln_outer(kiln_scope *scope, kiln_array left, kiln_array right);

/* Sums over `count` pairs of axes. If both lists are NULL, they are the last of `left` and the
 * first of `right`. The result has the other axes of `left` and then those of `right`. Errors: a
 * bad or repeated axis; a pair whose sizes differ; a result of more than 8 axes. */
KILN_API kiln_array kiln_tensordot(kiln_scope *scope, kiln_array left, kiln_array right, int count,
                                   const int64_t *left_axes, const int64_t *right_axes);

/* NumPy's einsum, as in "bij,bjk->bik", "ii" or "...i,...i". Kiln chooses the order in which to
 * multiply the operands. Errors: malformed subscripts; ranks or sizes that do not fit them; more
 * than 64 operands or 4096 characters; a result or partial product of more than 8 axes. */
KILN_API kiln_array kiln_einsum(kiln_scope *scope, const char *text, int count,
                                const kiln_array *arrays);

/* Cross products of the vectors along `axis` of each operand and of the result; the other axes
 * broadcast. Errors: a bad axis, or one whose size is not 3; shapes that do not broadcast; bool. */
KILN_API kiln_array kiln_cross(kiln_scope *scope, kiln_array left, kiln_array right, int axis);

/* The sum of each matrix's diagonal: the main one if `offset` is 0, and above it if positive. The
 * type is kiln_sum's. Errors: fewer than two axes. */
KILN_API kiln_array kiln_trace(kiln_scope *scope, kiln_array array, int64_t offset);

/* By repeated squaring. An exponent of 0 gives identities, and a negative one powers of kiln_inv,
 * with its type and errors. Errors: matrices that are not square. */
KILN_API kiln_array kiln_matrix_power(kiln_scope *scope, kiln_array array, int64_t exponent);

/* (sum |x|^order)^(1 / order) over an axis, a set of them or KILN_ALL_AXES. An order of 0 counts
 * the non-zero elements, INFINITY gives the largest magnitude and -INFINITY the smallest. Very
 * large and very small values are scaled, so squaring them does no harm. The result is real; for
 * integers it is f32 up to 16 bits, else f64. Errors: a bad axis; a NaN order; an empty axis with a
 * negative order. */
KILN_API kiln_array kiln_vector_norm(kiln_scope *scope, kiln_array array, double order, int axis);

typedef enum kiln_norm_order {
    KILN_ORDER_FROBENIUS,     /* the Euclidean norm of the elements */
    KILN_ORDER_NUCLEAR,       /* the sum of the singular values */
    KILN_ORDER_ONE,           /* the largest sum of magnitudes in a column */
    KILN_ORDER_MINUS_ONE,     /* the smallest */
    KILN_ORDER_TWO,           /* the largest singular value */
    KILN_ORDER_MINUS_TWO,     /* the smallest */
    KILN_ORDER_INFINITY,      /* the largest sum of magnitudes in a row */
    KILN_ORDER_MINUS_INFINITY /* the smallest */
} kiln_norm_order;

/* A norm of each matrix, with the types of kiln_vector_norm. Errors: fewer than two axes; an
 * unknown order; the smallest of no values; for singular values, those of kiln_svdvals. */
KILN_API kiln_array kiln_matrix_norm(kiln_scope *scope, kiln_array array, kiln_norm_order order);

#endif
