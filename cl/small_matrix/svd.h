/* The SVD: Householder reduction to a real bidiagonal matrix, then Golub and Kahan's implicit QR.
 * A block that is singular to working precision gets Demmel and Kahan's sweep without a shift,
 * which subtracts nothing. The results are exact for a matrix within a small multiple of n
 * roundings of the norm of A.
 *
 * A wide matrix is worked on as its transpose. A tall one is `left` diag(S) `right`^T, with no
 * conjugate, so either way the two are views of U and VH. */

/* Of the tall form, which is long_side x n. `left` has `inner` columns. */
typedef struct svd_shape {
    int rows, columns, long_side, n, inner;
    bool with_vectors;
} svd_shape;

INLINE void bidiagonalise(group self, band *out, svd_shape shape) {
    int m = shape.long_side, n = shape.n;
    matrix a = load_input(self, shape.rows, shape.columns);
    out->power = normalise(a, shape.rows, shape.columns);
    if (shape.rows < shape.columns) a = transposed(a);
    number left_taus[SIDE], right_taus[SIDE];
    EACH(k, 0, n - 1) {
        matrix column = corner(a, k, k), row = transposed(corner(a, k, k + 1));
        left_taus[k] = make_reflector(column, m - k, &out->diagonal[k]);
        reflect(column, conjugate(left_taus[k]), corner(a, k, k + 1), m - k, n - k - 1);
        right_taus[k] = make_reflector(row, n - k - 1, &out->beside[k]);
        reflect(row, conjugate(right_taus[k]), transposed(corner(a, k + 1, k + 1)), n - k - 1,
                m - k - 1);
    }
    left_taus[n - 1] = make_reflector(corner(a, n - 1, n - 1), m - n + 1, &out->diagonal[n - 1]);
    out->beside[n - 1] = every(0);
    if (!shape.with_vectors) return;
    form_product(out->left, m, shape.inner, a, left_taus, n, 0);
    form_product(out->right, n, n, transposed(a), right_taus, n - 1, 1);
}

/* Of [above, coupling; 0, bottom], all at least 0. It forms no fourth power. */
INLINE real smaller_singular_value(real above, real coupling, real bottom) {
    real sum = above + bottom, gap = above - bottom, square = coupling * coupling;
    return 2 * above * bottom /
           (square_root(fused(sum, sum, square)) + square_root(fused(gap, gap, square)));
}

/* Drops what is negligible, and finds the block and its shift. */
INLINE void plan_singular_sweep(band *b, int end, real floor) {
    real first = every(-1), top = every(0), above = top, coupling = top, bottom = top;
    real least = top, most = top;
    mask was_live = top != 0;
    EACH(k, 0, end) {
        real here = absolute(b->diagonal[k]), next = absolute(b->diagonal[k + 1]);
        real size = absolute(b->beside[k]);
        mask live = size > fused(here + next, every(ROUNDING), floor);
        mask opens = live & invert(was_live);
        b->beside[k] = only_where(live, b->beside[k]);
        first = choose(opens, ordinal(k), first);
        top = choose(opens, b->diagonal[k], top);
        above = choose(live, here, above);
        bottom = choose(live, next, bottom);
        coupling = choose(live, size, coupling);
        least = lesser(choose(opens, here, least), choose(live, next, least));
        most = greater(choose(opens, here, most), only_where(live, greater(size, next)));
        was_live = live;
    }
    real shift = smaller_singular_value(above, coupling, bottom);
    b->first = first;
    b->unshifted = (least <= most * ROUNDING) & (first >= 0);
    b->start = choose(b->unshifted, top, (top - shift) * ((top + shift) / top));
    b->kept = b->bulge = every(0);
    b->carried = every(1);
}

INLINE void choose_right_rotation(band *b, int k) {
    mask begins = b->first == ordinal(k);
    b->turn =
        rotation_of(choose(begins, b->start, b->kept), choose(begins, b->beside[k], b->bulge));
    if (k > 0) b->beside[k - 1] = choose(begins, b->kept, b->turn.length * b->carried);
}

