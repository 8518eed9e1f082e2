/* Finds the chains in a program. Each result is first given a store, which is dropped at the end
 * unless something came to read it from memory. */
#include "cpu/chains.h"

#include <string.h>

typedef struct planner {
    chain_plan *plan;
    const task *task;
    const program *code;
    const tiling *tiles;
    bool prefetches, along;
    int link_count, fold_count, saving;
    chain *open;
    int held; /* the register in the accumulator */
    bool stored[MAX_REGISTERS + MAX_OUTPUTS], fetched[MAX_INPUTS];
    bool unfinished[MAX_REGISTERS]; /* a fold of the open chain */
    int64_t lengths[MAX_REGISTERS];
} planner;

static bool suits_type(const planner *self, int index) {
    kiln_dtype dtype = self->code->types[index];
    return (dtype == KILN_F32 || dtype == KILN_F64) &&
           self->tiles->extents[self->tiles->column_axis] * dtype_size(dtype) >= CHAIN_BLOCK_BYTES;
}

static void append(planner *self, link_code code, int index) {
    self->plan->links[self->link_count++] = (planned_link){code, index};
}

static void close_chain(planner *self, int before) {
    if (!self->open) return;

    self->open->before = before;
    self->open->end = self->link_count;
    self->open = NULL;
    memset(self->unfinished, 0, sizeof self->unfinished);
}

/* Makes sure of an open chain for values like this register's, with room for a fold. */
static void open_chain(planner *self, int index, int position) {
    chain_plan *plan = self->plan;
    kiln_dtype dtype = self->code->types[index];
    if (self->open && self->open->dtype == dtype && self->open->length == self->lengths[index] &&
        self->fold_count < MOST_CHAIN_FOLDS)
        return;
    close_chain(self, position);
    self->open = &plan->chains[plan->count++];
    *self->open = (chain){dtype, .first = self->link_count, .length = self->lengths[index]};
    self->held = NO_REGISTER;
    self->fold_count = 0;
    plan->fewest_columns = max64(plan->fewest_columns, CHAIN_BLOCK_BYTES / dtype_size(dtype));
}

static bool is_one_number(const planner *self, int index) {
    if (index >= FIRST_RESULT)
        return self->along && self->code->instructions[index - FIRST_RESULT].op == LINE_SPREAD;
    return index >= FIRST_SCALAR || self->tiles->strides[index][self->tiles->column_axis] == 0;
}

static void append_reading(planner *self, link_code code, int index) {
    bool one_number = is_one_number(self, index);
    if (self->prefetches && index < FIRST_SCALAR && !one_number && self->plan->in_place[index] &&
        !self->fetched[index]) {
        append(self, LINK_PREFETCH, index);
        self->fetched[index] = true;
    }
    append(self, code + one_number, index);
    self->stored[index] = true;
    self->saving += one_number;
}

static void load(planner *self, int index) {
    if (self->held != index)
        append_reading(self, LINK_LOAD, index);
    else
        self->saving++;
    self->held = index;
}

static void append_fold(planner *self, op_id combine, int source, int result, int position) {
    open_chain(self, source, position);
    load(self, source);
    append(self, LINK_FOLD + fold_index(combine), result);
    self->fold_count++;
    self->saving +=
        self->tiles->extents[self->tiles->column_axis] * dtype_size(self->code->types[source]) <=
        LONGEST_CHAINED_ROW;
}

static void fold_outputs(planner *self, int index, int position) {
    const program *code = self->code;
    bool folds = self->task->kind == &fold_task || self->task->kind == &line_fold_task;
    for (int i = 0;
         folds && i < code->output_count && self->tiles->column_axis >= self->tiles->kept_rank;
         i++) {
        if (code->outputs[i] != index || !suits_type(self, index) ||
            self->plan->folded_outputs >> i & 1U || fold_index(code->combine[i]) >= FOLD_COUNT)
            continue;
        /* Only an input says how long its output is. */
        if (self->lengths[index] == INT64_MAX && self->plan->shortest_length < INT64_MAX) continue;
        append_fold(self, code->combine[i], index, FIRST_TOTAL + i, position);
        self->plan->folded_outputs |= 1U << i;
    }
}

static link_code code_of(int op, bool swapped) {
    switch (op) {
    case OP_neg: return LINK_NEG;
    case OP_abs: return LINK_ABS;
    case OP_square: return LINK_SQUARE;
    case OP_add: return LINK_ADD;
    case OP_mul: return LINK_MUL;
    case OP_sub: return swapped ? LINK_SUB_FROM : LINK_SUB;
    case OP_div: return swapped ? LINK_DIV_INTO : LINK_DIV;
    case OP_replace_nan: return LINK_REPLACE_NAN;
    default: return LINK_NONE;
    }
}

