/* Maps that are too small to repay tiles. Each instruction is one call of its loop over the whole
 * array, and operands that are not packed are gathered first. */
#include "cpu/small_map.h"

#include "cpu/interpreter.h"
#include "cpu/parallel.h"

enum {
    ROOM_BYTES = 16 * KIB, /* stays in the first-level cache */
    MOST_MATRICES = 8      /* each costs a call; past this, tiles run across them */
};

static bool is_packed(const layout *view) {
    return view->rank == 1 ? view->strides[0] == 1 : layout_is_packed(view);
}

static int64_t buffer_bytes(const program *code, int index, int64_t count) {
    return round_up(count * dtype_size(code->types[index]), CACHE_LINE);
}

static int64_t room_needed(const task *work_item, int64_t count) {
    const program *code = work_item->program;
    int64_t bytes = 0;
    for (int i = 0; i < code->input_count; i++)
        if (!is_packed(&work_item->inputs[i].layout)) bytes += buffer_bytes(code, i, count);
    for (int i = 0; i < code->scalar_count; i++)
        bytes += buffer_bytes(code, FIRST_SCALAR + i, count);
    for (int i = 0; i < code->instruction_count - 1; i++)
        bytes += buffer_bytes(code, FIRST_RESULT + i, count);
    return bytes;
}

fitness offer_small_map(const device *self, const task *work_item) {
    const program *code = work_item->program;
    const layout *space = &work_item->outputs[0].layout;
    if (code->output_count != 1 || code->instruction_count == 0 ||
        code->outputs[0] != FIRST_RESULT + code->instruction_count - 1 || space->rank > 3 ||
        (space->rank == 3 && space->shape[0] > MOST_MATRICES) || !is_packed(space) ||
        room_needed(work_item, layout_count(space)) > ROOM_BYTES)
        return DECLINES;
    return parallel_workers(as_cpu(self), &work_item->work) == 1 && work_item->work.bytes < MIB
               ? PREFERRED
               : ABLE;
}

static void gather(const cpu_device *cpu, const operand *input, char *buffer) {
    const layout *view = &input->layout;
    const int last = view->rank - 1;
    const int64_t size = dtype_size(input->dtype), columns = view->shape[last],
                  rows = last > 0 ? view->shape[last - 1] : 1;
    patch source = {operand_address(input), last > 0 ? view->strides[last - 1] * size : 0,
                    view->strides[last] * size};
    for (int64_t left = last > 1 ? view->shape[0] : 1; left > 0; left--) {
        move_patch(cpu, size, packed_patch(buffer, columns, size), source, rows, columns);
        buffer += rows * columns * size;
        if (left > 1) source.data += view->strides[0] * size;
    }
}

kiln_status run_small_map(device *self, const task *work_item) {
    const cpu_device *cpu = as_cpu(self);
    const program *code = work_item->program;
    const int64_t count = layout_count(&work_item->outputs[0].layout);
    _Alignas(CACHE_LINE) char room[ROOM_BYTES];
    char *next = room, *registers[MAX_REGISTERS];
    registers[0] = NULL; /* unused operands name it, even if there is no input */
    for (int i = 0; i < code->input_count; i++) {
        registers[i] = operand_address(&work_item->inputs[i]);
        if (is_packed(&work_item->inputs[i].layout)) continue;
        gather(cpu, &work_item->inputs[i], registers[i] = next);
        next += buffer_bytes(code, i, count);
    }
    for (int i = FIRST_SCALAR; i < FIRST_SCALAR + code->scalar_count; i++) {
        int64_t size = dtype_size(code->types[i]);
        fill_patch(cpu, size, packed_patch(registers[i] = next, count, size),
                   code->scalars[i - FIRST_SCALAR].bytes, 1, count);
        next += buffer_bytes(code, i, count);
    }
    for (int i = 0; i < code->instruction_count; i++) {
        const uint8_t *sources = code->instructions[i].operands;
        bool is_last = i == code->instruction_count - 1;
        char *result = is_last ? operand_address(work_item->outputs) : next;
        instruction_kernel(cpu, code, i)(count, result, registers[sources[0]],
                                         registers[sources[1]], registers[sources[2]]);
        registers[FIRST_RESULT + i] = result;
        if (!is_last) next += buffer_bytes(code, FIRST_RESULT + i, count);
    }
    return KILN_OK;
}
