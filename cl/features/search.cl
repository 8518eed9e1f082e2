/* FAST's search of one level, in pixels of type T, for arcs of ARC. A group copies a tile to local
 * memory and scores TILE_ROWS x TILE_WIDTH of it, LANES at a time, wherever a bound from four
 * pixels allows a corner. With suppression the outermost scores only serve as neighbours. The group
 * then appends its corners' keys to the level's list, in any order, with one global atomic
 * addition. */
#include "cl/features/lists.h"

#if LANES == 1
#define PIXELS T
#define LOAD(address) (*(address))
#define STORE(values, address) (*(address) = (values))
#define ANY(mask) (mask)
#else
typedef T PIXELS __attribute__((ext_vector_type(LANES)));
#define LOAD(address) JOIN(vload, LANES)(0, address)
#define STORE(values, address) JOIN(vstore, LANES)(values, 0, address)
#define ANY(mask) any_bytes(convert_char16(mask))
INLINE bool any_bytes(char16 mask) { return (as_ulong2(mask).x | as_ulong2(mask).y) != 0; }
#endif

INLINE PIXELS TYPED(load_pixels)(const __local T *address) { return LOAD(address); }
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

/* The tile starts at (left, top), and repeats the level's edges beyond them. */
INLINE void stage(__local T *tile, const __global T *pixels, i64 pitch, i32 height, i32 width,
                  i32 top, i32 left) {
    EACH_VECTOR(i, 0, STAGED) {
        const __global T *row = pixels + clamp(top + (i32)(i / PITCH), 0, height - 1) * pitch;
        i32 x = left + (i32)(i % PITCH);
        if (LANES > 1 && x >= 0 && x + LANES <= width)
            STORE(LOAD(row + x), tile + i);
        else
            for (int lane = 0; lane < LANES; lane++)
                tile[i + lane] = row[clamp(x + lane, 0, width - 1)];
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
        STORE(found, scores + i);
        if (x < first.x || x + LANES > end.x)
            for (int lane = 0; lane < LANES; lane++)
                if (x + lane < first.x || x + lane >= end.x) scores[i + lane] = 0;
    }
}

INLINE void collect(__local u16 *corners, volatile __local u32 *count, const __local T *scores,
                    i32 reach, PIXELS threshold) {
    EACH_VECTOR(i, reach * TILE_WIDTH, SCORED - reach * TILE_WIDTH) {
        const __local T *own = scores + i;
        if (!ANY(LOAD(own) > threshold)) continue;
        T least[LANES];
        STORE(reach ? TYPED(score_to_beat)(own - TILE_WIDTH, own, own + TILE_WIDTH, threshold)
                    : threshold,
              least);
        u32 lanes = 0;
        UNROLL_FULLY
        for (int lane = 0; lane < LANES; lane++) lanes |= (u32)(own[lane] > least[lane]) << lane;
        for (; lanes; lanes &= lanes - 1) {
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
