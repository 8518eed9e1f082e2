/* One worker's run of a program over a tile. */
#include "cpu/interpreter.h"

#include "cpu/series/lines.h"

/* While a tile is being computed nothing loads, so the hardware's prefetcher would fall idle. */
enum { PREFETCH_DISTANCE = 4096 };

static void spread_scalars(frame *self, bool all) {
    const interpreter *shared = self->shared;
    const program *code = shared->program;
    for (int i = FIRST_SCALAR; i < FIRST_SCALAR + code->scalar_count; i++) {
        int64_t size = dtype_size(code->types[i]), count = shared->spread_counts[i - FIRST_SCALAR];
        self->registers[i] = self->space + shared->buffers[i];
        if (all || shared->chains.needed[i])
            fill_patch(shared->cpu, size, packed_patch(self->registers[i], count, size),
                       code->scalars[i - FIRST_SCALAR].bytes, 1, count);
    }
    self->scalars_spread = all;
}

void frame_init(frame *self, const interpreter *shared, int worker) {
    const program *code = shared->program;
    self->shared = shared;
    self->instruction_count = code->instruction_count;
    self->ignores_carry = false;
    self->space = shared->spaces + worker * shared->space_bytes;
    for (int i = 0; i < code->input_count; i++) self->gathered[i].source = NULL;
    spread_scalars(self, shared->chains.count == 0);
    self->registers[0] = NULL; /* unused operands name it, even if there is no input */
}

/* Only a tile that is one even run through memory is followed by the next. */
static void prefetch_ahead(patch source, int64_t rows, int64_t columns) {
    if (source.row_stride > 0 && rows * source.row_stride == source.column_stride) {
        source.column_stride = source.row_stride;
        columns *= rows;
        rows = 1;
    }
    int64_t row_span = columns * source.column_stride, span = rows * row_span;
    if (source.column_stride > CACHE_LINE || span > LONGEST_PREFETCH ||
        (rows > 1 && source.row_stride != row_span))
        return;
    for (int64_t line = 0; line < span; line += CACHE_LINE)
        __builtin_prefetch(source.data + max64(span, PREFETCH_DISTANCE) + line);
}

