/* Image ops. An image is H x W, H x W x C or N x H x W x C, with any strides, of an integer type
 * of up to 64 bits or a float type. The result keeps the type: integers are rounded to nearest
 * (ties to even) and saturated. Arithmetic is f32 for f16, f32 and integers of up to 16 bits, and
 * f64 for the rest. Errors: another rank or type; H or W x C over KILN_MAX_IMAGE_SIDE. */
#ifndef KILN_IMAGE_H
#define KILN_IMAGE_H

#include <kiln/types.h>

#define KILN_MAX_IMAGE_SIDE (INT64_C(1) << 30)
/* The longest side of a filter's window. */
#define KILN_MAX_WINDOW 4095

/* What lies outside an image, shown to the left of a row `abcd`. */
typedef enum kiln_border {
    KILN_BORDER_EDGE,      /* aaa|abcd */
    KILN_BORDER_ZERO,      /* 000|abcd */
    KILN_BORDER_MIRROR,    /* dcb|abcd */
    KILN_BORDER_SYMMETRIC, /* cba|abcd */
    KILN_BORDER_WRAP       /* bcd|abcd */
} kiln_border;

typedef enum kiln_interpolation {
    KILN_LINEAR,
    KILN_NEAREST,
    KILN_CUBIC, /* Keys's kernel with a = -0.75, as in OpenCV and PyTorch; it can overshoot */
    KILN_AREA   /* the mean over the area that the output pixel covers */
} kiln_interpolation;

/* Where output pixel i lies in the input, with scale = input size / output size. */
typedef enum kiln_origin {
    KILN_ORIGIN_CENTRE, /* (i + 1/2) scale - 1/2; nearest takes floor((i + 1/2) scale) */
    KILN_ORIGIN_CORNER  /* i scale; nearest takes floor(i scale) */
} kiln_origin;

/* Resamples to height x width. Linear blends 2 x 2 neighbours and cubic 4 x 4, clamped at the
 * edges. Only area smooths when it shrinks, and it ignores the origin. Except in cubic, a neighbour
 * of weight 0 has no effect, even if it is not finite. The same size gives the same bits. Errors: a
 * negative size; an empty image made non-empty. */
KILN_API kiln_array kiln_resize(kiln_scope *scope, kiln_array image, int64_t height, int64_t width,
                                kiln_interpolation method, kiln_origin origin);

/* Filters each channel with a kh x kw matrix of real taps:
 *     convolve:  out[y, x] = sum of taps[i, j] image[y + kh/2 - i, x + kw/2 - j]
 *     correlate: out[y, x] = sum of taps[i, j] image[y - kh/2 + i, x - kw/2 + j]
 * Over 169 taps it may go by Fourier transforms, whose rounding errors are relative to the largest
 * pixel within several windows. A pixel that is not finite still affects only its own window.
 * Errors: taps that are empty, complex, not 2-D or larger than KILN_MAX_WINDOW. */
KILN_API kiln_array kiln_convolve(kiln_scope *scope, kiln_array image, kiln_array taps,
                                  kiln_border border);
KILN_API kiln_array kiln_correlate(kiln_scope *scope, kiln_array image, kiln_array taps,
                                   kiln_border border);

/* The exact bilateral filter: the mean over a square of side 2 radius + 1, weighted by
 * exp(-d^2 / (2 sigma_space^2) - v^2 / (2 sigma_range^2)), where d is the distance to the centre
 * pixel and v the Euclidean distance to its value over all channels. A weight under 2^-100 (2^-960
 * in f64) counts as 0. A value that is not finite gives NaN, in its channel, wherever the window
 * holds it, and weighted differences must sum without overflow.
 * Errors: a window beyond KILN_MAX_WINDOW; a negative radius; a sigma that is not positive. */
KILN_API kiln_array kiln_bilateral(kiln_scope *scope, kiln_array image, int radius,
                                   double sigma_space, double sigma_range, kiln_border border);

#endif
