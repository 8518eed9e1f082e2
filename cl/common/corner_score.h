/* Template: FAST's score of adjacent pixels of type T. It is exact for u8, and rounded once for
 * f32. The includer defines the type PIXELS, which may be a vector, and for it TYPED(load_pixels),
 * TYPED(lesser), TYPED(greater), TYPED(excess), a difference that need not go below 0, and for
 * floats TYPED(where_finite). */
#include "cl/common/corners.h"

INLINE PIXELS TYPED(ring_pixels)(const GROUP_MEMORY T *centre, i64 pitch, int index) {
    return TYPED(load_pixels)(centre + ring_y(index) * pitch + ring_x(index));
}

INLINE PIXELS TYPED(contrast)(const GROUP_MEMORY T *centre, PIXELS bright, PIXELS dark) {
    PIXELS own = TYPED(load_pixels)(centre);
    return TYPED(greater)(TYPED(excess)(bright, own), TYPED(excess)(own, dark));
}

/* No less than the score, because every arc holds one of each pair of opposite pixels. */
INLINE PIXELS TYPED(score_bound)(const GROUP_MEMORY T *centre, i64 pitch, int pairs) {
    PIXELS near = TYPED(ring_pixels)(centre, pitch, 0), far = TYPED(ring_pixels)(centre, pitch, 8);
    PIXELS bright = TYPED(greater)(near, far), dark = TYPED(lesser)(near, far);
    UNROLL_FULLY
    for (int i = 8 / pairs; i < 8; i += 8 / pairs) {
        near = TYPED(ring_pixels)(centre, pitch, i);
        far = TYPED(ring_pixels)(centre, pitch, i + 8);
        bright = TYPED(lesser)(bright, TYPED(greater)(near, far));
        dark = TYPED(greater)(dark, TYPED(lesser)(near, far));
    }
    return TYPED(contrast)(centre, bright, dark);
}

INLINE PIXELS TYPED(weaker)(PIXELS a, PIXELS b, bool bright) {
    return bright ? TYPED(lesser)(a, b) : TYPED(greater)(a, b);
}

/* The weakest pixel of the brightest or the darkest arc. The arcs from 2i and from 2i + 1 differ
 * only in their ends, and what they share is made of runs that are found by doubling. */
INLINE PIXELS TYPED(best_arc)(const PIXELS *ring, int arc, bool bright) {
    PIXELS two[8], four[8], eight[8], best = ring[0];
    UNROLL_FULLY
    for (int i = 0; i < 8; i++)
        two[i] = TYPED(weaker)(ring[2 * i + 1], ring[(2 * i + 2) & 15], bright);
    UNROLL_FULLY
    for (int i = 0; i < 8; i++) four[i] = TYPED(weaker)(two[i], two[(i + 1) & 7], bright);
    UNROLL_FULLY
    for (int i = 0; i < 8; i++) eight[i] = TYPED(weaker)(four[i], four[(i + 2) & 7], bright);
    UNROLL_FULLY
    for (int i = 0; i < 8; i++) {
        PIXELS ends = TYPED(weaker)(ring[2 * i], ring[(2 * i + arc) & 15], !bright);
        PIXELS whole = TYPED(weaker)(eight[i], ends, bright);
        if (arc > 10) whole = TYPED(weaker)(whole, eight[(i + (arc - 9) / 2) & 7], bright);
        if (arc % 2 == 0) whole = TYPED(weaker)(whole, ring[(2 * i + arc - 1) & 15], bright);
        best = i == 0 ? whole : TYPED(weaker)(best, whole, !bright);
    }
    return best;
}

INLINE PIXELS TYPED(corner_score)(const GROUP_MEMORY T *centre, i64 pitch, int arc) {
    PIXELS ring[RING_PIXELS];
    UNROLL_FULLY
    for (int i = 0; i < RING_PIXELS; i++) ring[i] = TYPED(ring_pixels)(centre, pitch, i);
    PIXELS score = TYPED(contrast)(centre, TYPED(best_arc)(ring, arc, true),
                                   TYPED(best_arc)(ring, arc, false));
#if T_IS_FLOAT
    PIXELS sums[2] = {TYPED(load_pixels)(centre) + ring[0], ring[1]};
    UNROLL_FULLY
    for (int i = 2; i < RING_PIXELS; i++) sums[i % 2] += ring[i];
    score = TYPED(where_finite)(sums[0] + sums[1], score);
#endif
    return score;
}

/* The greatest of `least` and the scores of the 8 neighbours. */
INLINE PIXELS TYPED(score_to_beat)(const GROUP_MEMORY T *above, const GROUP_MEMORY T *own,
                                   const GROUP_MEMORY T *below, PIXELS least) {
    UNROLL_FULLY
    for (int x = -1; x <= 1; x++) {
        least = TYPED(greater)(
            least, TYPED(greater)(TYPED(load_pixels)(above + x), TYPED(load_pixels)(below + x)));
        if (x != 0) least = TYPED(greater)(least, TYPED(load_pixels)(own + x));
    }
    return least;
}
