/* Affine warps, in small blocks of the output. A block reads a box of the source: in place where it
 * can, and otherwise from a patch, which is a copy with the border filled in. So no kernel knows of
 * borders. A block whose box fits no patch is halved until it does. */
#include "cpu/warp/methods.h"

#include <string.h>

/* Measured on rotations of 2048 x 2048 images. */
enum {
    BLOCK_COLUMNS = 128,
    BLOCK_ROW_BYTES = 2 * KIB,
    PATCH_BYTES = 128 * KIB,
    PATCH_SIDE = 512,
    PATCHED_COLUMNS = 32
};

/* Less stays in the second-level cache. */
enum { PREFETCHED_BYTES = 512 * KIB };

/* Larger pixels go in runs of one column, so that scratch stays in proportion to the image. */
enum { LARGE_PIXEL_BYTES = 64 };

typedef struct warp_run {
    image_run base;
    const warp_kernels *kernels;
    void (*sample)(const pixel_run *run, void *pixels);
    warp_map map;
    int side;
    int64_t height, width, pitch; /* of the source; pitches are in bytes */
    int64_t pixel_bytes, output_pitch, staging_pitch, patch_bytes, plane_bytes;
    int64_t block_columns, run_columns, run_rows; /* a block is as tall as a run */
    int64_t block_step;                           /* from one's source to the next's, in bytes */
    bool prefetches;
    /* Offsets in scratch. */
    int64_t table, element_lows[2], offsets, planes, pixels, staging, patch;
} warp_run;

typedef struct box {
    int64_t left, top, columns, rows;
} box;

static void span_of(warp_axis axis, box block, int side, int64_t *first, int64_t *count) {
    i64 corner = (i64)warp_position(axis, block.left, block.top);
    i64 across = (block.columns - 1) * (i64)axis.across, down = (block.rows - 1) * (i64)axis.down;
    *first = warp_whole(corner + min64(across, 0) + min64(down, 0));
    *count = warp_whole(corner + max64(across, 0) + max64(down, 0)) - *first + side;
}

static box source_box(const warp_run *run, box block) {
    box source;
    span_of(run->map.x, block, run->side, &source.left, &source.columns);
    span_of(run->map.y, block, run->side, &source.top, &source.rows);
    /* The margin that shuffles need. */
    if (run->side == 1 && run->pixel_bytes <= 2)
        return (box){source.left - 1, source.top - 1, source.columns + 2, source.rows + 2};
    return source;
}

static const char *first_pixel(const warp_run *run, const image_tile *tile) {
    const operand *input = run->base.task->inputs;
    return (const char *)input->memory +
           (input->layout.offset + tile->image * input->layout.strides[BATCH]) * run->base.size;
}

static const char *source_row(const warp_run *run, const image_tile *tile, int64_t y) {
    return y >= 0 && y < run->height ? first_pixel(run, tile) + y * run->pitch
                                     : input_row(&run->base, tile->image, y);
}

/* Calls a function with the size as its last argument, which is a constant if it is a common one.
 */
#define SIZE_CASE(size, function, ...) \
    case size: function(__VA_ARGS__, size); break;
/* clang-format off */
#define WITH_SIZE(bytes, ...)                                                         \
    switch (bytes) {                                                                  \
        SIZE_CASE(1, __VA_ARGS__) SIZE_CASE(2, __VA_ARGS__) SIZE_CASE(3, __VA_ARGS__) \
        SIZE_CASE(4, __VA_ARGS__) SIZE_CASE(6, __VA_ARGS__) SIZE_CASE(8, __VA_ARGS__) \
        SIZE_CASE(12, __VA_ARGS__) SIZE_CASE(16, __VA_ARGS__)                         \
        default: ANY_SIZE(bytes, __VA_ARGS__);                                        \
    }
/* clang-format on */
#define ANY_SIZE(bytes, function, ...) function(__VA_ARGS__, bytes)

INLINE void copy_outside(char *target, const char *row, const i32 *columns, int64_t before,
                         int64_t after, int64_t count, int64_t bytes) {
    for (int64_t i = 0; i < before; i++)
        memcpy(target + i * bytes, row + columns[i] * bytes, bytes);
    for (int64_t i = after; i < count; i++)
        memcpy(target + i * bytes, row + columns[i] * bytes, bytes);
}

