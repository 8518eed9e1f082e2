#include "src/ops/image/prepare.h"

/* Then one tap has all the weight, and copying is faster and keeps every bit of a 64-bit integer.
 */
static bool samples_whole_pixels(int64_t from, int64_t to, kiln_origin origin) {
    return to > 0 && from % to == 0 && (origin == KILN_ORIGIN_CORNER || from / to % 2 == 1);
}

static resize_parameters simplest(const int64_t *from, const int64_t *to, kiln_interpolation method,
                                  kiln_origin origin) {
    if (method != KILN_AREA)
        return (resize_parameters){samples_whole_pixels(from[HEIGHT], to[HEIGHT], origin) &&
                                           samples_whole_pixels(from[WIDTH], to[WIDTH], origin)
                                       ? KILN_NEAREST
                                       : method,
                                   origin};
    if (from[HEIGHT] == 2 * to[HEIGHT] && from[WIDTH] == 2 * to[WIDTH])
        return (resize_parameters){KILN_LINEAR, KILN_ORIGIN_CENTRE};
    bool repeats = from[HEIGHT] * from[WIDTH] > 0 && to[HEIGHT] % from[HEIGHT] == 0 &&
                   to[WIDTH] % from[WIDTH] == 0;
    return (resize_parameters){repeats ? KILN_NEAREST : KILN_AREA, KILN_ORIGIN_CORNER};
}

static kiln_status build_resize(call *self, array_view *image, int64_t height, int64_t width,
                                kiln_interpolation method, kiln_origin origin) {
    if ((unsigned)method > KILN_AREA)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not a method", (int)method);
    if ((unsigned)origin > KILN_ORIGIN_CORNER)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not an origin", (int)origin);
    image_form form;
    layout shape;
    TRY(image_prepare(self, image, &form));
    TRY(image_resized_shape(image, height, width, &shape));
    resize_parameters parameters = simplest(image->layout.shape, shape.shape, method, origin);
    task_request request = {&resize_task, TASK_PARAMETERS(parameters), .operand_count = 1};
    double operations = parameters.method == KILN_NEAREST ? 0
                        : parameters.method == KILN_CUBIC ? 20
                                                          : 8;
    if (parameters.method == KILN_AREA)
        request.work.operations = 4 * (double)layout_count(&image->layout);
    return image_add_node(self, request, form, &shape, image, operations);
}

kiln_array kiln_resize(kiln_scope *scope, kiln_array image, int64_t height, int64_t width,
                       kiln_interpolation method, kiln_origin origin) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "resize", 1, &image, &source)) return NO_ARRAY;
    return call_end(&self, build_resize(&self, &source, height, width, method, origin), &source);
}
