/* Elementwise tasks. */
#include "cpu/interpreter.h"
#include "cpu/parallel.h"

/* Of a tile of the widest type, as measured on Zen 5. In cache, large tiles spread the cost of each
 * instruction's call. From memory, small ones keep loads and stores in flight together. */
static int64_t tile_bytes(const task *work_item) {
    return !reads_from_memory(work_item) ? 4096 : 1024;
}

typedef struct map_run {
    interpreter interpreter;
    bool streams;
} map_run;

static void store_output(const map_run *run, const void *values, patch target, const tile *current,
                         int64_t size) {
    const cpu_device *cpu = run->interpreter.cpu;
    if (values == target.data) return;
    patch source = packed_patch(values, current->columns, size);
    if (!run->streams || target.column_stride != size)
        move_patch(cpu, size, target, source, current->rows, current->columns);
    else if (patch_is_packed(target, current, size))
        cpu->moves->stream(target.data, values, current->rows * source.row_stride);
    else
        for (int64_t row = 0; row < current->rows; row++)
            cpu->moves->stream(target.data + row * target.row_stride,
                               source.data + row * source.row_stride, source.row_stride);
}

static void map_tiles(void *context, int64_t begin, int64_t end, int worker) {
    const map_run *run = context;
    const tiling *tiles = &run->interpreter.tiling;
    const program *code = run->interpreter.program;
    int last = code->output_count - 1;
    bool direct =
        !run->streams && code->outputs[last] == FIRST_RESULT + code->instruction_count - 1;
    frame state;
    frame_init(&state, &run->interpreter, worker);
    tile current;
    tile_seek(tiles, begin, &current);
    for (int64_t number = begin; number < end; number++, tile_advance(tiles, &current)) {
        patch target = tile_patch(tiles, &current, code->input_count + last);
        frame_run(&state, &current,
                  direct && patch_is_packed(target, &current,
                                            dtype_size(code->types[code->outputs[last]]))
                      ? target.data
                      : NULL);
        for (int i = last; i >= 0; i--) {
            if (i < last) target = tile_patch(tiles, &current, code->input_count + i);
            store_output(run, state.registers[code->outputs[i]], target, &current,
                         dtype_size(code->types[code->outputs[i]]));
        }
    }
}

/* An output written over its input is in cache already. */
static bool should_stream(const task *work_item) {
    int64_t bytes = 0;
    for (int i = 0; i < work_item->input_count; i++)
        if (work_item->inputs[i].memory == work_item->outputs[0].memory) return false;
    for (int i = 0; i < work_item->output_count; i++)
        bytes += dtype_size(work_item->outputs[i].dtype);
    return cpu_should_stream(bytes * layout_count(&work_item->outputs[0].layout));
}

static kiln_status run_tiled(device *self, const task *work_item) {
    map_run run;
    run.streams = should_stream(work_item);
    interpreter_init(&run.interpreter, as_cpu(self), work_item,
                     tile_bytes(work_item) / widest_register(work_item->program));
    int workers = parallel_workers(as_cpu(self), &work_item->work);
    TRY(interpreter_allocate(&run.interpreter, work_item, workers));
    const tiling *tiles = &run.interpreter.tiling;
    parallel_for(workers, tiling_count(tiles, 0, tiles->rank), map_tiles, &run);
    return KILN_OK;
}

/* One small op on contiguous arrays is a single call of its loop. */
static fitness offer_lone(const device *self, const task *work_item) {
    const program *code = work_item->program;
    if (code->instruction_count != 1 || code->scalar_count != 0 || code->output_count != 1 ||
        work_item->outputs[0].layout.rank != 1)
        return DECLINES;
    for (int i = 0; i < task_operand_count(work_item); i++)
        if (task_operand(work_item, i)->layout.strides[0] != 1) return DECLINES;
    return parallel_workers(as_cpu(self), &work_item->work) == 1 && work_item->work.bytes < MIB
               ? PREFERRED
               : ABLE;
}

static kiln_status run_lone(device *self, const task *work_item) {
    const uint8_t *operands = work_item->program->instructions[0].operands;
    const operand *inputs = work_item->inputs, *output = work_item->outputs;
    instruction_kernel(as_cpu(self), work_item->program, 0)(
        output->layout.shape[0], operand_address(output), operand_address(&inputs[operands[0]]),
        operand_address(&inputs[operands[1]]), operand_address(&inputs[operands[2]]));
    return KILN_OK;
}

const implementation cpu_map_implementations[] = {
    {&map_task, "lone", offer_lone, run_lone},
    {&map_task, "tiled", NULL, run_tiled},
    {0},
};
