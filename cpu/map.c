/* Elementwise tasks. */
#include "cpu/map.h"

#include "cpu/copy.h"
#include "cpu/parallel.h"
#include "cpu/small_map.h"
#include "cpu/tile_writer.h"

/* Below this, contiguous operands come partly from cache. Measured on Zen 3, with 32 MiB of L3. */
enum { FAR_BYTES = 64 * MIB };

static bool waits_on_memory(const cpu_device *cpu, const task *work_item) {
    const work *cost = &work_item->work;
    double rate = cost->fp64 ? cpu->one_core.fp64_operation_rate : cpu->one_core.operation_rate;
    return cost->operations / rate < cost->bytes / cpu->one_core.bandwidth;
}

/* One cheap loop that narrows what it reads never stops loading, so the hardware keeps ahead. */
static bool mostly_loads(const task *work_item) {
    const program *code = work_item->program;
    const operand *input = work_item->inputs;
    return code->instruction_count == 1 && code->scalar_count == 0 && input->layout.rank == 1 &&
           input->layout.strides[0] == 1 && op_table[code->instructions->op].cost <= 2 &&
           dtype_size(input->dtype) >= 4 * dtype_size(work_item->outputs->dtype);
}

static bool has_gaps(const task *work_item) {
    for (const operand *input = work_item->inputs;
         input < work_item->inputs + work_item->input_count; input++)
        if (abs64(input->layout.strides[input->layout.rank - 1]) > 1) return true;
    return false;
}

/* Of a tile of the widest type, as measured on Zen 3 and 5. Large tiles spread the cost of each
 * instruction's call. Where memory is the limit, small ones keep loads and stores in flight
 * together. */
static int64_t tile_bytes(const cpu_device *cpu, const task *work_item) {
    if (mostly_loads(work_item)) return 2 * (int64_t)LONGEST_PREFETCH; /* so none is made */
    bool is_far =
        has_gaps(work_item) ? reads_from_memory(work_item) : work_item->work.bytes >= FAR_BYTES;
    return is_far && waits_on_memory(cpu, work_item) ? 1024 : 4096;
}

void map_tiles(const map_run *run, frame *state, int64_t begin, int64_t end) {
    const tiling *tiles = &run->interpreter.tiling;
    const program *code = run->interpreter.program;
    int last = code->output_count - 1;
    bool direct = run->tail_counts[last] == 0 &&
                  code->outputs[last] == FIRST_RESULT + code->instruction_count - 1;

    tile_writer writers[MAX_OUTPUTS];
    for (int i = 0; i <= last; i++) {
        writers[i] = (tile_writer){run->interpreter.cpu, dtype_size(code->types[code->outputs[i]]),
                                   run->tail_counts[i]};
        writer_begin(&writers[i], state->space + run->tail_offsets[i]);
    }
    tile current;
    tile_seek(tiles, begin, &current);
    for (int64_t number = begin; number < end; number++, tile_advance(tiles, &current)) {
        patch target = tile_patch(tiles, &current, code->input_count + last);
        frame_run(state, &current,
                  direct && patch_is_packed(target, &current, writers[last].size) ? target.data
                                                                                  : NULL);
        for (int i = last; i >= 0; i--) {
            const void *values = state->registers[code->outputs[i]];
            if (i < last) target = tile_patch(tiles, &current, code->input_count + i);
            if (values == target.data) continue;
            writer_put(&writers[i], target, packed_patch(values, current.columns, writers[i].size),
                       &current);
        }
    }
    for (int i = 0; i <= last; i++) writer_end(&writers[i]);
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

kiln_status map_allocate(map_run *run, const task *work_item, int workers) {
    const tiling *tiles = &run->interpreter.tiling;
    /* Amid enough arithmetic, plain stores cost nothing, and save a copy. */
    bool streams = should_stream(work_item) && (work_item->kind != &map_task ||
                                                waits_on_memory(run->interpreter.cpu, work_item));
    for (int i = 0; i < work_item->output_count; i++) {
        int64_t size = dtype_size(work_item->outputs[i].dtype);
        run->tail_counts[i] =
            streams && can_stream(tiles, work_item->input_count + i, size) ? count_tails(tiles) : 0;
        run->tail_offsets[i] = interpreter_reserve(
            &run->interpreter, run->tail_counts[i] * (int64_t)sizeof(stream_tail));
    }
    return interpreter_allocate(&run->interpreter, work_item, workers);
}

static void map_range(void *context, int64_t begin, int64_t end, int worker) {
    const map_run *run = context;
    frame state;
    frame_init(&state, &run->interpreter, worker);
    map_tiles(run, &state, begin, end);
}

static kiln_status run_tiled(device *self, const task *work_item) {
    map_run run;
    interpreter_init(&run.interpreter, as_cpu(self), work_item,
                     tile_bytes(as_cpu(self), work_item) / widest_register(work_item->program));
    const tiling *tiles = &run.interpreter.tiling;
    int workers = parallel_workers(as_cpu(self), &work_item->work);
    TRY(map_allocate(&run, work_item, workers));
    parallel_for(workers, tiling_count(tiles, 0, tiles->rank), map_range, &run);
    return KILN_OK;
}

const implementation cpu_map_implementations[] = {
    {&map_task, "small", offer_small_map, run_small_map},
    {&map_task, "copy", offer_copy, run_copy},
    {&map_task, "tiled", NULL, run_tiled},
    {0},
};
