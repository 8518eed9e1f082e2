/* What the CPU's ways of sorting share. */
#ifndef CPU_SORT_SORTER_H
#define CPU_SORT_SORTER_H

#include "cpu/kernels/sort/kernels.h"
#include "cpu/parallel.h"
#include "src/core/sort.h"

/* The kernels and the rule for one type and direction. */
typedef struct sorter {
    const cpu_device *cpu;
    const key_kernels *keys;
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

/* Whether there are rows enough to keep the workers evenly busy with whole ones. */
bool rows_occupy_workers(int64_t rows, int workers);

fitness offer_counting_sort(const device *self, const task *work_item);
kiln_status run_counting_sort(device *self, const task *work_item);
fitness offer_sample_sort(const device *self, const task *work_item);
kiln_status run_sample_sort(device *self, const task *work_item);

#endif
