#include "src/graph/evaluate.h"

#include "host/schedule/place.h"
#include "src/graph/companions.h"
#include "src/graph/options.h"
#include "src/graph/plan.h"
#include "src/graph/survey.h"
#include <kiln/array.h>
#include <stdlib.h>
#include <string.h>

/* Graphs are cut at MAX_INSTRUCTIONS pending nodes; one call can join a few such graphs. */
enum { MAX_DEPTH = 4 * MAX_INSTRUCTIONS };

enum { FEW_ARRAYS = 32 };

/* Computing the first of the wanted nodes. */
typedef struct evaluation {
    kiln_scope *scope;
    wanted_nodes wanted;
    bool waits_for_companions; /* by computing what they need first */
    const operand *destination;
    bool delivered;
    lowering lowered;
} evaluation;

static void note_recomputation(const lowering *lowered, uint64_t mark) {
    for (int i = 0; i < lowered->fused_count; i++) {
        node *fused = lowered->fused[i].node;
        if (fused->mark != mark && fused->times_computed < RECOMPUTE_LIMIT) fused->times_computed++;
        fused->mark = mark;
    }
}

static kiln_status run(kiln_scope *scope, lowering *lowered, node *const *roots, int count) {
    kiln_context *context = scope->context;
    int input_count = lowered->job.task.input_count;
    note_recomputation(lowered, ++context->mark);
    for (int i = 0; i < input_count; i++) node_retain(lowered->inputs[i]);
    for (int i = 0; i < count; i++) {
        roots[i]->state = NODE_RUNNING;
        roots[i]->running_generation = process_generation();
    }
    kiln_status status = machine_run(&context->machine, &lowered->job, &scope->latest);
    for (int i = 0; i < count; i++) {
        roots[i]->state = NODE_PENDING;
        roots[i]->times_computed = RECOMPUTE_LIMIT;
        if (status != KILN_OK || lowered->job.destination) continue;
        if (roots[i]->modifies) storage_move(&roots[i]->storage, lowered->job.outputs[i]);
        node_complete(context, roots[i]);
    }
    for (int i = 0; i < input_count; i++) node_release(context, lowered->inputs[i]);
    return status;
}

static kiln_status take_over(kiln_scope *scope, node *goal, node *holder) {
    storage_move(&goal->storage, &holder->storage);
    node_complete(scope->context, goal);
    return KILN_OK;
}

/* A failed read leaves the caller's memory alone, so a task that can fault is not run into it. */
static bool can_deliver(const node *goal) {
    return !goal->modifies && !(goal->kind && goal->kind->fault);
}

static kiln_status evaluate_wanted(kiln_scope *scope, wanted_nodes wanted,
                                   bool waits_for_companions, const operand *destination,
                                   bool *delivered);

static bool lower_group(lowering *lowered, node *const *group, int size, node **roots) {
    memcpy(roots, group, size * sizeof(node *));
    for (int i = 1; i < size && group[0]->op == OP_fold; i++) {
        if (layout_count(&roots[i]->operands[0].layout) <=
            layout_count(&roots[0]->operands[0].layout))
            continue;
        roots[i] = roots[0];
        roots[0] = group[i];
    }
    return lower(lowered, roots, size, NULL);
}

/* Sharing a fold's pass is no reason to store what a companion would fuse on its own. */
static bool is_worth_waiting(const evaluation *self, const node *goal) {
    const node *blocker = self->lowered.blocker;
    return self->waits_for_companions && !self->lowered.full &&
           (goal->op != OP_fold ||
            (op_is_map(blocker->op) && !blocker->scanned_axis && !blocker->folded_length));
}

/* Lowers the goal with as many companions as will fit, and sets `size`: to 0 if something must come
 * first. */
static kiln_status lower_shared(evaluation *self, node *goal, node **roots, int *size) {
    lowering *lowered = &self->lowered;
    node *group[MAX_OUTPUTS];
    int found = *size = find_companions(self->scope->context, self->wanted, goal, group);
    if (lower_group(lowered, group, found, roots)) return KILN_OK;
    *size = found > 1 && lower_group(lowered, group, 1, roots);
    bool current = true; /* `lowered` holds the group as it stands */
    for (int i = 1; *size != 0 && i < found; i++) {
        group[*size] = group[i];
        current = lower_group(lowered, group, *size + 1, roots);
        if (current) {
            ++*size;
        } else if (is_worth_waiting(self, goal)) {
            node *needed = lowered->blocker;
            lowered->blocker = NULL;
            *size = 0;
            return evaluate_wanted(self->scope, (wanted_nodes){&needed, 1}, false, NULL,
                                   &(bool){false});
        }
    }
    if (*size > 0 && !current) lower_group(lowered, group, *size, roots);
    return KILN_OK;
}

static bool is_routed(const char *cpu_ops, const lowering *lowered, node *const *roots, int count) {
    bool routed = false;
    for (int i = 0; i < count; i++) routed |= list_has_word(cpu_ops, roots[i]->caller);
    for (int i = 0; i < lowered->fused_count; i++)
        routed |= list_has_word(cpu_ops, lowered->fused[i].node->caller);
    return routed;
}

