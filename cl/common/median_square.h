/* Template: a network for the medians of SIDE x SIDE windows down a column, for a SIDE of 3, 5
 * or 7.
 *
 * Each row of a window is sorted once, and each pair of rows merged once. Two windows that are one
 * row apart merge the pairs that they share, and keep the SIDE + 1 values that can still be a
 * median; each then selects from those and its own last row. The compiler drops the comparisons
 * whose results go unused, which leaves about 17, 59 and 153 for a pixel.
 *
 * The includer defines the type VALUE with LESSER and GREATER, and SQUARE(name) for the names here.
 */
#include "cl/common/selection.h"

/* Before the windows at rows y and y + 1, with their rows sorted. */
typedef struct {
    VALUE tops[SIDE / 2][SIDE];      /* rows y, y + 2 and so on */
    VALUE pairs[SIDE / 2][2 * SIDE]; /* rows y + 1 and y + 2 merged, and so on, but for the last */
    VALUE latest[SIDE];              /* row y + SIDE - 2 */
} SQUARE(column);

INLINE void SQUARE(sort_row)(VALUE *v) {
    enum { SORTED = SIDE };
    SORT_VALUES()
}

INLINE void SQUARE(merge_rows)(VALUE *pair, const VALUE *a, const VALUE *b){
    MERGE_LISTS(MERGE_16, 8, pair, 0, 2 * SIDE, a, SIDE, b, SIDE)}

/* Takes in a row, and the one after it, before the first windows: SIDE / 2 times from row 0. */
INLINE void SQUARE(start)(SQUARE(column) * self, int step, VALUE *upper, VALUE *lower) {
    SQUARE(sort_row)(upper);
    SQUARE(sort_row)(lower);
    if (step > 0) SQUARE(merge_rows)(self->pairs[step - 1], self->latest, upper);
    EACH_OF(i, SIDE) {
        self->tops[step][i] = upper[i];
        self->latest[i] = lower[i];
    }
}

/* Of the rows that two windows share, the values whose ranks there are within SIDE below the
 * median's rank in a window. */
INLINE void SQUARE(find_candidates)(const SQUARE(column) * self, VALUE *candidates) {
#if SIDE == 3
    EACH_OF(k, 4) candidates[k] = self->pairs[0][1 + k];
#elif SIDE == 5
    MERGE_LISTS(MERGE_32, 16, candidates, 7, 6, self->pairs[0], 10, self->pairs[1], 10)
#else
    VALUE four_rows[22]; /* their ranks 3 to 24 */
    MERGE_LISTS(MERGE_32, 16, four_rows, 3, 22, self->pairs[0], 14, self->pairs[1], 14)
    MERGE_LISTS(MERGE_64, 32, candidates, 17 - 3, 8, four_rows, 22, self->pairs[2], 14)
#endif
}

INLINE VALUE SQUARE(select_median)(const VALUE *candidates, const VALUE *row) {
    VALUE median = candidates[SIDE];
    EACH_OF(i, SIDE) median = LESSER(median, GREATER(candidates[i], row[SIDE - 1 - i]));
    return median;
}

/* Takes in rows y + SIDE - 1 and y + SIDE, gives the two medians and moves on. */
INLINE void SQUARE(advance)(SQUARE(column) * self, VALUE *upper, VALUE *lower, VALUE *medians) {
    VALUE candidates[SIDE + 1];
    SQUARE(sort_row)(upper);
    SQUARE(merge_rows)(self->pairs[SIDE / 2 - 1], self->latest, upper);
    SQUARE(find_candidates)(self, candidates);
    medians[0] = SQUARE(select_median)(candidates, self->tops[0]);
    SQUARE(sort_row)(lower);
    medians[1] = SQUARE(select_median)(candidates, lower);
    EACH_OF(k, SIDE / 2 - 1) {
        EACH_OF(i, 2 * SIDE) self->pairs[k][i] = self->pairs[k + 1][i];
        EACH_OF(i, SIDE) self->tops[k][i] = self->tops[k + 1][i];
    }
    EACH_OF(i, SIDE) {
        self->tops[SIDE / 2 - 1][i] = upper[i];
        self->latest[i] = lower[i];
    }
}
