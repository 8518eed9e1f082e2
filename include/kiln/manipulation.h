/* Joining, repeating and rearranging arrays of any type. Pending elementwise operands are computed
 * straight into their place in the result. Errors of all: a bad axis; too large a result. */
#ifndef KILN_MANIPULATION_H
#define KILN_MANIPULATION_H

#include <kiln/image.h>

/* Joins arrays along an axis, or with KILN_ALL_AXES flattens each first. Types are promoted.
 * Errors: no arrays; shapes that differ on another axis; a 128-bit integer beside another type. */
KILN_API kiln_array kiln_concatenate(kiln_scope *scope, int count, const kiln_array *arrays,
                                     int axis);

/* Joins arrays of one shape along a new axis, which is `axis` of the result. Types and errors are
 * those of kiln_concatenate. */
KILN_API kiln_array kiln_stack(kiln_scope *scope, int count, const kiln_array *arrays, int axis);

/* Moves element i to i + shift, wrapping round, along an axis or each of a set of them. With
 * KILN_ALL_AXES it rolls the flattened array and restores the shape. */
KILN_API kiln_array kiln_roll(kiln_scope *scope, kiln_array array, int64_t shift, int axis);

/* Repeats the whole array repetitions[i] times along axis i. The shorter of the shape and the list
 * gets leading ones. Errors: a negative number. */
KILN_API kiln_array kiln_tile(kiln_scope *scope, kiln_array array, int count,
                              const int64_t *repetitions);

/* Repeats each element along an axis, or with KILN_ALL_AXES in the flattened array.
 * Errors: a negative number. */
KILN_API kiln_array kiln_repeat(kiln_scope *scope, kiln_array array, int64_t repeats, int axis);

/* a[i + 1] - a[i] along an axis, taken n times; for bool, whether they differ. The axis gets n
 * shorter, or empty. Errors: a negative n; 128-bit integers. */
KILN_API kiln_array kiln_diff(kiln_scope *scope, kiln_array array, int64_t n, int axis);

/* Widens the axes. `widths` holds a pair, before and after, for each axis, or one pair for all of
 * them, and `count` is its length. A border may be wider than the array. NumPy calls the borders
 * edge, constant, reflect, symmetric and wrap. Errors: another count; a negative width; extending
 * an empty axis with its own elements. */
KILN_API kiln_array kiln_pad(kiln_scope *scope, kiln_array array, int count, const int64_t *widths,
                             kiln_border border);

/* As kiln_pad, with `value` all around. Errors: also those of kiln_full. */
KILN_API kiln_array kiln_pad_constant(kiln_scope *scope, kiln_array array, int count,
                                      const int64_t *widths, double value);

/* The array with what kiln_slice would view set to `value`, which is broadcast and cast to the
 * array's type. If nothing else refers to the array by then, as after kiln_replace, the time
 * depends only on the slice. Errors: those of kiln_slice, kiln_broadcast_to and kiln_cast. */
KILN_API kiln_array kiln_slice_update(kiln_scope *scope, kiln_array array, kiln_array value,
                                      int axis, int64_t start, int64_t stop, int64_t step);

/* The same for a block, `value`, of the array's rank, whose first element goes to the index
 * `starts`. Errors: `count` is not the rank; a block that does not lie inside; those of kiln_cast.
 */
KILN_API kiln_array kiln_block_update(kiln_scope *scope, kiln_array array, kiln_array value,
                                      int count, const int64_t *starts);

#endif
