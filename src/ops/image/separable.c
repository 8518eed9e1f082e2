/* Separable filters: with the caller's taps, and the Gaussian, box and Sobel filters. */
#include "src/core/filter.h"
#include "src/ops/image/filters.h"
#include "src/ops/image/prepare.h"
#include <kiln/filter.h>

/* In sigmas. The first is SciPy's. Beyond the second, taps are under 2^-100 of the centre's, and
 * would soon be subnormal. */
#define USUAL_GAUSSIAN_REACH 4.0
#define FARTHEST_GAUSSIAN_REACH 12.0

enum { LARGEST_SOBEL = 31, LARGEST_SHORT_SOBEL = 5 };

static axis_taps centred_taps(int kind, int64_t count, double scale) {
    return (axis_taps){{.count = count, .anchor = count / 2, .kind = kind}, scale};
}

/* The first operand has been prepared, and `form` has the type of the result. */
static kiln_status add_separable(call *self, array_view *operands, image_form form,
                                 separable_parameters filter) {
    TRY(image_check_border(filter.border));
    layout shape = operands[0].layout;
    task_request request = {&separable_task, TASK_PARAMETERS(filter),
                            .operand_count = filter.axes[0].rule.kind == TAPS_GIVEN ? 3 : 1,
                            .results = {{dtype_widen_half(form.dtype), &shape}}};
    int64_t taps = separable_tap_count(&filter);
    return image_add_node(self, request, form, &shape, operands,
                          (double)(is_box(&filter) ? min64(taps, RUNNING_SUM_TAPS) : taps));
}

static kiln_status build_given(call *self, array_view *operands, kiln_border border, bool flipped) {
    image_form form;
    TRY(image_prepare(self, operands, &form));
    separable_parameters filter = {border};
    for (int axis = 0; axis < 2; axis++) {
        array_view *taps = &operands[1 + axis];
        TRY(window_taps_prepare(self, taps, 1, form.dtype, flipped));
        filter.axes[axis] = centred_taps(TAPS_GIVEN, taps->layout.shape[0], 1);
        filter.axes[axis].rule.anchor = window_anchor(taps->layout.shape[0], flipped);
    }
    return add_separable(self, operands, form, filter);
}

static kiln_array filter_given(kiln_scope *scope, const kiln_array *arrays, kiln_border border,
                               bool flipped) {
    call self;
    array_view operands[3];
    if (!call_begin(&self, scope, flipped ? "convolve_separable" : "correlate_separable", 3, arrays,
                    operands))
        return NO_ARRAY;
    return call_end(&self, build_given(&self, operands, border, flipped), operands);
}

kiln_array kiln_convolve_separable(kiln_scope *scope, kiln_array image, kiln_array vertical,
                                   kiln_array horizontal, kiln_border border) {
    return filter_given(scope, (kiln_array[]){image, vertical, horizontal}, border, true);
}

kiln_array kiln_correlate_separable(kiln_scope *scope, kiln_array image, kiln_array vertical,
                                    kiln_array horizontal, kiln_border border) {
    return filter_given(scope, (kiln_array[]){image, vertical, horizontal}, border, false);
}

static kiln_status build_gaussian(call *self, array_view *image, double sigma, int radius,
                                  kiln_border border) {
    if (!(sigma >= 0 && isfinite(sigma)) || radius < 0)
        return FAIL(KILN_ERROR_ARGUMENT, "sigma and the radius must be finite and not negative");
    double reach = floor(radius ? fmin(radius, FARTHEST_GAUSSIAN_REACH * sigma)
                                : USUAL_GAUSSIAN_REACH * sigma + 0.5);
    if (2 * reach + 1 > KILN_MAX_WINDOW)
        return FAIL(KILN_ERROR_SIZE, "the radius is over the limit of %d", KILN_MAX_WINDOW / 2);
    image_form form;
    TRY(image_prepare(self, image, &form));
    double steepness = reach > 0 ? M_SQRT1_2 / sigma : 0, side = 0;
    for (int d = (int)reach; d > 0; d--) side += exp(-(steepness * d) * (steepness * d));
    axis_taps taps = centred_taps(TAPS_GAUSSIAN, 2 * (int64_t)reach + 1, 1 / (1 + 2 * side));
    taps.steepness = steepness;
    return add_separable(self, image, form, (separable_parameters){border, {taps, taps}});
}

kiln_array kiln_gaussian_filter(kiln_scope *scope, kiln_array image, double sigma, int radius,
                                kiln_border border) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "gaussian_filter", 1, &image, &source)) return NO_ARRAY;
    return call_end(&self, build_gaussian(&self, &source, sigma, radius, border), &source);
}

static kiln_status build_box(call *self, array_view *image, int height, int width,
                             kiln_border border) {
    TRY(image_check_window(height, width));
    image_form form;
    TRY(image_prepare(self, image, &form));
    separable_parameters filter = {
        border,
        {centred_taps(TAPS_FLAT, height, 1), centred_taps(TAPS_FLAT, width, 1.0 / height / width)}};
    return add_separable(self, image, form, filter);
}

kiln_array kiln_box_filter(kiln_scope *scope, kiln_array image, int height, int width,
                           kiln_border border) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "box_filter", 1, &image, &source)) return NO_ARRAY;
    return call_end(&self, build_box(&self, &source, height, width, border), &source);
}

static kiln_status build_sobel(call *self, array_view *image, kiln_direction direction, int size,
                               kiln_border border) {
    if ((unsigned)direction > KILN_ALONG_X)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not a direction", (int)direction);
    if (size < 3 || size > LARGEST_SOBEL || size % 2 == 0)
        return FAIL(KILN_ERROR_ARGUMENT, "the size must be odd and from 3 to %d, not %d",
                    LARGEST_SOBEL, size);
    image_form form;
    TRY(image_prepare(self, image, &form));
    if (dtype_is(form.dtype, TYPES_INTEGER))
        form.dtype = dtype_size(form.dtype) == 1 && size <= LARGEST_SHORT_SOBEL
                         ? KILN_I16
                         : dtype_working_float(form.dtype);
    axis_taps smooth = centred_taps(TAPS_BINOMIAL, size, 1);
    separable_parameters filter = {border, {smooth, smooth}};
    filter.axes[direction == KILN_ALONG_Y ? VERTICAL : HORIZONTAL].rule.kind = TAPS_SLOPE;
    return add_separable(self, image, form, filter);
}

kiln_array kiln_sobel(kiln_scope *scope, kiln_array image, kiln_direction direction, int size,
                      kiln_border border) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "sobel", 1, &image, &source)) return NO_ARRAY;
    return call_end(&self, build_sobel(&self, &source, direction, size, border), &source);
}
