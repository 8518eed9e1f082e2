/* The caller's taps, for the matrix and the separable filters. */
#ifndef SRC_OPS_IMAGE_FILTERS_H
#define SRC_OPS_IMAGE_FILTERS_H

#include "src/graph/call.h"
#include <kiln/image.h>

/* Checks a vector or a matrix of taps, and brings it to the working type of `pixels`. */
kiln_status window_taps_prepare(call *self, array_view *taps, int rank, kiln_dtype pixels,
                                bool flipped);

/* The prepared tap that lies on the output pixel. */
static inline int window_anchor(int64_t size, bool flipped) { return (int)(size - flipped) / 2; }

#endif
