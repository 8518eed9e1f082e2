#include "src/core/product.h"

#include <string.h>

const task_kind matmul_task = {.name = "matmul", .takes_any_data = true},
                cross_task = {.name = "cross"};

/* An axis of size 1 may have any stride, so it gets the one that BLAS accepts. */
static void settle_steps(factor *side, int64_t rows, int64_t columns) {
    if (columns == 1) side->column_step = 1;
    if (rows == 1) side->row_step = side->column_step == 1 ? columns : 1;
}

static factor factor_of_operand(const operand *array, bool conjugated) {
    const layout *view = &array->layout;
    factor side = {.memory = array->memory,
                   .offset = view->offset,
                   .row_step = view->strides[view->rank - 2],
                   .column_step = view->strides[view->rank - 1],
                   .conjugated = conjugated};
    settle_steps(&side, view->shape[view->rank - 2], view->shape[view->rank - 1]);
    return side;
}

/* Adds an axis that is slower than those so far. */
static void add_batch_axis(product *self, int64_t size, int64_t left_step, int64_t right_step) {
    batch_axes *axes = &self->batch;
    int64_t last = axes->rank - 1;
    self->count *= size;
    if (last >= 0 && left_step == axes->left_steps[last] * axes->sizes[last] &&
        right_step == axes->right_steps[last] * axes->sizes[last]) {
        axes->sizes[last] *= size;
        return;
    }
    axes->sizes[axes->rank] = size;
    axes->left_steps[axes->rank] = left_step;
    axes->right_steps[axes->rank++] = right_step;
}

/* Takes a batch axis as more rows, if the left matrices and the addends along it lie evenly. */
static bool stack_rows(product *self, int64_t size, int64_t left_step) {
    int64_t pitch = self->rows == 1 ? left_step : self->left.row_step;
    int64_t addend_pitch = self->rows == 1 ? self->addend_step : self->addend.row_step;
    if (factor_is_transposed(&self->left) || left_step != self->rows * pitch ||
        pitch < self->depth || pitch > INT32_MAX || self->addend_step != self->rows * addend_pitch)
        return false;
    self->left.row_step = pitch;
    self->addend.row_step = addend_pitch;
    self->rows *= size;
    self->result_step *= size;
    self->addend_step *= size;
    return true;
}

product product_of_task(const task *work_item) {
    const matmul_parameters *given = work_item->parameters;
    const layout *left = &work_item->inputs[0].layout, *right = &work_item->inputs[1].layout;
    int batch_rank = left->rank - 2;
    product self;
    self.dtype = work_item->outputs[0].dtype;
    self.rows = left->shape[batch_rank];
    self.columns = right->shape[batch_rank + 1];
    self.depth = right->shape[batch_rank];
    self.count = 1;
    self.batch = (batch_axes){0};
    self.left = factor_of_operand(&work_item->inputs[0], given->conjugates[0]);
    self.right = factor_of_operand(&work_item->inputs[1], given->conjugates[1]);
    self.addend = self.result = factor_of_operand(&work_item->outputs[0], false);
    self.addend_step = self.result_step = self.rows * self.columns;
    self.alpha = given->alpha;
    self.beta = given->beta;
    self.may_cut_depth = true;
    if (self.beta != 0) {
        self.addend = factor_of_operand(&work_item->inputs[2], false);
        self.addend_step = work_item->inputs[2].layout.strides[0];
    }
    for (int axis = batch_rank - 1; axis >= 0; axis--) {
        int64_t size = left->shape[axis];
        bool shares_right = self.count == 1 && right->strides[axis] == 0;
        if (size > 1 && !(shares_right && stack_rows(&self, size, left->strides[axis])))
            add_batch_axis(&self, size, left->strides[axis], right->strides[axis]);
    }
    if (self.count == 1) add_batch_axis(&self, 1, 0, 0);
    return self;
}

product product_update(kiln_dtype dtype, int64_t rows, int64_t columns, int64_t depth, double alpha,
                       factor left, factor right, double beta, factor result) {
    settle_steps(&left, rows, depth);
    settle_steps(&right, depth, columns);
    settle_steps(&result, rows, columns);
    product self = {
        dtype, rows,   columns, depth,          1,           {.rank = 1, .sizes = {1}}, left,
        right, result, result,  .alpha = alpha, .beta = beta};
    if (factor_is_transposed(&result)) product_transpose(&self);
    return self;
}

void product_repeat(product *self, int64_t count, int64_t left_step, int64_t right_step,
                    int64_t result_step) {
    self->count = count;
    self->batch = (batch_axes){1, {count}, {left_step}, {right_step}};
    self->result_step = self->addend_step = result_step;
}

static factor transposed(factor side, int64_t rows, int64_t columns) {
    int64_t row_step = side.row_step;
    side.row_step = side.column_step;
    side.column_step = row_step;
    settle_steps(&side, columns, rows);
    return side;
}

void product_transpose(product *self) {
    product old = *self;
    self->rows = old.columns;
    self->columns = old.rows;
    self->left = transposed(old.right, old.depth, old.columns);
    self->right = transposed(old.left, old.rows, old.depth);
    self->result = transposed(old.result, old.rows, old.columns);
    self->addend = transposed(old.addend, old.rows, old.columns);
    memcpy(self->batch.left_steps, old.batch.right_steps, sizeof old.batch.left_steps);
    memcpy(self->batch.right_steps, old.batch.left_steps, sizeof old.batch.left_steps);
}

static cross_operand cross_operand_of(const operand *array) {
    const int64_t parts = dtype_parts(array->dtype), *steps = array->layout.strides;
    return (cross_operand){array->layout.offset * parts, steps[0] * parts, steps[1] * parts,
                           steps[2] * parts};
}

cross_grid cross_grid_of_task(const task *work_item) {
    const int64_t *shape = work_item->outputs[0].layout.shape;
    return (cross_grid){shape[0], shape[2], cross_operand_of(&work_item->inputs[0]),
                        cross_operand_of(&work_item->inputs[1]),
                        cross_operand_of(&work_item->outputs[0])};
}
