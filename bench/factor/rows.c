/* The factorisations and solves of tenferro's CPU benchmark, for sides over 16. */
#include "bench/factor/factor.h"

#include <inttypes.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* X(op, the matrix's fill, inputs, results, the call) */
#define EACH_CALL(X)                                                                               \
    X(cholesky, definite, 1, 1, *r = kiln_cholesky(s, a[0], KILN_LOWER))                           \
    X(lu, general, 1, 3, kiln_lu(s, a[0], r, r + 1, r + 2))                                        \
    X(lu_factor, general, 1, 2, kiln_lu_factor(s, a[0], r, r + 1))                                 \
    X(lu_solve, definite, 3, 1, *r = kiln_lu_solve(s, a[0], a[1], a[2]))                           \
    X(solve, general, 2, 1, *r = kiln_solve(s, a[0], a[1]))                                        \
    X(triangular_solve, definite, 2, 1,                                                            \
      *r = kiln_triangular_solve(s, a[0], a[1], KILN_LOWER, false))                                \
    X(inv, general, 1, 1, *r = kiln_inv(s, a[0]))                                                  \
    X(det, general, 1, 1, *r = kiln_det(s, a[0]))                                                  \
    X(slogdet, general, 1, 2, kiln_slogdet(s, a[0], r, r + 1))                                     \
    X(qr, general, 1, 2, kiln_qr(s, a[0], false, r, r + 1))                                        \
    X(qr_r, general, 1, 1, kiln_qr(s, a[0], false, NULL, r))                                       \
    X(pivoted_qr, general, 1, 3, kiln_pivoted_qr(s, a[0], false, r, r + 1, r + 2))                 \
    X(svd, general, 1, 3, kiln_svd(s, a[0], row_has_flag(self, "full_matrices"), r, r + 1, r + 2)) \
    X(svdvals, general, 1, 1, *r = kiln_svdvals(s, a[0]))                                          \
    X(eigh, hermitian, 1, 2, kiln_eigh(s, a[0], KILN_LOWER, r, r + 1))                             \
    X(eigvalsh, hermitian, 1, 1, *r = kiln_eigvalsh(s, a[0], KILN_LOWER))                          \
    X(eig, general, 1, 2, kiln_eig(s, a[0], r, r + 1))                                             \
    X(eigvals, general, 1, 1, *r = kiln_eigvals(s, a[0]))                                          \
    X(lstsq, general, 2, 1, kiln_lstsq(s, a[0], a[1], KILN_DEFAULT_RTOL, r, NULL, NULL, NULL))     \
    X(pinv, general, 1, 1, *r = kiln_pinv(s, a[0], rtol_of(self)))

static double rtol_of(const row *self) {
    return self->argument_count > 0 ? strtod(row_argument(self, "rtol"), NULL) : KILN_DEFAULT_RTOL;
}

#define DEFINE_CALL(op, fill, inputs, results, ...)                                             \
    static void call_##op(const row *self, kiln_scope *s, const kiln_array *a, kiln_array *r) { \
        (void)self;                                                                             \
        __VA_ARGS__;                                                                            \
    }
EACH_CALL(DEFINE_CALL)

#define CALL_ENTRY(op, fill, inputs, results, ...) {#op, &fill##_fill, inputs, results, call_##op},
static const struct {
    const char *op;
    const fill *fill;
    int input_count, result_count;
    build_function *build;
} calls[] = {EACH_CALL(CALL_ENTRY)};

void shape_right_side(row *self, int64_t columns) {
    if (self->input_count == 1) return;
    sample_array *b = &self->inputs[self->input_count - 1], *swaps = &self->inputs[1];
    b->fill = &signed_fill;
    b->shape[b->rank - 1] = columns;
    b->view = swaps->view = VIEW_PACKED;
    if (swaps == b) return;
    swaps->dtype = KILN_I32;
    swaps->rank--;
    swaps->fill = &swaps_fill;
}

row *add_factor_row(const char *op, sample_array a, int64_t right_columns, const char *name) {
    int which = 0;
    while (strcmp(calls[which].op, op) != 0)
        if (++which == COUNT(calls)) abort();
    a.fill = calls[which].fill;
    row *added =
        add_row(calls[which].op, check_factorisation, calls[which].input_count, a, "%s", name);
    added->build = calls[which].build;
    added->result_count = calls[which].result_count;
    shape_right_side(added, right_columns);
    return added;
}

