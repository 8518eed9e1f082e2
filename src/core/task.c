#include "src/core/task.h"

#include <string.h>
#include <xxhash.h>

const task_kind map_task = {.name = "map", .takes_any_data = true},
                fold_task = {.name = "fold", .takes_any_data = true},
                lines_task = {.name = "lines", .takes_any_data = true},
                line_fold_task = {.name = "line fold", .takes_any_data = true};

/* The most items of a device that share one line. */
enum { ITEMS_ON_A_LINE = 256 };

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
    if (self->kind == &map_task || self->kind == &lines_task) return leader;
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

static void estimate_work(task *self) {
    const layout *space = &self->outputs[0].layout;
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

void task_simplify(task *self) {
    if (self->outputs[0].layout.rank != 1) simplify_axes(self);
    estimate_work(self);
}

task task_copy(program *code, const operand *source, const operand *target) {
    program_copy(code, source->dtype);
    task copy = {.kind = &map_task,
                 .input_count = 1,
                 .output_count = 1,
                 .program = code,
                 .inputs = {*source},
                 .outputs = {*target}};
    task_simplify(&copy);
    return copy;
}

void task_simplify_lines(task *self, int axis) {
    int64_t length = self->outputs[0].layout.shape[axis], strides[MAX_INPUTS + MAX_OUTPUTS];
    int count = task_operand_count(self);
    for (int i = 0; i < count; i++) {
        const layout *view = operand_layout(self, i);
        strides[i] = view->shape[axis] > 1 ? view->strides[axis] : 0;
    }
    remove_axis(self, axis);
    simplify_axes(self);
    for (int i = 0; i < count; i++) {
        layout *view = operand_layout(self, i);
        view->shape[view->rank] = length;
        view->strides[view->rank++] = strides[i];
    }
    estimate_work(self);
    if (task_can_split_lines(self)) return;
    bool serial = program_count(self->program, LINE_RECURRENCE, 0) > 0;
    self->work.parallelism *=
        (double)(serial ? 1 : min64(length, ITEMS_ON_A_LINE)) / (double)length;
}

bool task_can_split_lines(const task *self) {
    const program *code = self->program;
    return self->kind == &lines_task && program_count(code, LINE_SCAN, 0) == 1 &&
           program_count(code, LINE_SCAN, SCAN_REVERSED) + program_count(code, LINE_FOLD, 0) +
                   program_count(code, LINE_RECURRENCE, 0) ==
               0;
}

int task_ragged_axis(const task *self) {
    const layout *space = &self->outputs[0].layout;
    for (int i = 1; i < self->output_count; i++)
        for (int axis = 0; axis < space->rank; axis++)
            if (self->outputs[i].layout.shape[axis] != space->shape[axis]) return axis;
    return -1;
}

uint64_t kind_signature(const task_kind *kind) {
    return XXH3_64bits(kind->name, strlen(kind->name));
}

uint64_t task_signature(const task *self) {
    uint64_t signature = kind_signature(self->kind);
    for (int i = 0; i < task_operand_count(self); i++)
        signature = signature * 31 + task_operand(self, i)->dtype;
    if (!self->program) return signature;
    size_t bytes = self->program->instruction_count * sizeof(instruction);
    return XXH3_64bits_withSeed(self->program->instructions, bytes, signature);
}
