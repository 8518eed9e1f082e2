/* FAST's search of one level, in pixels of type T, for arcs of ARC. A group copies a tile to local
 * memory and scores TILE_ROWS x TILE_WIDTH of it, LANES at a time, wherever a bound from four
 * pixels allows a corner. With suppression the outermost scores only serve as neighbours. The group
 * then appends its corners' keys to the level's list, in any order, with one global atomic
 * addition. */
#include "cl/features/lists.h"

#if LANES == 1
#define PIXELS T
#define AT(space, address) (*(address))
#define ANY(mask) (mask)
#define LANE_BITS(mask) (mask)
#else
/* PoCL makes vload16 of bytes from many small loads. */
typedef T PIXELS __attribute__((ext_vector_type(16)));
typedef struct __attribute__((packed, may_alias)) {
    PIXELS values;
} unaligned;
#define AT(space, address) (((space unaligned *)(address))->values)
#define ANY(mask) any_bytes(as_ulong2(convert_char16(mask)))
#define LANE_BITS(mask) byte_bits(as_ulong2(convert_char16(mask)))
INLINE bool any_bytes(ulong2 mask) { return (mask.x | mask.y) != 0; }
INLINE u32 byte_bits(ulong2 mask) {
    mask = (mask & 0x8040201008040201UL) * 0x0101010101010101UL >> 56;
    return (u32)(mask.x | mask.y << 8);
}
#endif

INLINE PIXELS TYPED(load_pixels)(const __local T *address) { return AT(const __local, address); }
INLINE PIXELS TYPED(lesser)(PIXELS a, PIXELS b) { return a < b ? a : b; }
INLINE PIXELS TYPED(greater)(PIXELS a, PIXELS b) { return a > b ? a : b; }
#if T_IS_FLOAT
INLINE PIXELS TYPED(excess)(PIXELS a, PIXELS b) { return a - b; }
INLINE PIXELS TYPED(where_finite)(PIXELS tested, PIXELS values) {
    return fabs(tested) < INFINITY ? values : (PIXELS)0;
}
#else
INLINE PIXELS TYPED(excess)(PIXELS a, PIXELS b) { return TYPED(greater)(a, b) - b; }
#endif

#include "cl/common/corner_score.h"

#define PITCH (TILE_WIDTH + (LANES > 8 ? LANES : 8))
#define STAGED (PITCH * (TILE_ROWS + 2 * RING_RADIUS))
#define SCORED (TILE_WIDTH * TILE_ROWS)
#define EACH_VECTOR(i, begin, end) \
    for (u32 i = (begin) + get_local_id(0) * LANES; i < (end); i += GROUP_SIZE * LANES)

/* The tile starts at (left, top). What lies outside the level is left unset. */
INLINE void stage(__local T *tile, const __global T *pixels, i64 pitch, i32 height, i32 width,
                  i32 top, i32 left) {
    EACH_VECTOR(i, 0, STAGED) {
        i32 y = top + (i32)(i / PITCH), x = left + (i32)(i % PITCH);
        if (y < 0 || y >= height || x >= width) continue;
        const __global T *row = pixels + y * pitch;
        if (x >= 0 && x + LANES <= width)
            AT(__local, tile + i) = AT(const __global, row + x);
        else if (LANES > 1)
            for (int lane = max(-x, 0); lane < width - x && lane < LANES; lane++)
                tile[i + lane] = row[x + lane];
    }
}

INLINE PIXELS score_pixels(const __local T *centre, PIXELS threshold) {
    PIXELS ring[RING_PIXELS], own = TYPED(load_ring)(ring, centre, PITCH, 4), found = 0;
    if (ANY(TYPED(score_bound)(own, ring, 4, true) > threshold))
        found = TYPED(corner_score)(centre, PITCH, ARC, true);
    if (ANY(TYPED(score_bound)(own, ring, 4, false) > threshold))
        found = TYPED(greater)(found, TYPED(corner_score)(centre, PITCH, ARC, false));
    return ANY(found > threshold) ? TYPED(sound_scores)(centre, PITCH, found) : (PIXELS)0;
}

/* Scores outside rows [first.y, end.y) and columns [first.x, end.x) of the tile are 0. */
INLINE void score(__local T *scores, const __local T *tile, int2 first, int2 end,
                  PIXELS threshold) {
    EACH_VECTOR(i, 0, SCORED) {
        i32 y = i / TILE_WIDTH, x = i % TILE_WIDTH;
        const __local T *centre = tile + (y + RING_RADIUS) * PITCH + x + RING_RADIUS;
        PIXELS found = 0;
        if (y >= first.y && y < end.y && x < end.x) found = score_pixels(centre, threshold);
        AT(__local, scores + i) = found;
        if (x < first.x || x + LANES > end.x)
            for (int lane = 0; lane < LANES; lane++)
                if (x + lane < first.x || x + lane >= end.x) scores[i + lane] = 0;
    }
}

INLINE void collect(__local u16 *corners, volatile __local u32 *count, const __local T *scores,
                    i32 reach, PIXELS threshold) {
    EACH_VECTOR(i, reach * TILE_WIDTH, SCORED - reach * TILE_WIDTH) {
        const __local T *own = scores + i;
        PIXELS found = TYPED(load_pixels)(own), least = threshold;
        if (!ANY(found > least)) continue;
        if (reach) least = TYPED(score_to_beat)(own - TILE_WIDTH, own, own + TILE_WIDTH, least);
        for (u32 lanes = LANE_BITS(found > least); lanes; lanes &= lanes - 1) {
            u32 place = i + popcount(~lanes & (lanes - 1));
            if (place % TILE_WIDTH - reach < TILE_WIDTH - 2 * reach)
                corners[atomic_inc(count)] = (u16)place;
        }
    }
}

/* It also enters the level in `levels`, for the later kernels. */
GROUP_KERNEL search(LIST_PARAMETERS, const __global T *pixels, search_level level, i32 index,
                    f32 threshold, i32 reach, u32 tiles_across, u32 tiles_down) {
    __local T tile[STAGED], padded_scores[SCORED + 2 * LANES];
    __local u16 corners[SCORED];
    __local u32 count, start;
    __local T *scores = padded_scores + LANES;
    u32 group = get_group_id(0), band = group / tiles_across;
    i64 image = band / tiles_down;
    i32 left = level.margin - reach + (i32)(group % tiles_across) * (TILE_WIDTH - 2 * reach);
    i32 top = level.margin - reach + (i32)(band % tiles_down) * (TILE_ROWS - 2 * reach);
    if (get_global_id(0) == 0) levels[index] = level;
    if (get_local_id(0) == 0) count = 0;
    stage(tile, pixels + (level.offset + image * level.image_stride), level.pitch, level.height,
          level.width, top - RING_RADIUS, left - RING_RADIUS);
    GROUP_BARRIER();
    int2 corner = (int2)(left, top);
    score(scores, tile, level.margin - corner,
          (int2)(level.width, level.height) - level.margin - corner, (PIXELS)(T)threshold);
    GROUP_BARRIER();
    collect(corners, &count, scores, reach, (PIXELS)(T)threshold);
    GROUP_BARRIER();
    if (get_local_id(0) == 0 && count > 0)
        start = atomic_add(&counts[image * level_count + index], count);
    GROUP_BARRIER();
    for (u32 i = get_local_id(0); i < count; i += GROUP_SIZE) {
        u32 place = corners[i], y = top + place / TILE_WIDTH, x = left + place % TILE_WIDTH;
        even_keys[image * image_keys + level.first_key + start + i] =
            corner_key(scores[place], (y << level.shift) + x);
    }
}
