/* Medians and quantiles. A task finds the two nearest keys, and maps interpolate between them. */
#include "cl/common/sort_quantile.h"
#include "src/ops/sort/lines.h"

static void move_last(layout *view, unsigned mask) {
    for (int axis = view->rank - 1, last = axis; axis >= 0; axis--) {
        if (!(mask >> axis & 1U)) continue;
        for (int at = axis; at < last; at++) layout_swap_axes(view, at, at + 1);
        last--;
    }
}

/* Weighting both ends cannot overflow, and keeps an infinity at either. */
static array_view interpolate(call *self, const array_view *found, kiln_dtype dtype) {
    array_view unit = compose_real(self, 1 / (double)QUANTILE_ONE), ends[2], terms[2];
    array_view weights[] = {COMPOSE(self, sub, compose_integer(self, QUANTILE_ONE), found[2]),
                            found[2]};
    for (int i = 0; i < 2; i++) {
        ends[i] = compose_cast(self, found[i], dtype);
        terms[i] = COMPOSE(self, mul, ends[i],
                           COMPOSE(self, mul, compose_cast(self, weights[i], dtype), unit));
    }
    return COMPOSE(self, where, COMPOSE(self, equal, ends[0], ends[1]), ends[0],
                   COMPOSE(self, add, terms[0], terms[1]));
}

static kiln_status find_quantiles(call *self, array_view *rows, const layout *shape,
                                  sort_parameters parameters) {
    kiln_dtype dtype = view_type(rows);
    array_view found[3];
    task_request request = {&quantile_task,
                            sort_work(rows->layout.shape[0], rows->layout.shape[1], dtype),
                            TASK_PARAMETERS(parameters),
                            .operand_count = 1,
                            .operands = rows,
                            .results = {{dtype, shape}, {dtype, shape}, {KILN_I64, shape}}};
    TRY(call_task(self, &request, found));
    *rows = interpolate(self, found, dtype_working_float(dtype));
    return self->status;
}

static kiln_status build_quantile(call *self, array_view *array, double q, int axis,
                                  bool skips_nan) {
    kiln_dtype dtype = view_type(array);
    if (!dtype_is(dtype, TYPES_ORDERED))
        return FAIL(KILN_ERROR_TYPE, "does not take %s input", dtype_name(dtype));
    if (!(q >= 0 && q <= 1)) return FAIL(KILN_ERROR_ARGUMENT, "q must be from 0 to 1");
    axis_set axes;
    TRY(axes_resolve(&array->layout, axis, &axes));
    layout shape = array->layout;
    axes_remove(&shape, axes.mask);
    if (axes.keepdims) axes_insert(&shape, axes.mask);
    if (layout_count(&array->layout) == 0) {
        TRY(call_constant(self, (constant){.real = NAN}, array));
        layout_broadcast(&array->layout, shape.rank, shape.shape);
    } else {
        int64_t length = axes_count(&array->layout, axes.mask);
        move_last(&array->layout, axes.mask);
        TRY(make_rows(self, array, length, false));
        sort_parameters parameters = {.skips_nan = skips_nan,
                                      .fraction = (uint64_t)llround(q * (double)QUANTILE_ONE)};
        TRY(find_quantiles(self, array, &shape, parameters));
    }
    return build_cast(self, array, dtype == KILN_F16 ? dtype : dtype_working_float(dtype));
}

static kiln_array quantile(kiln_scope *scope, const char *name, kiln_array array, double q,
                           int axis, bool skips_nan) {
    call self;
    array_view values;
    if (!call_begin(&self, scope, name, 1, &array, &values)) return NO_ARRAY;
    return call_end(&self, build_quantile(&self, &values, q, axis, skips_nan), &values);
}

kiln_array kiln_quantile(kiln_scope *scope, kiln_array array, double q, int axis) {
    return quantile(scope, "quantile", array, q, axis, false);
}

kiln_array kiln_median(kiln_scope *scope, kiln_array array, int axis) {
    return quantile(scope, "median", array, 0.5, axis, false);
}

kiln_array kiln_nanquantile(kiln_scope *scope, kiln_array array, double q, int axis) {
    return quantile(scope, "nanquantile", array, q, axis, true);
}

kiln_array kiln_nanmedian(kiln_scope *scope, kiln_array array, int axis) {
    return quantile(scope, "nanmedian", array, 0.5, axis, true);
}
