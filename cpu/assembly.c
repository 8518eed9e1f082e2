/* Joins, insets and borders. Parts with long rows are copied one after another. Short rows would
 * have each part pass over the same cache lines, so then the result is finished a block at a time.
 */
#include "src/core/assembly.h"
#include "cpu/copy.h"
#include "cpu/interpreter.h"
#include "cpu/parallel.h"

enum {
    BLOCK_BYTES = 24 * KIB, /* leaves the sources some of the first-level cache */
    LONG_ROW_BYTES = 1024,
    FEWEST_WOVEN = 1024 /* elements, to repay the second step */
};

/* A block is up to `extent` indices of `axis`, at one index of each axis before it. */
typedef struct block_run {
    const cpu_device *cpu;
    const operand *output;
    part_list list;
    int64_t starts[MOST_ASSEMBLED_PARTS][KILN_MAX_RANK];
    int axis;
    int64_t extent, blocks_along, size;
    bool streams;
    bool weaves; /* each part has one element of each row, so they meet as planes and are transposed
                  */
} block_run;

/* Narrows a part to a block, and makes its target count from there. False if nothing is left. */
static bool cut_part(const block_run *run, int part, const int64_t *corner, layout *from,
                     layout *to) {
    *from = run->list.parts[part].from.layout;
    *to = run->list.parts[part].to.layout;
    for (int axis = 0; axis <= run->axis; axis++) {
        int64_t start = corner[axis] - run->starts[part][axis], first = max64(start, 0);
        int64_t count =
            min64(start + (axis == run->axis ? run->extent : 1), to->shape[axis]) - first;
        if (count <= 0) return false;
        view_narrow(from, axis, first, count);
        view_narrow(to, axis, first, count);
        to->offset -= corner[axis] * to->strides[axis];
    }
    to->offset -= run->output->layout.offset;
    return true;
}

static void fill_block(const block_run *run, const int64_t *corner, int64_t count, char *target) {
    _Alignas(CACHE_LINE) char planes[BLOCK_BYTES];
    int parts = run->list.count;
    for (int i = 0; i < parts; i++) {
        operand from, to;
        if (!cut_part(run, i, corner, &from.layout, &to.layout)) continue;
        from.memory = run->list.parts[i].from.memory;
        to.memory = run->weaves ? planes : target;
        from.dtype = to.dtype = run->output->dtype;
        for (int axis = 0; run->weaves && axis < to.layout.rank; axis++)
            to.layout.strides[axis] /= parts;
        if (run->weaves) to.layout.offset *= count / parts;
        copy_serially(run->cpu, &from, &to);
    }
    if (run->weaves)
        move_patch(run->cpu, run->size, packed_patch(target, parts, run->size),
                   (patch){planes, run->size, count / parts * run->size}, count / parts, parts);
}

static void fill_blocks(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const block_run *run = context;
    const layout *whole = &run->output->layout;
    _Alignas(CACHE_LINE) char stage[BLOCK_BYTES];
    for (int64_t block = begin; block < end; block++) {
        int64_t corner[KILN_MAX_RANK], rest = block / run->blocks_along;
        corner[run->axis] = block % run->blocks_along * run->extent;
        int64_t first = rest * whole->shape[run->axis] + corner[run->axis];
        for (int axis = run->axis - 1; axis >= 0; rest /= whole->shape[axis--])
            corner[axis] = rest % whole->shape[axis];
        int64_t pitch = whole->strides[run->axis];
        int64_t count = min64(run->extent, whole->shape[run->axis] - corner[run->axis]) * pitch;
        char *target = (char *)operand_address(run->output) + first * pitch * run->size;
        fill_block(run, corner, count, run->streams ? stage : target);
        if (run->streams) run->cpu->moves->stream(target, stage, count * run->size);
    }
}

static void run_in_blocks(block_run *run, const task *work_item) {
    const layout *whole = &run->output->layout;
    for (int i = 0; i < run->list.count; i++) {
        int64_t rest = run->list.parts[i].to.layout.offset - whole->offset;
        for (int axis = 0; axis < whole->rank; rest %= whole->strides[axis++])
            run->starts[i][axis] = rest / whole->strides[axis];
    }
    int64_t sheets = 1;
    for (run->axis = 0; whole->strides[run->axis] * run->size > BLOCK_BYTES; run->axis++)
        sheets *= whole->shape[run->axis];
    run->extent = BLOCK_BYTES / (whole->strides[run->axis] * run->size);
    run->blocks_along = divide_up(whole->shape[run->axis], run->extent);
    run->streams =
        copy_should_stream(layout_count(whole) * run->size, (int64_t)work_item->work.bytes);
    parallel_for(parallel_workers(run->cpu, &work_item->work), sheets * run->blocks_along,
                 fill_blocks, run);
}

/* The mean length of the parts' unbroken runs in the result. */
static int64_t mean_row(const block_run *run) {
    int64_t rows = 0;
    for (int i = 0; i < run->list.count; i++) {
        const layout *part = &run->list.parts[i].to.layout;
        int64_t own = 1, axis = part->rank - 1;
        while (axis > 0 && part->shape[axis] == run->output->layout.shape[axis]) axis--;
        while (axis-- > 0) own *= part->shape[axis];
        rows += own;
    }
    return layout_count(&run->output->layout) / max64(rows, 1);
}

static bool is_woven(const block_run *run, const assembly *plan) {
    const layout *whole = &run->output->layout;
    return plan->rule == ASSEMBLE_JOIN && whole->strides[plan->axis] == 1 &&
           whole->shape[plan->axis] == run->list.count && run->size < (int64_t)sizeof(element);
}

kiln_status run_assembly(device *self, const task *work_item) {
    const assembly *plan = work_item->parameters;
    block_run run;
    run.cpu = as_cpu(self);
    run.output = work_item->outputs;
    run.size = dtype_size(run.output->dtype);
    assembly_list_parts(work_item, &run.list);
    int64_t count = layout_count(&run.output->layout);
    if (count >= FEWEST_WOVEN && plan->axis != KILN_ALL_AXES &&
        mean_row(&run) * run.size < LONG_ROW_BYTES) {
        run.weaves = is_woven(&run, plan);
        run_in_blocks(&run, work_item);
        return KILN_OK;
    }
    for (int i = 0; i < run.list.count; i++)
        TRY(copy_part(run.cpu, work_item, &run.list.parts[i].from, &run.list.parts[i].to));
    return KILN_OK;
}
