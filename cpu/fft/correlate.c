#include "cpu/fft/correlate.h"

#include <string.h>

/* See fft_repays. With AVX2 the times cross at 0.7. Wider vectors should favour the direct sums. */
#define MARGIN 1.0

/* A worker holds all the channels of a tile, which for a small image may be mostly border. */
enum { FREE_PIXEL_BYTES = 32 * MIB, MOST_PIXELS_PER_INPUT = 16 };

enum { ROWS_AHEAD = 4 };

static int64_t loaded_rows(fft_tiles tiles) { return (int64_t)tiles.kept_rows + tiles.rows; }

fitness spectral_filter_offer(const device *cpu, const task *work_item) {
    (void)cpu;
    if (!fft_repays(work_item, MARGIN)) return ABLE;
    const operand *image = &work_item->inputs[0], *taps = &work_item->inputs[1];
    const fft_tiles tiles = fft_tiles_of(work_item);
    int64_t pixels = loaded_rows(tiles) * tiles.columns * image->layout.shape[CHANNELS];
    return pixels * dtype_size(taps->dtype) <= FREE_PIXEL_BYTES ||
                   pixels <= MOST_PIXELS_PER_INPUT *
                                 (layout_count(&image->layout) + layout_count(&taps->layout))
               ? PREFERRED
               : DECLINES;
}

static int64_t tile_bytes(const spectral_filter *self) {
    return self->team.kernels->number_bytes * self->tiles.rows * self->tiles.columns;
}

static kiln_status transform_taps(spectral_filter *self, const image_run *run, int workers) {
    const operand *taps = &run->task->inputs[1];
    const int64_t size = run->working_size, bytes = tile_bytes(self);
    fft_team team = self->team;
    team.workers = workers;
    TRY(task_scratch(run->task, 2 * bytes + workers * team.buffer_bytes, &self->spectrum));
    char *padded = (char *)self->spectrum + bytes;
    team.buffers = padded + bytes;
    memset(padded, 0, bytes);
    run->cpu->moves->by_size[__builtin_ctzll(size)](
        padded, 2 * size * self->tiles.columns, 2 * size, operand_address(taps),
        taps->layout.strides[0] * size, taps->layout.strides[1] * size, taps->layout.shape[0],
        taps->layout.shape[1]);
    team_transform_grid(&team, &self->there, self->spectrum, padded, (fft_ends){.scale = 1});
    return KILN_OK;
}

kiln_status spectral_filter_init(spectral_filter *self, device *cpu, const image_run *run,
                                 tile_plan *plan) {
    const fft_tiles tiles = fft_tiles_of(run->task);
    const fft_kernels *kernels = fft_kernels_of(run->cpu, run->working);
    *self = (spectral_filter){tiles};
    TRY(plan_acquire(cpu, (plan_key){run->working, tiles.rows}, &self->plans[0]));
    TRY(plan_acquire(cpu, (plan_key){run->working, tiles.columns}, &self->plans[1]));
    self->there = plan_grid(kernels, self->plans[0]->lanes, self->plans[1]->lanes);
    self->back = plan_grid(kernels, self->plans[1]->lanes, self->plans[0]->lanes);
    const int workers = parallel_workers(run->cpu, &run->task->work);
    const bool one_pair =
        run->task->inputs[0].layout.shape[BATCH] * tiles.pairs_down * tiles.across == 1;
    self->team = (fft_team){kernels, one_pair ? workers : 1,
                            .buffer_bytes =
                                worker_spacing(grid_buffer_bytes(kernels, &self->there), workers)};
    plan->strip = tiles.kept_columns * run->channels;
    plan->band = 2 * (int64_t)tiles.kept_rows;
    self->pixels = reserve_scratch(plan, loaded_rows(tiles) * tiles.columns * run->channels *
                                             run->working_size);
    for (int i = 0; i < 2; i++) self->numbers[i] = reserve_scratch(plan, tile_bytes(self));
    self->buffers = reserve_scratch(plan, self->team.workers * self->team.buffer_bytes);
    self->staging = reserve_scratch(plan, plan->strip * run->size);
    return transform_taps(self, run, tile_bytes(self) > MIB ? workers : 1);
}

