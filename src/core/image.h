/* What every backend derives from an image task. */
#ifndef SRC_CORE_IMAGE_H
#define SRC_CORE_IMAGE_H

#include "cl/common/border.h"
#include "cl/common/sampling.h"
#include "src/core/task.h"

enum { BATCH, HEIGHT, WIDTH, CHANNELS };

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
