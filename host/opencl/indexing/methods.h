/* The OpenCL ways to do the tasks of src/core/indexing.h and src/core/search.h. */
#ifndef HOST_OPENCL_INDEXING_METHODS_H
#define HOST_OPENCL_INDEXING_METHODS_H

#include "host/opencl/launch.h"
#include "src/core/indexing.h"
#include "src/core/search.h"

/* A file of cl/indexing/, with T and GROUP_SIZE defined. */
typedef struct indexing_program {
    opencl_device *target;
    const char *path;
    int64_t group_size; /* a power of two */
    definitions definitions;
} indexing_program;

void indexing_program_init(indexing_program *self, device *target, const char *path,
                           kiln_dtype dtype);

/* Launches at least `items` items, in whole groups. */
kiln_status launch_items(const indexing_program *self, const char *kernel, int64_t items, int count,
                         const kernel_argument *arguments);

/* How many groups keep the device busy. */
int64_t saturating_groups(const indexing_program *self);

fitness opencl_offer_scatter(const device *self, const task *work_item);
kiln_status opencl_run_picks(device *self, const task *work_item);
kiln_status opencl_run_locate(device *self, const task *work_item);
kiln_status opencl_run_tally(device *self, const task *work_item);
kiln_status opencl_run_expand(device *self, const task *work_item);
kiln_status opencl_run_extreme(device *self, const task *work_item);
kiln_status opencl_run_search(device *self, const task *work_item);
fitness opencl_offer_histogram(const device *self, const task *work_item);
kiln_status opencl_run_histogram(device *self, const task *work_item);

/* A scatter that adds, with the scratch memory and the fault of `owner`. */
kiln_status opencl_accumulate(device *self, const task *owner, const picking *picks);

/* Whether a sort key has room for that many targets and indices. */
bool opencl_can_accumulate(int64_t targets, int64_t indices);

#endif
