/* Counting sort for values of one or two bytes. Workers take whole rows where there are enough,
 * and otherwise count and then write parts of each row. */
#include "cpu/sort/sorter.h"

enum {
    BYTE_BINS = 256,
    /* Shorter rows fit the widest network, which is faster than visiting their bins. */
    SHORTEST_8_BIT_ROW = 513,
    /* The tables of shorter rows would also be larger than the rows. */
    SHORTEST_16_BIT_ROW = 6 << 16,
    LONGEST_PART = INT32_MAX
};

typedef struct counting_run {
    row_sort job;
    const counting_kernels *kernels;
    key_rule rule;
    int64_t bins, parts, part_length, row;
    /* One of each for each worker; or, where rows are shared, a histogram for each part. */
    uint32_t *histograms;
    int64_t *ends;
} counting_run;

void count_bytes(const sorter *tools, void *target, const void *source, int64_t count) {
    const counting_kernels *kernels = ISA_PICK(tools->cpu->isa, sort_counting_8);
    key_rule rule = key_rule_signed(tools->rule, 1); /* which undoes itself */
    if (count <= MOST_FEW_BYTES) {
        ISA_PICK(tools->cpu->isa, sort_few_bytes)->sort(target, source, count, rule);
        return;
    }
    uint32_t histogram[BYTE_BINS];
    int64_t ends[BYTE_BINS];
    kernels->count(histogram, source, count);
    kernels->accumulate(ends, histogram, 1, rule);
    kernels->expand(target, 0, count, ends, rule);
}

static void sort_whole_rows(void *context, int64_t begin, int64_t end, int worker) {
    const counting_run *run = context;
    const row_sort *job = &run->job;
    for (int64_t row = begin; row < end; row++) {
        const char *source = job->input + row * job->input_pitch;
        char *target = job->output + row * job->output_pitch;
        if (run->bins == BYTE_BINS) {
            count_bytes(&job->sorter, target, source, job->length);
            continue;
        }
        uint32_t *histogram = run->histograms + worker * run->bins;
        int64_t *ends = run->ends + worker * run->bins;
        run->kernels->count(histogram, source, job->length);
        run->kernels->accumulate(ends, histogram, 1, run->rule);
        run->kernels->expand(target, 0, job->length, ends, run->rule);
    }
}

static void count_parts(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const counting_run *run = context;
    const row_sort *job = &run->job;
    for (int64_t part = begin; part < end; part++) {
        int64_t first = part * run->part_length;
        run->kernels->count(run->histograms + part * run->bins,
                            job->input + run->row * job->input_pitch +
                                first * job->sorter.value_bytes,
                            min64(run->part_length, job->length - first));
    }
}

static void expand_range(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const counting_run *run = context;
    run->kernels->expand(run->job.output + run->row * run->job.output_pitch, begin, end, run->ends,
                         run->rule);
}

static kiln_status allocate_tables(counting_run *run, const task *work_item, int64_t histograms,
                                   int64_t ends) {
    TRY(task_scratch(work_item, histograms * run->bins * sizeof *run->histograms,
                     (void **)&run->histograms));
    return task_scratch(work_item, ends * run->bins * sizeof *run->ends, (void **)&run->ends);
}

static kiln_status share_each_row(counting_run *run, const task *work_item) {
    const row_sort *job = &run->job;
    run->part_length = min64(divide_up(job->length, run->parts), LONGEST_PART);
    run->parts = divide_up(job->length, run->part_length);
    TRY(allocate_tables(run, work_item, run->parts, 1));
    for (run->row = 0; run->row < job->rows; run->row++) {
        parallel_for(job->workers, run->parts, count_parts, run);
        run->kernels->accumulate(run->ends, run->histograms, run->parts, run->rule);
        parallel_for(job->workers, job->length, expand_range, run);
    }
    return KILN_OK;
}

fitness offer_counting_sort(const device *self, const task *work_item) {
    (void)self;
    int64_t bytes = dtype_size(work_item->inputs[0].dtype);
    if (bytes > 2) return DECLINES;
    int64_t shortest = bytes == 1 ? SHORTEST_8_BIT_ROW : SHORTEST_16_BIT_ROW;
    return work_item->inputs[0].layout.shape[1] >= shortest ? PREFERRED : ABLE;
}

kiln_status run_counting_sort(device *self, const task *work_item) {
    counting_run run = {.job = row_sort_create(self, work_item)};
    const row_sort *job = &run.job;
    int64_t bytes = job->sorter.value_bytes;
    run.kernels = bytes == 1 ? ISA_PICK(as_cpu(self)->isa, sort_counting_8)
                             : ISA_PICK(as_cpu(self)->isa, sort_counting_16);
    run.rule = key_rule_create(work_item->inputs[0].dtype, bytes, sort_of(work_item)->descending);
    run.bins = 1 << 8 * bytes;
    /* Histograms are added up serially, so a part has many more values than bins. */
    run.parts = clamp64(job->length / (8 * run.bins), 1, job->workers);
    bool shares = run.parts > job->rows ||
                  (run.parts == job->workers && !rows_occupy_workers(job->rows, job->workers));
    if (shares || job->length > LONGEST_PART) return share_each_row(&run, work_item);
    int workers = (int)min64(job->workers, job->rows);
    if (run.bins > BYTE_BINS) TRY(allocate_tables(&run, work_item, workers, workers));
    parallel_for(workers, job->rows, sort_whole_rows, &run);
    return KILN_OK;
}
