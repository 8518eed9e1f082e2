/* The tasks of the separable and one-dimensional filters. */
#ifndef SRC_CORE_FILTER_H
#define SRC_CORE_FILTER_H

#include "cl/common/taps.h"
#include "cl/filter/frames.h"
#include "src/core/device.h"
#include "src/core/image.h"

/* A rule's offset and stride are not set here: see placed_taps. */
typedef struct axis_taps {
    tap_rule rule;
    double scale, steepness;
} axis_taps;

enum { VERTICAL, HORIZONTAL };

/* As resize, with equal shapes, but the output may have another type of the same working float.
 * Given taps are inputs[1] and inputs[2], vectors of that float with any stride. */
extern const task_kind separable_task;

typedef struct separable_parameters {
    kiln_border border;
    axis_taps axes[2];
} separable_parameters;

/* inputs[0] is outer x n x inner and outputs[0] outer x m x inner, both packed, and f32 or f64.
 * inputs[1] is a vector of taps of that type, with any stride. The parameters are an axis_taps:
 * out[i] = the sum of taps[j] in[i + j - anchor], with zeros outside. */
extern const task_kind correlate1d_task;

/* The same with an inner size of 1, by transforms. The parameters are line_frames. */
extern const task_kind correlate_frames_task;

enum { OUTER, ALONG, INNER };

static inline const separable_parameters *separable_of(const task *self) {
    return self->parameters;
}

/* The taps with their place in `given`, which is read only if they are of that kind. */
static inline axis_taps placed_taps(axis_taps taps, const operand *given) {
    if (taps.rule.kind != TAPS_GIVEN) return taps;
    taps.rule.offset = given->layout.offset;
    taps.rule.stride = given->layout.strides[0];
    return taps;
}

/* Running sums cost about as much as a box whose sides add up to this. Measured with AVX2. */
enum { RUNNING_SUM_TAPS = 22 };

static inline bool is_box(const separable_parameters *filter) {
    return filter->axes[VERTICAL].rule.kind == TAPS_FLAT;
}
static inline int64_t separable_tap_count(const separable_parameters *filter) {
    return filter->axes[VERTICAL].rule.count + filter->axes[HORIZONTAL].rule.count;
}

/* The offer of an implementation that takes running sums. */
fitness offer_running_sums(const device *target, const task *separable);

#endif
