/* Convolution along one axis. It is a correlation of real outer x n x inner arrays: a task for
 * short taps, and transforms of overlapping frames for long ones. */
#include "src/core/fft.h"
#include "src/core/filter.h"
#include "src/ops/compose.h"
#include "src/ops/manipulation.h"
#include <kiln/filter.h>

enum {
    FEWEST_TRANSFORMED_TAPS = 129,
    MOST_DIRECT_TAPS = 4096, /* bounds the rounding error of a sum in order */
    FRAME_IN_TAPS = 8
};

/* In multiply-adds of the direct sums, measured with AVX2: the passes over a value of a frame, and
 * starting them. */
#define FRAME_VALUE_COST 220.0
#define TRANSFORM_START_COST 4e5

/* A correlation: out[i] = the sum of taps[j] in[i + j - anchor], for i under `results`. */
typedef struct line_filter {
    int64_t tap_count, anchor, results;
} line_filter;

/* The last axis gets `before` zeros, and then more up to `length`. */
static kiln_status pad_lines(call *self, array_view *array, int64_t before, int64_t length) {
    const int last = array->layout.rank - 1;
    layout shape = array->layout;
    int64_t starts[KILN_MAX_RANK] = {0};
    shape.shape[last] = length;
    starts[last] = before;
    TRY(shape_check(shape.rank, shape.shape));
    array_view zeros;
    TRY(call_fill(self, 0, view_type(array), &shape, &zeros));
    return build_inset(self, view_type(array), &zeros, array, starts, array);
}

/* Between real lines of `length` and their spectra, on the last axis. */
static kiln_status transform(call *self, array_view *array, fft_kind kind, kiln_dtype real,
                             int64_t length) {
    const kiln_dtype number = dtype_promote(real, KILN_C64);
    const bool back = kind == FFT_TO_REAL;
    TRY(call_require(self, array, back ? number : real, 0));
    layout shape = array->layout;
    const int last = shape.rank - 1;
    const double count = (double)(layout_count(&shape) / shape.shape[last] * length / 2);
    shape.shape[last] = back ? length : length / 2 + 1;
    fft_parameters parameters = {kind, back, 1U << last, back ? 1 / (double)length : 1};
    work cost = {2 * count * (double)dtype_size(number), count * fft_operations(length), count / 8,
                 3, real == KILN_F64};
    task_request request = {&fft_task, cost,  TASK_PARAMETERS(parameters),
                            1,         array, .results = {{back ? real : number, &shape}}};
    return call_task(self, &request, array);
}

/* Even, which halves a real transform. */
static int64_t frame_length(line_filter filter) {
    return min64(power_of_two_above(FRAME_IN_TAPS * filter.tap_count),
                 2 * fft_fast_length(divide_up(filter.results + filter.tap_count - 1, 2)));
}

static kiln_status correlate_frames(call *self, array_view *array, array_view taps,
                                    line_filter filter) {
    const kiln_dtype real = view_type(array);
    const int64_t length = frame_length(filter), kept = length - filter.tap_count + 1;
    const int64_t frames = divide_up(filter.results, kept);
    layout *view = &array->layout;
    const int64_t outer = view->shape[OUTER], inner = view->shape[INNER];
    layout_swap_axes(view, ALONG, INNER);
    TRY(pad_lines(self, array, filter.anchor, frames * kept + filter.tap_count - 1));
    layout_insert_axis(view, 2);
    view->shape[2] = frames;
    view->strides[2] = kept;
    view->shape[3] = length;
    TRY(transform(self, array, FFT_FROM_REAL, real, length));
    TRY(pad_lines(self, &taps, 0, length));
    TRY(transform(self, &taps, FFT_FROM_REAL, real, length));
    *array = COMPOSE(self, mul, *array, COMPOSE(self, conj, taps));
    TRY(self->status);
    TRY(transform(self, array, FFT_TO_REAL, real, length));
    view->shape[3] = kept;
    TRY(call_reshape(self, array, 3, (int64_t[]){outer, inner, frames * kept}));
    view->shape[2] = filter.results;
    layout_swap_axes(view, ALONG, INNER);
    return KILN_OK;
}

