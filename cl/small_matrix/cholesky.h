/* Left-looking Cholesky. L L^H is within about n roundings of |L| |L^H| of A, entry by entry. */

INLINE void small_cholesky(group self, int n, __attribute__((unused)) int columns) {
    matrix a = matrix_at(self.cells, n);
    load_triangle(self, a, n, false);
    real status = every(0);
    EACH(k, 0, n) {
        subtract_product(corner(a, k, k), corner(a, k, 0), transposed(corner(a, k, 0)), n - k, k,
                         true);
        synchronise();
        real pivot = real_part(CELL(a, k, k)), root = square_root(pivot), inverse = 1 / root;
        status = note_pivot(status, invert(pivot > 0), k);
        SHARE(i, k + 1, n) {
            CELL(a, i, k) = scaled(CELL(a, i, k), inverse);
            CELL(a, k, i) = whole(0);
        }
        synchronise();
        if (MEMBER == 0) CELL(a, k, k) = from_real(root);
    }
    spoil(a, n, n, status != 0);
    store_result(self, RESULT_ANSWER, a, n, n);
    deliver_status(self, status);
}
