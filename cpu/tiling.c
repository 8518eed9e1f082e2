#include "cpu/tiling.h"

enum {
    /* From this many bytes on, one row in place beats gathering several. */
    LONG_ROW = 512,
    /* A transposed tile spans whole cache lines both ways, and a map's stores need several. */
    TRANSPOSED_SIDE = 32,
    WIDE_TRANSPOSED_SIDE = 64,
    /* A tile of fewer elements costs more to find than to compute. */
    TINY_TILE = 32,
    TINY_FOLDED_TILE = 128,
    /* Shorter rows are folded side by side, after a transpose. */
    SHORT_FOLDED_ROW = 24,
    FEWEST_SIDE_BY_SIDE = 32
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

int longest_axis(const layout *space, int end) {
    int longest = end - 1;
    for (int axis = end - 2; axis >= 0; axis--)
        if (space->shape[axis] > space->shape[longest]) longest = axis;
    return longest;
}

/* Gives a fold of short rows or of tiny matrices a long axis for its columns. */
static void lengthen_columns(const layout *space, int *row, int *column) {
    int last = *column, before = *row;
    bool along_rows = space->strides[last] == 0;
    if (along_rows && space->strides[before] != 0 && space->shape[last] < SHORT_FOLDED_ROW &&
        space->shape[before] >= FEWEST_SIDE_BY_SIDE) {
        *row = last;
        *column = before;
    } else if (space->shape[before] * space->shape[last] < TINY_FOLDED_TILE) {
        int longest = longest_axis(space, space->rank);
        if (longest >= before || space->shape[longest] < FEWEST_SIDE_BY_SIDE) return;
        *row = along_rows ? last : before;
        *column = longest;
    }
}

/* Whether a tile of several rows would gather what a tile of one could use where it lies. */
static bool has_long_loose_rows(const tiling *self, const task *work_item) {
    int64_t columns = self->shape[self->column_axis];
    for (int i = 0; i < task_operand_count(work_item); i++) {
        int64_t size = dtype_size(task_operand(work_item, i)->dtype),
                pitch = self->strides[i][self->row_axis];
        if (self->strides[i][self->column_axis] == size && pitch != 0 && pitch != columns * size &&
            columns * size >= LONG_ROW)
            return true;
    }
    return false;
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
    int column = last;
    if (work_item->kind == &map_task)
        row = lengthen_rows(space, row);
    else if (transposed < 0 && row >= 0)
        lengthen_columns(space, &row, &column);
    self->rank = 0;
    for (int reduced = 0; reduced < 2; reduced++) {
        self->kept_rank = self->rank;
        for (int axis = row < 0 ? -1 : 0; axis <= last; axis++) {
            if ((axis >= 0 && space->strides[axis] == 0) != reduced) continue;
            if (axis == row) self->row_axis = self->rank;
            if (axis == column) self->column_axis = self->rank;
            append_axis(self, work_item, axis);
        }
    }
    for (int i = 0; i < task_operand_count(work_item); i++)
        self->bases[i] = operand_address(task_operand(work_item, i));
    int64_t rows = self->shape[self->row_axis], columns = self->shape[self->column_axis];
    if (transposed >= 0) {
        elements = side * side;
        columns = min64(columns, power_of_two_below(elements / min64(rows, side)));
    } else if (column != last) {
        columns = min64(columns, round_up(divide_up(elements, rows), FEWEST_SIDE_BY_SIDE));
        elements = rows * columns;
    }
    self->extents[self->column_axis] = columns = min64(columns, elements);
    if (transposed >= 0 || column != last || !has_long_loose_rows(self, work_item))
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
