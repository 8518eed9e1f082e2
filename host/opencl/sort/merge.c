/* Launches cl/sort/merge.cl: once for rows that fit in a tile, and twice more for each doubling. */
#include "host/opencl/sort/sorter.h"

/* Rows that are shorter than an item's share get smaller shares, in few enough steps that programs
 * are reused. */
static int64_t keys_per_item(const opencl_device *target, int64_t key_bytes, int64_t length) {
    int64_t most = min64(target->tuned[TUNED_merge_item_keys] - 1, 64 / key_bytes);
    return clamp64(power_of_two_above(length - 1), 2, most) + 1;
}

static kiln_status merge_runs(const device_sort *self, int64_t row_tiles, int passes,
                              void *splits) {
    int64_t tiles = self->rows * row_tiles;
    for (int64_t run_tiles = 1; passes > 0; passes--, run_tiles *= 2) {
        const device_rows *source = pass_target(self, passes),
                          *target = pass_target(self, passes - 1);
        TRY(device_sort_launch(self, "find_splits", divide_up(tiles, self->shape.group_size),
                               ARGUMENTS(ROWS_ARGUMENTS(source), ARGUMENT(self->length),
                                         ARGUMENT(self->rule), ARGUMENT(splits),
                                         ARGUMENT(row_tiles), ARGUMENT(run_tiles),
                                         ARGUMENT(self->rows))));
        TRY(device_sort_launch(self, "merge_tiles", tiles,
                               ARGUMENTS(ROWS_ARGUMENTS(source), ROWS_ARGUMENTS(target),
                                         ARGUMENT(self->length), ARGUMENT(self->rule),
                                         ARGUMENT(splits), ARGUMENT(row_tiles),
                                         ARGUMENT(run_tiles))));
    }
    return KILN_OK;
}

kiln_status run_merge_sort(device *self, const task *work_item) {
    int64_t key_bytes = dtype_size(work_item->inputs[0].dtype),
            length = work_item->inputs[0].layout.shape[1];
    tile_shape shape =
        fit_tile(as_opencl(self), key_bytes, keys_per_item(as_opencl(self), key_bytes, length), 0);
    device_sort job;
    device_sort_init(&job, self, work_item, "cl/sort/merge.cl", shape);
    int64_t row_tiles = divide_up(length, tile_keys(shape));
    int64_t tile_rows = max64(shape.group_size / divide_up(length, shape.item_keys), 1);
    int passes = __builtin_ctzll(power_of_two_above(row_tiles));
    void *splits = NULL;
    if (passes > 0) {
        TRY(device_sort_allocate_spare(&job));
        TRY(task_scratch(work_item, job.rows * row_tiles * sizeof(int64_t), &splits));
    }
    TRY(device_sort_launch(&job, "sort_tiles", divide_up(job.rows, tile_rows) * row_tiles,
                           ARGUMENTS(ROWS_ARGUMENTS(&job.input),
                                     ROWS_ARGUMENTS(pass_target(&job, passes)), ARGUMENT(length),
                                     ARGUMENT(job.rule), ARGUMENT(job.rows),
                                     ARGUMENT_AS(cl_int, tile_rows), ARGUMENT(row_tiles))));
    return merge_runs(&job, row_tiles, passes, splits);
}
