#include "host/opencl/fused_launch.h"

#include "host/opencl/emit.h"
#include <string.h>

/* The most that a kernel's own arguments take. */
enum { PLAN_BYTES = 64 };

static size_t position_bytes(const task *work_item) {
    int64_t furthest = layout_count(&work_item->outputs[0].layout), lowest, highest;
    for (int i = 0; i < task_operand_count(work_item); i++) {
        layout_span(&task_operand(work_item, i)->layout, &lowest, &highest);
        furthest = max64(furthest, highest);
    }
    /* Half the range leaves room for rounding up to whole packs and groups. */
    return furthest <= INT32_MAX / 2 ? sizeof(int32_t) : sizeof(int64_t);
}

fitness offer_fused(const device *self, const task *work_item) {
    size_t layout_bytes =
        (work_item->outputs[0].layout.rank + 1 + (task_ragged_axis(work_item) >= 0)) *
        position_bytes(work_item);
    size_t bytes = PLAN_BYTES +
                   (task_operand_count(work_item) + 1) * (sizeof(cl_mem) + layout_bytes) +
                   work_item->program->scalar_count * sizeof(double);
    return bytes <= as_opencl(self)->max_argument_bytes ? PREFERRED : DECLINES;
}

bool layout_suits_packs(const layout *view, int64_t width) {
    bool aligned = view->offset % width == 0 && view->strides[view->rank - 1] == 1;
    for (int axis = 0; axis < view->rank - 1; axis++) aligned &= view->strides[axis] % width == 0;
    return aligned;
}

void fused_add_numbers(fused_launch *self, int count, const int64_t *numbers) {
    char *start = self->numbers + self->number_bytes;
    for (int i = 0; i < count; i++)
        memcpy(start + i * self->position_bytes, &numbers[i],
               self->position_bytes); /* little-endian */
    self->number_bytes += count * self->position_bytes;
    self->arguments[self->argument_count++] =
        (kernel_argument){start, count * self->position_bytes};
}

static void add_operand(fused_launch *self, const operand *array) {
    int64_t numbers[KILN_MAX_RANK + 2] = {array->layout.offset};
    for (int i = 0; i < self->rank; i++) numbers[i + 1] = array->layout.strides[self->axes[i]];
    self->arguments[self->argument_count++] = ARGUMENT(array->memory);
    numbers[self->rank + 1] = array->layout.shape[self->axes[self->rank - 1]];
    fused_add_numbers(self, self->rank + 1 + self->ragged, numbers);
}

int fused_begin(fused_launch *self, const task *work_item, int64_t width) {
    const layout *space = &work_item->outputs[0].layout;
    self->task = work_item;
    self->rank = self->argument_count = 0;
    self->number_bytes = 0;
    self->width = width;
    self->ragged = task_ragged_axis(work_item) >= 0;
    self->position_bytes = position_bytes(work_item);
    int kept_rank = 0;
    int64_t sizes[KILN_MAX_RANK];
    for (int reduced = 0; reduced < 2; reduced++) {
        kept_rank = self->rank;
        for (int axis = 0; axis < space->rank; axis++) {
            if ((space->strides[axis] == 0) != reduced) continue;
            sizes[self->rank] = space->shape[axis];
            self->axes[self->rank++] = axis;
        }
    }
    fused_add_numbers(self, self->rank, sizes);
    unsigned aligned = 0;
    for (int i = 0; i < work_item->input_count; i++)
        aligned |= (unsigned)(self->width > 1 &&
                              layout_suits_packs(&work_item->inputs[i].layout, self->width))
                   << i;
    definitions_init(&self->definitions);
    emit_program(&self->definitions, work_item, aligned);
    define_integer(&self->definitions, "RAGGED", self->ragged);
    define_type(&self->definitions, "POSITION",
                self->position_bytes == sizeof(int32_t) ? KILN_I32 : KILN_I64);
    define_integer(&self->definitions, "RANK", self->rank);
    define_integer(&self->definitions, "WIDTH", self->width);
    return kept_rank;
}

kiln_status fused_finish(fused_launch *self, opencl_device *target, const operand *outputs,
                         launch request) {
    const program *code = self->task->program;
    for (int i = 0; i < code->input_count; i++) add_operand(self, &self->task->inputs[i]);
    for (int i = 0; i < code->output_count; i++) add_operand(self, &outputs[i]);
    for (int i = 0; i < code->scalar_count; i++)
        self->arguments[self->argument_count++] =
            (kernel_argument){code->scalars[i].bytes, dtype_size(code->types[FIRST_SCALAR + i])};
    request.definitions = &self->definitions;
    return opencl_launch(target, &request, self->argument_count, self->arguments);
}

int64_t fused_group_size(const opencl_device *self, int tunable_index) {
    return power_of_two_below(min64((int64_t)self->group_limit, self->tuned[tunable_index]));
}
