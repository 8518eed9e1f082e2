/* The part of an array that indices choose. It is described once, and then read or written. */
#ifndef SRC_OPS_INDEXING_SELECTION_H
#define SRC_OPS_INDEXING_SELECTION_H

#include "src/core/indexing.h"
#include "src/ops/compose.h"

typedef struct selection {
    array_view indices; /* broadcast to the selection's shape */
    pick_parameters rule;
    int64_t shift; /* of the array's offset; never needed for a packed array */
} selection;

/* Makes an array of any integer type packed, and i32 or i64. `wide` asks for i64. */
kiln_status require_indices(call *self, array_view *indices, bool wide, const char *role);

/* Flattens the array for KILN_ALL_AXES, and makes the axis a position. */
kiln_status resolve_or_flatten(call *self, array_view *array, int *axis);

/* These take a resolved axis, and describe what kiln_take, kiln_take_along_axis, kiln_gather_nd and
 * kiln_dynamic_slice read. */
kiln_status select_slices(call *self, const layout *array, array_view indices, int axis,
                          selection *result);
kiln_status select_along_axis(call *self, const layout *array, array_view indices, int axis,
                              selection *result);
kiln_status select_coordinates(call *self, const layout *array, array_view coordinates,
                               selection *result);
kiln_status select_window(call *self, const layout *array, array_view starts, int rank,
                          const int64_t *shape, selection *result);

/* Both replace `array` with their result. A selection to be written must have been made from a
 * packed layout of the array's elements. */
kiln_status selection_read(call *self, const selection *part, array_view *array);
kiln_status selection_write(call *self, const selection *part, array_view *array,
                            array_view values);

/* Converts values to a type and broadcasts them to a shape. */
kiln_status fit_values(call *self, array_view *values, kiln_dtype dtype, const layout *shape);

/* The estimate for a task that makes one pass. */
static inline work pass_work(int64_t count, int64_t bytes_each, int64_t operations_each) {
    return (work){.bytes = (double)count * (double)bytes_each,
                  .operations = (double)count * (double)operations_each,
                  .parallelism = (double)count,
                  .launches = 1};
}

#endif
