/* Recording a plan. */
#include "src/graph/plan.h"

#include "src/graph/call.h"
#include "src/graph/evaluate.h"
#include <stdlib.h>
#include <string.h>

kiln_plan *find_recording(const kiln_context *context, uint64_t serial) {
    FOR_EACH_LINK (link, &context->recordings) {
        kiln_plan *plan = CONTAINER_OF(link, kiln_plan, link);
        if (plan->serial == serial) return plan;
    }
    return NULL;
}

static kiln_status hold(kiln_plan *self, node *kept, buffer_role role, int *buffer) {
    held_node *entry = malloc(sizeof *entry);
    if (!entry) return OUT_OF_MEMORY();
    *entry = (held_node){self->held, kept};
    self->held = entry;
    node_retain(kept);
    return sequence_add_buffer(&self->sequence, role, kept->storage.bytes, &kept->storage, buffer);
}

static kiln_status add_temporary(kiln_plan *self, storage *holder) {
    return sequence_add_buffer(&self->sequence, BUFFER_TEMPORARY, holder->bytes, NULL,
                               &holder->plan_buffer);
}

/* A constant of the plan's own, with what a node holds now. */
static kiln_status snapshot(kiln_plan *self, node *source, int *buffer) {
    memory_system *system = &self->context->machine.memory;
    node *copy = node_create(self->context, OP_data, source->dtype, source->layout.rank,
                             source->layout.shape);
    if (!copy) return OUT_OF_MEMORY();
    node_complete(self->context, copy);
    kiln_status status = hold(self, copy, BUFFER_CONSTANT, buffer);
    node_release(self->context, copy);
    TRY(status);
    void *from, *to;
    TRY(storage_acquire(system, &source->storage, HOST, ACCESS_READ, &from));
    TRY(storage_acquire(system, &copy->storage, HOST, ACCESS_OVERWRITE, &to));
    memcpy(to, from, copy->storage.bytes);
    return KILN_OK;
}

static kiln_status find_buffer(kiln_plan *self, node *source, int *buffer) {
    *buffer = source->storage.plan_buffer;
    if (source->recording == self->serial) return KILN_OK;
    /* A plan outlives a loan. */
    return storage_is_callers(&source->storage) ? snapshot(self, source, buffer)
                                                : hold(self, source, BUFFER_CONSTANT, buffer);
}

/* A constant that is to be modified is copied afresh in each replay. */
static kiln_status add_restoring_step(kiln_plan *self, node *base) {
    int buffers[2];
    TRY(snapshot(self, base, &buffers[0]));
    buffers[1] = base->storage.plan_buffer;
    program code;
    operand whole = {NULL, base->dtype, base->layout};
    task copy = task_copy(&code, &whole, &whole);
    return sequence_add_step(&self->sequence, &copy, 0, buffers, false, NULL);
}

kiln_status plan_capture(kiln_plan *self, lowering *lowered, node *const *roots) {
    const job *request = &lowered->job;
    int buffers[MAX_INPUTS + MAX_OUTPUTS], *outputs = buffers + request->task.input_count;
    node *base = roots[0]->modifies ? roots[0]->operands[0].node : NULL;
    bool continues = base && base->recording == self->serial;
    for (int i = 0; i < request->task.input_count; i++)
        TRY(find_buffer(self, lowered->inputs[i], &buffers[i]));
    for (int i = 0; i < request->task.output_count; i++) {
        if (!continues) TRY(add_temporary(self, request->outputs[i]));
        outputs[i] = request->outputs[i]->plan_buffer;
    }
    if (base && !continues && base->op != OP_blank) TRY(add_restoring_step(self, base));
    return sequence_add_step(&self->sequence, &request->task, sizeof(node_parameters), buffers,
                             base != NULL, request->caller);
}

kiln_plan *kiln_record(kiln_scope *scope) {
    if (scope_enter(scope) != KILN_OK) return NULL;
    kiln_context *context = scope->context;
    kiln_plan *self = calloc(1, sizeof *self);
    if (self) {
        self->context = context;
        self->serial = ++context->plan_count;
        self->recording = true;
        self->sequence.machine = &context->machine;
        self->sequence.pinned = scope->pinned;
        list_append(&context->recordings, &self->link);
    }
    scope_leave(scope, "record", self ? KILN_OK : OUT_OF_MEMORY());
    return self;
}

static kiln_status check_recording(const call *op, const kiln_plan *self) {
    if (!self || self->context != op->scope->context)
        return FAIL(KILN_ERROR_ARGUMENT, "the plan is NULL or of another context");
    if (!self->recording) return FAIL(KILN_ERROR_ARGUMENT, "the plan is no longer being recorded");
    return self->spoiled ? FAIL(KILN_ERROR_ARGUMENT, "some of the recorded work has failed")
                         : KILN_OK;
}

