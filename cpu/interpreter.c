#include "cpu/interpreter.h"

#include "cpu/series/lines.h"

/* While a tile is being computed nothing loads, so the hardware's prefetcher  would fall idle. A
 * longer burst of prefetches than this overflows the queue of misses, and stalls. */
enum { CACHE_LINE = 64, PREFETCH_DISTANCE = 4096, LONGEST_BURST = 8192 };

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

/* A result takes the buffer of one that is no longer needed, but never of its own operands. */
static void assign_result_buffers(interpreter *self, int64_t buffer_bytes) {
    const program *code = self->program;
    int last_use[MAX_REGISTERS];
    for (int i = 0; i < code->instruction_count; i++)
        for (int j = 0; j < instruction_operand_count(&code->instructions[i]); j++)
            last_use[code->instructions[i].operands[j]] = i;
    for (int i = 0; i < code->output_count; i++) last_use[code->outputs[i]] = MAX_INSTRUCTIONS;
    int64_t unused[MAX_INSTRUCTIONS];
    int unused_count = 0;
    for (int i = 0; i < code->instruction_count; i++) {
        self->buffers[FIRST_RESULT + i] =
            unused_count ? unused[--unused_count] : interpreter_reserve(self, buffer_bytes);
        for (int j = 0; j < instruction_operand_count(&code->instructions[i]); j++) {
            int source = code->instructions[i].operands[j];
            if (source < FIRST_RESULT || last_use[source] != i) continue;
            unused[unused_count++] = self->buffers[source];
            last_use[source] = -1;
        }
    }
}

void interpreter_prepare(interpreter *self, const cpu_device *cpu, const task *work_item) {
    const program *code = work_item->program;
    self->cpu = cpu;
    self->program = code;
    self->space_bytes = 0;
    int ragged_axis = work_item->kind == &fold_task ? task_ragged_axis(work_item) : -1;
    self->ragged = ragged_axis >= 0;
    for (int i = 0; self->ragged && i < task_operand_count(work_item); i++)
        self->lengths[i] = task_operand(work_item, i)->layout.shape[ragged_axis];
    int64_t capacity = tiling_capacity(&self->tiling), burst = 0;
    for (int i = 0; i < code->input_count; i++) burst += capacity * dtype_size(code->types[i]);
    bool kernel_prefetches = work_item->kind == &fold_task && code->instruction_count == 0;
    self->prefetches = reads_from_memory(work_item) && burst <= LONGEST_BURST && !kernel_prefetches;
    for (int i = 0; i < code->instruction_count; i++) {
        bool is_map = code->instructions[i].op < LINE_FOLD;
        self->kernels[i] = is_map ? instruction_kernel(cpu, code, i) : NULL;
        if (!is_map) self->states[i] = interpreter_reserve(self, line_state_bytes(self, i));
    }
    assign_result_buffers(self, capacity * widest_register(code));
    for (int i = FIRST_SCALAR; i < FIRST_SCALAR + code->scalar_count; i++)
        self->buffers[i] = interpreter_reserve(self, capacity * dtype_size(code->types[i]));
    for (int i = 0; i < code->input_count; i++)
        self->buffers[i] = interpreter_reserve(self, capacity * dtype_size(code->types[i]));
}

kiln_status interpreter_allocate(interpreter *self, const task *work_item, int workers) {
    return task_scratch(work_item, self->space_bytes * workers, (void **)&self->spaces);
}

void frame_init(frame *self, const interpreter *shared, int worker) {
    const program *code = shared->program;
    self->shared = shared;
    self->instruction_count = code->instruction_count;
    self->ignores_carry = false;
    self->space = shared->spaces + worker * shared->space_bytes;
    for (int i = 0; i < code->input_count; i++) self->gathered[i].source = NULL;
    int64_t capacity = tiling_capacity(&shared->tiling);
    for (int i = 0; i < code->scalar_count; i++) {
        int64_t size = dtype_size(code->types[FIRST_SCALAR + i]);
        self->registers[FIRST_SCALAR + i] = self->space + shared->buffers[FIRST_SCALAR + i];
        fill_patch(shared->cpu, size,
                   packed_patch(self->registers[FIRST_SCALAR + i], capacity, size),
                   code->scalars[i].bytes, 1, capacity);
    }
    self->registers[0] = NULL; /* unused operands name it, even if there is no input */
}

