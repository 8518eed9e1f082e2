/* The sweep's joins, repeats, updates and new arrays. */
#include "bench/layout/draws.h"
#include "bench/layout/parts.h"

#include <kiln/kiln.h>
#include <math.h>

enum { WIDEST_PAD = 16, LONGEST_EMBEDDED = 64 };

static row *add_operands(const drawn_op *op, int operands, int64_t count) {
    return add_drawn_row(op->group, NULL, operands, draw_operand(op, draw_any_type(), count));
}

static row *draw_join(const drawn_op *op, int64_t count) {
    int pieces = DRAW(2, 2, 3, 4, 6);
    row *added = add_operands(op, pieces, count / pieces);
    set_number(added, "axis",
               (double)draw_integer(0, added->inputs->rank - !op_name_has(op, "stack")));
    return added;
}

static row *draw_roll(const drawn_op *op, int64_t count) {
    row *added = add_operands(op, 1, count);
    int64_t size = added->inputs->shape[draw_axis(added)];
    set_number(added, "shift", (double)(draw_scale(1, size / 2 + 1) * DRAW(1, -1)));
    return added;
}

static row *draw_tile(const drawn_op *op, int64_t count) {
    int64_t times[] = {draw_scale(1, 4), draw_scale(2, count < 1024 ? 2 : 32)};
    row *added = add_operands(op, 1, count / (times[0] * times[1]));
    set_numbers(added, "repetitions", 2, DRAW(0, 1) ? times : (int64_t[]){times[1], times[0]});
    return added;
}

static row *draw_repeat(const drawn_op *op, int64_t count) {
    int64_t times = draw_scale(2, count < 1024 ? 4 : 32);
    row *added = add_operands(op, 1, count / times);
    set_number(added, "repeats", (double)times);
    draw_axis(added);
    return added;
}

static row *draw_diff(const drawn_op *op, int64_t count) {
    row *added = add_drawn_row(op->group, NULL, 1, draw_operand(op, draw_ordered_type(), count));
    set_number(added, "n", added->inputs->shape[draw_axis(added)] > 2 ? DRAW(1, 1, 1, 2) : 1);
    return added;
}

static row *draw_pad(const drawn_op *op, int64_t count) {
    row *added = add_operands(op, 1, count);
    int64_t widths[KILN_MAX_RANK][2], width = draw_scale(1, WIDEST_PAD);
    for (int axis = 0; axis < added->inputs->rank; axis++) {
        int64_t widest = added->inputs->shape[axis] / 4;
        widths[axis][0] = widths[axis][1] = width < widest ? width : widest;
    }
    set_numbers(added, "widths", 2 * added->inputs->rank, *widths);
    if (op_name_has(op, "constant"))
        set_number(added, "value", 1);
    else
        set_text(added, "border", DRAW_TEXT("edge", "zero", "mirror", "symmetric", "wrap"));
    return added;
}

static row *draw_update(const drawn_op *op, int64_t count) {
    row *added = add_operands(op, 2, count);
    sample_array *part = &added->inputs[1];
    int64_t starts[KILN_MAX_RANK];
    int sliced = op_name_has(op, "slice") ? draw_axis(added) : -1;
    for (int axis = 0; axis < part->rank; axis++) {
        if (sliced >= 0 && axis != sliced) continue;
        part->shape[axis] = draw_integer(1, part->shape[axis]);
        starts[axis] = draw_integer(0, added->inputs->shape[axis] - part->shape[axis]);
    }
    part->view = VIEW_PACKED;
    added->read_share = 1 / (1 + (double)sample_count(part) / (double)count);
    if (sliced < 0) {
        set_numbers(added, "starts", part->rank, starts);
    } else {
        set_number(added, "start", (double)starts[sliced]);
        set_number(added, "stop", (double)(starts[sliced] + part->shape[sliced]));
    }
    return added;
}

static row *draw_like(const drawn_op *op, int64_t count) {
    row *added = add_operands(op, 1, count);
    if (op_name_has(op, "full")) set_number(added, "value", 1);
    added->read_share = 1 / (double)count;
    return added;
}

