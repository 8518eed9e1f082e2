/* Linear algebra, batched over leading axes. */
#ifndef KILN_LINALG_H
#define KILN_LINALG_H

#include <kiln/types.h>

/* NumPy's matmul: [..., m, k] times [..., k, n] gives [..., m, n], and leading axes broadcast. A
 * vector is a row on the left and a column on the right. Transposed and pitched views are used in
 * place. Results repeat bit for bit on one backend, whatever the number of threads, but their last
 * bits may depend on the operands' strides. Errors: rank 0; sizes that do not match; m, n or k over
 * 2^31 - 1; types that do not promote to f32 or f64. */
KILN_API kiln_array kiln_matmul(kiln_scope *scope, kiln_array left, kiln_array right);

#endif
