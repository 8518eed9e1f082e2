/* ORB's arithmetic, after Rublee, Rabaud, Konolige and Bradski, "ORB: an efficient alternative to
 * SIFT or SURF". All that decides a result is in integers, so every device gets the same. */
#ifndef CL_COMMON_ORB_H
#define CL_COMMON_ORB_H

#include "cl/common/corners.h"

enum {
    PATCH_RADIUS = 15,
    PATCH_PITCH = 32, /* one column more than a patch has, which is read and ignored */
    ORB_MARGIN = PATCH_PITCH - PATCH_RADIUS - 1,
    BOX_SIDE = 5, /* a test compares the sums of two boxes */
    TEST_RADIUS = PATCH_RADIUS - BOX_SIDE / 2,
    BOX_COUNT = (2 * TEST_RADIUS + 1) * PATCH_PITCH,
    TEST_COUNT = 256,
    TEST_SLANT = 2,      /* the furthest apart that a test's boxes are in x */
    SHORTEST_TEST = 3,   /* and the nearest in y */
    PATTERN_TRIALS = 24, /* enough for every test, with this seed */
    HARRIS_RADIUS = 3,
    BLEND_BITS = 6, /* of a weight; the most that a signed byte holds */
    TURN_BITS = 14, /* of a sine */
    POINT_COLUMNS = 5
};

/* A level is a linear resize of the one before: rows are blended and rounded, then columns. Steps
 * and positions have 32 bits of fraction. */
INLINE u64 shrink_step(i32 from, i32 to) { return ((u64)from << 32) / (u64)to; }
INLINE u64 shrink_position(u64 step, i32 index) {
    return (step - (1UL << 32)) / 2 + (u64)index * step + (1UL << (31 - BLEND_BITS));
}
INLINE i32 shrink_first(u64 position) { return (i32)(position >> 32); }
INLINE u8 shrink_weight(u64 position) { return (u8)((u32)position >> (32 - BLEND_BITS)); }
/* The weight is 0 at the last pixel. */
INLINE i32 shrink_second(u64 position) {
    return shrink_first(position) + (shrink_weight(position) > 0);
}
INLINE u8 shrink_blend(u8 first, u8 second, u8 weight) {
    return (
        u8)((u16)((first << BLEND_BITS) + (second - first) * weight + (1 << (BLEND_BITS - 1))) >>
            BLEND_BITS);
}

/* det - trace^2 / 25 of the mean products of Sobel gradients over 7 x 7, with white as 1. */
INLINE f32 harris_response(const GLOBAL_MEMORY u8 *centre, i64 pitch) {
    i32 xx = 0, yy = 0, xy = 0;
    for (int y = -HARRIS_RADIUS; y <= HARRIS_RADIUS; y++) {
        const GLOBAL_MEMORY u8 *row = centre + y * pitch, *up = row - pitch, *down = row + pitch;
        UNROLL_FULLY
        for (int x = -HARRIS_RADIUS; x <= HARRIS_RADIUS; x++) {
            i32 dx = (up[x + 1] + 2 * row[x + 1] + down[x + 1]) -
                     (up[x - 1] + 2 * row[x - 1] + down[x - 1]);
            i32 dy = (down[x - 1] - up[x - 1]) + 2 * (down[x] - up[x]) + (down[x + 1] - up[x + 1]);
            xx += dx * dx;
            yy += dy * dy;
            xy += dx * dy;
        }
    }
    const f32 unit = 1.53910108e-17F; /* 1 / (25 (4 x 7 x 255)^4) */
    return (f32)(25 * ((i64)xx * yy - (i64)xy * xy) - (i64)(xx + yy) * (xx + yy)) * unit;
}

/* Test i compares the boxes at offsets i and TEST_COUNT + i from a point whose angle is 0. */
typedef struct test_pattern {
    i16 x[2 * TEST_COUNT], y[2 * TEST_COUNT];
} test_pattern;

/* From -reach to reach, by hashing a counter with the mixing steps of MurmurHash3. */
INLINE i32 draw_offset(u32 *counter, i32 reach) {
    u32 bits = ++*counter;
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return (i32)((bits >> 16) * (u32)(2 * reach + 1) >> 16) - reach;
}

INLINE bool fits_patch(i32 x, i32 y) { return x * x + y * y <= TEST_RADIUS * TEST_RADIUS; }

