/* Data that comes from the caller's memory and goes back to it. */
#include "src/graph/transfer.h"

#include "host/schedule/place.h"

#include "src/graph/evaluate.h"
#include "src/graph/plan.h"
#include <inttypes.h>
#include <kiln/array.h>

static kiln_status check_array(const void *data, kiln_dtype dtype, int rank, const int64_t *shape,
                               layout *packed) {
    if (!dtype_is_valid(dtype))
        return FAIL(KILN_ERROR_TYPE, "%d is not an element type", (int)dtype);
    TRY(shape_check(rank, shape));
    layout_pack(packed, rank, shape);
    if (!data && layout_count(packed) > 0)
        return FAIL(KILN_ERROR_ARGUMENT, "the data pointer is NULL");
    return KILN_OK;
}

static bool is_aligned(const void *data, kiln_dtype dtype) {
    return ((uintptr_t)data & (dtype_table[dtype].alignment - 1)) == 0;
}

kiln_status check_alignment(const void *data, kiln_dtype dtype) {
    if (is_aligned(data, dtype)) return KILN_OK;
    return FAIL(KILN_ERROR_ARGUMENT, "%s data must be aligned to %d bytes", dtype_name(dtype),
                dtype_table[dtype].alignment);
}

static kiln_status set_strides(layout *view, kiln_dtype dtype, const int64_t *byte_strides) {
    int64_t size = dtype_size(dtype);
    for (int axis = 0; byte_strides && axis < view->rank; axis++) {
        if (view->shape[axis] <= 1) continue;
        int64_t stride = byte_strides[axis],
                furthest = KILN_MAX_ELEMENTS / (view->shape[axis] - 1) * size;
        if (stride % size != 0)
            return FAIL(KILN_ERROR_ARGUMENT,
                        "the stride of axis %d, %" PRId64
                        " bytes, is not a whole number of %s elements",
                        axis, stride, dtype_name(dtype));
        if (stride > furthest || stride < -furthest)
            return FAIL(KILN_ERROR_SIZE,
                        "the stride of axis %d reaches over the limit of 2^48 elements", axis);
        view->strides[axis] = stride / size;
    }
    return KILN_OK;
}

kiln_status describe_memory(kiln_dtype dtype, int rank, const int64_t *shape,
                            const int64_t *byte_strides, layout *view) {
    TRY(check_array(view, dtype, rank, shape, view));
    return layout_count(view) > 0 ? set_strides(view, dtype, byte_strides) : KILN_OK;
}

/* The addresses that a non-empty host array lies within. */
static interval extent_of(const operand *array) {
    int64_t lowest, highest, size = dtype_size(array->dtype);
    layout_span(&array->layout, &lowest, &highest);
    uintptr_t base = (uintptr_t)array->memory;
    return (interval){.start = base + lowest * size, .end = base + (highest + 1) * size};
}

/* As bytes, packed memory needs no alignment. */
static operand as_bytes(const void *data, size_t bytes) {
    return (operand){(void *)data, KILN_U8, {.rank = 1, .shape = {(int64_t)bytes}, .strides = {1}}};
}

static kiln_status copy_in(call *op, const void *data, kiln_dtype dtype, int rank,
                           const int64_t *shape, array_view *result) {
    layout packed;
    TRY(check_array(data, dtype, rank, shape, &packed));
    TRY(call_node(op, OP_data, dtype, &packed, 0, NULL, result));
    storage *target = &result->node->storage;
    if (target->bytes == 0) return KILN_OK;
    machine *devices = &op->scope->context->machine;
    operand from = as_bytes(data, target->bytes), to = from;
    TRY(storage_acquire(&devices->memory, target, HOST, ACCESS_OVERWRITE, &to.memory));
    node_complete(op->scope->context, result->node);
    return machine_copy(devices, HOST, &from, &to);
}

