#include "src/graph/fuse.h"

/* Smaller buffers are not worth the search for a dying input. */
#define SMALLEST_DONATION (16 * KIB)

/* Folds share a pass if their lengths differ by at most one part in this. */
enum { RAGGED_SHARE = 2 };

/* Of a search that does not mark what it has seen. */
enum { SEARCHED_DEPTH = 6 };

static void set_output(lowering *self, int index, node *target) {
    self->job.task.output_count = index + 1;
    self->job.outputs[index] = &target->storage;
    self->job.task.outputs[index].dtype = target->dtype;
    self->job.task.outputs[index].layout = target->layout;
}

/* A fold's output, seen from its input's shape: it stands still along the reduced axes. */
static void spread_fold_output(const node *fold, layout *output) {
    *output = fold->operands[0].layout;
    output->offset = 0;
    for (int axis = 0, kept = 0; axis < output->rank; axis++)
        output->strides[axis] =
            fold->parameters.fold.axes >> axis & 1U ? 0 : fold->layout.strides[kept++];
}

static bool lower_root(lowering *self, node *root, int index) {
    program *code = &self->program;
    int result;
    if (root->op == OP_fold) {
        const array_view *source = &root->operands[0];
        result = fuse_operand(self, root, source->node, &source->layout, root->dtype);
        code->combine[index] = root->parameters.fold.combine;
        spread_fold_output(root, &self->job.task.outputs[index].layout);
    } else if (root->op == OP_update) {
        const array_view *value = &root->operands[1];
        result = fuse_operand(self, root, value->node, &value->layout, root->dtype);
        self->job.task.outputs[index].layout = root->operands[0].layout;
    } else if (root->op == OP_constant) {
        result = fuse_operand(self, root, root, &root->layout, root->dtype);
    } else {
        result = fuse_node(self, root, &root->layout);
    }
    code->outputs[code->output_count++] = result;
    if (result != NO_REGISTER) return true;
    self->full |= !self->blocker;
    block_on(self, self->largest);
    return false;
}

/* Counts the references that will be gone after the task: those of the root, and of fused nodes
 * that die with it. Returns false if a node is fused twice, which would spoil the count. */
static bool count_dying_references(lowering *self) {
    for (int i = 0; i < self->job.task.input_count; i++) self->inputs[i]->references_seen = 0;
    for (int i = 0; i < self->fused_count; i++) {
        for (int j = 0; j < i; j++)
            if (self->fused[j].node == self->fused[i].node) return false;
        self->fused[i].node->references_seen = 0;
    }
    for (int i = self->fused_count - 1; i >= 0; i--) {
        const node *consumer = self->fused[i].node;
        if (i < self->fused_count - 1 && consumer->references_seen < consumer->references) continue;
        for (int j = 0; j < consumer->operand_count; j++)
            if (consumer->operands[j].node->op != OP_constant)
                consumer->operands[j].node->references_seen++;
    }
    return true;
}

static int find_donor(lowering *self, const node *root) {
    if (root->storage.bytes < SMALLEST_DONATION || !count_dying_references(self)) return NO_DONOR;
    const task *work_item = &self->job.task;
    for (int i = 0; i < work_item->input_count; i++) {
        const node *source = self->inputs[i];
        int uses = 0;
        for (int j = 0; j < work_item->input_count; j++) uses += self->inputs[j] == source;
        if (uses == 1 && source->references_seen == source->references &&
            !storage_is_callers(&source->storage) && source->storage.bytes == root->storage.bytes &&
            dtype_size(source->dtype) == dtype_size(root->dtype) &&
            layout_equal(&work_item->inputs[i].layout, &root->layout))
            return i;
    }
    return NO_DONOR;
}

/* One small op on whole, stored arrays of its own type. */
static bool is_lone(const node *root) {
    if (root->op >= OP_where || root->storage.bytes >= SMALLEST_DONATION) return false;
    for (int i = 0; i < root->operand_count; i++) {
        const array_view *source = &root->operands[i];
        if (source->node->op == OP_constant || node_is_pending(source->node) ||
            source->node->dtype != root->operand_type || !layout_is_packed(&source->layout))
            return false;
    }
    return true;
}

static void make_flat(layout *view, int64_t offset, int64_t count) {
    view->rank = 1;
    view->offset = offset;
    view->shape[0] = count;
    view->strides[0] = 1;
}

/* Walking the graph and merging axes would take longer than such an op does. */
static void lower_lone(lowering *self, const node *root) {
    task *work_item = &self->job.task;
    program *code = &self->program;
    int64_t count = layout_count(&root->layout);
    int registers[MAX_OPERANDS] = {0};
    for (int i = 0; i < root->operand_count; i++) {
        registers[i] = program_input(code, root->operand_type);
        make_flat(add_input(self, root->operands[i].node), root->operands[i].layout.offset, count);
    }
    make_flat(&work_item->outputs[0].layout, 0, count);
    code->outputs[code->output_count++] =
        program_apply(code, root->op, root->operand_type, registers);
    work_item->work = (work){
        .bytes = (double)(root->storage.bytes +
                          count * root->operand_count * dtype_size(root->operand_type)),
        .operations = (double)(count * op_cost(root->op, root->operand_type)),
        .parallelism = (double)count,
        .launches = 1,
        .fp64 = dtype_needs_fp64(root->operand_type),
    };
}

