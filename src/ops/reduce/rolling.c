/* Rolling windows, by van Herk's method. The windows that start within one block all contain its
 * pivot, the last element of the first of them. Each is a reversed scan up to the pivot combined
 * with a scan onwards from it, so nothing is ever subtracted, and no value outside a window enters
 * its result. A variance measures from the pivot, which bounds its relative error by about the
 * window times the precision. Both scans and the maps around them fuse into one pass. */
#include "src/core/window.h"
#include "src/ops/memory_order.h"
#include "src/ops/reduce/reduce.h"
#include <inttypes.h>
#include <kiln/series.h>
#include <math.h>

typedef struct rolling {
    statistic statistic;
    op_id combine;
    int64_t window;
    double correction;
    int axis;
} rolling;

static double variance_divisor(const rolling *op) {
    return fmax((double)op->window - op->correction, 0);
}

/* `count` blocks of `span` windows each, from `first` on. Several blocks each span a whole window.
 */
typedef struct blocks {
    int64_t first, count, span;
} blocks;

/* Splits the axis in two: the blocks, and `length` elements from `shift` on in each. */
static array_view in_blocks(const rolling *op, array_view array, blocks part, int64_t shift,
                            int64_t length) {
    layout *view = &array.layout;
    int64_t stride = view->strides[op->axis];
    view->offset += (part.first + shift) * stride;
    view->shape[op->axis] = length;
    layout_insert_axis(view, op->axis);
    view->shape[op->axis] = part.count;
    view->strides[op->axis] = part.span * stride;
    return array;
}

/* A block's elements: up to its last start, from there to its pivot, and from the pivot on. The
 * middle is empty unless the block spans less than a window. */
enum { HEAD, MIDDLE, TAIL, PIECES };

static array_view combine_pieces(call *self, const rolling *op, const array_view *pieces,
                                 blocks part) {
    int line = op->axis + 1;
    array_view result = compose_scan(self, op->combine, pieces[HEAD], line, SCAN_REVERSED);
    if (part.span < op->window)
        result = compose_map(
            self, op->combine,
            (array_view[MAX_OPERANDS]){result, compose_fold(self, op->combine, pieces[MIDDLE],
                                                            (axis_set){1U << line, true})});
    if (part.span == 1) return result;
    /* Counting the pivot twice matters only to a plain sum. */
    unsigned flags = op->combine == OP_add && op->statistic < VARIANCE ? SCAN_SKIPS_FIRST : 0;
    return compose_map(self, op->combine,
                       (array_view[MAX_OPERANDS]){
                           result, compose_scan(self, op->combine, pieces[TAIL], line, flags)});
}

static array_view roll_blocks(call *self, const rolling *op, array_view values, blocks part) {
    array_view pieces[PIECES] = {in_blocks(op, values, part, 0, part.span),
                                 in_blocks(op, values, part, part.span, op->window - part.span),
                                 in_blocks(op, values, part, op->window - 1, part.span)},
               squares[PIECES];
    if (op->statistic == TOTAL) return combine_pieces(self, op, pieces, part);
    array_view count = compose_real(self, (double)op->window),
               pivot = in_blocks(op, values, part, op->window - 1, 1);
    if (op->statistic == MEAN)
        return COMPOSE(self, div, combine_pieces(self, op, pieces, part), count);
    for (int i = 0; i < PIECES; i++) {
        pieces[i] = COMPOSE(self, sub, pieces[i], pivot);
        squares[i] = COMPOSE(self, square, pieces[i]);
    }
    array_view sum = combine_pieces(self, op, pieces, part);
    array_view spread = COMPOSE(self, sub, combine_pieces(self, op, squares, part),
                                COMPOSE(self, mul, sum, COMPOSE(self, div, sum, count)));
    array_view variance = COMPOSE(self, div, COMPOSE(self, maximum, spread, compose_real(self, 0)),
                                  compose_real(self, variance_divisor(op)));
    return op->statistic == DEVIATION ? COMPOSE(self, sqrt, variance) : variance;
}

static kiln_status fill_blocks(call *self, const rolling *op, array_view values, array_view *result,
                               blocks part) {
    array_view rolled = roll_blocks(self, op, values, part),
               target = in_blocks(op, *result, part, 0, part.span);
    TRY(self->status);
    return call_update(self, result, &target.layout, &rolled);
}

/* The last block overlaps the one before it, if the windows do not make whole blocks. */
static kiln_status roll(call *self, const rolling *op, array_view *array, kiln_dtype dtype) {
    layout shape = array->layout;
    int64_t count = shape.shape[op->axis] -= op->window - 1, span = min64(count, op->window);
    array_view values = *array;
    TRY(call_blank(self, dtype, &shape, array));
    TRY(fill_blocks(self, op, values, array, (blocks){0, count / span, span}));
    return count % span == 0
               ? KILN_OK
               : fill_blocks(self, op, values, array, (blocks){count - span, 1, span});
}

/* The shape with the axes before `axis` as one, and those after it. */
static layout around_axis(const layout *view, int axis) {
    unsigned before = (1U << axis) - 1, after = (1U << view->rank) - (2U << axis);
    return (layout){
        3, .shape = {axes_count(view, before), view->shape[axis], axes_count(view, after)}};
}

