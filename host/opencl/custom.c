/* Launches a user's kernel. */
#include "src/core/custom.h"

#include "host/opencl/launch.h"

static void define_array_type(definitions *text, const char *name, kiln_dtype dtype) {
    static const char *const types[] = {
        [KILN_BOOL] = "uchar", [KILN_I8] = "char",     [KILN_U8] = "uchar",  [KILN_I16] = "short",
        [KILN_U16] = "ushort", [KILN_I32] = "int",     [KILN_U32] = "uint",  [KILN_I64] = "long",
        [KILN_U64] = "ulong",  [KILN_F16] = "half",    [KILN_F32] = "float", [KILN_F64] = "double",
        [KILN_C64] = "float2", [KILN_C128] = "double2"};
    definitions_print(text, "#define %s %s\n", name, types[dtype]);
}

static kiln_status run(device *base, const task *work_item) {
    static const char *const input_names[] = {"INPUT0", "INPUT1", "INPUT2", "INPUT3"};
    opencl_device *self = as_opencl(base);
    const kiln_kernel_definition *given = custom_of(work_item);
    const custom_parameters *parameters = work_item->parameters;
    cl_long count = layout_count(&work_item->outputs[0].layout);
    definitions types;
    definitions_init(&types);
    define_array_type(&types, "RESULT", work_item->outputs[0].dtype);
    kernel_argument arguments[KILN_MAX_KERNEL_INPUTS + 3] = {
        ARGUMENT(work_item->outputs[0].memory)};
    int used = 1;
    for (int i = 0; i < work_item->input_count; i++) {
        define_array_type(&types, input_names[i], work_item->inputs[i].dtype);
        arguments[used++] = ARGUMENT(work_item->inputs[i].memory);
    }
    definitions_print(&types, "#line 1\n");
    arguments[used++] = ARGUMENT(count);
    if (parameters->bytes > 0)
        arguments[used++] = (kernel_argument){parameters->given, parameters->bytes};
    size_t size = given->group_size
                      ? given->group_size
                      : (size_t)min64(self->tuned[TUNED_map_group], (int64_t)self->group_limit);
    launch request = {given->name, given->name,
                      &types,      {(count - 1) / size + 1},
                      {size},      .source = given->source};
    return opencl_launch(self, &request, used, arguments);
}

const implementation opencl_custom_implementations[] = {{&custom_task, "kernel", NULL, run}, {0}};
