/* Householder reflections, with LAPACK's signs, and QR from them. Q is unitary within a small
 * multiple of n roundings, and each column of Q R is as near its column of A, at any scale. */

/* A column's squared length after it is multiplied by `scale`, which is 1 / `power`. */
typedef struct extent {
    real square, scale, power;
    mask only_first; /* the other entries are all 0 */
} extent;

LEAF extent measure_carefully(matrix x, int count) {
    real tail = every(0);
    EACH(i, 1, count) tail = greater(largest_part(CELL(x, i, 0)), tail);
    real power = power_below(greater(largest_part(CELL(x, 0, 0)), tail));
    real scale = inverse_of_power(power), sum = every(0);
    EACH(i, 1, count) sum = plus_squared_modulus(sum, scaled(CELL(x, i, 0), scale));
    return (extent){plus_squared_modulus(sum, scaled(CELL(x, 0, 0), scale)), scale, power,
                    (tail == 0) & (sum == 0)};
}

/* Scaling by a power of two is exact, so the lanes that did not need it get the same result. */
LEAF extent measure(matrix x, int count) {
    real tail = every(0);
    EACH(i, 1, count) tail = plus_squared_modulus(tail, CELL(x, i, 0));
    real square = plus_squared_modulus(tail, CELL(x, 0, 0));
    mask in_range = ((count > 1 ? tail : square) > ROOT_OF_SMALL * ROOT_OF_SMALL) &
                    (square < 1 / (ROOT_OF_SMALL * ROOT_OF_SMALL));
    if (any_lane(invert(in_range))) return measure_carefully(x, count);
    return (extent){square, every(1), every(1), tail == 0};
}

/* Replaces column x by v, whose first entry is 1, so that (I - tau v v^H)^H x is `*top`, which is
 * real, above zeros. Returns tau. */
ROUTINE number make_reflector(matrix x, int count, real *top) {
    number first = CELL(x, 0, 0), tau = whole(0), factor = whole(0);
    real scale = every(1);
    *top = real_part(first);
    if (count > 1 || T_IS_COMPLEX) {
        extent size = measure(x, count);
        mask idle = size.only_first & is_real(first);
        real norm = square_root(size.square), beta = choose(*top < 0, norm, -norm);
        number pivot = plus_real(scaled(first, size.scale), -beta);
        tau = pick(idle, tau, over_real(pivot, -beta));
        factor = pick(idle, factor, reciprocal(pivot));
        scale *= size.scale;
        *top = choose(idle, *top, beta * size.power);
    }
    synchronise();
    SHARE(i, 1, count) CELL(x, i, 0) = times(scaled(CELL(x, i, 0), scale), factor);
    if (MEMBER == 0) CELL(x, 0, 0) = whole(1);
    synchronise();
    return tau;
}

INLINE void reflect_block(matrix v, number tau, matrix a, int rows, span block) {
    number sums[BLOCK], cells[BLOCK];
    ALL(j, block.size) sums[j] = CELL(a, 0, PLACE(j));
    EACH(i, 1, rows) ALL(j, block.size) {
        sums[j] = plus_product(sums[j], conjugate(CELL(v, i, 0)), CELL(a, i, PLACE(j)));
    }
    ALL(j, block.size) sums[j] = times(tau, sums[j]);
    EACH(i, 0, rows) {
        number entry = CELL(v, i, 0);
        ALL(j, block.size) { cells[j] = minus_product(CELL(a, i, PLACE(j)), entry, sums[j]); }
        ALL(j, block.size) CELL(a, i, PLACE(j)) = cells[j];
    }
}

/* A becomes (I - tau v v^H) A. */
ROUTINE void reflect(matrix v, number tau, matrix a, int rows, int columns) {
    if (rows > 1 || T_IS_COMPLEX) IN_BLOCKS(columns, reflect_block(v, tau, a, rows, block));
    synchronise();
}

/* The first columns of the product of `count` reflectors. Number k starts at row k + skip of
 * column k of `vectors`. */
ROUTINE void form_product(matrix q, int rows, int columns, matrix vectors, const number *taus,
                          int count, int skip) {
    set_identity(q, rows, columns);
    synchronise();
    EACH_BACK(k, 0, count) {
        int start = k + skip;
        reflect(corner(vectors, start, k), taus[k], corner(q, start, start), rows - start,
                columns - start);
    }
}

/* Lengths are measured afresh at each step, since updating them cancels. */
ROUTINE void bring_longest_column(matrix a, int rows, int columns, int k, real *order) {
    leader best = {every(-1), ordinal(k)};
    EACH(j, k, columns) {
        extent size = measure_carefully(corner(a, k, j), rows - k);
        best = challenge(best, square_root(size.square) * size.power, j);
    }
    synchronise();
    swap_rows(transposed(a), columns, rows, k, k + 1, best.place);
    swap_entries(order, columns, k, best.place);
    synchronise();
}

INLINE void small_qr(group self, int rows, int columns) {
    int steps = smaller(rows, columns);
    int inner = !FIXED_SIZE && self.job->options.full ? rows : steps;
    bool pivots = !FIXED_SIZE && factor_wants(self.job, RESULT_ORDER);
    matrix a = load_input(self, rows, columns), q = matrix_at(self.cells + AREA, inner);
    number taus[SIDE];
    real diagonal[SIDE], order[SIDE];
    EACH(j, 0, columns) order[j] = ordinal(j);
    EACH(k, 0, steps) {
        if (pivots) bring_longest_column(a, rows, columns, k, order);
        taus[k] = make_reflector(corner(a, k, k), rows - k, &diagonal[k]);
        reflect(corner(a, k, k), conjugate(taus[k]), corner(a, k, k + 1), rows - k,
                columns - k - 1);
    }
    if (pivots) store_integers(self, RESULT_ORDER, order, columns);
    if (factor_wants(self.job, RESULT_Q)) {
        form_product(q, rows, inner, a, taus, steps, 0);
        store_result(self, RESULT_Q, q, rows, inner);
    }
    SHARE(k, 0, steps) {
        CELL(a, k, k) = from_real(diagonal[k]);
        EACH(i, k + 1, inner) CELL(a, i, k) = whole(0);
    }
    store_result(self, RESULT_R, a, inner, columns);
}
