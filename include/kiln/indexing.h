/* Reading and writing by index, by mask and by count.
 *
 * Indices have any integer type, and negative ones count from the end. One that is out of range is
 * KILN_ERROR_VALUE when the result is computed, and the message gives its row-major position among
 * the indices. Arrays have any type, and elements keep their bits.
 *
 * The ops that write return a new array. Their `values` are converted to x's type, and broadcast to
 * the shape that the matching read would give. If nothing else refers to x by the time that the
 * result is computed, as in a loop with kiln_replace, x's memory is reused and the cost is that of
 * the values alone.
 *
 * KILN_ALL_AXES, as an axis, stands for the flattened array. Errors for all: a bad axis; indices
 * that are not integers; shapes that do not fit; a result of rank over KILN_MAX_RANK. */
#ifndef KILN_INDEXING_H
#define KILN_INDEXING_H

#include <kiln/types.h>

/* x[:, indices, :]: the axis is replaced by the axes of `indices`. */
KILN_API kiln_array kiln_take(kiln_scope *scope, kiln_array x, kiln_array indices, int axis);

/* x[:, indices, :] = values. Of equal indices, the last in row-major order wins. */
KILN_API kiln_array kiln_scatter(kiln_scope *scope, kiln_array x, kiln_array indices,
                                 kiln_array values, int axis);

/* As kiln_scatter, but every value is added, as by NumPy's add.at. The sums have x's type and
 * repeat bit for bit on one backend. Errors: bool or 128-bit x. */
KILN_API kiln_array kiln_scatter_add(kiln_scope *scope, kiln_array x, kiln_array indices,
                                     kiln_array values, int axis);

/* result[i, j, k] = x[i, indices[i, j, k], k]. The two have one rank, and their other axes
 * broadcast together. */
KILN_API kiln_array kiln_take_along_axis(kiln_scope *scope, kiln_array x, kiln_array indices,
                                         int axis);

/* x[i, indices[i, j, k], k] = values[i, j, k]. The other axes of `indices` broadcast to x's. Of
 * equal indices, the last wins. */
KILN_API kiln_array kiln_put_along_axis(kiln_scope *scope, kiln_array x, kiln_array indices,
                                        kiln_array values, int axis);

/* `coordinates` is [..., k], and each of its rows indexes the first k axes of x, where k is from 1
 * to x's rank. The result has the shape [...] followed by x's other axes. */
KILN_API kiln_array kiln_gather_nd(kiln_scope *scope, kiln_array x, kiln_array coordinates);

/* As kiln_scatter and kiln_scatter_add, at the places that kiln_gather_nd reads. */
KILN_API kiln_array kiln_scatter_nd(kiln_scope *scope, kiln_array x, kiln_array coordinates,
                                    kiln_array values);
KILN_API kiln_array kiln_scatter_add_nd(kiln_scope *scope, kiln_array x, kiln_array coordinates,
                                        kiln_array values);

/* The window of the given shape whose first corner is at `starts`, a vector with an index for each
 * axis of x. A window that does not fit is out of range: it is not clamped, as JAX's is. */
KILN_API kiln_array kiln_dynamic_slice(kiln_scope *scope, kiln_array x, kiln_array starts, int rank,
                                       const int64_t *shape);

/* x with such a window replaced by `update`, which has x's rank and gives the window's shape. */
KILN_API kiln_array kiln_dynamic_update_slice(kiln_scope *scope, kiln_array x, kiln_array update,
                                              kiln_array starts);

/* The shapes of the results below depend on data. So the mask, condition or counts are computed
 * during the call, which waits for them. */

/* x[mask]. The mask is bool, with the shape of x's first axes, and the result has one axis in their
 * place. */
KILN_API kiln_array kiln_masked_select(kiln_scope *scope, kiln_array x, kiln_array mask);

/* x[mask] = values. Values that are the same for every true element, such as a scalar, make this an
 * elementwise op, which fuses and does not wait. */
KILN_API kiln_array kiln_masked_assign(kiln_scope *scope, kiln_array x, kiln_array mask,
                                       kiln_array values);

/* The slices along `axis` where the vector `condition` is not zero. It may be shorter than the
 * axis, but not longer. */
KILN_API kiln_array kiln_compress(kiln_scope *scope, kiln_array condition, kiln_array x, int axis);

/* Slice i along `axis`, counts[i] times. `counts` is an integer vector that broadcasts to the axis.
 * Errors: a negative count (KILN_ERROR_VALUE); a result that is too large. */
KILN_API kiln_array kiln_repeat_each(kiln_scope *scope, kiln_array x, kiln_array counts, int axis);

#endif
