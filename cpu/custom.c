/* Shares out a user's C function. */
#include "src/core/custom.h"

#include "cpu/parallel.h"

static void run_range(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const task *work_item = context;
    const void *inputs[KILN_MAX_KERNEL_INPUTS] = {0};
    for (int i = 0; i < work_item->input_count; i++)
        inputs[i] = operand_address(&work_item->inputs[i]);
    custom_of(work_item)->cpu(operand_address(work_item->outputs), inputs,
                              ((const custom_parameters *)work_item->parameters)->given, begin,
                              end);
}

static fitness offer(const device *self, const task *work_item) {
    (void)self;
    return custom_of(work_item)->cpu ? PREFERRED : DECLINES;
}

static kiln_status run(device *self, const task *work_item) {
    parallel_for(parallel_workers(as_cpu(self), &work_item->work),
                 layout_count(&work_item->outputs[0].layout), run_range, (void *)work_item);
    return KILN_OK;
}

const implementation cpu_custom_implementations[] = {{&custom_task, "function", offer, run}, {0}};
