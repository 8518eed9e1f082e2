/* Rank filters. Each takes an image as in image.h, or one of bool, and works on every channel
 * alone. Results are values of the image, so nothing is rounded and no type needs double precision.
 */
#ifndef KILN_MORPHOLOGY_H
#define KILN_MORPHOLOGY_H

#include <kiln/image.h>

/* The median of image[y - height/2 + i, x - width/2 + j] over a height x width window. Of an even
 * count it is the upper of the two middle values. The order is kiln_sort's, so NaN counts as larger
 * than infinity, and a result is NaN only where at least half of the window is.
 * Errors: a side under 1 or over KILN_MAX_WINDOW. */
KILN_API kiln_array kiln_median_filter(kiln_scope *scope, kiln_array image, int height, int width,
                                       kiln_border border);

/* Over the places where a kh x kw mask of any real type or bool is not zero:
 *     erode:  out[y, x] = the least of image[y - kh/2 + i, x - kw/2 + j]
 *     dilate: out[y, x] = the greatest of image[y + kh/2 - i, x + kw/2 - j]
 * Pixels outside the image are ignored. Where that leaves none, erode gives the type's highest
 * value (infinity, or true) and dilate its lowest. NaN propagates.
 * Errors: a mask that is empty, complex, not 2-D or larger than KILN_MAX_WINDOW. */
KILN_API kiln_array kiln_erode(kiln_scope *scope, kiln_array image, kiln_array mask);
KILN_API kiln_array kiln_dilate(kiln_scope *scope, kiln_array image, kiln_array mask);

/* Opening erodes and then dilates, which removes bright details that the mask does not fit into.
 * Closing dilates and then erodes, which fills dark ones. Errors: as kiln_erode. */
KILN_API kiln_array kiln_opening(kiln_scope *scope, kiln_array image, kiln_array mask);
KILN_API kiln_array kiln_closing(kiln_scope *scope, kiln_array image, kiln_array mask);

#endif
