/* Copies a batch of matrices whose source is contiguous along rows and whose target is contiguous
 * along columns. A group reads a SIDE x SIDE tile into local memory with neighbouring items on
 * neighbouring rows, and writes it with them on neighbouring columns, so both sides coalesce. One
 * spare column puts the elements of a tile's column in different banks. The GROUP_SIZE items take
 * several elements each. Elements of type T are only moved. */
#include "cl/common/types.h"

typedef struct {
    i64 size, source, target; /* the last two are strides */
} axis;

typedef struct {
    i64 source_offset, target_offset, batch_rank;
    axis rows, columns, batches[BATCH_AXES];
} transposition;

__kernel void transpose(__global const T *source, __global T *target, transposition plan) {
    __local T tile[SIDE][SIDE + 1];
    /* Launches have under 2^31 groups, and GPUs divide 32-bit numbers far faster. */
    u32 group = (u32)get_group_id(0);
    u32 across = (u32)((plan.columns.size + SIDE - 1) / SIDE),
        down = (u32)((plan.rows.size + SIDE - 1) / SIDE);
    i64 first_column = (i64)(group % across) * SIDE,
        first_row = (i64)(group / across % down) * SIDE;
    source +=
        plan.source_offset + first_row * plan.rows.source + first_column * plan.columns.source;
    target +=
        plan.target_offset + first_row * plan.rows.target + first_column * plan.columns.target;
    group = group / across / down;
#pragma unroll
    for (int i = 0; i < BATCH_AXES; i++) {
        if (i >= plan.batch_rank) continue;
        u32 size = (u32)plan.batches[i].size;
        source += group % size * plan.batches[i].source;
        target += group % size * plan.batches[i].target;
        group /= size;
    }
    int rows = (int)min(plan.rows.size - first_row, (i64)SIDE);
    int columns = (int)min(plan.columns.size - first_column, (i64)SIDE);
    int item = (int)get_local_id(0);
    for (int step = 0; step < SIDE * SIDE; step += GROUP_SIZE) {
        int row = (step + item) % SIDE, column = (step + item) / SIDE;
        if (row < rows && column < columns)
            tile[column][row] = source[row * plan.rows.source + column * plan.columns.source];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 0; step < SIDE * SIDE; step += GROUP_SIZE) {
        int column = (step + item) % SIDE, row = (step + item) / SIDE;
        if (row < rows && column < columns)
            target[row * plan.rows.target + column * plan.columns.target] = tile[column][row];
    }
}
