/* Registering and launching the user's own kernels. */
#include "src/graph/call.h"
#include "src/graph/context.h"
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 63 };

static bool is_identifier(const char *name) {
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    return length > 0 && length <= LONGEST_NAME && !name[length] && !strchr("0123456789", *name);
}

kiln_status kiln_register_kernel(kiln_context *context, const kiln_kernel_definition *definition,
                                 const kiln_kernel **kernel) {
    if (kernel) *kernel = NULL;
    if (!context || !definition || !kernel || !definition->name || !definition->source)
        return FAIL(KILN_ERROR_ARGUMENT,
                    "register_kernel: an argument, the name or the source is NULL");
    if (!is_identifier(definition->name))
        return FAIL(KILN_ERROR_ARGUMENT,
                    "register_kernel: the name must be a C identifier of at most %d letters",
                    LONGEST_NAME);
    size_t name_bytes = strlen(definition->name) + 1, source_bytes = strlen(definition->source) + 1;
    kiln_kernel *made = malloc(sizeof *made + name_bytes + source_bytes);
    if (!made) return OUT_OF_MEMORY();
    *made = (kiln_kernel){
        {.name = made->texts, .device_only = !definition->cpu, .family = &custom_task},
        *definition,
        context};
    made->definition.name = memcpy(made->texts, definition->name, name_bytes);
    made->definition.source = memcpy(made->texts + name_bytes, definition->source, source_bytes);
    machine_lock(&context->machine);
    /* Placing it will need a device, and may not let go of the lock to look for one. */
    if (!definition->cpu && context->machine.pinned == AUTOMATIC)
        machine_discover(&context->machine);
    made->next = context->kernels;
    *kernel = context->kernels = made;
    machine_unlock(&context->machine);
    return KILN_OK;
}

static kiln_status add_operand(work *cost, kiln_dtype dtype, const layout *shape) {
    if (!dtype_is_valid(dtype) || dtype_is(dtype, TYPES_KEY))
        return FAIL(KILN_ERROR_TYPE, "a kernel cannot take type %d", (int)dtype);
    cost->bytes += (double)(layout_count(shape) * dtype_size(dtype));
    cost->fp64 |= dtype_needs_fp64(dtype);
    return KILN_OK;
}

static kiln_status build_launch(call *self, task_request *request, array_view *inputs,
                                double operations, array_view *result) {
    double count = (double)layout_count(request->results[0].shape);
    request->work = (work){.operations = count * (operations > 1 ? operations : 1),
                           .parallelism = count,
                           .launches = 1};
    TRY(add_operand(&request->work, request->results[0].dtype, request->results[0].shape));
    for (array_view *input = inputs; input < inputs + request->operand_count; input++) {
        if (layout_count(&input->layout) == 0 && count > 0)
            return FAIL(KILN_ERROR_SHAPE, "input %d is empty", (int)(input - inputs));
        TRY(add_operand(&request->work, view_type(input), &input->layout));
        if (!layout_is_packed(&input->layout) || input->layout.offset != 0)
            TRY(call_cast(self, input, view_type(input)));
    }
    request->operands = inputs;
    return call_task(self, request, result);
}

static kiln_status check_launch(const kiln_context *context, const kiln_kernel *kernel,
                                int input_count, const kiln_array *inputs, const void *parameters,
                                size_t bytes) {
    if (!kernel || kernel->owner != context)
        return FAIL(KILN_ERROR_ARGUMENT, "the kernel is NULL, or of another context");
    if (input_count < 0 || input_count > KILN_MAX_KERNEL_INPUTS || (input_count > 0 && !inputs))
        return FAIL(KILN_ERROR_ARGUMENT, "needs a list of at most %d inputs",
                    KILN_MAX_KERNEL_INPUTS);
    if (bytes > KILN_MAX_KERNEL_PARAMETER_BYTES || (bytes > 0 && !parameters))
        return FAIL(KILN_ERROR_ARGUMENT,
                    "needs at most %d bytes of parameters, and a pointer to them",
                    KILN_MAX_KERNEL_PARAMETER_BYTES);
    return KILN_OK;
}

kiln_array kiln_launch(kiln_scope *scope, const kiln_kernel *kernel, int input_count,
                       const kiln_array *inputs, const void *parameters, size_t parameter_bytes,
                       kiln_dtype dtype, int rank, const int64_t *shape) {
    if (kiln_scope_status(scope) != KILN_OK) return NO_ARRAY;
    kiln_status status =
        check_launch(scope->context, kernel, input_count, inputs, parameters, parameter_bytes);
    if (status == KILN_OK) status = shape_check(rank, shape);
    call self;
    array_view views[KILN_MAX_KERNEL_INPUTS], result;
    if (!call_begin(&self, scope, status == KILN_OK ? kernel->kind.name : "launch",
                    status == KILN_OK ? input_count : 0, inputs, views))
        return NO_ARRAY;
    if (status != KILN_OK) return call_end(&self, status, NULL);
    custom_parameters given = {.bytes = parameter_bytes};
    if (parameter_bytes > 0) memcpy(given.given, parameters, parameter_bytes);
    layout packed;
    layout_pack(&packed, rank, shape);
    task_request request = {&kernel->kind, TASK_PARAMETERS(given), .operand_count = input_count,
                            .results = {{dtype, &packed}}};
    return call_end(&self,
                    build_launch(&self, &request, views, kernel->definition.operations, &result),
                    &result);
}
