#include "src/core/factor.h"

#define SINGULAR "singular matrix at batch index"

const task_kind cholesky_task = {"cholesky",
                                 .fault = "matrix not positive definite at batch index"};
const task_kind solve_task = {"solve", .fault = SINGULAR};
const task_kind inv_task = {"inv", .fault = SINGULAR};
const task_kind lu_solve_task = {"lu_solve", .fault = "pivot out of range or " SINGULAR};
const task_kind triangular_solve_task = {"triangular_solve", .fault = SINGULAR};
const task_kind lu_factor_task = {.name = "lu_factor"};
const task_kind lu_task = {.name = "lu"};
const task_kind det_task = {.name = "det"};
const task_kind qr_task = {"qr", .host_step = true};
const task_kind eigh_task = {"eigh", .host_step = true};
const task_kind eig_task = {"eig", .host_step = true};
const task_kind svd_task = {"svd", .host_step = true};
const task_kind lstsq_task = {"lstsq", .host_step = true};

static matrices matrices_of(const operand *array) {
    const layout *view = &array->layout;
    return (matrices){array->memory, view->offset, view->strides[0],
                      view->rank > 1 ? view->strides[1] : 0, view->rank > 2 ? view->strides[2] : 0};
}

factor_problem factor_problem_of(const task *work_item) {
    const operand *inputs = work_item->inputs, *output = work_item->outputs;
    factor_problem self = {.kind = work_item->kind,
                           .dtype = inputs[0].dtype,
                           .count = inputs[0].layout.shape[0],
                           .rows = inputs[0].layout.shape[1],
                           .columns = inputs[0].layout.shape[2],
                           .options = *(const factor_parameters *)work_item->parameters,
                           .a = matrices_of(&inputs[0]),
                           .fault = work_item->fault};
    if (self.kind == &inv_task || self.kind == &lstsq_task) self.right_columns = self.rows;
    if (work_item->input_count > 1) {
        self.b = matrices_of(&inputs[1]);
        self.right_columns = inputs[1].layout.shape[2];
    }
    if (work_item->input_count > 2) self.swaps = matrices_of(&inputs[2]);
    for (int result = 0; result < MAX_FACTOR_RESULTS; result++)
        if (factor_wants(&self, result)) self.results[result] = matrices_of(output++);
    return self;
}

fitness offer_unless_small(const device *base, const task *work_item) {
    (void)base;
    const int64_t *shape = work_item->inputs[0].layout.shape;
    return matrix_is_small(shape[1], shape[2]) ? ABLE : PREFERRED;
}
