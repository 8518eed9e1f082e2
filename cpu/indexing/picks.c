/* Gathers and scatters, shared out along one axis. A scatter can be cut only where the pieces have
 * different targets. If it has no such axis, each worker reads every index and takes those in its
 * own range. Either way, the values for one target arrive in order. */
#include "cpu/indexing/methods.h"

enum {
    SMALLEST_PIECE_BYTES = 1024,
    PIECES_PER_WORKER = 4,
    MOST_TURNED_COLUMNS = 6,
    TURNED_ROWS = 256,
    FEWEST_ROWS = 8,
    SMALLEST_OWNED_RUN = 128, /* bytes; moving fewer costs less than a mispredicted branch */
    /* Past these, reading every index costs more than an owner's share of the writes. */
    MOST_ELEMENT_OWNERS = 8,
    /* Writes to fewer bytes hit a core's own cache, and are quicker than choosing among them. */
    NEAR_BYTES = 512 * KIB
};

typedef struct pick_run {
    picking picks;
    pick_kernel kernel;
    move_kernel move;
    void *fault;
    int64_t size;
    bool streams, is_far;
    int axis;              /* that is cut; or -1, if the range of indices is */
    int64_t grain, pieces; /* the length of a piece of that axis, and how many there are */
} pick_run;

/* A row of very few elements costs more to start than to move, so such a patch is turned on its
 * side, some rows at a time. Only one axis may have indices, so that their order is kept. */
static bool suits_turning(const pick_run *run, const pick_patch *patch) {
    pick_place across = patch->columns.stride, down = patch->rows.stride;
    bool is_plain_copy =
        !run->picks.adds && across.index == 0 && across.array == 1 && across.dense == 1;
    return patch->columns.size <= MOST_TURNED_COLUMNS && patch->rows.size > TURNED_ROWS / 8 &&
           across.index + down.index == 1 && !is_plain_copy && !(run->is_far && down.index) &&
           (across.index ? down.array : across.array) != 0;
}

static int64_t move_turned(const pick_run *run, const pick_patch *patch) {
    pick_patch turned = *patch;
    turned.columns = patch->rows;
    turned.rows = patch->columns;
    for (int64_t done = 0; done < patch->rows.size; done += TURNED_ROWS) {
        pick_place at = {0};
        pick_advance(&at, &patch->rows, done);
        turned.columns.size = min64(TURNED_ROWS, patch->rows.size - done);
        turned.array = patch->array + at.array * run->size;
        turned.dense = patch->dense + at.dense * run->size;
        turned.indices =
            (const char *)patch->indices + at.index * dtype_size(run->picks.indices->dtype);
        int64_t bad = run->kernel(&turned);
        if (bad >= 0) return at.index + bad;
    }
    return -1;
}

static void move_pieces(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const pick_run *run = context;
    const picking *picks = &run->picks;
    pick_space space = picks->space;
    pick_place origin = picks->origin;
    pick_patch patch = {.step = space.step,
                        .limit = space.limit,
                        .owned = space.limit,
                        .wide_indices = picks->indices->dtype == KILN_I64,
                        .move = run->move,
                        .streams = run->streams,
                        .is_far = run->is_far};
    if (run->axis < 0) {
        patch.first_owned = space.limit * begin / run->pieces;
        patch.owned = space.limit * end / run->pieces - patch.first_owned;
    } else {
        pick_axis *cut = &space.axes[run->axis];
        pick_advance(&origin, cut, begin * run->grain);
        cut->size = min64(end * run->grain, cut->size) - begin * run->grain;
    }
    patch.columns = space.axes[0];
    patch.rows = space.axes[1];
    bool turns = suits_turning(run, &patch);
    int64_t patches = 1;
    for (int axis = 2; axis < space.rank; axis++) patches *= space.axes[axis].size;
    for (int64_t number = 0; number < patches; number++) {
        pick_place at = origin;
        pick_locate(&at, &space, 2, number);
        patch.array = (char *)picks->array->memory + at.array * run->size;
        patch.dense = (char *)picks->dense->memory + at.dense * run->size;
        patch.indices =
            (char *)picks->indices->memory + at.index * dtype_size(picks->indices->dtype);
        int64_t bad = turns ? move_turned(run, &patch) : run->kernel(&patch);
        if (bad >= 0) fault_report(run->fault, at.index - picks->origin.index + bad);
    }
}

