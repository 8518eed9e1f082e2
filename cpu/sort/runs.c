/* Counts and lists the runs of equal keys in a sorted row, a chunk at a time. */
#include "cpu/sort/ranker.h"
#include <string.h>

typedef struct run_scan {
    const task *task;
    ranker tools;
    int64_t length;
} run_scan;

/* Of a chunk. The kernel may write one place more than it counts. */
typedef struct run_starts {
    int64_t count;
    i64 places[RUN_CHUNK + 1];
} run_starts;

static void find_starts(const run_scan *self, int64_t chunk, run_starts *starts) {
    starts->count = self->tools.kernels->list_runs(
        starts->places, operand_address(self->task->inputs), chunk * RUN_CHUNK,
        min64((chunk + 1) * RUN_CHUNK, self->length), &self->tools.rule);
}

static int64_t scan_chunks(const device *cpu, const task *work_item, range_function body) {
    run_scan scan = {work_item, ranker_create(cpu, work_item), work_item->inputs->layout.shape[1]};
    int64_t chunks = divide_up(scan.length, RUN_CHUNK);
    parallel_for(parallel_workers(as_cpu(cpu), &work_item->work), chunks, body, &scan);
    return chunks;
}

static void count_chunks(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const run_scan *self = context;
    run_starts starts;
    for (int64_t chunk = begin; chunk < end; chunk++) {
        find_starts(self, chunk, &starts);
        ((i64 *)operand_address(self->task->outputs))[chunk] = starts.count;
    }
}

kiln_status run_count_runs(device *self, const task *work_item) {
    i64 *totals = operand_address(work_item->outputs);
    int64_t chunks = scan_chunks(self, work_item, count_chunks);
    for (int64_t i = 1; i < chunks; i++) totals[i] += totals[i - 1];
    return KILN_OK;
}

static void write_inverse(const run_scan *self, int64_t chunk, const run_starts *starts,
                          int64_t run) {
    const i64 *order = operand_address(&self->task->inputs[2]);
    i64 *inverse = operand_address(&self->task->outputs[3]);
    int64_t first = chunk * RUN_CHUNK, count = min64(RUN_CHUNK, self->length - first);
    u8 is_start[RUN_CHUNK] = {0};
    for (int64_t i = 0; i < starts->count; i++) is_start[starts->places[i] - first] = 1;
    run--;
    for (int64_t i = 0; i < count; i++) inverse[order[first + i]] = run += is_start[i];
}

static void list_chunks(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const run_scan *self = context;
    const operand *inputs = self->task->inputs, *outputs = self->task->outputs;
    const i64 *totals = operand_address(&inputs[1]);
    run_starts starts;
    for (int64_t chunk = begin; chunk < end; chunk++) {
        int64_t run = chunk > 0 ? totals[chunk - 1] : 0;
        find_starts(self, chunk, &starts);
        self->tools.kernels->gather(
            (char *)operand_address(outputs) + run * self->tools.value_bytes,
            operand_address(inputs), starts.places, starts.count, ALL_PLACE_BITS);
        memcpy((i64 *)operand_address(&outputs[1]) + run, starts.places,
               starts.count * sizeof(i64));
        if (self->task->output_count > 2)
            rank_kernels_for(self->tools.words.cpu, KILN_I64)
                ->gather((i64 *)operand_address(&outputs[2]) + run, operand_address(&inputs[2]),
                         starts.places, starts.count, ALL_PLACE_BITS);
        if (self->task->output_count > 3) write_inverse(self, chunk, &starts, run);
    }
}

kiln_status run_list_runs(device *self, const task *work_item) {
    const operand *starts = &work_item->outputs[1];
    ((i64 *)operand_address(starts))[starts->layout.shape[0] - 1] =
        work_item->inputs->layout.shape[1];
    scan_chunks(self, work_item, list_chunks);
    return KILN_OK;
}