static const void *load_input(frame *self, const tile *current, int index) {
    const interpreter *shared = self->shared;
    int64_t size = dtype_size(shared->program->types[index]);
    patch source = tile_patch(&shared->tiling, current, index);
    if (shared->prefetches) prefetch_ahead(source, current->rows, current->columns);
    if (patch_is_packed(source, current, size)) return source.data;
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

static void run_in_strips(const frame *self, int index, int64_t count, char *result) {
    const program *code = self->shared->program;
    for (int64_t done = 0; done < count; done += STRIP_ELEMENTS) {
        const char *parts[MAX_OPERANDS] = {0};
        for (int i = 0; i < instruction_operand_count(&code->instructions[index]); i++) {
            int source = code->instructions[index].operands[i];
            bool is_scalar = source >= FIRST_SCALAR && source < FIRST_RESULT;
            parts[i] = (const char *)self->registers[source] +
                       (is_scalar ? 0 : done * dtype_size(code->types[source]));
        }
        self->shared->kernels[index](min64(count - done, STRIP_ELEMENTS),
                                     result + done * dtype_size(code->types[FIRST_RESULT + index]),
                                     parts[0], parts[1], parts[2]);
    }
}

static void run_instruction(frame *self, const tile *current, int index) {
    const interpreter *shared = self->shared;
    const uint8_t *operands = shared->program->instructions[index].operands;
    const void **registers = self->registers;
    void *result = (void *)registers[FIRST_RESULT + index];
    int64_t count = !shared->program->narrow[FIRST_RESULT + index]
                        ? current->rows * current->columns
                    : lines_are_rows(&shared->tiling) ? current->rows
                                                      : current->columns;
    if (!shared->kernels[index])
        run_line_instruction(self, current, index, result);
    else if (count > STRIP_ELEMENTS)
        run_in_strips(self, index, count, result);
    else
        shared->kernels[index](count, result, registers[operands[0]], registers[operands[1]],
                               registers[operands[2]]);
}

/* Where a chain finds an operand, or puts a result. */
static patch locate(const frame *self, const tile *current, int index, int64_t size) {
    const interpreter *shared = self->shared;
    const program *code = shared->program;
    if (index >= FIRST_TOTAL) return (patch){frame_totals(self, index - FIRST_TOTAL), size};
    if (index < FIRST_SCALAR && shared->chains.in_place[index])
        return tile_patch(&shared->tiling, current, index);
    if (index >= FIRST_SCALAR && index < FIRST_RESULT)
        return (patch){(char *)code->scalars[index - FIRST_SCALAR].bytes};
    if (index >= FIRST_RESULT && code->instructions[index - FIRST_RESULT].op == LINE_SPREAD)
        return (patch){
            (char *)self->registers[code->instructions[index - FIRST_RESULT].operands[0]],
            lines_are_rows(&shared->tiling) ? size : 0};
    return packed_patch(self->registers[index], code->narrow[index] ? 1 : current->columns, size);
}

static void run_chain(const frame *self, const tile *current, const chain *chosen) {
    const interpreter *shared = self->shared;
    const chain_kernels *kernels = ISA_PICK(shared->cpu->isa, chain_table);
    int64_t size = dtype_size(chosen->dtype);
    chain_link links[MOST_LINKS];
    link_operand loaded = {0};
    int count = 0, folds = 0;
    for (int i = chosen->first; i < chosen->end; i++) {
        planned_link link = shared->chains.links[i];
        patch place = link.code < LINK_NEG || link.code > LINK_SQUARE
                          ? locate(self, current, link.operand, size)
                          : (patch){0};
        link_operand found = {place.data, place.row_stride};
        if (link.code == LINK_LOAD) {
            loaded = found;
        } else if (link.code == LINK_STORE) {
            links[count - 1].store = found;
        } else {
            links[count++] = (chain_link){loaded, found, .code = link.code, .fold = folds};
            folds += link.code >= LINK_FOLD && link.code < LINK_LOAD;
            loaded.data = NULL;
        }
    }
    links[count - 1].last = true;
    int64_t columns =
        min64(current->columns, chosen->length - current->start[shared->tiling.column_axis]);
    (chosen->dtype == KILN_F32 ? kernels->f32 : kernels->f64)(links, current->rows, columns * size);
}

static void run_chained(frame *self, const tile *current) {
    const chain_plan *plan = &self->shared->chains;
    const chain *next = plan->chains;
    for (int i = 0; i <= self->instruction_count; i++) {
        while (next < plan->chains + plan->count && next->before == i)
            run_chain(self, current, next++);
        if (i == self->instruction_count) break;
        if (!plan->chained[i]) run_instruction(self, current, i);
    }
}

void frame_run(frame *self, const tile *current, void *last_result) {
    const interpreter *shared = self->shared;
    const program *code = shared->program;
    self->chained = chains_suit(&shared->chains, &shared->tiling, current);
    if (!self->chained && !self->scalars_spread) spread_scalars(self, true);
    for (int i = 0; i < code->input_count; i++)
        if (!self->chained || shared->chains.needed[i])
            self->registers[i] = shared->ragged    ? load_ragged(self, current, i)
                                 : code->narrow[i] ? load_narrow(self, current, i)
                                                   : load_input(self, current, i);
    for (int i = FIRST_RESULT; i < FIRST_RESULT + code->instruction_count; i++)
        self->registers[i] = self->space + shared->buffers[i];
    if (last_result) self->registers[FIRST_RESULT + code->instruction_count - 1] = last_result;
    if (self->chained)
        run_chained(self, current);
    else
        for (int i = 0; i < self->instruction_count; i++) run_instruction(self, current, i);
}
