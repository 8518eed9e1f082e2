/* Reading and writing by index, mask and count. Each reference first lists the positions in x that
 * the op selects, in the selection's shape. */
#include "tests/support/case_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int axis_of(const op_case *row, tensor *x) {
    if (!case_has(row, "axis", "all")) return ((int)case_number(row, "axis") + x->rank) % x->rank;
    *x = (tensor){x->dtype, 1, {x->count}, x->count};
    return 0;
}

static int64_t index_in(const tensor *indices, int64_t position, int64_t size) {
    return ((int64_t)tensor_real(indices, position) + size) % size;
}

static int64_t count_from(const tensor *x, int axis) {
    return axis < x->rank ? x->shape[axis] * count_from(x, axis + 1) : 1;
}

/* Blank positions, with x's axes from `first` to before `end` replaced. */
static tensor spliced(const tensor *x, int first, int end, int rank, const int64_t *shape) {
    int64_t whole[KILN_MAX_RANK];
    memcpy(whole, x->shape, first * sizeof *whole);
    memcpy(whole + first, shape, rank * sizeof *whole);
    memcpy(whole + first + rank, x->shape + end, (x->rank - end) * sizeof *whole);
    return tensor_create(KILN_I64, x->rank - (end - first) + rank, whole);
}

static tensor slices_at(const tensor *x, int axis, const tensor *indices) {
    tensor places = spliced(x, axis, axis + 1, indices->rank, indices->shape);
    int64_t inner = count_from(x, axis + 1), size = x->shape[axis];
    for (int64_t i = 0; i < places.count; i++) {
        int64_t index = index_in(indices, i / inner % indices->count, size);
        int64_t outer = i / inner / indices->count;
        tensor_set(&places, i, (outer * size + index) * inner + i % inner);
    }
    return places;
}

static tensor along_axis(const tensor *x, int axis, const tensor *indices) {
    int64_t shape[KILN_MAX_RANK], at[KILN_MAX_RANK];
    for (int i = 0; i < x->rank; i++)
        shape[i] = i == axis || x->shape[i] == 1 ? indices->shape[i] : x->shape[i];
    tensor places = tensor_create(KILN_I64, x->rank, shape);
    for (int64_t i = 0; i < places.count; i++) {
        tensor_unravel(&places, i, at);
        at[axis] = index_in(indices, tensor_locate(indices, x->rank, at), x->shape[axis]);
        tensor_set(&places, i, tensor_locate(x, x->rank, at));
    }
    return places;
}

static tensor at_coordinates(const tensor *x, const tensor *coordinates) {
    int width = (int)coordinates->shape[coordinates->rank - 1];
    tensor places = spliced(x, 0, width, coordinates->rank - 1, coordinates->shape);
    for (int64_t i = 0, inner = count_from(x, width); i < places.count; i++) {
        int64_t place = 0;
        for (int j = 0; j < width; j++)
            place = place * x->shape[j] + index_in(coordinates, i / inner * width + j, x->shape[j]);
        tensor_set(&places, i, place * inner + i % inner);
    }
    return places;
}

static tensor in_window(const tensor *x, const tensor *starts, const int64_t *shape) {
    tensor places = tensor_create(KILN_I64, x->rank, shape);
    for (int64_t i = 0, at[KILN_MAX_RANK]; i < places.count; i++) {
        tensor_unravel(&places, i, at);
        for (int j = 0; j < x->rank; j++) at[j] += index_in(starts, j, x->shape[j]);
        tensor_set(&places, i, tensor_locate(x, x->rank, at));
    }
    return places;
}

static tensor repeated(const tensor *x, int axis, const tensor *counts, int64_t length) {
    int64_t total = 0;
    for (int64_t i = 0; i < length; i++) total += (int64_t)tensor_real(counts, i % counts->count);
    tensor indices = tensor_create(KILN_I64, 1, &total);
    for (int64_t i = 0, next = 0; i < length; i++)
        for (int64_t j = 0; j < tensor_real(counts, i % counts->count); j++)
            tensor_set(&indices, next++, i);
    tensor places = slices_at(x, axis, &indices);
    tensor_free(&indices);
    return places;
}

