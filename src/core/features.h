/* The tasks of the detectors and of matching, and the plans that both backends follow. */
#ifndef SRC_CORE_FEATURES_H
#define SRC_CORE_FEATURES_H

#include "cl/common/matches.h"
#include "cl/common/orb.h"
#include "src/core/image.h"
#include <kiln/features.h>

/* inputs[0] is N x H x W x 1 with packed rows, and has a pixel within the margin. It is u8, or for
 * FAST f32. The outputs are the public op's, with a batch axis. */
extern const task_kind fast_task, orb_task;

typedef struct detector_parameters {
    float threshold; /* for u8, a whole number up to 255 */
    int arc, margin, levels;
    bool suppress;
    int64_t max_points;
    double scale_step;
} detector_parameters;

static inline const detector_parameters *detector_of(const task *self) { return self->parameters; }

/* The levels after the first lie in one buffer, with rows on cache lines. */
typedef struct pyramid {
    int level_count;
    int64_t image_bytes, image_keys; /* of one image: those levels, and all capacities */
    search_level levels[KILN_MAX_ORB_LEVELS];
} pyramid;

void pyramid_init(pyramid *self, const task *detection);

/* The inputs are the queries and the candidates, as N x rows x B of u8 with packed rows, where B is
 * a multiple of 4; and then any counts, as N of i64. The outputs are the public op's. */
extern const task_kind match_task;

typedef struct match_parameters {
    int counts[2]; /* which inputs they are, or 0 */
} match_parameters;

/* Cuts the work into about `parts` or more, with queries in blocks of `block_rows`. */
match_plan match_plan_of(const task *matching, int64_t block_rows, int64_t parts);

/* The memory that has the counts of input 0 or 1, if there are any. */
static inline void *match_counts(const task *matching, int side) {
    return matching->inputs[((const match_parameters *)matching->parameters)->counts[side]].memory;
}

static inline size_t match_key_bytes(const match_plan *plan) {
    return plan->batch * plan->pieces * plan->queries.rows * 2 * sizeof(u32);
}

#endif
