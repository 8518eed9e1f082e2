/* The tasks that search and count. */
#ifndef SRC_CORE_SEARCH_H
#define SRC_CORE_SEARCH_H

#include "cl/common/extreme_key.h"
#include "src/core/task.h"

/* inputs[0] is outer x length x inner, and outputs[0] gets outer x inner positions along the middle
 * axis, by an extreme_rule. The input is contiguous along its last axis if inner > 1, and along the
 * middle one otherwise. */
extern const task_kind extreme_task;

extreme_rule extreme_rule_create(kiln_dtype dtype, bool smallest, bool skips_nan);

/* Operands of the rest are packed. A table is a vector of i32, i64, u64, f32 or f64. Samples have
 * any ordered type but f16, and are converted to the table's. */

/* From samples and a table to a result for each sample, by a search_mode. digitize_task checks the
 * table's order, and lets it descend. */
extern const task_kind search_task, digitize_task;

typedef enum search_mode { SEARCH_LEFT, SEARCH_RIGHT, SEARCH_MEMBER, SEARCH_BIN } search_mode;

/* From samples, a table of edges and perhaps weights to bins + 1 totals, the last of them for the
 * samples outside. Weights have the output's type: i64, f32 or f64. bincount_task has no table, and
 * its samples are the numbers of their bins. */
extern const task_kind histogram_task, bincount_task;

static inline const operand *histogram_weights(const task *self) {
    int position = self->kind == &histogram_task ? 2 : 1;
    return position < self->input_count ? &self->inputs[position] : NULL;
}

#endif
