/* What the image ops share on OpenCL: laying groups over the output, and fitting a filter's window
 * into local memory. */
#ifndef HOST_OPENCL_IMAGE_TILES_H
#define HOST_OPENCL_IMAGE_TILES_H

#include "cl/image/grid.h"
#include "host/opencl/launch.h"
#include "src/core/image.h"

/* The shape that a kernel would like; see cl/image/grid.h. All are powers of two. */
typedef struct tile_shape {
    int64_t lanes, item_rows, items_across, items_down;
    int64_t item_vectors; /* along a row */
} tile_shape;

typedef struct image_launch {
    opencl_device *device;
    const task *task;
    tile_shape shape;
    int64_t working_size;
    image_grid grid;
    definitions definitions;
} image_launch;

/* On a CPU, the elements of a working type in the widest vector; otherwise 1. */
int64_t image_lanes(const device *target, kiln_dtype pixels);

/* The local memory that a group should keep within. */
int64_t image_tile_bytes(const opencl_device *target);

/* `columns` is the length of an output row, in the kernel's columns. */
void image_launch_init(image_launch *self, device *target, const task *work_item, kiln_dtype pixels,
                       int64_t columns, tile_shape shape);

/* Chooses the pieces of a window, and shrinks the group if it must. Adjacent taps are `step` apart
 * in a plane. Returns the bytes of local memory for the planes and a piece of taps. */
size_t image_fit_window(image_launch *self, image_window *window, int64_t planes, int64_t step);

/* The arguments that every image kernel starts with. */
#define IMAGE_ARGUMENTS(self)                                                          \
    ARGUMENT((self).task->inputs[0].memory), ARGUMENT((self).task->outputs[0].memory), \
        ARGUMENT((self).grid)
#define LOCAL_ARGUMENT(bytes) ((kernel_argument){NULL, bytes})

kiln_status image_launch_start(image_launch *self, const char *path, const char *kernel, int count,
                               const kernel_argument *arguments);

#endif
