/* Launches cl/sort/lanes.cl, which sorts many rows that fit in a processor's cache. */
#include "host/opencl/sort/sorter.h"

enum {
    BLOCK_COLUMNS = 8,
    GROUP_KEYS = 16384, /* enough to repay starting a group */
    /* Measured on PoCL, for bytes and where most lanes would be idle. */
    RADIX_WINS_FROM = 6144,
    /* The columns stay within a second-level cache. */
    MOST_COLUMN_BYTES = 512 * KIB
};

/* Of the vector types in the kernel. */
static int64_t lane_count(int64_t key_bytes) { return key_bytes < 8 ? 16 : 8; }

static int64_t longest_row(const opencl_device *target, int64_t key_bytes) {
    int64_t bytes = min64((int64_t)target->local_memory_bytes / 2, MOST_COLUMN_BYTES);
    return bytes / (lane_count(key_bytes) * key_bytes) / BLOCK_COLUMNS * BLOCK_COLUMNS;
}

fitness offer_lane_sort(const device *self, const task *work_item) {
    const opencl_device *target = as_opencl(self);
    int64_t key_bytes = dtype_size(work_item->inputs[0].dtype);
    int64_t rows = work_item->inputs[0].layout.shape[0],
            length = work_item->inputs[0].layout.shape[1];
    if (!suits_lone_items(target) || key_bytes > 8 || length > longest_row(target, key_bytes))
        return DECLINES;
    bool suits_radix = key_bytes == 1 || 4 * rows < lane_count(key_bytes);
    return suits_radix && length >= RADIX_WINS_FROM ? ABLE : PREFERRED;
}

kiln_status run_lane_sort(device *self, const task *work_item) {
    device_sort job;
    device_sort_init(&job, self, work_item, "cl/sort/lanes.cl", (tile_shape){1, BLOCK_COLUMNS});
    int64_t lanes = lane_count(job.key_bytes),
            group_rows = round_up(divide_up(GROUP_KEYS, job.length), lanes);
    define_integer(&job.definitions, "LANES", lanes);
    define_integer(&job.definitions, "LONGEST_ROW", longest_row(job.target, job.key_bytes));
    return device_sort_launch(&job, "sort_in_lanes", divide_up(job.rows, group_rows),
                              ARGUMENTS(ROWS_ARGUMENTS(&job.input), ROWS_ARGUMENTS(&job.output),
                                        ARGUMENT(job.length), ARGUMENT(job.rule),
                                        ARGUMENT(job.rows), ARGUMENT(group_rows)));
}
