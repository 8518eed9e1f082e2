/* Steps that several of the small-matrix algorithms take. */

/* Sums that run side by side to hide the latency of a multiply-add. */
#define BLOCK (LANES > 1 && !FIXED_SIZE ? 4 / PARTS : 1)

/* Entries first to first + size - 1 of y -= A x. Those after `last` repeat it. */
INLINE void subtract_block(matrix y, matrix a, matrix x, int first, int size, int last, int depth,
                           bool conjugates) {
    number sums[BLOCK];
    ALL(i, size) sums[i] = CELL(y, smaller(first + i, last), 0);
    EACH(p, 0, depth) {
        number factor = conjugates ? conjugate(CELL(x, p, 0)) : CELL(x, p, 0);
        ALL(i, size) {
            sums[i] = minus_product(sums[i], CELL(a, smaller(first + i, last), p), factor);
        }
    }
    ALL(i, size) CELL(y, smaller(first + i, last), 0) = sums[i];
}

/* y -= A x, or A conj(x), for A of rows x depth. The team shares the rows. */
INLINE void subtract_product(matrix y, matrix a, matrix x, int rows, int depth, bool conjugates) {
    int i = 0;
    for (; BLOCK > 1 && i + 1 < rows; i += BLOCK)
        subtract_block(y, a, x, i, BLOCK, rows - 1, depth, conjugates);
    SHARE(rest, i, rows) subtract_block(y, a, x, rest, 1, rest, depth, conjugates);
}

/* Swaps row k with each lane's own `other`, which is from `lowest` to rows - 1. The team shares the
 * columns. It visits every row that is possible or each lane's, whichever are fewer. */
ROUTINE void swap_rows(matrix a, int rows, int columns, int k, int lowest, real other) {
    if (FIXED_SIZE || SIDE <= LANES || rows - lowest <= LANES / 2) {
        EACH(i, lowest, rows) {
            mask chosen = other == every(i);
            SHARE(j, 0, columns) {
                number upper = CELL(a, k, j), lower = CELL(a, i, j);
                CELL(a, i, j) = pick(chosen, upper, lower);
                CELL(a, k, j) = pick(chosen, lower, upper);
            }
        }
        return;
    }
    int others[LANES];
    mask chosen[LANES];
    ALL(lane, LANES) {
        others[lane] = (int)LANE(other, lane);
        chosen[lane] = other == every(LANE(other, lane));
    }
    SHARE(j, 0, columns) {
        number upper = CELL(a, k, j), raised = upper, lower[LANES];
        ALL(lane, LANES) lower[lane] = CELL(a, others[lane], j);
        ALL(lane, LANES) {
            raised = pick(chosen[lane], lower[lane], raised);
            CELL(a, others[lane], j) = pick(chosen[lane], upper, lower[lane]);
        }
        CELL(a, k, j) = raised;
    }
}

/* The same for a list that each member holds whole. */
INLINE void swap_entries(real *list, int count, int k, real other) {
    real upper = list[k], raised = upper;
    EACH(i, k + 1, count) {
        mask chosen = other == every(i);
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
    return (leader){greater(size, best.size), choose(size > best.size, every(place), best.place)};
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
    return choose(bad & (status == 0), every(k + 1), status);
}

INLINE void deliver_status(group self, real status) {
    if (factor_wants(self.job, RESULT_STATUS))
        store_integers(self, RESULT_STATUS, &status, 1);
    else if (any_lane(status != 0))
        report_lanes(self, status != 0);
}

INLINE matrix load_input(group self, int rows, int columns) {
    matrix a = matrix_at(self.cells, columns);
    load_block(self, &self.job->a, a, rows, columns, 0, columns);
    return a;
}

INLINE void store_result(group self, int result, matrix a, int rows, int columns) {
    if (factor_wants(self.job, result)) store_block(self, result, a, rows, columns, 0, columns);
}
