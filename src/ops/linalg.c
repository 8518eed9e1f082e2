/* Linear algebra. */
#include "src/core/product.h"
#include "src/graph/call.h"
#include <kiln/linalg.h>

/* Gives axes of size 1 the strides that BLAS expects, and says whether BLAS can address the matrix
 * with `fast` as its contiguous axis. */
static bool fit_to_blas(layout *view, int fast, int slow) {
    int64_t step = view->shape[fast] > 1 ? view->strides[fast] : 1;
    int64_t pitch = view->shape[slow] > 1 ? view->strides[slow] : view->shape[fast];
    if (step != 1 || pitch < view->shape[fast] || pitch > INT32_MAX) return false;
    view->strides[fast] = step;
    view->strides[slow] = pitch;
    return true;
}

static kiln_status prepare_matrix(call *self, array_view *matrix, kiln_dtype dtype,
                                  const layout *batch) {
    layout *view = &matrix->layout;
    int rows = view->rank - 2, columns = rows + 1;
    if (view_type(matrix) != dtype ||
        !(fit_to_blas(view, columns, rows) || fit_to_blas(view, rows, columns)))
        TRY(call_cast(self, matrix, dtype));
    layout shape = *batch;
    shape.shape[batch->rank] = view->shape[rows];
    shape.shape[batch->rank + 1] = view->shape[columns];
    TRY(shape_check(batch->rank + 2, shape.shape));
    layout_broadcast(view, batch->rank + 2, shape.shape);
    return KILN_OK;
}

/* A device's item makes about 16 elements of the result, over about 256 steps of the depth when
 * the result alone would not keep it busy. */
static work matmul_work(const array_view *operands, const layout *result, kiln_dtype dtype) {
    const layout *left = &operands[0].layout;
    double outputs = (double)layout_count(result);
    double elements =
        outputs + (double)layout_count(left) + (double)layout_count(&operands[1].layout);
    int64_t depth = left->shape[left->rank - 1];
    return (work){.bytes = elements * (double)dtype_size(dtype),
                  .operations = outputs * (double)depth,
                  .parallelism = outputs / 16 * (double)divide_up(depth, 256),
                  .launches = 1,
                  .fp64 = dtype == KILN_F64};
}

/* The result's shape for operands of rank 2 or more. */
static bool product_shape(const layout *left, const layout *right, layout *result) {
    layout right_batch = *right;
    *result = *left;
    result->rank -= 2;
    right_batch.rank -= 2;
    if (left->shape[left->rank - 1] != right->shape[right->rank - 2] ||
        !layout_join_shape(result, &right_batch))
        return false;
    result->shape[result->rank++] = left->shape[left->rank - 2];
    result->shape[result->rank++] = right->shape[right->rank - 1];
    return true;
}

static kiln_status multiply(call *self, array_view *operands, kiln_dtype dtype,
                            const layout *shape) {
    TRY(shape_check(shape->rank, shape->shape));
    int64_t depth = operands[0].layout.shape[operands[0].layout.rank - 1];
    if (depth == 0 || layout_count(shape) == 0) return call_fill(self, 0, dtype, shape, operands);
    if (max64(depth, max64(shape->shape[shape->rank - 2], shape->shape[shape->rank - 1])) >
        INT32_MAX)
        return FAIL(KILN_ERROR_SIZE, "a matrix side is over the limit of 2^31 - 1");
    layout batch = *shape;
    batch.rank -= 2;
    for (int i = 0; i < 2; i++) TRY(prepare_matrix(self, &operands[i], dtype, &batch));
    task_request request = {&matmul_task, matmul_work(operands, shape, dtype), .operand_count = 2,
                            .operands = operands, .results = {{dtype, shape}}};
    return call_task(self, &request, operands);
}

static kiln_status build_matmul(call *self, array_view *operands) {
    kiln_dtype a = view_type(&operands[0]), b = view_type(&operands[1]);
    kiln_dtype dtype =
        dtype_is(a, TYPES_FLOAT) || dtype_is(b, TYPES_FLOAT) ? dtype_promote(a, b) : a;
    if ((dtype != KILN_F32 && dtype != KILN_F64) || dtype_is(a, TYPES_KEY) ||
        dtype_is(b, TYPES_KEY))
        return FAIL(KILN_ERROR_TYPE, "needs f32 or f64, not %s and %s", dtype_name(a),
                    dtype_name(b));
    layout left = operands[0].layout, right = operands[1].layout, shape;
    if (left.rank == 1) layout_insert_axis(&operands[0].layout, 0);
    if (right.rank == 1) layout_insert_axis(&operands[1].layout, 1);
    if (left.rank == 0 || right.rank == 0 ||
        !product_shape(&operands[0].layout, &operands[1].layout, &shape))
        return FAIL(KILN_ERROR_SHAPE, "cannot multiply shapes %s and %s", SHAPE_TEXT(&left),
                    SHAPE_TEXT(&right));
    TRY(multiply(self, operands, dtype, &shape));
    if (left.rank == 1) layout_remove_axis(&operands[0].layout, shape.rank - 2);
    if (right.rank == 1) operands[0].layout.rank--;
    return KILN_OK;
}

kiln_array kiln_matmul(kiln_scope *scope, kiln_array left, kiln_array right) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, "matmul", 2, (kiln_array[]){left, right}, operands))
        return NO_ARRAY;
    return call_end(&self, build_matmul(&self, operands), operands);
}
