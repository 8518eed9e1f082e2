/* Launches cl/indexing/search.cl. */
#include "host/opencl/indexing/methods.h"

enum {
    MOST_COPIES = 32, /* one for each bank */
    SAMPLES_PER_ITEM = 16,
    MOST_GROUP_SAMPLES = INT32_MAX
};

typedef struct lookup {
    indexing_program code;
    const operand *samples;
    operand table; /* with no memory, for a bincount */
    int64_t count, length, local_counts;
    void *fault;
} lookup;

#define LOOKUP_ARGUMENTS(job)                                                                    \
    OPERAND_ARGUMENTS((job)->samples), ARGUMENT((job)->count), OPERAND_ARGUMENTS(&(job)->table), \
        ARGUMENT((job)->length), ARGUMENT((job)->fault)

static void lookup_init(lookup *self, device *target, const task *work_item) {
    bool has_table = work_item->kind != &bincount_task;
    self->samples = work_item->inputs;
    self->table = has_table ? work_item->inputs[1] : (operand){.dtype = KILN_I64};
    self->count = layout_count(&self->samples->layout);
    self->length = (has_table ? &self->table : work_item->outputs)->layout.shape[0];
    self->local_counts =
        min64(as_opencl(target)->tuned[TUNED_histogram_counters],
              (int64_t)(as_opencl(target)->local_memory_bytes / 2 / sizeof(cl_uint)));
    self->fault = work_item->kind->fault ? work_item->fault : NULL;
    indexing_program_init(&self->code, target, "cl/indexing/search.cl", self->table.dtype);
    define_type(&self->code.definitions, "S", self->samples->dtype);
    define_integer(&self->code.definitions, "LOCAL_COUNTS", self->local_counts);
}

kiln_status opencl_run_search(device *self, const task *work_item) {
    search_mode mode = *(const search_mode *)work_item->parameters;
    lookup job;
    lookup_init(&job, self, work_item);
    return launch_items(&job.code, "search", job.count,
                        ARGUMENTS(LOOKUP_ARGUMENTS(&job), ARGUMENT_AS(cl_int, mode == SEARCH_RIGHT),
                                  ARGUMENT_AS(cl_int, mode == SEARCH_MEMBER),
                                  ARGUMENT(work_item->outputs[0].memory)));
}

static kiln_status count_bins(const lookup *job, const operand *output) {
    int64_t fitting = job->local_counts / job->length, group_size = job->code.group_size;
    int64_t copies = fitting ? power_of_two_below(min64(fitting, MOST_COPIES)) : 0;
    int64_t groups =
        min64(divide_up(job->count, group_size * SAMPLES_PER_ITEM), saturating_groups(&job->code));
    groups = max64(groups, divide_up(job->count, MOST_GROUP_SAMPLES));
    return launch_items(
        &job->code, "count_bins", groups * group_size,
        ARGUMENTS(LOOKUP_ARGUMENTS(job), ARGUMENT_AS(cl_int, copies), ARGUMENT(output->memory)));
}

static kiln_status add_weights(const lookup *job, device *self, const task *work_item,
                               const operand *weights) {
    operand bins = {.dtype = KILN_I64};
    TRY(task_scratch(work_item, job->count * sizeof(cl_long), &bins.memory));
    TRY(launch_items(&job->code, "list_bins", job->count,
                     ARGUMENTS(LOOKUP_ARGUMENTS(job), ARGUMENT(bins.memory))));
    picking picks = {{1, 1, job->length, {{job->count, {.index = 1, .dense = 1}}}},
                     {.dense = weights->layout.offset},
                     work_item->outputs,
                     &bins,
                     weights};
    return opencl_accumulate(self, work_item, &picks);
}

fitness opencl_offer_histogram(const device *self, const task *work_item) {
    (void)self;
    bool able = !histogram_weights(work_item) ||
                opencl_can_accumulate(work_item->outputs[0].layout.shape[0],
                                      layout_count(&work_item->inputs[0].layout));
    return able ? PREFERRED : DECLINES;
}

kiln_status opencl_run_histogram(device *self, const task *work_item) {
    const operand *weights = histogram_weights(work_item), *output = work_item->outputs;
    lookup job;
    lookup_init(&job, self, work_item);
    int64_t words = job.length * dtype_size(output->dtype) / (int64_t)sizeof(cl_uint);
    TRY(launch_items(&job.code, "clear", words,
                     ARGUMENTS(ARGUMENT(output->memory), ARGUMENT(words))));
    return weights ? add_weights(&job, self, work_item, weights) : count_bins(&job, output);
}