static bool transforms_repay(line_filter filter, double lines) {
    if (filter.tap_count < FEWEST_TRANSFORMED_TAPS) return false;
    const int64_t length = frame_length(filter);
    const double values =
        (double)(divide_up(filter.results, length - filter.tap_count + 1) * length);
    return filter.tap_count > MOST_DIRECT_TAPS ||
           lines * (double)filter.results * (double)filter.tap_count >
               lines * values * FRAME_VALUE_COST + TRANSFORM_START_COST;
}

static kiln_status correlate_lines(call *self, array_view *array, array_view taps,
                                   line_filter filter) {
    const kiln_dtype real = view_type(array);
    layout shape = array->layout;
    shape.shape[ALONG] = filter.results;
    if (transforms_repay(filter, (double)(shape.shape[OUTER] * shape.shape[INNER])))
        return correlate_frames(self, array, taps, filter);
    TRY(call_require(self, array, real, 0));
    const double outputs = (double)layout_count(&shape);
    axis_taps parameters = {{filter.tap_count, filter.anchor, .kind = TAPS_GIVEN}};
    work cost = {((double)layout_count(&array->layout) + outputs) * (double)dtype_size(real),
                 outputs * (double)filter.tap_count, outputs, 1, real == KILN_F64};
    task_request request = {&correlate1d_task,
                            cost,
                            TASK_PARAMETERS(parameters),
                            2,
                            (array_view[]){*array, taps},
                            .results = {{real, &shape}}};
    return call_task(self, &request, array);
}

/* As the compose_ functions. */
static array_view correlated(call *self, array_view array, array_view taps, line_filter filter) {
    if (self->status == KILN_OK) self->status = correlate_lines(self, &array, taps, filter);
    return array;
}

/* Each is real or complex, of one precision. */
static array_view correlate_parts(call *self, array_view x, array_view taps, line_filter filter) {
    const bool complex_taps = dtype_is(view_type(&taps), TYPES_COMPLEX);
    const bool complex_x = dtype_is(view_type(&x), TYPES_COMPLEX);
    if (!complex_taps && !complex_x) return correlated(self, x, taps, filter);
    array_view a = complex_x ? COMPOSE(self, real, x) : x;
    array_view c = complex_taps ? COMPOSE(self, real, taps) : taps;
    array_view re = correlated(self, a, c, filter);
    if (!complex_taps)
        return COMPOSE(self, complex, re, correlated(self, COMPOSE(self, imag, x), c, filter));
    array_view d = COMPOSE(self, imag, taps), im = correlated(self, a, d, filter);
    if (!complex_x) return COMPOSE(self, complex, re, im);
    array_view b = COMPOSE(self, imag, x);
    re = COMPOSE(self, sub, re, correlated(self, b, d, filter));
    im = COMPOSE(self, add, im, correlated(self, b, c, filter));
    return COMPOSE(self, complex, re, im);
}

static kiln_status plan_filter(const array_view *operands, int *axis, kiln_extent mode,
                               line_filter *filter) {
    const layout *view = &operands[0].layout, *taps = &operands[1].layout;
    for (int i = 0; i < 2; i++)
        if (!dtype_is(view_type(&operands[i]), TYPES_ANY))
            return FAIL(KILN_ERROR_TYPE, "does not take %s", dtype_name(view_type(&operands[i])));
    if ((unsigned)mode > KILN_EXTENT_VALID)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not an extent", (int)mode);
    TRY(layout_resolve_axis(view, axis));
    if (taps->rank != 1 || taps->shape[0] == 0)
        return FAIL(KILN_ERROR_SHAPE, "taps must be a non-empty vector, not %s", SHAPE_TEXT(taps));
    const int64_t n = view->shape[*axis], k = taps->shape[0];
    if (n < (mode == KILN_EXTENT_VALID ? k : 1))
        return FAIL(KILN_ERROR_SHAPE, "axis %d of %s is too short for taps of %s", *axis,
                    SHAPE_TEXT(view), SHAPE_TEXT(taps));
    *filter = mode == KILN_EXTENT_FULL   ? (line_filter){k, k - 1, n + k - 1}
              : mode == KILN_EXTENT_SAME ? (line_filter){k, k / 2, n}
                                         : (line_filter){k, 0, n - k + 1};
    return KILN_OK;
}

