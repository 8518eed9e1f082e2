/* Affine warps, in small blocks of the output. A block reads a box of the source: in place where it
 * can, and otherwise from a patch, which is a copy with the border filled in. So no kernel knows of
 * borders. A block whose box fits no patch is halved until it does. */
#include "cpu/warp/methods.h"

#include <string.h>

/* Measured on rotations of 2048 x 2048 images. */
enum { BLOCK_ROWS = 32, BLOCK_ROW_BYTES = 1024, PATCH_BYTES = 128 * KIB, PATCH_COLUMNS = 512 };

/* Rows this far apart share too few sets of the first-level cache for a slanting walk. */
enum { CONFLICTING_PITCH = 512, FEW_ROWS = 8 };

enum { WIDEST_MOVE = 32, SPARSEST_BOX = 6 };

typedef struct warp_run {
    image_run base;
    const warp_kernels *kernels;
    warp_map map;
    int side;
    int64_t height, width, pitch; /* of the source; the pitch is in bytes */
    int64_t pixel_bytes, block_columns, output_pitch, patch_bytes, plane_bytes;
    bool conflicts;
    /* Offsets in scratch. */
    int64_t columns, element_lows[2], offsets, planes, staging, patch;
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
    return source;
}

static const char *first_pixel(const warp_run *run, const image_tile *tile) {
    const operand *input = run->base.task->inputs;
    return (const char *)input->memory +
           (input->layout.offset + tile->image * input->layout.strides[BATCH]) * run->base.size;
}

/* One instruction moves a power of two. */
static int64_t move_of(int64_t bytes) {
    return bytes > WIDEST_MOVE ? bytes : power_of_two_above(bytes);
}

INLINE void copy_by(char *target, const char *row, const i32 *pixels, int64_t count,
                    int64_t bytes) {
    for (int64_t i = 0; i < count; i++) memcpy(target + i * bytes, row + pixels[i] * bytes, bytes);
}

static void copy_pixels(char *target, const char *row, const i32 *pixels, int64_t count,
                        int64_t bytes) {
#define CASE_OF(size) \
    case size: copy_by(target, row, pixels, count, size); break;
    switch (bytes) {
        CASE_OF(1)
        CASE_OF(2) CASE_OF(3) CASE_OF(4) CASE_OF(8) CASE_OF(12) CASE_OF(16) default
            : copy_by(target, row, pixels, count, bytes);
    }
}

static void fill_patch(const warp_run *run, const image_tile *tile, box source, int64_t pitch) {
    const int64_t bytes = run->pixel_bytes;
    const int64_t before = clamp64(-source.left, 0, source.columns);
    const int64_t after = clamp64(run->width - source.left, before, source.columns);
    const bool overhangs = after - before < source.columns,
               zeros = run->base.border == KILN_BORDER_ZERO;
    i32 pixels[PATCH_COLUMNS];
    for (int i = 0; overhangs && !zeros && i < source.columns; i++)
        pixels[i] = border_index((i32)source.left + i, (i32)run->width, run->base.border);
    char *target = tile->scratch + run->patch;
    if (overhangs && zeros) memset(target, 0, source.rows * pitch);
    for (int64_t y = source.top; y < source.top + source.rows; y++, target += pitch) {
        const char *row = y >= 0 && y < run->height ? first_pixel(run, tile) + y * run->pitch
                                                    : input_row(&run->base, tile->image, y);
        if (!row)
            memset(target, 0, source.columns * bytes);
        else if (before < after)
            memcpy(target + before * bytes, row + (source.left + before) * bytes,
                   (after - before) * bytes);
        if (!overhangs || zeros) continue;
        copy_pixels(target, row, pixels, before, bytes);
        copy_pixels(target + after * bytes, row, pixels + after, source.columns - after, bytes);
    }
}

static warp_columns *columns_of(const warp_run *run, const image_tile *tile) {
    return (warp_columns *)(tile->scratch + run->columns);
}

static void begin_columns(const warp_run *run, const image_tile *tile) {
    warp_columns *columns = columns_of(run, tile);
    const int64_t channels = run->base.channels, count = round_up(run->block_columns, WARP_SLACK);
    columns->pitch = INT64_MIN;
    for (int axis = 0; axis < 2; axis++) {
        u32 step = (u32)(axis ? run->map.y : run->map.x).across;
        for (u32 x = 0; x < count; x++) columns->lows[axis][x] = x * step;
        if (run->side == 1) continue;
        u32 *lows = (u32 *)(tile->scratch + run->element_lows[axis]);
        columns->element_lows[axis] = lows;
        for (u32 x = 0; x < run->block_columns; x++)
            for (int64_t channel = 0; channel < channels; channel++) *lows++ = x * step;
        memset(lows, 0, WARP_SLACK * sizeof *lows);
    }
}

