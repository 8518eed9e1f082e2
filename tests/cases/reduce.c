/* Rows of the case table: reductions. */
#include "tests/cases/lines.h"
#include "tests/support/arrays.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static expectation reduce_reference(const op_case *row, const tensor *input) {
    line_set lines = lines_of(row, input);
    bool skips = !strncmp(row->op, "nan", 3), keeps = case_has(row, "keepdims", "true");
    const char *name = row->op + (skips ? 3 : 0);
    long double correction =
        !strcmp(name, "var") || !strcmp(name, "std") ? case_number(row, "correction") : 0;
    int64_t shape[KILN_MAX_RANK];
    int rank = 0;
    for (int axis = 0; axis < input->rank; axis++)
        if (!(lines.axes >> axis & 1U) || keeps)
            shape[rank++] = lines.axes >> axis & 1U ? 1 : input->shape[axis];
    expectation expected = expectation_create(statistic_type(name, input->dtype), rank, shape);
    number *values = calloc(lines.length + 1, sizeof *values);
    for (int64_t line = 0; line < lines.count; line++) {
        int64_t count = 0;
        for (int64_t i = 0; i < lines.length; i++) {
            values[count] = tensor_get(input, line_index(&lines, line, i));
            count += !skips || !is_nan(values[count]);
        }
        bounded answer = statistic_of(name, input->dtype, values, count, correction);
        expected.values[line] = answer.value;
        expected.tolerances[line] = answer.tolerance;
    }
    free(values);
    return expected;
}

/* The first line of a matrix is all NaN, and a third of the rest. */
static void fill_many_nan(tensor *input, int count, generator *source) {
    fill_factors(input, count, source);
    for (int64_t i = 0; i < input->count && type_in(input->dtype, FLOAT_TYPES | COMPLEX_TYPES); i++)
        if (i < input->shape[1] || random_below(source, 3) == 0) tensor_set(input, i, NAN);
}

static void fill_some_zeros(tensor *input, int count, generator *source) {
    (void)count;
    for (int64_t i = 0; i < input->count; i++) tensor_set(input, i, random_below(source, 2));
}

static void fill_highest(tensor *input, int count, generator *source) {
    (void)count, (void)source;
    for (int64_t i = 0; i < input->count; i++) tensor_set(input, i, type_highest(input->dtype));
}

static void fill_one_odd(tensor *input, int count, generator *source) {
    (void)count, (void)source;
    tensor_set(input, input->count * 7 / 8, 1);
}

/* A spread that a one-pass formula would lose. */
static void fill_offset(tensor *input, int count, generator *source) {
    (void)count;
    for (int64_t i = 0; i < input->count; i++) tensor_set(input, i, 1e4 + random_unit(source));
}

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
    SUM("70x5x4", 1, ONLY_CPU),
    ROW(sum, TYPE(U8) | TYPE(I32) | TYPE(C64), "2x9001x3", 1, NULL, ONLY_CPU),
    ROW(any, TYPE(F32), "600011", all, fill_one_odd, ONLY_CPU),
    ROW(all, TYPE(U8), "60011", all, fill_highest, ONLY_CPU),
    ROW(all, TYPE(BOOL), "3x20011", all, fill_some_zeros, ONLY_CPU),
    SUM("70x2x3x2", 2, ONLY_CPU),
    SUM("70x3x2", 0, ONLY_CPU),
    EACH_OP("150x5", 1, ONLY_CPU),
    ROW(sum, INTEGER_TYPES, "2x20011", 1, NULL, ONLY_CPU),
    ROW(sum, TYPE(I8) | TYPE(U8) | TYPE(U16), "2x20011", 1, fill_highest, ONLY_CPU),
    ROW(sum, TYPE(U8) | TYPE(I16), "67x1100", 0, fill_highest, ONLY_CPU),
    ROW(max, TYPE(U8) | TYPE(F64), "263x50", 0, fill_rare_nan, ONLY_CPU),
};

CASE_TABLE(fold_shapes, fold_shapes)

