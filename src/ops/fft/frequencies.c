/* The order of a transform's terms, and their frequencies. */
#include "src/ops/compose.h"
#include "src/ops/creation.h"
#include "src/ops/fft/halves.h"
#include "src/ops/view.h"
#include <inttypes.h>
#include <kiln/fft.h>
#include <math.h>

kiln_status update_in_halves(call *self, array_view *array, layout part, array_view value,
                             unsigned axes, reordering order) {
    if (!axes || layout_count(&part) == 0) return call_update(self, array, &part, &value);
    const int axis = __builtin_ctz(axes);
    const int64_t size = part.shape[axis];
    const int64_t front = order == NEGATE_INDEX ? 1 : (size + (order == FROM_CENTRE)) / 2;
    for (int is_back = 0; is_back < 2; is_back++) {
        int64_t start = is_back ? front : 0, count = is_back ? size - front : front;
        layout to = part;
        array_view from = value;
        view_narrow(&to, axis, start, count);
        view_narrow(&from.layout, axis, order == NEGATE_INDEX ? start : size - start - count,
                    count);
        if (order == NEGATE_INDEX) layout_flip(&from.layout, axis);
        TRY(update_in_halves(self, array, to, from, axes & (axes - 1), order));
    }
    return KILN_OK;
}

static kiln_status build_shift(call *self, array_view *array, int axis, reordering order) {
    axis_set axes;
    TRY(axes_resolve(&array->layout, axis, &axes));
    array_view source = *array;
    TRY(call_blank(self, view_type(&source), &source.layout, array));
    return update_in_halves(self, array, array->layout, source, axes.mask, order);
}

static kiln_array shift(kiln_scope *scope, kiln_array x, int axis, reordering order) {
    call self;
    array_view array;
    if (!call_begin(&self, scope, order == TO_CENTRE ? "fftshift" : "ifftshift", 1, &x, &array))
        return NO_ARRAY;
    return call_end(&self, build_shift(&self, &array, axis, order), &array);
}

kiln_array kiln_fftshift(kiln_scope *scope, kiln_array x, int axis) {
    return shift(scope, x, axis, TO_CENTRE);
}

kiln_array kiln_ifftshift(kiln_scope *scope, kiln_array x, int axis) {
    return shift(scope, x, axis, FROM_CENTRE);
}

static kiln_status build_frequencies(call *self, int64_t n, double spacing, kiln_dtype dtype,
                                     bool real, array_view *result) {
    layout shape;
    if (n < 1) return FAIL(KILN_ERROR_SHAPE, "n is %" PRId64 ", and must be at least 1", n);
    const double step = 1 / ((double)n * spacing);
    if (!isnormal(step)) return FAIL(KILN_ERROR_ARGUMENT, "the spacing is %g", spacing);
    TRY(creation_check(dtype, TYPES_FLOAT, 1, &n, &shape));
    const int64_t negative = n / 2;
    TRY(build_arange(self, 0, ((double)negative + 0.5) * step, step, dtype, result));
    if (real) return KILN_OK;
    array_view front = *result, back = *result;
    view_narrow(&front.layout, 0, 0, n - negative);
    view_narrow(&back.layout, 0, 1, negative);
    layout_flip(&back.layout, 0);
    back = COMPOSE(self, neg, back);
    TRY(self->status);
    TRY(call_blank(self, dtype, &shape, result));
    layout part = result->layout;
    view_narrow(&part, 0, n - negative, negative);
    TRY(call_update(self, result, &front.layout, &front));
    return call_update(self, result, &part, &back);
}

static kiln_array frequencies(kiln_scope *scope, int64_t n, double spacing, kiln_dtype dtype,
                              bool real) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, real ? "rfftfreq" : "fftfreq", 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&self, build_frequencies(&self, n, spacing, dtype, real, &result), &result);
}

kiln_array kiln_fftfreq(kiln_scope *scope, int64_t n, double spacing, kiln_dtype dtype) {
    return frequencies(scope, n, spacing, dtype, false);
}

kiln_array kiln_rfftfreq(kiln_scope *scope, int64_t n, double spacing, kiln_dtype dtype) {
    return frequencies(scope, n, spacing, dtype, true);
}