static bool named(const op_case *row, const char *part) { return strstr(row->op, part) != NULL; }

static tensor selected(const op_case *row, const tensor *inputs) {
    tensor x = inputs[named(row, "compress")];
    if (named(row, "_nd")) return at_coordinates(&x, &inputs[1]);
    if (named(row, "update")) return in_window(&x, &inputs[2], inputs[1].shape);
    if (named(row, "dynamic")) {
        int64_t shape[KILN_MAX_RANK];
        char *text = (char *)case_text(row, "shape");
        for (int i = 0; i < x.rank; i++) shape[i] = strtoll(text + (i > 0), &text, 10);
        return in_window(&x, &inputs[1], shape);
    }
    if (named(row, "masked")) {
        tensor merged = spliced(&x, 0, inputs[1].rank, 1, &inputs[1].count);
        tensor places = repeated(&merged, 0, &inputs[1], inputs[1].count);
        tensor_free(&merged);
        return places;
    }
    int axis = axis_of(row, &x);
    if (named(row, "compress")) return repeated(&x, axis, inputs, inputs->count);
    if (named(row, "repeat")) return repeated(&x, axis, &inputs[1], x.shape[axis]);
    return (named(row, "along") ? along_axis : slices_at)(&x, axis, &inputs[1]);
}

static expectation reads(const op_case *row, const tensor *inputs) {
    const tensor *x = &inputs[named(row, "compress")];
    tensor places = selected(row, inputs);
    expectation result = expectation_create(x->dtype, places.rank, places.shape);
    result.signed_zeros = true;
    for (int64_t i = 0; i < places.count; i++)
        result.values[i] = tensor_get(x, (int64_t)tensor_real(&places, i));
    tensor_free(&places);
    return result;
}

static number wrapped_sum(kiln_dtype dtype, number a, number b) {
    if (!type_in(dtype, INTEGER_TYPES)) return a + b;
    long double left = creall(a), right = creall(b);
    long double range = type_highest(dtype) - type_lowest(dtype) + 1;
    if (left > type_highest(dtype) - right) return left - range + right;
    return left + right < type_lowest(dtype) ? left + range + right : left + right;
}

static expectation writes(const op_case *row, const tensor *inputs) {
    const tensor *x = inputs, *values = &inputs[named(row, "update") ? 1 : 2];
    tensor places = selected(row, inputs);
    expectation result = expectation_create(x->dtype, x->rank, x->shape);
    for (int64_t i = 0; i < x->count; i++) result.values[i] = tensor_get(x, i);
    bool adds = named(row, "add"), rounds = adds && !type_in(x->dtype, INTEGER_TYPES);
    for (int64_t i = 0, at[KILN_MAX_RANK]; i < places.count; i++) {
        int64_t place = (int64_t)tensor_real(&places, i);
        tensor_unravel(&places, i, at);
        number value = tensor_get(values, tensor_locate(values, places.rank, at));
        result.values[place] = adds ? wrapped_sum(x->dtype, result.values[place], value) : value;
        if (rounds) result.tolerances[place] += type_ulp(x->dtype, cabsl(result.values[place]) + 1);
    }
    tensor_free(&places);
    return result;
}

static void retype(tensor *self, kiln_dtype dtype) {
    tensor fresh = tensor_create(dtype, self->rank, self->shape);
    tensor_free(self);
    *self = fresh;
}

/* `rule` gives element `i` of the operand `which`; the others are filled plainly. */
#define FILL(name, which, dtype, rule)                                     \
    static void name(tensor *inputs, int count, generator *source) {       \
        for (int j = 0; j < count; j++) fill_plain(&inputs[j], source);    \
        tensor *own = &inputs[which];                                      \
        retype(own, dtype);                                                \
        for (int64_t i = 0; i < own->count; i++) tensor_set(own, i, rule); \
    }
