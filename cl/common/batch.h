/* The batch axes of a matrix product. */
#ifndef CL_COMMON_BATCH_H
#define CL_COMMON_BATCH_H

#include "cl/common/types.h"

#define MAX_BATCH_RANK 6

/* The fastest axis comes first. Steps count elements. */
typedef struct batch_axes {
    i64 rank;
    i64 sizes[MAX_BATCH_RANK], left_steps[MAX_BATCH_RANK], right_steps[MAX_BATCH_RANK];
} batch_axes;

/* Adds the positions of the factors of product number `index`. The loop has a constant length so
 * that a GPU can unroll it and keep the axes out of memory. */
INLINE void batch_locate(const batch_axes *axes, i64 index, i64 *left, i64 *right) {
    for (int axis = 0; axis < MAX_BATCH_RANK; axis++) {
        if (axis >= axes->rank) continue;
        i64 rest = axis + 1 < axes->rank ? index / axes->sizes[axis] : 0;
        *left += (index - rest * axes->sizes[axis]) * axes->left_steps[axis];
        *right += (index - rest * axes->sizes[axis]) * axes->right_steps[axis];
        index = rest;
    }
}

#endif
