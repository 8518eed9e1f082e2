#include "src/core/window.h"

const task_kind window_task = {.name = "window", .takes_any_data = true};
