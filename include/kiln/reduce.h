/* Reductions. `axis` is one axis, KILN_AXES(...) or KILN_ALL_AXES; the result lacks those axes
 * unless it is wrapped in kiln_keepdims. Elementwise ops and views that feed them are fused into
 * the same pass. Errors: a bad axis; 128-bit integers. */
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

/* Whether any element, or every one, is not zero. An empty axis gives false and true. */
KILN_API kiln_array kiln_any(kiln_scope *scope, kiln_array array, int axis);
KILN_API kiln_array kiln_all(kiln_scope *scope, kiln_array array, int axis);

/* Bool and integers give f64. An empty axis gives NaN. */
KILN_API kiln_array kiln_mean(kiln_scope *scope, kiln_array array, int axis);

/* The squared distances from the mean, summed and divided by max(n - correction, 0): a correction
 * of 1 gives the sample variance. The type is the mean's, or for complex input its parts'. */
KILN_API kiln_array kiln_var(kiln_scope *scope, kiln_array array, int axis, double correction);
KILN_API kiln_array kiln_std(kiln_scope *scope, kiln_array array, int axis, double correction);

/* As above, with NaN left out. If nothing else remains, the sum is 0, the product 1 and the rest
 * are NaN; so are the variances unless more than `correction` values remain. */
KILN_API kiln_array kiln_nansum(kiln_scope *scope, kiln_array array, int axis);
KILN_API kiln_array kiln_nanprod(kiln_scope *scope, kiln_array array, int axis);
KILN_API kiln_array kiln_nanmin(kiln_scope *scope, kiln_array array, int axis);
KILN_API kiln_array kiln_nanmax(kiln_scope *scope, kiln_array array, int axis);
KILN_API kiln_array kiln_nanmean(kiln_scope *scope, kiln_array array, int axis);
KILN_API kiln_array kiln_nanvar(kiln_scope *scope, kiln_array array, int axis, double correction);
KILN_API kiln_array kiln_nanstd(kiln_scope *scope, kiln_array array, int axis, double correction);

#endif
