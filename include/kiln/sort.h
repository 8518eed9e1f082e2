/* Sorting. */
#ifndef KILN_SORT_H
#define KILN_SORT_H

#include <kiln/types.h>

typedef enum kiln_order { KILN_ASCENDING, KILN_DESCENDING } kiln_order;

/* Sorts each line along `axis`; KILN_ALL_AXES sorts the flattened array. Takes bool and every
 * integer and float type. Ascending puts NaN of either sign last, and descending puts it first.
 * -0 and +0 are equal. Every value keeps its bits, zeros and NaNs included, and every backend gives
 * the same result. f64 needs no double precision on the device. Scratch memory is about one copy of
 * the input at most. Errors: a bad axis or order; complex input. */
KILN_API kiln_array kiln_sort(kiln_scope *scope, kiln_array array, int axis, kiln_order order);

#endif
