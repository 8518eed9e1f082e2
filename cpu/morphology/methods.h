/* The rank filters' implementations. */
#ifndef CPU_MORPHOLOGY_METHODS_H
#define CPU_MORPHOLOGY_METHODS_H

#include "cpu/image/tiles.h"
#include "cpu/kernels/morphology/kernels.h"
#include "src/core/morphology.h"

kiln_status cpu_run_chords(device *self, const task *work_item);

fitness cpu_offer_median_network(const device *self, const task *work_item);
kiln_status cpu_run_median_network(device *self, const task *work_item);

fitness cpu_offer_median_histograms(const device *self, const task *work_item);
kiln_status cpu_run_median_histograms(device *self, const task *work_item);

#endif
