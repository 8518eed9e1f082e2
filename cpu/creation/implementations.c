/* Ranges and random numbers, made a stretch at a time; and the list of ways to make arrays. */
#include "cpu/copy.h"
#include "cpu/kernels/creation/kernels.h"
#include "cpu/parallel.h"
#include "src/core/assembly.h"
#include <string.h>

typedef struct generation_run {
    generation rule;
    generation_kernel kernel;
    const move_kernels *moves;
    char *out;
    int64_t count;
} generation_run;

static void make_stretches(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const generation_run *run = context;
    int64_t size = dtype_size(run->rule.dtype);
    bool streams = cpu_should_stream(run->count * size);
    _Alignas(64) char buffer[LONGEST_STRETCH * sizeof(u64)];
    for (int64_t first = begin * LONGEST_STRETCH; first < end * LONGEST_STRETCH;
         first += LONGEST_STRETCH) {
        int64_t count = min64(run->count - first, LONGEST_STRETCH);
        char *target = run->out + first * size;
        bool direct = !streams && count % STRETCH_UNIT == 0;
        run->kernel(&run->rule, first, (int)round_up(count, STRETCH_UNIT),
                    direct ? target : buffer);
        if (streams)
            run->moves->stream(target, buffer, count * size);
        else if (!direct)
            memcpy(target, buffer, count * size);
    }
}

static kiln_status run_generation(device *self, const task *work_item) {
    const cpu_device *cpu = as_cpu(self);
    const creation_kernels *kernels = ISA_PICK(cpu->isa, creation_table);
    const operand *output = work_item->outputs;
    kiln_dtype dtype = output->dtype;
    generation_run run = {
        {work_item->parameters, dtype, cpu->maps[OP_log][dtype], cpu->maps[OP_cos][dtype],
         cpu->maps[OP_sin][dtype]},
        work_item->kind == &range_task     ? kernels->range
        : work_item->kind == &uniform_task ? kernels->uniform
        : work_item->kind == &normal_task  ? kernels->normal
                                           : kernels->integers,
        cpu->moves,
        operand_address(output),
        layout_count(&output->layout),
    };
    parallel_for(parallel_workers(cpu, &work_item->work), divide_up(run.count, LONGEST_STRETCH),
                 make_stretches, &run);
    return KILN_OK;
}

const implementation cpu_creation_implementations[] = {
    {&range_task, "stretches", NULL, run_generation},
    {&uniform_task, "stretches", NULL, run_generation},
    {&normal_task, "stretches", NULL, run_generation},
    {&integers_task, "stretches", NULL, run_generation},
    {&assembly_task, "parts", NULL, run_assembly},
    {0},
};
