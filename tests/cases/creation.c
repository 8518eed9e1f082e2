/* Rows of the case table: constants, ranges and matrices. */
#include "tests/cases/manipulation_rules.h"
#include "tests/support/arrays.h"
#include <math.h>

static number constant_rule(const op_case *row, const tensor *input, int64_t *at) {
    (void)at;
    double value = row->op[0] == 'f' ? case_number(row, "value") : row->op[0] == 'o';
    return type_in(input->dtype, INTEGER_TYPES) ? trunc(value)
           : input->dtype == KILN_BOOL          ? value != 0
                                                : value;
}

static expectation constant_reference(const op_case *row, const tensor *input) {
    tensor like = *input;
    if (!*row->shapes) like.rank = case_list(row, "shape", like.shape);
    return expect_by_rule(row, input, &like, constant_rule);
}

/* Integers are exact. Floats are within 2 ulps of what f64 arithmetic gives. */
static expectation spaced(kiln_dtype dtype, double start, double step, int64_t count) {
    expectation expected = expectation_create(dtype, 1, &count);
    bool whole = type_in(dtype, INTEGER_TYPES);
    for (int64_t i = 0; i < count; i++) {
        expected.values[i] = whole ? start + (long double)i * step : start + (double)i * step;
        if (!whole) expected.tolerances[i] = 2 * type_ulp(dtype, creall(expected.values[i]));
    }
    return expected;
}

static expectation arange_reference(const op_case *row, const tensor *input) {
    double start = case_number(row, "start"), step = case_number(row, "step");
    return spaced(input->dtype, start, step,
                  (int64_t)fmax(ceil((case_number(row, "stop") - start) / step), 0));
}

static expectation linspace_reference(const op_case *row, const tensor *input) {
    double start = case_number(row, "start"), stop = case_number(row, "stop");
    int64_t count = case_integer(row, "count"), steps = count - case_has(row, "endpoint", "true");
    expectation expected =
        spaced(input->dtype, start, steps > 0 ? (stop - start) / (double)steps : 0, count);
    if (steps <= 0 || steps == count) return expected;
    expected.values[0] = type_round(input->dtype, start);
    expected.values[steps] = type_round(input->dtype, stop);
    expected.tolerances[0] = expected.tolerances[steps] = 0;
    return expected;
}

static number eye_rule(const op_case *row, const tensor *input, int64_t *at) {
    (void)input;
    return at[1] - at[0] == case_integer(row, "k");
}

static expectation eye_reference(const op_case *row, const tensor *input) {
    tensor like = {input->dtype, 2, {case_integer(row, "rows"), case_integer(row, "columns")}};
    return expect_by_rule(row, input, &like, eye_rule);
}

static number triangle_rule(const op_case *row, const tensor *input, int64_t *at) {
    int64_t diagonal = at[input->rank - 1] - at[input->rank - 2], k = case_integer(row, "k");
    return (strcmp(row->op, "tril") ? diagonal >= k : diagonal <= k) ? element_at(input, at) : 0;
}

static expectation triangle_reference(const op_case *row, const tensor *input) {
    return expect_by_rule(row, input, input, triangle_rule);
}

static number embed_rule(const op_case *row, const tensor *input, int64_t *at) {
    int64_t *pair = at + input->rank - 1;
    if (pair[1] - pair[0] != case_integer(row, "k")) return 0;
    if (pair[1] < pair[0]) pair[0] = pair[1];
    return element_at(input, at);
}

static expectation embed_reference(const op_case *row, const tensor *input) {
    tensor like = *input;
    like.shape[like.rank] = like.shape[like.rank - 1] += llabs(case_integer(row, "k"));
    like.rank++;
    return expect_by_rule(row, input, &like, embed_rule);
}

static number grid_rule(const op_case *row, const tensor *inputs, int64_t *at) {
    return tensor_get(&inputs[row->result], at[row->result ^ case_has(row, "order", "xy")]);
}

static expectation grid_reference(const op_case *row, const tensor *inputs) {
    int swapped = case_has(row, "order", "xy");
    tensor like = {inputs->dtype, 2, {inputs[swapped].count, inputs[!swapped].count}};
    return expect_by_rule(row, inputs, &like, grid_rule);
}

enum { ANY = NUMBER_TYPES | TYPE(BOOL), INEXACT = FLOAT_TYPES | COMPLEX_TYPES };

