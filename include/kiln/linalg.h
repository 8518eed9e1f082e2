/* Linear algebra, batched over leading axes. */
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

#endif
