#include "cpu/linalg/norm.h"

#include "cpu/kernels/linalg/norm.h"
#include "cpu/parallel.h"

typedef struct norm_job {
    const task *work_item;
    const norm_kernels *kernels;
    norm_rows rows;
} norm_job;

static void take_norms(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const norm_job *self = context;
    self->kernels->blocks(&self->rows, self->work_item->inputs[0].memory,
                          self->work_item->outputs[0].memory, begin, end);
}

kiln_status cpu_norm(device *base, const task *work_item) {
    const cpu_device *cpu = as_cpu(base);
    norm_job job = {work_item,
                    work_item->outputs[0].dtype == KILN_F32 ? ISA_PICK(cpu->isa, norm_f32)
                                                            : ISA_PICK(cpu->isa, norm_f64),
                    norm_rows_of_task(work_item)};
    parallel_for(parallel_workers(cpu, &work_item->work), job.rows.blocks, take_norms, &job);
    return KILN_OK;
}
