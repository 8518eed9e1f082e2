/* The tiles of a task of lines. */
#include "cpu/kernels/series/kernels.h"
#include "cpu/series/lines.h"

enum {
    TILE_BYTES = 8192, /* of the widest type: three or four registers then fit the L1 cache. From
                        * memory, half is as much as can be prefetched at once */
    HELD_TILE_BYTES = 65536, /* where whole lines run down the columns, and L2 has to do */
    SCAN_STRETCH = 1024,     /* of a line in one tile; fixed, so that fusing changes no rounding */
    RECURRENCE_STRETCH = 256,
    FEWEST_COLUMNS = 16,     /* with fewer lines side by side, transposing them is faster */
    SHORT_LINE = 32,         /* shorter ones are transposed to lie side by side */
    SHARED_ROW_BYTES = 2048, /* of lines side by side: enough to halve for two threads */
    TINY_TILE = 256          /* fewer elements cost more to find than to gather from far apart */
};

static bool holds_whole_lines(const program *code) {
    return program_count(code, LINE_FOLD, 0) + program_count(code, LINE_SCAN, SCAN_REVERSED) > 0;
}

/* Whether the operands mostly step through memory across the lines. */
static bool lie_side_by_side(const task *work_item, int side) {
    /* Side by side, a recurrence is vectorised. */
    int line = work_item->outputs[0].layout.rank - 1,
        votes = program_count(work_item->program, LINE_RECURRENCE, 0) > 0;
    for (int i = 0; i < task_operand_count(work_item); i++) {
        const int64_t *strides = task_operand(work_item, i)->layout.strides;
        if (strides[line] != 0 && strides[side] != 0)
            votes += abs64(strides[side]) < abs64(strides[line]) ? 2 : -2;
    }
    return votes > 0;
}

/* How lines lie in a tile. The gathered ones lie the other way in memory. */
typedef enum arrangement {
    ALONG_ROWS,
    GATHERED_ALONG_ROWS,
    DOWN_COLUMNS,
    GATHERED_DOWN_COLUMNS
} arrangement;

static arrangement arrange(const task *work_item, int side) {
    const layout *space = &work_item->outputs[0].layout;
    int64_t length = space->shape[space->rank - 1];
    bool few = space->shape[side] < FEWEST_COLUMNS;
    if (!lie_side_by_side(work_item, side))
        return length < SHORT_LINE && !few ? GATHERED_DOWN_COLUMNS : ALONG_ROWS;
    if (few) return GATHERED_ALONG_ROWS;
    return length <= LONGEST_STRIDED_LINE || !holds_whole_lines(work_item->program) ? DOWN_COLUMNS
                                                                                    : ALONG_ROWS;
}

static void choose_extents(const task *work_item, arrangement way, int64_t *lines,
                           int64_t *length) {
    const program *code = work_item->program;
    int64_t widest = widest_register(code),
            elements = TILE_BYTES / widest / (reads_from_memory(work_item) ? 2 : 1);
    bool whole = holds_whole_lines(code), recurs = program_count(code, LINE_RECURRENCE, 0) > 0;
    if (way == GATHERED_DOWN_COLUMNS) {
        *lines = min64(*lines, round_up(divide_up(elements, *length), CHAIN_BLOCK_BYTES / widest));
    } else if (way == DOWN_COLUMNS && whole) {
        int64_t held = power_of_two_below(max64(HELD_TILE_BYTES / widest / *length, 1));
        *lines = min64(*lines, clamp64(held, FEWEST_COLUMNS, elements));
    } else if (way == DOWN_COLUMNS) {
        int64_t strips =
            max64(divide_up(*lines, elements), *lines * widest >= SHARED_ROW_BYTES ? 2 : 1);
        *lines = min64(*lines, round_up(divide_up(*lines, strips), FEWEST_COLUMNS));
        *length = min64(*length, elements / *lines);
    } else {
        if (!whole)
            *length = min64(*length, recurs && *lines > 1 ? RECURRENCE_STRETCH : SCAN_STRETCH);
        /* Interleaved lines stay together, so that no two tiles share a cache line. */
        if (way == GATHERED_ALONG_ROWS && (!whole || *length <= LONGEST_STRIDED_LINE)) return;
        *lines = min64(*lines, round_up(max64(elements / *length, 1),
                                        recurs && !whole ? INTERLEAVED_LINES : 1));
    }
}

void tiling_init_lines(tiling *self, const task *work_item) {
    const layout *space = &work_item->outputs[0].layout;
    int line = space->rank - 1, side = line - 1;
    if (space->shape[side] * space->shape[line] < TINY_TILE) side = longest_axis(space, line);
    arrangement way = arrange(work_item, side);
    self->rank = space->rank;
    self->kept_rank = line;
    self->row_axis = way < DOWN_COLUMNS ? side : line;
    self->column_axis = way < DOWN_COLUMNS ? line : side;
    for (int axis = 0; axis < space->rank; axis++) {
        self->shape[axis] = space->shape[axis];
        self->extents[axis] = axis == side || axis == line ? space->shape[axis] : 1;
    }
    for (int i = 0; i < task_operand_count(work_item); i++) {
        const operand *array = task_operand(work_item, i);
        self->bases[i] = operand_address(array);
        for (int axis = 0; axis < space->rank; axis++)
            self->strides[i][axis] = array->layout.strides[axis] * dtype_size(array->dtype);
    }
    choose_extents(work_item, way, &self->extents[side], &self->extents[line]);
}
