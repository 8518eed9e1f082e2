/* Launches ranges and random numbers. */
#include "host/opencl/launch.h"
#include "src/core/creation.h"

enum {
    GROUP_SIZE = 256, /* a multiple of every vendor's wave */
    BLOCK_BYTES = 16  /* of Philox, and of the widest store that GPUs have */
};

/* Integers of one size share a program. */
static kiln_dtype stored_type(kiln_dtype dtype) {
    return dtype_is(dtype, TYPES_FLOAT) ? dtype : dtype_unsigned(dtype_size(dtype));
}

/* `word_size` is how much of a block one element takes. */
static kiln_status generate(device *base, const task *work_item, const char *rule,
                            size_t rule_bytes, int64_t word_size) {
    opencl_device *target = as_opencl(base);
    const operand *output = work_item->outputs;
    int64_t count = layout_count(&output->layout), width = BLOCK_BYTES / word_size;
    int64_t group = min64((int64_t)target->group_limit, GROUP_SIZE);
    definitions text;
    definitions_init(&text);
    define_integer(&text, rule, 1);
    define_integer(&text, "WIDTH", width);
    define_type(&text, "T", stored_type(output->dtype));
    define_type(&text, "WORD", word_size == sizeof(u64) ? KILN_U64 : KILN_U32);
    launch request = {
        "cl/creation/generate.cl", "generate", &text, {divide_up(count, width * group)}, {group}};
    return opencl_launch(target, &request,
                         ARGUMENTS(ARGUMENT(output->memory), ARGUMENT(output->layout.offset),
                                   ARGUMENT(count), {work_item->parameters, rule_bytes}));
}

static kiln_status run_range(device *base, const task *work_item) {
    kiln_dtype dtype = work_item->outputs[0].dtype;
    size_t bytes = dtype == KILN_F32   ? sizeof(range_f32)
                   : dtype == KILN_F64 ? sizeof(range_f64)
                                       : sizeof(integer_range);
    return generate(base, work_item, "RANGE", bytes, dtype_size(dtype));
}

static kiln_status run_floats(device *base, const task *work_item) {
    return generate(base, work_item, work_item->kind == &normal_task ? "NORMAL" : "UNIFORM",
                    sizeof(random_draw), dtype_size(work_item->outputs[0].dtype));
}

static kiln_status run_integers(device *base, const task *work_item) {
    const random_draw *draw = work_item->parameters;
    return generate(base, work_item, "INTEGERS", sizeof *draw,
                    draw->span <= NARROW_SPAN ? sizeof(u32) : sizeof(u64));
}

const implementation opencl_creation_implementations[] = {
    {&range_task, "vectors", NULL, run_range},
    {&uniform_task, "vectors", NULL, run_floats},
    {&normal_task, "vectors", NULL, run_floats},
    {&integers_task, "vectors", NULL, run_integers},
    {0},
};
