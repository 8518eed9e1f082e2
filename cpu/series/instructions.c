/* The line instructions, on one tile. Lines along its rows have their own loops. Lines down its
 * columns take a map's loop for each row. */
#include "cpu/kernels/series/kernels.h"
#include "cpu/series/lines.h"
#include <string.h>

/* Down columns, a scan starts afresh this often and adds what it had, to slow its rounding error.
 */
enum { SCAN_BLOCK = 256 };

/* One instruction on one tile. */
typedef struct line_step {
    const cpu_device *cpu;
    const instruction *instruction;
    int64_t size, lines, length; /* in the tile */
    int64_t done;                /* steps along the lines before it */
    const char *values;
    char *result, *state;
} line_step;

int64_t line_state_bytes(const interpreter *self, int index) {
    const instruction *step = &self->program->instructions[index];
    const tiling *tiles = &self->tiling;
    bool along = lines_are_rows(tiles);
    int64_t lines = tiles->extents[along ? tiles->row_axis : tiles->column_axis];
    return dtype_size(step->dtype) *
           (step->op == LINE_FOLD && !along ? tiling_capacity(tiles) : 2 * lines);
}

const void *fold_columns(map_kernel combine, const char *values, char *spare, int64_t rows,
                         int64_t columns, int64_t size) {
    while (rows > 1) {
        int64_t pairs = rows / 2, row_bytes = columns * size;
        rows -= pairs;
        combine(pairs * columns, spare, values, values + rows * row_bytes, NULL);
        if (rows > pairs && values != spare)
            memcpy(spare + pairs * row_bytes, values + pairs * row_bytes, row_bytes);
        values = spare;
    }
    return values;
}

static map_kernel combiner(const line_step *self) {
    return self->cpu->maps[self->instruction->combine][self->instruction->dtype];
}

static void scan_rows(const line_step *self, bool carries) {
    const instruction *step = self->instruction;
    int64_t skipped = step->flags & SCAN_SKIPS_FIRST && self->done == 0,
            pitch = self->length * self->size;
    if (skipped)
        fill_patch(self->cpu, self->size, (patch){self->result, pitch, self->size},
                   combine_identity(step->combine, step->dtype).bytes, self->lines, 1);
    ISA_PICK(self->cpu->isa, series_table)
        ->scans[fold_index(step->combine)][step->dtype](
            &(line_tile){self->lines, self->length - skipped, self->length,
                         self->result + skipped * self->size},
            self->values + skipped * self->size, step->flags & SCAN_REVERSED,
            carries ? self->state : NULL);
    if (self->length > 0 && !(step->flags & SCAN_REVERSED))
        move_patch(self->cpu, self->size, packed_patch(self->state, 1, self->size),
                   (patch){self->result + pitch - self->size, pitch, self->size}, self->lines, 1);
}

static void scan_columns(const line_step *self) {
    const instruction *step = self->instruction;
    int64_t bytes = self->lines * self->size;
    char *base = self->state, *running = base + bytes;
    for (int64_t i = 0; i < self->length; i++) {
        int64_t offset = (step->flags & SCAN_REVERSED ? self->length - 1 - i : i) * bytes,
                time = self->done + i;
        if (time == 0 && step->flags & SCAN_SKIPS_FIRST)
            fill_patch(self->cpu, self->size, packed_patch(running, self->lines, self->size),
                       combine_identity(step->combine, step->dtype).bytes, 1, self->lines);
        else if (time % SCAN_BLOCK == 0)
            memcpy(running, self->values + offset, bytes);
        else
            combiner(self)(self->lines, running, running, self->values + offset, NULL);
        if (time < SCAN_BLOCK)
            memcpy(self->result + offset, running, bytes);
        else
            combiner(self)(self->lines, self->result + offset, base, running, NULL);
        if (time % SCAN_BLOCK == SCAN_BLOCK - 1) memcpy(base, self->result + offset, bytes);
    }
}

static void fold(const line_step *self, bool along) {
    const instruction *step = self->instruction;
    if (along)
        self->cpu->folds->rows[fold_index(step->combine)][step->dtype](self->lines, self->length,
                                                                       self->result, self->values);
    else
        memcpy(self->result,
               fold_columns(combiner(self), self->values, self->state, self->length, self->lines,
                            self->size),
               self->lines * self->size);
}

void run_line_instruction(frame *self, const tile *current, int index, void *result) {
    const interpreter *shared = self->shared;
    const instruction *step = &shared->program->instructions[index];
    const series_kernels *kernels = ISA_PICK(shared->cpu->isa, series_table);
    bool along = lines_are_rows(&shared->tiling);
    line_step part = {shared->cpu,
                      step,
                      dtype_size(step->dtype),
                      along ? current->rows : current->columns,
                      along ? current->columns : current->rows,
                      current->start[shared->tiling.rank - 1],
                      self->registers[step->operands[0]],
                      result,
                      self->space + shared->states[index]};
    line_tile whole = {current->rows, current->columns, current->columns, result};
    switch (step->op) {
    case LINE_FOLD: fold(&part, along); break;
    case LINE_SPREAD:
        if (along)
            kernels->spreads[__builtin_ctzll(part.size)](&whole, part.values);
        else
            for (int64_t row = 0; row < current->rows; row++)
                memcpy(part.result + row * part.lines * part.size, part.values,
                       part.lines * part.size);
        break;
    case LINE_SCAN:
        if (along)
            scan_rows(&part, part.done > 0 && !self->ignores_carry);
        else
            scan_columns(&part);
        break;
    default:
        if (part.done == 0)
            memcpy(part.state, self->registers[step->operands[2]], part.lines * part.size);
        kernels->recurrences[step->dtype](&whole, part.values, self->registers[step->operands[1]],
                                          along, part.state);
    }
}