/* Brightness rises along x, by the angle's definition, so a pair that spans x would nearly always
 * give the same bit. Pairs therefore lie mostly along y. Changing this changes every descriptor. */
INLINE void draw_test(GLOBAL_MEMORY test_pattern *pattern, i32 index) {
    const u32 seed = 0x4b696c6e;
    u32 counter = seed + ((u32)index << 16);
    /* The last pair that fits is kept, because Mesa loses values when items leave a loop early. */
    for (int trial = 0; trial < PATTERN_TRIALS; trial++) {
        i32 x = draw_offset(&counter, TEST_RADIUS), y = draw_offset(&counter, TEST_RADIUS);
        i32 dx = draw_offset(&counter, TEST_SLANT), dy = draw_offset(&counter, TEST_RADIUS);
        if (!fits_patch(x, y) || !fits_patch(x + dx, y + dy) ||
            dy * dy < SHORTEST_TEST * SHORTEST_TEST)
            continue;
        pattern->x[index] = (i16)x;
        pattern->y[index] = (i16)y;
        pattern->x[TEST_COUNT + index] = (i16)(x + dx);
        pattern->y[TEST_COUNT + index] = (i16)(y + dy);
    }
}

/* The angle of a vector under 2^20 long, by CORDIC, within 2^-14 radians. */
INLINE f32 direction_of(i32 x, i32 y, i16 *cosine, i16 *sine) {
    /* In units of 2^-28: atan(2^-i), which is 2^-i after these; pi; and 1 over the steps' gain. */
    const i32 steps[] = {210828714, 124459457, 65760959, 33381290, 16755422, 8385879, 4193963};
    const i32 half_turn = 843314857, inverse_gain = 163008219;
    i32 sign = x < 0 ? -1 : 1, angle = x >= 0 ? 0 : y < 0 ? -half_turn : half_turn;
    i32 unit_x = sign * inverse_gain, unit_y = 0;
    x = x == 0 && y == 0 ? 1 << 20 : x * sign * 1024;
    y *= sign * 1024;
    UNROLL_FULLY
    for (int i = 0; i < 16; i++) {
        i32 turn = y < 0 ? -1 : 1, old_x = x, old_unit_x = unit_x;
        x += turn * (y >> i);
        y -= turn * (old_x >> i);
        unit_x -= turn * (unit_y >> i);
        unit_y += turn * (old_unit_x >> i);
        angle += turn * (i < 7 ? steps[i % 7] : 1 << (28 - i));
    }
    *cosine = (i16)(unit_x >> (28 - TURN_BITS));
    *sine = (i16)(unit_y >> (28 - TURN_BITS));
    return (f32)angle * 0x1p-28F;
}

/* What the items that describe a point share. There are `items` of them, and the CPU has one. */
typedef struct patch_sums {
    i16 masses[PATCH_PITCH], moments[PATCH_PITCH]; /* of the disc's columns */
    u16 strips[BOX_COUNT + PATCH_PITCH], boxes[BOX_COUNT];
    i16 places[2 * TEST_COUNT]; /* of the turned pattern, among the boxes */
} patch_sums;

#define EACH_SHARE(i, count) for (int i = item; i < (count); i += items)

INLINE void sum_patch(GROUP_MEMORY patch_sums *UNALIASED sums,
                      const GLOBAL_MEMORY u8 *UNALIASED corner, i64 pitch, int item, int items) {
    EACH_SHARE(x, PATCH_PITCH) sums->masses[x] = sums->moments[x] = sums->strips[BOX_COUNT + x] = 0;
    for (int y = -PATCH_RADIUS; y <= PATCH_RADIUS; y++) {
        const GLOBAL_MEMORY u8 *row = corner + (y + PATCH_RADIUS) * pitch;
        i16 room = (i16)(PATCH_RADIUS * (PATCH_RADIUS + 1) - y * y);
        EACH_SHARE(x, PATCH_PITCH) {
            i16 mass = (i16)(row[x] & -((i16)((x - PATCH_RADIUS) * (x - PATCH_RADIUS)) <= room));
            sums->masses[x] = (i16)(sums->masses[x] + mass);
            sums->moments[x] = (i16)(sums->moments[x] + mass * y);
        }
    }
    for (int y = 0; y <= 2 * TEST_RADIUS; y++) EACH_SHARE(x, PATCH_PITCH) {
            u16 sum = 0;
            for (int i = 0; i < BOX_SIDE; i++) sum += corner[(y + i) * pitch + x];
            sums->strips[y * PATCH_PITCH + x] = sum;
        }
    GROUP_BARRIER();
    EACH_SHARE(place, BOX_COUNT) {
        u16 sum = 0;
        for (int i = 0; i < BOX_SIDE; i++) sum += sums->strips[place + i];
        sums->boxes[place] = sum;
    }
}

