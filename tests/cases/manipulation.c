/* Rows of the case table: joining, repeating, padding and updating. */
#include "tests/cases/manipulation_rules.h"
#include <string.h>

static int input_count(const op_case *row) {
    int count = 1;
    for (const char *text = row->shapes; *text; text++) count += *text == ' ';
    return count;
}

static tensor flattened(const tensor *input) {
    return (tensor){input->dtype, 1, {input->count}, input->count, input->data};
}

/* An op on "all" axes sees its operands flat. */
static tensor as_seen(const op_case *row, const tensor *input) {
    return case_has(row, "axis", "all") ? flattened(input) : *input;
}

static number concatenate_rule(const op_case *row, const tensor *inputs, int64_t *at) {
    for (;; inputs++) {
        tensor piece = as_seen(row, inputs);
        int axis = case_axis(row, "axis", piece.rank);
        if (at[axis] < piece.shape[axis]) return element_at(&piece, at);
        at[axis] -= piece.shape[axis];
    }
}

static expectation concatenate_reference(const op_case *row, const tensor *inputs) {
    tensor like = as_seen(row, inputs);
    int axis = case_axis(row, "axis", like.rank);
    for (int i = 1; i < input_count(row); i++)
        like.shape[axis] += as_seen(row, &inputs[i]).shape[axis];
    return expect_by_rule(row, inputs, &like, concatenate_rule);
}

static number stack_rule(const op_case *row, const tensor *inputs, int64_t *at) {
    int rank = inputs->rank + 1;
    return element_at(&inputs[list_remove_at(at, rank, case_axis(row, "axis", rank))], at);
}

static expectation stack_reference(const op_case *row, const tensor *inputs) {
    tensor like = *inputs;
    list_insert_at(like.shape, like.rank++, case_axis(row, "axis", inputs->rank + 1),
                   input_count(row));
    return expect_by_rule(row, inputs, &like, stack_rule);
}

static number roll_rule(const op_case *row, const tensor *input, int64_t *at) {
    tensor seen = as_seen(row, input);
    if (seen.rank != input->rank) at[0] = tensor_locate(input, input->rank, at);
    for (int axis = 0; axis < seen.rank; axis++) {
        int64_t size = seen.shape[axis];
        if (case_names_axis(row, axis, seen.rank))
            at[axis] = (at[axis] - case_integer(row, "shift") % size + size) % size;
    }
    return element_at(&seen, at);
}

static expectation roll_reference(const op_case *row, const tensor *input) {
    return expect_by_rule(row, input, input, roll_rule);
}

static number tile_rule(const op_case *row, const tensor *input, int64_t *at) {
    int64_t repetitions[KILN_MAX_RANK];
    int count = case_list(row, "repetitions", repetitions);
    if (count > input->rank) at += count - input->rank;
    for (int axis = 0; axis < input->rank; axis++) at[axis] %= input->shape[axis];
    return element_at(input, at);
}

static expectation tile_reference(const op_case *row, const tensor *input) {
    int64_t repetitions[KILN_MAX_RANK];
    int count = case_list(row, "repetitions", repetitions);
    tensor like = *input;
    while (like.rank < count) list_insert_at(like.shape, like.rank++, 0, 1);
    for (int i = 1; i <= count; i++) like.shape[like.rank - i] *= repetitions[count - i];
    return expect_by_rule(row, input, &like, tile_rule);
}

static number repeat_rule(const op_case *row, const tensor *input, int64_t *at) {
    tensor seen = as_seen(row, input);
    at[case_axis(row, "axis", seen.rank)] /= case_integer(row, "repeats");
    return element_at(&seen, at);
}

static expectation repeat_reference(const op_case *row, const tensor *input) {
    tensor like = as_seen(row, input);
    like.shape[case_axis(row, "axis", like.rank)] *= case_integer(row, "repeats");
    return expect_by_rule(row, input, &like, repeat_rule);
}

/* Small whole numbers, whose differences are exact in every signed type. */
static void fill_small(tensor *inputs, int count, generator *source) {
    (void)count;
    for (int64_t i = 0; i < inputs->count; i++)
        tensor_set(inputs, i, random_below(source, inputs->dtype == KILN_BOOL ? 2 : 9));
}

static number difference(const tensor *input, int64_t *at, int axis, int64_t n) {
    if (n == 0) return element_at(input, at);
    at[axis]++;
    number later = difference(input, at, axis, n - 1);
    at[axis]--;
    number earlier = difference(input, at, axis, n - 1);
    return input->dtype == KILN_BOOL ? later != earlier : later - earlier;
}

static number diff_rule(const op_case *row, const tensor *input, int64_t *at) {
    return difference(input, at, case_axis(row, "axis", input->rank), case_integer(row, "n"));
}

