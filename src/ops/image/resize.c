#include "src/ops/image/prepare.h"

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
    image_form form;
    layout shape;
    TRY(image_prepare(self, image, &form));
    TRY(image_resized_shape(image, height, width, &shape));
    if (samples_whole_pixels(image->layout.shape[HEIGHT], height, origin) &&
        samples_whole_pixels(image->layout.shape[WIDTH], width, origin))
        method = KILN_NEAREST;
    resize_parameters parameters = {method, origin};
    task_request request = {&resize_task, TASK_PARAMETERS(parameters), .operand_count = 1};
    return image_add_node(self, request, form, &shape, image, method == KILN_LINEAR ? 8 : 0);
}

kiln_array kiln_resize(kiln_scope *scope, kiln_array image, int64_t height, int64_t width,
                       kiln_interpolation method, kiln_origin origin) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "resize", 1, &image, &source)) return NO_ARRAY;
    return call_end(&self, build_resize(&self, &source, height, width, method, origin), &source);
}