static void fill_patch(const warp_run *run, const image_tile *tile, box source, const i32 *columns,
                       int64_t pitch) {
    const int64_t bytes = run->pixel_bytes, before = clamp64(-source.left, 0, source.columns);
    const int64_t after = clamp64(run->width - source.left, before, source.columns);
    const bool zeros = run->base.border == KILN_BORDER_ZERO;
    char *target = tile->scratch + run->patch;
    if (zeros) memset(target, 0, source.rows * pitch);
    for (int64_t y = source.top; y < source.top + source.rows; y++, target += pitch) {
        if (zeros && (y < 0 || y >= run->height)) continue;
        const char *row = source_row(run, tile, y);
        if (before < after)
            memcpy(target + before * bytes, row + (source.left + before) * bytes,
                   (after - before) * bytes);
        if (!zeros)
            WITH_SIZE(bytes, copy_outside, target, row, columns, before, after, source.columns)
    }
}

/* Each has its own pitch. */
enum { FOR_IMAGE, FOR_PATCH };

static run_table *table_of(const warp_run *run, const image_tile *tile, int which) {
    return (run_table *)(tile->scratch + run->table) + which;
}

static u64 step_to(const warp_run *run, warp_axis axis, int64_t pixel) {
    axis.start = 0;
    return run->run_columns == 1 ? warp_position(axis, 0, pixel)
                                 : warp_position(axis, pixel % RUN_COLUMNS, pixel / RUN_COLUMNS);
}

static void begin_table(const warp_run *run, const image_tile *tile) {
    run_table *table = table_of(run, tile, FOR_IMAGE);
    table->pitch = INT64_MIN;
    table->pixel_bytes = run->pixel_bytes;
    table->channels = run->base.channels;
    table->side = run->side;
    for (int i = 0; i < RUN_PIXELS; i++) {
        table->columns[i] = run->run_columns == 1 ? 0 : i % RUN_COLUMNS;
        for (int axis = 0; axis < 2; axis++) {
            u64 step = step_to(run, axis ? run->map.y : run->map.x, i);
            table->lows[axis][i] = (u32)step;
            table->wholes[axis][i] = warp_whole(step);
        }
    }
    for (int axis = 0; axis < 2 && run->side > 1; axis++) {
        u32 *lows = (u32 *)(tile->scratch + run->element_lows[axis]);
        table->element_lows[axis] = lows;
        for (int64_t i = 0; i < run->run_columns * run->run_rows; i++)
            for (int64_t channel = 0; channel < table->channels; channel++)
                *lows++ = table->lows[axis][i];
        memset(lows, 0, RUN_SLACK * sizeof *lows);
    }
    table[FOR_PATCH] = *table;
}

static char *block_output(const warp_run *run, const image_tile *tile, box block) {
    return output_row(&run->base, tile, block.top) + block.left * run->pixel_bytes;
}

/* For the same run of the next block: the hardware cannot follow so many rows, or slanting ones. */
static void prefetch_source(const warp_run *run, const pixel_run *pixels) {
    const int64_t every = clamp64(CACHE_LINE / run->pixel_bytes, 1, RUN_COLUMNS);
    for (int64_t i = 0; i < pixels->count; i += every)
        prefetch_at(pixels->source, pixels->offsets[i] + run->block_step);
}

