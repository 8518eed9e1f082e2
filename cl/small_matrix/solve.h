/* Solves by substitution. Each column of X is exact for triangles within about n roundings of the
 * given ones, entry by entry. The team shares the columns, so it need not meet between rows. */

LEAF matrix reversed(matrix a, int rows, int columns) {
    return (matrix){corner(a, rows - 1, columns - 1).at, -a.row_step, -a.column_step};
}

ROUTINE void substitute(matrix a, matrix x, int n, int width, bool upper, bool unit_diagonal) {
    if (upper) {
        a = reversed(a, n, n);
        x = (matrix){corner(x, n - 1, 0).at, -x.row_step, x.column_step};
    }
    EACH(i, 0, n) {
        subtract_product(transposed(corner(x, i, 0)), transposed(x), transposed(corner(a, i, 0)),
                         width, i, false);
        if (unit_diagonal) continue;
        divisor pivot = divisor_of(CELL(a, i, i));
        SHARE(j, 0, width) CELL(x, i, j) = divided(CELL(x, i, j), pivot);
    }
}

typedef enum solver { OWN_FACTORS, GIVEN_FACTORS, TRIANGLE } solver;

INLINE void apply_inverse(group self, solver how, matrix a, const real *swaps, matrix x, int n,
                          int width) {
    bool unit_diagonal = self.job->options.unit_diagonal;
    if (how == OWN_FACTORS) {
        EACH(k, 0, n - 1) {
            IN_BLOCKS(width, eliminate_block(x, corner(a, 0, k), n, k, swaps[k], block));
        }
    } else if (how == GIVEN_FACTORS) {
        EACH(k, 0, n) {
            /* A caller's swap may name an earlier row, though none from lu_factor does. */
            if (any_lane(swaps[k] < ordinal(k))) swap_rows(x, k, width, k, 0, swaps[k]);
            swap_rows(x, n, width, k, k + 1, swaps[k]);
        }
        substitute(a, x, n, width, false, true);
    }
    if (how != TRIANGLE || self.job->options.upper)
        substitute(a, x, n, width, true, how == TRIANGLE && unit_diagonal);
    else
        substitute(a, x, n, width, false, unit_diagonal);
}

INLINE real check_diagonal(matrix a, int n) {
    real status = every(0);
    EACH_BACK(k, 0, n) status = choose(sum_of_parts(CELL(a, k, k)) == 0, ordinal(k + 1), status);
    return status;
}

INLINE void solve_columns(group self, solver how, matrix a, const real *swaps, real status, int n,
                          i64 first, int width, i64 total) {
    matrix x = matrix_at(self.cells + AREA, width);
    load_block(self, &self.job->b, x, n, width, first, total);
    apply_inverse(self, how, a, swaps, x, n, width);
    spoil(x, n, width, status != 0);
    store_block(self, RESULT_ANSWER, x, n, width, first, total);
}

/* With a fixed size, one column at a time stays in registers. */
INLINE void finish_solve(group self, solver how, matrix a, const real *swaps, real status, int n) {
    i64 total = self.job->right_columns, end = self.end_column;
    if (self.first_column == 0) deliver_status(self, status);
    if (!factor_wants(self.job, RESULT_ANSWER)) return;
    int most = FIXED_SIZE ? 1 : SIDE;
    i64 first = self.first_column;
    do {
        int width = FIXED_SIZE || end - first > most ? most : (int)(end - first);
        solve_columns(self, how, a, swaps, status, n, first, width, total);
    } while ((first += most) < end);
}

INLINE void small_solve(group self, int n, int columns) {
    matrix a = load_input(self, n, columns);
    real swaps[SIDE];
    factor_lu(a, n, n, swaps, false);
    finish_solve(self, OWN_FACTORS, a, swaps, check_diagonal(a, n), n);
}

INLINE void small_inv(group self, int n, int columns) {
    matrix a = load_input(self, n, columns), x = matrix_at(self.cells + AREA, n);
    real swaps[SIDE];
    factor_lu(a, n, n, swaps, false);
    real status = check_diagonal(a, n);
    set_identity(x, n, n);
    apply_inverse(self, OWN_FACTORS, a, swaps, x, n, n);
    spoil(x, n, n, status != 0);
    store_result(self, RESULT_ANSWER, x, n, n);
    deliver_status(self, status);
}

INLINE void small_lu_solve(group self, int n, int columns) {
    matrix a = load_input(self, n, columns);
    real swaps[SIDE], status = every(0);
    load_swaps(self, swaps, n);
    EACH_BACK(k, 0, n) {
        mask stray = (swaps[k] < 0) | (swaps[k] >= ordinal(n));
        swaps[k] = choose(stray, ordinal(k), swaps[k]);
        status = choose(stray | (sum_of_parts(CELL(a, k, k)) == 0), ordinal(k + 1), status);
    }
    finish_solve(self, GIVEN_FACTORS, a, swaps, status, n);
}

INLINE void small_triangular_solve(group self, int n, int columns) {
    matrix a = matrix_at(self.cells, columns);
    load_triangle(self, a, n, self.job->options.upper);
    real status = self.job->options.unit_diagonal ? every(0) : check_diagonal(a, n);
    finish_solve(self, TRIANGLE, a, 0, status, n);
}