INLINE void rotate_from_right(band *b, int k, int vector_rows) {
    real cosine = b->turn.cosine, sine = b->turn.sine;
    real here = b->diagonal[k], coupling = b->beside[k], next = b->diagonal[k + 1];
    mask cancels = b->unshifted & (b->first <= ordinal(k));
    b->turn = rotation_of(fused(cosine, here, sine * coupling), sine * next);
    b->beside[k] = only_where(invert(cancels), fused(cosine, coupling, -sine * here));
    b->diagonal[k + 1] = cosine * next;
    rotate_columns(b->right, vector_rows, k, cosine, sine);
}

/* Without a shift, the next rotation comes from the row as it was before this one scaled it. */
INLINE void rotate_from_left(band *b, int k, int vector_rows) {
    real cosine = b->turn.cosine, sine = b->turn.sine;
    real coupling = b->beside[k], next = b->diagonal[k + 1], further = b->beside[k + 1];
    mask cancels = b->unshifted & (b->first <= ordinal(k));
    b->diagonal[k] = b->turn.length;
    b->beside[k] = fused(cosine, coupling, sine * next);
    b->diagonal[k + 1] = fused(cosine, next, -sine * coupling);
    b->beside[k + 1] = cosine * further;
    b->kept = choose(cancels, next, b->beside[k]);
    b->bulge = choose(cancels, further, sine * further);
    b->carried = choose(cancels, sine, every(1));
    rotate_columns(b->left, vector_rows, k, cosine, sine);
}

INLINE void diagonalise_bidiagonal(band *bands, int ways, int n, int left_rows, int right_rows) {
    for (int sweeps = 0, end = n - 1; sweeps < MOST_SWEEPS * n; sweeps++) {
        EACH_WAY plan_singular_sweep(&bands[way], smaller(end, n - 1), negligible_after(sweeps, n));
        end = unfinished(bands, ways, smaller(end, n - 1));
        if (end == 0) return;
        EACH(k, 0, smaller(end, n - 1)) {
            EACH_WAY choose_right_rotation(&bands[way], k);
            EACH_WAY rotate_from_right(&bands[way], k, right_rows);
            EACH_WAY rotate_from_left(&bands[way], k, left_rows);
        }
    }
}

INLINE void deliver_svd(group self, band *b, svd_shape shape, int left_rows, int right_rows) {
    int n = shape.n;
    EACH(k, 0, n) {
        real sign = choose(b->diagonal[k] < 0, every(-1), every(1));
        b->diagonal[k] = absolute(b->diagonal[k]);
        SHARE(i, 0, right_rows) CELL(b->right, i, k) = scaled(CELL(b->right, i, k), sign);
    }
    mask failed = deliver_values(self, RESULT_S, b, n, false, left_rows, right_rows);
    if (!shape.with_vectors) return;
    bool wide = shape.rows < shape.columns;
    spoil(b->left, shape.long_side, shape.inner, failed);
    spoil(b->right, n, n, failed);
    store_result(self, RESULT_U, wide ? b->right : b->left, shape.rows, wide ? n : shape.inner);
    store_result(self, RESULT_VH, transposed(wide ? b->left : b->right), wide ? shape.inner : n,
                 shape.columns);
}

INLINE void small_svd(group self, int rows, int columns) {
    int n = smaller(rows, columns), m = rows + columns - n, ways = smaller(self.ways, WAYS);
    int inner = self.job->options.full ? m : n, room = PITCH(m) * PITCH(m);
    svd_shape shape = {rows, columns, m, n, inner, factor_wants(self.job, RESULT_U)};
    int left_rows = shape.with_vectors ? m : 0, right_rows = shape.with_vectors ? n : 0;
    band bands[WAYS];
    EACH_WAY {
        SHARED number *cells = self.cells + (shape.with_vectors ? AREA + 2 * room * way : 0);
        bands[way].left =
            rows < columns ? transposed(matrix_at(cells, m)) : matrix_at(cells, inner);
        bands[way].right = matrix_at(shape.with_vectors ? cells + room : cells, n);
        if (rows >= columns) bands[way].right = transposed(bands[way].right);
        bidiagonalise(way_of(self, way), &bands[way], shape);
    }
    diagonalise_bidiagonal(bands, ways, n, left_rows, right_rows);
    EACH_WAY deliver_svd(way_of(self, way), &bands[way], shape, left_rows, right_rows);
}
