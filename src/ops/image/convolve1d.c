/* Convolution along one axis, as correlations of real outer x n x inner arrays. */
#include "src/core/fft.h"
#include "src/core/filter.h"
#include "src/ops/compose.h"
#include "src/ops/memory_order.h"
#include <kiln/filter.h>

enum {
    FEWEST_TRANSFORMED_TAPS = 65,
    MOST_DIRECT_TAPS = 4096, /* bounds the rounding error of a sum in order */
    FRAME_IN_TAPS = 5,       /* at least; a longer frame saves less than it loses in cache */
    TRANSFORM_LAUNCHES = 8
};

/* In multiply-adds of the direct sums, measured with AVX2: all the steps for one complex number of
 * a pair of frames, and transposing a value. */
#define FRAME_NUMBER_COST 120.0
#define TRANSPOSE_COST 60.0

/* A correlation: out[i] = the sum of taps[j] in[i + j - anchor], for i under `results`. */
typedef struct line_filter {
    int64_t tap_count, anchor, results;
} line_filter;

static line_frames lay_frames(line_filter filter) {
    const int64_t halo = filter.tap_count - 1;
    const int64_t length = min64(power_of_two_above(FRAME_IN_TAPS * filter.tap_count),
                                 fft_fast_length(divide_up(filter.results, 2) + halo));
    return (line_frames){length, length - halo, divide_up(filter.results, 2 * (length - halo)),
                         filter.anchor};
}

/* The request has its kind, parameters, operations and launches. */
static kiln_status add_task(call *self, task_request request, array_view *array, array_view taps,
                            int64_t results) {
    const kiln_dtype real = view_type(array);
    TRY(call_require(self, array, real, 0));
    layout shape = array->layout;
    shape.shape[ALONG] = results;
    request.work.parallelism = (double)layout_count(&shape);
    request.work.bytes = (double)request.work.launches * (double)dtype_size(real) *
                         ((double)layout_count(&array->layout) + request.work.parallelism);
    request.work.fp64 = real == KILN_F64;
    request.operand_count = 2;
    request.operands = (array_view[]){*array, taps};
    request.results[0].dtype = real;
    request.results[0].shape = &shape;
    return call_task(self, &request, array);
}

static kiln_status correlate_lines(call *self, array_view *array, array_view taps,
                                   line_filter filter) {
    const int64_t outer = array->layout.shape[OUTER], inner = array->layout.shape[INNER];
    const line_frames frames = lay_frames(filter);
    const double outputs = (double)(outer * inner * filter.results);
    const double direct = outputs * (double)filter.tap_count;
    const double transformed =
        ((double)(outer * inner * frames.pairs) + 1) * (double)frames.length * FRAME_NUMBER_COST;
    if (filter.tap_count < FEWEST_TRANSFORMED_TAPS ||
        (filter.tap_count <= MOST_DIRECT_TAPS &&
         direct <= transformed + (inner > 1) * outputs * TRANSPOSE_COST)) {
        axis_taps given = {{filter.tap_count, filter.anchor, .kind = TAPS_GIVEN}};
        task_request request = {
            &correlate1d_task, {.operations = direct, .launches = 1}, TASK_PARAMETERS(given)};
        return add_task(self, request, array, taps, filter.results);
    }
    layout_swap_axes(&array->layout, ALONG, INNER);
    TRY(call_reshape(self, array, 3, (int64_t[]){outer * inner, array->layout.shape[INNER], 1}));
    task_request request = {&correlate_frames_task,
                            {.operations = transformed, .launches = TRANSFORM_LAUNCHES},
                            TASK_PARAMETERS(frames)};
    TRY(add_task(self, request, array, taps, filter.results));
    TRY(call_reshape(self, array, 3, (int64_t[]){outer, inner, filter.results}));
    layout_swap_axes(&array->layout, ALONG, INNER);
    return KILN_OK;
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

/* The taps are in their working type. The result replaces the array. */
static kiln_status filter_axis(call *self, array_view *array, array_view taps, int axis,
                               line_filter filter) {
    const axis_order order = take_memory_order(1, 1, array);
    axis = moved_axis(&order, axis);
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
    if (order.rank) restore_order(&order, &array->layout);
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
