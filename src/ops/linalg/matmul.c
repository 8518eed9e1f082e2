/* matmul and matmul_add. */
#include "src/ops/linalg/matmul.h"

#include "src/core/product.h"
#include <inttypes.h>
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

/* Replaces a pending conjugate with its source, if strides can address it there. Returns whether
 * the kernel must now conjugate. */
static bool take_conjugation(array_view *matrix) {
    const node *pending = matrix->node;
    if (pending->op != OP_conj || !node_is_pending(pending)) return false;
    const array_view *source = &pending->operands[0];
    if (view_type(source) != pending->dtype || source->node->op == OP_constant ||
        !layout_compose(&matrix->layout, &source->layout))
        return false;
    matrix->node = source->node;
    return dtype_is(pending->dtype, TYPES_COMPLEX);
}

static kiln_status prepare_matrix(call *self, array_view *matrix, kiln_dtype dtype,
                                  const layout *batch) {
    layout *view = &matrix->layout;
    int rows = view->rank - 2, columns = rows + 1;
    if (view_type(matrix) != dtype ||
        !(fit_to_blas(view, columns, rows) || fit_to_blas(view, rows, columns)))
        TRY(call_cast(self, matrix, dtype));
    if (batch->rank == 0) return KILN_OK;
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
                  .operations = outputs * (double)(depth * dtype_parts(dtype) * dtype_parts(dtype)),
                  .parallelism = outputs / 16 * (double)divide_up(depth, 256),
                  .launches = 1,
                  .fp64 = dtype_needs_fp64(dtype)};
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

/* Narrow integers wrap to the same low bits in 32. A sum of ones in f32 never returns to zero. */
kiln_dtype product_working_type(kiln_dtype dtype) {
    if (dtype_size(dtype) >= 4) return dtype;
    return dtype_is(dtype, TYPES_INTEGER) ? KILN_I32 : KILN_F32;
}

/* It has the result's shape, and becomes count x m x n with contiguous rows. */
static kiln_status prepare_addend(call *self, array_view *addend, kiln_dtype dtype,
                                  const layout *shape) {
    int64_t rows = shape->shape[shape->rank - 2], columns = shape->shape[shape->rank - 1];
    int64_t sizes[] = {layout_count(shape) / (rows * columns), rows, columns};
    TRY(call_reshape(self, addend, 3, sizes));
    return call_require(self, addend, dtype, 2);
}

static kiln_status multiply(call *self, array_view *operands, kiln_dtype dtype, const layout *shape,
                            matmul_parameters scales) {
    TRY(shape_check(shape->rank, shape->shape));
    int64_t depth = operands[0].layout.shape[operands[0].layout.rank - 1];
    if (layout_count(shape) == 0) return call_fill(self, 0, dtype, shape, operands);
    if (max64(depth, max64(shape->shape[shape->rank - 2], shape->shape[shape->rank - 1])) >
        INT32_MAX)
        return FAIL(KILN_ERROR_SIZE, "a matrix side is over the limit of 2^31 - 1");
    layout batch = *shape;
    batch.rank -= 2;
    for (int i = 0; i < 2; i++) {
        if (depth == 0) { /* an empty sum is one term of 0 */
            operands[i].layout.shape[operands[i].layout.rank - 1 - i] = 1;
            TRY(call_fill(self, 0, dtype, &operands[i].layout, &operands[i]));
        }
        scales.conjugates[i] = take_conjugation(&operands[i]);
        TRY(prepare_matrix(self, &operands[i], dtype, &batch));
    }
    if (scales.beta != 0) TRY(prepare_addend(self, &operands[2], dtype, shape));
    task_request request = {&matmul_task,
                            matmul_work(operands, shape, dtype),
                            TASK_PARAMETERS(scales),
                            .operand_count = 2 + (scales.beta != 0),
                            .operands = operands,
                            .results = {{dtype, shape}}};
    return call_task(self, &request, operands);
}

kiln_status product_type(int count, const array_view *const *operands, kiln_dtype *result) {
    *result = KILN_BOOL;
    bool has_real = false;
    for (int i = 0; i < count; i++) {
        const node *source = operands[i]->node;
        if (dtype_is(source->dtype, TYPES_KEY))
            return FAIL(KILN_ERROR_TYPE, "does not take %s operands", dtype_name(source->dtype));
        if (source->op == OP_constant)
            has_real |= !source->parameters.constant.is_integer;
        else if (source->dtype != *result)
            *result = dtype_promote(*result, source->dtype);
    }
    if (has_real && dtype_is(*result, TYPES_BITS)) *result = KILN_F32;
    for (int i = 0; i < count && dtype_is(*result, TYPES_BITS); i++) {
        if (operands[i]->node->op != OP_constant) continue;
        int64_t number = operands[i]->node->parameters.constant.integer;
        if (*result == KILN_BOOL) *result = KILN_I64;
        if (!dtype_holds(*result, number))
            return FAIL(KILN_ERROR_TYPE, "the integer %" PRId64 " does not fit in %s", number,
                        dtype_name(*result));
    }
    return KILN_OK;
}

