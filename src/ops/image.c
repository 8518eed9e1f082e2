/* Image ops. Backends see N x H x W x C with packed rows, and never f16. */
#include "src/core/image.h"
#include "src/core/fft.h"
#include "src/graph/call.h"
#include <inttypes.h>
#include <kiln/image.h>

/* How the caller saw an image, and so how the result is returned. */
typedef struct image_form {
    int rank;
    kiln_dtype dtype;
} image_form;

static kiln_status check_size(const layout *shape) {
    TRY(shape_check(shape->rank, shape->shape));
    if (shape->shape[HEIGHT] <= KILN_MAX_IMAGE_SIDE &&
        shape->shape[WIDTH] * shape->shape[CHANNELS] <= KILN_MAX_IMAGE_SIDE)
        return KILN_OK;
    return FAIL(KILN_ERROR_SIZE, "an image side is over the limit of 2^30");
}

static kiln_status prepare_image(call *self, array_view *image, image_form *form) {
    layout *view = &image->layout;
    *form = (image_form){view->rank, view_type(image)};
    if (!dtype_is(form->dtype, TYPES_REAL))
        return FAIL(KILN_ERROR_TYPE, "does not take %s images", dtype_name(form->dtype));
    if (view->rank < 2 || view->rank > 4)
        return FAIL(KILN_ERROR_SHAPE, "shape %s is not H x W, H x W x C or N x H x W x C",
                    SHAPE_TEXT(view));
    if (view->rank == 2) layout_insert_axis(view, 2);
    if (view->rank == 3) layout_insert_axis(view, BATCH);
    TRY(check_size(view));
    return call_require(self, image, dtype_widen_half(form->dtype), WIDTH);
}

/* The result replaces the first operand. `operations` is for each output value. */
static kiln_status add_image_node(call *self, task_request request, image_form form,
                                  const layout *shape, array_view *operands, double operations) {
    kiln_dtype dtype = view_type(operands);
    double inputs = (double)layout_count(&operands[0].layout),
           outputs = (double)layout_count(shape);
    request.operands = operands;
    request.results[0].dtype = dtype;
    request.results[0].shape = shape;
    request.work = (work){
        .bytes = (inputs + outputs) * (double)dtype_size(dtype),
        .operations = outputs * operations,
        .parallelism = outputs,
        .launches = 1,
        .fp64 = operations > 0 && dtype_working_float(dtype) == KILN_F64,
    };
    TRY(call_task(self, &request, operands));
    if (form.rank < 4) layout_remove_axis(&operands[0].layout, BATCH);
    operands[0].layout.rank = form.rank;
    return call_require(self, operands, form.dtype, 0);
}

/* Then linear weights are all 0, and copying is faster and keeps every bit of a 64-bit integer. */
static bool samples_whole_pixels(int64_t from, int64_t to, kiln_origin origin) {
    return to > 0 && from % to == 0 && (origin == KILN_ORIGIN_CORNER || from / to % 2 == 1);
}

static kiln_status build_resize(call *self, array_view *image, int64_t height, int64_t width,
                                kiln_interpolation method, kiln_origin origin) {
    if ((unsigned)method > KILN_NEAREST)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not a method", (int)method);
    if ((unsigned)origin > KILN_ORIGIN_CORNER)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not an origin", (int)origin);
    if (height < 0 || width < 0)
        return FAIL(KILN_ERROR_SHAPE, "the size %" PRId64 " x %" PRId64 " is negative", height,
                    width);
    image_form form;
    TRY(prepare_image(self, image, &form));
    layout shape = image->layout;
    shape.shape[HEIGHT] = height;
    shape.shape[WIDTH] = width;
    TRY(check_size(&shape));
    if (layout_count(&image->layout) == 0 && layout_count(&shape) > 0)
        return FAIL(KILN_ERROR_SHAPE, "the image is empty");
    if (samples_whole_pixels(image->layout.shape[HEIGHT], height, origin) &&
        samples_whole_pixels(image->layout.shape[WIDTH], width, origin))
        method = KILN_NEAREST;
    resize_parameters parameters = {method, origin};
    task_request request = {&resize_task, TASK_PARAMETERS(parameters), .operand_count = 1};
    return add_image_node(self, request, form, &shape, image, method == KILN_LINEAR ? 8 : 0);
}

