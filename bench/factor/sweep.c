/* The sweep's factorisations and solves. */
#include "bench/factor/factor.h"

#include <kiln/kiln.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    /* What a matrix costs beside its arithmetic, for each element, in units of LU's side cubed. */
    ELEMENT_COST = 200,
    MOST_STRETCH = 4,
    MOST_RIGHT_COLUMNS = 64
};

/* In those units, which take the peers about 15 ps each. */
static const double budgets[SWEEP_SIZES] = {2e8, 2e8, 3e9};

sample_array draw_matrices(kiln_dtype dtype, sweep_size size, int64_t count, int effort,
                           bool square) {
    const double budget = budgets[size] / effort / (dtype >= KILN_C64 ? 4 : 1);
    const double stretch = square ? 1 : DRAW(1, 1, 2, MOST_STRETCH);
    const int64_t longest =
        (int64_t)fmax(fmin(sqrt((double)count / stretch), cbrt(budget / stretch)), 2);
    const bool alone = DRAW(false, true);
    const int64_t side = alone ? longest : draw_scale(2, longest), other = side * (int64_t)stretch;
    const int64_t batch = (int64_t)(fmin((double)count, budget / (double)(side + ELEMENT_COST)) /
                                    (double)(side * other));
    const int64_t rows = DRAW(true, true, false) ? other : side, columns = side + other - rows;
    sample_array result = alone || batch < 2 ? SAMPLE(dtype, general, rows, columns)
                                             : SAMPLE(dtype, general, batch, rows, columns);
    result.view = DRAW(VIEW_PACKED, VIEW_PACKED, VIEW_TRANSPOSED, VIEW_STEPPED);
    return result;
}

typedef struct factor_op {
    const char *name;
    const fill *fill;
    int effort; /* the peers' time, as a multiple of LU's */
    bool square, has_ex_form;
} factor_op;

static const factor_op ops[] = {{"cholesky", &definite_fill, 1, true, true},
                                {"lu", &general_fill, 1},
                                {"lu_factor", &general_fill, 1},
                                {"lu_solve", &definite_fill, 1, true, true},
                                {"solve", &regular_fill, 1, true, true},
                                {"triangular_solve", &definite_fill, 1, true, true},
                                {"inv", &regular_fill, 3, true, true},
                                {"det", &regular_fill, 3, true},
                                {"slogdet", &regular_fill, 3, true},
                                {"qr", &general_fill, 6},
                                {"pivoted_qr", &general_fill, 12},
                                {"svd", &general_fill, 60},
                                {"svdvals", &general_fill, 25},
                                {"matrix_rank", &deficient_fill, 25, true},
                                {"pinv", &general_fill, 60},
                                {"lstsq", &general_fill, 40},
                                {"eigh", &hermitian_fill, 25, true},
                                {"eigvalsh", &hermitian_fill, 12, true},
                                {"eig", &general_fill, 200, true},
                                {"eigvals", &general_fill, 100, true}};

static void draw_arguments(row *added, const kiln_op_info *info) {
    for (int i = 0; i < info->parameter_count; i++)
        if (info->parameters[i].kind == KILN_PARAMETER_FLAG)
            set_text(added, info->parameters[i].name, DRAW(false, false, true) ? "true" : "false");
}

static void add(const factor_op *op, const kiln_op_info *info, sweep_size size) {
    const int64_t count = begin_draws(info->name, size);
    const kiln_dtype dtype = DRAW(KILN_F32, KILN_F32, KILN_F64, KILN_F64, KILN_C64, KILN_C128);
    sample_array a = draw_matrices(dtype, size, count, op->effort, op->square);
    a.fill = op->fill;
    /* Each library is given the factors as its own lu_factor lays them out. */
    if (!strcmp(op->name, "lu_solve")) a.view = VIEW_PACKED;
    const bool counts = !strcmp(op->name, "matrix_rank");
    row *added =
        add_drawn_row("factorisations", counts ? NULL : check_factorisation, info->array_count, a);
    const int64_t most = (int64_t)fmin((double)a.shape[a.rank - 1], MOST_RIGHT_COLUMNS);
    shape_right_side(added, DRAW(false, true) ? 1 : draw_scale(1, most));
    draw_arguments(added, info);
    if (counts) set_number(added, "rtol", 1e-4); /* far from every singular value */
}

void add_factor_sweep(void) {
    for (const factor_op *op = ops; op < ops + COUNT(ops); op++)
        for (int ex = 0; ex <= op->has_ex_form; ex++) {
            char name[32];
            snprintf(name, sizeof name, "%s%s", op->name, ex ? "_ex" : "");
            for (sweep_size size = 0; size < SWEEP_SIZES; size++) add(op, kiln_find_op(name), size);
        }
}
