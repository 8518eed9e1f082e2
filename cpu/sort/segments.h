/* Shares segments among workers by their length. Short ones are taken a stage at a time, and
 * middling ones singly, by the worker whose part of the keys they start in. The longest wait until
 * all workers can take each together. */
#ifndef CPU_SORT_SEGMENTS_H
#define CPU_SORT_SEGMENTS_H

#include "cpu/sort/sorter.h"

/* Keys [first, first + count), which are one segment or a stage of them. */
typedef struct stretch {
    int64_t first, count;
    const span *spans; /* of a stage */
    int64_t span_count;
    int64_t room; /* of a segment: where its part of the scratch starts, in keys */
} stretch;

typedef struct segment_walk segment_walk;
struct segment_walk {
    device *owner;
    const task *task;
    const void *offsets;
    segment_list list;
    int workers;
    int64_t stage_keys, shared_from;
    char *extra; /* for sort_together */
    int64_t extra_bytes;

    void (*sort_stage)(const segment_walk *self, const stretch *keys);
    void (*sort_alone)(const segment_walk *self, const stretch *keys);
    kiln_status (*sort_shared)(const segment_walk *self, const stretch *keys);
};

/* Reports the first bad offset, if there is one, and then returns false. */
bool offsets_are_valid(const device *cpu, const task *work_item);

/* Sets all but the functions. Workers sort keys of `key_bytes`. */
kiln_status segment_walk_init(segment_walk *self, device *cpu, const task *work_item,
                              int64_t key_bytes, int64_t stage_keys);

/* How many keys the rooms of the segments reach to. It does not depend on the offsets. */
int64_t segment_walk_room(const segment_walk *self);

kiln_status segment_walk_run(const segment_walk *self);

/* Copies the elements that lie outside every segment. */
void copy_outside(const segment_walk *self, const operand *source, const operand *target);

/* Sorts with all workers. The target may be the source, if that has more than two bytes to a key.
 */
kiln_status sort_together(const segment_walk *self, const operand *source, const operand *target,
                          bool descending, void *spare);

/* One row in host memory. */
static inline operand host_row(const void *data, kiln_dtype dtype, int64_t count) {
    return (operand){(void *)data, dtype, {2, 0, {1, count}, {count, 1}}};
}

#endif
