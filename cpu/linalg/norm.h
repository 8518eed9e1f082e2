/* Euclidean norms on the CPU. */
#ifndef CPU_LINALG_NORM_H
#define CPU_LINALG_NORM_H

#include "cpu/device.h"
#include "src/core/norm.h"

kiln_status cpu_norm(device *base, const task *work_item);

#endif
