/* What the ops that look samples up in a sorted table share. */
#ifndef SRC_OPS_INDEXING_TABLES_H
#define SRC_OPS_INDEXING_TABLES_H

#include "src/core/search.h"
#include "src/ops/indexing/selection.h"

kiln_status require_ordered(const array_view *array);

/* Checks samples and a table, and makes them what the tasks of src/core/search.h take. */
kiln_status prepare_lookup(call *self, array_view *samples, array_view *table);

/* Of prepared operands. */
work lookup_work(const array_view *samples, const array_view *table, int64_t result_bytes);

#endif
