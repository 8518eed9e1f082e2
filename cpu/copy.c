/* Maps that only move data. A tile goes straight from source to target, unless it is both
 * rearranged and streamed: then it is gathered in a buffer first. */
#include "cpu/copy.h"

#include "cpu/parallel.h"
#include "cpu/tile_writer.h"
#include <math.h>
#include <string.h>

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
    MOST_STREAMED_ROWS = 512,
    /* Rows at a multiple of this pitch fall in few sets of the cache, so they use the buffer too.
     */
    ALIASING_PITCH = 1024,
    SMALLEST_ALIASED = 256 << 10,
    /* Rows that are far apart in the target stay in cache until the next tile fills their gaps. */
    SPREAD_TILE = 16 << 10,
    FEWEST_SPREAD_ROWS = 64,
    REARRANGED_BYTES = 4, /* take as long to copy as a rearranged element does */
    LARGE_PART = 8, /* a smaller share of a task does not take the threads chosen for the whole */
    TINY_TILE = 96  /* elements; fewer cost more to find than to move */
};

typedef struct copy_run {
    tiling tiles;
    tile_writer writer;
    bool prefetches;
    int64_t buffer_pitch; /* 0 if tiles are not gathered */
    int64_t tail_bytes, space_bytes;
    char *spaces;
} copy_run;

/* GCC drops a call of a function that only prefetches. */
INLINE void prefetch_ahead(patch source, const tile *current) {
    int64_t span = current->rows > 1 ? current->rows * source.row_stride
                                     : current->columns * source.column_stride;
    if (span > LONGEST_BURST || span < 0) return;
    for (int64_t line = 0; line < span; line += CACHE_LINE)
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
    if (transposes) {
        set_extents(tiles, rows, rows * (gathers ? STREAMED_TARGET_RUN / size : CACHED_COLUMNS));
        return;
    }
    int row = tiles->row_axis, column = tiles->column_axis;
    bool is_thin = abs64(tiles->strides[SOURCE][row]) < abs64(tiles->strides[SOURCE][column]) &&
                   tiles->shape[row] * size < CACHED_RUN;
    set_extents(tiles, is_thin ? tiles->shape[row] : 1,
                (gathers ? GATHERED_TILE : DIRECT_TILE) / size);
    if (row + 1 < column)
        tiles->extents[row] =
            min64(tiles->extents[row],
                  max64(SPREAD_TILE / abs64(tiles->strides[TARGET][row]), FEWEST_SPREAD_ROWS));
}

/* Takes the axes that matter, merging neighbours where both sides allow. Axis 0 is a spare one. */
static void merge_axes(tiling *tiles, const operand *from, const operand *to, int64_t size) {
    int64_t *sources = tiles->strides[SOURCE], *targets = tiles->strides[TARGET];
    int last = 0;
    tiles->shape[0] = tiles->extents[0] = 1;
    sources[0] = targets[0] = 0;
    for (int axis = 0; axis < to->layout.rank; axis++) {
        int64_t length = to->layout.shape[axis], source = from->layout.strides[axis] * size,
                target = to->layout.strides[axis] * size;
        if (length == 1) continue;
        if (last > 0 && sources[last] == source * length && targets[last] == target * length)
            tiles->shape[last] *= length;
        else
            tiles->shape[++last] = length;
        tiles->extents[last] = 1;
        sources[last] = source;
        targets[last] = target;
    }
    if (last == 0) {
        tiles->shape[++last] = 1;
        sources[last] = targets[last] = size;
    }
    tiles->rank = last + 1;
    tiles->row_axis = last - 1;
    tiles->column_axis = last;
    tiles->bases[SOURCE] = operand_address(from);
    tiles->bases[TARGET] = operand_address(to);
}

/* Rows follow the source through memory if columns do not, unless that leaves tiles tiny. */
static void choose_rows(tiling *tiles) {
    const int64_t *strides = tiles->strides[SOURCE], *shape = tiles->shape;
    int column = tiles->column_axis, row = column - 1, densest = column;
    for (int axis = row; axis > 0; axis--)
        if (strides[axis] != 0 && abs64(strides[axis]) < abs64(strides[densest])) densest = axis;
    if (densest != column) row = densest;
    for (int axis = column - 1; axis > 0 && shape[row] * shape[column] < TINY_TILE; axis--)
        if (shape[axis] > shape[row]) row = axis;
    tiles->row_axis = row;
}

bool copy_should_stream(int64_t written, int64_t touched) {
    return cpu_should_stream(written) && touched > CACHED_FOOTPRINT;
}

