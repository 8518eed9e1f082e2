/* Reductions, normalisations, scans, and the series suite. */
#include "bench/rows.h"

#include "bench/series/checks.h"
#include "bench/series/parts.h"
#include "examples/volatility.h"
#include <inttypes.h>

/* So that long products stay in range. */
static void generate_factors(const sample_array *array, uint64_t seed) {
    for (int64_t i = 0; i < sample_count(array); i++)
        ((double *)array->data)[i] = 1 + (sample_unit(KILN_F64, seed, i) - 0.5) / 1024;
}

static void generate_parameters(const sample_array *array, uint64_t seed) {
    static const double lowest[] = {0.02, 0.02, 0.7};
    for (int64_t i = 0; i < sample_count(array); i++)
        sample_set(array, i, lowest[i % 3] + 0.1 * sample_unit(KILN_F32, seed, i));
}

static const fill factors_fill = {"factors", generate_factors},
                  garch_fill = {"garch", generate_parameters};

#define BUILDER(name, statement)                                                              \
    static void name(const row *self, kiln_scope *s, const kiln_array *in, kiln_array *out) { \
        (void)self;                                                                           \
        statement;                                                                            \
    }
BUILDER(build_sum_squares, *out = kiln_sum(s, kiln_square(s, in[0]), 0))
BUILDER(build_realized, realized_measures(s, in[0], out))
BUILDER(build_regression, regression(s, in[0], in[1], out))
BUILDER(build_rolling, *out = rolling_sum_of_squares(s, in[0], ROLLING_WINDOW))
BUILDER(build_garch, *out = garch_loss(s, in[0], in[1]))

static row *add_matrix_row(const char *prefix, const char *op, check_function *check,
                           sample_array input, const char *axis) {
    row *added = add_row(op, check, 1, input, "%s_%s_%s_%" PRId64 "x%" PRId64 "_axis_%s", prefix,
                         op, kiln_dtype_name(input.dtype), input.shape[0], input.shape[1], axis);
    set_text(added, "axis", axis);
    return added;
}

static void add_reductions(void) {
    static const char *const ops[] = {"max", "min", "prod", "sum"};
    begin_group("tensor", "reductions");
    for (int i = 0; i < COUNT(ops); i++) {
        sample_array large = SAMPLE(KILN_F64, signed, 8192, 4096),
                     square = SAMPLE(KILN_F64, signed, 2048, 2048);
        if (ops[i][0] == 'p') large.fill = square.fill = &factors_fill;
        add_matrix_row("Tensor", ops[i], check_line_reduction, large, "all");
        add_matrix_row("Tensor", ops[i], check_line_reduction, square, "0");
        add_matrix_row("Tensor", ops[i], check_line_reduction,
                       ops[i][1] == 'i' ? SAMPLE(KILN_F64, signed, 4096, 4096) : square, "1");
    }
    add_matrix_row("Tensor", "sum_squares", check_line_reduction,
                   SAMPLE(KILN_F64, signed, 2048, 2048), "0")
        ->build = build_sum_squares;
}

static void add_masked(const char *op, sample_array input) {
    row *added = add_matrix_row("Tensor", op, check_normalised, input, "1");
    added->inputs[added->input_count++] =
        SAMPLE(KILN_BOOL, uniform, input.shape[0], input.shape[1]);
}

static void add_normalisations(sample_array input) {
    add_matrix_row("Tensor", "mean", check_line_reduction, input, "1");
    add_matrix_row("Tensor", "softmax", check_normalised, input, "1");
    add_matrix_row("Tensor", "log_softmax", check_normalised, input, "1");
    add_masked("masked_softmax", input);
    for (int count = 2; count <= 3; count++) {
        row *added = add_matrix_row("Tensor", count == 2 ? "rms_norm" : "layer_norm",
                                    check_normalised, input, "1");
        while (added->input_count < count)
            added->inputs[added->input_count++] = SAMPLE(input.dtype, signed, input.shape[1]);
    }
}

static void add_scans(void) {
    static const char *const windows[] = {"rolling_max", "rolling_var"};
    begin_group("varied", "scans and statistics");
    add_matrix_row("Scan", "cumsum", check_cumulative, SAMPLE(KILN_F32, uniform, 1, 1 << 25), "1");
    add_matrix_row("Scan", "cumsum", check_cumulative, SAMPLE(KILN_F64, uniform, 1500, 1111), "0");
    add_matrix_row("Scan", "cumsum", check_cumulative, SAMPLE(KILN_F32, uniform, 30011, 19), "1");
    add_matrix_row("Statistic", "var", check_line_reduction, SAMPLE(KILN_F32, signed, 3001, 701),
                   "1");
    add_matrix_row("Statistic", "var", check_line_reduction, SAMPLE(KILN_F64, signed, 3001, 701),
                   "0");
    add_matrix_row("Statistic", "nanmean", check_line_reduction,
                   SAMPLE(KILN_F64, signed, 3001, 701), "1");
    add_matrix_row("Statistic", "softmax", check_normalised, SAMPLE(KILN_F32, signed, 37, 50257),
                   "1");
    for (int i = 0; i < COUNT(windows); i++)
        set_number(add_matrix_row("Window", windows[i], check_rolling,
                                  SAMPLE(KILN_F64, signed, 211, 5003), "1"),
                   "window", 250);
}

/* A series is 390 minutes of one trading day, or 10, 100 or 1000 days of them. */
static void add_series(const char *op, build_function *build, check_function *check,
                       int input_count, int result_count, int sets) {
    const int64_t most_values = sets > 1 ? 3900000 : 39000000, longest = sets ? 3900 : 390000;
    begin_group("series", op);
    for (int64_t values = 390; values <= most_values; values *= 10) {
        for (int64_t length = values < longest ? values : longest;
             length >= 390 && values / length <= (sets > 1 ? 1000 : 10000); length /= 10) {
            row *added =
                add_row(op, check, input_count, SAMPLE(KILN_F32, signed, values / length, length),
                        "Series_%s_%" PRId64 "x%" PRId64, op, values / length, length);
            added->build = build;
            added->result_count = result_count;
            if (sets) added->inputs[1] = SAMPLE(KILN_F32, garch, sets, 3);
        }
    }
}

void add_series_rows(void) {
    add_reductions();
    begin_group("tensor", "normalisations");
    add_normalisations(SAMPLE(KILN_F32, signed, 1024, 64));
    add_normalisations(SAMPLE(KILN_F32, signed, 4096, 256));
    add_masked("masked_log_softmax", SAMPLE(KILN_F64, signed, 1024, 64));
    add_scans();
    add_series("realized", build_realized, check_realized, 1, 3, 0);
    add_series("regression", build_regression, check_regression, 2, 3, 0);
    add_series("rolling_squares", build_rolling, check_rolling, 1, 1, 0);
    add_series("garch_1", build_garch, check_garch, 2, 1, 1);
    add_series("garch_64", build_garch, check_garch, 2, 1, 64);
    add_published_series_rows();
    add_series_sweep();
}