/* Short windows of stored data, or of one map of it, have a faster task of their own. */
static bool find_stored_slabs(const rolling *op, array_view *slabs, op_id *before) {
    const node *source = slabs->node;
    const layout *view = &slabs->layout;
    if (op->window < 2 || op->window > LONGEST_DIRECT_WINDOW || layout_count(view) == 0 ||
        !dtype_is(source->dtype, TYPES_REAL))
        return false;
    *before = OP_cast;
    if (node_is_pending(source)) {
        const array_view *input = source->operands;
        if (!op_is_map(source->op) || source->operand_count != 1 || node_is_pending(input->node))
            return false;
        bool converts = source->op == OP_cast && view_type(input) != KILN_F16 &&
                        dtype_is(view_type(input), TYPES_ORDERED);
        if ((view_type(input) != source->dtype && !converts) ||
            !layout_compose(&slabs->layout, &input->layout))
            return false;
        *before = source->op;
        slabs->node = input->node;
    }
    return layout_reshape(&slabs->layout, 3, around_axis(view, op->axis).shape);
}

static kiln_status roll_directly(call *self, const rolling *op, array_view *array,
                                 const array_view *slabs, op_id before) {
    window_parameters parameters = {op->statistic, op->combine, before, (int)op->window,
                                    variance_divisor(op)};
    kiln_dtype dtype = view_type(array);
    layout shape = array->layout, results = slabs->layout;
    shape.shape[op->axis] = results.shape[1] -= op->window - 1;
    double count = (double)layout_count(&results),
           joins = (op->statistic >= VARIANCE ? 12 : 2) * log2((double)op->window);
    work cost = {count * (double)(dtype_size(dtype) + dtype_size(view_type(slabs))),
                 count * (op_cost(before, dtype) + joins), count, 1,
                 dtype == KILN_F64 || view_type(slabs) == KILN_F64};
    TRY(call_task(self,
                  &(task_request){&window_task, cost, TASK_PARAMETERS(parameters),
                                  .operand_count = 1, .operands = slabs,
                                  .results = {{dtype, &results}}},
                  array));
    layout_pack(&array->layout, shape.rank, shape.shape);
    return KILN_OK;
}

static kiln_status choose_types(call *self, const rolling *op, array_view *array,
                                kiln_dtype *result) {
    kiln_dtype dtype = view_type(array);
    TRY(accumulator_type(op->statistic >= VARIANCE ? OP_maximum : op->combine, dtype, result));
    if (op->statistic != TOTAL) *result = dtype_widen_half(mean_type(dtype));
    TRY(build_cast(self, array, *result));
    if (dtype == KILN_F16) *result = dtype;
    return KILN_OK;
}

static kiln_status build_rolling(call *self, rolling op, array_view *array) {
    kiln_dtype dtype;
    layout shape = array->layout;
    TRY(choose_types(self, &op, array, &dtype));
    array_view slabs = *array;
    op_id first_map;
    if (dtype != KILN_F16 && find_stored_slabs(&op, &slabs, &first_map))
        return roll_directly(self, &op, array, &slabs, first_map);
    if (shape.rank < KILN_MAX_RANK) return roll(self, &op, array, dtype);
    /* The blocks need an axis of their own. */
    TRY(call_reshape(self, array, 3, around_axis(&shape, op.axis).shape));
    shape.shape[op.axis] -= op.window - 1;
    op.axis = 1;
    TRY(roll(self, &op, array, dtype));
    return call_reshape(self, array, shape.rank, shape.shape);
}

static kiln_status check_window(const layout *view, rolling *op) {
    TRY(layout_resolve_axis(view, &op->axis));
    if (op->window >= 1 && op->window <= view->shape[op->axis]) return KILN_OK;
    return FAIL(KILN_ERROR_ARGUMENT,
                "the window is %" PRId64 ", but must be from 1 to the axis's length, %" PRId64,
                op->window, view->shape[op->axis]);
}

static kiln_array apply(kiln_scope *scope, const char *name, kiln_array array, rolling op) {
    call self;
    array_view values;
    if (!call_begin(&self, scope, name, 1, &array, &values)) return NO_ARRAY;
    kiln_status status = check_window(&values.layout, &op);
    if (status != KILN_OK) return call_end(&self, status, &values);
    axis_order order = take_memory_order(1, 1, &values);
    op.axis = moved_axis(&order, op.axis);
    return call_end_in_order(&self, build_rolling(&self, op, &values), &order, &values);
}

kiln_array kiln_rolling_sum(kiln_scope *scope, kiln_array array, int axis, int64_t window) {
    return apply(scope, "rolling_sum", array, (rolling){TOTAL, OP_add, window, 0, axis});
}

kiln_array kiln_rolling_mean(kiln_scope *scope, kiln_array array, int axis, int64_t window) {
    return apply(scope, "rolling_mean", array, (rolling){MEAN, OP_add, window, 0, axis});
}

kiln_array kiln_rolling_min(kiln_scope *scope, kiln_array array, int axis, int64_t window) {
    return apply(scope, "rolling_min", array, (rolling){TOTAL, OP_minimum, window, 0, axis});
}

kiln_array kiln_rolling_max(kiln_scope *scope, kiln_array array, int axis, int64_t window) {
    return apply(scope, "rolling_max", array, (rolling){TOTAL, OP_maximum, window, 0, axis});
}

kiln_array kiln_rolling_var(kiln_scope *scope, kiln_array array, int axis, int64_t window,
                            double correction) {
    return apply(scope, "rolling_var", array,
                 (rolling){VARIANCE, OP_add, window, correction, axis});
}

kiln_array kiln_rolling_std(kiln_scope *scope, kiln_array array, int axis, int64_t window,
                            double correction) {
    return apply(scope, "rolling_std", array,
                 (rolling){DEVIATION, OP_add, window, correction, axis});
}
