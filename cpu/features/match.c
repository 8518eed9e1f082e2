/* Matching on the CPU: threads share blocks of queries and pieces of the candidates. */
#include "cpu/features/methods.h"
#include "cpu/kernels/features/kernels.h"
#include "cpu/parallel.h"

enum {
    BLOCK_QUERIES = 64,  /* whole vectors of any width */
    PARTS_PER_WORKER = 8 /* so that they finish together */
};

typedef struct matching {
    const task *task;
    const match_kernels *kernels;
    match_plan plan;
    u32 *keys;
} matching;

/* Up to `most` rows of one side's list, from `first`. */
static descriptor_rows rows_of(const matching *self, int side, int64_t list, int64_t first,
                               int64_t most) {
    const descriptor_lists *lists = side ? &self->plan.candidates : &self->plan.queries;
    const u8 *bytes = self->task->inputs[side].memory;
    return (descriptor_rows){
        bytes + (lists->offset + list * lists->batch_stride + first * lists->pitch), lists->pitch,
        clamp64(rows_in_use(lists, match_counts(self->task, side), list) - first, 0, most)};
}

static void search_parts(void *context, int64_t begin, int64_t end, int worker) {
    const matching *self = context;
    const match_plan *plan = &self->plan;
    (void)worker;
    for (int64_t part = begin; part < end; part++) {
        int64_t query = part % plan->blocks * BLOCK_QUERIES, piece = part / plan->blocks,
                list = piece / plan->pieces;
        self->kernels->search(
            self->keys + (piece * plan->queries.rows + query) * 2,
            rows_of(self, 0, list, query, BLOCK_QUERIES),
            rows_of(self, 1, list, piece % plan->pieces * plan->piece_rows, plan->piece_rows),
            plan->words);
    }
}

kiln_status cpu_run_match(device *target, const task *work_item) {
    int workers = parallel_workers(as_cpu(target), &work_item->work);
    matching self = {
        work_item, ISA_PICK(as_cpu(target)->isa, features_match),
        match_plan_of(work_item, BLOCK_QUERIES, workers > 1 ? workers * PARTS_PER_WORKER : 1)};
    const match_plan *plan = &self.plan;
    TRY(task_scratch(work_item, match_key_bytes(plan), (void **)&self.keys));
    parallel_for(workers, plan->batch * plan->pieces * plan->blocks, search_parts, &self);
    i64 *indices = operand_address(&work_item->outputs[0]);
    i32 *distances = operand_address(&work_item->outputs[1]);
    for (int64_t list = 0; list < plan->batch; list++) {
        int64_t used = rows_in_use(&plan->queries, match_counts(work_item, 0), list);
        for (int64_t query = 0; query < plan->queries.rows; query++)
            merge_matches(plan, self.keys, list, query, query < used ? plan->pieces : 0, indices,
                          distances);
    }
    return KILN_OK;
}
