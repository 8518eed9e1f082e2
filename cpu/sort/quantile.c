/* Quantiles by quickselect: the vector quicksort, of only the runs that hold the wanted places. */
#include "cl/common/sort_quantile.h"
#include "cpu/sort/sorter.h"

typedef struct quantile_run {
    row_sort job;
    const task *task;
    element highest_number; /* as a key; used for floats alone */
    char *rooms;            /* two rows of keys for each worker */
} quantile_run;

static void select_rows(void *context, int64_t begin, int64_t end, int worker) {
    const quantile_run *run = context;
    const row_sort *job = &run->job;
    const sorter *tools = &job->sorter;
    const sort_parameters *wanted = sort_of(run->task);
    int64_t size = tools->keys->key_bytes, length = job->length;
    char *keys = run->rooms + 2 * worker * length * size;
    char *above = operand_address(&run->task->outputs[1]);
    i64 *weights = operand_address(&run->task->outputs[2]);
    for (int64_t row = begin; row < end; row++) {
        tools->coding->encode(keys, job->input + row * job->input_pitch, length, tools->rule);
        int64_t numbers = tools->rule.infinity
                              ? tools->keys->count_up_to(keys, length, &run->highest_number)
                              : length;
        quantile_place place = place_quantile(wanted->fraction, length, numbers, wanted->skips_nan);
        tools->keys->sort_places(keys, keys + length * size, length, place.below, place.above + 1);
        int64_t at = row * tools->value_bytes;
        tools->coding->decode(job->output + at, keys + place.below * size, 1, tools->rule);
        tools->coding->decode(above + at, keys + place.above * size, 1, tools->rule);
        weights[row] = place.weight;
    }
}

kiln_status run_quantile(device *self, const task *work_item) {
    quantile_run run = {row_sort_create(self, work_item), work_item};
    const row_sort *job = &run.job;
    const sorter *tools = &job->sorter;
    element infinity;
    __builtin_memcpy(&infinity, &tools->rule.infinity, sizeof tools->rule.infinity);
    tools->coding->encode(&run.highest_number, &infinity, 1, tools->rule);
    int workers = (int)min64(job->workers, job->rows);
    TRY(task_scratch(work_item, 2 * workers * job->length * tools->keys->key_bytes,
                     (void **)&run.rooms));
    parallel_for(workers, job->rows, select_rows, &run);
    return KILN_OK;
}