#define BELOW(limit) random_below(source, limit)
#define EITHER_END(size) (BELOW(2 * (size)) - (size))

FILL(flat, 1, KILN_I64, EITHER_END(inputs->count))
FILL(axis_0, 1, KILN_I64, EITHER_END(inputs->shape[0]))
FILL(axis_1, 1, KILN_I32, EITHER_END(inputs->shape[1]))
FILL(coordinates, 1, KILN_I64, EITHER_END(inputs->shape[i % own->shape[own->rank - 1]]))
FILL(starts, 1, KILN_I32, 2 - i % 2 * (inputs->shape[i] + 1))
FILL(update_starts, 2, KILN_I64, 2 - i % 2 * (inputs->shape[i] + 1))
FILL(mask, 1, KILN_BOOL, BELOW(2))
FILL(sparse_mask, 1, KILN_BOOL, BELOW(3000) == 0)
FILL(every_third, 1, KILN_BOOL, i % 3 == 0)
FILL(condition, 0, KILN_BOOL, BELOW(3) > 0)
FILL(counts, 1, KILN_I64, BELOW(50) ? BELOW(4) : BELOW(40))
FILL(three, 1, KILN_U8, 3)

enum {
    F32 = TYPE(F32),
    SIZES = TYPE(U8) | TYPE(F16) | F32 | TYPE(I64) | TYPE(C128) | TYPE(U128),
    SUMS = TYPE(I8) | TYPE(F16) | TYPE(I64) | TYPE(C128)
};

static const op_case on_every_backend[] = {
    {"take", F32, "5x7 41", NULL, reads, flat},
    {"take", F32, "9x3 2x5", "axis=0", reads, axis_0},
    {"take", F32, "3x8x2x20 ()", "axis=1", reads, axis_1},
    {"take", F32, "4x6 11", "axis=-1", reads, axis_1},
    {"take", F32, "4x6x2 0x3", "axis=1", reads, axis_1},
    {"take", F32, "1 ()", NULL, reads, flat},
    {"take_along_axis", F32, "5x9 5x13", NULL, reads, axis_1},
    {"take_along_axis", F32, "6x1x4 3x5x1", "axis=0", reads, axis_0},
    {"gather_nd", F32, "4x5x7 2x7x2", NULL, reads, coordinates},
    {"gather_nd", F32, "4x5x6 3", NULL, reads, coordinates},
    {"gather_nd", F32, "4x5 0x2", NULL, reads, coordinates},
    {"dynamic_slice", F32, "6x7x12 3", "shape=4,6,9", reads, starts},
    {"dynamic_slice", F32, "5x5 2", "shape=0,2", reads, starts},
    {"scatter", F32, "5x7 600 600", NULL, writes, flat},
    {"scatter", F32, "9x5 2x8 8x1", "axis=0", writes, axis_0},
    {"scatter", F32, "3x5x7 9 3x9x7", "axis=1", writes, axis_1},
    {"scatter", F32, "4 0 ()", NULL, writes, flat},
    {"scatter", F32, "35 () ()", NULL, writes, flat},
    {"scatter_add", F32, "35 () ()", NULL, writes, flat, .only = NOT_SHARED},
    {"scatter_add", F32, "3x11 2500 2500x11", "axis=0", writes, axis_0, .only = NOT_SHARED},
    {"put_along_axis", F32, "5x9 5x13 5x13", NULL, writes, axis_1},
    {"put_along_axis", F32, "6x5x4 8x5x1 4", "axis=0", writes, axis_0},
    {"scatter_nd", F32, "4x3x7 2x9x2 9x7", NULL, writes, coordinates},
    {"scatter_add_nd", F32, "7x9 2500x2 2500", NULL, writes, coordinates, .only = NOT_SHARED},
    {"dynamic_update_slice", F32, "6x7x12 4x6x9 3", NULL, writes, update_starts},
    {"masked_select", F32, "3x700 3x700", NULL, reads, mask},
    {"masked_select", F32, "7x5x3 7x5", NULL, reads, mask},
    {"masked_select", F32, "5 ()", NULL, reads, every_third},
    {"masked_select", F32, "0x3 0", NULL, reads, mask},
    {"masked_select", F32, "9 9", NULL, reads, sparse_mask},
    {"masked_assign", F32, "4x5x3 4x5 7x3", NULL, writes, every_third},
    {"compress", F32, "20 5x6", NULL, reads, condition},
    {"compress", F32, "6 5x6x3", "axis=1", reads, condition},
    {"repeat_each", F32, "3x700 2100", NULL, reads, counts},
    {"repeat_each", F32, "4x6x3 6", "axis=1", reads, counts},
};
CASE_TABLE(indexing, on_every_backend)

