/* The tiles of a task of lines. */
#include "cpu/kernels/series/kernels.h"
#include "cpu/series/lines.h"

enum {
    TILE_BYTES = 8192, /* of the widest type: three or four registers then fit the L1 cache. From
                        * memory, half is as much as can be prefetched at once */
    HELD_TILE_BYTES = 65536, /* where whole lines run down the columns, and L2 has to do */
    SCAN_STRETCH = 1024,     /* of a line in one tile; fixed, so that fusing changes no rounding */
    RECURRENCE_STRETCH = 256,
    FEWEST_COLUMNS = 16 /* with fewer lines side by side, transposing them is faster */
};

static bool holds_whole_lines(const program *code) {
    return program_count(code, LINE_FOLD, 0) + program_count(code, LINE_SCAN, SCAN_REVERSED) > 0;
}

/* Whether the operands mostly step through memory across the lines. */
static bool runs_down_columns(const task *work_item) {
    const layout *space = &work_item->outputs[0].layout;
    /* Side by side, a recurrence is vectorised. */
    int line = space->rank - 1, votes = program_count(work_item->program, LINE_RECURRENCE, 0) > 0;
    for (int i = 0; i < task_operand_count(work_item); i++) {
        const int64_t *strides = task_operand(work_item, i)->layout.strides;
        if (strides[line] != 0 && strides[line - 1] != 0)
            votes += abs64(strides[line - 1]) < abs64(strides[line]) ? 2 : -2;
    }
    return votes > 0 && space->shape[line - 1] >= FEWEST_COLUMNS &&
           (space->shape[line] <= LONGEST_STRIDED_LINE || !holds_whole_lines(work_item->program));
}

static void choose_extents(const task *work_item, bool across, int64_t *lines, int64_t *length) {
    const program *code = work_item->program;
    int64_t widest = widest_register(code),
            elements = TILE_BYTES / widest / (reads_from_memory(work_item) ? 2 : 1);
    bool whole = holds_whole_lines(code), recurs = program_count(code, LINE_RECURRENCE, 0) > 0;
    if (across) {
        *lines =
            min64(*lines,
                  whole ? clamp64(power_of_two_below(max64(HELD_TILE_BYTES / widest / *length, 1)),
                                  FEWEST_COLUMNS, elements)
                        : elements);
        if (!whole) *length = min64(*length, elements / *lines);
        return;
    }
    if (!whole) *length = min64(*length, recurs && *lines > 1 ? RECURRENCE_STRETCH : SCAN_STRETCH);
    *lines = min64(
        *lines, round_up(max64(elements / *length, 1), recurs && !whole ? INTERLEAVED_LINES : 1));
}

void tiling_init_lines(tiling *self, const task *work_item) {
    const layout *space = &work_item->outputs[0].layout;
    int line = space->rank - 1;
    bool across = runs_down_columns(work_item);
    self->rank = space->rank;
    self->kept_rank = line;
    self->row_axis = across ? line : line - 1;
    self->column_axis = across ? line - 1 : line;
    for (int axis = 0; axis < space->rank; axis++) {
        self->shape[axis] = space->shape[axis];
        self->extents[axis] = axis < line - 1 ? 1 : space->shape[axis];
    }
    for (int i = 0; i < task_operand_count(work_item); i++) {
        const operand *array = task_operand(work_item, i);
        self->bases[i] = operand_address(array);
        for (int axis = 0; axis < space->rank; axis++)
            self->strides[i][axis] = array->layout.strides[axis] * dtype_size(array->dtype);
    }
    choose_extents(work_item, across, &self->extents[line - 1], &self->extents[line]);
}
