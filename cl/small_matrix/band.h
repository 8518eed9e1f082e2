/* What the QR iterations for eigenvalues and singular values share.
 *
 * Each lane works on its own lowest unreduced block, with its own shift; outside that block its
 * rotations are exactly the identity. A rotation waits for a root and a division, so up to WAYS
 * groups of lanes take their steps in turn. The rotations are applied to rows that each member of
 * a team owns, so the team never meets while it iterates. */

enum {
    /* Two or three sweeps for each value are usual. Past the first limit, entries that are small
     * only beside the whole matrix are dropped too. The second is LAPACK's. */
    PATIENT_SWEEPS = 8,
    MOST_SWEEPS = 30
};

#define EACH_WAY for (int way = 0; way < ways; way++)

typedef struct rotation {
    real cosine, sine, length;
} rotation;

/* A real tridiagonal or bidiagonal matrix, of a norm near 1, in the middle of a sweep. */
typedef struct band {
    real diagonal[SIDE], beside[SIDE];
    real power;        /* that the matrix was divided by; NaN if it has failed */
    real first, start; /* where the sweep begins, and the shifted entry that it begins with */
    real kept, bulge;  /* the next rotation turns the second into the first */
    rotation turn;
    mask unshifted;
    real carried;
    matrix left, right; /* the vectors, in columns */
} band;

LEAF rotation rotation_of(real kept, real bulge) {
    real square = fused(bulge, bulge, kept * kept), root = square_root(square), inverse = 1 / root;
    mask turns = (bulge != 0) & (square > SMALLEST_NORMAL);
    return (rotation){choose(turns, kept * inverse, every(1)), only_where(turns, bulge * inverse),
                      choose(turns, root, kept)};
}

/* Columns k and k + 1. */
INLINE void rotate_columns(matrix vectors, int rows, int k, real cosine, real sine) {
    SHARE(i, 0, rows) {
        number x = CELL(vectors, i, k), y = CELL(vectors, i, k + 1);
        CELL(vectors, i, k) = plus_scaled(scaled(x, cosine), y, sine);
        CELL(vectors, i, k + 1) = plus_scaled(scaled(y, cosine), x, -sine);
    }
}

/* Divides by the power of two below the largest entry, and returns it, or NaN if one is not
 * finite. */
ROUTINE real normalise(matrix a, int rows, int columns) {
    real largest = every(0), flaw = every(0);
    EACH(i, 0, rows) {
        real row_largest = every(0), row_flaw = every(0);
        EACH(j, 0, columns) {
            row_largest = greater(largest_part(CELL(a, i, j)), row_largest);
            row_flaw += nan_unless_finite(CELL(a, i, j));
        }
        largest = greater(row_largest, largest);
        flaw += row_flaw;
    }
    real power = power_below(largest), scale = inverse_of_power(power);
    synchronise();
    SHARE(i, 0, rows) EACH(j, 0, columns) CELL(a, i, j) = scaled(CELL(a, i, j), scale);
    synchronise();
    return power + flaw;
}

INLINE real negligible_after(int sweeps, int n) {
    return every(sweeps < PATIENT_SWEEPS * n ? ROOT_OF_SMALL : ROUNDING);
}

/* How many entries beside the diagonal are left when those that are 0 in every lane are cut off. */
INLINE int unfinished(const band *bands, int ways, int end) {
    EACH_BACK(k, 0, end) {
        mask live = bands[0].beside[k] != 0;
        for (int way = 1; way < ways; way++) live |= bands[way].beside[k] != 0;
        if (any_lane(live)) return k + 1;
    }
    return 0;
}

/* Sorts the values, with their vectors, and stores them. Returns the lanes that have failed. */
ROUTINE mask deliver_values(group self, int result, band *values, int n, bool ascending,
                            int left_rows, int right_rows) {
    real *list = values->diagonal;
    mask failed = invert(values->power > 0);
    EACH(k, 0, n - 1) {
        failed |= values->beside[k] != 0;
        leader best = {ascending ? -list[k] : list[k], ordinal(k)};
        EACH(i, k + 1, n) best = challenge(best, ascending ? -list[i] : list[i], i);
        swap_entries(list, n, k, best.place);
        swap_rows(transposed(values->left), n, left_rows, k, k + 1, best.place);
        swap_rows(transposed(values->right), n, right_rows, k, k + 1, best.place);
    }
    EACH(k, 0, n) list[k] = choose(failed, every(NAN), list[k] * values->power);
    store_reals(self, result, list, n);
    return failed;
}
