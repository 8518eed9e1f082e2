#include "src/graph/evaluate.h"

#include "src/graph/lower.h"
#include <kiln/array.h>
#include <stdlib.h>

/* Graphs are cut at MAX_INSTRUCTIONS pending nodes; one call can join a few such graphs. */
enum { MAX_DEPTH = 4 * MAX_INSTRUCTIONS };

/* How far kiln_eval looks ahead for arrays that can share a pass; it bounds the search. */
enum { SHARING_WINDOW = 32 };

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
    for (int i = 0; i < count; i++) roots[i]->state = NODE_RUNNING;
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

/* Works towards computing `goal`: runs it, waits for it, or names a node that must come first. */
static kiln_status advance(kiln_scope *scope, lowering *lowered, node *goal,
                           const operand **destination, bool *delivered) {
    machine *devices = &scope->context->machine;
    lowered->blocker = NULL;
    if (goal->state == NODE_RUNNING) {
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
    if (!can_deliver(goal)) *destination = NULL;
    if (!lower(lowered, &goal, 1, *destination)) return KILN_OK;
    /* A copy of a dying array is that array. */
    if (lowered->job.donor != NO_DONOR && lowered->program.instruction_count == 0)
        return take_over(scope, goal, lowered->inputs[lowered->job.donor]);
    TRY(machine_place(devices, &lowered->job, &scope->latest));
    if (*destination && scope->latest.device != HOST) {
        *destination = NULL;
        return KILN_OK;
    }
    TRY(run(scope, lowered, &goal, 1));
    *delivered = *destination != NULL;
    return KILN_OK;
}

kiln_status evaluate_into(kiln_scope *scope, node *target, const operand *destination,
                          bool *delivered) {
    lowering lowered;
    node *goals[MAX_DEPTH];
    int depth = 0;
    node_retain(goals[depth++] = target);
    kiln_status status = KILN_OK;
    *delivered = false;
    while (depth > 0) {
        node *goal = goals[depth - 1];
        if (status != KILN_OK || *delivered || !node_is_pending(goal)) {
            node_release(scope->context, goals[--depth]);
            continue;
        }
        const operand *nowhere = NULL;
        status = advance(scope, &lowered, goal, depth == 1 ? &destination : &nowhere, delivered);
        if (!lowered.blocker) continue;
        if (depth == MAX_DEPTH)
            status = FAIL(KILN_ERROR_SIZE, "the pending graph is too deep");
        else
            node_retain(goals[depth++] = lowered.blocker);
    }
    return status;
}

kiln_status evaluate(kiln_scope *scope, node *target) {
    bool delivered;
    return evaluate_into(scope, target, NULL, &delivered);
}

static int gather_group(node *const *targets, int count, int most, node **group) {
    int size = 0;
    group[size++] = targets[0];
    for (int i = 1; i < min64(count, SHARING_WINDOW) && size < most; i++) {
        bool joins = targets[i]->state == NODE_PENDING && can_share_pass(targets[0], targets[i]);
        for (int j = 0; j < size; j++) joins &= group[j] != targets[i];
        if (joins) group[size++] = targets[i];
    }
    return size;
}

/* Computes the first target, together with as many later ones as can share its pass. */
static kiln_status evaluate_first(kiln_scope *scope, node *const *targets, int count) {
    lowering lowered;
    node *group[MAX_OUTPUTS];
    for (int most = MAX_OUTPUTS; targets[0]->state == NODE_PENDING;) {
        int size = gather_group(targets, count, most, group);
        if (size == 1) break;
        if (lower(&lowered, group, size, NULL)) {
            TRY(machine_place(&scope->context->machine, &lowered.job, &scope->latest));
            return run(scope, &lowered, group, size);
        }
        if (lowered.full)
            most = size - 1;
        else
            TRY(evaluate(scope, lowered.blocker));
    }
    return evaluate(scope, targets[0]);
}

static kiln_status evaluate_arrays(kiln_scope *scope, int count, const kiln_array *arrays,
                                   node **targets) {
    for (int i = 0; i < count; i++) {
        slot *entry;
        TRY(handle_find(scope->context, arrays[i], &entry));
        targets[i] = entry->value.node;
    }
    for (int i = 0; i < count; i++) node_retain(targets[i]);
    kiln_status status = KILN_OK;
    for (int i = 0; i < count; i++) {
        if (status == KILN_OK) status = evaluate_first(scope, targets + i, count - i);
        node_release(scope->context, targets[i]);
    }
    return status;
}

kiln_status kiln_eval(kiln_scope *scope, int count, const kiln_array *arrays) {
    TRY(scope_enter(scope));
    if (count < 0 || (count > 0 && !arrays))
        return scope_leave(scope, "eval",
                           FAIL(KILN_ERROR_ARGUMENT, "the count is negative or the list is NULL"));
    node *few[SHARING_WINDOW],
        **targets = count <= SHARING_WINDOW ? few : calloc(count, sizeof(node *));
    kiln_status status = targets ? evaluate_arrays(scope, count, arrays, targets) : OUT_OF_MEMORY();
    if (targets != few) free(targets);
    return scope_leave(scope, "eval", status);
}
