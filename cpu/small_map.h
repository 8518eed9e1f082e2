#ifndef CPU_SMALL_MAP_H
#define CPU_SMALL_MAP_H

#include "cpu/device.h"

fitness offer_small_map(const device *self, const task *work_item);
kiln_status run_small_map(device *self, const task *work_item);

#endif
