#include "src/core/morphology.h"
#include "src/ops/image/prepare.h"
#include <kiln/morphology.h>

/* Comparisons, or their equivalent in scalar work, for each value of a median filter that ranks. */
enum { RANKING_OPERATIONS = 1500 };

/* A bool image is checked through a cast that is never computed. */
static kiln_status prepare(call *self, array_view *image, image_form *form) {
    if (view_type(image) != KILN_BOOL) return image_prepare(self, image, form);
    array_view bytes = *image;
    TRY(call_cast(self, &bytes, KILN_U8));
    TRY(image_prepare(self, &bytes, form));
    form->dtype = KILN_BOOL;
    TRY(call_reshape(self, image, bytes.layout.rank, bytes.layout.shape));
    return call_require(self, image, KILN_BOOL, WIDTH);
}

/* `comparisons` is for each value. A vector holds more of a narrow type. */
static kiln_status add_filter(call *self, task_request request, image_form form,
                              array_view *operands, double comparisons) {
    layout shape = operands[0].layout;
    request.work.operations = comparisons * (double)layout_count(&shape) *
                              (double)dtype_size(view_type(operands)) / sizeof(f32);
    return image_add_node(self, request, form, &shape, operands, 0);
}

static kiln_status build_median(call *self, array_view *image, median_filter_parameters window) {
    TRY(image_check_border(window.border));
    TRY(image_check_window(window.rows, window.columns));
    image_form form;
    TRY(prepare(self, image, &form));
    int area = window.rows * window.columns;
    double operations = median_is_small_square(&window) ? 3 * area
                        : area <= LARGEST_SORT_NETWORK
                            ? 8 * area
                            : RANKING_OPERATIONS + 8.0 * (window.rows + window.columns);
    task_request request = {&median_filter_task, TASK_PARAMETERS(window), .operand_count = 1};
    return add_filter(self, request, form, image, operations);
}

kiln_array kiln_median_filter(kiln_scope *scope, kiln_array image, int height, int width,
                              kiln_border border) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "median_filter", 1, &image, &source)) return NO_ARRAY;
    median_filter_parameters window = {border, height, width};
    return call_end(&self, build_median(&self, &source, window), &source);
}

static kiln_status prepare_mask(call *self, array_view *mask) {
    const layout *view = &mask->layout;
    if (!dtype_is(view_type(mask), TYPES_ORDERED))
        return FAIL(KILN_ERROR_TYPE, "does not take a %s mask", dtype_name(view_type(mask)));
    if (view->rank != 2 || layout_count(view) == 0)
        return FAIL(KILN_ERROR_SHAPE, "a mask must be a non-empty matrix, not %s",
                    SHAPE_TEXT(view));
    if (max64(view->shape[0], view->shape[1]) > KILN_MAX_WINDOW)
        return FAIL(KILN_ERROR_SIZE, "a mask of %s is over the limit of %d a side",
                    SHAPE_TEXT(view), KILN_MAX_WINDOW);
    return call_require(self, mask, KILN_BOOL, 2);
}

/* Reflects an axis if asked, cuts off what can never lie on the image, and returns the anchor. */
static int place_mask(layout *mask, int axis, int64_t image_size, bool reflects) {
    int64_t size = mask->shape[axis], anchor = reflects ? size - 1 - size / 2 : size / 2;
    if (reflects) layout_flip(mask, axis);
    int64_t reach = max64(image_size - 1, 0), first = max64(anchor - reach, 0);
    mask->offset += first * mask->strides[axis];
    mask->shape[axis] = min64(size, anchor + reach + 1) - first;
    return (int)(anchor - first);
}

static kiln_status build_extreme(call *self, array_view *image, array_view mask, bool greatest) {
    image_form form;
    TRY(prepare(self, image, &form));
    extreme_filter_parameters parameters = {
        greatest, place_mask(&mask.layout, 0, image->layout.shape[HEIGHT], greatest),
        place_mask(&mask.layout, 1, image->layout.shape[WIDTH], greatest)};
    task_request request = {&extreme_filter_task, TASK_PARAMETERS(parameters), .operand_count = 2};
    array_view operands[] = {*image, mask};
    TRY(add_filter(self, request, form, operands,
                   (double)(mask.layout.shape[0] + mask.layout.shape[1])));
    *image = operands[0];
    return KILN_OK;
}

static kiln_array filter(kiln_scope *scope, const char *name, kiln_array image, kiln_array mask,
                         bool greatest_first, int steps) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, name, 2, (kiln_array[]){image, mask}, operands)) return NO_ARRAY;
    kiln_status status = prepare_mask(&self, &operands[1]);
    for (int step = 0; step < steps && status == KILN_OK; step++)
        status = build_extreme(&self, operands, operands[1], greatest_first == (step == 0));
    return call_end(&self, status, operands);
}

kiln_array kiln_erode(kiln_scope *scope, kiln_array image, kiln_array mask) {
    return filter(scope, "erode", image, mask, false, 1);
}

kiln_array kiln_dilate(kiln_scope *scope, kiln_array image, kiln_array mask) {
    return filter(scope, "dilate", image, mask, true, 1);
}

kiln_array kiln_opening(kiln_scope *scope, kiln_array image, kiln_array mask) {
    return filter(scope, "opening", image, mask, false, 2);
}

kiln_array kiln_closing(kiln_scope *scope, kiln_array image, kiln_array mask) {
    return filter(scope, "closing", image, mask, true, 2);
}
