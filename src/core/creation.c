#include "src/core/creation.h"

const task_kind range_task = {.name = "range", .takes_any_data = true},
                uniform_task = {.name = "uniform", .takes_any_data = true},
                normal_task = {.name = "normal", .takes_any_data = true},
                integers_task = {.name = "integers"};
