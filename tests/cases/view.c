/* Rows of the case table: views. */
#include "tests/support/case_table.h"

#include <stdlib.h>
#include <string.h>

static int parse_list(const char *text, int64_t *list) {
    int count = 0;
    for (char *end; *text; text = end + (*end == ',')) list[count++] = strtoll(text, &end, 10);
    return count;
}

static int axis_of(const op_case *row, int rank) {
    return ((int)case_number(row, "axis") + rank) % rank;
}

/* The indices that Python's slice picks, found by walking past every index. */
static int64_t slice_indices(const op_case *row, int64_t size, int64_t *indices) {
    int64_t step = (int64_t)case_number(row, "step"), start = (int64_t)case_number(row, "start"),
            stop = (int64_t)case_number(row, "stop");
    int64_t direction = step > 0 ? 1 : -1, count = 0, inside = 0;
    for (int64_t i = step > 0 ? 0 : size - 1; i >= 0 && i < size; i += direction) {
        bool started = case_has(row, "start", "open") ||
                       (i - (start < 0 ? start + size : start)) * direction >= 0;
        bool stopped = !case_has(row, "stop", "open") &&
                       (i - (stop < 0 ? stop + size : stop)) * direction >= 0;
        if (started && !stopped && inside++ % step == 0) indices[count++] = i;
    }
    return count;
}

enum { LONGEST_AXIS = 64 };

/* Slices, flips and permutations: each result axis picks indices of one source axis. */
static expectation pick_reference(const op_case *row, const tensor *input) {
    int rank = input->rank;
    int64_t sources[KILN_MAX_RANK], shape[KILN_MAX_RANK], picks[KILN_MAX_RANK][LONGEST_AXIS],
        at[KILN_MAX_RANK], from[KILN_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        bool swapped = !strcmp(row->op, "matrix_transpose") && axis >= rank - 2;
        sources[axis] = !strcmp(row->op, "transpose") ? rank - 1 - axis
                        : swapped                     ? 2 * rank - 3 - axis
                                                      : axis;
    }
    if (!strcmp(row->op, "permute_dims")) parse_list(case_text(row, "axes"), sources);
    for (int axis = 0; axis < rank; axis++) {
        sources[axis] = (sources[axis] + rank) % rank;
        shape[axis] = input->shape[sources[axis]];
        bool flips = !strcmp(row->op, "flip") &&
                     (case_has(row, "axis", "all") || axis == axis_of(row, rank));
        for (int64_t i = 0; i < shape[axis]; i++) picks[axis][i] = flips ? shape[axis] - 1 - i : i;
        if (!strcmp(row->op, "slice") && axis == axis_of(row, rank))
            shape[axis] = slice_indices(row, shape[axis], picks[axis]);
    }
    expectation expected = expectation_create(input->dtype, rank, shape);
    for (int64_t index = 0; index < expected.form.count; index++) {
        tensor_unravel(&expected.form, index, at);
        for (int axis = 0; axis < rank; axis++) from[sources[axis]] = picks[axis][at[axis]];
        expected.values[index] = tensor_get(input, tensor_locate(input, rank, from));
    }
    return expected;
}

static expectation shape_reference(const op_case *row, const tensor *input) {
    int64_t shape[KILN_MAX_RANK], at[KILN_MAX_RANK], product = 1;
    int rank = parse_list(case_text(row, "shape"), shape);
    for (int axis = 0; axis < rank; axis++) product *= shape[axis];
    for (int axis = 0; axis < rank && product < 0; axis++)
        if (shape[axis] < 0) shape[axis] = input->count / -product;
    expectation expected = expectation_create(input->dtype, rank, shape);
    for (int64_t index = 0; index < expected.form.count; index++) {
        tensor_unravel(&expected.form, index, at);
        expected.values[index] =
            tensor_get(input, strcmp(row->op, "reshape") ? tensor_locate(input, rank, at) : index);
    }
    return expected;
}

#define PICK(op, shape, arguments) \
    { #op, EVERY_TYPE, shape, arguments, .reference = pick_reference }
#define SHAPE(op, shape, target) \
    { #op, TYPE(I16) | TYPE(F32), shape, "shape=" target, .reference = shape_reference }

static const op_case views[] = {
    PICK(slice, "9x7", "axis=0 start=2 stop=7"),
    PICK(slice, "9x7", "axis=-1 start=-5 step=2"),
    PICK(slice, "9x7", "axis=0 step=-1"),
    PICK(slice, "9x7", "axis=1 start=100 stop=-100 step=-3"),
    PICK(slice, "9x7", "axis=1 start=-100 stop=100 step=4000000000000"),
    PICK(slice, "9x7", "axis=0 start=5 stop=2"),
    PICK(slice, "0x7", "axis=0 step=-1"),
    PICK(flip, "3x4x5", "axis=1"),
    PICK(flip, "3x4x5", "axis=all"),
    PICK(transpose, "3x4x5", NULL),
    PICK(transpose, "()", NULL),
    PICK(matrix_transpose, "2x37x41", NULL),
    PICK(permute_dims, "2x3x4x5", "axes=2,0,-1,1"),
    SHAPE(reshape, "6x4x5", "2,3,20"),
    SHAPE(reshape, "6x4x5", "4,-1,1,2"),
    SHAPE(reshape, "1x1", ""),
    SHAPE(reshape, "0x4", "2,0,7"),
    SHAPE(broadcast_to, "3x1", "2,3,5"),
    SHAPE(broadcast_to, "1", "0"),
    {"copy", TYPE(F32), "3", NULL,
     .reference = pick_reference}, /* views alone run nothing on a device */
};

CASE_TABLE(views, views)