static kiln_status add_port(kiln_plan *self, int count, const array_view *array) {
    plan_port *ports = realloc(self->ports, (count + 1) * sizeof *ports);
    if (!ports) return OUT_OF_MEMORY();
    self->ports = ports;
    ports[count].dtype = view_type(array);
    layout_pack(&ports[count].layout, array->layout.rank, array->layout.shape);
    return KILN_OK;
}

static kiln_status add_input(call *op, kiln_plan *self, array_view *example) {
    TRY(check_recording(op, self));
    if (plan_recording(self->context, example->node))
        return FAIL(KILN_ERROR_ARGUMENT, "the example is itself being recorded");
    TRY(call_cast(op, example, view_type(example)));
    TRY(evaluate(op->scope, example->node));
    TRY(add_port(self, self->sequence.input_count, example));
    example->node->recording = self->serial;
    return hold(self, example->node, BUFFER_INPUT, &example->node->storage.plan_buffer);
}

kiln_array kiln_plan_input(kiln_scope *scope, kiln_plan *plan, kiln_array example) {
    call op;
    array_view value;
    if (!call_begin(&op, scope, "plan_input", 1, &example, &value)) return NO_ARRAY;
    return call_end(&op, add_input(&op, plan, &value), &value);
}

/* Each output is the whole of a buffer of its own, which is no input's. */
static kiln_status find_output(call *op, kiln_plan *self, kiln_array array, node **outputs,
                               int index) {
    array_view value;
    TRY(call_find(op, array, &value));
    const node *source = value.node;
    bool suits = source->recording == self->serial && view_is_whole(&value) &&
                 source->storage.bytes > 0 &&
                 (node_is_pending(source) ||
                  self->sequence.buffers[source->storage.plan_buffer].role == BUFFER_TEMPORARY);
    for (int i = 0; i < index; i++) suits &= outputs[i] != source;
    if (!suits) {
        TRY(call_cast(op, &value, source->dtype));
        if (value.node->recording && value.node->recording != self->serial)
            return FAIL(KILN_ERROR_ARGUMENT, "an output belongs to another recording");
        value.node->recording = self->serial;
    }
    node_retain(outputs[index] = value.node);
    return add_port(self, self->sequence.input_count + index, &value);
}

static kiln_status finish(call *op, kiln_plan *self, int count, const kiln_array *arrays,
                          node **outputs) {
    for (int i = 0; i < count; i++) TRY(find_output(op, self, arrays[i], outputs, i));
    TRY(evaluate_all(op->scope, outputs, count));
    for (int i = 0; i < count; i++) {
        if (outputs[i]->storage.bytes == 0) TRY(add_temporary(self, &outputs[i]->storage));
        TRY(sequence_add_output(&self->sequence, outputs[i]->storage.plan_buffer));
    }
    return KILN_OK;
}

static kiln_status finish_recording(call *op, kiln_plan *self, int count,
                                    const kiln_array *arrays) {
    TRY(check_recording(op, self));
    if (count < 0 || (count > 0 && !arrays))
        return FAIL(KILN_ERROR_ARGUMENT, "the count is negative or the list is NULL");
    node **outputs = calloc(count + 1, sizeof(node *));
    kiln_status status = outputs ? finish(op, self, count, arrays, outputs) : OUT_OF_MEMORY();
    for (int i = 0; outputs && outputs[i]; i++) node_release(self->context, outputs[i]);
    free(outputs);
    self->recording = false;
    list_remove(&self->link);
    list_append(&self->context->plans, &self->link);
    return status == KILN_OK ? sequence_bind(&self->sequence) : status;
}

kiln_status kiln_finish_recording(kiln_scope *scope, kiln_plan *plan, int count,
                                  const kiln_array *outputs) {
    call op;
    if (!call_begin(&op, scope, "finish_recording", 0, NULL, NULL)) return kiln_scope_status(scope);
    return call_finish(&op, finish_recording(&op, plan, count, outputs));
}

void kiln_free_plan(kiln_plan *plan) {
    if (!plan) return;
    machine *devices = &plan->context->machine;
    sequence_await(&plan->sequence, plan->sequence.started, true);
    machine_lock(devices);
    sequence_free(&plan->sequence);
    for (held_node *entry = plan->held, *next; entry; entry = next) {
        next = entry->next;
        node_release(plan->context, entry->node);
        free(entry);
    }
    list_remove(&plan->link);
    machine_unlock(devices);
    free(plan->ports);
    free(plan);
}