/* Drops the axes of size 1 that stand for vectors. */
static void remove_vector_axes(layout *view, const bool *is_vector) {
    if (is_vector[0]) layout_remove_axis(view, view->rank - 2);
    if (is_vector[1]) view->rank--;
}

static kiln_status broadcast_addend(layout *addend, layout shape, const bool *is_vector) {
    remove_vector_axes(&shape, is_vector);
    if (layout_broadcast(addend, shape.rank, shape.shape)) return KILN_OK;
    return FAIL(KILN_ERROR_SHAPE, "the addend's shape %s does not broadcast to %s",
                SHAPE_TEXT(addend), SHAPE_TEXT(&shape));
}

/* A few columns would leave most lanes empty, and the left factor's columns can fill them. The
 * result is then copied, which is little beside a sum of this depth. */
static bool is_better_transposed(const layout *left, const layout *shape, kiln_dtype dtype) {
    enum { MOST_ROW_BYTES = 24, LEAST_SIDE = 64 };
    const int rows = left->rank - 2;
    const int64_t columns = shape->shape[shape->rank - 1];
    return left->strides[rows] == 1 && columns > 1 &&
           columns * dtype_size(dtype) <= MOST_ROW_BYTES &&
           min64(left->shape[rows], left->shape[rows + 1]) >= LEAST_SIDE;
}

static void transpose(layout *view) { layout_swap_axes(view, view->rank - 2, view->rank - 1); }

static kiln_status multiply_transposed(call *self, array_view *operands, kiln_dtype dtype,
                                       layout shape, matmul_parameters scales) {
    array_view swapped[] = {operands[1], operands[0]};
    for (int i = 0; i < 2; i++) transpose(&swapped[i].layout);
    transpose(&shape);
    TRY(multiply(self, swapped, dtype, &shape, scales));
    transpose(&swapped->layout);
    *operands = *swapped;
    return call_cast(self, operands, dtype);
}

/* The third operand, if there is one, is the addend. */
static kiln_status build_product(call *self, int count, array_view *operands, kiln_dtype dtype,
                                 matmul_parameters scales) {
    layout left = operands[0].layout, right = operands[1].layout, shape;
    const bool is_vector[] = {left.rank == 1, right.rank == 1};
    for (int i = 0; i < 2; i++)
        if (is_vector[i]) layout_insert_axis(&operands[i].layout, i);
    if (left.rank == 0 || right.rank == 0 ||
        !product_shape(&operands[0].layout, &operands[1].layout, &shape))
        return FAIL(KILN_ERROR_SHAPE, "cannot multiply shapes %s and %s", SHAPE_TEXT(&left),
                    SHAPE_TEXT(&right));
    if (count == 3) TRY(broadcast_addend(&operands[2].layout, shape, is_vector));
    const kiln_dtype working = product_working_type(dtype);
    if (count == 2 && is_better_transposed(&operands[0].layout, &shape, working))
        TRY(multiply_transposed(self, operands, working, shape, scales));
    else
        TRY(multiply(self, operands, working, &shape, scales));
    remove_vector_axes(&operands[0].layout, is_vector);
    return build_cast(self, operands, dtype);
}

kiln_status build_matmul(call *self, array_view *operands) {
    kiln_dtype dtype;
    TRY(product_type(2, (const array_view *[]){operands, operands + 1}, &dtype));
    return build_product(self, 2, operands, dtype, (matmul_parameters){.alpha = 1});
}

kiln_array kiln_matmul(kiln_scope *scope, kiln_array left, kiln_array right) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, "matmul", 2, (kiln_array[]){left, right}, operands))
        return NO_ARRAY;
    return call_end(&self, build_matmul(&self, operands), operands);
}

static bool is_whole(double number) { return fabs(number) <= 0x1p53 && number == trunc(number); }

static kiln_status build_matmul_add(call *self, int count, array_view *operands,
                                    matmul_parameters scales) {
    kiln_dtype dtype;
    TRY(product_type(count, (const array_view *[]){operands, operands + 1, operands + 2}, &dtype));
    if (dtype_is(dtype, TYPES_BITS) && !(is_whole(scales.alpha) && is_whole(scales.beta)))
        return FAIL(KILN_ERROR_ARGUMENT, "alpha and beta must be whole numbers up to 2^53 for %s",
                    dtype_name(dtype));
    /* Every backend must agree on whether the addend is read. */
    if (count == 2 ||
        (dtype_component(product_working_type(dtype)) == KILN_F32 && fabs(scales.beta) <= 0x1p-150))
        scales.beta = 0;
    return build_product(self, count, operands, dtype, scales);
}

kiln_array kiln_matmul_add(kiln_scope *scope, kiln_array left, kiln_array right, kiln_array addend,
                           double alpha, double beta) {
    call self;
    array_view operands[3];
    int count = array_is_given(addend) ? 3 : 2;
    if (!call_begin(&self, scope, "matmul_add", count, (kiln_array[]){left, right, addend},
                    operands))
        return NO_ARRAY;
    matmul_parameters scales = {alpha, beta};
    return call_end(&self, build_matmul_add(&self, count, operands, scales), operands);
}
