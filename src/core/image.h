/* What every backend derives from an image task. */
#ifndef SRC_CORE_IMAGE_H
#define SRC_CORE_IMAGE_H

#include "cl/common/border.h"
#include "cl/common/sampling.h"
#include "src/core/task.h"
#include <kiln/image.h>

enum { BATCH, HEIGHT, WIDTH, CHANNELS };

/* inputs[0] and outputs[0] are N x H x W x C of one type, never f16, with the last two axes packed.
 * The output is packed whole. */
extern const task_kind resize_task;

typedef struct resize_parameters {
    kiln_interpolation method;
    kiln_origin origin;
} resize_parameters; /* area has the corner origin */

/* As resize, with equal shapes. inputs[1] is a matrix of taps with any strides, of the image's
 * dtype_working_float. */
extern const task_kind correlate_task;

typedef struct correlate_parameters {
    kiln_border border;
    int anchor_row, anchor_column; /* the tap that lies on the output pixel */
} correlate_parameters;

/* As resize, with equal shapes. */
extern const task_kind bilateral_task;

typedef struct bilateral_parameters {
    kiln_border border;
    int radius;
    double sigma_space, sigma_range;
} bilateral_parameters;

static inline const resize_parameters *resize_of(const task *self) { return self->parameters; }
static inline const correlate_parameters *correlate_of(const task *self) {
    return self->parameters;
}
static inline const bilateral_parameters *bilateral_of(const task *self) {
    return self->parameters;
}

static inline int64_t image_row_elements(const operand *image) {
    return image->layout.shape[WIDTH] * image->layout.shape[CHANNELS];
}

/* For HEIGHT or WIDTH of a resize. With the nearest method, a sample's `whole` is the pixel. */
sampler resize_sampler(const task *resize, int axis);

/* A bilateral weight is 2^-((space d)^2 + (range v)^2), or 0 where that exponent is not above
 * `cutoff`, which keeps weights far from the subnormal numbers. Both scales are finite in the
 * image's working type. */
typedef struct bilateral_scales {
    double space, range, cutoff;
} bilateral_scales;

bilateral_scales bilateral_scales_of(const task *bilateral);

#endif
