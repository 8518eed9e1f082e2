/* The public ways to replay a plan. */
#include "src/graph/plan.h"

#include "src/graph/call.h"
#include "src/graph/evaluate.h"
#include <stdlib.h>

static kiln_status check_finished(const kiln_plan *self) {
    if (self && self->sequence.bound) return KILN_OK;
    return FAIL(KILN_ERROR_ARGUMENT, "the plan is NULL, or its recording is unfinished or failed");
}

static kiln_status named(const char *op, kiln_status status) {
    return status == KILN_OK ? status : FAIL(status, "%s: %s", op, kiln_last_error());
}

static kiln_status replay(kiln_plan *self, const void *const *inputs, void *const *outputs,
                          kiln_fence *fence) {
    TRY(check_finished(self));
    sequence *steps = &self->sequence;
    if ((!inputs && steps->input_count > 0) || (!outputs && steps->output_count > 0))
        return FAIL(KILN_ERROR_ARGUMENT, "a list of pointers is NULL");
    for (int i = 0; i < steps->input_count; i++)
        TRY(check_alignment(inputs[i], self->ports[i].dtype));
    for (int i = 0; i < steps->output_count; i++)
        TRY(check_alignment(outputs[i], self->ports[steps->input_count + i].dtype));
    TRY(sequence_start(steps, inputs, outputs, false));
    if (!fence) return sequence_wait(steps, steps->started);
    fence->number = steps->started;
    return KILN_OK;
}

kiln_status kiln_replay(kiln_plan *plan, const void *const *inputs, void *const *outputs,
                        kiln_fence *fence) {
    if (fence) fence->number = 0;
    return named("replay", replay(plan, inputs, outputs, fence));
}

kiln_status kiln_wait(kiln_plan *plan, kiln_fence fence) {
    TRY(named("wait", check_finished(plan)));
    return named("replay", sequence_wait(&plan->sequence, fence.number));
}

bool kiln_has_passed(kiln_plan *plan, kiln_fence fence) {
    if (!plan || !plan->sequence.bound) return true;
    sequence_await(&plan->sequence, fence.number, false);
    return plan->sequence.finished >= fence.number ||
           plan->sequence.finished == plan->sequence.started;
}

int kiln_plan_device(const kiln_plan *plan) {
    return plan && plan->sequence.bound ? plan->sequence.device : -1;
}

/* For each port: its node, which is retained and pinned, and its memory on the plan's device. */
typedef struct bound_arrays {
    int count;
    node **nodes;
    void **memory;
} bound_arrays;

static kiln_status find_input(call *op, const plan_port *port, int index, kiln_array array,
                              array_view *value) {
    TRY(call_find(op, array, value));
    if (view_type(value) != port->dtype || !layout_same_shape(&value->layout, &port->layout))
        return FAIL(KILN_ERROR_SHAPE, "input %d is %s %s, but was recorded as %s %s", index,
                    dtype_name(view_type(value)), SHAPE_TEXT(&value->layout),
                    dtype_name(port->dtype), SHAPE_TEXT(&port->layout));
    if (plan_recording(op->scope->context, value->node))
        return FAIL(KILN_ERROR_ARGUMENT, "input %d is being recorded", index);
    return view_is_whole(value) ? KILN_OK : call_cast(op, value, port->dtype);
}

static kiln_status bind_array(call *op, kiln_plan *self, const kiln_array *inputs,
                              bound_arrays *bound) {
    int index = bound->count++;
    const plan_port *port = &self->ports[index];
    bool is_input = index < self->sequence.input_count;
    bound->nodes[index] = NULL;
    bound->memory[index] = NULL;
    if (is_input && !array_is_given(inputs[index])) return KILN_OK;
    array_view value;
    TRY(is_input ? find_input(op, port, index, inputs[index], &value)
                 : call_blank(op, port->dtype, &port->layout, &value));
    node_retain(bound->nodes[index] = value.node);
    kiln_status status = node_is_pending(value.node) ? evaluate(op->scope, value.node) : KILN_OK;
    value.node->storage.pins++;
    TRY(status);
    if (value.node->storage.bytes == 0) return KILN_OK;
    return storage_acquire(&self->context->machine.memory, &value.node->storage,
                           self->sequence.device, is_input ? ACCESS_READ : ACCESS_OVERWRITE,
                           &bound->memory[index]);
}

static kiln_status replay_bound(call *op, kiln_plan *self, const kiln_array *inputs,
                                kiln_array *outputs, bound_arrays *bound) {
    sequence *steps = &self->sequence;
    while (bound->count < steps->input_count + steps->output_count)
        TRY(bind_array(op, self, inputs, bound));
    machine_unlock(steps->machine);
    kiln_status status = sequence_start(steps, (const void *const *)bound->memory,
                                        bound->memory + steps->input_count, true);
    if (status == KILN_OK) status = sequence_wait(steps, steps->started);
    machine_lock(steps->machine);
    TRY(status);
    for (int i = 0; i < steps->output_count; i++) {
        node *made = bound->nodes[steps->input_count + i];
        TRY(handle_create(op->scope, &(array_view){made, made->layout}, &outputs[i]));
    }
    return KILN_OK;
}

static kiln_status replay_arrays(call *op, kiln_plan *self, const kiln_array *inputs,
                                 kiln_array *outputs) {
    enum { FEW = 16 };
    TRY(check_finished(self));
    int count = self->sequence.input_count + self->sequence.output_count;
    if (self->context != op->scope->context)
        return FAIL(KILN_ERROR_ARGUMENT, "the plan is of another context");
    if ((!inputs && self->sequence.input_count > 0) ||
        (!outputs && self->sequence.output_count > 0))
        return FAIL(KILN_ERROR_ARGUMENT, "a list of arrays is NULL");
    node *few_nodes[FEW];
    void *few_pointers[FEW];
    bound_arrays bound = {0, count <= FEW ? few_nodes : calloc(count, sizeof(node *)),
                          count <= FEW ? few_pointers : calloc(count, sizeof(void *))};
    kiln_status status = bound.nodes && bound.memory
                             ? replay_bound(op, self, inputs, outputs, &bound)
                             : OUT_OF_MEMORY();
    for (int i = 0; i < bound.count; i++) {
        if (!bound.nodes[i]) continue;
        bound.nodes[i]->storage.pins--;
        node_release(self->context, bound.nodes[i]);
    }
    if (count > FEW) {
        free(bound.nodes);
        free(bound.memory);
    }
    return status;
}

kiln_status kiln_replay_arrays(kiln_scope *scope, kiln_plan *plan, const kiln_array *inputs,
                               kiln_array *outputs) {
    call op;
    kiln_status status = call_begin(&op, scope, "replay_arrays", 0, NULL, NULL)
                             ? call_finish(&op, replay_arrays(&op, plan, inputs, outputs))
                             : kiln_scope_status(scope);
    for (int i = 0; status != KILN_OK && plan && outputs && i < plan->sequence.output_count; i++)
        outputs[i] = NO_ARRAY;
    return status;
}
