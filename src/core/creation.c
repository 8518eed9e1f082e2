#include "src/core/creation.h"

const task_kind range_task = {.name = "range"}, uniform_task = {.name = "uniform"},
                normal_task = {.name = "normal"}, integers_task = {.name = "integers"};
