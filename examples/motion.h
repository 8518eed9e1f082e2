/* The turn, zoom and shift between two images, from their ORB features. Points are complex numbers
 * x + iy, so such a motion is z -> factor z + shift. */
#ifndef EXAMPLES_MOTION_H
#define EXAMPLES_MOTION_H

#include <complex.h>
#include <kiln/kiln.h>

enum { POINTS = 500, TRIALS = 300 };
#define RATIO 0.8     /* the nearest match must be this much nearer than the second */
#define TOLERANCE 3.0 /* in pixels */

typedef struct features {
    kiln_array points, descriptors, count;
} features;

typedef struct pairs {
    int count;
    double complex from[POINTS], to[POINTS];
} pairs;

typedef struct motion {
    double complex factor, shift;
    int support; /* the pairs that agree with it */
} motion;

static inline features find_features(kiln_scope *s, kiln_array grey) {
    features found;
    kiln_orb(s, grey, POINTS, NULL, &found.points, &found.descriptors, &found.count);
    return found;
}

/* Keeps the matches that are distinct and mutual. After an error there are none. */
static inline void pair_features(kiln_scope *s, features a, features b, pairs *result) {
    kiln_array forward, distances, backward;
    kiln_match_hamming(s, a.descriptors, b.descriptors, a.count, b.count, &forward, &distances);
    kiln_match_hamming(s, b.descriptors, a.descriptors, b.count, a.count, &backward, NULL);
    float from[POINTS][KILN_ORB_COLUMNS], to[POINTS][KILN_ORB_COLUMNS];
    int64_t there[POINTS][2], back[POINTS][2];
    int32_t apart[POINTS][2];
    kiln_read(s, a.points, from, sizeof from);
    kiln_read(s, b.points, to, sizeof to);
    kiln_read(s, forward, there, sizeof there);
    kiln_read(s, backward, back, sizeof back);
    result->count = 0;
    if (kiln_read(s, distances, apart, sizeof apart) != KILN_OK) return;
    for (int i = 0; i < POINTS; i++) {
        int64_t j = there[i][0];
        if (apart[i][0] >= RATIO * apart[i][1] || back[j][0] != i) continue;
        result->from[result->count] = from[i][KILN_ORB_X] + I * from[i][KILN_ORB_Y];
        result->to[result->count++] = to[j][KILN_ORB_X] + I * to[j][KILN_ORB_Y];
    }
}

/* The least-squares motion of the pairs that agree with a guess. */
static inline motion refine_motion(const pairs *all, motion guess) {
    double complex from = 0, to = 0, products = 0, squares = 0;
    int n = 0;
    for (int i = 0; i < all->count; i++) {
        if (!(cabs(guess.factor * all->from[i] + guess.shift - all->to[i]) < TOLERANCE)) continue;
        from += all->from[i];
        to += all->to[i];
        products += all->to[i] * conj(all->from[i]);
        squares += all->from[i] * conj(all->from[i]);
        n++;
    }
    if (n < 2) return (motion){1, 0, 0};
    double complex factor = (n * products - to * conj(from)) / (n * squares - from * conj(from));
    return (motion){factor, (to - factor * from) / n, n};
}

/* RANSAC: two pairs fix a motion, and the one that most others agree with wins. */
static inline motion find_motion(kiln_scope *s, features before, features after) {
    pairs all;
    pair_features(s, before, after, &all);
    motion best = {1, 0, 0};
    for (int trial = 0; trial < TRIALS && all.count > 1; trial++) {
        int a = trial % all.count, b = (a + 1 + trial * 7919 % (all.count - 1)) % all.count;
        double complex factor = (all.to[a] - all.to[b]) / (all.from[a] - all.from[b]);
        motion found = refine_motion(&all, (motion){factor, all.to[a] - factor * all.from[a], 0});
        if (found.support > best.support) best = found;
    }
    return refine_motion(&all, best);
}

#endif