kiln_array kiln_resize(kiln_scope *scope, kiln_array image, int64_t height, int64_t width,
                       kiln_interpolation method, kiln_origin origin) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "resize", 1, &image, &source)) return NO_ARRAY;
    return call_end(&self, build_resize(&self, &source, height, width, method, origin), &source);
}

static kiln_status check_border(kiln_border border) {
    return (unsigned)border <= KILN_BORDER_WRAP
               ? KILN_OK
               : FAIL(KILN_ERROR_ARGUMENT, "%d is not a border", (int)border);
}

static kiln_status check_taps(const array_view *taps) {
    const layout *view = &taps->layout;
    if (!dtype_is(view_type(taps), TYPES_ORDERED))
        return FAIL(KILN_ERROR_TYPE, "does not take %s taps", dtype_name(view_type(taps)));
    if (view->rank != 2 || layout_count(view) == 0)
        return FAIL(KILN_ERROR_SHAPE, "taps must be a non-empty matrix, not %s", SHAPE_TEXT(view));
    if (max64(view->shape[0], view->shape[1]) > KILN_MAX_WINDOW)
        return FAIL(KILN_ERROR_SIZE, "taps of %s are over the limit of %d a side", SHAPE_TEXT(view),
                    KILN_MAX_WINDOW);
    return KILN_OK;
}

static kiln_status build_correlate(call *self, array_view *operands, kiln_border border,
                                   bool flipped) {
    array_view *taps = &operands[1];
    image_form form;
    TRY(check_border(border));
    TRY(prepare_image(self, operands, &form));
    TRY(check_taps(taps));
    TRY(call_require(self, taps, dtype_working_float(form.dtype), 2));
    int anchors[2];
    for (int axis = 0; axis < 2; axis++) {
        int size = (int)taps->layout.shape[axis];
        anchors[axis] = flipped ? size - 1 - size / 2 : size / 2;
        if (flipped) layout_flip(&taps->layout, axis);
    }
    layout shape = operands[0].layout;
    correlate_parameters parameters = {border, anchors[0], anchors[1]};
    task_request request = {&correlate_task, TASK_PARAMETERS(parameters), .operand_count = 2};
    return add_image_node(self, request, form, &shape, operands,
                          fmin((double)layout_count(&taps->layout),
                               fft_correlation_operations(&shape, &taps->layout)));
}

static kiln_array filter(kiln_scope *scope, kiln_array image, kiln_array taps, kiln_border border,
                         bool flipped) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, flipped ? "convolve" : "correlate", 2,
                    (kiln_array[]){image, taps}, operands))
        return NO_ARRAY;
    return call_end(&self, build_correlate(&self, operands, border, flipped), operands);
}

kiln_array kiln_convolve(kiln_scope *scope, kiln_array image, kiln_array taps, kiln_border border) {
    return filter(scope, image, taps, border, true);
}

kiln_array kiln_correlate(kiln_scope *scope, kiln_array image, kiln_array taps,
                          kiln_border border) {
    return filter(scope, image, taps, border, false);
}

static kiln_status build_bilateral(call *self, array_view *image, int radius, double sigma_space,
                                   double sigma_range, kiln_border border) {
    TRY(check_border(border));
    if (radius < 0 || radius > KILN_MAX_WINDOW / 2)
        return FAIL(radius < 0 ? KILN_ERROR_ARGUMENT : KILN_ERROR_SIZE,
                    "the radius must be from 0 to %d, not %d", KILN_MAX_WINDOW / 2, radius);
    if (!(sigma_space > 0 && sigma_range > 0))
        return FAIL(KILN_ERROR_ARGUMENT, "each sigma must be positive");
    image_form form;
    TRY(prepare_image(self, image, &form));
    layout shape = image->layout;
    bilateral_parameters parameters = {border, radius, sigma_space, sigma_range};
    task_request request = {&bilateral_task, TASK_PARAMETERS(parameters), .operand_count = 1};
    double side = 2 * radius + 1;
    return add_image_node(self, request, form, &shape, image, side * side * op_table[OP_exp].cost);
}

kiln_array kiln_bilateral(kiln_scope *scope, kiln_array image, int radius, double sigma_space,
                          double sigma_range, kiln_border border) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "bilateral", 1, &image, &source)) return NO_ARRAY;
    return call_end(
        &self, build_bilateral(&self, &source, radius, sigma_space, sigma_range, border), &source);
}
