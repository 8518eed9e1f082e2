/* The tasks that move data by index, by mask and by count. */
#ifndef SRC_CORE_INDEXING_H
#define SRC_CORE_INDEXING_H

#include "cl/common/picks.h"
#include "src/core/task.h"

/* In both, inputs[0] is a packed array of i32 or i64 indices, broadcast to the shape of the dense
 * array, which has any strides. A gather reads the indexed array inputs[1] and writes the dense
 * outputs[0]. A scatter reads the dense inputs[1] and modifies the indexed outputs[0]. */
extern const task_kind gather_task, scatter_task;

typedef struct pick_parameters {
    /* Of the indexed array, along each dense axis. In a scatter, elements that differ along an axis
     * whose stride is not 0 never have the same target. */
    int64_t strides[KILN_MAX_RANK];
    int64_t step, limit; /* indices run from -limit to limit - 1 */
    bool adds;
    bool distinct; /* no two elements have the same target */
} pick_parameters;

/* A gather or a scatter, with its axes merged. */
typedef struct picking {
    pick_space space;
    pick_place origin;
    const operand *array, *indices, *dense;
    bool writes, adds, distinct;
} picking;

picking picking_of(const task *self);

/* The type whose sum, in cl/common/picks.h, is that of `dtype`. */
kiln_dtype accumulated_type(kiln_dtype dtype);

/* From packed count x k coordinates to `count` positions, by a coordinate_rule. Each is i32 or i64.
 */
extern const task_kind locate_task;

/* inputs[0] is a packed vector of counts, i64 or bool. outputs[0] gets the total before each block
 * of TALLY_BLOCK, and then the whole total. */
extern const task_kind tally_task;

/* From counts and their tally to element i of the packed vector inputs[2], counts[i] times, for
 * each i. Without inputs[2], the element is i itself: the output has a row for each
 * axis of a position_shape, with i's coordinate along it. */
extern const task_kind expand_task;

#endif