void spectral_filter_release(spectral_filter *self) {
    for (int i = 0; i < 2; i++) plan_release(self->plans[i]);
}

/* A tile's rows are too short for the hardware to prefetch. */
static void prefetch_row(const image_run *run, const image_tile *tile, int64_t y) {
    const char *row = input_row(run, tile->image, y);
    const int64_t halo = run->task->inputs[1].layout.shape[1] / 2 * run->channels;
    const int64_t end =
        min64(tile->first + tile->count + halo, image_row_elements(run->task->inputs));
    for (int64_t at = max64(tile->first - halo, 0) * run->size; row && at < end * run->size;
         at += CACHE_LINE)
        __builtin_prefetch(row + at);
}

/* What no window reaches is zero. */
static void load_pixels(const spectral_filter *self, const image_run *run, const image_tile *tile,
                        int64_t pitch) {
    const correlate_parameters *parameters = correlate_of(run->task);
    const int64_t *window = run->task->inputs[1].layout.shape;
    const int64_t rows = tile->bottom - tile->top + window[0] - 1;
    for (int64_t y = 0; y < loaded_rows(self->tiles); y++) {
        char *row = tile->scratch + self->pixels + y * pitch;
        int64_t count = y < rows ? tile->count + (window[1] - 1) * run->channels : 0;
        if (y + ROWS_AHEAD < rows)
            prefetch_row(run, tile, tile->top + y + ROWS_AHEAD - parameters->anchor_row);
        if (count > 0)
            load_row(run, row, tile->image, tile->top + y - parameters->anchor_row,
                     tile->first - parameters->anchor_column * run->channels, count);
        memset(row + count * run->working_size, 0, pitch - count * run->working_size);
    }
}

/* The results replace the channel's pixels. */
static bool filter_channel(const spectral_filter *self, const image_run *run, char *scratch,
                           int64_t channel) {
    const fft_tiles tiles = self->tiles;
    const int64_t area = (int64_t)tiles.rows * tiles.columns;
    char *a = scratch + self->numbers[0], *b = scratch + self->numbers[1];
    fft_team team = self->team;
    team.buffers = scratch + self->buffers;
    fft_planes planes = {.reals = scratch + self->pixels + channel * run->working_size,
                         .numbers = a,
                         .rows = tiles.rows,
                         .columns = tiles.columns,
                         .rows_apart = tiles.kept_rows,
                         .real_pitch = tiles.columns * run->channels,
                         .real_step = run->channels,
                         .number_pitch = tiles.columns};
    team.kernels->join_planes(&planes);
    team_transform_grid(&team, &self->there, b, a, (fft_ends){.scale = 1});
    team_multiply(&team, area, b, b, self->spectrum, (fft_ends){true, false, 1});
    team_transform_grid(&team, &self->back, a, b, (fft_ends){false, true, 1 / (double)area});
    planes.rows = tiles.kept_rows;
    planes.columns = tiles.kept_columns;
    return team.kernels->split_planes(&planes);
}

bool spectral_filter_apply(const spectral_filter *self, const image_run *run,
                           const image_tile *tile) {
    const int64_t pitch = self->tiles.columns * run->channels * run->working_size;
    load_pixels(self, run, tile, pitch);
    for (int64_t channel = 0; channel < run->channels; channel++)
        if (!filter_channel(self, run, tile->scratch, channel)) return false;
    for (int64_t y = tile->top; y < tile->bottom; y++)
        store_working(run, tile, y, tile->scratch + self->pixels + (y - tile->top) * pitch,
                      tile->scratch + self->staging);
    return true;
}
