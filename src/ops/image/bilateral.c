#include "src/ops/image/prepare.h"

static kiln_status build_bilateral(call *self, array_view *image, int radius, double sigma_space,
                                   double sigma_range, kiln_border border) {
    TRY(image_check_border(border));
    if (radius < 0 || radius > KILN_MAX_WINDOW / 2)
        return FAIL(radius < 0 ? KILN_ERROR_ARGUMENT : KILN_ERROR_SIZE,
                    "the radius must be from 0 to %d, not %d", KILN_MAX_WINDOW / 2, radius);
    if (!(sigma_space > 0 && sigma_range > 0))
        return FAIL(KILN_ERROR_ARGUMENT, "each sigma must be positive");
    image_form form;
    TRY(image_prepare(self, image, &form));
    layout shape = image->layout;
    bilateral_parameters parameters = {border, radius, sigma_space, sigma_range};
    task_request request = {&bilateral_task, TASK_PARAMETERS(parameters), .operand_count = 1};
    double side = 2 * radius + 1;
    return image_add_node(self, request, form, &shape, image, side * side * op_table[OP_exp].cost);
}

kiln_array kiln_bilateral(kiln_scope *scope, kiln_array image, int radius, double sigma_space,
                          double sigma_range, kiln_border border) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "bilateral", 1, &image, &source)) return NO_ARRAY;
    return call_end(
        &self, build_bilateral(&self, &source, radius, sigma_space, sigma_range, border), &source);
}
