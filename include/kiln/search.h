/* Searching, counting and histograms. Positions and counts are i64. No op here takes 128-bit
 * integers, and those that need an order take no complex numbers: both are KILN_ERROR_TYPE. Two
 * arrays are compared in their promoted type. */
#ifndef KILN_SEARCH_H
#define KILN_SEARCH_H

#include <kiln/types.h>

/* The position of the first smallest or largest element, or of the first NaN if there is one. -0
 * and +0 are equal. `axis` is one axis, KILN_AXES(...) or KILN_ALL_AXES, with or without
 * kiln_keepdims; over several, the position is row-major among those axes in x's order. f64 needs
 * no double precision on the device. Errors: a bad axis; an empty one. */
KILN_API kiln_array kiln_argmin(kiln_scope *scope, kiln_array x, int axis);
KILN_API kiln_array kiln_argmax(kiln_scope *scope, kiln_array x, int axis);

/* The same, but NaN is skipped. Where there is nothing else the position is -1. */
KILN_API kiln_array kiln_nanargmin(kiln_scope *scope, kiln_array x, int axis);
KILN_API kiln_array kiln_nanargmax(kiln_scope *scope, kiln_array x, int axis);

/* How many elements are not zero, over axes as above. NaN counts. */
KILN_API kiln_array kiln_count_nonzero(kiln_scope *scope, kiln_array x, int axis);

/* Where x is not zero, in row-major order. These compute x during the call, and wait for it.
 * kiln_nonzero gives [rank, count], a row for each array of NumPy's tuple; kiln_argwhere gives
 * [count, rank]; and kiln_flatnonzero gives [count] positions in the flattened array. */
KILN_API kiln_array kiln_nonzero(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_argwhere(kiln_scope *scope, kiln_array x);
KILN_API kiln_array kiln_flatnonzero(kiln_scope *scope, kiln_array x);

typedef enum kiln_search_side { KILN_SEARCH_LEFT, KILN_SEARCH_RIGHT } kiln_search_side;

/* For each of `values`, how many elements of `sorted` are less than it (left), or less or equal
 * (right). `sorted` is a vector in kiln_sort's ascending order, with NaN last. That is not checked:
 * any other order gives some number from 0 to its length. Errors: a bad side; not a vector. */
KILN_API kiln_array kiln_searchsorted(kiln_scope *scope, kiln_array sorted, kiln_array values,
                                      kiln_search_side side);

/* For each element, the i with edges[i - 1] <= x < edges[i]; or, if `right`, with
 * edges[i - 1] < x <= edges[i]. If the edges decrease, edges[i - 1] and edges[i] change places.
 * Errors: `edges` is not a vector; it has NaN or is not monotonic (KILN_ERROR_VALUE). */
KILN_API kiln_array kiln_digitize(kiln_scope *scope, kiln_array x, kiln_array edges, bool right);

/* Whether each element of x equals one of `members`, which has any shape. NaN equals nothing. */
KILN_API kiln_array kiln_isin(kiln_scope *scope, kiln_array x, kiln_array members);

/* In the ops below, `weights` is KILN_NO_ARRAY or has x's shape. With weights, a bin holds their
 * sum: i64 for integers and bool, else of their own type, and the same bits in every run on one
 * backend. */

/* Counts all of x in the bins between neighbouring `edges`. A bin includes its lower edge, and the
 * last includes both. NaN and values outside are left out. Errors: `edges` is not a vector of one
 * or more; it has NaN or decreases (KILN_ERROR_VALUE). */
KILN_API kiln_array kiln_histogram_edges(kiln_scope *scope, kiln_array x, kiln_array edges,
                                         kiln_array weights);

/* The same for `bins` equal bins from `low` to `high`. A limit that is NAN is x's minimum or
 * maximum, which the call computes and waits for. Equal limits are moved 0.5 apart each way. The
 * bins + 1 edges are f32 for f16 and f32 input, and f64 otherwise. Either pointer may be NULL.
 * Errors: bins < 1; low > high; a limit that is not finite; bins too narrow for the edges' type. */
KILN_API void kiln_histogram(kiln_scope *scope, kiln_array x, kiln_array weights, int64_t bins,
                             double low, double high, kiln_array *counts, kiln_array *edges);

/* How often each of 0, 1, 2... occurs in x, which is integer or bool and has any shape. The length
 * is x's maximum plus 1, or `minlength` if that is more; the call computes the maximum and waits.
 * Errors: a negative minlength; a negative element (KILN_ERROR_VALUE); a length past the limits. */
KILN_API kiln_array kiln_bincount(kiln_scope *scope, kiln_array x, kiln_array weights,
                                  int64_t minlength);

#endif
