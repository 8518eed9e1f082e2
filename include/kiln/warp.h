/* Geometric warps and colour conversion. Images are as in kiln/image.h. */
#ifndef KILN_WARP_H
#define KILN_WARP_H

#include <kiln/image.h>

/* No position that a warp reads may be further than this from the input's first pixel. */
#define KILN_MAX_WARP_POSITION 1e9

/* Makes an image of height x width. The matrix maps the OUTPUT to the INPUT, as with OpenCV's
 * WARP_INVERSE_MAP: column x of row y is the input sampled at
 *     column m[0] x + m[1] y + m[2],  row m[3] x + m[4] y + m[5].
 * Pixel centres are at whole numbers. The entries are rounded to multiples of 2^-32, and positions
 * are exact from there on. Nearest rounds halves up. Linear reads 2 x 2 pixels and cubic 4 x 4,
 * each under the border rule, and any of them that is not finite spoils the result. A matrix of
 * whole numbers copies bits. Shrinking does not smooth. Errors: KILN_AREA; a negative size; an
 * empty image made non-empty; a NULL matrix; an entry or a position that is not finite or is beyond
 * KILN_MAX_WARP_POSITION. */
KILN_API kiln_array kiln_warp_affine(kiln_scope *scope, kiln_array image, const double *matrix,
                                     int64_t height, int64_t width, kiln_interpolation method,
                                     kiln_border border);

/* Turns an image anticlockwise about its centre, as seen with row 0 at the top. The result has the
 * input's size, or with `expand` the least that holds all of it. Sampling and errors are those of
 * kiln_warp_affine. */
KILN_API kiln_array kiln_rotate(kiln_scope *scope, kiln_array image, double degrees, bool expand,
                                kiln_interpolation method, kiln_border border);

/* Full scale is 255 in u8, 65535 in u16 and 1 in floats. */
typedef enum kiln_colour {
    KILN_RGB,
    KILN_BGR,
    KILN_RGBA,
    KILN_BGRA,
    KILN_GREY,  /* 0.299 R + 0.587 G + 0.114 B, in one channel */
    KILN_HSV,   /* a full turn of hue is 180 in u8, 36000 in u16 and 360 in floats */
    KILN_YCBCR, /* JPEG's: BT.601 at full range, with chroma centred on 128, 32768 or 0.5 */
    /* Camera formats: u8, BT.601 at video range, of even width, and only as sources. */
    KILN_NV12, /* 3H/2 x W: H rows of Y, then H/2 rows of Cb, Cr pairs; H is even */
    KILN_YUYV  /* H x W x 2: Y0, Cb, Y1, Cr */
} kiln_colour;

/* Converts a u8, u16 or float image. Alpha is kept, dropped, or added at full scale. Integers
 * saturate and floats do not. A grey result is H x W, or N x H x W x 1 for a batch.
 * Errors: another type; a shape that `from` does not have; a camera format as `to`. */
KILN_API kiln_array kiln_convert_colour(kiln_scope *scope, kiln_array image, kiln_colour from,
                                        kiln_colour to);

#endif
