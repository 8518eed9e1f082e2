/* What fuses along lines, and what shares a pass. */
#include "examples/volatility.h"
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include "tests/support/scratch.h"

#include <stdlib.h>

enum { ROWS = 12, COLUMNS = 2500 };

static kiln_array random_matrix(kiln_scope *s, uint64_t seed, int64_t rows, int64_t columns) {
    kiln_array array = kiln_random_uniform(s, seed, 0, KILN_F32, KILN_SHAPE(rows, columns));
    ASSERT_OK(kiln_eval(s, 1, &array));
    return array;
}

typedef struct cost {
    uint64_t tasks, bytes;
} cost;

static cost cost_of(kiln_context *context, kiln_scope *s, int count, const kiln_array *arrays) {
    kiln_counters before = counters_of(context);
    ASSERT_OK(kiln_eval(s, count, arrays));
    kiln_counters after = counters_of(context);
    return (cost){after.cpu_tasks + after.opencl_tasks - before.cpu_tasks - before.opencl_tasks,
                  after.array_bytes - before.array_bytes};
}

static void assert_one_pass(kiln_context *context, kiln_scope *s, kiln_array result) {
    kiln_array_info info;
    ASSERT_OK(kiln_describe(s, result, &info));
    cost paid = cost_of(context, s, 1, &result);
    ck_assert_uint_eq(paid.tasks, 1);
    ck_assert_uint_eq(paid.bytes, info.bytes);
}

static const backend both[] = {CPU_AVX2, OPENCL_DISCRETE};

TEST_EACH(line_fusion, composites_store_only_their_result, 2) {
    kiln_context *context = open_backend(both[_i]);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = random_matrix(s, 1, ROWS, COLUMNS);
    assert_one_pass(context, s, kiln_softmax(s, x, -1));
    assert_one_pass(context, s, kiln_softmax(s, x, 0));
    assert_one_pass(
        context, s,
        kiln_layer_norm(s, kiln_exp(s, x), kiln_select(s, x, 0, 0), KILN_NO_ARRAY, -1, 1e-5));
    assert_one_pass(context, s, kiln_div(s, x, kiln_std(s, x, kiln_keepdims(-1), 1)));
    assert_one_pass(context, s, kiln_max(s, kiln_sub(s, kiln_cummax(s, x, -1), x), -1));
    kiln_array h = kiln_recurrence(s, kiln_scalar(s, 0.5), kiln_square(s, x), KILN_NO_ARRAY, -1);
    assert_one_pass(context, s, kiln_sum(s, kiln_log(s, h), -1));
    kiln_array total = kiln_sum(s, kiln_cumsum(s, x, -1), KILN_ALL_AXES);
    ck_assert_uint_eq(cost_of(context, s, 1, &total).bytes, (ROWS + 1) * sizeof(float));
    kiln_array rolled = rolling_sum_of_squares(s, x, 30);
    ck_assert_uint_eq(cost_of(context, s, 1, &rolled).bytes, sizeof(float) * ROWS * (COLUMNS - 29));
    ASSERT_OK(kiln_end(s));
    close_backend(context, both[_i]);
}

/* One task for the sums, and one for the little that is done to them. */
TEST_EACH(line_fusion, statistics_share_a_pass, 2) {
    kiln_context *context = open_backend(both[_i]);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = random_matrix(s, 1, ROWS, COLUMNS), three[3];
    realized_measures(s, x, three);
    ck_assert_uint_eq(cost_of(context, s, 3, three).tasks, 2);
    regression(s, x, random_matrix(s, 2, ROWS, COLUMNS), three);
    ck_assert_uint_eq(cost_of(context, s, 3, three).tasks, 2);
    ASSERT_OK(kiln_end(s));
    close_backend(context, both[_i]);
}

/* The values are 1, 2, 3 and so on along the axis. */
static void check_ragged(kiln_context *context, int64_t lines, int64_t length, int64_t missing,
                         int axis) {
    kiln_scope *s = kiln_begin(context);
    kiln_array ramp = kiln_arange(s, 1, (double)length + 1, 1, KILN_I32);
    kiln_array x = kiln_broadcast_to(s, ramp, KILN_SHAPE(2, lines, length));
    x = kiln_copy(s, kiln_moveaxis(s, x, 2, axis));
    ASSERT_OK(kiln_eval(s, 1, &x));
    kiln_array results[] = {kiln_sum(s, kiln_slice(s, x, axis, KILN_OPEN, -missing, 1), axis),
                            kiln_min(s, kiln_slice(s, x, axis, 1, KILN_OPEN, 1), axis),
                            kiln_max(s, x, axis)};
    ck_assert_uint_eq(cost_of(context, s, 3, results).tasks, 1);
    assert_filled(s, results[0], (long double)(length - missing) * (length - missing + 1) / 2);
    assert_filled(s, results[1], 2);
    assert_filled(s, results[2], length);
    ASSERT_OK(kiln_end(s));
}

TEST_EACH(line_fusion, folds_of_unequal_length_share_a_pass, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    for (int axis = is_opencl(_i) && !run_is_thorough() ? 2 : 0; axis < 3; axis++) {
        check_ragged(context, 5, 37, 3, axis);
        check_ragged(context, 3, 70001, 5000, axis);
        check_ragged(context, 300, 64, 1, axis);
    }
    close_backend(context, _i);
}