/* Takes the slowest axis that gives enough pieces, or else the one that gives most. */
static void plan_cut(pick_run *run, int workers) {
    const picking *picks = &run->picks;
    const pick_space *space = &picks->space;
    bool any_axis = !picks->writes || picks->distinct;
    for (int64_t axis = 0, bytes = run->size; axis < space->rank;
         bytes *= space->axes[axis++].size) {
        int64_t grain = divide_up(SMALLEST_PIECE_BYTES, bytes);
        int64_t pieces = divide_up(space->axes[axis].size, grain);
        if ((any_axis || space->axes[axis].stride.array != 0) &&
            pieces >= min64(run->pieces, (int64_t)workers * PIECES_PER_WORKER))
            run->axis = (int)axis, run->grain = grain, run->pieces = pieces;
    }
    if (any_axis || run->pieces >= workers) return;
    bool runs = space->axes[0].stride.index == 0;
    if (!run->is_far && (!runs || space->axes[0].size * run->size < SMALLEST_OWNED_RUN)) return;
    run->axis = -1;
    run->pieces = min64(runs ? workers : min64(workers, MOST_ELEMENT_OWNERS), space->limit);
}

/* A patch of a few rows costs more to start than to read, so its rows follow a longer axis. */
static void lengthen_rows(pick_space *space) {
    for (int axis = 2; axis < space->rank && space->axes[1].size < FEWEST_ROWS; axis++) {
        pick_axis other = space->axes[axis];
        if (other.size <= space->axes[1].size) continue;
        space->axes[axis] = space->axes[1];
        space->axes[1] = other;
    }
}

kiln_status cpu_run_picks(device *self, const task *work_item) {
    const pick_kernels *kernels = ISA_PICK(as_cpu(self)->isa, pick_table);
    kiln_dtype dtype = work_item->outputs[0].dtype;
    pick_run run = {picking_of(work_item), .fault = work_item->fault, .size = dtype_size(dtype),
                    .pieces = 1};
    if (!run.picks.writes) lengthen_rows(&run.picks.space);
    run.grain = run.picks.space.axes[0].size;
    run.kernel = run.picks.adds
                     ? kernels->add[accumulated_type(dtype)]
                     : (run.picks.writes ? kernels->write : kernels->read)[size_class(dtype)];
    int64_t array_bytes = layout_count(&run.picks.array->layout) * run.size;
    int64_t dense_bytes = layout_count(&run.picks.dense->layout) * run.size;
    run.streams = run.picks.writes ? cpu_should_stream(array_bytes) && dense_bytes >= NEAR_BYTES
                                   : cpu_should_stream(dense_bytes);
    run.is_far = array_bytes >= NEAR_BYTES;
    run.move = as_cpu(self)->moves->by_size[size_class(dtype)];
    int workers = parallel_workers(as_cpu(self), &work_item->work);
    if (workers > 1) plan_cut(&run, workers);
    parallel_for(workers, run.pieces, move_pieces, &run);
    return KILN_OK;
}

INLINE void locate_with(const task *work_item, int64_t begin, int64_t end, int64_t width, bool wide,
                        bool narrows) {
    const coordinate_rule rule = *(const coordinate_rule *)work_item->parameters;
    const void *coordinates = operand_address(work_item->inputs);
    void *out = operand_address(work_item->outputs);
    int64_t start = coordinate_start(&rule);
    for (int64_t row = begin; row < end; row++) {
        int64_t total = start;
#pragma GCC unroll 3
        for (int axis = 0; axis < width; axis++) {
            u64 coordinate = index_at(coordinates, row * width + axis, wide);
            if (coordinate_add(&total, &rule.axes[axis], coordinate)) continue;
            fault_report(work_item->fault, row * width + axis);
            return;
        }
        position_store(out, row, total, narrows);
    }
}

/* With a constant width, the rule stays in registers. */
INLINE void locate_of_type(const task *work_item, int64_t begin, int64_t end, bool wide) {
    int64_t width = work_item->inputs[0].layout.shape[1];
    bool narrows = work_item->outputs[0].dtype == KILN_I32;
    if (narrows && width == 2)
        locate_with(work_item, begin, end, 2, wide, true);
    else if (narrows && width == 3)
        locate_with(work_item, begin, end, 3, wide, true);
    else
        locate_with(work_item, begin, end, width, wide, narrows);
}

static void locate_rows(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const task *work_item = context;
    if (work_item->inputs[0].dtype == KILN_I64)
        locate_of_type(work_item, begin, end, true);
    else
        locate_of_type(work_item, begin, end, false);
}

kiln_status cpu_run_locate(device *self, const task *work_item) {
    parallel_for(parallel_workers(as_cpu(self), &work_item->work),
                 work_item->inputs[0].layout.shape[0], locate_rows, (void *)work_item);
    return KILN_OK;
}
