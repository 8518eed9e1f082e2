/* Launches bilateral filters. */
#include "host/opencl/image/tiles.h"

/* The channels whose sums an item holds in registers. */
enum { MOST_PLANES = 4 };

static kiln_status launch_bilateral(device *target, const task *work_item, tile_shape shape,
                                    bool tiled) {
    const operand *image = &work_item->inputs[0];
    image_launch self;
    image_launch_init(&self, target, work_item, image->dtype, image->layout.shape[WIDTH], shape);
    self.grid.border = bilateral_of(work_item)->border;
    int64_t planes = tiled ? self.grid.channels : MOST_PLANES;
    define_integer(&self.definitions, "TILED", tiled);
    define_integer(&self.definitions, "PLANES", planes);
    int radius = bilateral_of(work_item)->radius, side = 2 * radius + 1;
    image_window window = {.rows = side, .columns = side, .anchor_row = radius};
    bilateral_scales by = bilateral_scales_of(work_item);
    f32 singles[] = {(f32)by.space, work_item->work.fp64 ? 0 : (f32)by.range, (f32)by.cutoff};
    size_t tile_bytes = tiled ? image_fit_window(&self, &window, planes, 1) : 0;
    kernel_argument arguments[] = {IMAGE_ARGUMENTS(self), ARGUMENT(window),
                                   work_item->work.fp64 ? ARGUMENT(by) : ARGUMENT(singles),
                                   LOCAL_ARGUMENT(tile_bytes)};
    return image_launch_start(&self, "cl/image/bilateral.cl", "bilateral",
                              COUNT_OF(arguments) - !tiled, arguments);
}

static fitness offer_tiled(const device *target, const task *work_item) {
    (void)target;
    return work_item->inputs[0].layout.shape[CHANNELS] <= MOST_PLANES ? PREFERRED : DECLINES;
}

/* Rows give an item independent exponentials; colour has fewer, for want of registers. */
static kiln_status run_tiled(device *target, const task *work_item) {
    int64_t lanes = image_lanes(target, work_item->inputs[0].dtype);
    int64_t rows = as_opencl(target)->tuned[TUNED_bilateral_item_rows] /
                   (work_item->inputs[0].layout.shape[CHANNELS] == 1 ? 1 : 2);
    tile_shape shape =
        lanes > 1 ? (tile_shape){lanes, rows, 1, 1, 1} : (tile_shape){1, rows, 32, 8, 1};
    return launch_bilateral(target, work_item, shape, true);
}

static kiln_status run_direct(device *target, const task *work_item) {
    return launch_bilateral(target, work_item, (tile_shape){1, 1, 16, 8, 1}, false);
}

const implementation opencl_bilateral_implementations[] = {
    {&bilateral_task, "tiled", offer_tiled, run_tiled},
    {&bilateral_task, "direct", NULL, run_direct},
    {0},
};
