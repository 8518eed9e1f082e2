#include "src/core/task.h"

#include <string.h>
#include <xxhash.h>

const task_kind map_task = {.name = "map"}, fold_task = {.name = "fold"};

static layout *operand_layout(task *self, int index) {
    return index < self->input_count ? &self->inputs[index].layout
                                     : &self->outputs[index - self->input_count].layout;
}

/* Elements that are really in memory: broadcast axes count once. */
static int64_t distinct_count(const layout *view) {
    int64_t count = 1;
    for (int axis = 0; axis < view->rank; axis++)
        if (view->strides[axis] != 0) count *= view->shape[axis];
    return count;
}

/* A map follows its output through memory, and a fold its largest input. */
static const layout *leading_layout(const task *self) {
    const layout *leader = &self->outputs[0].layout;
    if (self->kind == &map_task) return leader;
    for (int i = 0; i < self->input_count; i++)
        if (i == 0 || distinct_count(&self->inputs[i].layout) > distinct_count(leader))
            leader = &self->inputs[i].layout;
    return leader;
}

static void remove_axis(task *self, int axis) {
    for (int i = 0; i < task_operand_count(self); i++)
        layout_remove_axis(operand_layout(self, i), axis);
}

/* A broadcast axis, of stride 0, sorts as the slowest. */
static uint64_t slowness(const layout *view, int axis) {
    return (uint64_t)abs64(view->strides[axis]) - 1;
}

static void order_axes(task *self) {
    const layout *leader = leading_layout(self);
    for (int end = 1; end < leader->rank; end++)
        for (int axis = end; axis > 0 && slowness(leader, axis - 1) < slowness(leader, axis);
             axis--)
            for (int i = 0; i < task_operand_count(self); i++)
                layout_swap_axes(operand_layout(self, i), axis - 1, axis);
}

static void merge_with_previous(task *self, int axis) {
    for (int i = 0; i < task_operand_count(self); i++) {
        const layout *view = operand_layout(self, i);
        if (view->strides[axis - 1] != view->strides[axis] * view->shape[axis]) return;
    }
    for (int i = 0; i < task_operand_count(self); i++) {
        layout *view = operand_layout(self, i);
        view->shape[axis] *= view->shape[axis - 1];
    }
    remove_axis(self, axis - 1);
}

static void simplify_axes(task *self) {
    const layout *space = &self->outputs[0].layout;
    for (int axis = space->rank - 1; axis >= 0; axis--)
        if (space->shape[axis] == 1) remove_axis(self, axis);
    order_axes(self);
    for (int axis = space->rank - 1; axis > 0; axis--) merge_with_previous(self, axis);
    if (space->rank > 0) return;
    for (int i = 0; i < task_operand_count(self); i++) {
        layout *view = operand_layout(self, i);
        layout_insert_axis(view, 0);
        view->strides[0] = 1;
    }
}

void task_simplify(task *self) {
    const layout *space = &self->outputs[0].layout;
    if (space->rank != 1) simplify_axes(self);
    int64_t bytes = 0, count = layout_count(space);
    for (int i = 0; i < task_operand_count(self); i++) {
        const operand *array = task_operand(self, i);
        bytes += distinct_count(&array->layout) * dtype_size(array->dtype);
    }
    self->work = (work){
        .bytes = (double)bytes,
        .operations = (double)(count * program_cost(self->program)),
        .parallelism = (double)count,
        .launches = self->kind == &fold_task ? 2 : 1,
        .fp64 = program_type_mask(self->program) & (1U << KILN_F64 | 1U << KILN_C128),
    };
}

uint64_t task_signature(const task *self) {
    uint64_t signature = XXH3_64bits(self->kind->name, strlen(self->kind->name));
    for (int i = 0; i < task_operand_count(self); i++)
        signature = signature * 31 + task_operand(self, i)->dtype;
    if (!self->program) return signature;
    size_t bytes = self->program->instruction_count * sizeof(instruction);
    return XXH3_64bits_withSeed(self->program->instructions, bytes, signature);
}