/* `count` is 0 for no batch axis. */
static row *add(const char *title, const char *op, kiln_dtype dtype, int64_t count, int64_t rows,
                int64_t columns, int64_t right_columns) {
    char name[64], batch[24] = "", right[24] = "";
    if (count > 0) snprintf(batch, sizeof batch, "%" PRId64 "x", count);
    if (right_columns > 0) snprintf(right, sizeof right, "_rhs%" PRId64, right_columns);
    snprintf(name, sizeof name, "%s_%s_%s%dx%d%s", title, kiln_dtype_name(dtype), batch, (int)rows,
             (int)columns, right);
    return add_factor_row(op,
                          count ? SAMPLE(dtype, general, count, rows, columns)
                                : SAMPLE(dtype, general, rows, columns),
                          right_columns, name);
}

static row *add_single(const char *op, kiln_dtype dtype, int64_t rows, int64_t columns,
                       int64_t right_columns) {
    return add(op, op, dtype, 0, rows, columns, right_columns);
}

static void add_large_rows(void) {
    begin_group("linalg", "large factorisations");
    add_single("cholesky", KILN_C128, 448, 448, 0);
    add_single("eig", KILN_C128, 112, 112, 0);
    add_single("qr", KILN_C128, 256, 256, 0);
    add_single("solve", KILN_C128, 384, 384, 8);
    add_single("svd", KILN_C128, 160, 160, 0);
    add_single("cholesky", KILN_F64, 1536, 1536, 0);
    add_single("det", KILN_F64, 1024, 1024, 0);
    add_single("slogdet", KILN_F64, 1024, 1024, 0);
    add_single("lu", KILN_F64, 1024, 1024, 0);
    add_single("inv", KILN_F64, 768, 768, 0);
    add_single("triangular_solve", KILN_F64, 4096, 4096, 64);
    add_single("eig", KILN_F64, 160, 160, 0);
    add_single("eigvals", KILN_F64, 192, 192, 0);
    add_single("eigvalsh", KILN_F64, 512, 512, 0);
    add_single("lstsq", KILN_F64, 768, 384, 16);
    add_single("pinv", KILN_F64, 512, 256, 0);
    set_number(add("pinv_with_rtol", "pinv", KILN_F64, 0, 512, 256, 0), "rtol", 1e-10);
    add("pinv_deficient", "pinv", KILN_F64, 0, 512, 256, 0)->inputs[0].fill = &deficient_fill;
    set_text(add("svd_full", "svd", KILN_F64, 0, 768, 384, 0), "full_matrices", "true");
    for (int64_t side = 256; side <= 768; side *= 3) {
        add("householder_qr", "qr_r", KILN_F64, 0, side, side / 2, 0);
        add("rank_revealing_qr", "pivoted_qr", KILN_F64, 0, side, side / 2, 0);
        add("rank_revealing_qr_deficient", "pivoted_qr", KILN_F64, 0, side, side / 2, 0)
            ->inputs[0]
            .fill = &deficient_fill;
        add("solve_read_into", "solve", KILN_F64, 0, side, side, 16)->reads_into = true;
    }
}

static void add_middling_rows(void) {
    static const struct {
        const char *op;
        kiln_dtype dtype;
        bool has_tall;
    } families[] = {{"cholesky", KILN_F64},     {"eigh", KILN_C128},      {"eigh", KILN_F64},
                    {"eigvalsh", KILN_F64},     {"lu", KILN_F64, true},   {"qr", KILN_F64, true},
                    {"solve", KILN_F64},        {"svd", KILN_C128, true}, {"svd", KILN_F64, true},
                    {"svdvals", KILN_F64, true}};
    begin_group("linalg", "middling factorisations");
    for (int i = 0; i < COUNT(families); i++) {
        const char *op = families[i].op;
        char title[32];
        snprintf(title, sizeof title, "batched_%s", op);
        for (int64_t side = 32; side <= 128; side *= 4)
            for (int64_t count = 1; count <= 8; count *= 8)
                add(title, op, families[i].dtype, count, side, side, !strcmp(op, "solve"));
        if (families[i].has_tall) add(title, op, families[i].dtype, 1, 64, 24, 0);
    }
}

static void add_published_rows(void) {
    for (kiln_dtype dtype = KILN_F32; dtype <= KILN_F64; dtype++) {
        const char *type = published_label(dtype);
        begin_group("arrayfire", "lu");
        add_row("lu", check_factorisation, 1, SAMPLE(dtype, uniform, SIDE, SIDE), "LU_%s", type);
        begin_group("arrayfire", "cholesky");
        set_text(add_row("cholesky", check_factorisation, 1, SAMPLE(dtype, gram, SIDE, SIDE),
                         "Cholesky_%s", type),
                 "upper", "true");
    }
}

void add_factor_rows(void) {
    add_published_rows();
    add_factor_sweep();
    add_large_rows();
    add_middling_rows();
}
