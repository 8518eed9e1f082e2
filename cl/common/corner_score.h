/* Template: FAST's score of adjacent pixels of type T. It is exact for u8, and rounded once for
 * f32. The includer defines the type PIXELS, which may be a vector, and for it TYPED(load_pixels),
 * TYPED(lesser), TYPED(greater), TYPED(excess), a difference that need not go below 0, and for
 * floats TYPED(where_finite). */
#include "cl/common/corners.h"

INLINE PIXELS TYPED(weaker)(PIXELS a, PIXELS b, bool bright) {
    return bright ? TYPED(lesser)(a, b) : TYPED(greater)(a, b);
}

INLINE PIXELS TYPED(contrast)(PIXELS own, PIXELS other, bool bright) {
    return bright ? TYPED(excess)(other, own) : TYPED(excess)(own, other);
}

/* The centre, and the ring's pixels at every `step`. */
INLINE PIXELS TYPED(load_ring)(PIXELS *ring, const GROUP_MEMORY T *centre, i64 pitch, int step) {
    UNROLL_FULLY
    for (int i = 0; i < RING_PIXELS; i += step)
        ring[i] = TYPED(load_pixels)(centre + ring_y(i) * pitch + ring_x(i));
    return TYPED(load_pixels)(centre);
}

/* No less than the score, because every arc holds one of each pair of opposite pixels. */
INLINE PIXELS TYPED(score_bound)(PIXELS own, const PIXELS *ring, int step, bool bright) {
    PIXELS bound = TYPED(weaker)(ring[0], ring[8], !bright);
    UNROLL_FULLY
    for (int i = step; i < 8; i += step)
        bound = TYPED(weaker)(bound, TYPED(weaker)(ring[i], ring[i + 8], !bright), bright);
    return TYPED(contrast)(own, bound, bright);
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

/* Of the bright arcs or of the dark ones. A pixel can be a corner by only one kind. */
INLINE PIXELS TYPED(corner_score)(const GROUP_MEMORY T *centre, i64 pitch, int arc, bool bright) {
    PIXELS ring[RING_PIXELS], own = TYPED(load_ring)(ring, centre, pitch, 1);
    return TYPED(contrast)(own, TYPED(best_arc)(ring, arc, bright), bright);
}

/* Clears the scores that values which are not finite may have spoilt. */
INLINE PIXELS TYPED(sound_scores)(const GROUP_MEMORY T *centre, i64 pitch, PIXELS scores) {
#if T_IS_FLOAT
    PIXELS ring[RING_PIXELS], sum = TYPED(load_ring)(ring, centre, pitch, 1);
    UNROLL_FULLY
    for (int i = 0; i < RING_PIXELS; i += 2) sum += ring[i] + ring[i + 1];
    return TYPED(where_finite)(sum, scores);
#else
    (void)centre, (void)pitch;
    return scores;
#endif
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
