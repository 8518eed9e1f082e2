/* What the launcher and the kernels of the segmented merge sort must agree on. */
#ifndef CL_COMMON_SORT_TILES_H
#define CL_COMMON_SORT_TILES_H

#include "cl/common/sort_segments.h"

/* Where one tile ends and the next starts. */
typedef struct tile_border {
    i64 next_offset; /* the first at or after it */
    i64 begin, end;  /* of the segment that crosses it; both are its own place if none does */
} tile_border;

/* A tile's share of one merge, by places in the whole vector. */
typedef struct merge_part {
    i64 first, second, target;
    i32 first_count, count;
    i64 is_to_spare;
} merge_part;

/* A tile has a share of the segment that comes into it, and of the one that goes out. */
#define TILE_PARTS 2

#endif
