/* The manipulation ops, for use inside a call. They check their arguments as the public ops do. */
#ifndef SRC_OPS_MANIPULATION_H
#define SRC_OPS_MANIPULATION_H

#include "src/ops/view.h"

/* The call must keep the sources alive. They are converted to `dtype`. `result` may be one of them.
 */
kiln_status build_assembly(call *self, const assembly *plan, kiln_dtype dtype, const layout *shape,
                           int count, const array_view *sources, array_view *result);

kiln_status build_concatenate(call *self, int count, const array_view *pieces, int axis,
                              array_view *result);

/* Along one resolved axis, repeats each element or else the whole axis. */
kiln_status build_repeat(call *self, array_view *array, int axis, int64_t times, bool each_element);

/* An array of the shape of `around`, with its values except where `value` lies,
 * from the index `starts` on. Each element is written once. `result` may be either operand. */
kiln_status build_inset(call *self, kiln_dtype dtype, const array_view *around,
                        const array_view *value, const int64_t *starts, array_view *result);

#endif
