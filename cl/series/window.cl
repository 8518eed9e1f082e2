/* Folds of short sliding windows. A group loads a stretch of a row into local memory, with BEFORE
 * applied, and each item then goes through the windows of RUN results in order. */
#include "cl/common/scalar.h"

#define STRETCH (GROUP_SIZE * RUN)

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
windows(__global const T *input, i64 offset, i64 row_stride, __global T *output, i64 length,
        int window) {
    __local T values[STRETCH + LONGEST_WINDOW];
    int item = (int)get_local_id(0);
    i64 stretches = (length + STRETCH - 1) / STRETCH, row = (i64)get_group_id(0) / stretches;
    i64 first = ((i64)get_group_id(0) - row * stretches) * STRETCH;
    int count = (int)min((i64)STRETCH, length - first);
    for (int i = item; i < count + window - 1; i += GROUP_SIZE)
        values[i] = BEFORE(input[offset + row * row_stride + first + i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = item; i < count; i += GROUP_SIZE) {
        T total = values[i];
        for (int k = 1; k < window; k++) total = COMBINE(total, values[i + k]);
        output[row * length + first + i] = total;
    }
}
