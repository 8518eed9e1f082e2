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

/* Reverses one axis, or with KILN_ALL_AXES every axis. */
KILN_API kiln_array kiln_flip(kiln_scope *scope, kiln_array array, int axis);

/* Repeats axes of size 1 and adds leading axes. Errors: a shape that it does not broadcast to. */
KILN_API kiln_array kiln_broadcast_to(kiln_scope *scope, kiln_array array, int rank,
                                      const int64_t *shape);

#endif
