/* Rows of the case table: reductions. */
#include "tests/cases/map_reference.h"

#include <math.h>
#include <string.h>

static kiln_dtype reduced_type(const char *op, kiln_dtype dtype) {
    if (op[0] == 'm' || type_in(dtype, FLOAT_TYPES | COMPLEX_TYPES)) return dtype;
    return type_in(dtype, UNSIGNED_TYPES) ? KILN_U64 : KILN_I64;
}

static number combine(const char *op, kiln_dtype dtype, number total, number next) {
    long double x = creall(total), y = creall(next);
    bool adds = !strcmp(op, "sum");
    if (op[0] == 'm')
        return isnan(x) || isnan(y) ? NAN : !strcmp(op, "min") ? fminl(x, y) : fmaxl(x, y);
    if (type_in(dtype, COMPLEX_TYPES)) return adds ? total + next : total * next;
    if (type_in(dtype, FLOAT_TYPES)) return adds ? x + y : x * y;
    uint64_t a = (uint64_t)(__int128)x, b = (uint64_t)(__int128)y;
    return wrap_integer(dtype, adds ? a + b : a * b);
}

static expectation reduce_reference(const op_case *row, const tensor *input) {
    bool all = case_has(row, "axis", "all"), adds = !strcmp(row->op, "sum");
    int axis = all ? 0 : ((int)case_number(row, "axis") + input->rank) % input->rank, rank = 0;
    int64_t shape[KILN_MAX_RANK], length = all ? input->count : input->shape[axis], inner = 1;
    for (int i = 0; i < input->rank && !all; i++) {
        if (i != axis) shape[rank++] = input->shape[i];
        if (i > axis) inner *= input->shape[i];
    }
    kiln_dtype dtype = reduced_type(row->op, input->dtype);
    expectation expected = expectation_create(dtype, rank, shape);
    for (int64_t index = 0; index < expected.form.count; index++) {
        int64_t first = index / inner * length * inner + index % inner;
        number total = row->op[0] == 'm' ? tensor_get(input, first) : !adds;
        long double magnitude = 0;
        for (int64_t i = 0; i < length; i++) {
            number next = tensor_get(input, first + i * inner);
            total = combine(row->op, dtype, total, next);
            magnitude += fabsl(creall(next)) + fabsl(cimagl(next));
        }
        expected.values[index] = total;
        if (row->op[0] == 'm' || !type_in(dtype, FLOAT_TYPES | COMPLEX_TYPES)) continue;
        long double epsilon = type_ulp(dtype == KILN_F16 ? KILN_F32 : dtype, 1);
        expected.tolerances[index] = type_ulp(dtype, cabsl(total)) +
                                     epsilon * (adds ? 4 * magnitude : 2 * length * cabsl(total));
    }
    return expected;
}

/* Factors near 1, so that products stay in range; odd integers, so that they do not reach 0. */
static void fill_factors(tensor *input, int count, generator *source) {
    (void)count;
    fill_plain(input, source);
    for (int64_t i = 0; i < input->count; i++) {
        if (type_in(input->dtype, FLOAT_TYPES | COMPLEX_TYPES))
            tensor_set(input, i, 1 + tensor_get(input, i) / 16);
        else
            tensor_set(input, i, (long double)((__int128)tensor_real(input, i) | 1));
    }
}

/* One NaN in about every other line of a 9x150 array. */
static void fill_rare_nan(tensor *input, int count, generator *source) {
    (void)count;
    fill_plain(input, source);
    for (int i = 0; i < 5 && type_in(input->dtype, FLOAT_TYPES); i++)
        tensor_set(input, random_below(source, input->count), NAN);
}

#define SUMMABLE (NUMBER_TYPES | TYPE(BOOL))
#define ROW(op, types, shape, axis, fill, only) \
    { #op, types, shape, "axis=" #axis, reduce_reference, fill, NULL, only, false }
#define EACH_OP(shape, axis, only)                                 \
    ROW(sum, SUMMABLE, shape, axis, NULL, only),                   \
        ROW(prod, SUMMABLE, shape, axis, fill_factors, only),      \
        ROW(min, ORDERED_TYPES, shape, axis, fill_rare_nan, only), \
        ROW(max, ORDERED_TYPES, shape, axis, fill_rare_nan, only)

static const op_case reductions[] = {EACH_OP("9x150", -1, NOT_SHARED),
                                     EACH_OP("9x150", 0, ONLY_CPU), EACH_OP("3x700", 1, ONLY_CPU),
                                     EACH_OP("40x21", 1, ONLY_CPU)};

CASE_TABLE(reduce, reductions)

#define SUM(shape, axis, only) ROW(sum, TYPE(F32), shape, axis, NULL, only)

static const op_case fold_shapes[] = {
    {"sum", TYPE(F32), "37x5x64", "axis=1", reduce_reference, .all_forms = true},
    {"max", TYPE(U8), "70x96", "axis=all", reduce_reference, .all_forms = true},
    SUM("()", all, 0),
    SUM("0x3", 0, 0),
    SUM("0x3", 1, 0),
    SUM("5x1", 1, 0),
    SUM("3000017", all, 0),
    SUM("30011x3", 0, 0),
    SUM("30011x3", 1, 0),
    SUM("3x30011", 1, 0),
    SUM("301x1100", 0, 0),
    SUM("301x1100", 1, 0),
    SUM("2x3x2x3x2x3x2x3", 4, ONLY_CPU),
    SUM("6x50x33", all, ONLY_CPU),
    SUM("6x50x33", 0, ONLY_CPU),
    SUM("6x50x33", 1, ONLY_CPU),
    SUM("6x50x33", 2, ONLY_CPU),
    SUM("2x40000", 0, ONLY_CPU),
    ROW(prod, TYPE(I32), "0", 0, NULL, ONLY_CPU),
};

CASE_TABLE(fold_shapes, fold_shapes)
