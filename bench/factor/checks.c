#include "bench/factor/factor.h"
#include "bench/factor/terms.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One matrix of a row. */
typedef struct trial {
    const row *row;
    const sample_array *inputs, *outputs;
    int64_t index;
    term a;
    long double tolerance, size; /* relative, and a's norm */
} trial;

static term output(const trial *at, int number) {
    return matrix_term(&at->outputs[number], at->index);
}
static term diagonal(const trial *at, int number) {
    return vector_term(&at->outputs[number], at->index, AS_DIAGONAL);
}

static bool near(const trial *at, const term *a, const term *b, long double size) {
    return chain_distance(a, b) <= at->tolerance * size;
}

static bool equal(term a, term b) { return chain_distance(CHAIN(a), CHAIN(b)) == 0; }
static bool is_triangle(term self, reading how) { return equal(self, read_as(self, how)); }

static term with_unit_diagonal(term self) {
    self.unit_diagonal = true;
    return self;
}

static term corner(term self, int64_t rows, int64_t columns) {
    self.rows = rows;
    self.columns = columns;
    return self;
}

static bool has_orthonormal_columns(const trial *at, term q) {
    int64_t count = q.adjoint ? q.rows : q.columns;
    return near(at, CHAIN(adjoint_of(q), q), CHAIN(identity_term(count)), sqrtl(count));
}

static term hermitian_input(const trial *at) {
    term a = read_as(at->a, AS_HERMITIAN);
    return row_has_flag(at->row, "upper") ? adjoint_of(a) : a;
}

static bool check_cholesky(const trial *at) {
    bool upper = row_has_flag(at->row, "upper");
    term a = hermitian_input(at), l = upper ? adjoint_of(output(at, 0)) : output(at, 0);
    for (int64_t i = 0; i < l.rows; i++)
        if (!(creall(term_entry(&l, i, i)) > 0) || cimagl(term_entry(&l, i, i)) != 0) return false;
    return is_triangle(l, upper ? AS_UPPER : AS_LOWER) &&
           near(at, CHAIN(l, adjoint_of(l)), CHAIN(a), term_norm(a));
}

/* |re| + |im| chooses the pivot, so a complex multiplier can reach the root of 2. */
static bool has_small_multipliers(term l) {
    for (int64_t i = 0; i < l.rows; i++)
        for (int64_t j = 0; j < l.columns; j++)
            if (cabsl(term_entry(&l, i, j)) > (l.array->dtype >= KILN_C64 ? 1.415L : 1.001L))
                return false;
    return true;
}

static bool check_lu(const trial *at) {
    term p = output(at, 0), l = output(at, 1), u = output(at, 2);
    return chain_distance(CHAIN(adjoint_of(p), p), CHAIN(identity_term(p.rows))) == 0 &&
           equal(l, with_unit_diagonal(read_as(l, AS_LOWER))) && has_small_multipliers(l) &&
           is_triangle(u, AS_UPPER) && near(at, CHAIN(p, l, u), CHAIN(at->a), at->size);
}

/* P L U from lu_factor's results, with P's order in `storage`, which the caller frees. */
static bool unpack(term both, term swaps, sample_array *storage, term *parts) {
    int64_t m = both.rows, k = swaps.columns;
    int64_t *order = calloc(m, sizeof *order);
    if (!order) abort();
    *storage = (sample_array){KILN_I64, 1, {m}, .data = order};
    parts[0] = vector_term(storage, 0, AS_ORDER);
    parts[1] = with_unit_diagonal(read_as(corner(both, m, k), AS_LOWER));
    parts[2] = read_as(corner(both, k, both.columns), AS_UPPER);
    for (int64_t i = 0; i < m; i++) order[i] = i;
    for (int64_t i = 0; i < k; i++) {
        int64_t other = (int64_t)creall(term_entry(&swaps, i, i)), held = order[i];
        if (other < 0 || other >= m) return false;
        order[i] = order[other];
        order[other] = held;
    }
    return true;
}

static bool check_lu_factor(const trial *at) {
    sample_array order;
    term parts[4] = {0};
    bool right = unpack(output(at, 0), diagonal(at, 1), &order, parts) &&
                 has_small_multipliers(parts[1]) && near(at, parts, CHAIN(at->a), at->size);
    free(order.data);
    return right;
}

static term right_side(const trial *at) {
    return matrix_term(&at->inputs[at->row->input_count - 1], at->index);
}

static bool solves(const trial *at, term a, term b) {
    return near(at, CHAIN(a, output(at, 0)), CHAIN(b), term_norm(a) * term_norm(output(at, 0)));
}

static bool check_solve(const trial *at) { return solves(at, at->a, right_side(at)); }
static bool check_inv(const trial *at) { return solves(at, at->a, identity_term(at->a.rows)); }