/* The CPU runs all of `types`, and OpenCL, where each costs a build, `few`. */
#define CPU_ROW(op, types, shapes, arguments, name) \
    { #op, types, shapes, arguments, name##_reference, fill_all_awkward, .only = ONLY_CPU }
#define ROW(op, types, few, shapes, arguments, name)                    \
    CPU_ROW(op, types, shapes, arguments, name), {                      \
#op, few, shapes, arguments, name##_reference, fill_all_awkward \
    }

static const op_case made[] = {
    ROW(zeros, ANY, TYPE(F32), "", "dtype=$type shape=3,37", constant),
    ROW(ones, ANY, TYPE(F32), "", "dtype=$type shape=100", constant),
    ROW(full, ANY, TYPE(F32), "", "dtype=$type shape=5,1,7 value=2.75", constant),
    CPU_ROW(full, INEXACT, "", "dtype=$type shape= value=-0", constant),
    CPU_ROW(full, TYPE(U64), "", "dtype=$type shape=2 value=1e19", constant),
    CPU_ROW(zeros, TYPE(I8), "", "dtype=$type shape=0,3", constant),
    ROW(zeros_like, ANY, TYPE(F32), "4x9", NULL, constant),
    ROW(ones_like, ANY, TYPE(F32), "4x9", NULL, constant),
    ROW(full_like, ANY, TYPE(F32), "4x9", "value=100", constant),
    ROW(arange, NUMBER_TYPES, TYPE(I16), "", "dtype=$type start=120 stop=3 step=-7", arange),
    ROW(arange, TYPE(I64), TYPE(I64), "", "dtype=$type start=-9e18 stop=9e18 step=1e16", arange),
    ROW(arange, INEXACT, TYPE(F32), "", "dtype=$type start=-70.3 stop=90 step=0.1", arange),
    CPU_ROW(arange, NUMBER_TYPES, "", "dtype=$type start=5 stop=5", arange),
    CPU_ROW(arange, TYPE(U32) | TYPE(F32), "", "dtype=$type stop=100003", arange),
    ROW(linspace, INEXACT, TYPE(F64), "", "dtype=$type start=-1 stop=1 count=11", linspace),
    ROW(linspace, INEXACT, TYPE(F32), "", "dtype=$type start=0.7 stop=-33.1 count=1999", linspace),
    CPU_ROW(linspace, INEXACT, "", "dtype=$type start=2 stop=3 count=7 endpoint=false", linspace),
    CPU_ROW(linspace, INEXACT, "", "dtype=$type start=2 stop=2 count=3", linspace),
    CPU_ROW(linspace, TYPE(F32), "", "dtype=$type start=-3e38 stop=3e38 count=2", linspace),
    CPU_ROW(linspace, INEXACT, "", "dtype=$type start=2 count=1", linspace),
    CPU_ROW(linspace, INEXACT, "", "dtype=$type count=0", linspace),
    ROW(eye, ANY, TYPE(F32), "", "dtype=$type rows=5 columns=7 k=3", eye),
    CPU_ROW(eye, ANY, "", "dtype=$type rows=37 columns=33 k=-36", eye),
    CPU_ROW(eye, TYPE(I32), "", "dtype=$type rows=3 columns=3 k=3", eye),
    CPU_ROW(eye, TYPE(I32), "", "dtype=$type rows=3 columns=3 k=-3", eye),
    CPU_ROW(eye, TYPE(I32), "", "dtype=$type rows=0 columns=3", eye),
    ROW(tril, ANY, TYPE(F32), "9x7", NULL, triangle),
    ROW(triu, ANY, TYPE(F32), "7x9", "k=2", triangle),
    CPU_ROW(tril, ANY, "3x20x141", "k=-2", triangle),
    CPU_ROW(triu, TYPE(F32), "141x3x4", "k=1", triangle),
    CPU_ROW(tril, TYPE(I32), "4x5", "k=9223372036854775807", triangle),
    CPU_ROW(tril, TYPE(I32), "4x5", "k=-4", triangle),
    CPU_ROW(triu, TYPE(I32), "4x5", "k=5", triangle),
    CPU_ROW(triu, TYPE(I32), "2x0x5", NULL, triangle),
    ROW(diag_embed, ANY, TYPE(F32), "7", "k=-2", embed),
    CPU_ROW(diag_embed, ANY, "2x3x5", "k=1", embed),
    CPU_ROW(diag_embed, TYPE(I32), "0", "k=2", embed),
    ROW(meshgrid, EVERY_TYPE, TYPE(F32), "3 5", NULL, grid),
    {"meshgrid", TYPE(F32), "3 5", "order=ij", grid_reference, .result = 1},
};

CASE_TABLE(creation, made)

TEST_EACH(creation, ranges_hit_round_numbers, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    assert_values(s, kiln_linspace(s, -0.3, 0.3, 7, true, KILN_F32), KILN_F32,
                  VALUES(-0.3F, -0.2F, -0.1F, (float)(-0.3 + 3 * (0.6 / 6)), 0.1F, 0.2F, 0.3F));
    kiln_array odd = kiln_arange(s, -16777215, 16777216, 4097, KILN_F32);
    assert_values(s, kiln_select(s, odd, 0, -2), KILN_F32, VALUES(-16777215 + 8189 * 4097));
    ASSERT_OK(kiln_end(s));
    close_backend(context, _i);
}

TEST(creation, constants_need_no_memory) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array huge = kiln_full(s, 3, KILN_I64, KILN_SHAPE(1 << 24, 1 << 24));
    assert_values(s, kiln_sum(s, kiln_select(s, huge, 1, 5), 0), KILN_I64, VALUES(3 << 24));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(creation, bad_rules_are_refused) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_array grid;
    ASSERT_REFUSED(kiln_zeros(s, KILN_U128, KILN_SHAPE(1)), KILN_ERROR_TYPE, "zeros: cannot make");
    ASSERT_REFUSED(kiln_ones(s, 99, KILN_SHAPE(1)), KILN_ERROR_TYPE, "99");
    ASSERT_REFUSED(kiln_ones(s, KILN_U8, KILN_SHAPE(1L << 32, 1L << 32)), KILN_ERROR_SIZE, "2^48");
    ASSERT_REFUSED(kiln_full(s, -1, KILN_U8, 0, NULL), KILN_ERROR_TYPE, "does not fit");
    ASSERT_REFUSED(kiln_full(s, NAN, KILN_I64, 0, NULL), KILN_ERROR_TYPE, "does not fit");
    ASSERT_REFUSED(kiln_arange(s, 0, 1, 0, KILN_F32), KILN_ERROR_ARGUMENT, "step is 0");
    ASSERT_REFUSED(kiln_arange(s, 0, NAN, 1, KILN_F32), KILN_ERROR_ARGUMENT, "finite");
    ASSERT_REFUSED(kiln_arange(s, 0, 1, 1e-300, KILN_F32), KILN_ERROR_SIZE, "2^48");
    ASSERT_REFUSED(kiln_arange(s, 0, 4, 0.5, KILN_I32), KILN_ERROR_ARGUMENT, "whole");
    ASSERT_REFUSED(kiln_arange(s, 0, 129, 1, KILN_I8), KILN_ERROR_TYPE, "128 does not fit");
    ASSERT_REFUSED(kiln_linspace(s, 0, 1, -1, true, KILN_F32), KILN_ERROR_SHAPE, "negative");
    ASSERT_REFUSED(kiln_linspace(s, 0, 1, 5, true, KILN_I32), KILN_ERROR_TYPE, "i32");
    ASSERT_REFUSED(kiln_linspace(s, 0, 1e5, 5, true, KILN_F16), KILN_ERROR_TYPE, "does not fit");
    ASSERT_REFUSED(kiln_eye(s, -1, 1, 0, KILN_F32), KILN_ERROR_SHAPE, "negative");
    ASSERT_REFUSED(kiln_tril(s, filled(s, KILN_F32, 3, 1), 0), KILN_ERROR_SHAPE, "two axes");
    ASSERT_REFUSED(kiln_diag_embed(s, filled(s, KILN_F32, 3, 1), INT64_MIN), KILN_ERROR_SIZE,
                   "2^48");
    ASSERT_REFUSED(kiln_meshgrid(s, 1, (kiln_array[]){kiln_scalar(s, 1)}, 0, &grid),
                   KILN_ERROR_SHAPE, "not a vector");
    close_backend(context, CPU_AVX2);
}
