#include "src/ops/factor/factoring.h"

#include "src/ops/view.h"

enum {
    MOST_INPUTS = 3,
    /* Each element is gathered and scattered, and a share of them is searched or divided. */
    OPERATIONS_PER_ELEMENT = 8,
    /* A device takes about one launch for so many columns of a large matrix, and one item for so
     * many elements. */
    COLUMNS_PER_LAUNCH = 4,
    ELEMENTS_PER_ITEM = 64
};

kiln_status matrix_sides(const array_view *a, bool square, sides *result) {
    const layout *view = &a->layout;
    if (view->rank < 2) return FAIL(KILN_ERROR_SHAPE, "shape %s is not a matrix", SHAPE_TEXT(view));
    int64_t m = view->shape[view->rank - 2], n = view->shape[view->rank - 1];
    if (square && m != n)
        return FAIL(KILN_ERROR_SHAPE, "shape %s is not a square matrix", SHAPE_TEXT(view));
    if (max64(m, n) > INT32_MAX)
        return FAIL(KILN_ERROR_SIZE, "a matrix side is over the limit of 2^31 - 1");
    *result = (sides){m, n, min64(m, n)};
    return KILN_OK;
}

kiln_status check_triangle(kiln_triangle triangle) {
    if (triangle == KILN_LOWER || triangle == KILN_UPPER) return KILN_OK;
    return FAIL(KILN_ERROR_ARGUMENT, "%d is not a triangle", (int)triangle);
}

kiln_status view_as_lower(array_view *a, kiln_triangle triangle) {
    TRY(check_triangle(triangle));
    if (triangle == KILN_UPPER) transpose_matrices(a);
    return KILN_OK;
}

kiln_status view_as_columns(const array_view *a, array_view *b, bool *was_vector) {
    const layout *view = &b->layout;
    *was_vector = view->rank == 1;
    if (view->rank == 0 ||
        view->shape[*was_vector ? 0 : view->rank - 2] != a->layout.shape[a->layout.rank - 2])
        return FAIL(KILN_ERROR_SHAPE, "shape %s is no right-hand side for %s", SHAPE_TEXT(view),
                    SHAPE_TEXT(&a->layout));
    if (*was_vector) layout_insert_axis(&b->layout, 1);
    sides size;
    return matrix_sides(b, false, &size);
}

kiln_status factor_type(int count, const array_view *inputs, kiln_dtype *dtype) {
    kiln_dtype first = view_type(&inputs[0]), second = view_type(&inputs[count > 1]);
    if (dtype_is(first, TYPES_KEY) || dtype_is(second, TYPES_KEY))
        return FAIL(KILN_ERROR_TYPE, "128-bit integers can only be sorted");
    *dtype = first == second ? first : dtype_promote(first, second);
    if (!dtype_is(*dtype, TYPES_COMPLEX)) *dtype = dtype_working_float(*dtype);
    return KILN_OK;
}

static kiln_dtype type_of_result(const result_form *form, kiln_dtype dtype) {
    switch (form->type) {
    case OF_REAL: return dtype_component(dtype);
    case OF_COMPLEX: return dtype_needs_fp64(dtype) ? KILN_C128 : KILN_C64;
    case OF_INDEX: return KILN_I32;
    default: return dtype;
    }
}

static kiln_status join_batches(int count, const array_view *inputs, layout *batch) {
    *batch = inputs[0].layout;
    batch->rank -= 2;
    for (int i = 1; i < count; i++) {
        layout other = inputs[i].layout;
        other.rank -= 2;
        if (!layout_join_shape(batch, &other))
            return FAIL(KILN_ERROR_SHAPE, "the batches of shapes %s and %s do not broadcast",
                        SHAPE_TEXT(&inputs[0].layout), SHAPE_TEXT(&inputs[i].layout));
    }
    return count > 1 ? shape_check(batch->rank, batch->shape) : KILN_OK;
}

static kiln_status append_axes(const layout *batch, int rank, const int64_t *sizes,
                               layout *result) {
    int64_t shape[KILN_MAX_RANK];
    for (int axis = 0; axis < batch->rank + rank; axis++)
        shape[axis] = axis < batch->rank ? batch->shape[axis] : sizes[axis - batch->rank];
    TRY(shape_check(batch->rank + rank, shape));
    layout_pack(result, batch->rank + rank, shape);
    return KILN_OK;
}

/* Gives it the whole batch as one axis. */
static kiln_status flatten_input(call *self, array_view *input, kiln_dtype dtype, bool packed,
                                 const layout *batch) {
    layout *view = &input->layout, shape;
    TRY(call_require(self, input, dtype, packed ? view->rank - 2 : view->rank));
    if (view->rank == 3 && batch->rank == 1 && view->shape[0] == batch->shape[0]) return KILN_OK;
    const int64_t *size = &view->shape[view->rank - 2];
    int64_t flat[] = {layout_count(batch), size[0], size[1]};
    TRY(append_axes(batch, 2, size, &shape));
    layout_broadcast(view, shape.rank, shape.shape);
    return call_reshape(self, input, 3, flat);
}

