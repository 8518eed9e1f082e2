#include "host/opencl/factor/blocks.h"

#include "host/opencl/linalg/matmul.h"

/* Enough items to hide the latency of memory where one group has a whole panel to itself. */
enum { GROUP_SIZE = 256 };

void launcher_init(launcher *self, device *base, const task *work_item) {
    self->device = as_opencl(base);
    self->work_item = work_item;
    self->problem = factor_problem_of(work_item);
    /* A CPU runs a group as a loop between each two barriers, so a large one only adds to them. */
    bool is_cpu = opencl_is_cpu(self->device);
    self->group_size = power_of_two_below(
        min64(is_cpu ? LEAF_SIDE : GROUP_SIZE, (int64_t)self->device->group_limit));
    definitions_init(&self->text);
    define_type(&self->text, "ELEMENT", self->problem.dtype);
    define_type(&self->text, "PART_TYPE", dtype_component(self->problem.dtype));
    define_integer(&self->text, "GROUP_SIZE", self->group_size);
    define_integer(&self->text, "UNROLLS", !is_cpu);
}

kiln_status launcher_run(launcher *self, const char *kernel, int64_t count, int64_t items,
                         int argument_count, const kernel_argument *arguments) {
    if (items == 0) return KILN_OK;
    launch request = {"cl/factor/blocks.cl",
                      kernel,
                      &self->text,
                      {count * divide_up(items, self->group_size)},
                      {self->group_size}};
    return opencl_launch(self->device, &request, argument_count, arguments);
}

kiln_status scratch_block(const launcher *self, kiln_dtype dtype, int64_t rows, int64_t columns,
                          device_block *result) {
    *result = packed_at(NULL, rows, columns);
    return task_scratch(self->work_item, self->problem.count * rows * columns * dtype_size(dtype),
                        &result->memory);
}

kiln_status launch_copy(launcher *self, device_block target, device_block source, int kept) {
    return launcher_run(
        self, "copy", self->problem.count, target.place.rows * target.place.columns,
        ARGUMENTS(BLOCK_ARGUMENTS(target), BLOCK_ARGUMENTS(source), ARGUMENT(kept)));
}

static factor as_factor(device_block side, bool conjugated) {
    return (factor){side.memory, side.place.offset, side.place.row_step, side.place.column_step,
                    conjugated};
}

kiln_status launch_update(launcher *self, device_block left, device_block right, bool conjugates,
                          device_block result) {
    const kiln_dtype dtype = self->problem.dtype;
    if (result.place.rows == 0 || result.place.columns == 0) return KILN_OK;
    product whole = product_update(dtype, result.place.rows, result.place.columns,
                                   left.place.columns, -1, as_factor(left, false),
                                   as_factor(right, conjugates && dtype_parts(dtype) == 2), 1,
                                   as_factor(result, false));
    product_repeat(&whole, self->problem.count, left.place.batch_step, right.place.batch_step,
                   result.place.batch_step);
    return opencl_multiply(self->device, whole);
}

kiln_status launch_swaps(launcher *self, device_block target, device_block swaps, int64_t first) {
    return launcher_run(
        self, "swap_rows", self->problem.count, target.place.columns,
        ARGUMENTS(BLOCK_ARGUMENTS(target), BLOCK_ARGUMENTS(swaps), ARGUMENT(first)));
}

static device_block upside_down(device_block whole) {
    whole.place.offset += (whole.place.rows - 1) * whole.place.row_step;
    whole.place.row_step = -whole.place.row_step;
    return whole;
}

/* An upper triangle read backwards is a lower one. */
static kiln_status solve_leaf(launcher *self, device_triangle by, device_block x) {
    if (by.upper) {
        by.matrix = transpose_of(upside_down(transpose_of(upside_down(by.matrix))));
        x = upside_down(x);
    }
    return launcher_run(self, "solve_leaf", self->problem.count, x.place.columns,
                        ARGUMENTS(BLOCK_ARGUMENTS(x), BLOCK_ARGUMENTS(by.matrix),
                                  ARGUMENT_AS(int, by.unit_diagonal),
                                  ARGUMENT_AS(int, by.conjugated)));
}

static kiln_status solve_rows(launcher *self, device_triangle by, device_block x, int64_t first,
                              int64_t end) {
    by.matrix = part_of(by.matrix, first, end, first, end);
    return launch_solve(self, by, part_of(x, first, end, 0, x.place.columns));
}

kiln_status launch_solve(launcher *self, device_triangle by, device_block x) {
    const int64_t n = x.place.rows, columns = x.place.columns, half = round_up(n / 2, LEAF_SIDE);
    if (n <= LEAF_SIDE) return solve_leaf(self, by, x);
    const int64_t early = by.upper ? n - half : 0, late = by.upper ? 0 : half,
                  end = late + n - half;
    TRY(solve_rows(self, by, x, early, early + half));
    TRY(launch_update(self, part_of(by.matrix, late, end, early, early + half),
                      part_of(x, early, early + half, 0, columns), false,
                      part_of(x, late, end, 0, columns)));
    return solve_rows(self, by, x, late, end);
}
