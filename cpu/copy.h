/* The implementation of a map that has one input, one output and no instructions. */
#ifndef CPU_COPY_H
#define CPU_COPY_H

#include "cpu/device.h"

fitness offer_copy(const device *self, const task *work_item);
kiln_status run_copy(device *self, const task *work_item);

#endif