static bool is_one_axis(unsigned axes) { return axes != 0 && (axes & (axes - 1)) == 0; }

/* Folds leave no choice of the axis of lines, and nor does a scan. */
static void begin_lines(lowering *self, node *const *roots, int count) {
    const node *first = roots[0];
    self->uses_lines = node_is_scan(first);
    self->line_axis = self->uses_lines ? first->parameters.scan.axis : ANY_AXIS;
    if (self->uses_lines) self->line_length = first->layout.shape[self->line_axis];
    if (first->op != OP_fold) return;
    unsigned axes = first->parameters.fold.axes;
    self->line_axis = is_one_axis(axes) ? __builtin_ctz(axes) : NO_AXIS;
    for (int i = 1; i < count; i++)
        if (!layout_same_shape(&first->operands[0].layout, &roots[i]->operands[0].layout))
            self->line_axis = NO_AXIS;
}

static bool lower_fused(lowering *self, node *const *roots, int count) {
    task *work_item = &self->job.task;
    work_item->kind = roots[0]->op == OP_fold ? &fold_task : &map_task;
    work_item->program = &self->program;
    program_init(&self->program);
    if (count == 1 && is_lone(roots[0]) &&
        (!self->job.destination || layout_is_packed(&work_item->outputs[0].layout))) {
        lower_lone(self, roots[0]);
        return true;
    }
    begin_lines(self, roots, count);
    for (int i = 0; i < count; i++)
        if (!lower_root(self, roots[i], i)) return false;
    if (count == 1 && op_is_map(roots[0]->op) && !self->job.destination)
        self->job.donor = find_donor(self, roots[0]);
    if (self->uses_lines) {
        work_item->kind = roots[0]->op == OP_fold ? &line_fold_task : &lines_task;
        task_simplify_lines(work_item, self->line_axis);
    } else {
        task_simplify(work_item);
    }
    return true;
}

static bool lower_structured(lowering *self, const node *root) {
    task *work_item = &self->job.task;
    work_item->kind = root->kind;
    self->job.caller = root->caller;
    work_item->program = NULL;
    work_item->work = root->work;
    for (int i = 0; i < root->result_count; i++) set_output(self, i, root->results[i]);
    for (int i = root->modifies; i < root->operand_count; i++) {
        const array_view *source = &root->operands[i];
        if (node_is_pending(source->node)) block_on(self, source->node);
        *add_input(self, source->node) = source->layout;
    }
    return !self->blocker;
}

bool can_share_pass(const node *a, const node *b) {
    if (op_is_map(a->op) && op_is_map(b->op)) return layout_same_shape(&a->layout, &b->layout);
    if (a->op != OP_fold || b->op != OP_fold || a->parameters.fold.axes != b->parameters.fold.axes)
        return false;
    const layout *first = &a->operands[0].layout, *second = &b->operands[0].layout;
    if (layout_same_shape(first, second)) return true;
    if (!is_one_axis(a->parameters.fold.axes) || !layout_same_shape(&a->layout, &b->layout))
        return false;
    int64_t counts[2] = {layout_count(first), layout_count(second)},
            fewer = min64(counts[0], counts[1]);
    return fewer > layout_count(&a->layout) && abs64(counts[0] - counts[1]) <= fewer / RAGGED_SHARE;
}

static bool depends_on(node *pending, const node *wanted, int depth) {
    if (pending == wanted) return true;
    for (int i = 0; depth > 0 && i < pending->operand_count; i++)
        if (depends_on(pending->operands[i].node, wanted, depth - 1)) return true;
    return false;
}

/* In x = update(x, f(x)), computing f first lets the copy of x take over its storage. */
static node *first_to_compute(const node *root) {
    node *base = root->operands[0].node;
    for (int i = 1; base->op == OP_cast && i < root->operand_count; i++) {
        node *other = root->operands[i].node;
        if (node_is_pending(other) && other->op != OP_constant &&
            other->storage.bytes < base->storage.bytes &&
            depends_on(other, base->operands[0].node, SEARCHED_DEPTH))
            return other;
    }
    return base;
}

bool lower(lowering *self, node *const *roots, int count, const operand *destination) {
    self->blocker = self->largest = NULL;
    self->full = false;
    self->fused_count = self->largest_size = 0;
    self->job.donor = NO_DONOR;
    self->job.caller = NULL;
    self->job.destination = destination ? destination->memory : NULL;
    task *work_item = &self->job.task;
    work_item->input_count = 0;
    work_item->parameters = &roots[0]->parameters;
    for (int i = 0; i < count; i++) set_output(self, i, roots[i]);
    if (destination) work_item->outputs[0].layout = destination->layout;
    self->job.output_access = ACCESS_OVERWRITE;
    if (roots[0]->modifies) {
        node *base = roots[0]->operands[0].node;
        if (node_is_pending(base)) {
            self->blocker = first_to_compute(roots[0]);
            return false;
        }
        set_output(self, 0, base);
        if (base->op != OP_blank) self->job.output_access = ACCESS_MODIFY;
    }
    return roots[0]->op == OP_structured && !node_is_scan(roots[0])
               ? lower_structured(self, roots[0])
               : lower_fused(self, roots, count);
}
