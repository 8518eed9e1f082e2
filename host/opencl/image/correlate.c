/* Launches correlations. */
#include "host/opencl/fft/correlate.h"
#include "host/opencl/image/tiles.h"

static kiln_status run_tiled(device *target, const task *work_item) {
    const operand *image = &work_item->inputs[0], *taps = &work_item->inputs[1];
    int64_t lanes = image_lanes(target, image->dtype);
    int64_t rows = as_opencl(target)->tuned[TUNED_correlate_item_rows];
    /* A CPU runs a group as a loop, so there one item does it all. */
    tile_shape shape = lanes > 1
                           ? (tile_shape){lanes, rows, 1, 1, 1}
                           : (tile_shape){1, taps->dtype == KILN_F32 ? rows : rows / 2, 64, 4, 1};
    image_launch self;
    image_launch_init(&self, target, work_item, image->dtype, image_row_elements(image), shape);
    self.grid.border = correlate_of(work_item)->border;
    image_window window = {.rows = (i32)taps->layout.shape[0],
                           .columns = (i32)taps->layout.shape[1],
                           .anchor_row = correlate_of(work_item)->anchor_row,
                           .anchor_column = correlate_of(work_item)->anchor_column};
    size_t tile_bytes = image_fit_window(&self, &window, 1, self.grid.channels);
    return image_launch_start(
        &self, "cl/image/correlate.cl", "correlate",
        ARGUMENTS(IMAGE_ARGUMENTS(self), ARGUMENT(window), LOCAL_ARGUMENT(tile_bytes),
                  ARGUMENT(taps->memory), ARGUMENT(taps->layout.offset),
                  ARGUMENT(taps->layout.strides[0]), ARGUMENT(taps->layout.strides[1])));
}

const implementation opencl_correlate_implementations[] = {
    {&correlate_task, "fft", opencl_offer_fft_correlation, opencl_run_fft_correlation},
    {&correlate_task, "tiled", NULL, run_tiled},
    {0},
};
