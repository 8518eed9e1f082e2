/* Launches warps and colour conversions. */
#include "host/opencl/image/tiles.h"
#include "src/core/warp.h"

enum { GROUP_ITEMS = 256, CPU_BLOCK_SIDE = 32 };

static kiln_status run_warp(device *target, const task *work_item) {
    const opencl_device *owner = as_opencl(target);
    const warp_parameters *given = warp_of(work_item);
    const operand *output = work_item->outputs;
    int64_t across = owner->tuned[TUNED_warp_items_across],
            rows = owner->tuned[TUNED_warp_item_rows];
    tile_shape shape = opencl_is_cpu(owner)
                           ? (tile_shape){1, rows, across, 1, CPU_BLOCK_SIDE}
                           : (tile_shape){1, rows, across, GROUP_ITEMS / across, 1};
    image_launch self;
    image_launch_init(&self, target, work_item,
                      given->side == 1 ? dtype_unsigned(dtype_size(output->dtype)) : output->dtype,
                      output->layout.shape[WIDTH], shape);
    self.grid.border = (i32)given->border;
    define_integer(&self.definitions, "SIDE", given->side);
    return image_launch_start(&self, "cl/warp/affine.cl", "warp",
                              ARGUMENTS(IMAGE_ARGUMENTS(self), ARGUMENT(given->map)));
}

static kiln_status run_colour(device *target, const task *work_item) {
    const opencl_device *owner = as_opencl(target);
    const colour_parameters *given = colour_of(work_item);
    const operand *output = work_item->outputs;
    tile_shape shape = {1, 1, opencl_is_cpu(owner) ? 1 : GROUP_ITEMS, 1,
                        owner->tuned[TUNED_colour_item_pixels]};
    image_launch self;
    image_launch_init(&self, target, work_item, output->dtype, output->layout.shape[WIDTH], shape);
    define_integer(&self.definitions, "STEP", given->step);
    define_integer(&self.definitions, "PACKING", given->source);
    define_integer(&self.definitions, "CHANNELS", output->layout.shape[CHANNELS]);
    colour_rule rule = colour_rule_of(work_item);
    return image_launch_start(
        &self, "cl/warp/colour.cl", "convert_colour",
        ARGUMENTS(IMAGE_ARGUMENTS(self), {&rule, RULE_LENGTH * self.working_size}));
}

const implementation opencl_warp_implementations[] = {
    {&warp_task, "direct", NULL, run_warp},
    {&colour_task, "direct", NULL, run_colour},
    {0},
};
