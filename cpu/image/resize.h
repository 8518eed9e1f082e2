#ifndef CPU_IMAGE_RESIZE_H
#define CPU_IMAGE_RESIZE_H

#include "cpu/image/tiles.h"
#include "cpu/kernels/image/resample.h"

/* For every method but nearest. */
kiln_status cpu_run_resample(device *self, const task *work_item);

#endif
