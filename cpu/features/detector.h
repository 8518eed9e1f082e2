/* What FAST and ORB share on the CPU: dividing a batch among threads, and finding a level's best
 * corners. */
#ifndef CPU_FEATURES_DETECTOR_H
#define CPU_FEATURES_DETECTOR_H

#include "cpu/features/methods.h"
#include "cpu/kernels/features/kernels.h"
#include "cpu/kernels/sort/kernels.h"
#include "cpu/parallel.h"

enum { BAND_ROWS = 16 }; /* the fewest that a worker takes: suppression scores two more */

/* The work on one image, with the threads and scratch that it has to itself. */
typedef struct detector {
    const cpu_device *cpu;
    const task *task;
    const pyramid *pyramid;
    const key_kernels *sorting;
    int64_t image;
    int workers;
    i64 *keys, *spare;    /* a list for each level, and room to sort one */
    char *own;            /* the caller's scratch */
    char *worker_scratch; /* for each worker, worker_bytes that begin with a row's worth */
    int64_t worker_bytes;
} detector;

/* Calls `body` for each image of the task. */
kiln_status detect_each(device *target, const task *work_item, const pyramid *plan,
                        int64_t own_bytes, void (*body)(const detector *self));

/* How many of the image's workers some work repays. */
int detector_workers(const detector *self, int64_t operations);

/* The scratch that find_corners needs. */
typedef struct corner_room {
    int64_t worker_bytes, keys, spare_keys;
} corner_room;

corner_room corner_room_of(const pyramid *plan, int workers);

/* Sorts the `wanted` best keys to the front. */
void sort_best(const detector *self, i64 *keys, int64_t count, int64_t wanted);

/* Puts the keys of up to level->kept best corners in `keys`, sorted, and returns their number.
 * `keys` is self->keys, after what the earlier levels have kept. */
int64_t find_corners(const detector *self, const search_level *level, const void *pixels,
                     i64 *keys);

/* Where the image's part of an output starts. */
static inline void *detector_output(const detector *self, int index) {
    const operand *output = &self->task->outputs[index];
    return (char *)operand_address(output) +
           self->image * output->layout.strides[0] * dtype_size(output->dtype);
}

/* Of the first two outputs. */
void clear_rows(const detector *self, int64_t begin, int64_t end);

#endif
