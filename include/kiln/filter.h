/* Linear filters. Those on images follow the rules at the top of image.h and share its errors. They
 * filter each channel apart, and round only the final result. A side of a window is at most
 * KILN_MAX_WINDOW. */
#ifndef KILN_FILTER_H
#define KILN_FILTER_H

#include <kiln/image.h>

/* As kiln_convolve and kiln_correlate with the taps vertical[i] horizontal[j], in kh + kw steps for
 * each pixel. Errors: taps that are empty, complex or not 1-D. */
KILN_API kiln_array kiln_convolve_separable(kiln_scope *scope, kiln_array image,
                                            kiln_array vertical, kiln_array horizontal,
                                            kiln_border border);
KILN_API kiln_array kiln_correlate_separable(kiln_scope *scope, kiln_array image,
                                             kiln_array vertical, kiln_array horizontal,
                                             kiln_border border);

/* Blurs with taps exp(-d^2 / (2 sigma^2)) over a square of side 2 radius + 1, scaled to sum to 1.
 * A radius of 0 stands for 4 sigma, rounded, as in SciPy. Taps beyond 12 sigma are left out, so a
 * sigma of 0 changes nothing. Errors: a negative radius; a sigma that is negative or not finite. */
KILN_API kiln_array kiln_gaussian_filter(kiln_scope *scope, kiln_array image, double sigma,
                                         int radius, kiln_border border);

/* The mean over a height x width window, which is placed as by kiln_correlate. The time for each
 * pixel does not grow with the window. Nothing is subtracted from a running total, so a huge pixel,
 * or one that is not finite, affects only its own windows. Errors: a side under 1. */
KILN_API kiln_array kiln_box_filter(kiln_scope *scope, kiln_array image, int height, int width,
                                    kiln_border border);

typedef enum kiln_direction { KILN_ALONG_Y, KILN_ALONG_X } kiln_direction;

/* The gradient towards higher y or x, not normalised, over a square of odd `size` from 3 to 31. At
 * size 3 it correlates with [-1, 0, 1] in that direction and [1, 2, 1] in the other, and each
 * larger size smooths both with [1, 2, 1] again. Gradients can be negative, so the result of an
 * integer image has another type: i16 for 8 bits at size 3 or 5, which holds it exactly, and
 * otherwise the float type of the arithmetic. Errors: another size or direction. */
KILN_API kiln_array kiln_sobel(kiln_scope *scope, kiln_array image, kiln_direction direction,
                               int size, kiln_border border);

/* Which results a line of n values and k taps gives. Values outside the line are 0. */
typedef enum kiln_extent {
    KILN_EXTENT_FULL, /* all n + k - 1 */
    KILN_EXTENT_SAME, /* n of those, from (k - 1) / 2 on */
    KILN_EXTENT_VALID /* the n - k + 1 whose taps all lie on the line */
} kiln_extent;

/* Filters each line along `axis` of an array of any rank with 1-D taps of any length, as
 * scipy.signal.convolve and correlate do. In full:
 *     convolve1d:  out[i] = sum of taps[j] array[i - j]
 *     correlate1d: out[i] = sum of conj(taps[j]) array[i + j - (k - 1)]
 * The result has the promoted type. If both are integers or bool it is i64, computed in f64, and
 * exact while the largest value times the sum of the taps' sizes is under 2^44.
 * Over 64 taps it may go by Fourier transforms. Rounding errors are then relative to the largest
 * value within 20 k places, and a value that is not finite may spoil all of those.
 * Errors: taps that are empty or not 1-D; an empty axis; a valid extent with k > n. */
KILN_API kiln_array kiln_convolve1d(kiln_scope *scope, kiln_array array, kiln_array taps, int axis,
                                    kiln_extent mode);
KILN_API kiln_array kiln_correlate1d(kiln_scope *scope, kiln_array array, kiln_array taps, int axis,
                                     kiln_extent mode);

#endif
