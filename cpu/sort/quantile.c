/* Quantiles by quickselect: the vector quicksort, of only the runs that hold the wanted places.
 * Short rows are sorted whole, many at a time. */
#include "cl/common/sort_quantile.h"
#include "cpu/sort/sorter.h"
#include <string.h>

typedef struct quantile_run {
    row_sort job;
    const task *task;
    element highest_number; /* as a key; used for floats alone */
    char *rooms;            /* two rows of keys for each worker */
} quantile_run;

static quantile_place place_in_row(const quantile_run *run, const char *keys) {
    const sorter *tools = &run->job.sorter;
    const sort_parameters *wanted = sort_of(run->task);
    int64_t length = run->job.length;
    int64_t numbers = tools->rule.infinity
                          ? tools->keys->count_up_to(keys, length, &run->highest_number)
                          : length;
    return place_quantile(wanted->fraction, length, numbers, wanted->skips_nan);
}

static void select_rows(void *context, int64_t begin, int64_t end, int worker) {
    const quantile_run *run = context;
    const row_sort *job = &run->job;
    const sorter *tools = &job->sorter;
    int64_t size = tools->keys->key_bytes, length = job->length;
    char *keys = run->rooms + 2 * worker * length * size;
    char *above = operand_address(&run->task->outputs[1]);
    i64 *weights = operand_address(&run->task->outputs[2]);
    for (int64_t row = begin; row < end; row++) {
        encode_rows(job, keys, row, 1);
        quantile_place place = place_in_row(run, keys);
        tools->keys->sort_places(keys, keys + length * size, length, place.below, place.above + 1);
        int64_t at = row * tools->value_bytes;
        tools->coding->decode(job->output + at, keys + place.below * size, 1, tools->rule);
        tools->coding->decode(above + at, keys + place.above * size, 1, tools->rule);
        weights[row] = place.weight;
    }
}

/* Leaves each row's two keys in `chosen`: those below, and then those above. */
INLINE void choose_keys(const quantile_run *run, char *chosen, const char *sorted, int64_t first,
                        int64_t rows, int64_t size) {
    const sorter *tools = &run->job.sorter;
    const sort_parameters *wanted = sort_of(run->task);
    int64_t length = run->job.length;
    i64 *weights = operand_address(&run->task->outputs[2]);
    const quantile_place usual = place_quantile(wanted->fraction, length, length, false);
    bool has_nan =
        tools->rule.infinity &&
        tools->keys->count_up_to(sorted, rows * length, &run->highest_number) < rows * length;
    for (int64_t i = 0; i < rows; i++, sorted += length * size) {
        quantile_place place = has_nan ? place_in_row(run, sorted) : usual;
        memcpy(chosen + i * size, sorted + place.below * size, size);
        memcpy(chosen + (rows + i) * size, sorted + place.above * size, size);
        weights[first + i] = place.weight;
    }
}

static void sort_short_rows(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const quantile_run *run = context;
    const row_sort *job = &run->job;
    const sorter *tools = &job->sorter;
    int64_t size = tools->keys->key_bytes;
    _Alignas(64) char keys[ROW_STAGE_BYTES + SHORT_ROWS_SLACK_BYTES], sorted[sizeof keys];
    for (int64_t first = begin, most = rows_in_stage(job); first < end; first += most) {
        int64_t rows = min64(most, end - first);
        encode_rows(job, keys, first, rows);
        tools->keys->sort_short_rows(sorted, keys, rows, job->length);
        if (size == sizeof(i16))
            choose_keys(run, keys, sorted, first, rows, sizeof(i16));
        else if (size == sizeof(i32))
            choose_keys(run, keys, sorted, first, rows, sizeof(i32));
        else
            choose_keys(run, keys, sorted, first, rows, sizeof(i64));
        for (int i = 0; i < 2; i++)
            tools->coding->decode((char *)operand_address(&run->task->outputs[i]) +
                                      first * tools->value_bytes,
                                  keys + i * rows * size, rows, tools->rule);
    }
}

kiln_status run_quantile(device *self, const task *work_item) {
    quantile_run run = {row_sort_create(self, work_item), work_item};
    const row_sort *job = &run.job;
    const sorter *tools = &job->sorter;
    element infinity;
    memcpy(&infinity, &tools->rule.infinity, sizeof tools->rule.infinity);
    tools->coding->encode(&run.highest_number, &infinity, 1, tools->rule);
    int workers = (int)min64(job->workers, job->rows);
    if (job->length > 1 && job->length <= tools->keys->longest_short_row &&
        job->rows >= tools->keys->lanes) {
        parallel_for(workers, job->rows, sort_short_rows, &run);
        return KILN_OK;
    }
    TRY(task_scratch(work_item, 2 * workers * job->length * tools->keys->key_bytes,
                     (void **)&run.rooms));
    parallel_for(workers, job->rows, select_rows, &run);
    return KILN_OK;
}
