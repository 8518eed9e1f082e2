/* The sweep's products and norms. Their terms are positive, so that no sum cancels. */
#include "bench/products/sweep.h"

#include "bench/factor/factor.h"
#include <kiln/kiln.h>
#include <math.h>
#include <string.h>

enum {
    /* Multiply-adds of a product: about 50 ms of a core in f32. */
    MOST_VOLUME = 1 << 30,
    /* The peers multiply integer matrices with scalar loops. */
    INTEGER_COST = 32,
    SMALL_SIDE = 48,
    THIN_SIDE = 32
};

typedef struct draw {
    const char *op;
    sweep_size size;
    int64_t count;
    kiln_dtype dtype;
} draw;

static bool is(const draw *self, const char *op) { return !strcmp(self->op, op); }

static int cost_of(kiln_dtype dtype) {
    return dtype == KILN_I32 ? INTEGER_COST : dtype >= KILN_C64 ? 4 : 1;
}

static sample_view draw_view(void) {
    return DRAW(VIEW_PACKED, VIEW_PACKED, VIEW_PACKED, VIEW_TRANSPOSED, VIEW_TRANSPOSED,
                VIEW_STEPPED);
}

typedef struct sides {
    int64_t batch, rows, depth, columns;
} sides;

/* A batch of small products, one with a thin side, or one that is about square. */
static sides draw_sides(const draw *self, bool batches) {
    const double volume = (double)MOST_VOLUME / cost_of(self->dtype), count = (double)self->count;
    const int kind = (int)draw_integer(!batches, 2);
    if (kind == 0) {
        int64_t side = draw_scale(2, (int64_t)fmin(sqrt(count) / 2, SMALL_SIDE));
        sides each = {1, side, side, DRAW((int)side, (int)side, 1, (int)side + 3)};
        each.batch = (int64_t)(fmin(count / 2, volume / (double)side) / (double)(side * side));
        return each;
    }
    int64_t lengths[3];
    const int64_t thin = DRAW(true, false) ? 1 : draw_scale(2, THIN_SIDE);
    const double side =
        kind == 1 ? sqrt(fmin(count, volume / (double)thin)) : fmin(sqrt(count), cbrt(volume));
    for (int i = 0; i < 3; i++) lengths[i] = draw_scale((int64_t)side / 2, (int64_t)(side * 1.5));
    if (kind == 1) lengths[DRAW(0, 2, 2, thin > 1)] = thin;
    return (sides){1, lengths[0], lengths[1], lengths[2]};
}

static sample_array matrices(kiln_dtype dtype, int64_t batch, int64_t rows, int64_t columns) {
    sample_array result = batch > 1 ? SAMPLE(dtype, uniform, batch, rows, columns)
                                    : SAMPLE(dtype, uniform, rows, columns);
    result.view = draw_view();
    return result;
}

static row *add_pair(const draw *self, sides each, sample_array left, sample_array right) {
    row *added = add_drawn_row("products", NULL, 2, left);
    added->inputs[1] = right;
    if (self->dtype != KILN_I32)
        added->flops = 2.0 * cost_of(self->dtype) *
                       (double)(each.batch * each.rows * each.depth * each.columns);
    return added;
}

static void add_matrix_product(const draw *self) {
    const sides each = draw_sides(self, is(self, "matmul") || is(self, "matmul_add"));
    const sample_array left = matrices(self->dtype, each.batch, each.rows, each.depth);
    row *added =
        add_pair(self, each, left, matrices(self->dtype, each.batch, each.depth, each.columns));
    if (is(self, "tensordot")) set_number(added, "axes", 1);
    if (!is(self, "matmul_add")) return;
    added->inputs[added->input_count++] =
        DRAW(true, false) ? SAMPLE(self->dtype, uniform, each.columns)
                          : matrices(self->dtype, each.batch, each.rows, each.columns);
}

static void add_einsum(const draw *self) {
    static const char *const forms[][4] = {
        {"ij,jk->ik", "ij,kj->ik", "ij,jk->ki", "ij,kj->ki"},
        {"bij,bjk->bik", "bij,bkj->bik", "bij,bjk->bki", "bij,bkj->ik"}};
    const sides each = draw_sides(self, true);
    const int form = (int)draw_integer(0, 3);
    const sample_array left = matrices(self->dtype, each.batch, each.rows, each.depth);
    const sample_array right =
        matrices(self->dtype, each.batch, form % 2 ? each.columns : each.depth,
                 form % 2 ? each.depth : each.columns);
    set_text(add_pair(self, each, left, right), "subscripts", forms[each.batch > 1][form]);
}