kiln_status build_identities(call *self, kiln_dtype dtype, layout shape, array_view *result) {
    TRY(call_fill(self, 0, dtype, &shape, result));
    if (layout_count(&shape) == 0) return KILN_OK;
    layout diagonal = result->layout;
    array_view ones;
    TRY(view_diagonal(&diagonal, 0));
    TRY(call_fill(self, 1, dtype, &diagonal, &ones));
    return call_update(self, result, &diagonal, &ones);
}

static kiln_status fill_vacant(call *self, const result_form *form, kiln_dtype dtype, layout shape,
                               array_view *result) {
    if (form->if_empty == IDENTITY) return build_identities(self, dtype, shape, result);
    return call_fill(self, form->if_empty == ONES, dtype, &shape, result);
}

static work estimate(const factoring *plan, const array_view *inputs) {
    const int64_t *shape = inputs[0].layout.shape;
    kiln_dtype dtype = view_type(&inputs[0]);
    double elements = (double)layout_count(&inputs[0].layout);
    int64_t k = min64(shape[1], shape[2]),
            right = plan->input_count > 1 ? inputs[1].layout.shape[2] : 0;
    double each = plan->effort * (double)k + (double)right + OPERATIONS_PER_ELEMENT;
    double moved = elements + (double)(shape[0] * shape[1] * right);
    bool small = matrix_is_small(shape[1], shape[2]);
    return (work){.bytes = 2 * moved * (double)dtype_size(dtype),
                  .operations = elements * each * (dtype_is(dtype, TYPES_COMPLEX) ? 4 : 1),
                  .parallelism = small ? (double)shape[0] : moved / ELEMENTS_PER_ITEM,
                  .launches = small ? 1 : (int)divide_up(k, COLUMNS_PER_LAUNCH),
                  .fp64 = dtype_needs_fp64(dtype)};
}

/* Whether products can take its matrices where they lie. */
static bool has_lines(const layout *view) {
    const int64_t *shape = &view->shape[view->rank - 2], *steps = &view->strides[view->rank - 2];
    int fast = steps[1] == 1;
    return steps[fast] == 1 && steps[!fast] >= shape[fast] && steps[!fast] <= INT32_MAX;
}

static kiln_status add_task(call *self, const factoring *plan, const array_view *given,
                            kiln_dtype dtype, const layout *batch, array_view *results) {
    const int64_t *size = &given[0].layout.shape[given[0].layout.rank - 2];
    array_view inputs[MOST_INPUTS], made[MAX_FACTOR_RESULTS];
    bool small = matrix_is_small(size[0], size[1]);
    bool in_place = plan->kind == &lu_solve_task || plan->kind == &triangular_solve_task;
    for (int i = 0; i < max64(plan->input_count, 1); i++) {
        bool packed = small || (i == 0 && in_place && !has_lines(&given[0].layout));
        inputs[i] = given[i];
        TRY(flatten_input(self, &inputs[i], i < 2 ? dtype : KILN_I32, packed, batch));
    }
    task_request request = {plan->kind, estimate(plan, inputs), TASK_PARAMETERS(plan->options),
                            .operand_count = plan->input_count, .operands = inputs};
    layout flat[MAX_FACTOR_RESULTS];
    for (int i = 0, next = 0; i < MAX_FACTOR_RESULTS; i++) {
        const result_form *form = &plan->results[i];
        if (!(plan->options.wanted >> i & 1)) continue;
        layout_pack(&flat[i], 1 + form->rank,
                    (int64_t[]){inputs[0].layout.shape[0], form->shape[0], form->shape[1]});
        request.results[next].dtype = type_of_result(form, dtype);
        request.results[next++].shape = &flat[i];
    }
    TRY(call_task(self, &request, made));
    for (int i = 0, next = 0; i < MAX_FACTOR_RESULTS; i++)
        if (plan->options.wanted >> i & 1) results[i].node = made[next++].node;
    return KILN_OK;
}

kiln_status build_factoring(call *self, const factoring *plan, const array_view *inputs,
                            array_view *results) {
    kiln_dtype dtype;
    layout batch;
    TRY(factor_type(plan->input_count, inputs, &dtype));
    TRY(join_batches(plan->input_count, inputs, &batch));
    bool empty = false;
    for (int i = 0; i < plan->input_count; i++) empty |= layout_count(&inputs[i].layout) == 0;
    for (int i = 0; i < MAX_FACTOR_RESULTS; i++) {
        const result_form *form = &plan->results[i];
        if (!(plan->options.wanted >> i & 1)) continue;
        TRY(append_axes(&batch, form->rank, form->shape, &results[i].layout));
        if (!empty) continue;
        TRY(fill_vacant(self, form, type_of_result(form, dtype), results[i].layout, &results[i]));
    }
    return empty || !plan->options.wanted ? KILN_OK
                                          : add_task(self, plan, inputs, dtype, &batch, results);
}

unsigned wanted_results(int count, kiln_array *const *handles) {
    unsigned wanted = 0;
    for (int i = 0; i < count; i++) wanted |= (unsigned)(handles[i] != NULL) << i;
    return wanted;
}
