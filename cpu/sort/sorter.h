/* What the CPU's ways of sorting share. */
#ifndef CPU_SORT_SORTER_H
#define CPU_SORT_SORTER_H

#include "cpu/kernels/sort/segment_kernels.h"
#include "cpu/parallel.h"
#include "src/core/sort.h"

/* The kernels and the rule for one type and direction. */
typedef struct sorter {
    const cpu_device *cpu;
    const key_kernels *keys;
    const span_kernels *spans; /* NULL for 128-bit keys */
    const coding_kernels *coding;
    key_rule rule; /* gives signed keys */
    int64_t value_bytes;
} sorter;

sorter sorter_create(const cpu_device *cpu, kiln_dtype dtype, bool descending);

/* A sort task, unpacked. */
typedef struct row_sort {
    sorter sorter;
    const char *input;
    char *output;
    int64_t rows, length;
    int64_t input_pitch, output_pitch; /* in bytes */
    int workers;
    bool streams;
} row_sort;

row_sort row_sort_create(const device *cpu, const task *work_item);

void encode_rows(const row_sort *self, char *keys, int64_t first, int64_t rows);

/* Two stages lie on the stack and in the first-level cache. */
enum { ROW_STAGE_BYTES = 8 * KIB };

int64_t rows_in_stage(const row_sort *self);

/* Whether there are rows enough to keep the workers evenly busy with whole ones. */
bool rows_occupy_workers(int64_t rows, int workers);

/* Sorts fewer than 2^32 one-byte values on the calling thread. */
void count_bytes(const sorter *tools, void *target, const void *source, int64_t count);

fitness offer_counting_sort(const device *self, const task *work_item);
kiln_status run_counting_sort(device *self, const task *work_item);
fitness offer_sample_sort(const device *self, const task *work_item);
kiln_status run_sample_sort(device *self, const task *work_item);
/* An upper bound on its scratch for a row of so many bytes, besides a copy of the row. */
int64_t sample_sort_extra_bytes(int64_t row_bytes);

fitness offer_segmented_sort(const device *self, const task *work_item);
kiln_status run_segmented_sort(device *self, const task *work_item);
fitness offer_word_sort(const device *self, const task *work_item);
kiln_status run_stable_sort(device *self, const task *work_item);
kiln_status run_top_k(device *self, const task *work_item);
kiln_status run_quantile(device *self, const task *work_item);
kiln_status run_count_runs(device *self, const task *work_item);
kiln_status run_list_runs(device *self, const task *work_item);
kiln_status run_segmented_fold(device *self, const task *work_item);

#endif
