/* Sorting, order statistics, and work on segments.
 *
 * Keys are bool, or any integer or float type, 128-bit integers included. Ascending puts NaN of
 * either sign last, and descending puts it first. -0 and +0 are equal. Every value keeps its bits,
 * and every backend gives the same order. Sorting f64 needs no double precision on the device.
 * Any result pointer may be NULL. Errors of every op: a bad axis or order; complex keys. */
#ifndef KILN_SORT_H
#define KILN_SORT_H

#include <kiln/types.h>

typedef enum kiln_order { KILN_ASCENDING, KILN_DESCENDING } kiln_order;

/* Sorts each line along `axis`; KILN_ALL_AXES sorts the flattened array, here and in the next three
 * ops. Scratch memory is about one copy of the input at most. */
KILN_API kiln_array kiln_sort(kiln_scope *scope, kiln_array array, int axis, kiln_order order);

/* The i64 indices along `axis` that sort each line. It is stable in both directions: equal keys,
 * and NaNs among themselves, stay in their order. */
KILN_API kiln_array kiln_argsort(kiln_scope *scope, kiln_array array, int axis, kiln_order order);

/* Sorts the keys stably, and moves `values`, of any type, with them. Errors: values that do not
 * broadcast to the keys' shape. */
KILN_API void kiln_sort_by_key(kiln_scope *scope, kiln_array keys, kiln_array values, int axis,
                               kiln_order order, kiln_array *sorted_keys,
                               kiln_array *sorted_values);

/* The first `k` of each line's stable sort, and their i64 indices: KILN_DESCENDING gives the
 * largest. Errors: `k` is negative or more than the line's length. */
KILN_API void kiln_top_k(kiln_scope *scope, kiln_array array, int64_t k, int axis, kiln_order order,
                         kiln_array *values, kiln_array *indices);

/* The value at place q * (n - 1) among n sorted ones, interpolated linearly. `axis` is as for
 * kiln_sum. Floats keep their type; bool and integers give f32 up to 16 bits, and else f64. A NaN
 * among the values, or no values, gives NaN. Errors: `q` outside [0, 1]; 128-bit integers. */
KILN_API kiln_array kiln_quantile(kiln_scope *scope, kiln_array array, double q, int axis);
KILN_API kiln_array kiln_median(kiln_scope *scope, kiln_array array, int axis);

/* The same, of the values that are not NaN. */
KILN_API kiln_array kiln_nanquantile(kiln_scope *scope, kiln_array array, double q, int axis);
KILN_API kiln_array kiln_nanmedian(kiln_scope *scope, kiln_array array, int axis);

/* The distinct `values` of the flattened array, ascending, with all NaNs as one. The rest are i64:
 * the index where each first occurs; for each element, in the array's shape, its place in `values`;
 * and how often each occurs. Leaving out `indices` and `inverse` is faster. The results' length
 * depends on the data, so the array is computed and sorted at once. */
KILN_API void kiln_unique(kiln_scope *scope, kiln_array array, kiln_array *values,
                          kiln_array *indices, kiln_array *inverse, kiln_array *counts);
KILN_API kiln_array kiln_unique_values(kiln_scope *scope, kiln_array array);

/* Segment i of a vector is [offsets[i], offsets[i + 1]), so n segments take a vector of n + 1
 * offsets, of any integer type. Segments may be empty, and need not cover the vector. Errors: other
 * ranks; no offsets; and, when the result is computed, KILN_ERROR_VALUE for offsets that decrease
 * or leave the vector. */

/* Sorts each segment. Elements outside every segment are unchanged. */
KILN_API kiln_array kiln_segmented_sort(kiln_scope *scope, kiln_array keys, kiln_array offsets,
                                        kiln_order order);

/* As kiln_sort_by_key, in each segment. */
KILN_API void kiln_segmented_sort_by_key(kiln_scope *scope, kiln_array keys, kiln_array values,
                                         kiln_array offsets, kiln_order order,
                                         kiln_array *sorted_keys, kiln_array *sorted_values);

/* One result for each segment, with the types and rules of kiln_sum, prod, min and max. An empty
 * segment gives 0, 1, the type's highest value and its lowest; for floats, infinities. */
KILN_API kiln_array kiln_segmented_sum(kiln_scope *scope, kiln_array values, kiln_array offsets);
KILN_API kiln_array kiln_segmented_prod(kiln_scope *scope, kiln_array values, kiln_array offsets);
KILN_API kiln_array kiln_segmented_min(kiln_scope *scope, kiln_array values, kiln_array offsets);
KILN_API kiln_array kiln_segmented_max(kiln_scope *scope, kiln_array values, kiln_array offsets);

#endif
