/* What the detectors share: the levels that they search, and the keys that rank their corners. */
#ifndef CL_COMMON_CORNERS_H
#define CL_COMMON_CORNERS_H

#include "cl/common/global_memory.h"
#include "cl/common/types.h"

#ifdef __OPENCL_C_VERSION__
#define GROUP_MEMORY __local
#define GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define UNROLL_FULLY _Pragma("unroll")
#define UNALIASED /* Oclgrind cannot run an inlined function with restrict */
#else
#define GROUP_MEMORY
#define GROUP_BARRIER()
#define UNROLL_FULLY _Pragma("GCC unroll 16")
#define UNALIASED restrict
#endif

enum { RING_RADIUS = 3, RING_PIXELS = 16, SHORTEST_ARC = 9 };

/* One level of each image's pyramid. The first is the input, and FAST has no other. */
typedef struct search_level {
    i64 offset, pitch, image_stride; /* of its pixels, in their buffer */
    i64 capacity;                    /* the most corners that it can have */
    i64 first_key, first_row;        /* the sums of the earlier levels' capacities and quotas */
    i32 height, width;
    i32 margin; /* corners lie this far inside, or further */
    i32 shift;  /* the place of a pixel is y 2^shift + x */
    i32 kept;   /* of the corners, by their FAST score */
    i32 quota;  /* of the result's rows */
    f32 scale_x, scale_y;
} search_level;

INLINE i32 ring_x(int index) {
    int turn = index % 8, reach = turn < 4 ? turn : 8 - turn;
    return (reach < RING_RADIUS ? reach : RING_RADIUS) * (index % RING_PIXELS < 8 ? 1 : -1);
}
INLINE i32 ring_y(int index) { return ring_x(index + RING_PIXELS / 4); }

/* Makes the bits of floats order as signed integers do. It is its own inverse. */
INLINE u32 ordered_bits(u32 bits) { return bits >> 31 ? bits ^ 0x7fffffffU : bits; }

/* Keys ascend as scores descend, and then as places ascend. No two corners have the same, so the
 * order in which they are found has no effect. */
INLINE i64 corner_key(f32 score, u32 place) {
    return (i64)((u64)~ordered_bits(to_bits_f32(score)) << 32 | place);
}
INLINE f32 key_score(i64 key) { return from_bits_f32(ordered_bits(~(u32)(key >> 32))); }
INLINE i32 key_x(i64 key, i32 shift) { return (i32)((u32)key & ((1U << shift) - 1)); }
INLINE i32 key_y(i64 key, i32 shift) { return (i32)((u32)key >> shift); }

#endif