/* Writes the descriptor, and returns the angle from the point to its disc's centre of mass. */
INLINE f32 describe_patch(GROUP_MEMORY patch_sums *sums, const GLOBAL_MEMORY u8 *centre, i64 pitch,
                          const GLOBAL_MEMORY test_pattern *pattern, GLOBAL_MEMORY u8 *descriptor,
                          int item, int items) {
    sum_patch(sums, centre - PATCH_RADIUS * (pitch + 1), pitch, item, items);
    i32 along_x = 0, along_y = 0, half_unit = 1 << (TURN_BITS - 1);
    for (int x = 0; x < PATCH_PITCH; x++) {
        along_x += (x - PATCH_RADIUS) * sums->masses[x];
        along_y += sums->moments[x];
    }
    i16 cosine, sine;
    f32 angle = direction_of(along_x, along_y, &cosine, &sine);
    EACH_SHARE(i, 2 * TEST_COUNT) {
        i32 x = (pattern->x[i] * cosine - pattern->y[i] * sine + half_unit) >> TURN_BITS;
        i32 y = (pattern->x[i] * sine + pattern->y[i] * cosine + half_unit) >> TURN_BITS;
        sums->places[i] = (i16)((y + TEST_RADIUS) * PATCH_PITCH + x + TEST_RADIUS);
    }
    GROUP_BARRIER();
    EACH_SHARE(byte, TEST_COUNT / 8) {
        u32 bits = 0;
        UNROLL_FULLY
        for (int i = 7; i >= 0; i--)
            bits = 2 * bits + (sums->boxes[sums->places[8 * byte + i]] <
                               sums->boxes[sums->places[TEST_COUNT + 8 * byte + i]]);
        descriptor[byte] = (u8)bits;
    }
    return angle;
}

INLINE const GLOBAL_MEMORY u8 *pixel_at(const GLOBAL_MEMORY search_level *level,
                                        const GLOBAL_MEMORY u8 *pixels, i64 key) {
    return pixels + key_y(key, level->shift) * level->pitch + key_x(key, level->shift);
}

/* The same corner, with its Harris response as its score. */
INLINE i64 ranked_key(const GLOBAL_MEMORY search_level *level, const GLOBAL_MEMORY u8 *pixels,
                      i64 key) {
    return corner_key(harris_response(pixel_at(level, pixels, key), level->pitch), (u32)key);
}

/* Writes a row of each result. The point's columns are those of kiln_orb_column. */
INLINE void describe_point(GROUP_MEMORY patch_sums *sums, const GLOBAL_MEMORY search_level *level,
                           const GLOBAL_MEMORY u8 *pixels, i64 key,
                           const GLOBAL_MEMORY test_pattern *pattern, GLOBAL_MEMORY f32 *point,
                           GLOBAL_MEMORY u8 *descriptor, int item, int items) {
    f32 angle = describe_patch(sums, pixel_at(level, pixels, key), level->pitch, pattern,
                               descriptor, item, items);
    if (item > 0) return;
    point[0] = ((f32)key_x(key, level->shift) + 0.5F) * level->scale_x - 0.5F;
    point[1] = ((f32)key_y(key, level->shift) + 0.5F) * level->scale_y - 0.5F;
    point[2] = angle;
    point[3] = level->scale_x;
    point[4] = key_score(key);
}

/* How many of another level's sorted keys come before `key` in the result, where the finer of two
 * levels wins a tie. */
INLINE i64 keys_ahead(const GLOBAL_MEMORY i64 *keys, i64 count, i64 key, bool is_finer) {
    i64 low = 0;
    while (low < count) {
        i64 middle = (low + count) / 2;
        bool ahead = keys[middle] >> 32 < (key >> 32) + is_finer;
        low = ahead ? middle + 1 : low;
        count = ahead ? count : middle;
    }
    return low;
}

#endif