/* `written` and `touched` are the bytes of the whole task. */
static void plan_copy(copy_run *run, int64_t written, int64_t touched) {
    tiling *tiles = &run->tiles;
    choose_rows(tiles);
    int row = tiles->row_axis, column = tiles->column_axis;
    const int64_t *strides = tiles->strides[SOURCE], size = run->writer.size;
    bool transposes = strides[row] != 0 && abs64(strides[row]) < abs64(strides[column]) &&
                      min64(tiles->shape[row], tiles->shape[column]) * size >= CACHED_RUN / 2;
    bool streams = copy_should_stream(written, transposes ? INT64_MAX : touched) &&
                   can_stream(tiles, TARGET, size);
    bool gathers = streams && (strides[column] != size ||
                               tiles->shape[column] * size < SHORTEST_UNGATHERED_ROW);
    gathers |= transposes && written >= SMALLEST_ALIASED &&
               tiles->strides[TARGET][row] % ALIASING_PITCH == 0;
    shape_tiles(tiles, size, transposes, gathers);
    int64_t row_bytes = tiles->extents[column] * size;
    /* A line between rows keeps a column of the buffer from falling in one cache set. */
    bool spaced = transposes && row_bytes >= STREAMED_TARGET_RUN;
    run->buffer_pitch = gathers ? row_bytes + (spaced ? CACHE_LINE : 0) : 0;
    run->prefetches = !transposes && touched > DISTANT_FOOTPRINT;
    run->writer.tail_count = streams ? count_tails(tiles) : 0;
    run->tail_bytes = run->writer.tail_count * (int64_t)sizeof(stream_tail);
    run->space_bytes =
        run->tail_bytes + round_up(tiles->extents[row] * run->buffer_pitch, CACHE_LINE);
    run->spaces = (char *)run; /* unused unless it gathers or streams */
}

/* The C library fills with one byte faster than any loop of stores. */
static void fill_by_bytes(copy_run *run) {
    tiling *tiles = &run->tiles;
    const char *value = tiles->bases[SOURCE];
    if (tiles->rank > 2 || tiles->strides[SOURCE][1] != 0 ||
        tiles->strides[TARGET][1] != run->writer.size ||
        memcmp(value, value + 1, run->writer.size - 1) != 0)
        return;
    tiles->shape[1] *= run->writer.size;
    tiles->strides[TARGET][1] = run->writer.size = 1;
}

static void begin_copy(copy_run *run, const cpu_device *cpu, const operand *from,
                       const operand *to) {
    run->writer = (tile_writer){cpu, dtype_size(to->dtype)};
    merge_axes(&run->tiles, from, to, run->writer.size);
    fill_by_bytes(run);
}

void copy_serially(const cpu_device *cpu, const operand *from, const operand *to) {
    copy_run run;
    begin_copy(&run, cpu, from, to);
    const tiling *tiles = &run.tiles;
    int row = tiles->row_axis, column = tiles->column_axis;
    if (row <= 1 && tiles->shape[row] * tiles->shape[column] * run.writer.size <= DIRECT_TILE) {
        const int64_t *sources = tiles->strides[SOURCE], *targets = tiles->strides[TARGET];
        move_patch(cpu, run.writer.size,
                   (patch){tiles->bases[TARGET], targets[row], targets[column]},
                   (patch){tiles->bases[SOURCE], sources[row], sources[column]}, tiles->shape[row],
                   tiles->shape[column]);
        return;
    }
    plan_copy(&run, 0, 0);
    copy_tiles(&run, 0, tiling_count(tiles, 0, tiles->rank), 0);
}

/* The bytes that are touched for each one written. A stepped source brings in its gaps too. */
static double traffic(const operand *from) {
    int64_t count = layout_count(&from->layout), lowest, highest;
    layout_span(&from->layout, &lowest, &highest);
    return 1 + (double)min64(highest - lowest + 1, 2 * count) / (double)count;
}

kiln_status copy_part(const cpu_device *cpu, const task *work_item, const operand *from,
                      const operand *to) {
    int64_t size = dtype_size(to->dtype), count = layout_count(&to->layout);
    if (count * size <= DIRECT_TILE) {
        copy_serially(cpu, from, to);
        return KILN_OK;
    }
    copy_run run;
    begin_copy(&run, cpu, from, to);
    int64_t written = layout_count(&work_item->outputs[0].layout) * size;
    double share = traffic(from);
    plan_copy(&run, written, (int64_t)(share * (double)written));
    const tiling *tiles = &run.tiles;
    int64_t step = tiles->strides[SOURCE][tiles->column_axis];
    bool is_plain =
        (step == 0 || step == size) && tiles->shape[tiles->column_axis] * size >= CACHED_RUN;
    work cost = {.bytes =
                     fmax(share * (double)size, is_plain ? 0 : REARRANGED_BYTES) * (double)count,
                 .parallelism = (double)count};
    if (count * size * LARGE_PART >= written) cost.workers = work_item->work.workers;
    int workers = parallel_workers(cpu, &cost);
    if (workers == 1 && run.space_bytes == 0 && tiles->rank == 2)
        run.tiles.extents[1] = tiles->shape[1];
    if (run.space_bytes > 0)
        TRY(task_scratch(work_item, run.space_bytes * workers, (void **)&run.spaces));
    parallel_for(workers, tiling_count(tiles, 0, tiles->rank), copy_tiles, &run);
    return KILN_OK;
}

kiln_status run_copy(device *self, const task *work_item) {
    const operand *to = work_item->outputs;
    if (work_item->input_count > 0)
        return copy_part(as_cpu(self), work_item, work_item->inputs, to);
    const program *code = work_item->program;
    operand filler = {(void *)&code->scalars[code->outputs[0] - FIRST_SCALAR], to->dtype,
                      to->layout};
    filler.layout.offset = 0;
    memset(filler.layout.strides, 0, sizeof filler.layout.strides);
    return copy_part(as_cpu(self), work_item, &filler, to);
}

fitness offer_copy(const device *self, const task *work_item) {
    (void)self;
    const program *code = work_item->program;
    bool moves = code->instruction_count == 0 && code->output_count == 1 &&
                 code->input_count + code->scalar_count == 1;
    return moves ? PREFERRED : DECLINES;
}
