/* What the image ops share. Backends see N x H x W x C with packed rows, and never f16. */
#ifndef SRC_OPS_IMAGE_PREPARE_H
#define SRC_OPS_IMAGE_PREPARE_H

#include "src/core/image.h"
#include "src/graph/call.h"

/* How the caller saw an image, and so how the result is returned. */
typedef struct image_form {
    int rank;
    kiln_dtype dtype;
} image_form;

kiln_status image_check_size(const layout *shape);
kiln_status image_check_border(kiln_border border);
kiln_status image_check_window(int height, int width);

/* Checks an operand and brings it to the backends' form. */
kiln_status image_prepare(call *self, array_view *image, image_form *form);

/* The checked shape of a prepared image at another size. */
kiln_status image_resized_shape(const array_view *image, int64_t height, int64_t width,
                                layout *shape);

/* The result replaces the first operand, and has its type unless the request lists a result.
 * `operations` is the arithmetic for each output value, and is added to the request's own. */
kiln_status image_add_node(call *self, task_request request, image_form form, const layout *shape,
                           array_view *operands, double operations);

#endif