/* The sum of i * i over a window is known in closed form. */
TEST_EACH(line_fusion, every_short_window_is_right, 2) {
    kiln_context *context = open_backend(both[_i]);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_arange(s, 0, 1200, 1, KILN_I64), squares = kiln_square(s, x);
    ASSERT_OK(kiln_eval(s, 2, (kiln_array[]){x, squares}));
    for (int64_t w = 2; w <= 64; w++) {
        for (int stored = 0; stored < 2; stored++) {
            tensor sums =
                tensor_read(s, kiln_rolling_sum(s, stored ? squares : kiln_square(s, x), 0, w));
            for (int64_t i = 0; i < sums.count; i++)
                if (((int64_t *)sums.data)[i] !=
                    w * i * i + i * w * (w - 1) + (w - 1) * w * (2 * w - 1) / 6)
                    ck_abort_msg("window %d at %d", (int)w, (int)i);
            tensor_free(&sums);
        }
    }
    ASSERT_OK(kiln_end(s));
    close_backend(context, both[_i]);
}

TEST(line_fusion, a_split_scan_has_the_same_bits) {
    tensor results[2];
    for (int i = 0; i < 2; i++) {
        kiln_context *context = open_with(&(kiln_options){.on = "cpu", .threads = i ? 7 : 1});
        kiln_scope *s = kiln_begin(context);
        kiln_array x = kiln_tan(s, kiln_mul(s, random_matrix(s, 1, 2, 1 << 21), kiln_scalar(s, 3)));
        results[i] = tensor_read(s, kiln_cumsum(s, x, -1));
        kiln_close(context);
    }
    ck_assert(!memcmp(results[0].data, results[1].data, tensor_bytes(results)));
    for (int i = 0; i < 2; i++) tensor_free(&results[i]);
}

TEST(line_fusion, bad_arguments_are_named) {
    kiln_context *context = open_backend(CPU_AVX2);
#define REFUSES(result, status, text)                                           \
    ASSERT_SCOPE_FAILS(context, KILN_ERROR_##status, text,                      \
                       kiln_array x = kiln_ones(s, KILN_F32, KILN_SHAPE(2, 3)); \
                       result)
    REFUSES(kiln_sum(s, x, KILN_AXES(1, -1)), SHAPE, "sum: axis 1 is repeated");
    REFUSES(kiln_mean(s, x, KILN_AXES(0, 2)), SHAPE, "has no axis 2");
    REFUSES(kiln_var(s, x, kiln_keepdims(9), 0), SHAPE, "outside shape [2, 3]");
    REFUSES(kiln_cumsum(s, x, KILN_AXES(0, 1)), SHAPE, "needs one axis");
    REFUSES(kiln_rolling_sum(s, x, 1, 4), ARGUMENT, "the window is 4");
    REFUSES(kiln_rolling_max(s, x, 1, 0), ARGUMENT, "the window is 0");
    REFUSES(kiln_rolling_var(s, kiln_cast(s, x, KILN_C64), 1, 2, 0), TYPE, "c64");
    REFUSES(kiln_cummax(s, kiln_cast(s, x, KILN_C64), 1), TYPE, "c64");
    REFUSES(kiln_nanmin(s, kiln_slice(s, x, 1, 0, 0, 1), 1), SHAPE, "empty axis");
    REFUSES(kiln_recurrence(s, x, x, x, 1), SHAPE, "size 1 along the axis");
    REFUSES(kiln_masked_softmax(s, x, kiln_transpose(s, x), 1), SHAPE, "does not broadcast");
    REFUSES(kiln_rms_norm(s, x, KILN_NO_ARRAY, 1, -1), ARGUMENT, "epsilon");
    close_backend(context, CPU_AVX2);
}

TEST_EACH(line_fusion, the_volatility_example_is_right, 1 + run_is_thorough()) {
    setenv("KILN_ON", _i ? "opencl" : "cpu", 1);
    enter_scratch_directory();
    ASSERT_SHELL("$(dirname $KILN)/../examples/volatility 3 50 4 | tr -s ' ' >out", 0, "");
    ASSERT_SHELL("cat out", 0, "bipower: [ 30. 472. 31.415927]");
    ASSERT_SHELL("cat out", 0, "variances: [7.5 6.2 5.46 5.368]");
    ASSERT_SHELL("cat out", 0, "likelihood: [9.988168]");
}

/* Its memory grows with the number of series, and no faster. */
TEST(line_fusion, a_garch_grid_needs_little_memory) {
    int64_t share = run_is_thorough() ? 1 : 24, series = 888 / share;
    kiln_context *context = open_backend(CPU_AVX512);
    kiln_scope *s = kiln_begin(context);
    kiln_array returns = kiln_random_normal(s, 1, 0, KILN_F64, KILN_SHAPE(series, 2458));
    kiln_array parameters = random_matrix(s, 2, 256, 3);
    ASSERT_OK(kiln_eval(s, 1, &returns));
    uint64_t inputs = counters_of(context).live_bytes;
    assert_filled(
        s, kiln_isfinite(s, kiln_sum(s, garch_loss(s, returns, parameters), KILN_ALL_AXES)), 1);
    ck_assert_uint_lt(counters_of(context).peak_bytes - inputs, 100000000 / share);
    kiln_close(context);
}

TEST(line_fusion, bench_rows_are_checked) {
    static const char *const names[] = {"Series_realized_10x390",
                                        "Series_regression_10x390",
                                        "Series_rolling_squares_10x390",
                                        "Series_garch_64_1x390",
                                        "Tensor_layer_norm_f32_1024x64_axis_1",
                                        "Tensor_masked_softmax_f32_1024x64_axis_1",
                                        "Tensor_mean_f32_1024x64_axis_1",
                                        "Scan_cumsum_f32_30011x19_axis_1"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) assert_row_is_checked(names[i]);
    assert_row_is_checked("Accumulate_2D_s16");
    assert_row_is_checked("GFOR_FOR_LOOP_SUM");
}
