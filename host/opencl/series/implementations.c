/* Launches programs that work along lines, and short windows. */
#include "host/opencl/fused_launch.h"
#include "src/core/window.h"

enum {
    RUN = 4,             /* elements that an item holds: a 16-byte load of f32 */
    SERIAL_RUN = 8,      /* where an item has a contiguous line to itself: a whole 32-byte sector */
    LONG_RUN = 64,       /* from here on, private arrays leave room for few items */
    SHORTEST_CHUNK = 16, /* steps */
    MOST_CHUNKS = 512    /* each item adds up the totals before its own */
};

/* The fields of line_plan in cl/fused/lines.cl. */
enum { LINE_COUNT, LANES, CHUNKS, STEPS, TOTALS_ONLY, PLAN_FIELDS };

typedef struct line_shape {
    bool along_rows, shares;
    int64_t group, run;
    int64_t plan[PLAN_FIELDS];
} line_shape;

static bool runs_along_rows(const task *work_item) {
    int line = work_item->outputs[0].layout.rank - 1;
    for (int i = task_operand_count(work_item) - 1; i >= 0; i--) {
        const layout *view = &task_operand(work_item, i)->layout;
        if (view->strides[line] != 0 && view->strides[line - 1] != 0 && view->shape[line - 1] > 1)
            return abs64(view->strides[line]) < abs64(view->strides[line - 1]);
    }
    return true;
}

static line_shape shape_lines(const opencl_device *target, const task *work_item) {
    const layout *space = &work_item->outputs[0].layout;
    int64_t length = space->shape[space->rank - 1], lines = layout_count(space) / length, lanes = 1;
    bool recurs = program_count(work_item->program, LINE_RECURRENCE, 0) > 0;
    bool whole = program_count(work_item->program, LINE_SCAN, SCAN_REVERSED) > 0;
    line_shape self = {runs_along_rows(work_item), !recurs && !opencl_is_cpu(target),
                       fused_group_size(target, TUNED_lines_group), recurs ? SERIAL_RUN : RUN};
    if (self.shares) {
        int64_t beside =
            self.along_rows || whole ? 1 : power_of_two_above(space->shape[space->rank - 2]);
        lanes = clamp64(self.group / beside, 1, power_of_two_above(divide_up(length, RUN)));
    }
    if (whole) self.run = max64(self.run, power_of_two_above(divide_up(length, lanes)));
    if (self.run >= LONG_RUN) self.group = lanes;
    int64_t steps = divide_up(length, lanes * self.run), chunks = 1;
    if (task_can_split_lines(work_item)) {
        int64_t busy_items =
            self.group * target->tuned[TUNED_groups_per_unit] * target->base.compute_units;
        chunks =
            clamp64(min64(busy_items / (lines * lanes), steps / SHORTEST_CHUNK), 1, MOST_CHUNKS);
    }
    self.plan[LINE_COUNT] = lines;
    self.plan[LANES] = lanes;
    self.plan[STEPS] = divide_up(steps, chunks);
    self.plan[CHUNKS] = divide_up(steps, self.plan[STEPS]);
    return self;
}

static kiln_status launch_lines(opencl_device *target, const task *work_item,
                                const line_shape *shape, void *totals) {
    fused_launch self;
    const int64_t *plan = shape->plan;
    fused_begin(&self, work_item, 1);
    fused_add_numbers(&self, PLAN_FIELDS, plan);
    self.arguments[self.argument_count++] = ARGUMENT(totals);
    define_integer(&self.definitions, "ALONG_ROWS", shape->along_rows && shape->shares);
    define_integer(&self.definitions, "SHARES_LINES", shape->shares);
    define_integer(&self.definitions, "GROUP_SIZE", shape->group);
    define_integer(&self.definitions, "RUN", shape->run);
    launch request = {"cl/fused/lines.cl",
                      "lines",
                      NULL,
                      {divide_up(plan[LINE_COUNT] * plan[CHUNKS], shape->group / plan[LANES])},
                      {shape->group}};
    return fused_finish(&self, target, work_item->outputs, request);
}

static kiln_status run_lines(device *base, const task *work_item) {
    opencl_device *target = as_opencl(base);
    line_shape shape = shape_lines(target, work_item);
    void *totals = work_item->outputs[0].memory; /* any buffer, unless there are chunks */
    if (shape.plan[CHUNKS] > 1) {
        TRY(task_scratch(work_item, shape.plan[LINE_COUNT] * shape.plan[CHUNKS] * WIDEST_ELEMENT,
                         &totals));
        shape.plan[TOTALS_ONLY] = true;
        TRY(launch_lines(target, work_item, &shape, totals));
        shape.plan[TOTALS_ONLY] = false;
    }
    return launch_lines(target, work_item, &shape, totals);
}

static void define_statistic(definitions *out, const task *work_item) {
    const window_parameters *asked = work_item->parameters;
    const char *from = dtype_name(dtype_in_kernels(work_item->inputs->dtype)),
               *type = dtype_name(dtype_in_kernels(work_item->outputs->dtype));
    definitions_print(out, "#define FROM %s\n#define T %s\n#define COMBINE %s_%s\n", from, type,
                      op_table[asked->combine].name, type);
    if (asked->before == OP_cast)
        definitions_print(out, "#define BEFORE from_%s_%s\n", from, type);
    else
        definitions_print(out, "#define BEFORE %s_%s\n", op_table[asked->before].name, type);
    definitions_print(out, "#define FINISH %s\n", asked->statistic == DEVIATION ? "sqrt" : "");
    define_integer(out, "DIVIDES", asked->statistic == MEAN);
    define_integer(out, "DISPERSES", asked->statistic >= VARIANCE);
}

static kiln_status run_windows(device *base, const task *work_item) {
    opencl_device *target = as_opencl(base);
    const window_parameters *asked = work_item->parameters;
    const operand *input = work_item->inputs, *output = work_item->outputs;
    const int64_t *shape = output->layout.shape, *strides = input->layout.strides;
    int64_t group = fused_group_size(target, TUNED_lines_group);
    bool staged = shape[2] == 1 && shape[1] >= group / 2;
    definitions before;
    definitions_init(&before);
    define_statistic(&before, work_item);
    define_integer(&before, "STAGED", staged);
    define_integer(&before, "GROUP_SIZE", group);
    define_integer(&before, "RUN", RUN);
    define_integer(&before, "LONGEST_WINDOW", LONGEST_DIRECT_WINDOW);
    int64_t groups = staged ? shape[0] * divide_up(shape[1], group * RUN)
                            : divide_up(layout_count(&output->layout), group);
    element divisor = constant_convert(&(constant){.real = asked->divisor}, output->dtype);
    return opencl_launch(
        target, &(launch){"cl/series/window.cl", "windows", &before, {groups}, {group}},
        ARGUMENTS(ARGUMENT(input->memory), ARGUMENT(input->layout.offset), ARGUMENT(strides[0]),
                  ARGUMENT(strides[1]), ARGUMENT(strides[2]), ARGUMENT(output->memory),
                  ARGUMENT(shape[0]), ARGUMENT(shape[1]), ARGUMENT(shape[2]),
                  ARGUMENT(asked->window), {divisor.bytes, dtype_size(output->dtype)}));
}

const implementation opencl_series_implementations[] = {
    {&window_task, "staged", NULL, run_windows},
    {&lines_task, "lanes", offer_fused, run_lines},
    {&line_fold_task, "lanes", offer_fused, run_lines},
    {0},
};
