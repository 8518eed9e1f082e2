/* A position is a layout of the task's shape that addresses a node's packed elements. Fusing
 * carries positions down through the views between nodes, until they address stored inputs. While
 * the program is adding narrow registers, positions have size 1 along the lines. */
#include "src/graph/fuse.h"

int block_on(lowering *self, node *blocker) {
    if (!self->blocker) self->blocker = blocker;
    return NO_REGISTER;
}

layout *add_input(lowering *self, node *source) {
    int index = self->job.task.input_count++;
    self->inputs[index] = source;
    self->job.inputs[index] = &source->storage;
    self->job.task.inputs[index].dtype = source->dtype;
    return &self->job.task.inputs[index].layout;
}

static int fuse_input(lowering *self, node *source, const layout *position) {
    for (int i = 0; i < self->job.task.input_count; i++)
        if (self->inputs[i] == source && layout_equal(&self->job.task.inputs[i].layout, position))
            return i;
    int result = program_input(&self->program, source->dtype);
    if (result != NO_REGISTER) *add_input(self, source) = *position;
    return result;
}

/* Fusing repeats work under a broadcast, and each time that a pending result is used again. */
static bool repeats_little(const node *source, int64_t count) {
    return count <= 2 * layout_count(&source->layout);
}

static bool is_available(const node *source, const node *consumer) {
    return source->state != NODE_RUNNING && (source->times_computed < RECOMPUTE_LIMIT ||
                                             consumer->times_computed >= RECOMPUTE_LIMIT);
}

/* A task has one axis of lines, which its first use settles. */
static bool claim_lines(lowering *self, const layout *position, int axis) {
    if (self->line_axis != ANY_AXIS && self->line_axis != axis) return false;
    self->line_axis = axis;
    self->line_length = position->shape[axis];
    return self->uses_lines = true;
}

/* Whether the position runs through whole lines of the scan, in order, along the task's lines. */
static bool claim_scan(lowering *self, const node *scan, const layout *position) {
    int scanned = scan->parameters.scan.axis, found = NO_AXIS;
    layout index = scan->layout, place = *position;
    for (int axis = 0; axis < index.rank; axis++) index.strides[axis] = axis == scanned;
    if (self->program.adds_narrow || !layout_compose(&place, &index) || place.offset != 0)
        return false;
    for (int axis = 0; axis < place.rank; axis++) {
        if (place.shape[axis] == 1 || place.strides[axis] == 0) continue;
        if (found != NO_AXIS || place.strides[axis] != 1 ||
            place.shape[axis] != index.shape[scanned])
            return false;
        found = axis;
    }
    return found != NO_AXIS && claim_lines(self, position, found);
}

/* Whether the source stands still along lines as long as those of the fold behind it. */
static bool claim_spread(lowering *self, const node *source, const layout *position) {
    if (self->program.adds_narrow || source->folded_length == 0 ||
        !repeats_little(source, layout_count(position) / source->folded_length))
        return false;
    for (int axis = position->rank - 1; axis >= 0; axis--)
        if (position->strides[axis] == 0 && position->shape[axis] == source->folded_length &&
            claim_lines(self, position, axis))
            return true;
    return false;
}

static int fuse_narrow(lowering *self, const node *consumer, node *source, const layout *position,
                       kiln_dtype dtype) {
    layout narrow = *position;
    narrow.shape[self->line_axis] = 1;
    self->program.adds_narrow = true;
    int result = fuse_operand(self, consumer, source, &narrow, dtype);
    self->program.adds_narrow = false;
    return result;
}

/* Equal spreads are made once. */
static int spread(lowering *self, int narrow) {
    const program *code = &self->program;
    for (int i = 0; i < code->instruction_count; i++)
        if (code->instructions[i].op == LINE_SPREAD && code->instructions[i].operands[0] == narrow)
            return FIRST_RESULT + i;
    return program_apply_line(&self->program, LINE_SPREAD, 0, 0, &narrow);
}

static bool can_fuse(lowering *self, const node *source, const layout *position) {
    if (!repeats_little(source, layout_count(position))) return false;
    if (source->op == OP_fold)
        return self->program.adds_narrow && source->folded_length == self->line_length;
    return node_is_scan(source) ? claim_scan(self, source, position) : op_is_map(source->op);
}

int fuse_operand(lowering *self, const node *consumer, node *source, const layout *position,
                 kiln_dtype dtype) {
    if (source->op == OP_constant)
        return program_scalar(&self->program, &source->parameters.constant, dtype);
    int result;
    if (!node_is_pending(source))
        result = fuse_input(self, source, position);
    else if (is_available(source, consumer) && claim_spread(self, source, position))
        return spread(self, fuse_narrow(self, consumer, source, position, dtype));
    else if (is_available(source, consumer) && can_fuse(self, source, position))
        result = fuse_node(self, source, position);
    else
        result = block_on(self, source);
    return result == NO_REGISTER ? result
                                 : program_cast(&self->program, result, source->dtype, dtype);
}

static int fuse_fold(lowering *self, node *fold, const layout *position) {
    const array_view *source = &fold->operands[0];
    int axis = __builtin_ctz(fold->parameters.fold.axes);
    layout starts = source->layout, wide = *position;
    layout_remove_axis(&starts, axis);
    if (!layout_compose(&wide, &starts)) return block_on(self, fold);
    wide.shape[self->line_axis] = self->line_length;
    wide.strides[self->line_axis] = source->layout.strides[axis];
    self->program.adds_narrow = false;
    int values = fuse_operand(self, fold, source->node, &wide, fold->dtype);
    self->program.adds_narrow = true;
    return program_apply_line(&self->program, LINE_FOLD, fold->parameters.fold.combine, 0, &values);
}

/* A map or a scan. */
static int fuse_operation(lowering *self, node *map, const layout *position) {
    bool in_place = position == &map->layout || layout_equal(position, &map->layout);
    int registers[MAX_OPERANDS] = {0};
    for (int i = 0; i < map->operand_count; i++) {
        const array_view *source = &map->operands[i];
        layout moved;
        if (!in_place) {
            moved = *position;
            if (!layout_compose(&moved, &source->layout)) return block_on(self, map);
        }
        kiln_dtype dtype = map->op == OP_where && i == 0 ? KILN_BOOL : map->operand_type;
        bool starts_recurrence = i == 2 && node_is_scan(map);
        registers[i] = (starts_recurrence ? fuse_narrow : fuse_operand)(
            self, map, source->node, in_place ? &source->layout : &moved, dtype);
        if (registers[i] == NO_REGISTER) return NO_REGISTER;
    }
    if (node_is_scan(map))
        return program_apply_line(&self->program, map->parameters.scan.op,
                                  map->parameters.scan.combine, map->parameters.scan.flags,
                                  registers);
    return map->op == OP_cast
               ? registers[0]
               : program_apply(&self->program, map->op, map->operand_type, registers);
}

int fuse_node(lowering *self, node *source, const layout *position) {
    for (int i = 0; i < self->fused_count; i++)
        if (self->fused[i].node == source && layout_equal(&self->fused[i].position, position))
            return self->fused[i].result;
    int fused_before = self->fused_count;
    int result = (source->op == OP_fold ? fuse_fold : fuse_operation)(self, source, position);
    if (result == NO_REGISTER || self->fused_count == MAX_FUSED) {
        self->full |= !self->blocker;
        return block_on(self, self->largest ? self->largest : source);
    }
    self->fused[self->fused_count++] = (fused_node){source, result, *position};
    if (self->fused_count - fused_before > self->largest_size) {
        self->largest_size = self->fused_count - fused_before;
        self->largest = source;
    }
    return result;
}
