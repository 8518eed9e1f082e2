/* Sorting rows: the list of methods, and the two in which each row belongs to one worker. */
#include "cpu/sort/sorter.h"

void encode_rows(const row_sort *self, char *keys, int64_t first, int64_t rows) {
    const sorter *tools = &self->sorter;
    int64_t together = self->input_pitch == self->output_pitch ? rows : 1;
    for (int64_t row = 0; row < rows; row += together)
        tools->coding->encode(keys + row * self->length * tools->keys->key_bytes,
                              self->input + (first + row) * self->input_pitch,
                              together * self->length, tools->rule);
}

/* Returns whichever stage holds the result. */
static char *sort_stage(const key_kernels *kernels, char *keys, char *spare, int64_t rows,
                        int64_t length) {
    if (length <= kernels->longest_short_row && 4 * rows >= kernels->lanes) {
        kernels->sort_short_rows(spare, keys, rows, length);
        return spare;
    }
    for (int64_t row = 0; row < rows; row++)
        kernels->sort(keys + row * length * kernels->key_bytes, spare, length);
    return keys;
}

int64_t rows_in_stage(const row_sort *self) {
    const key_kernels *kernels = self->sorter.keys;
    int64_t rows = ROW_STAGE_BYTES / (self->length * kernels->key_bytes);
    return rows > kernels->lanes ? rows - rows % kernels->lanes : rows;
}

static void sort_staged_rows(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const row_sort *self = context;
    const sorter *tools = &self->sorter;
    _Alignas(64) char stages[2][ROW_STAGE_BYTES + SHORT_ROWS_SLACK_BYTES];
    for (int64_t first = begin, most = rows_in_stage(self); first < end; first += most) {
        int64_t rows = min64(most, end - first);
        encode_rows(self, stages[0], first, rows);
        char *sorted = sort_stage(tools->keys, stages[0], stages[1], rows, self->length);
        char *target = self->output + first * self->output_pitch;
        char *values = self->streams ? stages[sorted == stages[0]] : target;
        tools->coding->decode(values, sorted, rows * self->length, tools->rule);
        if (self->streams) tools->cpu->moves->stream(target, values, rows * self->output_pitch);
    }
}

static fitness offer_staged(const device *self, const task *work_item) {
    (void)self;
    const operand *input = work_item->inputs;
    int64_t key_bytes = max64(dtype_size(input->dtype), sizeof(i16));
    return input->layout.shape[1] * key_bytes <= ROW_STAGE_BYTES ? PREFERRED : DECLINES;
}

static kiln_status run_staged(device *self, const task *work_item) {
    row_sort job = row_sort_create(self, work_item);
    parallel_for(job.workers, job.rows, sort_staged_rows, &job);
    return KILN_OK;
}

typedef struct quicksort_run {
    row_sort job;
    char *spares; /* a row for each worker */
} quicksort_run;

static void quicksort_rows(void *context, int64_t begin, int64_t end, int worker) {
    const quicksort_run *run = context;
    const row_sort *job = &run->job;
    const sorter *tools = &job->sorter;
    for (int64_t row = begin; row < end; row++) {
        char *target = job->output + row * job->output_pitch;
        encode_rows(job, target, row, 1);
        tools->keys->sort(target, run->spares + worker * job->output_pitch, job->length);
        tools->coding->decode(target, target, job->length, tools->rule);
    }
}

static fitness offer_quicksort(const device *self, const task *work_item) {
    (void)self;
    return dtype_size(work_item->inputs[0].dtype) > 1 ? PREFERRED : DECLINES;
}

static kiln_status run_quicksort(device *self, const task *work_item) {
    quicksort_run run = {row_sort_create(self, work_item), NULL};
    int workers = (int)min64(run.job.workers, run.job.rows);
    TRY(task_scratch(work_item, workers * run.job.output_pitch, (void **)&run.spares));
    parallel_for(workers, run.job.rows, quicksort_rows, &run);
    return KILN_OK;
}

const implementation cpu_sort_implementations[] = {
    {&sort_task, "counting", offer_counting_sort, run_counting_sort},
    {&sort_task, "words", offer_word_sort, run_stable_sort},
    {&sort_task, "staged", offer_staged, run_staged},
    {&sort_task, "sample", offer_sample_sort, run_sample_sort},
    {&sort_task, "quicksort", offer_quicksort, run_quicksort},
    {&segmented_sort_task, "words", offer_word_sort, run_stable_sort},
    {&segmented_sort_task, "segments", offer_segmented_sort, run_segmented_sort},
    {&pair_sort_task, "words", NULL, run_stable_sort},
    {&segmented_pair_sort_task, "words", NULL, run_stable_sort},
    {&top_k_task, "filter", NULL, run_top_k},
    {&quantile_task, "select", NULL, run_quantile},
    {&count_runs_task, "chunks", NULL, run_count_runs},
    {&list_runs_task, "chunks", NULL, run_list_runs},
    {&segmented_fold_task, "blocks", NULL, run_segmented_fold},
    {0},
};
