#include "src/core/image.h"

#include <float.h>

const task_kind resize_task = {.name = "resize", .takes_any_data = true},
                correlate_task = {.name = "correlate", .takes_any_data = true},
                bilateral_task = {.name = "bilateral", .takes_any_data = true};

#define SAME_BORDER(name) ((int)BORDER_##name == (int)KILN_BORDER_##name)
_Static_assert(SAME_BORDER(EDGE) && SAME_BORDER(ZERO) && SAME_BORDER(MIRROR) &&
                   SAME_BORDER(SYMMETRIC) && SAME_BORDER(WRAP),
               "kernels take a kiln_border as it is");

/* Both are positive. */
static int64_t common_divisor(int64_t a, int64_t b) { return a % b ? common_divisor(b, a % b) : b; }

/* In lowest terms, so that simple ratios have exact weights. */
sampler resize_sampler(const task *resize, int axis) {
    int64_t size = resize->inputs[0].layout.shape[axis], to = resize->outputs[0].layout.shape[axis];
    int64_t divisor = common_divisor(size, to), from = size / divisor;
    to /= divisor;
    int64_t shift = resize_of(resize)->origin == KILN_ORIGIN_CORNER ? 0
                    : resize_of(resize)->method == KILN_NEAREST     ? from
                                                                    : from - to;
    return (sampler){.start = 2 * to + shift,
                     .whole_step = from / to,
                     .part_step = 2 * (from % to),
                     .denominator = 2 * to,
                     .source_size = size};
}

/* A space scale beyond these makes every weight 0, or changes none. */
#define STEEPEST_SPACE 64.0
#define FLATTEST_SPACE 0x1p-48

bilateral_scales bilateral_scales_of(const task *bilateral) {
    bool single = dtype_working_float(bilateral->inputs[0].dtype) == KILN_F32;
    double unit = sqrt(M_LOG2E / 2), space = unit / bilateral_of(bilateral)->sigma_space;
    return (bilateral_scales){
        .space = space < FLATTEST_SPACE ? 0 : fmin(space, STEEPEST_SPACE),
        .range = fmin(unit / bilateral_of(bilateral)->sigma_range, single ? FLT_MAX : DBL_MAX),
        .cutoff = single ? -100 : -960,
    };
}
