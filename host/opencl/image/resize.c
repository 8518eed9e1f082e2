/* Launches resizes. */
#include "host/opencl/image/tiles.h"

static int64_t item_rows(const device *target) {
    return as_opencl(target)->tuned[TUNED_resize_item_rows];
}

static kiln_status start(image_launch *self, const char *path) {
    sampler down = resize_sampler(self->task, HEIGHT), across = resize_sampler(self->task, WIDTH);
    return image_launch_start(self, path, "resize",
                              ARGUMENTS(IMAGE_ARGUMENTS(*self), ARGUMENT(down), ARGUMENT(across)));
}

static kiln_status run_stepped(device *target, const task *work_item) {
    const operand *output = work_item->outputs;
    bool linear = resize_of(work_item)->method == KILN_LINEAR;
    kiln_dtype pixels = linear ? output->dtype : dtype_unsigned(dtype_size(output->dtype));
    int64_t lanes = image_lanes(target, linear ? pixels : KILN_F32);
    /* An item's rows repay the divisions that locate it. On a CPU its rows are long too,
     * since one item runs after another and the hardware prefetches only along rows. */
    tile_shape shape = lanes > 1 ? (tile_shape){lanes, item_rows(target), 1, 1, 32}
                                 : (tile_shape){1, item_rows(target), 128, 2, 1};
    image_launch self;
    image_launch_init(&self, target, work_item, pixels, image_row_elements(output), shape);
    define_integer(&self.definitions, "LINEAR", linear);
    return start(&self, "cl/image/resize.cl");
}

static fitness offer_stepped(const device *target, const task *work_item) {
    (void)target;
    return resize_of(work_item)->method <= KILN_NEAREST ? PREFERRED : DECLINES;
}

static fitness offer_weighed(const device *target, const task *work_item) {
    return offer_stepped(target, work_item) == DECLINES ? PREFERRED : DECLINES;
}

static kiln_status run_weighed(device *target, const task *work_item) {
    const operand *output = work_item->outputs;
    bool cubic = resize_of(work_item)->method == KILN_CUBIC;
    /* Area has much to do for each output, and may have few. */
    tile_shape shape = opencl_is_cpu(as_opencl(target))
                           ? (tile_shape){1, item_rows(target), 1, 1, 256}
                       : cubic ? (tile_shape){1, item_rows(target), 128, 2, 1}
                               : (tile_shape){1, 1, 64, 4, 1};
    image_launch self;
    image_launch_init(&self, target, work_item, output->dtype, image_row_elements(output), shape);
    define_integer(&self.definitions, "CUBIC", cubic);
    return start(&self, "cl/image/resample.cl");
}

const implementation opencl_resize_implementations[] = {
    {&resize_task, "stepped", offer_stepped, run_stepped},
    {&resize_task, "weighed", offer_weighed, run_weighed},
    {0},
};