static expectation diff_reference(const op_case *row, const tensor *input) {
    tensor like = *input;
    int64_t *size = &like.shape[case_axis(row, "axis", like.rank)], n = case_integer(row, "n");
    *size = n > *size ? 0 : *size - n;
    return expect_by_rule(row, input, &like, diff_rule);
}

static int64_t pad_width(const op_case *row, int64_t axis, int side) {
    int64_t widths[2 * KILN_MAX_RANK];
    return case_list(row, "widths", widths) == 2 ? widths[side] : widths[2 * axis + side];
}

static int64_t fold_inside(const op_case *row, int64_t index, int64_t size) {
    while (index < 0 || index >= size) {
        if (size == 1 || case_has(row, "border", "edge")) return index < 0 ? 0 : size - 1;
        if (case_has(row, "border", "wrap"))
            index += index < 0 ? size : -size;
        else if (case_has(row, "border", "mirror"))
            index = index < 0 ? -index : 2 * (size - 1) - index;
        else
            index = index < 0 ? -1 - index : 2 * size - 1 - index;
    }
    return index;
}

static number pad_rule(const op_case *row, const tensor *input, int64_t *at) {
    for (int axis = 0; axis < input->rank; axis++) {
        at[axis] -= pad_width(row, axis, 0);
        if (at[axis] >= 0 && at[axis] < input->shape[axis]) continue;
        if (!strcmp(row->op, "pad_constant")) return case_number(row, "value");
        if (case_has(row, "border", "zero")) return 0;
        at[axis] = fold_inside(row, at[axis], input->shape[axis]);
    }
    return element_at(input, at);
}

static expectation pad_reference(const op_case *row, const tensor *input) {
    tensor like = *input;
    for (int axis = 0; axis < like.rank; axis++)
        like.shape[axis] += pad_width(row, axis, 0) + pad_width(row, axis, 1);
    return expect_by_rule(row, input, &like, pad_rule);
}

/* The rows give both bounds, inside the axis. */
static number slice_update_rule(const op_case *row, const tensor *inputs, int64_t *at) {
    int axis = case_axis(row, "axis", inputs->rank);
    int64_t step = case_integer(row, "step"), stop = case_integer(row, "stop"), taken = 0;
    for (int64_t i = case_integer(row, "start"); step > 0 ? i < stop : i > stop;
         i += step, taken++) {
        if (i != at[axis]) continue;
        at[axis] = taken;
        return tensor_get(&inputs[1], tensor_locate(&inputs[1], inputs->rank, at));
    }
    return element_at(inputs, at);
}

static number block_update_rule(const op_case *row, const tensor *inputs, int64_t *at) {
    int64_t inside[KILN_MAX_RANK] = {0};
    case_list(row, "starts", inside);
    for (int axis = 0; axis < inputs->rank; axis++) {
        inside[axis] = at[axis] - inside[axis];
        if (inside[axis] < 0 || inside[axis] >= inputs[1].shape[axis])
            return element_at(inputs, at);
    }
    return element_at(&inputs[1], inside);
}

static expectation update_reference(const op_case *row, const tensor *inputs) {
    return expect_by_rule(row, inputs, inputs,
                          strcmp(row->op, "slice_update") ? block_update_rule : slice_update_rule);
}

