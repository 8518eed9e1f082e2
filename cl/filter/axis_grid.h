/* The argument of a pass along one axis: from outer x length x inner, with a packed inner axis, to
 * a packed outer x results x inner. */
#ifndef CL_FILTER_AXIS_GRID_H
#define CL_FILTER_AXIS_GRID_H

#include "cl/common/types.h"

typedef struct axis_grid {
    i64 input_offset, outer_stride, step, output_offset;
    i64 outer, length, results, inner;
    i64 tiles_down; /* along a line */
    i32 border;     /* any but BORDER_ZERO needs a length of at most 2^30 */
    i32 items_across, items_down;
    i32 piece; /* the taps that local memory holds at once */
} axis_grid;

#endif
