/* Template of FAST's search in pixels of type T.
 *
 * Two bounds in turn sift a row's vectors into a list, with no branch to mispredict, and only those
 * left are scored. Scores go into three rotating rows that are otherwise zero, where corners are
 * compared with their neighbours. A row's last vector overlaps the one before. */
#define PIXELS TYPED(vector)
#include "cl/common/corner_score.h"

typedef struct {
    T *scores;
    i32 *places; /* of the vectors that have scores */
    i32 count;
} TYPED(score_row);

/* A bit at the first byte of each lane where a > b. */
INLINE u64 TYPED(lanes_over)(PIXELS a, PIXELS b) {
    return byte_bits((vector_u8)(a > b)) & (sizeof(T) == 1 ? UINT64_MAX : 0x1111111111111111U);
}

INLINE i32 TYPED(last_place)(const search_level *level) {
    i32 last = level->width - level->margin - LANES(T);
    return last > level->margin ? last : level->margin;
}

/* Lists the vectors that may have corners. */
INLINE i32 TYPED(sift)(i32 *restrict places, const T *row, i64 pitch, i32 first, i32 last,
                       PIXELS threshold) {
    i32 count = 0, left = 0;
    for (i32 x = first; x < last; x += LANES(T)) {
        places[count] = x;
        count += TYPED(lanes_over)(TYPED(score_bound)(row + x, pitch, 2), threshold) != 0;
    }
    places[count++] = last;
    for (i32 i = 0; i < count; i++) {
        i32 x = places[left] = places[i];
        left += TYPED(lanes_over)(TYPED(score_bound)(row + x, pitch, 4), threshold) != 0;
    }
    return left;
}

static void TYPED(score)(const corner_scan *self, TYPED(score_row) * out, i32 y) {
    const search_level *level = self->level;
    T *scores = out->scores;
    const i32 *places = out->places;
    for (i32 i = 0, count = self->suppress ? out->count : 0; i < count; i++)
        TYPED(store)(scores + places[i], (PIXELS){0});
    out->count = 0;
    if (y < level->margin || y >= level->height - level->margin) return;
    i64 pitch = level->pitch;
    const T *row = (const T *)self->pixels + y * pitch;
    i32 first = level->margin, end = level->width - first;
    /* A level narrower than a vector is searched in a wider copy. */
    T copy[2 * RING_RADIUS + 1][ORB_MARGIN + LANES(T) + RING_RADIUS];
    bool narrow = end - first < LANES(T);
    if (narrow) {
        memset(copy, 0, sizeof copy);
        for (int i = 0; i <= 2 * RING_RADIUS; i++)
            memcpy(copy[i], row + (i - RING_RADIUS) * pitch, (end + RING_RADIUS) * sizeof(T));
        pitch = sizeof *copy / sizeof(T);
        row = (const T *)copy + RING_RADIUS * pitch;
    }
    i32 count = TYPED(sift)(out->places, row, pitch, first, TYPED(last_place)(level),
                            TYPED(splat)((T)self->threshold));
    for (i32 i = 0, arc = self->arc; i < count; i++)
        TYPED(store)
        (scores + places[i], arc == SHORTEST_ARC
                                 ? TYPED(corner_score)(row + places[i], pitch, SHORTEST_ARC)
                                 : TYPED(corner_score)(row + places[i], pitch, arc));
    if (narrow) TYPED(store)(scores + end, (PIXELS){0});
    out->count = count;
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
    if (reach) memset(self->rows, 0, 3 * length * sizeof(T));
    for (i32 y = top - 2 * reach; y < bottom; y++) {
        TYPED(score)(self, &rows[reach ? (y + 1) % 3 : 0], y + reach);
        if (y >= top)
            TYPED(collect)
            (self, rows[(y + 2) % 3].scores, &rows[reach ? y % 3 : 0], rows[(y + 1) % 3].scores, y);
    }
}

#undef PIXELS
