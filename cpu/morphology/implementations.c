#include "cpu/morphology/methods.h"

#include "cpu/parallel.h"

typedef struct ranking_run {
    const task *task;
    const ranking_table *kernels;
    median_plan plan;
    char *scratch;
    int64_t worker_bytes;
} ranking_run;

static void rank_tiles(void *context, int64_t begin, int64_t end, int worker) {
    const ranking_run *run = context;
    const operand *input = run->task->inputs;
    for (int64_t tile = begin; tile < end; tile++)
        run->kernels->by_size[__builtin_ctzll(dtype_size(input->dtype))](
            &run->plan, tile, input->memory, run->task->outputs[0].memory,
            run->scratch + worker * run->worker_bytes);
}

static kiln_status run_ranks(device *self, const task *work_item) {
    ranking_run run = {work_item, ISA_PICK(as_cpu(self)->isa, median_ranking),
                       median_plan_of(work_item, 1)};
    int workers = (int)min64(parallel_workers(as_cpu(self), &work_item->work), run.plan.tiles);
    run.worker_bytes =
        run.plan.room * (2 * (int64_t)sizeof(u32) + dtype_size(work_item->inputs[0].dtype)) +
        (workers > 1 ? WORKER_GAP : 0);
    TRY(task_scratch(work_item, workers * run.worker_bytes, (void **)&run.scratch));
    parallel_for(workers, run.plan.tiles, rank_tiles, &run);
    return KILN_OK;
}

const implementation cpu_morphology_implementations[] = {
    {&extreme_filter_task, "chords", NULL, cpu_run_chords},
    {&median_filter_task, "network", cpu_offer_median_network, cpu_run_median_network},
    {&median_filter_task, "histograms", cpu_offer_median_histograms, cpu_run_median_histograms},
    {&median_filter_task, "ranks", NULL, run_ranks},
    {0},
};
