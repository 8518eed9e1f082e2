#ifndef CPU_WARP_METHODS_H
#define CPU_WARP_METHODS_H

#include "cpu/image/tiles.h"
#include "cpu/kernels/warp/kernels.h"

kiln_status cpu_run_warp(device *self, const task *work_item);
kiln_status cpu_run_colour(device *self, const task *work_item);

#endif
