/* Folds of short sliding windows. */
#ifndef CPU_SERIES_WINDOW_H
#define CPU_SERIES_WINDOW_H

#include "src/core/device.h"

kiln_status run_windows(device *self, const task *work_item);

#endif
