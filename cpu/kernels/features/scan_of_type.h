/* Template of FAST's search in pixels of type T.
 *
 * Two bounds in turn sift a stretch of a row's vectors, with no branch to mispredict, and only
 * those left are scored. Corners' scores go into three rotating rows that are otherwise zero, where
 * they are compared with their neighbours. Vectors are aligned, but for a row's first and last. */
#define PIXELS TYPED(vector)

INLINE PIXELS TYPED(load_pixels)(const T *address) {
    PIXELS values = TYPED(load)(address);
    PIN(values);
    return values;
}

#include "cl/common/corner_score.h"

typedef struct {
    T *scores;
    i32 *places; /* of the vectors that have corners */
    i32 count;
} TYPED(score_row);

/* A bit at the first byte of each lane where a > b. */
INLINE u64 TYPED(lanes_over)(PIXELS a, PIXELS b) {
    return byte_bits((vector_u8)(a > b)) & (sizeof(T) == 1 ? UINT64_MAX : 0x1111111111111111U);
}

INLINE u64 TYPED(any_over)(PIXELS a, PIXELS b) { return byte_bits((vector_u8)(a > b)) != 0; }

typedef struct {
    const T *row, *ahead;
    i64 pitch, start, first, last; /* vector i is at start + i lanes, clamped to [first, last] */
    PIXELS threshold;
} TYPED(stretch);

INLINE i64 TYPED(place)(const TYPED(stretch) * at, i64 index) {
    return clamp64(at->start + index * LANES(T), at->first, at->last);
}

/* Sets a bit for each vector that may have bright corners, and for each that may have dark ones. */
INLINE void TYPED(sift)(const TYPED(stretch) * at, i64 count, u64 *bright, u64 *dark) {
    PIXELS ring[RING_PIXELS];
    i64 begin = at->start < at->first,
        end = count - (at->start + (count - 1) * LANES(T) > at->last);
    u64 left = (u64)begin | (u64)(count - end) << (count - 1), bit = (u64)1 << begin;
    for (i64 x = at->start + begin * LANES(T); x < at->start + end * LANES(T);
         x += LANES(T), bit *= 2) {
        __builtin_prefetch(at->ahead + x, 0, 2);
        PIXELS own = TYPED(load_ring)(ring, at->row + x, at->pitch, 4);
        PIXELS bound = TYPED(greater)(TYPED(score_bound)(own, ring, 4, true),
                                      TYPED(score_bound)(own, ring, 4, false));
        left |= -TYPED(any_over)(bound, at->threshold) & bit;
    }
    for (*bright = *dark = 0; left; left &= left - 1) {
        int i = __builtin_ctzll(left);
        PIXELS own = TYPED(load_ring)(ring, at->row + TYPED(place)(at, i), at->pitch, 2);
        *bright |= TYPED(any_over)(TYPED(score_bound)(own, ring, 2, true), at->threshold) << i;
        *dark |= TYPED(any_over)(TYPED(score_bound)(own, ring, 2, false), at->threshold) << i;
    }
}

/* Scores the chosen vectors, and returns those that have corners. */
INLINE u64 TYPED(score_chosen)(const TYPED(stretch) * at, T *scores, u64 chosen, int arc,
                               bool bright) {
    u64 found = 0;
    for (; chosen; chosen &= chosen - 1) {
        int i = __builtin_ctzll(chosen);
        i64 x = TYPED(place)(at, i);
        PIXELS score = TYPED(corner_score)(at->row + x, at->pitch, arc, bright);
        vector_u8 is_corner = (vector_u8)(score > at->threshold);
        store_u8(scores + x, load_u8(scores + x) | ((vector_u8)score & is_corner));
        found |= (u64)(byte_bits(is_corner) != 0) << i;
    }
    return found;
}

