/* Lowering happens one task at a time, so this only foresees it: a map joins the first map or fold
 * that reads it, and every other pending node is a task. */
#include "src/graph/survey.h"

#include "host/schedule/survey.h"
#include <math.h>

/* Graphs are cut at about this many nodes. Tasks beyond it are placed by what their like has cost.
 */
enum { MOST_TASKS = MAX_INSTRUCTIONS };

typedef struct survey {
    machine *devices;
    uint64_t mark;
    int count;
    bool substantial;
    node *roots[MOST_TASKS];
    surveyed_task tasks[MOST_TASKS];
} survey;

static void add_task(survey *self, node *root, int reader);

static void add_node(survey *self, node *part, int index) {
    surveyed_task *owner = &self->tasks[index];
    bool fuses = part->op != OP_structured;
    if (fuses && part->operand_count > 0) {
        double elements = (double)layout_count(&part->operands[part->operand_count - 1].layout);
        owner->work.operations +=
            elements * (op_is_map(part->op) ? op_cost(part->op, part->operand_type) : 1);
        owner->work.parallelism = fmax(owner->work.parallelism, elements);
        owner->work.fp64 |= dtype_needs_fp64(part->operand_type);
    }
    for (int i = 0; i < part->operand_count; i++) {
        node *input = part->operands[i].node;
        if (input->mark == self->mark || input->op == OP_constant) continue;
        input->mark = self->mark;
        if (!node_is_pending(input)) {
            survey_input(self->devices, owner, &input->storage);
        } else if (fuses && op_is_map(input->op)) {
            add_node(self, input, index);
        } else {
            owner->work.bytes += fuses ? (double)input->storage.bytes : 0;
            add_task(self, input, index);
        }
    }
}

static void add_task(survey *self, node *root, int reader) {
    size_t bytes = root->storage.bytes;
    if (root->op == OP_result) {
        root = root->operands[0].node;
        if (root->mark == self->mark || !node_is_pending(root)) return;
    }
    if (self->count == MOST_TASKS) return;
    root->mark = self->mark;
    int index = self->count++;
    bool structured = root->op == OP_structured && !node_is_scan(root);
    self->roots[index] = root;
    self->tasks[index] = (surveyed_task){
        .kind = root->op == OP_structured ? root->kind
                : root->op == OP_fold     ? &fold_task
                                          : &map_task,
        .work = structured ? root->work
                           : (work){.bytes = (double)bytes * (node_is_scan(root) ? 2 : 1),
                                    .parallelism = 1,
                                    .launches = 1},
        .reader = reader,
        .result_bytes = bytes,
        .later = root->later};
    if (node_is_scan(root))
        self->tasks[index].work.parallelism = (double)layout_count(&root->layout);
    add_node(self, root, index);
    self->substantial |= !work_is_brief(&self->tasks[index].work);
}

void survey_graph(kiln_scope *scope, node *const *targets, int count, bool caller_reads) {
    machine *devices = &scope->context->machine;
    if (!devices->candidates || scope->pinned != AUTOMATIC ||
        (count == 1 && targets[0]->pending_count < 2))
        return;
    survey self;
    self.devices = devices;
    self.mark = ++scope->context->mark;
    self.count = 0;
    self.substantial = false;
    for (int i = 0; i < count; i++)
        if (node_is_pending(targets[i]) && targets[i]->mark != self.mark)
            add_task(&self, targets[i], caller_reads ? CALLER_READS : NO_READER);
    if (!self.substantial || self.count < 2) return;
    survey_solve(devices, self.tasks, self.count);
    for (int i = 0; i < self.count; i++) self.roots[i]->surveyed = self.tasks[i].reader >= 0;
}
