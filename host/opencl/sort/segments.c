/* Launches cl/sort/borders.cl and segments.cl, for segmented sorts, stable sorts and top_k. There
 * are as many passes as the longest possible segment needs. */
#include "cl/common/sort_tiles.h"
#include "host/opencl/sort/sorter.h"

enum {
    ITEM_HEAD_BYTES = 3 * sizeof(cl_int),
    OFFSETS_PER_ITEM = 8 /* repays starting an item on a processor */
};

/* A buffer, and where a vector starts in it. */
typedef struct device_vector {
    void *memory;
    struct {
        int64_t offset;
    } layout;
} device_vector;

typedef struct segment_merge {
    device_sort job;
    segment_list list;
    int64_t tiles, kept, value_bytes; /* which is 0 for keys alone */
    int passes;
    device_vector sorted, moved;
    void *offsets, *spare_keys, *spare_values, *borders, *parts;
} segment_merge;

#define OUTPUTS_AND_SPARES(self)                                           \
    OPERAND_ARGUMENTS(&(self)->sorted), OPERAND_ARGUMENTS(&(self)->moved), \
        ARGUMENT((self)->spare_keys), ARGUMENT((self)->spare_values)

static device_vector vector_of(const operand *array) {
    return (device_vector){array->memory, {array->layout.offset}};
}

/* An item's network costs the square of its keys. */
static void plan_merge(segment_merge *self, device *target, const task *work_item) {
    bool is_stable = work_item->kind != &segmented_sort_task;
    int64_t key_bytes = dtype_size(work_item->inputs->dtype);
    int64_t item_keys =
        min64(as_opencl(target)->tuned[TUNED_segment_item_keys], 64 / key_bytes + 1);
    tile_shape shape = fit_tile(as_opencl(target), key_bytes + is_stable * (int64_t)sizeof(u16),
                                item_keys, ITEM_HEAD_BYTES);
    device_sort_init(&self->job, target, work_item, "cl/sort/segments.cl", shape);
    self->list = segments_of(work_item);
    self->tiles = divide_up(self->list.key_count, tile_keys(shape));
    self->kept = work_item->outputs->layout.shape[1];
    self->value_bytes = is_stable ? dtype_size(work_item->outputs->dtype) : 0;
    int64_t pieces = min64(self->tiles, divide_up(self->job.length - 1, tile_keys(shape)) + 1);
    self->passes = __builtin_ctzll(power_of_two_above(pieces));
    define_type(&self->job.definitions, "V", dtype_unsigned(max64(self->value_bytes, 1)));
    define_integer(&self->job.definitions, "STABLE", is_stable);
    define_integer(&self->job.definitions, "PLACES", is_stable && !values_of(work_item));
}

/* A buffer that no kernel will touch is stood in for by the keys. */
static kiln_status allocate_vector(const segment_merge *self, int64_t element_bytes,
                                   void **memory) {
    *memory = self->job.input.memory;
    if (element_bytes == 0) return KILN_OK;
    return task_scratch(self->job.task, self->list.key_count * element_bytes, memory);
}

static kiln_status allocate_merge(segment_merge *self, const task *work_item) {
    const operand *outputs = work_item->outputs;
    bool is_whole = work_item->kind != &top_k_task, is_stable = self->value_bytes > 0;
    if (is_whole)
        self->moved = vector_of(outputs);
    else
        TRY(allocate_vector(self, self->value_bytes, &self->moved.memory));
    if (is_whole && work_item->output_count > is_stable)
        self->sorted = vector_of(&outputs[is_stable]);
    else
        TRY(allocate_vector(self, self->job.key_bytes, &self->sorted.memory));
    TRY(allocate_vector(self, self->passes ? self->job.key_bytes : 0, &self->spare_keys));
    TRY(allocate_vector(self, self->passes ? self->value_bytes : 0, &self->spare_values));
    TRY(task_scratch(work_item, (self->tiles + 1) * sizeof(tile_border), &self->borders));
    return task_scratch(work_item, self->tiles * TILE_PARTS * sizeof(merge_part), &self->parts);
}

static kiln_status find_borders(segment_merge *self, const task *work_item) {
    const operand *offsets = offsets_of(work_item);
    self->offsets = (offsets ? offsets : work_item->inputs)->memory;
    void *fault = offsets ? work_item->fault : self->offsets;
    definitions none;
    definitions_init(&none);
    int64_t items = fit_tile(self->job.target, 1, 1, 0).group_size;
    launch request = {"cl/sort/borders.cl",
                      "check_offsets",
                      &none,
                      {divide_up(self->list.count + 1, items * OFFSETS_PER_ITEM)},
                      {items}};
    if (offsets)
        TRY(opencl_launch(
            self->job.target, &request,
            ARGUMENTS(ARGUMENT(self->offsets), ARGUMENT(self->list), ARGUMENT(fault))));
    request.kernel = "find_borders";
    request.groups[0] = divide_up(self->tiles + 1, items);
    return opencl_launch(self->job.target, &request,
                         ARGUMENTS(ARGUMENT(self->offsets), ARGUMENT(self->list), ARGUMENT(fault),
                                   ARGUMENT(self->borders), ARGUMENT(self->tiles),
                                   ARGUMENT_AS(cl_long, tile_keys(self->job.shape))));
}

static kiln_status merge_pass(const segment_merge *self, cl_int pass) {
    const device_sort *job = &self->job;
    int64_t parts = self->tiles * TILE_PARTS;
    TRY(device_sort_launch(job, "find_parts", divide_up(parts, job->shape.group_size),
                           ARGUMENTS(OPERAND_ARGUMENTS(&self->sorted), ARGUMENT(self->spare_keys),
                                     ARGUMENT(self->borders), ARGUMENT(self->parts),
                                     ARGUMENT(self->tiles), ARGUMENT(pass), ARGUMENT(self->kept),
                                     ARGUMENT(job->rule))));
    return device_sort_launch(
        job, "merge_parts", parts,
        ARGUMENTS(OUTPUTS_AND_SPARES(self), ARGUMENT(self->parts), ARGUMENT(job->rule)));
}

static kiln_status take_kept(const segment_merge *self, const operand *outputs) {
    return device_sort_launch(
        &self->job, "take_kept", divide_up(self->job.rows * self->kept, self->job.shape.group_size),
        ARGUMENTS(OPERAND_ARGUMENTS(&outputs[1]), OPERAND_ARGUMENTS(&outputs[0]),
                  ARGUMENT(self->sorted.memory), ARGUMENT(self->moved.memory), ARGUMENT(self->list),
                  ARGUMENT(self->kept)));
}

kiln_status run_segment_merge(device *self, const task *work_item) {
    segment_merge state = {0};
    const operand *keys = work_item->inputs, *values = values_of(work_item);
    plan_merge(&state, self, work_item);
    TRY(allocate_merge(&state, work_item));
    TRY(find_borders(&state, work_item));
    TRY(device_sort_launch(
        &state.job, "sort_segment_tiles", state.tiles,
        ARGUMENTS(OPERAND_ARGUMENTS(keys), OPERAND_ARGUMENTS(values ? values : keys),
                  OUTPUTS_AND_SPARES(&state), ARGUMENT(state.offsets), ARGUMENT(state.list),
                  ARGUMENT(state.borders), ARGUMENT(state.job.rule))));
    for (int pass = 0; pass < state.passes; pass++) TRY(merge_pass(&state, pass));
    return work_item->kind == &top_k_task ? take_kept(&state, work_item->outputs) : KILN_OK;
}
