/* The sorting tasks. */
#ifndef SRC_CORE_SORT_H
#define SRC_CORE_SORT_H

#include "src/core/task.h"

/* inputs[0] and outputs[0] are rows x length, with length >= 2. Input rows are contiguous and lie
 * at any stride. The output is packed. */
extern const task_kind sort_task;

typedef struct sort_parameters {
    bool descending;
} sort_parameters;

static inline const sort_parameters *sort_of(const task *self) { return self->parameters; }

#endif
