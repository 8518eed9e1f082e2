/* The tasks of the rank filters. Their images are as a resize's, with equal shapes, and may be
 * bool.
 */
#ifndef SRC_CORE_MORPHOLOGY_H
#define SRC_CORE_MORPHOLOGY_H

#include "cl/common/median_plan.h"
#include "cl/common/sort_network.h"
#include "src/core/image.h"

/* The least or the greatest pixel under a mask. inputs[1] is a bool matrix with any strides, which
 * reaches no further from its anchor than the image is long. */
extern const task_kind extreme_filter_task;

typedef struct extreme_filter_parameters {
    bool greatest;
    int anchor_row, anchor_column; /* the mask's place that lies on the output pixel */
} extreme_filter_parameters;

extern const task_kind median_filter_task;

typedef struct median_filter_parameters {
    kiln_border border;
    int rows, columns;
} median_filter_parameters;

static inline const extreme_filter_parameters *extreme_filter_of(const task *self) {
    return self->parameters;
}
static inline const median_filter_parameters *median_filter_of(const task *self) {
    return self->parameters;
}

/* The pixel wanted has the lowest key, and the highest key is the result where there is none. */
key_rule extreme_filter_rule(const task *filter);

static inline key_rule median_filter_rule(const task *filter) {
    return key_rule_create(filter->inputs[0].dtype, dtype_size(filter->inputs[0].dtype), false);
}

/* Whether cl/common/median_square.h has a network for the window. */
static inline bool median_is_small_square(const median_filter_parameters *window) {
    return window->rows == window->columns &&
           (window->rows == 3 || window->rows == 5 || window->rows == 7);
}

/* For teams of `items`. */
median_plan median_plan_of(const task *filter, int64_t items);

#endif