kiln_array kiln_from(kiln_scope *scope, const void *data, kiln_dtype dtype, int rank,
                     const int64_t *shape) {
    call op;
    array_view result;
    if (!call_begin(&op, scope, "from", 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&op, copy_in(&op, data, dtype, rank, shape, &result), &result);
}

void loan_begin(kiln_scope *lender, node *borrower, interval range) {
    node_complete(lender->context, borrower);
    borrower->range = range;
    interval_insert(&lender->context->borrowed, &borrower->range);
    list_append(&lender->loans, &borrower->loan);
}

/* The node is the whole stretch of memory, and the array a view of it. */
kiln_status call_borrow(call *self, kiln_scope *lender, const void *data, kiln_dtype dtype,
                        int rank, const int64_t *shape, const int64_t *byte_strides,
                        array_view *result) {
    layout view;
    TRY(check_array(data, dtype, rank, shape, &view));
    if (layout_count(&view) == 0) return call_node(self, OP_data, dtype, &view, 0, NULL, result);
    TRY(check_alignment(data, dtype));
    TRY(set_strides(&view, dtype, byte_strides));
    int64_t lowest, highest;
    layout_span(&view, &lowest, &highest);
    TRY(call_node(self, OP_data, dtype, &(layout){.rank = 1, .shape = {highest - lowest + 1}}, 0,
                  NULL, result));
    node *made = result->node;
    storage_borrow(&made->storage, (const char *)data + lowest * dtype_size(dtype));
    loan_begin(lender, made, extent_of(&(operand){(void *)data, dtype, view}));
    result->layout = view;
    result->layout.offset = -lowest;
    return KILN_OK;
}

kiln_array kiln_borrow(kiln_scope *scope, const void *data, kiln_dtype dtype, int rank,
                       const int64_t *shape, const int64_t *byte_strides) {
    call op;
    array_view result;
    if (!call_begin(&op, scope, "borrow", 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&op, call_borrow(&op, scope, data, dtype, rank, shape, byte_strides, &result),
                    &result);
}

kiln_status loans_detach_within(kiln_context *context, interval range) {
    for (interval *hit; (hit = interval_find(context->borrowed, range.start, range.end));)
        TRY(loan_detach(context, CONTAINER_OF(hit, node, range)));
    return KILN_OK;
}

/* Computes a pending array straight into `target` where it can, and else stores it. */
static kiln_status compute(call *op, array_view *source, const operand *target, bool *delivered) {
    node *pending = source->node;
    *delivered = false;
    if (pending->kept || pending->times_computed >= RECOMPUTE_LIMIT ||
        !is_aligned(target->memory, target->dtype))
        return evaluate(op->scope, pending);
    if (view_is_whole(source) && layout_is_packed(&target->layout))
        return evaluate_into(op->scope, pending,
                             &(operand){target->memory, target->dtype, pending->layout}, delivered);
    if (!op_is_map(pending->op) && pending->op != OP_constant) return evaluate(op->scope, pending);
    TRY(call_cast(op, source, target->dtype));
    return evaluate_into(op->scope, source->node, target, delivered);
}

static kiln_status copy_out(machine *devices, const array_view *source, const operand *target) {
    storage *stored = &source->node->storage;
    int64_t size = dtype_size(target->dtype), bytes = layout_count(&target->layout) * size;
    bool packed = layout_is_packed(&source->layout) && layout_is_packed(&target->layout),
         done = false;
    machine_note_read(devices, stored, bytes);
    if (packed)
        TRY(storage_download(&devices->memory, stored, source->layout.offset * size, bytes,
                             target->memory, &done));
    if (done) return KILN_OK;
    operand from = {.dtype = target->dtype, .layout = source->layout}, to = *target;
    TRY(storage_acquire(&devices->memory, stored, HOST, ACCESS_READ, &from.memory));
    if (packed) {
        from = as_bytes(operand_address(&from), bytes);
        to = as_bytes(to.memory, bytes);
    }
    stored->pins++;
    kiln_status status = machine_copy(devices, HOST, &from, &to);
    stored->pins--;
    return status;
}

static kiln_status deliver(call *op, array_view *source, const operand *target) {
    bool delivered = false;
    /* Borrowed arrays keep their values when a read writes over them. */
    if (op->scope->context->borrowed)
        TRY(loans_detach_within(op->scope->context, extent_of(target)));
    if (node_is_pending(source->node)) TRY(compute(op, source, target, &delivered));
    if (delivered) return KILN_OK;
    if (!is_aligned(target->memory, target->dtype)) {
        TRY(call_require(op, source, target->dtype, 0));
        TRY(evaluate(op->scope, source->node));
    }
    return copy_out(&op->scope->context->machine, source, target);
}

/* Each axis must step over everything that the faster ones cover. */
kiln_status check_distinct(const layout *view) {
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t stride = abs64(view->strides[axis]), covered = 0;
        for (int other = 0; other < view->rank; other++)
            if (other != axis && abs64(view->strides[other]) <= stride)
                covered += abs64(view->strides[other]) * (view->shape[other] - 1);
        if (view->shape[axis] > 1 && stride <= covered)
            return FAIL(KILN_ERROR_ARGUMENT, "the stride of axis %d makes output elements overlap",
                        axis);
    }
    return KILN_OK;
}

static kiln_status check_not_recorded(const call *self, const array_view *array) {
    if (!plan_recording(self->scope->context, array->node)) return KILN_OK;
    return FAIL(KILN_ERROR_UNSUPPORTED,
                "needs values that depend on a plan's inputs, which a replay would change");
}

kiln_status call_fetch(call *self, const array_view *array, int index, operand *result) {
    TRY(check_not_recorded(self, array));
    call_hold_operands(self);
    TRY(evaluate(self->scope, array->node));
    *result = (operand){NULL, view_type(array), array->layout};
    storage *stored = &array->node->storage;
    return stored->bytes == 0 ? KILN_OK
                              : storage_acquire(&self->scope->context->machine.memory, stored,
                                                index, ACCESS_READ, &result->memory);
}

static kiln_status read_value(call *op, array_view *source, void *out,
                              const int64_t *byte_strides) {
    operand target = {.memory = out, .dtype = view_type(source)};
    layout_pack(&target.layout, source->layout.rank, source->layout.shape);
    if (layout_count(&target.layout) == 0) return KILN_OK;
    if (!out) return FAIL(KILN_ERROR_ARGUMENT, "the output pointer is NULL");
    TRY(check_not_recorded(op, source));
    if (byte_strides) {
        TRY(check_alignment(out, target.dtype));
        TRY(set_strides(&target.layout, target.dtype, byte_strides));
        TRY(check_distinct(&target.layout));
    }
    node *held = source->node;
    node_retain(held);
    kiln_status status = deliver(op, source, &target);
    node_release(op->scope->context, held);
    return status;
}

kiln_status call_read(call *self, const array_view *array, void *out) {
    array_view source = *array;
    TRY(self->status);
    call_hold_operands(self);
    TRY(evaluate(self->scope, source.node));
    return read_value(self, &source, out, NULL);
}

kiln_status kiln_read(kiln_scope *scope, kiln_array array, void *out, size_t bytes) {
    call op;
    array_view source;
    if (!call_begin(&op, scope, "read", 1, &array, &source)) return kiln_scope_status(scope);
    size_t needed = layout_count(&source.layout) * dtype_size(view_type(&source));
    if (bytes == needed) return call_finish(&op, read_value(&op, &source, out, NULL));
    return call_finish(&op, FAIL(KILN_ERROR_SIZE, "%s %s takes %zu bytes, but the buffer has %zu",
                                 dtype_name(view_type(&source)), SHAPE_TEXT(&source.layout), needed,
                                 bytes));
}

kiln_status kiln_read_strided(kiln_scope *scope, kiln_array array, void *out,
                              const int64_t *byte_strides) {
    call op;
    array_view source;
    if (!call_begin(&op, scope, "read_strided", 1, &array, &source))
        return kiln_scope_status(scope);
    return call_finish(&op, read_value(&op, &source, out, byte_strides));
}

static kiln_status describe(const kiln_context *context, kiln_array array, kiln_array_info *info) {
    if (!info) return FAIL(KILN_ERROR_ARGUMENT, "the info pointer is NULL");
    slot *entry;
    TRY(handle_find(context, array, &entry));
    const layout *view = &entry->value.layout;
    info->dtype = view_type(&entry->value);
    info->rank = view->rank;
    for (int axis = 0; axis < view->rank; axis++) info->shape[axis] = view->shape[axis];
    info->count = layout_count(view);
    info->bytes = info->count * dtype_size(info->dtype);
    return KILN_OK;
}

kiln_status kiln_describe(kiln_scope *scope, kiln_array array, kiln_array_info *info) {
    if (info) *info = (kiln_array_info){0};
    TRY(scope_enter(scope));
    return scope_leave(scope, "describe", describe(scope->context, array, info));
}
