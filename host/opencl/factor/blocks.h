/* Launches on parts of a batch of matrices, from which the blocked factorisations are made. */
#ifndef HOST_OPENCL_FACTOR_BLOCKS_H
#define HOST_OPENCL_FACTOR_BLOCKS_H

#include "cl/factor/block.h"
#include "host/opencl/launch.h"
#include "src/core/factor.h"

typedef struct device_block {
    void *memory;
    block_place place;
} device_block;

/* Stands for a block's two kernel arguments. */
#define BLOCK_ARGUMENTS(block) ARGUMENT((block).memory), ARGUMENT((block).place)

typedef struct launcher {
    opencl_device *device;
    const task *work_item;
    factor_problem problem;
    int64_t group_size;
    definitions text;
} launcher;

void launcher_init(launcher *self, device *base, const task *work_item);

/* A kernel of cl/factor/blocks.cl, with at least so many items for each of `count` matrices. */
kiln_status launcher_run(launcher *self, const char *kernel, int64_t count, int64_t items,
                         int argument_count, const kernel_argument *arguments);

static inline device_block operand_block(const matrices *all, int64_t rows, int64_t columns) {
    return (device_block){
        all->memory,
        {all->offset, all->batch_step, all->row_step, all->column_step, rows, columns}};
}

static inline device_block packed_at(void *memory, int64_t rows, int64_t columns) {
    return (device_block){memory, {0, rows * columns, columns, 1, rows, columns}};
}

/* Packed, for the whole batch. */
kiln_status scratch_block(const launcher *self, kiln_dtype dtype, int64_t rows, int64_t columns,
                          device_block *result);

static inline device_block part_of(device_block whole, int64_t top, int64_t bottom, int64_t left,
                                   int64_t right) {
    whole.place.offset += top * whole.place.row_step + left * whole.place.column_step;
    whole.place.rows = bottom - top;
    whole.place.columns = right - left;
    return whole;
}

static inline device_block transpose_of(device_block whole) {
    block_place old = whole.place;
    return (device_block){
        whole.memory,
        {old.offset, old.batch_step, old.column_step, old.row_step, old.columns, old.rows}};
}

/* `kept` has the KEEP bits. */
kiln_status launch_copy(launcher *self, device_block target, device_block source, int kept);

/* result -= left right, or left conj(right). The result is row-major. */
kiln_status launch_update(launcher *self, device_block left, device_block right, bool conjugates,
                          device_block result);

/* Applies the swaps, a column of i32, from number `first` on. */
kiln_status launch_swaps(launcher *self, device_block target, device_block swaps, int64_t first);

typedef struct device_triangle {
    device_block matrix;
    bool upper, unit_diagonal, conjugated;
} device_triangle;

/* Replaces x with the triangle's inverse times it. A triangle that is conjugated, or one whose x is
 * not row-major, is no larger than a leaf. */
kiln_status launch_solve(launcher *self, device_triangle by, device_block x);

#endif
