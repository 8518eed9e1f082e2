/* Tallies and expansions, a block of counts at a time. */
#include "cpu/indexing/methods.h"

enum { CACHED_BLOCKS = 16 }; /* their positions are still in a core's cache when they are divided */

typedef struct count_run {
    const task *task;
    const count_kernels *kernels;
    const char *counts;
    int64_t length, count_size;
} count_run;

static void for_blocks(device *self, const task *work_item, range_function body) {
    const operand *counts = work_item->inputs;
    isa level = as_cpu(self)->isa;
    count_run run = {work_item,
                     counts->dtype == KILN_BOOL ? ISA_PICK(level, mask_table)
                                                : ISA_PICK(level, count_table),
                     operand_address(counts), counts->layout.shape[0], dtype_size(counts->dtype)};
    parallel_for(parallel_workers(as_cpu(self), &work_item->work),
                 divide_up(run.length, TALLY_BLOCK), body, &run);
}

static void total_blocks(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const count_run *run = context;
    int64_t *totals = operand_address(run->task->outputs);
    for (int64_t block = begin; block < end; block++) {
        int64_t first = block * TALLY_BLOCK;
        int64_t total = run->kernels->total(run->counts + first * run->count_size,
                                            min64(TALLY_BLOCK, run->length - first));
        if (total < 0) fault_report(run->task->fault, first - 1 - total);
        totals[block + 1] = total;
    }
}

kiln_status cpu_run_tally(device *self, const task *work_item) {
    for_blocks(self, work_item, total_blocks);
    int64_t *totals = operand_address(work_item->outputs), total = totals[0] = 0;
    for (int64_t i = 1; i < work_item->outputs[0].layout.shape[0]; i++)
        totals[i] = total = min64(total + totals[i], TOO_MANY);
    return KILN_OK;
}

/* Leaves the remainders in `numbers`. A product finds the quotient while that is exact. */
static void divide_positions(int64_t *quotients, int64_t *numbers, int64_t count, u64 divisor,
                             u64 limit) {
    u64 inverse = UINT64_MAX / divisor + 1;
    bool multiplies = divisor > 1 && limit <= UINT64_MAX / divisor;
#pragma GCC unroll 2
    for (int64_t i = 0; i < count; i++) {
        u64 number = numbers[i];
        u64 quotient =
            multiplies ? (u64)((unsigned __int128)number * inverse >> 64) : number / divisor;
        quotients[i] = (int64_t)quotient;
        numbers[i] = (int64_t)(number - quotient * divisor);
    }
}

/* Flat positions go to the last row, and each axis passes what it leaves to the row before. */
static void expand_stretch(const count_run *run, int64_t begin, int64_t end) {
    const operand *output = run->task->outputs;
    const position_shape *space = run->task->parameters;
    const int64_t *totals = operand_address(&run->task->inputs[1]);
    const void *values = run->task->input_count > 2 ? operand_address(&run->task->inputs[2]) : NULL;
    int64_t first = begin * TALLY_BLOCK, made = totals[end] - totals[begin];
    int64_t pitch = output->layout.shape[output->layout.rank - 1], size = dtype_size(output->dtype);
    char *out =
        (char *)operand_address(output) + ((space->rank - 1) * pitch + totals[begin]) * size;
    (values ? run->kernels->values[size_class(output->dtype)] : run->kernels->positions)(
        out, made, run->counts + first * run->count_size,
        min64(end * TALLY_BLOCK, run->length) - first, values, first);
    for (int64_t axis = space->rank - 1; axis > 0; axis--, out -= pitch * size)
        divide_positions((int64_t *)out - pitch, (int64_t *)out, made, space->sizes[axis],
                         run->length);
}

static void expand_blocks(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const count_run *run = context;
    bool divides = ((const position_shape *)run->task->parameters)->rank > 1;
    for (int64_t step = divides ? CACHED_BLOCKS : end; begin < end; begin += step)
        expand_stretch(run, begin, min64(begin + step, end));
}

kiln_status cpu_run_expand(device *self, const task *work_item) {
    for_blocks(self, work_item, expand_blocks);
    return KILN_OK;
}