static const void *load_input(frame *self, const tile *current, int index) {
    const interpreter *shared = self->shared;
    int64_t size = dtype_size(shared->program->types[index]);
    patch source = tile_patch(&shared->tiling, current, index);
    if (patch_is_packed(source, current, size)) {
        int64_t bytes = shared->prefetches ? current->rows * current->columns * size : 0;
        for (int64_t line = 0; line < bytes; line += CACHE_LINE)
            __builtin_prefetch(source.data + PREFETCH_DISTANCE + line);
        return source.data;
    }
    char *buffer = self->space + shared->buffers[index];
    if (self->gathered[index].source == source.data &&
        self->gathered[index].rows == current->rows &&
        self->gathered[index].columns == current->columns)
        return buffer;
    move_patch(shared->cpu, size, packed_patch(buffer, current->columns, size), source,
               current->rows, current->columns);
    self->gathered[index].source = source.data;
    self->gathered[index].rows = current->rows;
    self->gathered[index].columns = current->columns;
    return buffer;
}

bool tile_shorten(const interpreter *self, const tile *current, int operand_index, tile *result) {
    const tiling *tiles = &self->tiling;
    int last = tiles->rank - 1;
    int64_t left = max64(self->lengths[operand_index] - current->start[last], 0);
    if (left >= min64(tiles->extents[last], tiles->shape[last] - current->start[last]))
        return false;
    *result = *current;
    *(last == tiles->row_axis ? &result->rows : &result->columns) = left;
    return true;
}

/* Beyond the end of a short input, the buffer keeps whatever it held. */
static const void *load_ragged(frame *self, const tile *current, int index) {
    const interpreter *shared = self->shared;
    tile part;
    if (!tile_shorten(shared, current, index, &part)) return load_input(self, current, index);
    int64_t size = dtype_size(shared->program->types[index]);
    char *buffer = self->space + shared->buffers[index];
    self->gathered[index].source = NULL;
    if (part.rows > 0 && part.columns > 0)
        move_patch(shared->cpu, size, packed_patch(buffer, current->columns, size),
                   tile_patch(&shared->tiling, current, index), part.rows, part.columns);
    return buffer;
}

static const void *load_narrow(frame *self, const tile *current, int index) {
    tile ends = *current;
    *(lines_are_rows(&self->shared->tiling) ? &ends.columns : &ends.rows) = 1;
    return load_input(self, &ends, index);
}

void frame_run(frame *self, const tile *current, void *last_result) {
    const interpreter *shared = self->shared;
    const program *code = shared->program;
    const void **registers = self->registers;
    for (int i = 0; i < code->input_count; i++)
        registers[i] = shared->ragged    ? load_ragged(self, current, i)
                       : code->narrow[i] ? load_narrow(self, current, i)
                                         : load_input(self, current, i);
    const int64_t counts[2] = {current->rows * current->columns,
                               lines_are_rows(&shared->tiling) ? current->rows : current->columns};
    for (int i = 0; i < self->instruction_count; i++) {
        const uint8_t *operands = code->instructions[i].operands;
        void *result = last_result && i == code->instruction_count - 1
                           ? last_result
                           : self->space + shared->buffers[FIRST_RESULT + i];
        if (shared->kernels[i])
            shared->kernels[i](counts[code->narrow[FIRST_RESULT + i]], result,
                               registers[operands[0]], registers[operands[1]],
                               registers[operands[2]]);
        else
            run_line_instruction(self, current, i, result);
        registers[FIRST_RESULT + i] = result;
    }
}
