/* Folds of short sliding windows. */
#ifndef SRC_CORE_WINDOW_H
#define SRC_CORE_WINDOW_H

#include "src/core/task.h"

/* Its time grows with the window, and about here two scans become as fast. */
enum { LONGEST_DIRECT_WINDOW = 64 };

/* inputs[0] is rows x n, contiguous along its rows, and outputs[0] is rows x (n - window + 1),
 * packed. Both have one real type, which is not f16. The window is at least 2. */
extern const task_kind window_task;

typedef struct window_parameters {
    op_id combine;
    op_id before; /* a map of one operand that keeps the type and is applied first, or OP_cast */
    int window;
} window_parameters;

#endif