/* Offsets wrap for columns that no block with this pitch has. */
static void set_pitch(const warp_run *run, warp_columns *columns, int64_t pitch) {
    if (columns->pitch == pitch) return;
    columns->pitch = pitch;
    for (int64_t x = 0; x < round_up(run->block_columns, WARP_SLACK); x++)
        columns->offsets[x] = (i32)((u32)warp_whole(x * run->map.x.across) * (u32)run->pixel_bytes +
                                    (u32)warp_whole(x * run->map.y.across) * (u32)pitch);
}

/* `pixels` has room for WARP_SLACK more elements, unless row_is_exact. */
static void make_row(const warp_run *run, char *scratch, const warp_row *row, char *pixels) {
    const int64_t side = run->side, channels = run->base.channels;
    const int64_t planes = channels == 1 ? 1 : side, bytes = run->pixel_bytes * side / planes;
    i32 *offsets = (i32 *)(scratch + run->offsets);
    warp_taps taps = {side == 1 ? pixels : scratch + run->planes, run->plane_bytes, channels};
    run->kernels->locate(row, offsets);
    for (int64_t i = 0; i < side; i++) {
        warp_taps part = taps;
        part.planes += i * planes * taps.plane_bytes;
        run->kernels->pick(part, planes, row->source + i * row->columns->pitch, offsets, row->count,
                           bytes, move_of(bytes));
    }
    if (side > 1)
        run->kernels->blend[run->base.task->outputs[0].dtype](row, taps, run->side, pixels);
}

static bool row_is_exact(const warp_run *run, int64_t count) {
    return run->side == 1 ? move_of(run->pixel_bytes) == run->pixel_bytes
                          : count * run->base.channels % WARP_SLACK == 0;
}

static char *block_output(const warp_run *run, const image_tile *tile, box block) {
    return output_row(&run->base, tile, block.top) + block.left * run->pixel_bytes;
}

/* What the block to the right will read from the image, unless it would skip most of that. */
static box box_ahead(const warp_run *run, box block) {
    block.left += block.columns;
    if (block.left + block.columns > run->base.task->outputs[0].layout.shape[WIDTH])
        return (box){0};
    box source = source_box(run, block);
    int64_t left = clamp64(source.left, 0, run->width), top = clamp64(source.top, 0, run->height);
    source = (box){left, top, clamp64(source.left + source.columns, 0, run->width) - left,
                   clamp64(source.top + source.rows, 0, run->height) - top};
    return source.columns * source.rows <= SPARSEST_BOX * block.columns * block.rows ? source
                                                                                     : (box){0};
}

static void prefetch_bytes(const char *start, int64_t bytes) {
    for (int64_t i = -(int64_t)((uintptr_t)start % LINE_BYTES); i < bytes; i += LINE_BYTES)
        __builtin_prefetch(start + i, 0, 2);
}

