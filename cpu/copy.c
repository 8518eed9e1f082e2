/* Maps that only move data. A tile goes straight from source to target, unless it is both
 * rearranged and streamed: then it is gathered in a buffer first. */
#include "cpu/copy.h"

#include "cpu/parallel.h"
#include "cpu/tile_writer.h"

enum { SOURCE, TARGET };

/* As measured on Zen 3, with 32 MiB of L3. Sizes are in bytes unless they name rows or columns. */
enum {
    CACHED_FOOTPRINT = 36 << 20, /* up to this much source and target, plain stores are faster */
    DISTANT_FOOTPRINT = 2 * CACHED_FOOTPRINT,
    DIRECT_TILE = 32 << 10,
    GATHERED_TILE = 2048, /* short enough to keep loads and stores in flight together */
    SHORTEST_UNGATHERED_ROW = 128,
    PREFETCH_DISTANCE = 4096,
    LONGEST_BURST = 8192,
    /* In cache, a transposed tile reads a line from each of many rows of the source. */
    CACHED_RUN = 64,
    CACHED_COLUMNS = 1024,
    /* In memory, both sides need long runs, and the buffer lies in L2. */
    STREAMED_SOURCE_RUN = 1024,
    STREAMED_TARGET_RUN = 512,
    MOST_STREAMED_ROWS = 512
};

typedef struct copy_run {
    tiling tiles;
    tile_writer writer;
    bool prefetches;
    int64_t buffer_pitch; /* 0 if tiles are not gathered */
    int64_t tail_bytes, space_bytes;
    char *spaces;
} copy_run;

static void prefetch_ahead(patch source, const tile *current) {
    int64_t span = current->rows > 1 ? current->rows * source.row_stride
                                     : current->columns * source.column_stride;
    if (span > LONGEST_BURST) return;
    for (int64_t line = 0; line < span; line += STREAMED_LINE)
        __builtin_prefetch(source.data + PREFETCH_DISTANCE + line);
}

static void copy_tiles(void *context, int64_t begin, int64_t end, int worker) {
    const copy_run *run = context;
    const tiling *tiles = &run->tiles;
    char *space = run->spaces + worker * run->space_bytes;
    tile_writer writer = run->writer;
    writer_begin(&writer, space);
    patch buffer = {space + run->tail_bytes, run->buffer_pitch, writer.size};
    struct {
        const char *source;
        int64_t rows, columns;
    } held = {0}; /* so that a broadcast is gathered once */
    tile current;
    tile_seek(tiles, begin, &current);
    for (int64_t number = begin; number < end; number++, tile_advance(tiles, &current)) {
        patch source = tile_patch(tiles, &current, SOURCE);
        if (run->buffer_pitch > 0) {
            if (run->prefetches) prefetch_ahead(source, &current);
            if (source.data != held.source || current.rows > held.rows ||
                current.columns > held.columns)
                move_patch(writer.cpu, writer.size, buffer, source, current.rows, current.columns);
            held = (__typeof__(held)){source.data, current.rows, current.columns};
            source = buffer;
        }
        writer_put(&writer, tile_patch(tiles, &current, TARGET), source, &current);
    }
    writer_end(&writer);
}

/* A tile of about `elements` that would have this many rows, if the space had them. */
static void set_extents(tiling *tiles, int64_t rows, int64_t elements) {
    int row = tiles->row_axis, column = tiles->column_axis;
    int64_t columns = power_of_two_below(elements / min64(rows, tiles->shape[row]));
    tiles->extents[column] = columns = min64(columns, tiles->shape[column]);
    tiles->extents[row] = min64(tiles->shape[row], elements / columns);
}

static void shape_tiles(tiling *tiles, int64_t size, bool transposes, bool gathers) {
    int64_t rows =
        gathers ? min64(STREAMED_SOURCE_RUN / size, MOST_STREAMED_ROWS) : CACHED_RUN / size;
    if (transposes)
        set_extents(tiles, rows, rows * (gathers ? STREAMED_TARGET_RUN / size : CACHED_COLUMNS));
    else
        set_extents(tiles, 1, (gathers ? GATHERED_TILE : DIRECT_TILE) / size);
}

/* The bytes that a copy touches. A stepped source brings in its gaps too. */
static int64_t footprint(const task *work_item, int64_t size) {
    int64_t count = layout_count(&work_item->outputs[0].layout), lowest, highest;
    layout_span(&work_item->inputs[0].layout, &lowest, &highest);
    return (count + min64(highest - lowest + 1, 2 * count)) * size;
}

static void plan_copy(copy_run *run, const task *work_item, int64_t size) {
    tiling *tiles = &run->tiles;
    tiling_init(tiles, work_item, 1);
    int row = tiles->row_axis, column = tiles->column_axis;
    const int64_t *strides = tiles->strides[SOURCE], touched = footprint(work_item, size);
    bool transposes = abs64(strides[row]) == size && abs64(strides[column]) > size &&
                      min64(tiles->shape[row], tiles->shape[column]) * size >= CACHED_RUN / 2;
    bool streams = cpu_should_stream(layout_count(&work_item->outputs[0].layout) * size) &&
                   (transposes || touched > CACHED_FOOTPRINT) && can_stream(tiles, TARGET, size);
    bool gathers = streams && (strides[column] != size ||
                               tiles->shape[column] * size < SHORTEST_UNGATHERED_ROW);
    shape_tiles(tiles, size, transposes, gathers);
    int64_t row_bytes = tiles->extents[column] * size;
    /* A line between rows keeps a column of the buffer from falling in one cache set. */
    bool spaced = transposes && row_bytes >= STREAMED_TARGET_RUN;
    run->buffer_pitch = gathers ? row_bytes + (spaced ? STREAMED_LINE : 0) : 0;
    run->prefetches = !transposes && touched > DISTANT_FOOTPRINT;
    run->writer.tail_count = streams ? count_tails(tiles) : 0;
    run->tail_bytes = run->writer.tail_count * (int64_t)sizeof(stream_tail);
    run->space_bytes =
        run->tail_bytes + round_up(tiles->extents[row] * run->buffer_pitch, STREAMED_LINE);
}

kiln_status run_copy(device *self, const task *work_item) {
    const cpu_device *cpu = as_cpu(self);
    copy_run run;
    run.writer = (tile_writer){cpu, dtype_size(work_item->outputs[0].dtype)};
    plan_copy(&run, work_item, run.writer.size);
    int workers = parallel_workers(cpu, &work_item->work);
    run.spaces = (char *)&run; /* unused unless it streams */
    if (run.space_bytes > 0)
        TRY(task_scratch(work_item, run.space_bytes * workers, (void **)&run.spaces));
    parallel_for(workers, tiling_count(&run.tiles, 0, run.tiles.rank), copy_tiles, &run);
    return KILN_OK;
}

fitness offer_copy(const device *self, const task *work_item) {
    (void)self;
    const program *code = work_item->program;
    bool copies = code->instruction_count == 0 && code->input_count == 1 && code->output_count == 1;
    return copies ? PREFERRED : DECLINES;
}
