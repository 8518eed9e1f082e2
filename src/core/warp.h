/* The tasks of warps and colour conversions. */
#ifndef SRC_CORE_WARP_H
#define SRC_CORE_WARP_H

#include "cl/common/colour_steps.h"
#include "cl/common/warp_map.h"
#include "src/core/image.h"

/* Operands are as for a resize. */
extern const task_kind warp_task;

typedef struct warp_parameters {
    warp_map map;
    int side; /* of the window: 1 for nearest, 2 for linear and 4 for cubic */
    kiln_border border;
} warp_parameters;

/* As a resize, for u8, u16, f32 and f64. The output has 1, 3 or 4 channels and the input's width.
 * It has its height too, except that an NV12 input also has the rows of chroma. */
extern const task_kind colour_task;

typedef struct colour_parameters {
    int step, source; /* see colour_steps.h */
    /* For u8, the matrix times 2^shift is whole numbers, and its weights fit an i16. Offsets have a
     * further half, so there are no ties. f32 holds every sum exactly. */
    int shift;
    double rule[RULE_LENGTH];
} colour_parameters;

/* A rule in a working type. */
typedef union colour_rule {
    f32 singles[RULE_LENGTH];
    f64 doubles[RULE_LENGTH];
} colour_rule;

colour_rule colour_rule_of(const task *conversion);

static inline const warp_parameters *warp_of(const task *self) { return self->parameters; }
static inline const colour_parameters *colour_of(const task *self) { return self->parameters; }

#endif
