/* Reductions over one axis, which the result lacks, or over KILN_ALL_AXES. Elementwise ops and
 * views that feed them are fused into the same pass. Errors: a bad axis; 128-bit integers. */
#ifndef KILN_REDUCE_H
#define KILN_REDUCE_H

#include <kiln/types.h>

/* Bool and signed integers give i64 and unsigned ones u64, wrapping. Floats keep their type and
 * are combined in blocks. An empty axis gives 0 for the sum and 1 for the product. */
KILN_API kiln_array kiln_sum(kiln_scope *scope, kiln_array array, int axis);
KILN_API kiln_array kiln_prod(kiln_scope *scope, kiln_array array, int axis);

/* The type is kept and NaN propagates. Errors: an empty axis; complex input. */
KILN_API kiln_array kiln_min(kiln_scope *scope, kiln_array array, int axis);
KILN_API kiln_array kiln_max(kiln_scope *scope, kiln_array array, int axis);

#endif
