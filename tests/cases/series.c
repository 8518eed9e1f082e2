/* Rows of the case table: scans, the recurrence and rolling windows. */
#include "tests/cases/lines.h"
#include "tests/cases/map_reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each prefix is the statistic of the one before it and the next element. */
static expectation scan_reference(const op_case *row, const tensor *input) {
    line_set lines = lines_of(row, input);
    bool skips = row->op[0] == 'n', flat = case_has(row, "axis", "all");
    const char *name = row->op + (skips ? 6 : 3);
    kiln_dtype dtype = statistic_type(name, input->dtype);
    expectation expected =
        expectation_create(dtype, flat ? 1 : input->rank, flat ? &input->count : input->shape);
    bool inexact = name[0] != 'm' && type_in(dtype, FLOAT_TYPES | COMPLEX_TYPES),
         adds = name[0] == 's';
    long double epsilon = inexact ? type_ulp(dtype == KILN_F16 ? KILN_F32 : dtype, 1) : 0;
    for (int64_t line = 0; line < lines.count; line++) {
        number pair[2] = {0};
        long double magnitude = 0;
        for (int64_t i = 0; i < lines.length; i++) {
            int64_t index = line_index(&lines, line, i);
            pair[i > 0] = tensor_get(input, index);
            if (skips && is_nan(pair[i > 0])) pair[i > 0] = !adds;
            magnitude += fabsl(creall(pair[i > 0])) + fabsl(cimagl(pair[i > 0]));
            if (i > 0)
                pair[0] = !inexact ? statistic_of(name, input->dtype, pair, 2, 0).value
                          : adds   ? pair[0] + pair[1]
                                   : pair[0] * pair[1];
            expected.values[index] = pair[0];
            if (inexact && !is_nan(pair[0]))
                expected.tolerances[index] =
                    type_ulp(dtype, cabsl(pair[0])) +
                    epsilon * (adds ? 16 * magnitude : 2 * i * cabsl(pair[0]));
        }
    }
    return expected;
}

static void fill_positive(tensor *input, int count, generator *source) {
    (void)count;
    for (int64_t i = 0; i < input->count; i++) tensor_set(input, i, random_unit(source));
}