static sample_array draw_values(const draw *self, int rank, int64_t count) {
    return draw_array(self->dtype, rank, count, &uniform_fill);
}

static void add_vecdot(const draw *self) {
    const sample_array values = draw_values(self, DRAW(1, 2, 2, 3), self->count / 2);
    set_number(add_drawn_row("products", NULL, 2, values), "axis", DRAW(-1, -1, -values.rank));
}

static void add_outer(const draw *self) {
    const sample_array result = draw_values(self, 2, self->count);
    add_drawn_row("products", NULL, 2, draw_values(self, 1, result.shape[0]))->inputs[1].shape[0] =
        result.shape[1];
}

static void add_cross(const draw *self) {
    const int axis = DRAW(-1, -1, -1, -2);
    const int64_t count = self->count / 6;
    const sample_array vectors =
        matrices(self->dtype, 1, axis == -1 ? count : 3, axis == -1 ? 3 : count);
    set_number(add_drawn_row("products", NULL, 2, vectors), "axis", axis);
}

static void add_trace(const draw *self) {
    const int64_t side = draw_scale(2, (int64_t)sqrt((double)self->count));
    row *added = add_drawn_row("products", NULL, 1,
                               matrices(self->dtype, self->count / side / side, side, side));
    set_number(added, "offset", DRAW(0, 0, 1, -1));
    added->read_share = fmin(64.0 / (double)kiln_dtype_size(self->dtype) / (double)side, 1);
}

static void add_matrix_power(const draw *self) {
    const bool whole = self->dtype == KILN_I32;
    sample_array a = draw_matrices(self->dtype, self->size, self->count, whole ? 256 : 8, true);
    a.fill = whole ? &uniform_fill : &regular_fill;
    set_number(add_drawn_row("products", NULL, 1, a), "exponent", DRAW(2, 3, 5, 8, whole ? 4 : -2));
}

static void add_vector_norm(const draw *self) {
    const sample_array values = draw_values(self, DRAW(1, 2, 2, 3), self->count);
    row *added = add_drawn_row("norms", NULL, 1, values);
    set_text(added, "order", DRAW_TEXT("2", "2", "2", "1", "inf", "3"));
    if (DRAW(true, true, false)) set_number(added, "axis", DRAW(-1, -1, 0));
}

static void add_matrix_norm(const draw *self) {
    static const char *const orders[] = {"fro", "fro", "1", "inf", "2", "nuc"};
    const int order = (int)draw_integer(0, COUNT(orders) - 1);
    const sample_array values =
        order < 4 ? draw_values(self, DRAW(2, 3), self->count)
                  : draw_matrices(self->dtype, self->size, self->count, 25, false);
    set_text(add_drawn_row("norms", NULL, 1, values), "order", orders[order]);
}

void add_products_sweep(void) {
    static const struct {
        const char *name;
        void (*add)(const draw *self);
    } ops[] = {{"matmul", add_matrix_product},
               {"matmul_add", add_matrix_product},
               {"dot", add_matrix_product},
               {"tensordot", add_matrix_product},
               {"einsum", add_einsum},
               {"vecdot", add_vecdot},
               {"outer", add_outer},
               {"cross", add_cross},
               {"trace", add_trace},
               {"matrix_power", add_matrix_power},
               {"vector_norm", add_vector_norm},
               {"matrix_norm", add_matrix_norm}};
    for (int i = 0; i < COUNT(ops); i++)
        for (sweep_size size = 0; size < SWEEP_SIZES; size++) {
            draw self = {ops[i].name, size, begin_draws(ops[i].name, size)};
            self.dtype = DRAW(KILN_F32, KILN_F32, KILN_F32, KILN_F64, KILN_F64, KILN_C64, KILN_C128,
                              strstr(self.op, "norm") ? KILN_F32 : KILN_I32);
            ops[i].add(&self);
        }
}
