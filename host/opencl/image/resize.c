/* Launches resizes. */
#include "host/opencl/image/tiles.h"

static kiln_status run_stepped(device *target, const task *work_item) {
    const operand *output = work_item->outputs;
    bool linear = resize_of(work_item)->method == KILN_LINEAR;
    kiln_dtype pixels = linear ? output->dtype : image_bits_type(output->dtype);
    int64_t lanes = image_lanes(target, linear ? pixels : KILN_F32);
    /* An item's rows repay the divisions that locate it. On a CPU its rows are long too,
     * since one item runs after another and the hardware prefetches only along rows. */
    tile_shape shape =
        lanes > 1 ? (tile_shape){lanes, 32, 1, 1, 32} : (tile_shape){1, 8, 128, 2, 1};
    image_launch self;
    image_launch_init(&self, target, work_item, pixels, image_row_elements(output), shape);
    define_integer(&self.definitions, "LINEAR", linear);
    sampler down = resize_sampler(work_item, HEIGHT), across = resize_sampler(work_item, WIDTH);
    return image_launch_start(&self, "cl/image/resize.cl", "resize",
                              ARGUMENTS(IMAGE_ARGUMENTS(self), ARGUMENT(down), ARGUMENT(across)));
}

const implementation opencl_resize_implementations[] = {
    {&resize_task, "stepped", NULL, run_stepped},
    {0},
};
