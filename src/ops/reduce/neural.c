/* Softmax and the norms, as composites. Their folds fuse along lines. */
#include "src/ops/reduce/reduce.h"
#include "src/ops/view.h"
#include <kiln/neural.h>
#include <math.h>

static kiln_dtype float_type(const array_view *x) {
    return dtype_is(view_type(x), TYPES_FLOAT) ? view_type(x) : dtype_working_float(view_type(x));
}

static array_view working_values(call *self, const array_view *x) {
    return compose_cast(self, *x, dtype_widen_half(float_type(x)));
}

/* A mask, a weight or a bias, which must not widen the shape of x. */
static array_view fitted(call *self, const array_view *x, array_view other, kiln_dtype dtype) {
    other = compose_cast(self, other, dtype);
    if (self->status == KILN_OK)
        self->status = view_broadcast(&other.layout, x->layout.rank, x->layout.shape);
    return other;
}

/* `replacement` where `value` is `special`. */
static array_view except(call *self, array_view value, double special, double replacement) {
    return COMPOSE(self, where, COMPOSE(self, equal, value, compose_real(self, special)),
                   compose_real(self, replacement), value);
}

/* Its variant is the logarithm. */
static array_view softmax(call *self, const axis_op *op, const array_view *operands,
                          axis_set axes) {
    array_view x = working_values(self, operands);
    bool masked = operands[1].node != NULL;
    if (masked)
        x = COMPOSE(self, where, fitted(self, operands, operands[1], KILN_BOOL), x,
                    compose_real(self, -INFINITY));
    if (layout_count(&operands[0].layout) == 0) return compose_cast(self, x, float_type(operands));
    array_view peak = compose_fold(self, OP_maximum, x, axes);
    array_view shifted = COMPOSE(self, sub, x, masked ? except(self, peak, -INFINITY, 0) : peak);
    array_view powers = COMPOSE(self, exp, shifted),
               total = compose_fold(self, OP_add, powers, axes);
    if (masked) total = except(self, total, 0, 1);
    array_view result =
        op->variant ? COMPOSE(self, sub, shifted, COMPOSE(self, log, total))
                    : COMPOSE(self, mul, powers, COMPOSE(self, div, compose_real(self, 1), total));
    return compose_cast(self, result, float_type(operands));
}

static array_view logsumexp(call *self, const axis_op *op, const array_view *operands,
                            axis_set axes) {
    (void)op;
    array_view x = working_values(self, operands);
    bool empty = axes_count(&operands[0].layout, axes.mask) == 0;
    array_view peak = compose_fold(self, empty ? OP_add : OP_maximum, x, axes);
    peak = COMPOSE(self, where, COMPOSE(self, isfinite, peak), peak, compose_real(self, 0));
    array_view total =
        compose_fold(self, OP_add, COMPOSE(self, exp, COMPOSE(self, sub, x, peak)), axes);
    return compose_cast(self, COMPOSE(self, add, COMPOSE(self, log, total), peak),
                        float_type(operands));
}

/* Its variant takes the mean away first. */
static array_view norm(call *self, const axis_op *op, const array_view *operands, axis_set axes) {
    if (!(op->number >= 0))
        self->status = FAIL(KILN_ERROR_ARGUMENT, "epsilon must not be negative");
    kiln_dtype working = dtype_widen_half(float_type(operands));
    array_view x = working_values(self, operands),
               count = compose_real(self, (double)axes_count(&operands[0].layout, axes.mask));
    if (op->variant)
        x = COMPOSE(self, sub, x, COMPOSE(self, div, compose_fold(self, OP_add, x, axes), count));
    array_view power =
        COMPOSE(self, div, compose_fold(self, OP_add, COMPOSE(self, square, x), axes), count);
    x = COMPOSE(self, mul, x,
                COMPOSE(self, rsqrt, COMPOSE(self, add, power, compose_real(self, op->number))));
    if (operands[1].node) x = COMPOSE(self, mul, x, fitted(self, operands, operands[1], working));
    if (operands[2].node) x = COMPOSE(self, add, x, fitted(self, operands, operands[2], working));
    return compose_cast(self, x, float_type(operands));
}

static axis_op describe(const char *name, axis_composer *compose, bool variant, double number) {
    return (axis_op){name,
                     compose,
                     TYPES_ORDERED,
                     .variant = variant,
                     .number = number,
                     .keeps_shape = compose != logsumexp};
}

kiln_array kiln_softmax(kiln_scope *scope, kiln_array x, int axis) {
    return apply_axis_op(scope, describe("softmax", softmax, false, 0), 1, 1, &x, axis);
}

kiln_array kiln_log_softmax(kiln_scope *scope, kiln_array x, int axis) {
    return apply_axis_op(scope, describe("log_softmax", softmax, true, 0), 1, 1, &x, axis);
}

kiln_array kiln_masked_softmax(kiln_scope *scope, kiln_array x, kiln_array mask, int axis) {
    return apply_axis_op(scope, describe("masked_softmax", softmax, false, 0), 2, 2,
                         (kiln_array[]){x, mask}, axis);
}

kiln_array kiln_masked_log_softmax(kiln_scope *scope, kiln_array x, kiln_array mask, int axis) {
    return apply_axis_op(scope, describe("masked_log_softmax", softmax, true, 0), 2, 2,
                         (kiln_array[]){x, mask}, axis);
}

kiln_array kiln_logsumexp(kiln_scope *scope, kiln_array x, int axis) {
    return apply_axis_op(scope, describe("logsumexp", logsumexp, false, 0), 1, 1, &x, axis);
}

kiln_array kiln_layer_norm(kiln_scope *scope, kiln_array x, kiln_array weight, kiln_array bias,
                           int axis, double epsilon) {
    return apply_axis_op(scope, describe("layer_norm", norm, true, epsilon), 1, 3,
                         (kiln_array[]){x, weight, bias}, axis);
}

kiln_array kiln_rms_norm(kiln_scope *scope, kiln_array x, kiln_array weight, int axis,
                         double epsilon) {
    return apply_axis_op(scope, describe("rms_norm", norm, false, epsilon), 1, 2,
                         (kiln_array[]){x, weight}, axis);
}
