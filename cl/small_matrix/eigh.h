/* Hermitian eigenproblems: Householder reduction to a real tridiagonal matrix, then implicit QR
 * with Wilkinson's shift. The results are exact for a matrix within a small multiple of n roundings
 * of the norm of A. */

/* A becomes H^H A H, where H is I - tau v v^H. Both triangles are kept. `w` is spare. */
INLINE void reflect_both_sides(matrix v, number tau, matrix a, matrix w, int n) {
    SHARE(i, 0, n) CELL(w, i, 0) = whole(0);
    subtract_product(w, a, v, n, n, false);
    synchronise();
    number form = whole(0);
    EACH(i, 0, n) form = plus_product(form, conjugate(CELL(v, i, 0)), CELL(w, i, 0));
    real along = real_part(form) * squared_modulus(tau) * every(-1) / 2;
    synchronise();
    SHARE(i, 0, n) CELL(w, i, 0) = plus_scaled(times(tau, CELL(w, i, 0)), CELL(v, i, 0), along);
    synchronise();
    SHARE(i, 0, n) {
        number v_entry = CELL(v, i, 0), w_entry = CELL(w, i, 0);
        EACH(j, 0, i + 1) {
            number sum = plus_product(CELL(a, i, j), v_entry, conjugate(CELL(w, j, 0)));
            sum = plus_product(sum, w_entry, conjugate(CELL(v, j, 0)));
            CELL(a, j, i) = conjugate(sum);
            CELL(a, i, j) = sum;
        }
    }
    synchronise();
}

INLINE void tridiagonalise(group self, band *out, int n, bool with_vectors) {
    matrix a = matrix_at(self.cells, n);
    load_triangle(self, a, n, false);
    SHARE(i, 0, n) {
        EACH(j, 0, i) CELL(a, j, i) = conjugate(CELL(a, i, j));
        CELL(a, i, i) = from_real(real_part(CELL(a, i, i)));
    }
    synchronise();
    out->power = normalise(a, n, n);
    number taus[SIDE];
    EACH(k, 0, n - 2) {
        matrix v = corner(a, k + 1, k), spare = transposed(corner(a, k, k + 1));
        taus[k] = make_reflector(v, n - k - 1, &out->beside[k]);
        reflect_both_sides(v, taus[k], corner(a, k + 1, k + 1), spare, n - k - 1);
    }
    if (n > 1) taus[n - 2] = make_reflector(corner(a, n - 1, n - 2), 1, &out->beside[n - 2]);
    EACH(k, 0, n) out->diagonal[k] = real_part(CELL(a, k, k));
    out->beside[n - 1] = every(0);
    if (with_vectors) form_product(out->left, n, n, a, taus, n - 1, 1);
}

/* Drops what is negligible, by LAPACK's test, and finds the block and its shift. */
INLINE void plan_eigen_sweep(band *t, int end, real floor) {
    real first = every(-1), top = every(0), above = top, coupling = top, bottom = top;
    mask was_live = top != 0;
    EACH(k, 0, end) {
        real here = t->diagonal[k], next = t->diagonal[k + 1];
        real size = greater(absolute(t->beside[k]), floor);
        mask live =
            size * size > fused(absolute(here * next), every(ROUNDING * ROUNDING), floor * floor);
        mask opens = live & invert(was_live);
        t->beside[k] = only_where(live, t->beside[k]);
        first = choose(opens, ordinal(k), first);
        top = choose(opens, here, top);
        above = choose(live, here, above);
        bottom = choose(live, next, bottom);
        coupling = choose(live, size, coupling);
        was_live = live;
    }
    real half_gap = (above - bottom) / 2, square = coupling * coupling;
    real radius = square_root(fused(half_gap, half_gap, square));
    t->first = first;
    t->start = (top - bottom) + square / (half_gap + choose(half_gap < 0, -radius, radius));
    t->kept = t->bulge = every(0);
}

INLINE void begin_eigen_step(band *t, int k) {
    mask begins = t->first == ordinal(k);
    t->turn =
        rotation_of(choose(begins, t->start, t->kept), choose(begins, t->beside[k], t->bulge));
    if (k > 0) t->beside[k - 1] = choose(begins, t->kept, t->turn.length);
}

INLINE void finish_eigen_step(band *t, int k, int vector_rows) {
    real cosine = t->turn.cosine, sine = t->turn.sine, coupling = t->beside[k];
    real mixed = fused(t->diagonal[k + 1] - t->diagonal[k], sine, (coupling + coupling) * cosine);
    t->beside[k] = t->kept = fused(cosine, mixed, -coupling);
    t->bulge = sine * t->beside[k + 1];
    t->beside[k + 1] *= cosine;
    t->diagonal[k] = fused(sine, mixed, t->diagonal[k]);
    t->diagonal[k + 1] = fused(-sine, mixed, t->diagonal[k + 1]);
    rotate_columns(t->left, vector_rows, k, cosine, sine);
}

INLINE void diagonalise_tridiagonal(band *bands, int ways, int n, int vector_rows) {
    for (int sweeps = 0, end = n - 1; sweeps < MOST_SWEEPS * n; sweeps++) {
        EACH_WAY
        plan_eigen_sweep(&bands[way], smaller(end, n - 1), negligible_after(sweeps, n));
        end = unfinished(bands, ways, smaller(end, n - 1));
        if (end == 0) return;
        EACH(k, 0, smaller(end, n - 1)) {
            EACH_WAY begin_eigen_step(&bands[way], k);
            EACH_WAY finish_eigen_step(&bands[way], k, vector_rows);
        }
        /* The shift was an exact eigenvalue, so what is left is rounding. */
        if (n == 2) EACH_WAY bands[way].beside[0] = every(0);
    }
}

INLINE void small_eigh(group self, int n, __attribute__((unused)) int columns) {
    bool with_vectors = factor_wants(self.job, RESULT_VECTORS);
    int ways = smaller(self.ways, WAYS);
    band bands[WAYS];
    EACH_WAY {
        bands[way].left = matrix_at(self.cells + (with_vectors ? AREA + way * n * n : 0), n);
        tridiagonalise(way_of(self, way), &bands[way], n, with_vectors);
    }
    diagonalise_tridiagonal(bands, ways, n, with_vectors ? n : 0);
    EACH_WAY {
        mask failed = deliver_values(way_of(self, way), RESULT_VALUES, &bands[way], n, true,
                                     with_vectors ? n : 0, 0);
        if (!with_vectors) continue;
        spoil(bands[way].left, n, n, failed);
        store_result(way_of(self, way), RESULT_VECTORS, bands[way].left, n, n);
    }
}