/* Every layout of a copy is a build, so OpenCL runs one type. */
#define CPU_ROW(op, shapes, arguments, name) \
    { #op, EVERY_TYPE, shapes, arguments, name##_reference, .only = ONLY_CPU }
#define ROW(op, shapes, arguments, name) \
    CPU_ROW(op, shapes, arguments, name), { #op, TYPE(C64), shapes, arguments, name##_reference }
/* Short rows, over several blocks. */
#define BLOCKED(op, shapes, arguments, name) \
    { #op, TYPE(U8) | TYPE(F64), shapes, arguments, name##_reference, .only = ONLY_CPU }
#define DIFF(types, shape, arguments, where) \
    { "diff", types, shape, arguments, diff_reference, fill_small, .only = (where) }

static const op_case moves[] = {
    ROW(concatenate, "3x5 0x5 4x5", NULL, concatenate),
    ROW(concatenate, "6x2 6x1 6x37", "axis=-1", concatenate),
    CPU_ROW(concatenate, "2x3x4 2x1x4", "axis=1", concatenate),
    CPU_ROW(concatenate, "2x3 () 5", "axis=all", concatenate),
    CPU_ROW(concatenate, "0x3", NULL, concatenate),
    BLOCKED(concatenate, "2x900x3 2x900x1 2x900x5", "axis=2", concatenate),
    BLOCKED(concatenate, "700x1x1 700x1x1", "axis=1", concatenate),
    BLOCKED(stack, "3x2503 3x2503 3x2503", "axis=-1", stack),
    BLOCKED(roll, "3x2001x5", "shift=2 axis=0,1,2", roll),
    BLOCKED(pad, "2x1501x5", "widths=1,1 border=mirror", pad),
    BLOCKED(pad, "1501x5", "widths=2,1", pad),
    BLOCKED(block_update, "2x1501x5 1x1200x4", "starts=1,7,1", update),
    CPU_ROW(pad, "2x3x2x2", "widths=1,1 border=wrap", pad),
    ROW(stack, "5x7 5x7 5x7", "axis=-1", stack),
    CPU_ROW(stack, "5x7 5x7", "axis=1", stack),
    CPU_ROW(stack, "() ()", NULL, stack),
    ROW(roll, "5x7", "shift=3", roll),
    ROW(roll, "5x7", "shift=-9 axis=0,1", roll),
    CPU_ROW(roll, "3x4x5", "shift=8 axis=1", roll),
    CPU_ROW(roll, "3x7", "shift=-9223372036854775808 axis=-1", roll),
    CPU_ROW(roll, "3x0", "shift=1 axis=1", roll),
    CPU_ROW(roll, "()", "shift=1", roll),
    ROW(tile, "7", "repetitions=2,3", tile),
    CPU_ROW(tile, "2x3x4", "repetitions=3,2", tile),
    CPU_ROW(tile, "2x3", "repetitions=0,2", tile),
    CPU_ROW(tile, "2x1x2x2x1x2x2x3", "repetitions=2,2,1,3,1,1,2,2", tile),
    ROW(repeat, "5x7", "repeats=3", repeat),
    CPU_ROW(repeat, "131", "repeats=2", repeat),
    CPU_ROW(repeat, "67", "repeats=4", repeat),
    CPU_ROW(repeat, "3x4x5", "repeats=2 axis=1", repeat),
    CPU_ROW(repeat, "3x4", "repeats=0 axis=0", repeat),
    CPU_ROW(repeat, "2x1x2x2x1x2x2x3", "repeats=2 axis=3", repeat),
    DIFF(TYPE(I32), "5x7", NULL, 0),
    DIFF(TYPE(BOOL) | SIGNED_TYPES | FLOAT_TYPES | COMPLEX_TYPES, "9x7", "n=3 axis=0", ONLY_CPU),
    DIFF(TYPE(I32) | TYPE(F64), "2x30", "n=14", ONLY_CPU),
    DIFF(TYPE(I32), "5x7", "n=0", ONLY_CPU),
    DIFF(TYPE(I32), "5x7", "n=4000000000000", ONLY_CPU),
    ROW(pad, "5x7", "widths=1,2,3,0", pad),
    ROW(pad, "5x7", "widths=2,3 border=edge", pad),
    ROW(pad, "5x7", "widths=4,1,0,6 border=mirror", pad),
    ROW(pad, "5x7", "widths=5,1,2,7 border=symmetric", pad),
    ROW(pad, "5x7", "widths=5,1,2,7 border=wrap", pad),
    CPU_ROW(pad, "3x1x2", "widths=3,8 border=mirror", pad),
    CPU_ROW(pad, "3x1x2", "widths=7,4 border=symmetric", pad),
    CPU_ROW(pad, "3x1x2", "widths=7,4,2,2,1,0 border=wrap", pad),
    CPU_ROW(pad, "0x2", "widths=0,0,1,1 border=edge", pad),
    CPU_ROW(pad, "0x2", "widths=1,1", pad),
    CPU_ROW(pad, "()", "widths=1,1 border=wrap", pad),
    {"pad_constant", NUMBER_TYPES, "2x3x4", "widths=1,0,0,0,2,3 value=7", pad_reference,
     .only = ONLY_CPU},
    {"pad_constant", TYPE(C64), "9", "widths=2,3 value=-0.5", pad_reference},
    ROW(slice_update, "9x7 4x7", "start=2 stop=6", update),
    ROW(slice_update, "9x7 3", "axis=1 start=6 stop=0 step=-2", update),
    CPU_ROW(slice_update, "9x7 ()", "axis=1 start=3 stop=4", update),
    CPU_ROW(slice_update, "9x7 9x1", "axis=-1 start=1 stop=6", update),
    CPU_ROW(slice_update, "9x7 7", "start=4 stop=4", update),
    ROW(block_update, "9x7 5x4", "starts=3,1", update),
    CPU_ROW(block_update, "9x7x3 2x2x1", "starts=7,0,1", update),
    CPU_ROW(block_update, "() ()", "starts=", update),
};

CASE_TABLE(manipulation, moves)
