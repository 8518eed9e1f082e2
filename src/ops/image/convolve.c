#include "src/core/fft.h"
#include "src/ops/image/filters.h"
#include "src/ops/image/prepare.h"

kiln_status window_taps_prepare(call *self, array_view *taps, int rank, kiln_dtype pixels,
                                bool flipped) {
    layout *view = &taps->layout;
    if (!dtype_is(view_type(taps), TYPES_ORDERED))
        return FAIL(KILN_ERROR_TYPE, "does not take %s taps", dtype_name(view_type(taps)));
    if (view->rank != rank || layout_count(view) == 0)
        return FAIL(KILN_ERROR_SHAPE, "taps must be a non-empty %s, not %s",
                    rank == 1 ? "vector" : "matrix", SHAPE_TEXT(view));
    if (max64(view->shape[0], view->shape[rank - 1]) > KILN_MAX_WINDOW)
        return FAIL(KILN_ERROR_SIZE, "taps of %s are over the limit of %d a side", SHAPE_TEXT(view),
                    KILN_MAX_WINDOW);
    TRY(call_require(self, taps, dtype_working_float(pixels), rank));
    for (int axis = 0; flipped && axis < rank; axis++) layout_flip(view, axis);
    return KILN_OK;
}

static kiln_status build_correlate(call *self, array_view *operands, kiln_border border,
                                   bool flipped) {
    array_view *taps = &operands[1];
    image_form form;
    TRY(image_check_border(border));
    TRY(image_prepare(self, operands, &form));
    TRY(window_taps_prepare(self, taps, 2, form.dtype, flipped));
    layout shape = operands[0].layout;
    correlate_parameters parameters = {border, window_anchor(taps->layout.shape[0], flipped),
                                       window_anchor(taps->layout.shape[1], flipped)};
    task_request request = {&correlate_task, TASK_PARAMETERS(parameters), .operand_count = 2};
    return image_add_node(self, request, form, &shape, operands,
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
