#include "src/core/custom.h"

const task_kind custom_task = {.name = "custom"};
