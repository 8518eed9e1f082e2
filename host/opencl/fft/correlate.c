/* Tiles go through in rounds of one size, with the taps as one more tile in each, and every
 * transform is a forward one. So a library makes just two plans. */
#include "host/opencl/fft/correlate.h"

#include "host/opencl/fft/complex.h"
#include "host/opencl/image/tiles.h"
#include "src/core/fft.h"

enum { ROUND_BYTES = 32 * MIB };

/* See fft_repays. The first is measured on PoCL. The second is an estimate: seven passes over
 * memory against a direct kernel at a third of a GPU's peak. */
#define MARGIN_ON_A_CPU 8.0
#define MARGIN_ON_A_GPU 3.0

static int64_t tile_bytes(const task *work_item, fft_tiles tiles) {
    return 2 * dtype_size(work_item->inputs[1].dtype) * tiles.rows * tiles.columns;
}

fitness opencl_offer_fft_correlation(const device *target, const task *work_item) {
    if (!fft_repays(work_item,
                    opencl_is_cpu(as_opencl(target)) ? MARGIN_ON_A_CPU : MARGIN_ON_A_GPU))
        return ABLE;
    size_t bytes = 2 * tile_bytes(work_item, fft_tiles_of(work_item));
    return bytes <= target->max_allocation_bytes && 4 * bytes <= target->memory_bytes ? PREFERRED
                                                                                      : DECLINES;
}

typedef struct tile_rounds {
    image_launch image;
    fft_run run;
    fft_tiles tiles;
    int64_t tile_count; /* in a round */
    cl_mem numbers, spare;
} tile_rounds;

static kiln_status launch_end(tile_rounds *self, const char *kernel, int64_t first, int64_t pairs) {
    const operand *taps = &self->run.task->inputs[1];
    const correlate_parameters *parameters = correlate_of(self->run.task);
    const image_window window = {(i32)taps->layout.shape[0], (i32)taps->layout.shape[1],
                                 parameters->anchor_row, parameters->anchor_column};
    const int64_t count = self->tile_count * self->tiles.rows * self->tiles.columns;
    launch request = fft_cover(self->run.device, count);
    request.path = "cl/fft/correlate.cl";
    request.kernel = kernel;
    request.definitions = &self->image.definitions;
    return opencl_launch(self->run.device, &request,
                         ARGUMENTS(IMAGE_ARGUMENTS(self->image), ARGUMENT(window),
                                   ARGUMENT(self->tiles), ARGUMENT(self->numbers), ARGUMENT(count),
                                   ARGUMENT(first), ARGUMENT(pairs), ARGUMENT(taps->memory),
                                   ARGUMENT(taps->layout.offset), ARGUMENT(taps->layout.strides[0]),
                                   ARGUMENT(taps->layout.strides[1])));
}

static kiln_status transform_tiles(tile_rounds *self) {
    const int64_t count = self->tile_count, rows = self->tiles.rows, columns = self->tiles.columns;
    const kiln_dtype precision = self->run.precision;
    TRY(fft_complex(&self->run, (fft_problem){precision, false, count * rows, columns, 1},
                    self->spare, self->numbers, 1));
    return fft_complex(&self->run, (fft_problem){precision, false, count, rows, columns},
                       self->numbers, self->spare, 1);
}

static kiln_status run_round(tile_rounds *self, int64_t first, int64_t pairs) {
    const int64_t area = (int64_t)self->tiles.rows * self->tiles.columns;
    TRY(launch_end(self, "gather", first, pairs));
    TRY(transform_tiles(self));
    TRY(FFT_LAUNCH(&self->run, "multiply", pairs * area, ARGUMENT(self->numbers), ARGUMENT(area),
                   ARGUMENT(self->numbers), ARGUMENT(area), ARGUMENT_AS(int64_t, 1)));
    TRY(transform_tiles(self));
    return launch_end(self, "scatter", first, pairs);
}

kiln_status opencl_run_fft_correlation(device *target, const task *work_item) {
    const operand *image = work_item->inputs;
    tile_rounds self = {.tiles = fft_tiles_of(work_item)};
    image_launch_init(&self.image, target, work_item, image->dtype, image_row_elements(image),
                      (tile_shape){1, 1, 1, 1, 1});
    self.image.grid.border = correlate_of(work_item)->border;
    fft_run_init(&self.run, target, work_item, work_item->inputs[1].dtype, USE_FASTEST);
    const int64_t bytes = tile_bytes(work_item, self.tiles);
    const int64_t room = min64(ROUND_BYTES, (int64_t)target->max_allocation_bytes) / bytes - 1;
    const int64_t pairs = image->layout.shape[BATCH] * image->layout.shape[CHANNELS] *
                          self.tiles.pairs_down * self.tiles.across;
    const int64_t round = divide_up(pairs, divide_up(pairs, max64(room, 1)));
    self.tile_count = 1 + round;
    TRY(fft_scratch(&self.run, FOR_ODD_STEPS, self.tile_count * bytes, &self.numbers));
    TRY(fft_scratch(&self.run, FOR_EVEN_STEPS, self.tile_count * bytes, &self.spare));
    for (int64_t first = 0; first < pairs; first += round)
        TRY(run_round(&self, first, min64(round, pairs - first)));
    return KILN_OK;
}
