/* Rows of the case table: views. */
#include "tests/cases/manipulation_rules.h"
#include "tests/support/arrays.h"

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
    if (!strcmp(row->op, "permute_dims")) case_list(row, "axes", sources);
    if (!strcmp(row->op, "moveaxis"))
        list_insert_at(sources, rank - 1, case_axis(row, "destination", rank),
                       list_remove_at(sources, rank, case_axis(row, "source", rank)));
    if (!strcmp(row->op, "swapaxes")) {
        sources[case_axis(row, "first", rank)] = case_axis(row, "second", rank);
        sources[case_axis(row, "second", rank)] = case_axis(row, "first", rank);
    }
    for (int axis = 0; axis < rank; axis++) {
        sources[axis] = (sources[axis] + rank) % rank;
        shape[axis] = input->shape[sources[axis]];
        bool flips = !strcmp(row->op, "flip") && case_names_axis(row, axis, rank);
        for (int64_t i = 0; i < shape[axis]; i++) picks[axis][i] = flips ? shape[axis] - 1 - i : i;
        if (!strcmp(row->op, "slice") && axis == case_axis(row, "axis", rank))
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
    int rank = case_list(row, "shape", shape);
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

/* Adding and removing axes of size 1 leaves the elements in order. */
static expectation unit_axes_reference(const op_case *row, const tensor *input) {
    tensor like = *input;
    if (!strcmp(row->op, "expand_dims"))
        list_insert_at(like.shape, like.rank++, case_axis(row, "axis", input->rank + 1), 1);
    else
        for (int axis = input->rank - 1; axis >= 0; axis--)
            if (like.shape[axis] == 1 && case_names_axis(row, axis, input->rank))
                list_remove_at(like.shape, like.rank--, axis);
    expectation expected = expectation_create(like.dtype, like.rank, like.shape);
    for (int64_t i = 0; i < input->count; i++) expected.values[i] = tensor_get(input, i);
    return expected;
}

static number select_rule(const op_case *row, const tensor *input, int64_t *at) {
    int axis = case_axis(row, "axis", input->rank);
    list_insert_at(at, input->rank - 1, axis, case_axis(row, "index", (int)input->shape[axis]));
    return element_at(input, at);
}

static expectation select_reference(const op_case *row, const tensor *input) {
    tensor like = *input;
    list_remove_at(like.shape, like.rank--, case_axis(row, "axis", input->rank));
    return expect_by_rule(row, input, &like, select_rule);
}

static number diagonal_rule(const op_case *row, const tensor *input, int64_t *at) {
    int64_t k = case_integer(row, "k"), *pair = at + input->rank - 2;
    if (k < 0) pair[0] -= k;
    pair[1] = pair[0] + k;
    return element_at(input, at);
}

static expectation diagonal_reference(const op_case *row, const tensor *input) {
    tensor like = *input;
    int64_t *length = &like.shape[--like.rank - 1];
    *length = 0;
    for (int64_t i = 0; i < input->shape[like.rank - 1]; i++)
        for (int64_t j = 0; j < input->shape[like.rank]; j++)
            *length += j - i == case_integer(row, "k");
    return expect_by_rule(row, input, &like, diagonal_rule);
}

static number window_rule(const op_case *row, const tensor *input, int64_t *at) {
    int axis = case_axis(row, "axis", input->rank);
    at[axis] = at[axis] * case_integer(row, "step") + at[input->rank];
    return element_at(input, at);
}

static expectation window_reference(const op_case *row, const tensor *input) {
    tensor like = *input;
    int axis = case_axis(row, "axis", input->rank);
    int64_t window = like.shape[like.rank++] = case_integer(row, "window");
    like.shape[axis] = (input->shape[axis] - window) / case_integer(row, "step") + 1;
    return expect_by_rule(row, input, &like, window_rule);
}

static number together_rule(const op_case *row, const tensor *inputs, int64_t *at) {
    return tensor_get(&inputs[row->result], tensor_locate(&inputs[row->result], 3, at));
}

static expectation together_reference(const op_case *row, const tensor *inputs) {
    return expect_by_rule(row, inputs, &(tensor){inputs->dtype, 3, {2, 3, 4}}, together_rule);
}

#define VIEW(op, shape, arguments, name) \
    { #op, TYPE(I16) | TYPE(F32), shape, arguments, .reference = name##_reference }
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
    PICK(flip, "3x4x5", "axis=0,-1"),
    PICK(moveaxis, "2x3x4x5", "source=0 destination=-2"),
    PICK(moveaxis, "2x3x4x5", "source=3 destination=1"),
    PICK(swapaxes, "2x3x4x5", "first=-1 second=1"),
    VIEW(expand_dims, "3x4", "axis=-1", unit_axes),
    VIEW(expand_dims, "3x4", "axis=1", unit_axes),
    VIEW(expand_dims, "()", NULL, unit_axes),
    VIEW(squeeze, "1x3x1x0x1", NULL, unit_axes),
    VIEW(squeeze, "1x3x1x4x1", "axis=0,-1", unit_axes),
    VIEW(select, "3x4x5", "axis=1 index=-1", select),
    VIEW(select, "7", "index=2", select),
    VIEW(diagonal, "2x5x7", NULL, diagonal),
    VIEW(diagonal, "5x7", "k=4", diagonal),
    VIEW(diagonal, "3x7x5", "k=-1", diagonal),
    VIEW(diagonal, "5x7", "k=-9223372036854775808", diagonal),
    VIEW(sliding_window, "3x20", "window=5", window),
    VIEW(sliding_window, "20x3", "axis=0 window=4 step=7", window),
    VIEW(sliding_window, "5", "window=5", window),
    VIEW(sliding_window, "5", "window=0", window),
    VIEW(broadcast_arrays, "2x1x4 3x1", NULL, together),
    {"broadcast_arrays", TYPE(F32), "2x1x4 3x1", NULL, together_reference, .result = 1},
    {"copy", TYPE(F32), "3", NULL,
     .reference = pick_reference}, /* views alone run nothing on a device */
};

CASE_TABLE(views, views)

TEST(views, lists_of_views_cover_the_array) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_reshape(s, vector_of(s, KILN_I32, VALUES(0, 1, 2, 3, 4, 5)),
                                KILN_SHAPE(2, 3)),
               parts[3];
    kiln_unstack(s, x, -1, 3, parts);
    for (int i = 0; i < 3; i++) assert_values(s, parts[i], KILN_I32, VALUES(i, i + 3));
    kiln_split(s, x, 0, 2, NULL, parts);
    assert_values(s, parts[1], KILN_I32, VALUES(3, 4, 5));
    kiln_split(s, x, 1, 3, (int64_t[]){1, 0, 2}, parts);
    assert_values(s, parts[0], KILN_I32, VALUES(0, 3));
    ASSERT_OK(kiln_read(s, parts[1], NULL, 0));
    assert_values(s, parts[2], KILN_I32, VALUES(1, 2, 4, 5));
    kiln_broadcast_arrays(s, 1, parts, parts);
    assert_values(s, parts[0], KILN_I32, VALUES(0, 3));
    ASSERT_OK(kiln_end(s));
    ck_assert_uint_eq(counters_of(context).cpu_tasks, 0);
    kiln_close(context);
}

