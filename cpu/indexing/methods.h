/* The CPU's ways to do the tasks of src/core/indexing.h and src/core/search.h. */
#ifndef CPU_INDEXING_METHODS_H
#define CPU_INDEXING_METHODS_H

#include "cpu/kernels/indexing/kernels.h"
#include "cpu/parallel.h"

kiln_status cpu_run_picks(device *self, const task *work_item);
kiln_status cpu_run_locate(device *self, const task *work_item);
kiln_status cpu_run_tally(device *self, const task *work_item);
kiln_status cpu_run_expand(device *self, const task *work_item);
kiln_status cpu_run_extreme(device *self, const task *work_item);
kiln_status cpu_run_search(device *self, const task *work_item);
kiln_status cpu_run_histogram(device *self, const task *work_item);

#endif
