/* What the OpenCL ways of sorting share. */
#ifndef HOST_OPENCL_SORT_SORTER_H
#define HOST_OPENCL_SORT_SORTER_H

#include "cl/common/sort_key.h"
#include "host/opencl/launch.h"
#include "src/core/sort.h"

/* Rows in a buffer. `layout` is the row_layout of cl/sort/keys.h. */
typedef struct device_rows {
    void *memory;
    struct {
        int64_t offset, pitch;
    } layout;
} device_rows;

#define ROWS_ARGUMENTS(rows) ARGUMENT((rows)->memory), ARGUMENT((rows)->layout)

/* Whether a group of one item, with a core's cache as its local memory, suits the device.
 * Processors that offer only a GPU's local memory, as Mesa's llvmpipe does, run items as a GPU
 * would. */
static inline bool suits_lone_items(const opencl_device *target) {
    return opencl_is_cpu(target) && target->local_memory_bytes >= 128 * KIB;
}

typedef struct tile_shape {
    int64_t group_size, item_keys;
} tile_shape;

static inline int64_t tile_keys(tile_shape shape) { return shape.group_size * shape.item_keys; }

/* The largest tile that the group limit and the local memory allow. Each item needs `item_bytes` of
 * that besides its keys. */
tile_shape fit_tile(const opencl_device *target, int64_t key_bytes, int64_t item_keys,
                    int64_t item_bytes);

/* A sort task, unpacked, and the program that is to do it. */
typedef struct device_sort {
    opencl_device *target;
    const task *task;
    int64_t rows, length, key_bytes;
    key_rule rule;
    device_rows input, output, spare;
    const char *path;
    tile_shape shape;
    definitions definitions;
} device_sort;

void device_sort_init(device_sort *self, device *target, const task *work_item, const char *path,
                      tile_shape shape);

/* Gets the copy that more than one pass needs. */
kiln_status device_sort_allocate_spare(device_sort *self);

/* Passes alternate between the output and the spare, so that the last one writes the output. */
static inline const device_rows *pass_target(const device_sort *self, int passes_after) {
    return passes_after % 2 ? &self->spare : &self->output;
}

kiln_status device_sort_launch(const device_sort *self, const char *kernel, int64_t groups,
                               int count, const kernel_argument *arguments);

fitness offer_lane_sort(const device *self, const task *work_item);
kiln_status run_lane_sort(device *self, const task *work_item);
kiln_status run_merge_sort(device *self, const task *work_item);
fitness offer_radix_sort(const device *self, const task *work_item);
kiln_status run_radix_sort(device *self, const task *work_item);
kiln_status run_segment_merge(device *self, const task *work_item);
kiln_status run_device_quantile(device *self, const task *work_item);
kiln_status run_device_count_runs(device *self, const task *work_item);
kiln_status run_device_list_runs(device *self, const task *work_item);
kiln_status run_fold_tree(device *self, const task *work_item);

#endif