/* `corner` is where the first pixel of the box `source` lies. */
static void sample_block(const warp_run *run, const image_tile *tile, box block, box source,
                         const char *corner, int64_t pitch) {
    char *scratch = tile->scratch, *output = block_output(run, tile, block);
    const bool streams = run->base.streams, in_place = corner != scratch + run->patch;
    const int64_t bytes = run->pixel_bytes,
                  target_pitch = streams ? run->staging_pitch : run->output_pitch;
    char *target = streams ? scratch + run->staging : output;
    run_table *table = table_of(run, tile, in_place ? FOR_IMAGE : FOR_PATCH);
    if (table->pitch != pitch) {
        table->pitch = pitch;
        run->kernels->plan(table);
    }
    pixel_run pixels = {table, .count = block.rows * run->run_columns,
                        .offsets = (i32 *)(scratch + run->offsets), .planes = scratch + run->planes,
                        .plane_bytes = run->plane_bytes};
    for (int64_t x = 0, fetched = 0; x < block.columns; x += run->run_columns) {
        u64 across = warp_position(run->map.x, block.left + x, block.top),
            down = warp_position(run->map.y, block.left + x, block.top);
        pixels.source = corner + (warp_whole(down) - source.top) * pitch +
                        (warp_whole(across) - source.left) * bytes;
        pixels.lows[0] = (u32)across;
        pixels.lows[1] = (u32)down;
        pixels.columns = (i32)min64(run->run_columns, block.columns - x);
        for (; run->prefetches && !streams && fetched < (x + pixels.columns) * bytes;
             fetched += CACHE_LINE)
            for (int64_t y = 0; y < block.rows; y++)
                prefetch_at(output, y * target_pitch + run->block_columns * bytes + fetched);
        if (table->shuffles.piece_count > 0 && pixels.columns * block.rows == RUN_PIXELS) {
            run->kernels->shuffle(
                &pixels, target + x * bytes, target_pitch,
                in_place && run->prefetches && x / RUN_COLUMNS % 2 ? run->block_step : 0);
            continue;
        }
        run->kernels->locate(&pixels);
        if (in_place && run->prefetches) prefetch_source(run, &pixels);
        run->sample(&pixels, scratch + run->pixels);
        run->kernels->copy_rows(target + x * bytes, target_pitch, scratch + run->pixels,
                                run->run_columns * bytes, block.rows, pixels.columns * bytes);
    }
    for (int64_t y = 0; streams && y < block.rows; y++)
        run->base.cpu->moves->stream(output + y * run->output_pitch, target + y * target_pitch,
                                     block.columns * bytes);
}

INLINE void pick_row(char *target, const char *const *rows, const i32 *columns, u64 x, u64 y,
                     warp_map map, int64_t count, int64_t bytes) {
    for (int64_t i = 0; i < count; i++, x += map.x.across, y += map.y.across)
        memcpy(target + i * bytes, rows[warp_whole(y)] + columns[warp_whole(x)] * bytes, bytes);
}

/* Nearest sampling needs only the list of the box's rows and columns. */
static void pick_block(const warp_run *run, const image_tile *tile, box block, box source,
                       const i32 *columns) {
    const char *rows[PATCH_SIDE];
    for (int64_t y = 0; y < source.rows; y++) rows[y] = source_row(run, tile, source.top + y);
    char *target = block_output(run, tile, block);
    for (int64_t y = block.top; y < block.top + block.rows; y++, target += run->output_pitch) {
        u64 across = warp_position(run->map.x, block.left, y) - ((u64)source.left << 32),
            down = warp_position(run->map.y, block.left, y) - ((u64)source.top << 32);
        WITH_SIZE(run->pixel_bytes, pick_row, target, rows, columns, across, down, run->map,
                  block.columns)
    }
}

/* False if the box is too large. */
static bool sample_bordered(const warp_run *run, const image_tile *tile, box block, box source) {
    if (source.columns > PATCH_SIDE || source.rows > PATCH_SIDE) return false;
    const bool zeros = run->base.border == KILN_BORDER_ZERO;
    i32 columns[PATCH_SIDE];
    for (int i = 0; !zeros && i < source.columns; i++)
        columns[i] = border_index((i32)source.left + i, (i32)run->width, run->base.border);
    if (run->side == 1 && !zeros) {
        pick_block(run, tile, block, source, columns);
        return true;
    }
    /* A new pitch needs a new plan. An odd number of lines spreads rows over the cache's sets. */
    const int64_t bytes = source.columns * run->pixel_bytes + WIDEST_MOVE;
    int64_t pitch = table_of(run, tile, FOR_PATCH)->pitch;
    if (pitch < bytes || source.rows * pitch > run->patch_bytes)
        pitch = round_up(bytes, CACHE_LINE) | CACHE_LINE;
    if (source.rows * pitch > run->patch_bytes) return false;
    fill_patch(run, tile, source, columns, pitch);
    sample_block(run, tile, block, source, tile->scratch + run->patch, pitch);
    return true;
}

