/* Launches maps and folds. */
#include "host/opencl/emit.h"
#include "host/opencl/launch.h"
#include <string.h>

enum {
    GROUP_SIZE = 256, /* a multiple of every vendor's wave, and within every GPU's limit */
    CPU_GROUP_SIZE = 64,
    GPU_PACK_BYTES = 16, /* the widest load that GPUs have */
    WIDEST_PACK_BYTES = 64,
    CHEAP_PROGRAM = 48,  /* a dearer one is bound by arithmetic, and gains nothing from packs */
    GROUPS_PER_UNIT = 8, /* enough to hide memory latency */
    SHORTEST_RUN = 4,    /* of steps by one item of a fold, to be worth its share of the tree */
    LONGEST_RUN = 128,   /* bounds the rounding error of that serial part */
    MOST_NUMBERS = (MAX_INPUTS + MAX_OUTPUTS + 2) * (KILN_MAX_RANK + 1),
    MOST_ARGUMENTS = 2 * (MAX_INPUTS + MAX_OUTPUTS) + MAX_SCALARS + 2
};

/* A launch being put together. Positions are 32-bit where they fit, which GPUs much prefer. */
typedef struct fused_launch {
    const task *task;
    int rank, axes[KILN_MAX_RANK]; /* the task's axes, in the kernel's order */
    int64_t width;
    size_t position_bytes;
    int argument_count;
    size_t number_bytes;
    kernel_argument arguments[MOST_ARGUMENTS];
    char numbers[MOST_NUMBERS * sizeof(int64_t)];
    definitions definitions;
} fused_launch;

static size_t position_bytes(const task *work_item) {
    int64_t furthest = layout_count(&work_item->outputs[0].layout), lowest, highest;
    for (int i = 0; i < task_operand_count(work_item); i++) {
        layout_span(&task_operand(work_item, i)->layout, &lowest, &highest);
        furthest = max64(furthest, highest);
    }
    /* Half the range leaves room for rounding up to whole packs and groups. */
    return furthest <= INT32_MAX / 2 ? sizeof(int32_t) : sizeof(int64_t);
}

static fitness offer_fused(const device *self, const task *work_item) {
    size_t layout_bytes = (work_item->outputs[0].layout.rank + 1) * position_bytes(work_item);
    size_t bytes = (task_operand_count(work_item) + 2) * (sizeof(cl_mem) + layout_bytes) +
                   work_item->program->scalar_count * sizeof(double);
    return bytes <= as_opencl(self)->max_argument_bytes ? PREFERRED : DECLINES;
}

static bool is_aligned(const layout *view, int64_t width) {
    bool aligned = view->offset % width == 0 && view->strides[view->rank - 1] == 1;
    for (int axis = 0; axis < view->rank - 1; axis++) aligned &= view->strides[axis] % width == 0;
    return aligned;
}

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
    bool suits = work_item->kind == &map_task ? is_aligned(space, width)
                                              : space->strides[space->rank - 1] == 0;
    return suits ? width : 1;
}

static void add_numbers(fused_launch *self, int count, const int64_t *numbers) {
    char *start = self->numbers + self->number_bytes;
    for (int i = 0; i < count; i++)
        memcpy(start + i * self->position_bytes, &numbers[i],
               self->position_bytes); /* little-endian */
    self->number_bytes += count * self->position_bytes;
    self->arguments[self->argument_count++] =
        (kernel_argument){start, count * self->position_bytes};
}

static void add_operand(fused_launch *self, const operand *array) {
    int64_t numbers[KILN_MAX_RANK + 1] = {array->layout.offset};
    for (int i = 0; i < self->rank; i++) numbers[i + 1] = array->layout.strides[self->axes[i]];
    self->arguments[self->argument_count++] = ARGUMENT(array->memory);
    add_numbers(self, self->rank + 1, numbers);
}

/* Puts a fold's reduced axes last, and returns the number of the others. */
static int begin_launch(fused_launch *self, const opencl_device *target, const task *work_item) {
    const layout *space = &work_item->outputs[0].layout;
    self->task = work_item;
    self->rank = self->argument_count = 0;
    self->number_bytes = 0;
    self->width = pack_width(target, work_item);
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
    add_numbers(self, self->rank, sizes);
    unsigned aligned = 0;
    for (int i = 0; i < work_item->input_count; i++)
        aligned |=
            (unsigned)(self->width > 1 && is_aligned(&work_item->inputs[i].layout, self->width))
            << i;
    definitions_init(&self->definitions);
    emit_program(&self->definitions, work_item->program, work_item->kind == &fold_task, aligned);
    define_type(&self->definitions, "POSITION",
                self->position_bytes == sizeof(int32_t) ? KILN_I32 : KILN_I64);
    define_integer(&self->definitions, "RANK", self->rank);
    define_integer(&self->definitions, "WIDTH", self->width);
    return kept_rank;
}

/* The items along axes [first, last) of the kernel's order. */
static int64_t item_count(const fused_launch *self, int first, int last) {
    int64_t count = 1;
    for (int i = first; i < last; i++)
        count *= divide_up(self->task->outputs[0].layout.shape[self->axes[i]],
                           i == self->rank - 1 ? self->width : 1);
    return count;
}

static kiln_status finish_launch(fused_launch *self, opencl_device *target, const operand *outputs,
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

static int64_t group_size(const opencl_device *self) {
    return min64((int64_t)self->group_limit, opencl_is_cpu(self) ? CPU_GROUP_SIZE : GROUP_SIZE);
}

static kiln_status run_map(device *base, const task *work_item) {
    opencl_device *target = as_opencl(base);
    fused_launch self;
    begin_launch(&self, target, work_item);
    int64_t items = item_count(&self, 0, self.rank), group = group_size(target);
    add_numbers(&self, 1, &items);
    return finish_launch(
        &self, target, work_item->outputs,
        (launch){"cl/fused/map.cl", "map", NULL, {divide_up(items, group)}, {group}});
}

/* The fields of fold_plan in cl/fused/fold.cl. */
enum { OUTPUT_COUNT, STEPS, LANES, CHUNKS, CHUNK_STEPS, PLAN_FIELDS };

static void plan_fold(const opencl_device *target, bool along_rows, int64_t *plan) {
    int64_t group = group_size(target), outputs = plan[OUTPUT_COUNT], steps = plan[STEPS];
    int64_t useful_lanes = min64(group, power_of_two_above(divide_up(steps, SHORTEST_RUN)));
    /* Neighbouring items read neighbouring elements: of one output's row, or of adjacent outputs.
     */
    plan[LANES] = opencl_is_cpu(target) ? 1
                  : along_rows          ? useful_lanes
                               : clamp64(group / power_of_two_above(outputs), 1, useful_lanes);
    int64_t busy_items = group * GROUPS_PER_UNIT * target->base.compute_units;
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
    int kept_rank = begin_launch(&self, target, pass);
    const layout *space = &pass->outputs[0].layout;
    bool along_rows = space->strides[space->rank - 1] == 0;
    int64_t group = group_size(target);
    int64_t plan[PLAN_FIELDS] = {item_count(&self, 0, kept_rank),
                                 item_count(&self, kept_rank, self.rank)};
    plan_fold(target, along_rows, plan);
    add_numbers(&self, PLAN_FIELDS, plan);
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
    TRY(finish_launch(&self, target, plan[CHUNKS] > 1 ? partials : pass->outputs, request));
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
