/* How median_ranks.h cuts an image into tiles, each of one channel. */
#ifndef CL_COMMON_MEDIAN_PLAN_H
#define CL_COMMON_MEDIAN_PLAN_H

#include "cl/common/sort_key.h"

/* The sorted pixels that one step of a walk tests: the bits of a word. */
enum { MEDIAN_CHUNK = 32 };

typedef struct median_axis {
    i64 input_stride, output_stride;
    i32 size, window, tile, tiles;
} median_axis;

typedef struct median_plan {
    key_rule rule;
    median_axis along, across; /* the window slides along its longer side */
    i64 input_offset, input_batch_stride, output_offset, output_batch_stride;
    i64 tiles;
    i64 room; /* for the pixels that a tile's windows cover, in whole chunks */
    i32 channels, border;
} median_plan;

#endif
