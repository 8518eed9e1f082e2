#include "src/core/sort.h"

#define BAD_OFFSETS "offsets decrease or leave the array at position"

const task_kind sort_task = {.name = "sort", .takes_any_data = true},
                pair_sort_task = {.name = "pair_sort", .takes_any_data = true},
                top_k_task = {.name = "top_k"}, quantile_task = {.name = "quantile"},
                count_runs_task = {.name = "count_runs"}, list_runs_task = {.name = "list_runs"},
                segmented_sort_task = {.name = "segmented_sort", .fault = BAD_OFFSETS},
                segmented_pair_sort_task = {.name = "segmented_sort_by_key", .fault = BAD_OFFSETS},
                segmented_fold_task = {.name = "segmented_reduction", .fault = BAD_OFFSETS};

enum {
    CACHED_LEVELS = 12, /* a row of 2^12 keys is sorted in cache or local memory, in one pass */
    /* For each byte of a key, fitted to the CPU path's times. */
    OPERATIONS_PER_LEVEL = 2,
    OPERATIONS_TO_COUNT = 16,
    SCRATCH_ALIGNMENT = 128
};

/* A longer row takes another pass for each doubling, or at most one for each byte of the key. */
work sort_work(int64_t rows, int64_t length, kiln_dtype dtype) {
    int64_t size = dtype_size(dtype), levels = 64 - __builtin_clzll(max64(length - 1, 1));
    int64_t passes = clamp64(1 + levels - CACHED_LEVELS, 1, size);
    int64_t operations = (levels + 1) * OPERATIONS_PER_LEVEL;
    if (size <= 2) operations = min64(operations, size * OPERATIONS_TO_COUNT);
    if (dtype_is(dtype, TYPES_KEY)) operations *= 2; /* no vector compares these */
    double count = (double)(rows * length), bytes = count * (double)size;
    return (work){.bytes = 2 * bytes * (double)passes,
                  .operations = bytes * (double)operations,
                  .parallelism = count / 8,
                  .launches = levels > CACHED_LEVELS ? 3 * (int)passes : 1};
}

const operand *offsets_of(const task *self) {
    return self->kind->fault ? &self->inputs[self->input_count - 1] : NULL;
}

segment_list segments_of(const task *self) {
    const layout *keys = &self->inputs[0].layout;
    const operand *offsets = offsets_of(self);
    if (!offsets)
        return (segment_list){
            .count = keys->shape[0], .key_count = layout_count(keys), .length = keys->shape[1]};
    return (segment_list){.count = offsets->layout.shape[0] - 1,
                          .key_count = sort_of(self)->is_empty ? 0 : layout_count(keys),
                          .first_offset = offsets->layout.offset,
                          .is_wide = offsets->dtype == KILN_I64};
}

const operand *values_of(const task *self) {
    return self->input_count > (offsets_of(self) ? 2 : 1) ? &self->inputs[1] : NULL;
}

typedef struct sort_step {
    task task;
    const task *parent;
    arena *memory;
} sort_step;

static kiln_status allocate_for_step(const task *work_item, size_t bytes, void **memory) {
    const sort_step *step = CONTAINER_OF(work_item, sort_step, task);
    if (!step->memory) return task_scratch(step->parent, bytes, memory);
    int block = bytes > step->memory->bytes_left[0];
    size_t *left = &step->memory->bytes_left[block];
    if (bytes > *left) return OUT_OF_MEMORY();
    size_t taken = min64(round_up((int64_t)bytes, SCRATCH_ALIGNMENT), (int64_t)*left);
    *memory = step->memory->next[block];
    step->memory->next[block] += taken;
    *left -= taken;
    return KILN_OK;
}

kiln_status sort_as_step(device *target, const task *parent, const operand *keys,
                         const operand *sorted, bool descending, const arena *memory) {
    sort_parameters parameters = {.descending = descending};
    arena unused = memory ? *memory : (arena){0};
    sort_step step = {{.kind = &sort_task,
                       .input_count = 1,
                       .output_count = 1,
                       .work = sort_work(keys->layout.shape[0], keys->layout.shape[1], keys->dtype),
                       .parameters = &parameters,
                       .allocate_scratch = allocate_for_step,
                       .inputs = {*keys},
                       .outputs = {*sorted}},
                      parent,
                      memory ? &unused : NULL};
    return device_choose(target, &step.task, NULL)->run(target, &step.task);
}
