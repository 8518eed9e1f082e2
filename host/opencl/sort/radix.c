/* Launches cl/sort/radix.cl: up to three times for each byte of the key. */
#include "host/opencl/sort/sorter.h"

enum {
    DIGITS = 256,
    CHUNK_COUNT_BYTES = DIGITS * sizeof(cl_uint),
    SMALLEST_CHUNK_BYTES = 12 * CHUNK_COUNT_BYTES, /* keeps the counts under a tenth of the keys */
    GROUPS_PER_UNIT = 8,                           /* enough to hide memory latency */
    ITEM_COUNTER_BYTES = 11 * sizeof(cl_uint),     /* COUNTER_WORDS and a share of SCAN_ROOM */
    CPU_TILE_KEYS = 256,
    SMALLEST_BATCH_BYTES = 32,
    LARGEST_BATCH_BYTES = 128
};

/* As in cl/sort/radix.cl. */
typedef struct chunking {
    int64_t length, chunk_length, row_chunks;
} chunking;

/* On a GPU this is from counting passes over memory, not from timing: a byte of the key costs about
 * as much as two or three of the merge sort's doublings, which start from some 4096 keys. */
static int64_t shortest_preferred_row(const opencl_device *target, int64_t key_bytes) {
    if (key_bytes == 1) return suits_lone_items(target) ? CHUNK_COUNT_BYTES : 4 * CHUNK_COUNT_BYTES;
    if (suits_lone_items(target)) return SMALLEST_CHUNK_BYTES / key_bytes;
    return key_bytes == 2 ? 1 << 16 : key_bytes == 4 ? 1 << 21 : INT64_MAX;
}

fitness offer_radix_sort(const device *self, const task *work_item) {
    int64_t length = work_item->inputs[0].layout.shape[1];
    if (length > INT32_MAX) return DECLINES;
    return length >= shortest_preferred_row(as_opencl(self), dtype_size(work_item->inputs[0].dtype))
               ? PREFERRED
               : ABLE;
}

static tile_shape radix_tile(const opencl_device *target, int64_t key_bytes) {
    if (suits_lone_items(target)) return (tile_shape){1, CPU_TILE_KEYS};
    return fit_tile(target, key_bytes,
                    min64(target->tuned[TUNED_radix_item_keys], 64 / key_bytes - 1),
                    ITEM_COUNTER_BYTES);
}

static chunking plan_chunks(const device_sort *self) {
    int64_t wanted =
        divide_up((int64_t)GROUPS_PER_UNIT * self->target->base.compute_units, self->rows);
    int64_t chunks = clamp64(self->length * self->key_bytes / SMALLEST_CHUNK_BYTES, 1, wanted);
    int64_t chunk_length = round_up(divide_up(self->length, chunks), tile_keys(self->shape));
    return (chunking){self->length, chunk_length, divide_up(self->length, chunk_length)};
}

static kiln_status count_byte(const device_sort *self, const device_rows *source, chunking plan,
                              void *counts, cl_uint byte) {
    TRY(device_sort_launch(self, "count_digits", self->rows * plan.row_chunks,
                           ARGUMENTS(ROWS_ARGUMENTS(source), ARGUMENT(plan), ARGUMENT(self->rule),
                                     ARGUMENT(counts), ARGUMENT(byte))));
    if (plan.row_chunks == 1) return KILN_OK;
    return device_sort_launch(self, "scan_counts", self->rows * DIGITS,
                              ARGUMENTS(ARGUMENT(counts), ARGUMENT(plan)));
}

static kiln_status sort_bytes(const device_sort *self, chunking plan, void *counts) {
    TRY(count_byte(self, &self->input, plan, counts, 0));
    return device_sort_launch(self, "expand_counts", self->rows * plan.row_chunks,
                              ARGUMENTS(ROWS_ARGUMENTS(&self->output), ARGUMENT(plan),
                                        ARGUMENT(self->rule), ARGUMENT(counts)));
}

static kiln_status sort_wide_keys(device_sort *self, chunking plan, void *counts) {
    TRY(device_sort_allocate_spare(self));
    const device_rows *source = &self->input;
    for (cl_uint byte = 0; byte < self->key_bytes; byte++) {
        const device_rows *target = pass_target(self, (int)(self->key_bytes - 1 - byte));
        TRY(count_byte(self, source, plan, counts, byte));
        TRY(device_sort_launch(self, "scatter_digits", self->rows * plan.row_chunks,
                               ARGUMENTS(ROWS_ARGUMENTS(source), ROWS_ARGUMENTS(target),
                                         ARGUMENT(plan), ARGUMENT(self->rule), ARGUMENT(counts),
                                         ARGUMENT(byte))));
        source = target;
    }
    return KILN_OK;
}

kiln_status run_radix_sort(device *self, const task *work_item) {
    const opencl_device *target = as_opencl(self);
    device_sort job;
    device_sort_init(&job, self, work_item, "cl/sort/radix.cl",
                     radix_tile(target, dtype_size(work_item->inputs[0].dtype)));
    int64_t batch_bytes = (int64_t)target->local_memory_bytes / 4 / DIGITS;
    define_integer(
        &job.definitions, "BATCH_BYTES",
        power_of_two_below(clamp64(batch_bytes, SMALLEST_BATCH_BYTES, LARGEST_BATCH_BYTES)));
    chunking plan = plan_chunks(&job);
    void *counts;
    TRY(task_scratch(work_item, job.rows * plan.row_chunks * CHUNK_COUNT_BYTES, &counts));
    return job.key_bytes == 1 ? sort_bytes(&job, plan, counts) : sort_wide_keys(&job, plan, counts);
}
