/* Launches the copies that are transposes, and the parts of assemblies. */
#include "host/opencl/launch.h"
#include "src/core/assembly.h"

enum {
    GROUP_SIZE = 256,  /* a multiple of every vendor's wave */
    SHORTEST_SIDE = 8, /* a thinner matrix leaves most of a group idle, and a plain map does well */
    BATCH_AXES = KILN_MAX_RANK - 2
};

/* As in cl/layout/transpose.cl. */
typedef struct axis {
    int64_t size, source, target;
} axis;

typedef struct transposition {
    int64_t source_offset, target_offset, batch_rank;
    axis rows, columns, batches[BATCH_AXES];
} transposition;

static int64_t tile_side(const device *target, const task *work_item) {
    int64_t size = dtype_size(work_item->outputs[0].dtype);
    int64_t side = as_opencl(target)->tuned[TUNED_transpose_side] << (size <= 2);
    while (side > 1 && side * (side + 1) * size > (int64_t)as_opencl(target)->local_memory_bytes)
        side /= 2;
    return side;
}

/* Returns the number of tiles, or 0 if the task is not a transpose. */
static int64_t plan_transposition(const device *target, const task *work_item,
                                  transposition *plan) {
    const program *code = work_item->program;
    if (code->instruction_count > 0 || code->input_count != 1 || code->output_count != 1) return 0;
    const layout *from = &work_item->inputs[0].layout, *to = &work_item->outputs[0].layout;
    int last = to->rank - 1, row = last - 1;
    while (row >= 0 && abs64(from->strides[row]) != 1) row--;
    if (row < 0 || abs64(from->strides[last]) <= 1) return 0;
    *plan = (transposition){from->offset, to->offset};
    int64_t tiles = 1;
    for (int i = last; i >= 0; i--) {
        axis *slot = i == last  ? &plan->columns
                     : i == row ? &plan->rows
                                : &plan->batches[plan->batch_rank++];
        *slot = (axis){to->shape[i], from->strides[i], to->strides[i]};
        tiles *= i == last || i == row ? divide_up(slot->size, tile_side(target, work_item))
                                       : slot->size;
    }
    return tiles;
}

static fitness offer_transpose(const device *self, const task *work_item) {
    transposition plan;
    int64_t tiles = plan_transposition(self, work_item, &plan);
    if (tiles == 0 || tiles > INT32_MAX) return DECLINES;
    return min64(plan.rows.size, plan.columns.size) >= SHORTEST_SIDE ? PREFERRED : ABLE;
}

static kiln_status run_transpose(device *base, const task *work_item) {
    opencl_device *target = as_opencl(base);
    transposition plan;
    int64_t tiles = plan_transposition(base, work_item, &plan);
    int64_t group = min64((int64_t)target->group_limit, GROUP_SIZE);
    definitions text;
    definitions_init(&text);
    define_type(&text, "T", dtype_unsigned(dtype_size(work_item->outputs[0].dtype)));
    define_integer(&text, "SIDE", tile_side(base, work_item));
    define_integer(&text, "GROUP_SIZE", group);
    define_integer(&text, "BATCH_AXES", BATCH_AXES);
    launch request = {"cl/layout/transpose.cl", "transpose", &text, {tiles}, {group}};
    return opencl_launch(target, &request,
                         ARGUMENTS(ARGUMENT(work_item->inputs[0].memory),
                                   ARGUMENT(work_item->outputs[0].memory), ARGUMENT(plan)));
}

static kiln_status run_assembly(device *base, const task *work_item) {
    part_list list;
    program code;
    assembly_list_parts(work_item, &list);
    program_copy(&code, work_item->outputs[0].dtype);
    for (int i = 0; i < list.count; i++) {
        task step = {&map_task,
                     1,
                     1,
                     .program = &code,
                     .inputs = {list.parts[i].from},
                     .outputs = {list.parts[i].to}};
        task_simplify(&step);
        const implementation *method = device_choose(base, &step, NULL);
        if (!method) return FAIL(KILN_ERROR_UNSUPPORTED, "%s cannot copy a part", base->selector);
        TRY(method->run(base, &step));
    }
    return KILN_OK;
}

const implementation opencl_layout_implementations[] = {
    {&map_task, "transpose", offer_transpose, run_transpose},
    {&assembly_task, "parts", NULL, run_assembly},
    {0},
};
