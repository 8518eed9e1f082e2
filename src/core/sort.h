/* The sorting tasks, and the others on segments. Keys are inputs[0], and are rows x length. Outputs
 * are packed, and so are inputs unless a kind says otherwise. Places and counts are i64. */
#ifndef SRC_CORE_SORT_H
#define SRC_CORE_SORT_H

#include "cl/common/sort_segments.h"
#include "src/core/device.h"

/* outputs[0] has the sorted rows. Input rows lie at any stride. */
extern const task_kind sort_task;

/* Stable. outputs[0] has inputs[1] in the keys' order or, if there is none, the keys' places in
 * their rows. outputs[1], if there is one, has the sorted keys. */
extern const task_kind pair_sort_task;

/* As those, of the segments of one row. The last input is the offsets, as i32 or i64. */
extern const task_kind segmented_sort_task, segmented_pair_sort_task;

/* The first k of what a pair_sort_task gives: places and keys, each rows x k. */
extern const task_kind top_k_task;

/* For each row, the sorted keys just below and just above the quantile, and as an i64 how far
 * between them it lies, out of QUANTILE_ONE. Rows lie at any stride. */
extern const task_kind quantile_task;

/* Runs are of equal keys in one sorted row. Element i of outputs[0] counts those that start in the
 * first i + 1 chunks of RUN_CHUNK keys. */
extern const task_kind count_runs_task;

/* inputs[1] is from a count_runs_task. Gives each run's key, and then its start, with the row's
 * length after the last. If inputs[2] has the keys' places before they were sorted, outputs[2] has
 * each run's first place, and outputs[3], if there is one, each place's run. */
extern const task_kind list_runs_task;

/* Reduces the segments of one row, with offsets as above. The output has the accumulator's type. */
extern const task_kind segmented_fold_task;

enum { RUN_CHUNK = 4096 };

typedef struct sort_parameters {
    bool descending;
    /* Of a quantile. */
    bool skips_nan;
    uint64_t fraction; /* out of QUANTILE_ONE */
    /* Of a fold. */
    op_id combine;
    bool is_empty; /* the row's one element only stands in for none */
} sort_parameters;

static inline const sort_parameters *sort_of(const task *self) { return self->parameters; }

work sort_work(int64_t rows, int64_t length, kiln_dtype dtype);

/* The task's offsets, or NULL if its segments are its rows. */
const operand *offsets_of(const task *self);
segment_list segments_of(const task *self);

/* The values that move with the keys, or NULL. */
const operand *values_of(const task *self);

/* Two blocks of host memory that scratch is cut from. */
typedef struct arena {
    char *next[2];
    size_t bytes_left[2];
} arena;

/* Does a sort_task, by the device's best method, as a step of `parent`. Its scratch comes from
 * `memory` or, if that is NULL, from the parent. */
kiln_status sort_as_step(device *target, const task *parent, const operand *keys,
                         const operand *sorted, bool descending, const arena *memory);

#endif