/* `corner` is where the first pixel of the box `source` lies. */
static void sample_block(const warp_run *run, const image_tile *tile, box block, box source,
                         const char *corner, int64_t pitch) {
    set_pitch(run, columns_of(run, tile), pitch);
    warp_row row = {columns_of(run, tile), .pixel_bytes = (i32)run->pixel_bytes,
                    .count = block.columns};
    const int64_t bytes = block.columns * run->pixel_bytes;
    char *target = block_output(run, tile, block), *staging = tile->scratch + run->staging;
    const bool streams =
        run->base.streams && ((uintptr_t)target | run->output_pitch | bytes) % LINE_BYTES == 0;
    const bool direct = row_is_exact(run, block.columns) && !streams;
    box ahead = box_ahead(run, block);
    const char *next = first_pixel(run, tile) + ahead.left * run->pixel_bytes;
    for (int64_t y = block.top, share = divide_up(ahead.rows, block.rows);
         y < block.top + block.rows; y++, target += run->output_pitch) {
        for (int64_t i = 0; i < share && ahead.rows > 0; i++, ahead.rows--)
            prefetch_bytes(next + ahead.top++ * run->pitch, ahead.columns * run->pixel_bytes);
        if (!streams) prefetch_bytes(target + bytes, bytes);
        u64 across = warp_position(run->map.x, block.left, y),
            down = warp_position(run->map.y, block.left, y);
        row.source = corner + (warp_whole(down) - source.top) * pitch +
                     (warp_whole(across) - source.left) * run->pixel_bytes;
        row.lows[0] = (u32)across;
        row.lows[1] = (u32)down;
        make_row(run, tile->scratch, &row, direct ? target : staging);
        if (streams)
            run->base.cpu->moves->stream(target, staging, bytes);
        else if (!direct)
            memcpy(target, staging, bytes);
    }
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
    /* An odd number of lines, so that rows spread over the cache's sets. */
    int64_t pitch =
        round_up(source.columns * run->pixel_bytes + WIDEST_MOVE, LINE_BYTES) | LINE_BYTES;
    bool fits = source.columns <= PATCH_COLUMNS && source.rows * pitch <= run->patch_bytes;
    bool in_place = source.left >= 0 && source.top >= 0 && bottom <= run->height &&
                    (run->width - right) * run->pixel_bytes >= WIDEST_MOVE &&
                    (source.rows - 1) * abs64(run->pitch) + pitch <= INT32_MAX;
    if (in_place && !(fits && run->conflicts)) {
        sample_block(run, tile, block, source,
                     first_pixel(run, tile) + source.top * run->pitch +
                         source.left * run->pixel_bytes,
                     run->pitch);
    } else if (fits) {
        fill_patch(run, tile, source, pitch);
        sample_block(run, tile, block, source, tile->scratch + run->patch, pitch);
    } else if (block.columns > block.rows) {
        int64_t half = block.columns / 2;
        warp_block(run, tile, (box){block.left, block.top, half, block.rows});
        warp_block(run, tile,
                   (box){block.left + half, block.top, block.columns - half, block.rows});
    } else {
        int64_t half = block.rows / 2;
        warp_block(run, tile, (box){block.left, block.top, block.columns, half});
        warp_block(run, tile,
                   (box){block.left, block.top + half, block.columns, block.rows - half});
    }
}

static void warp_tile(const image_run *base, const image_tile *tile) {
    const warp_run *run = CONTAINER_OF(base, warp_run, base);
    const int64_t width = base->task->outputs[0].layout.shape[WIDTH];
    if (tile->starts_strip) begin_columns(run, tile);
    for (int64_t y = tile->top; y < tile->bottom; y += BLOCK_ROWS)
        for (int64_t x = 0; x < width; x += run->block_columns)
            warp_block(run, tile,
                       (box){x, y, min64(run->block_columns, width - x),
                             min64(BLOCK_ROWS, tile->bottom - y)});
}

kiln_status cpu_run_warp(device *self, const task *work_item) {
    const warp_parameters *given = warp_of(work_item);
    const layout *input = &work_item->inputs[0].layout;
    warp_run run = {image_run_of(self, work_item, given->border),
                    ISA_PICK(as_cpu(self)->isa, warp_table),
                    given->map,
                    given->side,
                    input->shape[HEIGHT],
                    input->shape[WIDTH]};
    const int64_t size = run.base.size, taps = run.side * run.side;
    tile_plan plan = {image_row_elements(work_item->outputs), BLOCK_ROWS, .body = warp_tile};
    run.pitch = input->strides[HEIGHT] * size;
    run.output_pitch = plan.strip * size;
    run.pixel_bytes = run.base.channels * size;
    run.block_columns =
        min64(power_of_two_below(clamp64(BLOCK_ROW_BYTES / run.pixel_bytes, 1, WARP_COLUMNS)),
              work_item->outputs[0].layout.shape[WIDTH]);
    run.conflicts = run.pitch % CONFLICTING_PITCH == 0 &&
                    abs64(warp_whole(run.block_columns * run.map.y.across)) > FEW_ROWS;
    const int64_t elements = run.block_columns * run.base.channels + WARP_SLACK;
    run.plane_bytes =
        round_up(elements * size * (run.base.channels == 1 ? run.side : 1), LINE_BYTES);
    run.patch_bytes = PATCH_BYTES + taps * run.pixel_bytes;
    run.columns = reserve_scratch(&plan, sizeof(warp_columns));
    run.offsets = reserve_scratch(&plan, WARP_COLUMNS * sizeof(i32));
    for (int axis = 0; axis < 2; axis++)
        run.element_lows[axis] = reserve_scratch(&plan, elements * (int64_t)sizeof(u32));
    run.planes = reserve_scratch(&plan, taps * run.plane_bytes);
    run.staging = reserve_scratch(&plan, elements * size);
    run.patch = reserve_scratch(&plan, run.patch_bytes);
    return run_tiles(&run.base, &plan);
}