/* The row is named after the array that it makes. */
static row *add_maker(const drawn_op *op, kiln_dtype dtype, int rank, int64_t count) {
    sample_array made = draw_array(dtype, rank, count, &uniform_fill);
    made.view = VIEW_PACKED;
    row *added = add_drawn_row(op->group, NULL, 0, made);
    set_text(added, "dtype", kiln_dtype_name(dtype));
    if (rank > 1) set_numbers(added, "shape", rank, made.shape);
    return added;
}

static row *draw_constant(const drawn_op *op, int64_t count) {
    row *added = add_maker(op, draw_any_type(), DRAW(2, 3), count);
    if (op_name_has(op, "full")) set_number(added, "value", 1);
    return added;
}

static row *draw_random(const drawn_op *op, int64_t count) {
    bool whole = op_name_has(op, "integers");
    row *added =
        add_maker(op, whole ? DRAW(KILN_I32, KILN_I64) : DRAW(KILN_F32, KILN_F64), 2, count);
    set_number(added, "seed", (double)draw_integer(0, 1000));
    if (whole) set_number(added, "high", (double)draw_scale(2, 1 << 30));
    return added;
}

static row *draw_arange(const drawn_op *op, int64_t count) {
    row *added = add_maker(op, DRAW(KILN_I32, KILN_I64, KILN_F32, KILN_F64), 1, count);
    int step = DRAW(1, 1, 3);
    set_number(added, "stop", (double)(count * step));
    set_number(added, "step", step);
    return added;
}

static row *draw_linspace(const drawn_op *op, int64_t count) {
    row *added = add_maker(op, DRAW(KILN_F32, KILN_F64), 1, count);
    set_number(added, "start", DRAW(0, -1));
    set_number(added, "stop", (double)draw_scale(1, 100));
    set_number(added, "count", (double)count);
    return added;
}

static row *draw_eye(const drawn_op *op, int64_t count) {
    int64_t side = (int64_t)sqrt((double)count);
    row *added = add_maker(op, draw_ordered_type(), 1, side * side);
    set_number(added, "rows", (double)side);
    set_number(added, "columns", (double)side);
    set_number(added, "k", DRAW(0, 0, 1));
    return added;
}

/* Square matrices, alone or in a batch; or their diagonals. */
static row *draw_matrices(const drawn_op *op, int64_t count) {
    int64_t side = (int64_t)sqrt((double)count);
    if (DRAW(0, 1)) side = draw_scale(2, side < LONGEST_EMBEDDED ? side : LONGEST_EMBEDDED);
    sample_array input = SAMPLE(draw_ordered_type(), uniform, count / side / side, side, side);
    input.rank -= op_name_has(op, "diag");
    input.view = DRAW(VIEW_PACKED, VIEW_PACKED, VIEW_TRANSPOSED, VIEW_STEPPED);
    row *added = add_drawn_row(op->group, NULL, 1, input);
    set_number(added, "k", DRAW(0, 0, 1, -1));
    if (input.rank == 3) added->read_share = 0.5;
    return added;
}

void add_layout_sweep(void) {
    static const drawn_op ops[] = {
        {"concatenate", "layout", draw_join, 1},
        {"stack", "layout", draw_join, 1},
        {"roll", "layout", draw_roll, 1},
        {"tile", "layout", draw_tile, 1},
        {"repeat", "layout", draw_repeat, 1},
        {"diff", "layout", draw_diff, 1},
        {"pad", "layout", draw_pad, 1},
        {"pad_constant", "layout", draw_pad, 1},
        {"slice_update", "layout", draw_update, 1},
        {"block_update", "layout", draw_update, 2},
        {"zeros", "creation", draw_constant},
        {"ones", "creation", draw_constant},
        {"full", "creation", draw_constant},
        {"zeros_like", "creation", draw_like, 1},
        {"ones_like", "creation", draw_like, 1},
        {"full_like", "creation", draw_like, 1},
        {"arange", "creation", draw_arange},
        {"linspace", "creation", draw_linspace},
        {"eye", "creation", draw_eye},
        {"tril", "creation", draw_matrices},
        {"triu", "creation", draw_matrices},
        {"diag_embed", "creation", draw_matrices},
        {"random_uniform", "creation", draw_random},
        {"random_normal", "creation", draw_random},
        {"random_integers", "creation", draw_random},
    };
    add_drawn_ops(ops, COUNT(ops));
}
