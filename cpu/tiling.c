#include "cpu/tiling.h"

enum {
    /* From this length on, one row in place beats gathering several. */
    LONG_ROW = 128,
    /* A transposed tile spans whole cache lines both ways, and a map's stores need several. */
    TRANSPOSED_SIDE = 32,
    WIDE_TRANSPOSED_SIDE = 64,
    /* A tile of fewer elements costs more to find than to compute. */
    TINY_TILE = 32
};

/* An axis along which some input is contiguous although it is not so along the last, or -1. */
static int find_transposed_axis(const task *work_item, int64_t *side) {
    for (int i = 0; i < work_item->input_count; i++) {
        const layout *view = &work_item->inputs[i].layout;
        if (abs64(view->strides[view->rank - 1]) <= 1) continue;
        bool wide = dtype_size(work_item->inputs[i].dtype) == 1 || work_item->kind == &map_task;
        *side = wide ? WIDE_TRANSPOSED_SIDE : TRANSPOSED_SIDE;
        for (int axis = view->rank - 2; axis >= 0; axis--)
            if (abs64(view->strides[axis]) == 1) return axis;
    }
    return -1;
}

/* For a batch of tiny matrices, the rows of a tile run across the batch. */
static int lengthen_rows(const layout *space, int row) {
    int64_t columns = space->shape[space->rank - 1];
    for (int axis = row - 1; axis >= 0 && space->shape[row] * columns < TINY_TILE; axis--)
        if (space->shape[axis] > space->shape[row]) row = axis;
    return row;
}

/* `axis` is the task's, or -1 for the single row of a space of rank 1. */
static void append_axis(tiling *self, const task *work_item, int axis) {
    int index = self->rank++;
    self->shape[index] = axis < 0 ? 1 : work_item->outputs[0].layout.shape[axis];
    self->extents[index] = 1;
    for (int i = 0; i < task_operand_count(work_item); i++) {
        const operand *array = task_operand(work_item, i);
        self->strides[i][index] =
            axis < 0 ? 0 : array->layout.strides[axis] * dtype_size(array->dtype);
    }
}

void tiling_init(tiling *self, const task *work_item, int64_t elements) {
    const layout *space = &work_item->outputs[0].layout;
    int64_t side = 0;
    int last = space->rank - 1, transposed = find_transposed_axis(work_item, &side);
    int row = transposed >= 0 ? transposed : last - 1;
    if (work_item->kind == &map_task) row = lengthen_rows(space, row);
    self->rank = 0;
    for (int reduced = 0; reduced < 2; reduced++) {
        self->kept_rank = self->rank;
        for (int axis = row < 0 ? -1 : 0; axis <= last; axis++) {
            if ((axis >= 0 && space->strides[axis] == 0) != reduced) continue;
            if (axis == row) self->row_axis = self->rank;
            if (axis == last) self->column_axis = self->rank;
            append_axis(self, work_item, axis);
        }
    }
    for (int i = 0; i < task_operand_count(work_item); i++)
        self->bases[i] = operand_address(task_operand(work_item, i));
    int64_t rows = self->shape[self->row_axis], columns = self->shape[self->column_axis];
    if (transposed >= 0) {
        elements = side * side;
        columns = min64(columns, power_of_two_below(elements / min64(rows, side)));
    }
    self->extents[self->column_axis] = columns = min64(columns, elements);
    if (transposed >= 0 || columns < LONG_ROW)
        self->extents[self->row_axis] = min64(rows, elements / columns);
}

int64_t tiling_count(const tiling *self, int first, int last) {
    int64_t count = 1;
    for (int axis = first; axis < last; axis++)
        count *= divide_up(self->shape[axis], self->extents[axis]);
    return count;
}

void tile_seek(const tiling *self, int64_t number, tile *result) {
    for (int axis = self->rank - 1; axis >= 0; axis--) {
        int64_t count = number ? tiling_count(self, axis, axis + 1) : 1;
        result->start[axis] = number % count * self->extents[axis];
        number /= count;
    }
    tile_measure(self, result);
}
