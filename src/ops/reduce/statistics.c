/* Means, variances, and the reductions that skip NaN, which are the ops' variants. */
#include "src/ops/reduce/reduce.h"
#include <kiln/reduce.h>
#include <math.h>

static bool can_be_nan(const array_view *array) {
    return dtype_is(view_type(array), TYPES_FLOAT | TYPES_COMPLEX);
}

array_view compose_without_nan(call *self, array_view array, double number) {
    if (self->status != KILN_OK || !can_be_nan(&array)) return array;
    return COMPOSE(self, replace_nan, array, compose_real(self, number));
}

static array_view fold_skipping(call *self, const axis_op *op, const array_view *x, axis_set axes) {
    op_id combine = op->combine;
    if (combine == OP_add || combine == OP_mul)
        return compose_fold(self, combine, compose_without_nan(self, *x, combine == OP_mul), axes);
    if (can_be_nan(x)) combine = combine == OP_minimum ? OP_fmin : OP_fmax;
    return compose_fold(self, combine, *x, axes);
}

/* The values of a mean or a variance, in the type that it is worked out in. */
typedef struct sample {
    array_view values, count;
    bool skips; /* NaN */
    axis_set axes;
} sample;

static sample take_sample(call *self, const axis_op *op, const array_view *x, axis_set axes) {
    kiln_dtype working = dtype_widen_half(mean_type(view_type(x)));
    sample taken = {compose_cast(self, *x, working), .axes = axes};
    if (!op->variant || !can_be_nan(x)) {
        taken.count = compose_real(self, (double)axes_count(&x->layout, axes.mask));
        return taken;
    }
    taken.skips = true;
    /* A float counts exactly as far as it could hold the count at all. */
    array_view present = compose_cast(self, COMPOSE(self, equal, *x, *x), dtype_component(working));
    taken.count = compose_fold(self, OP_add, present, axes);
    return taken;
}

static array_view mean_of(call *self, const sample *taken, array_view terms) {
    if (taken->skips) terms = compose_without_nan(self, terms, 0);
    terms = compose_fold(self, OP_add, terms, taken->axes);
    if (self->status != KILN_OK) return terms;
    return COMPOSE(self, div, compose_cast(self, terms, view_type(&taken->values)), taken->count);
}

static array_view mean(call *self, const axis_op *op, const array_view *x, axis_set axes) {
    sample taken = take_sample(self, op, x, axes);
    /* Narrow integers have an exact sum, which is also faster. */
    bool exact = dtype_is(view_type(x), TYPES_BITS) && dtype_size(view_type(x)) <= 4 &&
                 axes_count(&x->layout, axes.mask) <= INT32_MAX;
    return compose_cast(self, mean_of(self, &taken, exact ? *x : taken.values),
                        mean_type(view_type(x)));
}

/* Two passes, which for short lines fuse into one over memory. `combine` is OP_sqrt for the
 * deviation. */
static array_view variance(call *self, const axis_op *op, const array_view *x, axis_set axes) {
    sample taken = take_sample(self, op, x, axes);
    array_view centre = mean_of(self, &taken, taken.values), freedom;
    if (taken.skips) taken.values = COMPOSE(self, replace_nan, taken.values, centre);
    array_view distance = COMPOSE(self, sub, taken.values, centre);
    array_view squares =
        dtype_is(view_type(x), TYPES_COMPLEX)
            ? COMPOSE(self, add, COMPOSE(self, square, COMPOSE(self, real, distance)),
                      COMPOSE(self, square, COMPOSE(self, imag, distance)))
            : COMPOSE(self, square, distance);
    if (taken.skips) {
        freedom = COMPOSE(self, sub, taken.count, compose_real(self, op->number));
        freedom = COMPOSE(self, where, COMPOSE(self, greater, freedom, compose_real(self, 0)),
                          freedom, compose_real(self, NAN));
    } else {
        freedom =
            compose_real(self, fmax((double)axes_count(&x->layout, axes.mask) - op->number, 0));
    }
    array_view result =
        COMPOSE(self, div, compose_fold(self, OP_add, squares, taken.axes), freedom);
    return compose_cast(self, op->combine == OP_sqrt ? COMPOSE(self, sqrt, result) : result,
                        dtype_component(mean_type(view_type(x))));
}

#define STATISTIC(name, compose, combine, skips)                                                \
    kiln_array kiln_##name(kiln_scope *scope, kiln_array array, int axis) {                     \
        return apply_axis_op(scope, (axis_op){#name, compose, TYPES_ANY, combine, skips}, 1, 1, \
                             &array, axis);                                                     \
    }
STATISTIC(nansum, fold_skipping, OP_add, true)
STATISTIC(nanprod, fold_skipping, OP_mul, true)
STATISTIC(nanmin, fold_skipping, OP_minimum, true)
STATISTIC(nanmax, fold_skipping, OP_maximum, true)
STATISTIC(mean, mean, OP_add, false)
STATISTIC(nanmean, mean, OP_add, true)

#define DISPERSION(name, last, skips)                                                              \
    kiln_array kiln_##name(kiln_scope *scope, kiln_array array, int axis, double correction) {     \
        return apply_axis_op(scope,                                                                \
                             (axis_op){#name, variance, TYPES_ANY, last, skips, correction}, 1, 1, \
                             &array, axis);                                                        \
    }
DISPERSION(var, OP_div, false)
DISPERSION(std, OP_sqrt, false)
DISPERSION(nanvar, OP_div, true)
DISPERSION(nanstd, OP_sqrt, true)
