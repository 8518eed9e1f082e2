/* Statistics of short sliding windows. */
#ifndef SRC_CORE_WINDOW_H
#define SRC_CORE_WINDOW_H

#include "src/core/task.h"

/* Its time grows with the window, and about here two scans become as fast. */
enum { LONGEST_DIRECT_WINDOW = 64 };

/* inputs[0] is slabs x n x width, with any strides, and outputs[0] is slabs x (n - window + 1) x
 * width, packed. Both have real types other than f16, and only a total may be of integers. The
 * window is at least 2. */
extern const task_kind window_task;

typedef enum statistic { TOTAL, MEAN, VARIANCE, DEVIATION } statistic;

typedef struct window_parameters {
    statistic statistic;
    op_id combine;
    op_id before; /* is applied first: a map of one operand that keeps the type, or OP_cast */
    int window;
    double divisor; /* of all but a total */
} window_parameters;

#endif