static bool check_triangular_solve(const trial *at) {
    term a = read_as(at->a, row_has_flag(at->row, "upper") ? AS_UPPER : AS_LOWER);
    a.unit_diagonal = row_has_flag(at->row, "unit_diagonal");
    return solves(at, a, right_side(at));
}

static bool check_lu_solve(const trial *at) {
    sample_array order;
    term parts[5] = {[3] = output(at, 0)};
    bool right =
        unpack(at->a, vector_term(&at->inputs[1], at->index, AS_DIAGONAL), &order, parts) &&
        near(at, parts, CHAIN(right_side(at)),
             (1 + at->size) * term_norm(parts[2]) * term_norm(parts[3]));
    free(order.data);
    return right;
}

/* By elimination in double, which is quick enough for a large matrix. The pivots' spread stands in
 * for the condition number. */
static wide determinant(const term *a, long double *spread) {
    const int64_t n = a->rows;
    double complex *rows = malloc(n * n * sizeof *rows);
    if (!rows) abort();
    for (int64_t i = 0; i < n * n; i++) rows[i] = (double complex)term_entry(a, i / n, i % n);
    wide product = 1;
    long double least = INFINITY, most = 0;
    for (int64_t j = 0; j < n && product != 0; j++) {
        int64_t best = j;
        for (int64_t i = j + 1; i < n; i++)
            best = cabs(rows[i * n + j]) > cabs(rows[best * n + j]) ? i : best;
        for (int64_t k = j; k < n; k++) {
            double complex held = rows[j * n + k];
            rows[j * n + k] = rows[best * n + k];
            rows[best * n + k] = held;
        }
        product *= best == j ? rows[j * n + j] : -rows[j * n + j];
        least = fminl(least, cabs(rows[j * n + j]));
        most = fmaxl(most, cabs(rows[j * n + j]));
#pragma omp parallel for if (n > 512)
        for (int64_t i = j + 1; i < n; i++) {
            double complex share = rows[i * n + j] / rows[j * n + j];
            for (int64_t k = j + 1; k < n; k++) rows[i * n + k] -= share * rows[j * n + k];
        }
    }
    free(rows);
    *spread = most / least;
    return product;
}

static bool check_det(const trial *at) {
    long double spread, extra = 0;
    wide expected = determinant(&at->a, &spread),
         actual = sample_get_complex(&at->outputs[0], at->index);
    if (!strcmp(at->row->op, "slogdet")) {
        long double logarithm = sample_get(&at->outputs[1], at->index);
        actual *= expl(logarithm);
        extra = fabsl(logarithm);
    }
    return actual == expected ||
           cabsl(actual - expected) <= at->tolerance * (4 * spread + extra) * cabsl(expected);
}

static bool check_qr(const trial *at) {
    term q = output(at, 0), r = output(at, 1), order = identity_term(r.columns);
    bool pivots = !strcmp(at->row->op, "pivoted_qr");
    if (pivots) order = vector_term(&at->outputs[2], at->index, AS_ORDER);
    for (int64_t i = 1; pivots && i < r.rows && i < r.columns; i++)
        if (cabsl(term_entry(&r, i, i)) >
            1.01L * cabsl(term_entry(&r, i - 1, i - 1)) + at->tolerance * at->size)
            return false;
    return chain_distance(CHAIN(adjoint_of(order), order), CHAIN(identity_term(r.columns))) == 0 &&
           has_orthonormal_columns(at, q) && is_triangle(r, AS_UPPER) &&
           near(at, CHAIN(q, r), CHAIN(at->a, order), at->size);
}

static bool check_qr_r(const trial *at) {
    term r = output(at, 0);
    return is_triangle(r, AS_UPPER) &&
           near(at, CHAIN(adjoint_of(r), r), CHAIN(adjoint_of(at->a), at->a), at->size * at->size);
}

static bool is_sorted(term values, int direction) {
    for (int64_t i = 1; i < values.rows; i++)
        if (!(creall(term_entry(&values, i, i) - term_entry(&values, i - 1, i - 1)) * direction >=
              0))
            return false;
    return true;
}

static bool are_singular_values(const trial *at, term s) {
    return is_sorted(s, -1) && creall(term_entry(&s, s.rows - 1, s.rows - 1)) >= 0 &&
           fabsl(term_norm(s) - at->size) <= at->tolerance * at->size;
}

static bool check_svdvals(const trial *at) { return are_singular_values(at, diagonal(at, 0)); }

static bool check_svd(const trial *at) {
    term u = output(at, 0), s = diagonal(at, 1), vh = output(at, 2);
    return are_singular_values(at, s) && has_orthonormal_columns(at, u) &&
           has_orthonormal_columns(at, adjoint_of(vh)) &&
           near(at, CHAIN(corner(u, u.rows, s.rows), s, corner(vh, s.rows, vh.columns)),
                CHAIN(at->a), at->size);
}

