/* Reordering the terms of a transform, by copying each axis in two parts. */
#ifndef SRC_OPS_FFT_HALVES_H
#define SRC_OPS_FFT_HALVES_H

#include "src/graph/call.h"

/* Where term k of n goes, modulo n: to k + n / 2, to k - n / 2, or to -k. */
typedef enum reordering { TO_CENTRE, FROM_CENTRE, NEGATE_INDEX } reordering;

/* As call_update, with the value reordered along each of the `axes`. */
kiln_status update_in_halves(call *self, array_view *array, layout part, array_view value,
                             unsigned axes, reordering order);

#endif
