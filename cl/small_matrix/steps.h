/* Steps that several of the small-matrix algorithms take. */

/* Sums that run side by side to hide the latency of a multiply-add. */
#define BLOCK (LANES > 1 && !FIXED_SIZE ? 4 / PARTS : 1)

/* A constant number of rows or columns. Those after `last` repeat it. */
typedef struct span {
    int first, size, last;
} span;

#define PLACE(i) smaller(block.first + (i), block.last)

/* Makes the call for each `block` of [0, count). The team shares them. */
#define IN_BLOCKS(count, call)                                   \
    do {                                                         \
        int done = 0;                                            \
        for (; BLOCK > 1 && done + 1 < (count); done += BLOCK) { \
            const span block = {done, BLOCK, (count)-1};         \
            call;                                                \
        }                                                        \
        SHARE(rest, done, count) {                               \
            const span block = {rest, 1, rest};                  \
            call;                                                \
        }                                                        \
    } while (0)

INLINE void subtract_block(matrix y, matrix a, matrix x, int depth, bool conjugates, span block) {
    number sums[BLOCK];
    ALL(i, block.size) sums[i] = CELL(y, PLACE(i), 0);
    EACH(p, 0, depth) {
        number factor = conjugates ? conjugate(CELL(x, p, 0)) : CELL(x, p, 0);
        ALL(i, block.size) { sums[i] = minus_product(sums[i], CELL(a, PLACE(i), p), factor); }
    }
    ALL(i, block.size) CELL(y, PLACE(i), 0) = sums[i];
}

/* y -= A x, or A conj(x), for A of rows x depth. The team shares the rows. */
INLINE void subtract_product(matrix y, matrix a, matrix x, int rows, int depth, bool conjugates) {
    IN_BLOCKS(rows, subtract_block(y, a, x, depth, conjugates, block));
}

INLINE void swap_block(matrix a, int rows, int k, int lowest, real other, span block) {
    number upper[BLOCK], raised[BLOCK], lower[BLOCK];
    ALL(j, block.size) raised[j] = upper[j] = CELL(a, k, PLACE(j));
    EACH(i, lowest, rows) {
        mask chosen = other == ordinal(i);
        ALL(j, block.size) lower[j] = CELL(a, i, PLACE(j));
        ALL(j, block.size) {
            raised[j] = pick(chosen, lower[j], raised[j]);
            CELL(a, i, PLACE(j)) = pick(chosen, upper[j], lower[j]);
        }
    }
    ALL(j, block.size) CELL(a, k, PLACE(j)) = raised[j];
}

/* Swaps row k with each lane's own `other`, which is from `lowest` to rows - 1. Visiting every such
 * row is faster than addresses that depend on data. The team shares the columns. */
INLINE void swap_rows(matrix a, int rows, int columns, int k, int lowest, real other) {
    IN_BLOCKS(columns, swap_block(a, rows, k, lowest, other, block));
}

/* The same for a list that each member holds whole. */
INLINE void swap_entries(real *list, int count, int k, real other) {
    real upper = list[k], raised = upper;
    EACH(i, k + 1, count) {
        mask chosen = other == ordinal(i);
        raised = choose(chosen, list[i], raised);
        list[i] = choose(chosen, upper, list[i]);
    }
    list[k] = raised;
}

/* The first of the greatest so far. NaN never takes over. */
typedef struct leader {
    real size, place;
} leader;

LEAF leader challenge(leader best, real size, int place) {
    return (leader){greater(size, best.size), choose(size > best.size, ordinal(place), best.place)};
}

ROUTINE void set_identity(matrix a, int rows, int columns) {
    SHARE(j, 0, columns) {
        EACH(i, 0, rows) CELL(a, i, j) = whole(0);
        if (j < rows) CELL(a, j, j) = whole(1);
    }
}

/* Makes the failed lanes NaN. */
INLINE void spoil(matrix a, int rows, int columns, mask failed) {
    synchronise();
    if (!any_lane(failed)) return;
    real factor = choose(failed, every(NAN), every(1));
    SHARE(j, 0, columns) EACH(i, 0, rows) CELL(a, i, j) = scaled(CELL(a, i, j), factor);
}

/* A status is 0, or the number from 1 of the first bad pivot. */
INLINE real note_pivot(real status, mask bad, int k) {
    return choose(bad & (status == 0), ordinal(k + 1), status);
}

INLINE void deliver_status(group self, real status) {
    if (factor_wants(self.job, RESULT_STATUS))
        store_integers(self, RESULT_STATUS, &status, 1);
    else if (any_lane(status != 0))
        report_lanes(self, status != 0);
}

LEAF matrix load_input(group self, int rows, int columns) {
    matrix a = matrix_at(self.cells, columns);
    load_block(self, &self.job->a, a, rows, columns, 0, columns);
    return a;
}

INLINE void store_result(group self, int result, matrix a, int rows, int columns) {
    if (factor_wants(self.job, result)) store_block(self, result, a, rows, columns, 0, columns);
}
