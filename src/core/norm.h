/* The Euclidean norms of blocks of rows. */
#ifndef SRC_CORE_NORM_H
#define SRC_CORE_NORM_H

#include "cl/common/norm.h"
#include "src/core/task.h"

/* The input is rows x length, in f32, f64, c64 or c128, with contiguous rows. The output is rows x
 * blocks, real and packed: a norm for each NORM_BLOCK real numbers of a row. */
extern const task_kind norm_task;

norm_rows norm_rows_of_task(const task *work_item);

#endif
