/* Scans, recurrences and rolling windows along one axis. Elementwise ops before them are fused into
 * their pass. Errors: a bad axis; 128-bit integers. */
#ifndef KILN_SERIES_H
#define KILN_SERIES_H

#include <kiln/types.h>

/* Running sums and products, with the types of kiln_sum. KILN_ALL_AXES scans the flattened array.
 */
KILN_API kiln_array kiln_cumsum(kiln_scope *scope, kiln_array array, int axis);
KILN_API kiln_array kiln_cumprod(kiln_scope *scope, kiln_array array, int axis);

/* The same, with NaN left out. */
KILN_API kiln_array kiln_nancumsum(kiln_scope *scope, kiln_array array, int axis);
KILN_API kiln_array kiln_nancumprod(kiln_scope *scope, kiln_array array, int axis);

/* Running extremes. The type is kept, and all that follows a NaN is NaN. Errors: complex input. */
KILN_API kiln_array kiln_cummin(kiln_scope *scope, kiln_array array, int axis);
KILN_API kiln_array kiln_cummax(kiln_scope *scope, kiln_array array, int axis);

/* h[t] = a[t] * h[t - 1] + b[t], rounded just as that loop would be. `initial` is h[-1], and
 * KILN_NO_ARRAY means 0. The three broadcast together and are promoted, integers to 64 bits. `axis`
 * is one of the result's, and `initial` must lack it or have size 1 there. Elementwise ops after
 * it, and a reduction along its axis, fuse too, so h is then never stored. */
KILN_API kiln_array kiln_recurrence(kiln_scope *scope, kiln_array a, kiln_array b,
                                    kiln_array initial, int axis);

/* One result for each full window, so n - window + 1 along the axis. A result and its rounding
 * error depend only on the values in its window, and long windows take no longer than middling
 * ones. Types and `correction` are as for the reductions. Errors: a window outside 1 to n; complex
 * input, except to the sum and the mean. */
KILN_API kiln_array kiln_rolling_sum(kiln_scope *scope, kiln_array array, int axis, int64_t window);
KILN_API kiln_array kiln_rolling_mean(kiln_scope *scope, kiln_array array, int axis,
                                      int64_t window);
KILN_API kiln_array kiln_rolling_min(kiln_scope *scope, kiln_array array, int axis, int64_t window);
KILN_API kiln_array kiln_rolling_max(kiln_scope *scope, kiln_array array, int axis, int64_t window);
KILN_API kiln_array kiln_rolling_var(kiln_scope *scope, kiln_array array, int axis, int64_t window,
                                     double correction);
KILN_API kiln_array kiln_rolling_std(kiln_scope *scope, kiln_array array, int axis, int64_t window,
                                     double correction);

#endif
