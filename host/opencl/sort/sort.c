/* Sorting rows: the list of methods, and what they share. */
#include "host/opencl/sort/sorter.h"

enum { TABLE_BYTES = 2 * KIB }; /* of local memory that does not grow with the group */

tile_shape fit_tile(const opencl_device *target, int64_t key_bytes, int64_t item_keys,
                    int64_t item_bytes) {
    int64_t fitting =
        ((int64_t)target->local_memory_bytes - TABLE_BYTES) / (item_keys * key_bytes + item_bytes);
    return (tile_shape){
        power_of_two_below(clamp64(
            fitting, 1, min64((int64_t)target->group_limit, target->tuned[TUNED_sort_group]))),
        item_keys};
}

static device_rows rows_of(const operand *array) {
    return (device_rows){array->memory, {array->layout.offset, array->layout.strides[0]}};
}

void device_sort_init(device_sort *self, device *target, const task *work_item, const char *path,
                      tile_shape shape) {
    const operand *input = work_item->inputs;
    self->target = as_opencl(target);
    self->task = work_item;
    self->rows = input->layout.shape[0];
    self->length = input->layout.shape[1];
    self->key_bytes = dtype_size(input->dtype);
    self->rule = key_rule_create(input->dtype, self->key_bytes, sort_of(work_item)->descending);
    self->input = rows_of(input);
    self->output = rows_of(work_item->outputs);
    self->spare = (device_rows){NULL, {0, self->length}};
    self->path = path;
    self->shape = shape;
    definitions_init(&self->definitions);
    define_type(&self->definitions, "T", dtype_unsigned(self->key_bytes));
    define_integer(&self->definitions, "KEY_BYTES", self->key_bytes);
    define_integer(&self->definitions, "GROUP_SIZE", shape.group_size);
    define_integer(&self->definitions, "ITEM_KEYS", shape.item_keys);
}

kiln_status device_sort_allocate_spare(device_sort *self) {
    return task_scratch(self->task, self->rows * self->length * self->key_bytes,
                        &self->spare.memory);
}

kiln_status device_sort_launch(const device_sort *self, const char *kernel, int64_t groups,
                               int count, const kernel_argument *arguments) {
    launch request = {self->path, kernel, &self->definitions, {groups}, {self->shape.group_size}};
    return opencl_launch(self->target, &request, count, arguments);
}

const implementation opencl_sort_implementations[] = {
    {&sort_task, "lanes", offer_lane_sort, run_lane_sort},
    {&sort_task, "radix", offer_radix_sort, run_radix_sort},
    {&sort_task, "merge", NULL, run_merge_sort},
    {&segmented_sort_task, "segments", NULL, run_segment_merge},
    {&pair_sort_task, "segments", NULL, run_segment_merge},
    {&segmented_pair_sort_task, "segments", NULL, run_segment_merge},
    {&top_k_task, "segments", NULL, run_segment_merge},
    {&quantile_task, "pick", NULL, run_device_quantile},
    {&count_runs_task, "chunks", NULL, run_device_count_runs},
    {&list_runs_task, "chunks", NULL, run_device_list_runs},
    {&segmented_fold_task, "tree", NULL, run_fold_tree},
    {0},
};
