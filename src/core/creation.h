/* Tasks that make an array from a rule. They have no inputs, and outputs[0] is packed. */
#ifndef SRC_CORE_CREATION_H
#define SRC_CORE_CREATION_H

#include "cl/common/random.h"
#include "cl/common/range.h"
#include "src/core/task.h"

/* Of an integer type, f32 or f64. */
extern const task_kind range_task;

typedef union range_parameters {
    integer_range integers;
    range_f32 of_f32;
    range_f64 of_f64;
} range_parameters;

/* The parameters are a random_draw. The first two give f32 or f64, the last integers or bool. */
extern const task_kind uniform_task, normal_task, integers_task;

#endif