/* The eigenvalues sum to the trace, and their squares to the square's trace. */
static bool has_traces(const trial *at, term a, term values) {
    wide first = 0, second = 0;
    for (int64_t i = 0; i < a.rows; i++) {
        wide value = term_entry(&values, i, i);
        first += term_entry(&a, i, i) - value;
        second -= value * value;
        for (int64_t j = 0; j < a.rows; j++) second += term_entry(&a, i, j) * term_entry(&a, j, i);
    }
    long double size = term_norm(a);
    return cabsl(first) <= 2 * at->tolerance * size &&
           cabsl(second) <= 2 * at->tolerance * size * size;
}

static bool check_eigvals(const trial *at) { return has_traces(at, at->a, diagonal(at, 0)); }

static bool check_eigvalsh(const trial *at) {
    return is_sorted(diagonal(at, 0), 1) && has_traces(at, hermitian_input(at), diagonal(at, 0));
}

static bool check_eigh(const trial *at) {
    term a = hermitian_input(at), v = output(at, 1);
    return check_eigvalsh(at) && has_orthonormal_columns(at, v) &&
           near(at, CHAIN(a, v), CHAIN(v, diagonal(at, 0)), term_norm(a));
}

static bool check_eig(const trial *at) {
    term v = output(at, 1);
    return check_eigvals(at) && fabsl(term_norm(v) / sqrtl(v.rows) - 1) <= at->tolerance &&
           near(at, CHAIN(at->a, v), CHAIN(v, diagonal(at, 0)), 2 * at->size);
}

static bool check_lstsq(const trial *at) {
    term a = at->a, b = right_side(at), x = output(at, 0);
    return near(at, CHAIN(adjoint_of(a), a, x), CHAIN(adjoint_of(a), b),
                at->size * (at->size * term_norm(x) + term_norm(b)));
}

/* Penrose's four conditions. */
static bool check_pinv(const trial *at) {
    term a = at->a, x = output(at, 0);
    long double size = term_norm(x), condition = 1 + size * at->size;
    return near(at, CHAIN(a, x, a), CHAIN(a), condition * at->size) &&
           near(at, CHAIN(x, a, x), CHAIN(x), condition * size) &&
           near(at, CHAIN(a, x), CHAIN(adjoint_of(x), adjoint_of(a)), condition) &&
           near(at, CHAIN(x, a), CHAIN(adjoint_of(a), adjoint_of(x)), condition);
}

static const struct {
    const char *op;
    bool (*check)(const trial *at);
    int first_rank; /* of its first result for one matrix */
} checks[] = {{"cholesky", check_cholesky, 2},
              {"lu", check_lu, 2},
              {"lu_factor", check_lu_factor, 2},
              {"lu_solve", check_lu_solve, 2},
              {"solve", check_solve, 2},
              {"triangular_solve", check_triangular_solve, 2},
              {"inv", check_inv, 2},
              {"det", check_det, 0},
              {"slogdet", check_det, 0},
              {"qr", check_qr, 2},
              {"pivoted_qr", check_qr, 2},
              {"qr_r", check_qr_r, 2},
              {"svd", check_svd, 2},
              {"svdvals", check_svdvals, 1},
              {"eigh", check_eigh, 1},
              {"eigvalsh", check_eigvalsh, 1},
              {"eig", check_eig, 1},
              {"eigvals", check_eigvals, 1},
              {"lstsq", check_lstsq, 2},
              {"pinv", check_pinv, 2}};

static int find_check(const char *op) {
    for (int i = 0; i < COUNT(checks); i++) {
        size_t length = strlen(checks[i].op);
        if (!strncmp(op, checks[i].op, length) && (!op[length] || !strcmp(op + length, "_ex")))
            return i;
    }
    abort();
}

int64_t check_factorisation(const row *self, const sample_array *inputs,
                            const sample_array *outputs) {
    const int which = find_check(self->op);
    const bool single = inputs->dtype == KILN_F32 || inputs->dtype == KILN_C64;
    int64_t count = 1;
    for (int axis = 0; axis < outputs->rank - checks[which].first_rank; axis++)
        count *= outputs->shape[axis];
    for (int64_t index = 0; index < count; index++) {
        trial at = {self, inputs, outputs, index, matrix_term(inputs, index)};
        at.tolerance =
            (16 + 2 * fmaxl(at.a.rows, at.a.columns)) * (single ? FLT_EPSILON : DBL_EPSILON);
        at.size = term_norm(at.a);
        if (!checks[which].check(&at)) return index;
    }
    return -1;
}