/* Puts the axes in memory order, so that a transposed array needs no copy. `swaps` undoes it. */
static int order_axes(layout *view, int axis, int *swaps) {
    for (int i = 0; i < view->rank; i++) {
        swaps[i] = i;
        for (int j = i + 1; j < view->rank && view->shape[i] > 1; j++)
            if (view->shape[j] > 1 && abs64(view->strides[j]) > abs64(view->strides[swaps[i]]))
                swaps[i] = j;
        layout_swap_axes(view, i, swaps[i]);
        axis = axis == i ? swaps[i] : axis == swaps[i] ? i : axis;
    }
    return axis;
}

/* Filters operands that are in their working types. The result replaces the first. */
static kiln_status filter_axis(call *self, array_view *array, array_view taps, int axis,
                               line_filter filter) {
    int swaps[KILN_MAX_RANK];
    axis = order_axes(&array->layout, axis, swaps);
    layout shape = array->layout;
    int64_t lines[] = {1, shape.shape[axis], 1};
    for (int i = 0; i < shape.rank; i++)
        if (i != axis) lines[i < axis ? OUTER : INNER] *= shape.shape[i];
    shape.shape[axis] = filter.results;
    const kiln_dtype real = dtype_component(view_type(&taps));
    TRY(build_cast(self, array,
                   dtype_is(view_type(array), TYPES_COMPLEX) ? dtype_promote(real, KILN_C64)
                                                             : real));
    TRY(call_reshape(self, array, 3, lines));
    *array = correlate_parts(self, *array, taps, filter);
    TRY(self->status);
    TRY(call_reshape(self, array, shape.rank, shape.shape));
    for (int i = shape.rank - 1; i >= 0; i--) layout_swap_axes(&array->layout, i, swaps[i]);
    return KILN_OK;
}

static kiln_status build_filter(call *self, array_view *operands, int axis, kiln_extent mode,
                                bool flipped) {
    array_view *array = &operands[0], *taps = &operands[1];
    line_filter filter;
    TRY(plan_filter(operands, &axis, mode, &filter));
    const bool whole =
        dtype_is(view_type(array), TYPES_BITS) && dtype_is(view_type(taps), TYPES_BITS);
    const kiln_dtype result = whole ? KILN_I64 : dtype_promote(view_type(array), view_type(taps));
    const kiln_dtype working = whole ? KILN_F64 : dtype_widen_half(result);
    layout shape = array->layout;
    shape.shape[axis] = filter.results;
    TRY(shape_check(shape.rank, shape.shape));
    if (layout_count(&shape) == 0) return call_fill(self, 0, result, &shape, array);
    const bool complex_taps = dtype_is(view_type(taps), TYPES_COMPLEX);
    TRY(build_cast(self, taps, complex_taps ? working : dtype_component(working)));
    if (complex_taps && !flipped) TRY(build_map(self, OP_conj, taps));
    if (flipped) layout_flip(&taps->layout, 0);
    TRY(filter_axis(self, array, *taps, axis, filter));
    if (whole) TRY(build_map(self, OP_round, array));
    return build_cast(self, array, result);
}

static kiln_array filter_lines(kiln_scope *scope, const kiln_array *arrays, int axis,
                               kiln_extent mode, bool flipped) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, flipped ? "convolve1d" : "correlate1d", 2, arrays, operands))
        return NO_ARRAY;
    return call_end(&self, build_filter(&self, operands, axis, mode, flipped), operands);
}

kiln_array kiln_convolve1d(kiln_scope *scope, kiln_array array, kiln_array taps, int axis,
                           kiln_extent mode) {
    return filter_lines(scope, (kiln_array[]){array, taps}, axis, mode, true);
}

kiln_array kiln_correlate1d(kiln_scope *scope, kiln_array array, kiln_array taps, int axis,
                            kiln_extent mode) {
    return filter_lines(scope, (kiln_array[]){array, taps}, axis, mode, false);
}
