/* Prepares a program for the workers. */
#include "cpu/interpreter.h"

#include "cpu/parallel.h"
#include "cpu/series/lines.h"
#include <string.h>

/* Of a fold's tile, where chains take its rows in place. */
enum { CHAINED_TILE_ELEMENTS = 4096 };

int64_t widest_register(const program *code) {
    int64_t widest = 1;
    for (unsigned mask = program_type_mask(code); mask; mask &= mask - 1)
        widest = max64(widest, dtype_size(__builtin_ctz(mask)));
    return widest;
}

int64_t interpreter_reserve(interpreter *self, int64_t bytes) {
    int64_t offset = self->space_bytes;
    self->space_bytes += round_up(bytes, CACHE_LINE);
    return offset;
}

/* A result takes the buffer of one that is no longer needed, but never of its own operands. Narrow
 * ones keep theirs, which chains read in the place of a spread. */
static void assign_result_buffers(interpreter *self) {
    const program *code = self->program;
    const tiling *tiles = &self->tiling;
    int64_t widest = widest_register(code), buffer_bytes = tiling_capacity(tiles) * widest;
    int64_t narrow_bytes =
        tiles->extents[lines_are_rows(tiles) ? tiles->row_axis : tiles->column_axis] * widest;
    int last_use[MAX_REGISTERS];
    for (int i = 0; i < code->instruction_count; i++)
        for (int j = 0; j < instruction_operand_count(&code->instructions[i]); j++)
            last_use[code->instructions[i].operands[j]] = i;
    for (int i = 0; i < code->output_count; i++) last_use[code->outputs[i]] = MAX_INSTRUCTIONS;
    int64_t unused[MAX_INSTRUCTIONS];
    int unused_count = 0;
    for (int i = 0; i < code->instruction_count; i++) {
        self->buffers[FIRST_RESULT + i] = code->narrow[FIRST_RESULT + i]
                                              ? interpreter_reserve(self, narrow_bytes)
                                          : unused_count ? unused[--unused_count]
                                                         : interpreter_reserve(self, buffer_bytes);
        for (int j = 0; j < instruction_operand_count(&code->instructions[i]); j++) {
            int source = code->instructions[i].operands[j];
            if (source < FIRST_RESULT || last_use[source] != i || code->narrow[source]) continue;
            unused[unused_count++] = self->buffers[source];
            last_use[source] = -1;
        }
    }
}

static bool only_maps_read(const program *code, int index) {
    if (memchr(code->outputs, index, code->output_count)) return false;
    for (const instruction *step = code->instructions;
         step < code->instructions + code->instruction_count; step++)
        if (step->op >= LINE_FOLD && memchr(step->operands, index, MAX_OPERANDS)) return false;
    return true;
}

static void prepare_chains(interpreter *self, const task *work_item) {
    tiling *tiles = &self->tiling;
    chain_plan *plan = &self->chains;
    chains_plan(plan, work_item, tiles, self->ragged ? self->lengths : NULL,
                reads_from_memory(work_item));
    if (plan->count == 0 || !plan->folded_outputs) return;
    bool gathers = false;
    for (int i = 0; i < work_item->input_count; i++) gathers |= plan->needed[i];
    int64_t *rows = &tiles->extents[tiles->row_axis];
    if (work_item->kind == &fold_task && !gathers && tiles->row_axis < tiles->kept_rank)
        *rows = clamp64(CHAINED_TILE_ELEMENTS / tiles->extents[tiles->column_axis], *rows,
                        tiles->shape[tiles->row_axis]);
    self->totals =
        interpreter_reserve(self, work_item->output_count * *rows * (int64_t)sizeof(double));
}

void interpreter_prepare_idle(interpreter *self, const cpu_device *cpu, const task *work_item) {
    self->cpu = cpu;
    self->program = work_item->program;
    self->space_bytes = self->chains.count = 0;
    self->ragged = false;
}

void interpreter_prepare(interpreter *self, const cpu_device *cpu, const task *work_item) {
    const program *code = work_item->program;
    interpreter_prepare_idle(self, cpu, work_item);
    int ragged_axis = work_item->kind == &fold_task ? task_ragged_axis(work_item) : -1;
    self->ragged = ragged_axis >= 0;
    for (int i = 0; self->ragged && i < task_operand_count(work_item); i++)
        self->lengths[i] = task_operand(work_item, i)->layout.shape[ragged_axis];
    prepare_chains(self, work_item);
    int64_t capacity = tiling_capacity(&self->tiling), burst = 0;
    for (int i = 0; i < code->input_count; i++) burst += capacity * dtype_size(code->types[i]);
    /* It loads all the time, so the hardware keeps ahead. */
    bool only_folds = work_item->kind == &fold_task && code->instruction_count == 0 &&
                      self->tiling.column_axis >= self->tiling.kept_rank;
    self->prefetches = reads_from_memory(work_item) && burst <= LONGEST_PREFETCH && !only_folds;
    for (int i = 0; i < code->instruction_count; i++) {
        bool is_map = code->instructions[i].op < LINE_FOLD;
        self->kernels[i] = is_map ? instruction_kernel(cpu, code, i) : NULL;
        if (!is_map) self->states[i] = interpreter_reserve(self, line_state_bytes(self, i));
    }
    assign_result_buffers(self);
    for (int i = FIRST_SCALAR; i < FIRST_SCALAR + code->scalar_count; i++) {
        int64_t count =
            capacity > STRIP_ELEMENTS && only_maps_read(code, i) ? STRIP_ELEMENTS : capacity;
        self->spread_counts[i - FIRST_SCALAR] = count;
        self->buffers[i] = interpreter_reserve(self, count * dtype_size(code->types[i]));
    }
    for (int i = 0; i < code->input_count; i++)
        self->buffers[i] = interpreter_reserve(self, capacity * dtype_size(code->types[i]));
}

kiln_status interpreter_allocate(interpreter *self, const task *work_item, int workers) {
    if (workers > 1) self->space_bytes += WORKER_GAP;
    return task_scratch(work_item, self->space_bytes * workers, (void **)&self->spaces);
}
