/* The sweep's views. */
#include "bench/layout/draws.h"
#include "bench/layout/parts.h"

#include <kiln/kiln.h>

static row *draw_plain(const drawn_op *op, int64_t count) {
    return add_drawn_row(op->group, NULL, 1, draw_operand(op, draw_any_type(), count));
}

static row *draw_on_axis(const drawn_op *op, int64_t count) {
    row *added = draw_plain(op, count);
    draw_axis(added);
    return added;
}

static row *draw_slice(const drawn_op *op, int64_t count) {
    row *added = draw_plain(op, count);
    int axis = draw_axis(added), step = DRAW(1, 1, 2, 3);
    int64_t size = added->inputs->shape[axis], start = draw_integer(0, size / 4),
            stop = size - draw_integer(0, size / 4);
    set_number(added, "start", (double)start);
    set_number(added, "stop", (double)stop);
    set_number(added, "step", step);
    added->read_share = (double)(stop - start) / (double)(size * step);
    return added;
}

static row *draw_select(const drawn_op *op, int64_t count) {
    row *added = draw_plain(op, count);
    int64_t size = added->inputs->shape[draw_axis(added)];
    set_number(added, "index", (double)draw_integer(0, size - 1));
    added->read_share = 1 / (double)size;
    return added;
}

static row *draw_reshape(const drawn_op *op, int64_t count) {
    row *added = draw_plain(op, count);
    set_numbers(added, "shape", DRAW(1, 2), (int64_t[]){-1, added->inputs->shape[0]});
    return added;
}

static row *draw_permutation(const drawn_op *op, int64_t count) {
    row *added = draw_plain(op, count);
    int64_t axes[KILN_MAX_RANK] = {0};
    for (int i = 1; i < added->inputs->rank; i++) {
        int64_t other = draw_integer(0, i - 1);
        axes[i] = axes[other];
        axes[other] = i;
    }
    if (op_name_has(op, "permute")) {
        set_numbers(added, "axes", added->inputs->rank, axes);
    } else {
        set_number(added, op_name_has(op, "swap") ? "first" : "source", (double)axes[0]);
        set_number(added, op_name_has(op, "swap") ? "second" : "destination", (double)axes[1]);
    }
    return added;
}

/* For the ops whose input has an axis of size 1. */
static row *draw_thin(const drawn_op *op, int64_t count) {
    sample_array whole = draw_operand(op, draw_any_type(), count), thin = whole;
    int axis = (int)draw_integer(0, whole.rank - 1);
    thin.shape[axis] = 1;
    if (op_name_has(op, "squeeze")) thin.shape[(axis + 1) % whole.rank] *= whole.shape[axis];
    row *added = add_drawn_row(op->group, NULL, kiln_find_op(op->name)->array_count, thin);
    added->inputs[1] = whole;
    added->inputs[1].shape[(axis + 1) % whole.rank] = 1;
    if (op_name_has(op, "squeeze")) set_number(added, "axis", axis);
    if (op_name_has(op, "_to")) set_numbers(added, "shape", whole.rank, whole.shape);
    return added;
}

static row *draw_diagonal(const drawn_op *op, int64_t count) {
    row *added = draw_plain(op, count);
    const int64_t *sides = added->inputs->shape + added->inputs->rank - 2;
    set_number(added, "k", DRAW(0, 0, 1, -1));
    added->read_share = 1 / (double)(sides[0] > sides[1] ? sides[0] : sides[1]);
    return added;
}

static row *draw_windows(const drawn_op *op, int64_t count) {
    int64_t window = draw_scale(2, count < 256 ? count / 8 : 32);
    row *added = draw_plain(op, count / window);
    int64_t size = added->inputs->shape[draw_axis(added)];
    set_number(added, "window", (double)(window < size ? window : size));
    set_number(added, "step", DRAW(1, 1, 2));
    return added;
}

static row *draw_grid(const drawn_op *op, int64_t count) {
    sample_array grid = draw_array(draw_ordered_type(), 2, count, &uniform_fill);
    row *added = add_drawn_row(op->group, NULL, 2, SAMPLE(grid.dtype, uniform, grid.shape[0]));
    added->inputs[1].shape[0] = grid.shape[1];
    return added;
}

/* The row's argument at that place, which is a list of small integers or just one. */
static int read_list(const row *self, int place, int64_t *list) {
    int count = 0;
    for (const char *next = self->arguments[place].value; *next; next += *next == ',') {
        int64_t sign = *next == '-' ? -1 : 1, size = 0;
        for (next += sign < 0; *next >= '0'; next++) size = 10 * size + *next - '0';
        list[count++] = sign * size;
    }
    return count;
}

#define NUMBER(place) (read_list(self, place, &list[place]), list[place])
#define AXIS(place) (int)NUMBER(place)
#define LIST read_list(self, 0, list), list
#define BUILD(name, statement)                                                                    \
    static void name##_view(const row *self, kiln_scope *s, const kiln_array *a, kiln_array *r) { \
        int64_t list[KILN_MAX_RANK] = {0};                                                        \
        (void)self, (void)list;                                                                   \
        statement;                                                                                \
    }
#define VIEW(name, ...) BUILD(name, *r = kiln_##name(s, __VA_ARGS__))
VIEW(slice, *a, AXIS(0), NUMBER(1), NUMBER(2), NUMBER(3))
VIEW(reshape, *a, LIST)
VIEW(transpose, *a)
VIEW(matrix_transpose, *a)
VIEW(permute_dims, *a, LIST)
VIEW(flip, *a, AXIS(0))
VIEW(broadcast_to, *a, LIST)
VIEW(select, *a, AXIS(0), NUMBER(1))
VIEW(expand_dims, *a, AXIS(0))
VIEW(squeeze, *a, AXIS(0))
VIEW(moveaxis, *a, AXIS(0), AXIS(1))
VIEW(swapaxes, *a, AXIS(0), AXIS(1))
VIEW(diagonal, *a, NUMBER(0))
VIEW(sliding_window, *a, AXIS(0), NUMBER(1), NUMBER(2))
BUILD(broadcast_arrays, kiln_broadcast_arrays(s, 2, a, r))
BUILD(meshgrid, kiln_meshgrid(s, 2, a, KILN_GRID_XY, r))

#define OP(name, draw, least_rank) \
    { #name, "layout", draw, least_rank, name##_view }

void add_view_sweep(void) {
    static const drawn_op ops[] = {
        OP(slice, draw_slice, 1),
        OP(reshape, draw_reshape, 2),
        OP(transpose, draw_plain, 2),
        OP(matrix_transpose, draw_plain, 2),
        OP(permute_dims, draw_permutation, 3),
        OP(flip, draw_on_axis, 1),
        OP(broadcast_to, draw_thin, 2),
        OP(broadcast_arrays, draw_thin, 2),
        OP(select, draw_select, 2),
        OP(expand_dims, draw_on_axis, 1),
        OP(squeeze, draw_thin, 2),
        OP(moveaxis, draw_permutation, 2),
        OP(swapaxes, draw_permutation, 2),
        OP(diagonal, draw_diagonal, 2),
        OP(sliding_window, draw_windows, 1),
        OP(meshgrid, draw_grid, 1),
    };
    add_drawn_ops(ops, COUNT(ops));
}
