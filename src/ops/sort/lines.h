/* What the sorting ops share. Backends work on contiguous rows; lines along another axis are first
 * brought last by a fused copy. */
#ifndef SRC_OPS_SORT_LINES_H
#define SRC_OPS_SORT_LINES_H

#include "src/core/sort.h"
#include "src/ops/compose.h"
#include <kiln/sort.h>

kiln_status check_keys(const array_view *keys, kiln_order order);

/* Makes a non-empty array contiguous rows of `length`; with `packed`, at no other stride. */
kiln_status make_rows(call *self, array_view *array, int64_t length, bool packed);

/* Adds a sort_task, unless the rows are too short for one. */
kiln_status sort_rows(call *self, array_view *rows, kiln_order order);

/* Adds a pair sort of either kind. Without `wants_keys` it has one result. */
kiln_status sort_pairs(call *self, const task_kind *kind, int count, const array_view *operands,
                       kiln_order order, bool wants_keys, array_view *results);

/* Broadcasts values to their keys' shape. */
kiln_status match_values(array_view *values, const array_view *keys);

#endif