#define WITH(op, types, shape, arguments, fill, only) \
    { #op, types, shape, arguments, reduce_reference, fill, NULL, only, false }
#define EACH_STATISTIC(types, only)                                                      \
    WITH(any, types, "30x3", "axis=1", fill_some_zeros, only),                           \
        WITH(all, types, "30x3", "axis=1", fill_some_zeros, only),                       \
        WITH(mean, types, "9x150", "axis=1", NULL, only),                                \
        WITH(var, types, "9x150", "axis=1", NULL, only),                                 \
        WITH(std, types, "9x150", "axis=1 correction=1", NULL, only),                    \
        WITH(nansum, types, "9x150", "axis=1", fill_many_nan, only),                     \
        WITH(nanprod, types, "9x150", "axis=1", fill_many_nan, only),                    \
        WITH(nanmin, (types)&ORDERED_TYPES, "9x150", "axis=1", fill_many_nan, only),     \
        WITH(nanmax, (types)&ORDERED_TYPES, "9x150", "axis=1", fill_many_nan, only),     \
        WITH(nanmean, (types) & ~COMPLEX_TYPES, "9x150", "axis=1", fill_many_nan, only), \
        WITH(nanvar, types, "9x150", "axis=1 correction=1", fill_many_nan, only),        \
        WITH(nanstd, types, "9x150", "axis=1", fill_many_nan, only)

static const op_case statistics[] = {
    EACH_STATISTIC(SUMMABLE, ONLY_CPU),
    EACH_STATISTIC(TYPE(F32), ONLY_CPU | 1 << OPENCL_DISCRETE),
    WITH(nanmin, FLOAT_TYPES, "9x150", "axis=0", fill_many_nan, ONLY_CPU),
    WITH(nanmax, FLOAT_TYPES, "3x1100", "axis=1", fill_many_nan, ONLY_CPU),
    WITH(nanvar, TYPE(F32), "90x5", "axis=1", fill_many_nan, ONLY_CPU),
    WITH(sum, TYPE(F32), "40x3x2x3", "axis=0,2", NULL, ONLY_CPU),
    WITH(sum, TYPE(F32), "5x7x3x9", "axis=0,2", NULL, 0),
    WITH(max, TYPE(I16), "5x7x3x9", "axis=-1,1 keepdims=true", NULL, ONLY_CPU),
    WITH(mean, TYPE(F32), "5x7x3", "keepdims=true", NULL, ONLY_CPU),
    WITH(var, TYPE(F32), "5x7x3x9", "axis=1,2", NULL, ONLY_CPU),
    WITH(var, TYPE(F32), "300x70", "axis=0 keepdims=true", fill_offset, 0),
    WITH(var, TYPE(F32), "600x70", "axis=0", fill_offset, ONLY_CPU),
    WITH(var, TYPE(F32), "2x65536", "axis=1", fill_offset, 0),
    WITH(var, TYPE(F64), "2x65537", "axis=1", fill_offset, ONLY_CPU),
    WITH(var, TYPE(F32), "4x1", "axis=1 correction=1", NULL, ONLY_CPU),
    WITH(mean, TYPE(F32), "0x3", "axis=0", NULL, ONLY_CPU),
    WITH(any, TYPE(F32), "0x3", "axis=0", NULL, ONLY_CPU),
    WITH(all, TYPE(F32), "0x3", "axis=0", NULL, ONLY_CPU),
};

CASE_TABLE(statistics, statistics)

TEST(reduce, each_long_row_of_any_settles_on_its_own) {
    enum { ROWS = 4, LENGTH = 400003 };
    static bool truths[ROWS][LENGTH];
    truths[0][5] = truths[2][LENGTH - 1] = truths[3][LENGTH / 2] = true;
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_from(s, truths, KILN_BOOL, KILN_SHAPE(ROWS, LENGTH));
    assert_values(s, kiln_any(s, x, 1), KILN_BOOL, VALUES(1, 0, 1, 1));
    assert_values(s, kiln_all(s, kiln_logical_not(s, x), 1), KILN_BOOL, VALUES(0, 1, 0, 0));
    x = kiln_copy(s, kiln_transpose(s, x));
    ASSERT_OK(kiln_eval(s, 1, &x));
    assert_values(s, kiln_any(s, x, 0), KILN_BOOL, VALUES(1, 0, 1, 1));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}
