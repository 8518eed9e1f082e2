/* Launches cl/sort/sorted.cl, for quantiles and for the runs of unique. */
#include "host/opencl/sort/sorter.h"

static void start_job(device_sort *job, device *target, const task *work_item) {
    device_sort_init(job, target, work_item, "cl/sort/sorted.cl",
                     fit_tile(as_opencl(target), 0, 1, 2 * sizeof(cl_uint)));
    define_integer(&job->definitions, "RUN_CHUNK", RUN_CHUNK);
}

kiln_status run_device_quantile(device *self, const task *work_item) {
    device_sort job;
    start_job(&job, self, work_item);
    TRY(device_sort_allocate_spare(&job));
    operand sorted = {job.spare.memory, work_item->inputs->dtype};
    layout_pack(&sorted.layout, KILN_SHAPE(job.rows, job.length));
    TRY(sort_as_step(self, work_item, work_item->inputs, &sorted, false, NULL));
    const operand *outputs = work_item->outputs;
    const sort_parameters *wanted = sort_of(work_item);
    return device_sort_launch(
        &job, "pick_quantiles", divide_up(job.rows, job.shape.group_size),
        ARGUMENTS(ARGUMENT(sorted.memory), ARGUMENT(job.rows), ARGUMENT(job.length),
                  ARGUMENT(job.rule), ARGUMENT(wanted->fraction),
                  ARGUMENT_AS(cl_int, wanted->skips_nan), OPERAND_ARGUMENTS(&outputs[0]),
                  OPERAND_ARGUMENTS(&outputs[1]), OPERAND_ARGUMENTS(&outputs[2])));
}

kiln_status run_device_count_runs(device *self, const task *work_item) {
    device_sort job;
    start_job(&job, self, work_item);
    int64_t chunks = divide_up(job.length, RUN_CHUNK);
    TRY(device_sort_launch(&job, "count_runs", chunks,
                           ARGUMENTS(OPERAND_ARGUMENTS(work_item->inputs), ARGUMENT(job.length),
                                     ARGUMENT(job.rule), OPERAND_ARGUMENTS(work_item->outputs))));
    return device_sort_launch(&job, "scan_runs", 1,
                              ARGUMENTS(OPERAND_ARGUMENTS(work_item->outputs), ARGUMENT(chunks)));
}

/* The last operand stands in for those that the task lacks. */
kiln_status run_device_list_runs(device *self, const task *work_item) {
    device_sort job;
    start_job(&job, self, work_item);
    const operand *inputs = work_item->inputs, *outputs = work_item->outputs;
    cl_int count = work_item->output_count;
    return device_sort_launch(&job, "list_runs", divide_up(job.length, RUN_CHUNK),
                              ARGUMENTS(OPERAND_ARGUMENTS(inputs), ARGUMENT(job.length),
                                        ARGUMENT(job.rule), OPERAND_ARGUMENTS(&inputs[1]),
                                        OPERAND_ARGUMENTS(&inputs[work_item->input_count - 1]),
                                        OPERAND_ARGUMENTS(&outputs[0]),
                                        OPERAND_ARGUMENTS(&outputs[1]),
                                        OPERAND_ARGUMENTS(&outputs[min64(2, count - 1)]),
                                        OPERAND_ARGUMENTS(&outputs[count - 1]), ARGUMENT(count)));
}
