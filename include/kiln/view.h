/* Views share their source's data and compute nothing. Negative axes count from the last. */
#ifndef KILN_VIEW_H
#define KILN_VIEW_H

#include <kiln/types.h>

/* As `start` or `stop` of a slice: the bound that Python's a[::step] leaves out. */
#define KILN_OPEN INT64_MIN

/* Python's a[start:stop:step] on one axis: negative bounds count from the end, and bounds are
 * clipped. Errors: a bad axis; a step of 0. */
KILN_API kiln_array kiln_slice(kiln_scope *scope, kiln_array array, int axis, int64_t start,
                               int64_t stop, int64_t step);

/* The same elements in row-major order under a new shape, in which one size may be -1. Copies
 * only where strides cannot express it. Errors: another number of elements. */
KILN_API kiln_array kiln_reshape(kiln_scope *scope, kiln_array array, int rank,
                                 const int64_t *shape);

/* Reverses the order of the axes. */
KILN_API kiln_array kiln_transpose(kiln_scope *scope, kiln_array array);

/* Swaps the last two axes. Errors: fewer than two axes. */
KILN_API kiln_array kiln_matrix_transpose(kiln_scope *scope, kiln_array array);

/* Axis i of the result is axis axes[i] of `array`. Errors: not each axis exactly once. */
KILN_API kiln_array kiln_permute_dims(kiln_scope *scope, kiln_array array, int count,
                                      const int64_t *axes);

/* Reverses one axis, a set from KILN_AXES, or with KILN_ALL_AXES every axis. */
KILN_API kiln_array kiln_flip(kiln_scope *scope, kiln_array array, int axis);

/* Repeats axes of size 1 and adds leading axes. Errors: a shape that it does not broadcast to. */
KILN_API kiln_array kiln_broadcast_to(kiln_scope *scope, kiln_array array, int rank,
                                      const int64_t *shape);

/* Python's a[index] on one axis, which the result lacks. A negative index counts from the end.
 * Errors: a bad axis; an index outside it. */
KILN_API kiln_array kiln_select(kiln_scope *scope, kiln_array array, int axis, int64_t index);

/* Adds an axis of size 1, which is `axis` of the result. Errors: a bad axis; rank KILN_MAX_RANK. */
KILN_API kiln_array kiln_expand_dims(kiln_scope *scope, kiln_array array, int axis);

/* Removes one axis or a set of them, or with KILN_ALL_AXES every axis of size 1.
 * Errors: a named axis of another size. */
KILN_API kiln_array kiln_squeeze(kiln_scope *scope, kiln_array array, int axis);

/* Moves one axis; the others keep their order. Errors: a bad axis. */
KILN_API kiln_array kiln_moveaxis(kiln_scope *scope, kiln_array array, int source, int destination);

/* Exchanges two axes. Errors: a bad axis. */
KILN_API kiln_array kiln_swapaxes(kiln_scope *scope, kiln_array array, int first, int second);

/* From [..., rows, columns] to [..., n]: the elements with column - row = k, if any.
 * Errors: fewer than two axes. */
KILN_API kiln_array kiln_diagonal(kiln_scope *scope, kiln_array array, int64_t k);

/* The whole windows along an axis that start `step` apart. That axis counts them, and a new last
 * axis runs through each. Errors: a bad axis; a window that is negative or longer than the axis; a
 * step under 1; rank KILN_MAX_RANK. */
KILN_API kiln_array kiln_sliding_window(kiln_scope *scope, kiln_array array, int axis,
                                        int64_t window, int64_t step);

/* The rest store `count` views in `results`. After an error they are all the zero handle. */

/* kiln_select for each index. Errors: a bad axis; `count` is not its size. */
KILN_API void kiln_unstack(kiln_scope *scope, kiln_array array, int axis, int count,
                           kiln_array *results);

/* Cuts an axis into consecutive pieces of the given sizes, or if `sizes` is NULL of equal size.
 * Errors: a bad axis; pieces that do not cover it exactly. */
KILN_API void kiln_split(kiln_scope *scope, kiln_array array, int axis, int count,
                         const int64_t *sizes, kiln_array *results);

/* Broadcasts the arrays to one shape. `results` may be `arrays`. Errors: shapes that conflict. */
KILN_API void kiln_broadcast_arrays(kiln_scope *scope, int count, const kiln_array *arrays,
                                    kiln_array *results);

#endif
