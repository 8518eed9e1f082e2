/* The layout changes behind the view ops, for use inside a call. Those that return a status check
 * their arguments as the public ops do. */
#ifndef SRC_OPS_VIEW_H
#define SRC_OPS_VIEW_H

#include "src/core/assembly.h"
#include "src/graph/call.h"

kiln_status view_check_matrix(const layout *view);
kiln_status view_slice(layout *view, int axis, int64_t start, int64_t stop, int64_t step);
kiln_status view_broadcast(layout *view, int rank, const int64_t *shape);
kiln_status view_expand(layout *view, int axis);
kiln_status view_diagonal(layout *view, int64_t k);

#endif