static void append_map(planner *self, int position) {
    const instruction *step = &self->code->instructions[position];
    int result = FIRST_RESULT + position, a = step->operands[0], b = step->operands[1];
    open_chain(self, result, position);
    link_code code =
        step->op == OP_mul && a == b ? LINK_SQUARE : code_of(step->op, self->held == b);
    bool swapped = code >= LINK_LOAD && code != LINK_REPLACE_NAN && self->held == b;
    load(self, swapped ? b : a);
    if (code >= LINK_LOAD)
        append_reading(self, code, swapped ? a : b);
    else
        append(self, code, result);
    append(self, LINK_STORE, self->held = result);
    fold_outputs(self, result, position);
}

static bool only_chains_read(const planner *self, int index) {
    const program *code = self->code;
    for (int i = 0; i < code->output_count; i++)
        if (code->outputs[i] == index) return false;
    for (const instruction *step = &code->instructions[index - FIRST_RESULT];
         step < code->instructions + code->instruction_count; step++)
        for (int j = 0; j < instruction_operand_count(step); j++)
            if (step->operands[j] == index && code_of(step->op, false) == LINK_NONE) return false;
    return true;
}

static bool try_to_chain(planner *self, int position) {
    const instruction *step = &self->code->instructions[position];
    int result = FIRST_RESULT + position, source = step->operands[0];
    if (!suits_type(self, result) || self->code->types[source] != self->code->types[result])
        return false;
    if (step->op == LINE_SPREAD) {
        if (!only_chains_read(self, result)) return false;
        if (self->unfinished[source]) close_chain(self, position);
    } else if (step->op == LINE_FOLD && self->along && fold_index(step->combine) < FOLD_COUNT) {
        append_fold(self, step->combine, source, result, position);
        self->unfinished[result] = true;
    } else if (code_of(step->op, false) != LINK_NONE && !self->code->narrow[result]) {
        append_map(self, position);
    } else {
        return false;
    }
    return true;
}

static void note_needs(planner *self) {
    const program *code = self->code;
    chain_plan *plan = self->plan;
    for (int i = 0; i < code->output_count; i++)
        plan->needed[code->outputs[i]] |= !(plan->folded_outputs >> i & 1U);
    for (int i = 0; i < code->instruction_count; i++) {
        const instruction *step = &code->instructions[i];
        for (int j = 0;
             (!plan->chained[i] || step->op == LINE_SPREAD) && j < instruction_operand_count(step);
             j++)
            plan->needed[step->operands[j]] = true;
    }
    for (int i = 0; i < code->input_count; i++) plan->needed[i] |= !plan->in_place[i];
}

static void drop_stores(planner *self) {
    chain_plan *plan = self->plan;
    int kept = 0;
    for (chain *each = plan->chains; each < plan->chains + plan->count; each++) {
        int first = kept;
        for (const planned_link *link = plan->links + each->first; link < plan->links + each->end;
             link++)
            if (link->code != LINK_STORE || self->stored[link->operand] ||
                plan->needed[link->operand])
                plan->links[kept++] = *link;
        each->first = first;
        each->end = kept;
    }
}

static void measure_registers(planner *self, const int64_t *lengths) {
    const program *code = self->code;
    for (int i = 0; i < code->input_count; i++) {
        int64_t step = self->tiles->strides[i][self->tiles->column_axis];
        self->plan->in_place[i] =
            !code->narrow[i] && (step == 0 || step == dtype_size(code->types[i]));
        self->lengths[i] = lengths ? lengths[i] : INT64_MAX;
    }
    for (int i = 0; i < code->scalar_count; i++) self->lengths[FIRST_SCALAR + i] = INT64_MAX;
    for (int i = 0; i < code->instruction_count; i++) {
        int64_t *length = &self->lengths[FIRST_RESULT + i];
        *length = INT64_MAX;
        for (int j = 0; lengths && j < instruction_operand_count(&code->instructions[i]); j++)
            *length = min64(*length, self->lengths[code->instructions[i].operands[j]]);
    }
}

void chains_plan(chain_plan *self, const task *work_item, const tiling *tiles,
                 const int64_t *lengths, bool prefetches) {
    const program *code = work_item->program;
    bool along = tiles->column_axis == tiles->rank - 1;
    self->count = 0;
    if (!(program_type_mask(code) & (1U << KILN_F32 | 1U << KILN_F64)) || (lengths && !along))
        return;
    planner state;
    memset(&state, 0, offsetof(planner, lengths));
    state.plan = self;
    state.task = work_item;
    state.code = code;
    state.tiles = tiles;
    state.prefetches = prefetches;
    state.along = along;
    self->fewest_columns = self->folded_outputs = 0;
    self->shortest_length = INT64_MAX;
    for (int i = 0; lengths && i < task_operand_count(work_item); i++)
        self->shortest_length = min64(self->shortest_length, lengths[i]);
    memset(self->needed, 0, sizeof self->needed);
    measure_registers(&state, lengths);
    for (int i = 0; i < code->instruction_count; i++) {
        self->chained[i] = try_to_chain(&state, i);
        if (!self->chained[i]) close_chain(&state, i);
    }
    for (int i = 0; i < code->output_count; i++)
        fold_outputs(&state, code->outputs[i], code->instruction_count);
    close_chain(&state, code->instruction_count);
    note_needs(&state);
    drop_stores(&state);
    if (state.saving == 0) self->count = 0;
}
