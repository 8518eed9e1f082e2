#include "src/core/sort.h"

const task_kind sort_task = {.name = "sort"};
