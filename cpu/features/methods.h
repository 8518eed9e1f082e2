/* The CPU's implementations of the detectors and of matching. */
#ifndef CPU_FEATURES_METHODS_H
#define CPU_FEATURES_METHODS_H

#include "cpu/device.h"
#include "src/core/features.h"

kiln_status cpu_run_fast(device *self, const task *work_item);
kiln_status cpu_run_orb(device *self, const task *work_item);
kiln_status cpu_run_match(device *target, const task *work_item);

#endif
