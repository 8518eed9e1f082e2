/* Launches maps and folds. */
#include "host/opencl/fused_launch.h"

enum {
    GPU_PACK_BYTES = 16, /* the widest load that GPUs have */
    WIDEST_PACK_BYTES = 64,
    CHEAP_PROGRAM = 48, /* a dearer one is bound by arithmetic, and gains nothing from packs */
    SHORTEST_RUN = 4,   /* of steps by one item of a fold, to be worth its share of the tree */
    LONGEST_RUN = 128   /* bounds the rounding error of that serial part */
};

/* How many neighbours along the last axis one item takes. */
static int64_t pack_width(const opencl_device *self, const task *work_item) {
    const layout *space = &work_item->outputs[0].layout;
    int64_t narrowest = WIDEST_ELEMENT, widest = 1;
    for (int i = 0; i < task_operand_count(work_item); i++) {
        const operand *array = task_operand(work_item, i);
        if ((uint64_t)array->layout.strides[space->rank - 1] > 1 ||
            !dtype_is(array->dtype, TYPES_ORDERED))
            return 1;
        narrowest = min64(narrowest, dtype_size(array->dtype));
        widest = max64(widest, dtype_size(array->dtype));
    }
    int64_t width =
        min64(WIDEST_PACK_BYTES / widest, opencl_is_cpu(self) ? 16 : GPU_PACK_BYTES / narrowest);
    if (program_cost(work_item->program) > CHEAP_PROGRAM || space->shape[space->rank - 1] < width)
        return 1;
    bool suits = work_item->kind == &map_task ? layout_suits_packs(space, width)
                                              : space->strides[space->rank - 1] == 0;
    return suits ? width : 1;
}

/* The items along axes [first, last) of the kernel's order. */
static int64_t item_count(const fused_launch *self, int first, int last) {
    int64_t count = 1;
    for (int i = first; i < last; i++)
        count *= divide_up(self->task->outputs[0].layout.shape[self->axes[i]],
                           i == self->rank - 1 ? self->width : 1);
    return count;
}

static kiln_status run_map(device *base, const task *work_item) {
    opencl_device *target = as_opencl(base);
    fused_launch self;
    fused_begin(&self, work_item, pack_width(target, work_item));
    int64_t items = item_count(&self, 0, self.rank),
            group = fused_group_size(target, TUNED_map_group);
    fused_add_numbers(&self, 1, &items);
    return fused_finish(
        &self, target, work_item->outputs,
        (launch){"cl/fused/map.cl", "map", NULL, {divide_up(items, group)}, {group}});
}

/* The fields of fold_plan in cl/fused/fold.cl. */
enum { OUTPUT_COUNT, STEPS, LANES, CHUNKS, CHUNK_STEPS, SHORTEST, PLAN_FIELDS };

static void plan_fold(const opencl_device *target, bool along_rows, int64_t *plan) {
    int64_t group = fused_group_size(target, TUNED_fold_group), outputs = plan[OUTPUT_COUNT],
            steps = plan[STEPS];
    int64_t useful_lanes = min64(group, power_of_two_above(divide_up(steps, SHORTEST_RUN)));
    /* Neighbouring items read neighbouring elements: of one output's row, or of adjacent outputs.
     */
    plan[LANES] = opencl_is_cpu(target) ? 1
                  : along_rows          ? useful_lanes
                               : clamp64(group / power_of_two_above(outputs), 1, useful_lanes);
    int64_t busy_items = group * target->tuned[TUNED_groups_per_unit] * target->base.compute_units;
    int64_t run =
        clamp64(divide_up(outputs * steps, busy_items), 4 * (int64_t)SHORTEST_RUN, LONGEST_RUN);
    plan[CHUNK_STEPS] = run * plan[LANES];
    plan[CHUNKS] = divide_up(steps, plan[CHUNK_STEPS]);
}

static kiln_status launch_fold(opencl_device *target, const task *original, const task *pass);

/* Reduces the [outputs, chunks] matrices of partial results. */
static kiln_status join_chunks(opencl_device *target, const task *original, const task *pass,
                               const operand *partials, const int64_t *plan) {
    program code;
    program_init(&code);
    task next = {.kind = &fold_task,
                 .input_count = pass->output_count,
                 .output_count = pass->output_count,
                 .program = &code};
    for (int i = 0; i < pass->output_count; i++) {
        code.outputs[code.output_count++] = program_input(&code, partials[i].dtype);
        code.combine[i] = pass->program->combine[i];
        next.inputs[i] = partials[i];
        next.inputs[i].layout =
            (layout){2, 0, {plan[OUTPUT_COUNT], plan[CHUNKS]}, {plan[CHUNKS], 1}};
        next.outputs[i] = pass->outputs[i];
        next.outputs[i].layout = (layout){2, 0, {plan[OUTPUT_COUNT], plan[CHUNKS]}, {1, 0}};
    }
    return launch_fold(target, original, &next);
}

/* Each output's partial results lie side by side, in the order of the outputs. */
static kiln_status allocate_partials(const task *original, const task *pass, const int64_t *plan,
                                     operand *partials) {
    int64_t count = plan[OUTPUT_COUNT] * plan[CHUNKS];
    for (int i = 0; i < pass->output_count; i++) {
        partials[i] = pass->outputs[i];
        for (int axis = 0; axis < partials[i].layout.rank; axis++)
            partials[i].layout.strides[axis] *= plan[CHUNKS];
        TRY(task_scratch(original, count * dtype_size(partials[i].dtype), &partials[i].memory));
    }
    return KILN_OK;
}

static kiln_status launch_fold(opencl_device *target, const task *original, const task *pass) {
    fused_launch self;
    int kept_rank = fused_begin(&self, pass, pack_width(target, pass));
    const layout *space = &pass->outputs[0].layout;
    bool along_rows = space->strides[space->rank - 1] == 0;
    int64_t group = fused_group_size(target, TUNED_fold_group);
    int64_t plan[PLAN_FIELDS] = {item_count(&self, 0, kept_rank),
                                 item_count(&self, kept_rank, self.rank)};
    plan_fold(target, along_rows, plan);
    plan[SHORTEST] = INT64_MAX;
    for (int i = 0; i < pass->output_count; i++)
        plan[SHORTEST] =
            min64(plan[SHORTEST], pass->outputs[i].layout.shape[self.axes[self.rank - 1]]);
    fused_add_numbers(&self, PLAN_FIELDS, plan);
    define_integer(&self.definitions, "KEPT_RANK", kept_rank);
    define_integer(&self.definitions, "ALONG_ROWS", along_rows);
    define_integer(&self.definitions, "GROUP_SIZE", group);
    define_integer(&self.definitions, "SHARES_OUTPUTS", !opencl_is_cpu(target));
    operand partials[MAX_OUTPUTS];
    if (plan[CHUNKS] > 1) TRY(allocate_partials(original, pass, plan, partials));
    launch request = {"cl/fused/fold.cl",
                      "fold",
                      NULL,
                      {divide_up(plan[OUTPUT_COUNT] * plan[CHUNKS], group / plan[LANES])},
                      {group}};
    TRY(fused_finish(&self, target, plan[CHUNKS] > 1 ? partials : pass->outputs, request));
    return plan[CHUNKS] > 1 ? join_chunks(target, original, pass, partials, plan) : KILN_OK;
}

static kiln_status run_fold(device *base, const task *work_item) {
    return launch_fold(as_opencl(base), work_item, work_item);
}

const implementation opencl_fused_implementations[] = {
    {&map_task, "packs", offer_fused, run_map},
    {&fold_task, "tree", offer_fused, run_fold},
    {0},
};