INLINE void TYPED(score_stretches)(TYPED(stretch) at, TYPED(score_row) * out, int arc) {
    for (; at.start < at.last + LANES(T); at.start += STRETCH_VECTORS * LANES(T)) {
        u64 bright, dark;
        TYPED(sift)
        (&at, min64(divide_up(at.last - at.start, LANES(T)) + 1, STRETCH_VECTORS), &bright, &dark);
        u64 found = TYPED(score_chosen)(&at, out->scores, bright, arc, true);
        found |= TYPED(score_chosen)(&at, out->scores, dark, arc, false);
        for (; found; found &= found - 1) {
            i64 x = out->places[out->count++] = (i32)TYPED(place)(&at, __builtin_ctzll(found));
            TYPED(store)
            (out->scores + x,
             TYPED(sound_scores)(at.row + x, at.pitch, TYPED(load)(out->scores + x)));
        }
    }
}

static void TYPED(score)(const corner_scan *self, TYPED(score_row) * out, i32 y) {
    const search_level *level = self->level;
    for (; out->count > 0; out->count--)
        TYPED(store)(out->scores + out->places[out->count - 1], (PIXELS){0});
    if (y < level->margin || y >= level->height - level->margin) return;
    i64 first = level->margin, end = level->width - first;
    const T *row = (const T *)self->pixels + y * level->pitch;
    TYPED(stretch)
    at = {row,
          y + ROWS_AHEAD < level->height ? row + ROWS_AHEAD * level->pitch : row,
          level->pitch,
          first,
          first,
          max64(end - LANES(T), first),
          TYPED(splat)((T)self->threshold)};
    if (end - first >= ALIGNED_FROM * LANES(T))
        at.start -= (i64)((uintptr_t)(row + first) % VECTOR_BYTES / sizeof(T));
    /* A level narrower than a vector is searched in a wider copy. */
    T copy[2 * RING_RADIUS + 1][ORB_MARGIN + LANES(T) + RING_RADIUS];
    bool narrow = end - first < LANES(T);
    if (narrow) {
        memset(copy, 0, sizeof copy);
        for (int i = 0; i <= 2 * RING_RADIUS; i++)
            memcpy(copy[i], row + (i - RING_RADIUS) * at.pitch, (end + RING_RADIUS) * sizeof(T));
        at.pitch = sizeof *copy / sizeof(T);
        at.row = (const T *)copy + RING_RADIUS * at.pitch;
    }
    if (self->arc == SHORTEST_ARC)
        TYPED(score_stretches)(at, out, SHORTEST_ARC);
    else
        TYPED(score_stretches)(at, out, self->arc);
    if (narrow) TYPED(store)(out->scores + end, (PIXELS){0});
}

static void TYPED(collect)(corner_scan *self, const T *above, const TYPED(score_row) * row,
                           const T *below, i32 y) {
    PIXELS threshold = TYPED(splat)((T)self->threshold);
    const T *scores = row->scores;
    i64 *keys = self->keys + self->count;
    u32 start = (u32)y << self->level->shift;
    for (i32 i = 0, done = 0, count = row->count; i < count; i++) {
        i32 x = row->places[i];
        PIXELS least = self->suppress
                           ? TYPED(score_to_beat)(above + x, scores + x, below + x, threshold)
                           : threshold;
        u64 lanes = TYPED(lanes_over)(TYPED(load)(scores + x), least);
        if (x < done) lanes &= UINT64_MAX << (done - x) * sizeof(T);
        for (; lanes; lanes &= lanes - 1) {
            u32 column = x + __builtin_ctzll(lanes) / sizeof(T);
            *keys++ = corner_key(scores[column], start + column);
        }
        done = x + LANES(T);
    }
    self->count = keys - self->keys;
    if (self->count >= self->limit) self->make_room(self);
}

static void TYPED(scan)(corner_scan *self, i32 top, i32 bottom) {
    i64 length = self->level->width + ROW_SLACK;
    TYPED(score_row) rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = (TYPED(score_row)){(T *)self->rows + i * length,
                                     (i32 *)self->rows + (3 + i) * length, 0};
    i32 reach = self->suppress;
    memset(self->rows, 0, 3 * length * sizeof(T));
    for (i32 y = top - 2 * reach; y < bottom; y++) {
        TYPED(score)(self, &rows[reach ? (y + 1) % 3 : 0], y + reach);
        if (y >= top) TYPED(collect)
        (self, rows[(y + 2) % 3].scores, &rows[reach ? y % 3 : 0], rows[(y + 1) % 3].scores, y);
    }
}

#undef PIXELS