#define ON_GPU (1 << OPENCL_DISCRETE)
#define SCAN(op, types, shape, axis, fill, only) \
    { #op, types, shape, "axis=" #axis, scan_reference, fill, NULL, only, false }
#define EACH_SCAN(types, shape, axis, only)                                    \
    SCAN(cumsum, types, shape, axis, NULL, only),                              \
        SCAN(cumprod, types, shape, axis, fill_factors, only),                 \
        SCAN(cummin, (types)&ORDERED_TYPES, shape, axis, fill_rare_nan, only), \
        SCAN(cummax, (types)&ORDERED_TYPES, shape, axis, fill_rare_nan, only)

static const op_case scans[] = {
    EACH_SCAN(SUMMABLE, "9x150", 1, ONLY_CPU),
    EACH_SCAN(SUMMABLE, "300x17", 0, ONLY_CPU),
    EACH_SCAN(TYPE(F32) | TYPE(I8), "3x2100", 1, NOT_SHARED),
    SCAN(cumprod, TYPE(C128), "9x15", 1, fill_factors, ON_GPU),
    SCAN(nancumsum, TYPE(F32), "9x150", 1, fill_rare_nan, NOT_SHARED),
    SCAN(nancumprod, TYPE(F32), "9x150", 1, fill_factors_and_nan, NOT_SHARED),
    SCAN(cumsum, TYPE(F32), "1000003", 0, fill_positive, 0),
    SCAN(cumsum, TYPE(I32), "300007", 0, NULL, NOT_SHARED),
    SCAN(cummax, TYPE(F32), "1000003", 0, fill_rare_nan, ONLY_CPU),
    EACH_SCAN(TYPE(F32) | TYPE(I16), "70x5x3", 1, ONLY_CPU),
    SCAN(cumsum, TYPE(F32), "70001x3", 0, fill_positive, 0),
    SCAN(cumsum, TYPE(F32), "700x300", 0, fill_positive, 0),
    SCAN(cumsum, TYPE(F32), "5x2500", 0, NULL, 0),
    SCAN(cumsum, TYPE(F32), "1001x2", 1, NULL, 0),
    SCAN(cumsum, TYPE(F32), "4x33x20", 1, NULL, 0),
    SCAN(cumsum, TYPE(F32), "4x33x20", all, NULL, 0),
    SCAN(cumsum, TYPE(F32), "2x3x2x3x2x3x2x3", 3, NULL, ONLY_CPU),
    SCAN(cumsum, TYPE(I8), "5x1", 1, NULL, ONLY_CPU),
    SCAN(cumsum, TYPE(I8), "()", all, NULL, ONLY_CPU),
    SCAN(cummax, TYPE(F32), "0x3", 0, NULL, ONLY_CPU),
    SCAN(cummax, TYPE(F32), "0x3", 1, NULL, ONLY_CPU),
};

CASE_TABLE(scans, scans)

static number rounded(kiln_dtype dtype, number value) {
    return dtype == KILN_F32 ? (float)value : value;
}

/* The terms have the result's shape. In f32, the loop is followed to the last bit. */
static expectation recurrence_reference(const op_case *row, const tensor *inputs) {
    const tensor *terms = &inputs[1];
    line_set lines = lines_of(row, terms);
    kiln_dtype dtype = statistic_type("sum", terms->dtype);
    expectation expected = expectation_create(dtype, terms->rank, terms->shape);
    for (int64_t line = 0; line < lines.count; line++) {
        number h = 0;
        for (int64_t i = 0; i < lines.length; i++) {
            int64_t index = line_index(&lines, line, i), at[KILN_MAX_RANK];
            tensor_unravel(terms, index, at);
            if (i == 0 && inputs[2].data)
                h = tensor_get(&inputs[2], tensor_locate(&inputs[2], terms->rank, at));
            number a = tensor_get(inputs, tensor_locate(inputs, terms->rank, at)),
                   b = tensor_get(terms, index);
            if (type_in(dtype, INTEGER_TYPES))
                h = wrap_integer(dtype, (uint64_t)(__int128)a * (uint64_t)(__int128)h +
                                            (uint64_t)(__int128)b);
            else
                h = rounded(dtype, rounded(dtype, a * h) + b);
            expected.values[index] = h;
            if (!type_in(dtype, INTEGER_TYPES | TYPE(F32)))
                expected.tolerances[index] = 32 * type_ulp(dtype, 1 + cabsl(h));
        }
    }
    return expected;
}

#define RECUR(types, shapes, axis, only) \
    { "recurrence", types, shapes, "axis=" #axis, recurrence_reference, NULL, NULL, only, false }

static const op_case recurrences[] = {
    RECUR(SUMMABLE, "9x300 9x300 9x1", 1, ONLY_CPU),
    RECUR(SUMMABLE, "40x19 40x19 19", 0, ONLY_CPU),
    RECUR(TYPE(F32) | TYPE(I16) | TYPE(C128), "9x300 9x300 9x1", 1, 0),
    RECUR(TYPE(F32), "() 5003", 0, 0),
    RECUR(TYPE(F32), "300x9 300x9 300x1", 1, ONLY_CPU),
    RECUR(TYPE(F32), "7x1 3x7x600 3x1x1", -1, 0),
    RECUR(TYPE(F32), "70x1 70x2100 ()", 0, 0),
    RECUR(TYPE(F32), "4x1 4x1 4x1", 1, ONLY_CPU),
    RECUR(TYPE(F32), "4x0 4x0 4x1", 1, ONLY_CPU),
};

CASE_TABLE(recurrences, recurrences)

static tensor running_products(backend which, int threads, const tensor *factors, bool recurs) {
    kiln_options options = backend_options(which);
    options.threads = threads;
    kiln_context *context = open_with(&options);
    kiln_scope *s = kiln_begin(context);
    kiln_array z = kiln_from(s, factors->data, factors->dtype, 1, &factors->count);
    tensor result =
        tensor_read(s, recurs ? kiln_recurrence(s, z, z, KILN_NO_ARRAY, 0) : kiln_cumprod(s, z, 0));
    ASSERT_OK(kiln_end(s));
    close_backend(context, which);
    return result;
}

/* Threads that share a line join their totals with another loop, which must round as theirs do. */
TEST_EACH(scans, complex_products_repeat_bit_for_bit, CPU_BACKEND_COUNT) {
    for (kiln_dtype dtype = KILN_C64; dtype <= KILN_C128; dtype++) {
        tensor factors = tensor_create(dtype, KILN_SHAPE(300007));
        generator source = {dtype};
        for (int64_t i = 0; i < factors.count; i++)
            tensor_set(&factors, i, cexp(6 * I * random_unit(&source)));
        for (int recurs = 0; recurs < 2; recurs++) {
            tensor alone = running_products(CPU_BASELINE, 1, &factors, recurs);
            tensor shared = running_products(_i, 8, &factors, recurs);
            ck_assert(!memcmp(alone.data, shared.data, tensor_bytes(&alone)));
            tensor_free(&alone);
            tensor_free(&shared);
        }
        tensor_free(&factors);
    }
}

/* The tolerance comes from the window's own values. */
static expectation rolling_reference(const op_case *row, const tensor *input) {
    const char *name = row->op + strlen("rolling_");
    bool disperses = !strcmp(name, "var") || !strcmp(name, "std");
    int64_t window = (int64_t)case_number(row, "window");
    long double correction = disperses ? case_number(row, "correction") : 0;
    line_set lines = lines_of(row, input), results = lines;
    tensor output = *input;
    output.shape[__builtin_ctz(lines.axes)] -= window - 1;
    results.input = &output;
    expectation expected =
        expectation_create(statistic_type(name, input->dtype), output.rank, output.shape);
    number *values = calloc(lines.length, sizeof *values);
    for (int64_t line = 0; line < lines.count; line++) {
        for (int64_t i = 0; i < lines.length; i++)
            values[i] = tensor_get(input, line_index(&lines, line, i));
        for (int64_t i = 0; i + window <= lines.length; i++) {
            bounded answer = statistic_of(name, input->dtype, values + i, window, correction);
            int64_t index = line_index(&results, line, i);
            expected.values[index] = answer.value;
            expected.tolerances[index] = answer.tolerance * (disperses ? 1 + window / 4.0L : 2);
        }
    }
    free(values);
    return expected;
}

/* Values that would spoil the windows after them, if they were added and then taken away. */
static void fill_outliers(tensor *input, int count, generator *source) {
    fill_rare_nan(input, count, source);
    for (int i = 0; i < 5 && type_in(input->dtype, TYPE(F32) | TYPE(F64)); i++)
        tensor_set(input, random_below(source, input->count), 1e15L);
}

#define ROLL(op, types, shape, arguments, only) \
    { "rolling_" #op, types, shape, arguments, rolling_reference, fill_outliers, NULL, only, false }
#define EACH_ROLL(types, shape, arguments, only)                                         \
    ROLL(sum, types, shape, arguments, only), ROLL(mean, types, shape, arguments, only), \
        ROLL(min, (types)&ORDERED_TYPES, shape, arguments, only),                        \
        ROLL(max, (types)&ORDERED_TYPES, shape, arguments, only),                        \
        ROLL(var, (types)&ORDERED_TYPES, shape, arguments, only),                        \
        ROLL(std, (types)&ORDERED_TYPES, shape, arguments " correction=1", only)

static const op_case windows[] = {
    EACH_ROLL(SUMMABLE, "3x100", "window=7", ONLY_CPU),
    EACH_ROLL(TYPE(F32), "389", "window=30", NOT_SHARED),
    EACH_ROLL(TYPE(F32), "50x20", "window=9 axis=0", ONLY_CPU),
    EACH_ROLL(TYPE(F32), "20x40", "window=33", ONLY_CPU),
    EACH_ROLL(TYPE(F64), "20x9", "window=9", ONLY_CPU),
    EACH_ROLL(TYPE(F64), "20x9", "window=1", ONLY_CPU),
    EACH_ROLL(TYPE(F32), "2x150", "window=70", ONLY_CPU),
    EACH_ROLL(TYPE(F32), "80x17", "window=66 axis=0", ONLY_CPU),
    EACH_ROLL(TYPE(F64), "2x30x131", "window=2 axis=1", ONLY_CPU),
    EACH_ROLL(TYPE(F64), "3x200x3", "window=11 axis=1", ONLY_CPU),
    ROLL(var, TYPE(F32), "300", "window=70", 1 << OPENCL_DISCRETE),
    ROLL(var, TYPE(F32), "3x20x5", "window=6 axis=1", 0),
    ROLL(sum, TYPE(F32), "50x20", "window=9 axis=0", 0),
    ROLL(sum, TYPE(F32), "3x2500", "window=64", 0),
    ROLL(sum, TYPE(F32), "3x300", "window=65", NOT_SHARED),
    ROLL(max, TYPE(U8), "2x9000", "window=63", NOT_SHARED),
    ROLL(sum, TYPE(I32), "2x1100", "window=300", NOT_SHARED),
    ROLL(sum, TYPE(I32), "3300", "window=1100", NOT_SHARED),
    ROLL(max, TYPE(I32), "2x1x2x9x1x2x1x2", "window=4 axis=3", ONLY_CPU),
    ROLL(sum, TYPE(I32), "0x9", "window=4", ONLY_CPU),
};

CASE_TABLE(rolling, windows)
