#include "host/opencl/image/tiles.h"

enum {
    CPU_VECTOR_BYTES = 64,
    /* Leaves room for two or more groups on each unit of every current GPU, and fits in a CPU's
     * first-level cache. */
    TILE_BYTES = 24 * KIB
};

int64_t image_lanes(const device *target, kiln_dtype pixels) {
    return opencl_is_cpu(as_opencl(target))
               ? CPU_VECTOR_BYTES / dtype_size(dtype_working_float(pixels))
               : 1;
}

int64_t image_tile_bytes(const opencl_device *target) {
    return min64(TILE_BYTES, (int64_t)target->local_memory_bytes);
}

/* A narrow image gets a taller group of the same size. */
static tile_shape fit_group(tile_shape shape, int64_t limit, int64_t columns) {
    int64_t items = min64(shape.items_across * shape.items_down, limit);
    shape.items_across =
        min64(min64(shape.items_across, items),
              power_of_two_above(divide_up(columns, shape.lanes * shape.item_vectors)));
    shape.items_down = items / shape.items_across;
    return shape;
}

void image_launch_init(image_launch *self, device *target, const task *work_item, kiln_dtype pixels,
                       int64_t columns, tile_shape shape) {
    const layout *input = &work_item->inputs[0].layout, *output = &work_item->outputs[0].layout;
    self->device = as_opencl(target);
    self->task = work_item;
    self->shape = fit_group(shape, (int64_t)self->device->group_limit, columns);
    self->working_size = dtype_size(dtype_working_float(pixels));
    self->grid = (image_grid){
        .input_offset = input->offset,
        .batch_stride = input->strides[BATCH],
        .row_stride = input->strides[HEIGHT],
        .output_offset = output->offset,
        .height = (i32)input->shape[HEIGHT],
        .width = (i32)input->shape[WIDTH],
        .channels = (i32)input->shape[CHANNELS],
        .output_rows = (i32)output->shape[HEIGHT],
        .output_columns = (i32)columns,
    };
    definitions_init(&self->definitions);
    define_type(&self->definitions, "T", pixels);
    define_integer(&self->definitions, "LANES", shape.lanes);
    define_integer(&self->definitions, "ITEM_ROWS", shape.item_rows);
    define_integer(&self->definitions, "ITEM_VECTORS", shape.item_vectors);
    /* Kernels that only move pixels must build without double precision. */
    define_type(&self->definitions, "WORKING", work_item->work.fp64 ? KILN_F64 : KILN_F32);
}

static int64_t tile_rows(const tile_shape *shape) { return shape->items_down * shape->item_rows; }
static int64_t tile_columns(const tile_shape *shape) {
    return shape->items_across * shape->item_vectors * shape->lanes;
}

size_t image_fit_window(image_launch *self, image_window *window, int64_t planes, int64_t step) {
    tile_shape *shape = &self->shape;
    int64_t room = image_tile_bytes(self->device) / self->working_size;
    while (3 * planes * tile_rows(shape) * tile_columns(shape) > 2 * room &&
           shape->items_across * shape->items_down > 1)
        *shape =
            fit_group(*shape, shape->items_across * shape->items_down / 2, tile_columns(shape));
    for (int64_t rows = window->rows, columns = window->columns;;) {
        int64_t height = tile_rows(shape) + rows - 1;
        int64_t pitch = round_up(tile_columns(shape) + (columns - 1) * step, shape->lanes);
        int64_t needed = planes * height * pitch + rows * columns;
        if (needed <= room || rows * columns == 1) {
            window->piece_rows = (i32)rows;
            window->piece_columns = (i32)columns;
            window->pitch = (i32)pitch;
            window->plane = (i32)(height * pitch);
            return needed * self->working_size;
        }
        /* Cuts the side whose halo adds the larger share. */
        if (columns == 1 || (rows > 1 && height * tile_columns(shape) > pitch * tile_rows(shape)))
            rows = divide_up(rows, 2);
        else
            columns = divide_up(columns, 2);
    }
}

kiln_status image_launch_start(image_launch *self, const char *path, const char *kernel, int count,
                               const kernel_argument *arguments) {
    image_grid *grid = &self->grid;
    grid->items_across = (i32)self->shape.items_across;
    grid->items_down = (i32)self->shape.items_down;
    grid->tiles_across = divide_up(grid->output_columns, tile_columns(&self->shape));
    grid->tiles_down = divide_up(grid->output_rows, tile_rows(&self->shape));
    int64_t groups =
        self->task->outputs[0].layout.shape[BATCH] * grid->tiles_down * grid->tiles_across;
    if (groups > UINT32_MAX) return FAIL(KILN_ERROR_DEVICE, "the batch has over 2^32 tiles");
    launch request = {path,
                      kernel,
                      &self->definitions,
                      {groups},
                      {self->shape.items_across * self->shape.items_down}};
    return opencl_launch(self->device, &request, count, arguments);
}
