#include "src/ops/image/prepare.h"

#include <inttypes.h>

kiln_status image_check_size(const layout *shape) {
    TRY(shape_check(shape->rank, shape->shape));
    if (shape->shape[HEIGHT] <= KILN_MAX_IMAGE_SIDE &&
        shape->shape[WIDTH] * shape->shape[CHANNELS] <= KILN_MAX_IMAGE_SIDE)
        return KILN_OK;
    return FAIL(KILN_ERROR_SIZE, "an image side is over the limit of 2^30");
}

kiln_status image_prepare(call *self, array_view *image, image_form *form) {
    layout *view = &image->layout;
    *form = (image_form){view->rank, view_type(image)};
    if (!dtype_is(form->dtype, TYPES_REAL))
        return FAIL(KILN_ERROR_TYPE, "does not take %s images", dtype_name(form->dtype));
    if (view->rank < 2 || view->rank > 4)
        return FAIL(KILN_ERROR_SHAPE, "shape %s is not H x W, H x W x C or N x H x W x C",
                    SHAPE_TEXT(view));
    if (view->rank == 2) layout_insert_axis(view, 2);
    if (view->rank == 3) layout_insert_axis(view, BATCH);
    TRY(image_check_size(view));
    return call_require(self, image, dtype_widen_half(form->dtype), WIDTH);
}

kiln_status image_resized_shape(const array_view *image, int64_t height, int64_t width,
                                layout *shape) {
    if (height < 0 || width < 0)
        return FAIL(KILN_ERROR_SHAPE, "the size %" PRId64 " x %" PRId64 " is negative", height,
                    width);
    *shape = image->layout;
    shape->shape[HEIGHT] = height;
    shape->shape[WIDTH] = width;
    TRY(image_check_size(shape));
    return layout_count(&image->layout) == 0 && layout_count(shape) > 0
               ? FAIL(KILN_ERROR_SHAPE, "the image is empty")
               : KILN_OK;
}

kiln_status image_add_node(call *self, task_request request, image_form form, const layout *shape,
                           array_view *operands, double operations) {
    kiln_dtype dtype = view_type(operands);
    double inputs = (double)layout_count(&operands[0].layout),
           outputs = (double)layout_count(shape);
    request.operands = operands;
    if (!request.results[0].shape) request.results[0].dtype = dtype;
    request.results[0].shape = shape;
    request.work = (work){
        .bytes = inputs * (double)dtype_size(dtype) +
                 outputs * (double)dtype_size(request.results[0].dtype),
        .operations = request.work.operations + outputs * operations,
        .parallelism = outputs,
        .launches = 1,
        .fp64 = operations > 0 && dtype_working_float(dtype) == KILN_F64,
    };
    TRY(call_task(self, &request, operands));
    if (form.rank < 4) layout_remove_axis(&operands[0].layout, BATCH);
    operands[0].layout.rank = form.rank;
    return call_require(self, operands, form.dtype, 0);
}

kiln_status image_check_border(kiln_border border) {
    return (unsigned)border <= KILN_BORDER_WRAP
               ? KILN_OK
               : FAIL(KILN_ERROR_ARGUMENT, "%d is not a border", (int)border);
}

kiln_status image_check_window(int height, int width) {
    bool is_empty = height < 1 || width < 1;
    if (!is_empty && max64(height, width) <= KILN_MAX_WINDOW) return KILN_OK;
    return FAIL(is_empty ? KILN_ERROR_ARGUMENT : KILN_ERROR_SIZE,
                "a window's sides must be from 1 to %d, not %d x %d", KILN_MAX_WINDOW, height,
                width);
}