static kiln_status place(kiln_scope *scope, lowering *lowered, node *const *roots, int count) {
    const char *cpu_ops = scope->context->options.cpu_ops;
    job *request = &lowered->job;
    request->pinned = scope->pinned;
    request->warms_up = scope->warms_up;
    request->later = roots[0]->surveyed ? roots[0]->later : NULL;
    request->task.on_host = cpu_ops && is_routed(cpu_ops, lowered, roots, count);
    machine *devices = &scope->context->machine;
    if (request->task.kind->device_only && request->pinned == AUTOMATIC)
        TRY(find_device(devices, "opencl", &request->pinned));
    return machine_place(devices, request, &scope->latest);
}

/* Works towards computing `goal`: runs it, waits for it, or names a node that must come first. */
static kiln_status advance(evaluation *self, node *goal) {
    kiln_scope *scope = self->scope;
    machine *devices = &scope->context->machine;
    lowering *lowered = &self->lowered;
    lowered->blocker = NULL;
    if (goal->state == NODE_RUNNING) {
        if (goal->running_generation != process_generation())
            return FAIL(KILN_ERROR_HANDLE,
                        "another thread was computing the array when this process was forked");
        machine_wait(devices);
        return KILN_OK;
    }
    if (goal->op == OP_result) {
        node *bundle = goal->operands[0].node;
        if (!node_is_pending(bundle))
            return take_over(scope, goal, bundle->results[goal->parameters.result_index]);
        lowered->blocker = bundle;
        return KILN_OK;
    }
    bool first = goal == self->wanted.nodes[0];
    const operand *destination = first && can_deliver(goal) ? self->destination : NULL;
    node *roots[MAX_OUTPUTS];
    int size;
    roots[0] = goal;
    if (first && self->wanted.count == 1)
        size = lower(lowered, roots, 1, destination);
    else
        TRY(lower_shared(self, goal, roots, &size));
    if (size == 0) return KILN_OK;
    kiln_plan *plan = plan_recording(scope->context, goal);
    if (plan) lowered->job.donor = NO_DONOR;
    /* A copy of a dying array is that array. */
    if (lowered->job.donor != NO_DONOR && lowered->program.instruction_count == 0)
        return take_over(scope, goal, lowered->inputs[lowered->job.donor]);
    TRY(place(scope, lowered, roots, size));
    if (destination && scope->latest.device != HOST) {
        self->destination = NULL;
        return KILN_OK;
    }
    kiln_status status = plan ? plan_capture(plan, lowered, roots) : KILN_OK;
    if (status == KILN_OK) status = run(scope, lowered, roots, size);
    if (plan && status != KILN_OK) plan->spoiled = true;
    self->delivered = destination && status == KILN_OK;
    return status;
}

static kiln_status evaluate_wanted(kiln_scope *scope, wanted_nodes wanted,
                                   bool waits_for_companions, const operand *destination,
                                   bool *delivered) {
    evaluation self;
    self.scope = scope;
    self.wanted = wanted;
    self.waits_for_companions = waits_for_companions;
    self.destination = destination;
    self.delivered = false;
    node *goals[MAX_DEPTH];
    int depth = 0;
    node_retain(goals[depth++] = wanted.nodes[0]);
    kiln_status status = KILN_OK;
    while (depth > 0) {
        node *goal = goals[depth - 1];
        if (status != KILN_OK || self.delivered || !node_is_pending(goal)) {
            node_release(scope->context, goals[--depth]);
            continue;
        }
        status = advance(&self, goal);
        if (!self.lowered.blocker) continue;
        if (depth == MAX_DEPTH)
            status = FAIL(KILN_ERROR_SIZE, "the pending graph is too deep");
        else
            node_retain(goals[depth++] = self.lowered.blocker);
    }
    *delivered = self.delivered;
    return status;
}

kiln_status evaluate_into(kiln_scope *scope, node *target, const operand *destination,
                          bool *delivered) {
    survey_graph(scope, &target, 1, destination != NULL);
    return evaluate_wanted(scope, (wanted_nodes){&target, 1}, true, destination, delivered);
}

kiln_status evaluate(kiln_scope *scope, node *target) {
    return evaluate_into(scope, target, NULL, &(bool){false});
}

kiln_status evaluate_all(kiln_scope *scope, node *const *targets, int count) {
    for (int i = 0; i < count; i++) node_retain(targets[i]);
    survey_graph(scope, targets, count, false);
    kiln_status status = KILN_OK;
    for (int i = 0; i < count; i++) {
        if (status == KILN_OK && node_is_pending(targets[i]))
            status = evaluate_wanted(scope, (wanted_nodes){targets + i, count - i}, true, NULL,
                                     &(bool){false});
        node_release(scope->context, targets[i]);
    }
    return status;
}

static kiln_status evaluate_arrays(kiln_scope *scope, int count, const kiln_array *arrays,
                                   node **targets) {
    for (int i = 0; i < count; i++) {
        slot *entry;
        TRY(handle_find(scope->context, arrays[i], &entry));
        targets[i] = entry->value.node;
    }
    return evaluate_all(scope, targets, count);
}

kiln_status kiln_eval(kiln_scope *scope, int count, const kiln_array *arrays) {
    TRY(scope_enter(scope));
    if (count < 0 || (count > 0 && !arrays))
        return scope_leave(scope, "eval",
                           FAIL(KILN_ERROR_ARGUMENT, "the count is negative or the list is NULL"));
    node *few[FEW_ARRAYS], **targets = count <= FEW_ARRAYS ? few : calloc(count, sizeof(node *));
    kiln_status status = targets ? evaluate_arrays(scope, count, arrays, targets) : OUT_OF_MEMORY();
    if (targets != few) free(targets);
    return scope_leave(scope, "eval", status);
}