static const op_case types_and_sizes[] = {
    {"take", SIZES, "5x7 41", NULL, reads, flat},
    {"take", F32, "9x3 2x5", "axis=0", reads, axis_0, .all_forms = true},
    {"take", SIZES, "7x1x37 30", "axis=0", reads, axis_0},
    {"take", SIZES, "7x2 30", "axis=0", reads, axis_0},
    {"take", SIZES, "7x7 30", "axis=0", reads, axis_0},
    {"take", F32, "300x5 3", "axis=1", reads, axis_1, .only = ONLY_CPU},
    {"scatter", F32, "300x2 5 300x5", "axis=1", writes, axis_1, .only = ONLY_CPU},
    {"scatter_add", F32, "40x3 300 300x3", "axis=0", writes, axis_0, .only = ONLY_CPU},
    {"take", F32, "1000 40001", NULL, reads, flat},
    {"take_along_axis", SIZES, "6x4 3x4", "axis=0", reads, axis_0},
    {"take_along_axis", F32, "200x70 200x201", "axis=1", reads, axis_1},
    {"dynamic_slice", F32, "90001 ()", "shape=89999", reads, starts},
    {"scatter", SIZES, "5x7 60 60", NULL, writes, flat},
    {"scatter", SIZES, "5x7 9 9x7", "axis=0", writes, axis_0},
    {"scatter", F32, "140001 50000 50000", NULL, writes, flat},
    {"scatter", F32, "50x70 1000 1000x70", "axis=0", writes, axis_0},
    {"scatter", F32, "50001x3 9001 9001x3", "axis=0", writes, axis_0, .only = ONLY_CPU},
    {"scatter_add", NUMBER_TYPES, "5x7 60 60", NULL, writes, flat, .only = ONLY_CPU},
    {"scatter_add", SUMS, "3x5x19 9 9x19", "axis=1", writes, axis_1},
    {"scatter_add", F32, "3x30 2500 2500x30", "axis=0", writes, axis_0},
    {"scatter_add", F32, "140001 50000 ()", NULL, writes, flat},
    {"put_along_axis", F32, "20x1500 30x1500 30x1500", "axis=0", writes, axis_0},
    {"dynamic_update_slice", F32, "90002 90000 1", NULL, writes, update_starts},
    {"masked_select", SIZES, "7x119 7x119", NULL, reads, mask},
    {"masked_select", F32, "300001 300001", NULL, reads, sparse_mask},
    {"masked_select", F32, "140001 140001", NULL, reads, mask},
    {"masked_assign", F32, "4x5x3 4x5 3", NULL, writes, mask},
    {"masked_assign", SIZES, "4x5 4x5 1", NULL, writes, mask, .only = ONLY_CPU},
    {"repeat_each", SIZES, "50 50", NULL, reads, counts, .only = ONLY_CPU},
    {"repeat_each", F32, "5x2 ()", "axis=0", reads, three},
    {"repeat_each", F32, "30001 30001", NULL, reads, counts},
};
FURTHER_CASES(indexing, types_and_sizes)
