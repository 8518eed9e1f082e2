/* Right-looking LU with partial pivoting, and the determinant from it. P L U is within about n
 * roundings of |L| |U| of A, entry by entry. */

/* Swaps row k with `other` and subtracts its multiples, in the same pass. */
INLINE void eliminate_block(matrix a, matrix multipliers, int rows, int k, real other, span block) {
    number upper[BLOCK], raised[BLOCK], lower[BLOCK];
    ALL(j, block.size) raised[j] = upper[j] = CELL(a, k, PLACE(j));
    EACH(i, k + 1, rows) {
        mask chosen = other == ordinal(i);
        ALL(j, block.size) raised[j] = pick(chosen, CELL(a, i, PLACE(j)), raised[j]);
    }
    ALL(j, block.size) CELL(a, k, PLACE(j)) = raised[j];
    EACH(i, k + 1, rows) {
        mask chosen = other == ordinal(i);
        number multiplier = CELL(multipliers, i, 0);
        ALL(j, block.size) lower[j] = pick(chosen, upper[j], CELL(a, i, PLACE(j)));
        ALL(j, block.size) CELL(a, i, PLACE(j)) = minus_product(lower[j], multiplier, raised[j]);
    }
}

/* Unless `orders_l`, the earlier columns of L miss the later swaps. */
ROUTINE void factor_lu(matrix a, int rows, int columns, real *swaps, bool orders_l) {
    EACH(k, 0, smaller(rows, columns)) {
        number upper = CELL(a, k, k), pivot = upper;
        leader best = {sum_of_parts(upper), ordinal(k)};
        EACH(i, k + 1, rows) {
            real size = sum_of_parts(CELL(a, i, k));
            pivot = pick(size > best.size, CELL(a, i, k), pivot);
            best = challenge(best, size, i);
        }
        real other = swaps[k] = best.place;
        divisor by = divisor_of(pick(best.size == 0, whole(1), pivot));
        synchronise();
        if (MEMBER == 0) CELL(a, k, k) = pivot;
        SHARE(i, k + 1, rows) {
            CELL(a, i, k) = divided(pick(other == ordinal(i), upper, CELL(a, i, k)), by);
        }
        synchronise();
        if (orders_l && k + 1 < rows) swap_rows(a, rows, k, k, k + 1, other);
        IN_BLOCKS(columns - k - 1,
                  eliminate_block(corner(a, 0, k + 1), corner(a, 0, k), rows, k, other, block));
        synchronise();
    }
}

INLINE void small_lu_factor(group self, int rows, int columns) {
    matrix a = load_input(self, rows, columns);
    real swaps[SIDE];
    factor_lu(a, rows, columns, swaps, true);
    store_result(self, RESULT_LU, a, rows, columns);
    store_integers(self, RESULT_SWAPS, swaps, smaller(rows, columns));
}

INLINE void small_lu(group self, int rows, int columns) {
    int steps = smaller(rows, columns);
    matrix a = load_input(self, rows, columns);
    matrix p = matrix_at(self.cells + AREA, rows), l = matrix_at(self.cells + AREA, steps);
    real swaps[SIDE], order[SIDE];
    factor_lu(a, rows, columns, swaps, true);

    EACH(i, 0, rows) order[i] = ordinal(i);
    EACH(k, 0, steps) swap_entries(order, rows, k, swaps[k]);
    SHARE(i, 0, rows) {
        real row = ordinal(i);
        EACH(j, 0, rows) CELL(p, i, j) = from_real(choose(order[j] == row, every(1), every(0)));
    }
    store_result(self, RESULT_P, p, rows, rows);

    SHARE(j, 0, steps) {
        EACH(i, 0, j) CELL(l, i, j) = whole(0);
        CELL(l, j, j) = whole(1);
        EACH(i, j + 1, rows) {
            CELL(l, i, j) = CELL(a, i, j);
            CELL(a, i, j) = whole(0);
        }
    }
    store_result(self, RESULT_L, l, rows, steps);
    store_result(self, RESULT_UPPER, a, steps, columns);
}

/* Brings x near 1, and adds the power of two that it took out to `exponent`. */
LEAF number take_exponent(number x, real *exponent) {
    real power = power_below(largest_part(x));
    *exponent += exponent_of_power(power);
    return scaled(x, inverse_of_power(power));
}

/* The exponent is kept apart, so only a determinant that is itself out of range overflows. */
INLINE void small_det(group self, int n, int columns) {
    matrix a = load_input(self, n, columns), out = matrix_at(self.cells, 1);
    real swaps[SIDE], exponent = every(0);
    factor_lu(a, n, n, swaps, false);
    number value = whole(1);
    EACH(k, 0, n) {
        value = scaled(value, choose(swaps[k] == ordinal(k), every(1), every(-1)));
        value = take_exponent(times(value, take_exponent(CELL(a, k, k), &exponent)), &exponent);
    }
    real size = modulus(value);
    bool whole_value = factor_wants(self.job, RESULT_DET);
    if (whole_value) {
        real low = every(1 - EXPONENT_BIAS), high = every(EXPONENT_BIAS);
        real most = limited(exponent, low, high), rest = limited(exponent - most, low, high);
        value = scaled(scaled(value, two_to_the(rest)), two_to_the(most));
    } else {
        real log_size = fused(exponent, every(LOG_OF_TWO), logarithm(size));
        store_reals(self, RESULT_LOG_ABS, &log_size, 1);
        value = over_real(value, size);
    }
    synchronise();
    if (MEMBER == 0) CELL(out, 0, 0) = pick(size == 0, whole(0), value);
    store_result(self, whole_value ? RESULT_DET : RESULT_SIGN, out, 1, 1);
}