TEST(views, bad_views_are_refused) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *outer = kiln_begin(context);
    kiln_array x = kiln_zeros(outer, KILN_U8, KILN_SHAPE(2, 3)), parts[2] = {x, x};
    kiln_array deep = kiln_zeros(outer, KILN_U8, KILN_SHAPE(1, 1, 1, 1, 1, 1, 1, 1));
    kiln_array wide = kiln_zeros(outer, KILN_U8, KILN_SHAPE(INT64_C(1) << 40));
    ASSERT_REFUSED(kiln_select(s, x, 1, 3), KILN_ERROR_ARGUMENT, "index 3 is outside axis 1");
    ASSERT_REFUSED(kiln_select(s, x, 1, -4), KILN_ERROR_ARGUMENT, "index -4");
    ASSERT_REFUSED(kiln_expand_dims(s, x, 3), KILN_ERROR_SHAPE, "no place");
    ASSERT_REFUSED(kiln_expand_dims(s, deep, 0), KILN_ERROR_SHAPE, "no room");
    ASSERT_REFUSED(kiln_squeeze(s, x, 0), KILN_ERROR_SHAPE, "size 1");
    ASSERT_REFUSED(kiln_moveaxis(s, x, 0, 2), KILN_ERROR_SHAPE, "no axis 2");
    ASSERT_REFUSED(kiln_flip(s, x, KILN_AXES(0, -2)), KILN_ERROR_SHAPE, "repeated");
    ASSERT_REFUSED(kiln_diagonal(s, wide, 0), KILN_ERROR_SHAPE, "two axes");
    ASSERT_REFUSED(kiln_sliding_window(s, x, 1, 4, 1), KILN_ERROR_SHAPE, "does not fit");
    ASSERT_REFUSED(kiln_sliding_window(s, x, 1, 2, 0), KILN_ERROR_ARGUMENT, "step");
    ASSERT_REFUSED(kiln_sliding_window(s, wide, 0, 1 << 30, 1), KILN_ERROR_SIZE, "2^48");
    ASSERT_REFUSED(kiln_broadcast_arrays(s, 2, (kiln_array[]){x, wide}, parts), KILN_ERROR_SHAPE,
                   "do not broadcast");
    ASSERT_REFUSED(kiln_unstack(s, x, 1, 2, parts), KILN_ERROR_SHAPE, "size 2");
    ASSERT_REFUSED(kiln_unstack(s, x, 0, 2, NULL), KILN_ERROR_ARGUMENT, "NULL");
    ASSERT_REFUSED(kiln_split(s, x, 1, 2, (int64_t[]){4, -1}, parts), KILN_ERROR_SHAPE, "cover");
    ASSERT_REFUSED(kiln_split(s, x, 1, 2, NULL, parts), KILN_ERROR_SHAPE, "equal size");
    ck_assert_uint_eq(parts[0].generation, 0);
    ASSERT_OK(kiln_end(outer));
    close_backend(context, CPU_AVX2);
}
