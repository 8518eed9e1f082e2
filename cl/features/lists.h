/* The lists of corners that the detectors' kernels pass on: one for each level of each image. Their
 * lengths stay on the device. Sorting moves a list between two buffers, once for each doubling of
 * its runs, so where it ends depends on its length. */
#ifndef CL_FEATURES_LISTS_H
#define CL_FEATURES_LISTS_H

#include "cl/common/corners.h"

enum { FIRST_RUN = 8 };

/* As LIST_ARGUMENTS of host/opencl/features/detect.c. A list's number is image x level_count +
 * level. */
#define LIST_PARAMETERS                                                                   \
    __global search_level *levels, i32 level_count, i64 image_keys, __global u32 *counts, \
        __global i64 *even_keys, __global i64 *odd_keys

/* Whether a list lies in odd_keys once its runs are at least this long. */
INLINE bool lies_odd(i64 run) { return run > FIRST_RUN && (64 - clz((run - 1) / FIRST_RUN)) % 2; }

#define LIST_START(list) \
    ((list) / level_count * image_keys + levels[(list) % level_count].first_key)
#define SORTED_LIST(list) ((lies_odd(counts[list]) ? odd_keys : even_keys) + LIST_START(list))

#endif
