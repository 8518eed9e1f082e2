/* Arrays in the caller's OpenCL buffers. */
#include "host/opencl/interop.h"

#include "src/graph/transfer.h"

kiln_status kiln_open_on_queue(const kiln_options *options, cl_command_queue queue,
                               kiln_context **context) {
    if (context) *context = NULL;
    if (!queue) return FAIL(KILN_ERROR_ARGUMENT, "open_on_queue: the queue is NULL");
    kiln_options adopting = options ? *options : (kiln_options){0};
    adopting.queue = queue;
    return kiln_open(&adopting, context);
}

kiln_status kiln_get_queue(kiln_context *context, int index, cl_command_queue *queue) {
    TRY(kiln_describe_device(context, index, &(kiln_device_info){0}));
    if (index == HOST || !queue)
        return FAIL(KILN_ERROR_ARGUMENT,
                    "get_queue: it needs an OpenCL device, and a place for the result");
    return interop_queue(memory_device(&context->machine.memory, index), queue);
}

/* An array in a buffer. All that lies in one buffer and its parts is taken to overlap. */
typedef struct located {
    int index;
    device *holder;
    operand array;
    int64_t span;
    interval range;
} located;

static kiln_status locate(const machine *devices, const kiln_buffer *buffer, kiln_dtype dtype,
                          int rank, const int64_t *shape, located *found) {
    if (!buffer) return FAIL(KILN_ERROR_ARGUMENT, "the buffer is NULL");
    buffer_facts facts;
    TRY(interop_inspect(buffer->memory, &facts));
    *found =
        (located){.index = 1,
                  .array = {buffer->memory, dtype},
                  .range = {.start = (uintptr_t)facts.whole, .end = (uintptr_t)facts.whole + 1}};
    while (found->index < devices->memory.device_count &&
           !interop_has_context(memory_device(&devices->memory, found->index), facts.context))
        found->index++;
    if (found->index == devices->memory.device_count)
        return FAIL(
            KILN_ERROR_DEVICE,
            "the buffer belongs to an OpenCL context that is not Kiln's: see kiln_open_on_queue");
    found->holder = memory_device(&devices->memory, found->index);
    layout *view = &found->array.layout;
    TRY(describe_memory(dtype, rank, shape, buffer->byte_strides, view));
    if (layout_count(view) == 0) return KILN_OK;
    size_t size = dtype_size(dtype);
    if (buffer->offset % size != 0)
        return FAIL(KILN_ERROR_ARGUMENT, "the offset is not a whole number of %s elements",
                    dtype_name(dtype));
    int64_t lowest, highest;
    view->offset = (int64_t)((buffer->offset < facts.bytes ? buffer->offset : facts.bytes) / size);
    layout_span(view, &lowest, &highest);
    found->span = highest + 1;
    if (lowest < 0 || (size_t)found->span > facts.bytes / size)
        return FAIL(KILN_ERROR_SIZE, "the array reaches outside the buffer of %zu bytes",
                    facts.bytes);
    return interop_wait_for(found->holder, buffer);
}

static kiln_status borrow_buffer(call *self, const kiln_buffer *buffer, kiln_dtype dtype, int rank,
                                 const int64_t *shape, array_view *result) {
    located found;
    TRY(locate(&self->scope->context->machine, buffer, dtype, rank, shape, &found));
    TRY(call_node(self, OP_data, dtype, &(layout){.rank = 1, .shape = {found.span}}, 0, NULL,
                  result));
    result->layout = found.array.layout;
    if (found.span == 0) return KILN_OK;
    TRY(interop_retain(found.holder, buffer->memory));
    storage_wrap(&result->node->storage, found.index, buffer->memory);
    loan_begin(self->scope, result->node, found.range);
    return KILN_OK;
}

kiln_array kiln_borrow_buffer(kiln_scope *scope, const kiln_buffer *buffer, kiln_dtype dtype,
                              int rank, const int64_t *shape) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, "borrow_buffer", 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&self, borrow_buffer(&self, buffer, dtype, rank, shape, &result), &result);
}

static kiln_status copy_to(call *self, const array_view *array, const located *target) {
    kiln_context *context = self->scope->context;
    operand source;
    TRY(check_distinct(&target->array.layout));
    TRY(call_fetch(self, array, target->index, &source));
    TRY(loans_detach_within(context, target->range));
    TRY(call_fetch(self, array, target->index, &source));
    array->node->storage.pins++;
    kiln_status status = machine_copy(&context->machine, target->index, &source, &target->array);
    array->node->storage.pins--;
    return status;
}

static kiln_status read_to_buffer(call *self, const array_view *array, const kiln_buffer *buffer,
                                  cl_event *done) {
    located target;
    TRY(locate(&self->scope->context->machine, buffer, view_type(array), array->layout.rank,
               array->layout.shape, &target));
    if (target.span > 0) TRY(copy_to(self, array, &target));
    return done ? target.holder->methods->mark(target.holder, (void **)done) : KILN_OK;
}

kiln_status kiln_read_to_buffer(kiln_scope *scope, kiln_array array, const kiln_buffer *buffer,
                                cl_event *done) {
    call self;
    array_view source;
    if (done) *done = NULL;
    if (!call_begin(&self, scope, "read_to_buffer", 1, &array, &source))
        return kiln_scope_status(scope);
    return call_finish(&self, read_to_buffer(&self, &source, buffer, done));
}