static void warp_block(const warp_run *run, const image_tile *tile, box block) {
    const box source = source_box(run, block);
    const int64_t right = source.left + source.columns, bottom = source.top + source.rows;
    if (run->base.border == KILN_BORDER_ZERO &&
        (right <= 0 || bottom <= 0 || source.left >= run->width || source.top >= run->height)) {
        char *target = block_output(run, tile, block);
        for (int64_t y = 0; y < block.rows; y++)
            memset(target + y * run->output_pitch, 0, block.columns * run->pixel_bytes);
        return;
    }
    if (source.left >= 0 && source.top >= 0 && bottom <= run->height &&
        (run->width - right) * run->pixel_bytes >= WIDEST_MOVE &&
        (source.rows - 1) * abs64(run->pitch) + source.columns * run->pixel_bytes <= INT32_MAX) {
        sample_block(run, tile, block, source,
                     first_pixel(run, tile) + source.top * run->pitch +
                         source.left * run->pixel_bytes,
                     run->pitch);
        return;
    }
    /* Half of a long block has a much smaller box if it slants, and may lie inside. */
    if (block.columns <= PATCHED_COLUMNS && sample_bordered(run, tile, block, source)) return;
    box first = block, second = block;
    if (block.columns > block.rows) {
        first.columns = power_of_two_below(block.columns - 1);
        second.left += first.columns;
        second.columns -= first.columns;
    } else {
        first.rows /= 2;
        second.top += first.rows;
        second.rows -= first.rows;
    }
    warp_block(run, tile, first);
    warp_block(run, tile, second);
}

static void warp_tile(const image_run *base, const image_tile *tile) {
    const warp_run *run = CONTAINER_OF(base, warp_run, base);
    const int64_t width = base->task->outputs[0].layout.shape[WIDTH];
    if (tile->starts_strip) begin_table(run, tile);
    for (int64_t y = tile->top; y < tile->bottom; y += run->run_rows)
        for (int64_t x = 0; x < width; x += run->block_columns)
            warp_block(run, tile,
                       (box){x, y, min64(run->block_columns, width - x),
                             min64(run->run_rows, tile->bottom - y)});
}

static void reserve_parts(warp_run *run, tile_plan *plan) {
    const int64_t size = run->base.size, taps = (int64_t)run->side * run->side;
    const int64_t elements = run->run_columns * run->run_rows * run->base.channels + RUN_SLACK;
    run->plane_bytes =
        round_up(elements * size * (run->base.channels == 1 ? run->side : 1), CACHE_LINE);
    run->staging_pitch = round_up(run->block_columns * run->pixel_bytes, CACHE_LINE) | CACHE_LINE;
    run->patch_bytes = PATCH_BYTES + taps * run->pixel_bytes;
    run->table = reserve_scratch(plan, 2 * sizeof(run_table));
    run->offsets = reserve_scratch(plan, (RUN_PIXELS + RUN_SLACK) * sizeof(i32));
    for (int axis = 0; axis < 2; axis++)
        run->element_lows[axis] = reserve_scratch(plan, elements * (int64_t)sizeof(u32));
    run->pixels = reserve_scratch(plan, elements * size);
    run->planes = reserve_scratch(plan, taps * run->plane_bytes);
    run->staging = reserve_scratch(plan, run->run_rows * run->staging_pitch);
    run->patch = reserve_scratch(plan, run->patch_bytes);
}

kiln_status cpu_run_warp(device *self, const task *work_item) {
    const warp_parameters *given = warp_of(work_item);
    const operand *input = work_item->inputs;
    const warp_kernels *kernels = ISA_PICK(as_cpu(self)->isa, warp_table);
    warp_run run = {image_run_of(self, work_item, given->border),
                    kernels,
                    given->side == 1 ? kernels->nearest : kernels->blend[input->dtype],
                    given->map,
                    given->side,
                    input->layout.shape[HEIGHT],
                    input->layout.shape[WIDTH]};
    run.pitch = input->layout.strides[HEIGHT] * run.base.size;
    run.output_pitch = image_row_elements(work_item->outputs) * run.base.size;
    run.pixel_bytes = run.base.channels * run.base.size;
    run.block_columns =
        power_of_two_below(clamp64(BLOCK_ROW_BYTES / run.pixel_bytes, 1, BLOCK_COLUMNS));
    run.run_columns = run.pixel_bytes > LARGE_PIXEL_BYTES ? 1 : RUN_COLUMNS;
    run.run_rows = min64(run.block_columns, RUN_ROWS);
    run.prefetches = work_item->work.bytes > PREFETCHED_BYTES;
    run.block_step = (i64)((u64)warp_whole(run.block_columns * run.map.x.across) * run.pixel_bytes +
                           (u64)warp_whole(run.block_columns * run.map.y.across) * run.pitch);
    tile_plan plan = {image_row_elements(work_item->outputs), run.run_rows, .body = warp_tile};
    reserve_parts(&run, &plan);
    return run_tiles(&run.base, &plan);
}
