/* The separable and one-dimensional filters: errors, known answers, and the command. */
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include "tests/support/scratch.h"

#include <math.h>

#define REFUSED(call, status, text)                           \
    do {                                                      \
        kiln_scope *s = kiln_nest(scope);                     \
        call;                                                 \
        ASSERT_FAILS(kiln_end(s), KILN_ERROR_##status, text); \
    } while (0)

TEST(filter_calls, bad_arguments_are_named) {
    kiln_context *context = open_backend(CPU_BASELINE);
    kiln_scope *scope = kiln_begin(context);
    const kiln_array line = filled(scope, KILN_F32, 6, 1), none = filled(scope, KILN_F32, 0, 1);
    const kiln_array image = kiln_reshape(scope, line, KILN_SHAPE(2, 3));
    const kiln_array numbers = filled(scope, KILN_C64, 3, 1), keys = filled(scope, KILN_U128, 3, 1);
    const kiln_array long_taps = filled(scope, KILN_F32, KILN_MAX_WINDOW + 1, 1);
    const kiln_border edge = KILN_BORDER_EDGE;
    REFUSED(kiln_convolve_separable(s, line, line, line, edge), SHAPE, "H x W");
    REFUSED(kiln_convolve_separable(s, image, image, line, edge), SHAPE, "vector, not [2, 3]");
    REFUSED(kiln_correlate_separable(s, image, line, none, edge), SHAPE, "non-empty");
    REFUSED(kiln_correlate_separable(s, image, line, numbers, edge), TYPE, "c64 taps");
    REFUSED(kiln_correlate_separable(s, image, long_taps, line, edge), SIZE, "4095");
    REFUSED(kiln_gaussian_filter(s, image, NAN, 0, edge), ARGUMENT, "sigma");
    REFUSED(kiln_gaussian_filter(s, image, 1, -1, edge), ARGUMENT, "radius");
    REFUSED(kiln_gaussian_filter(s, image, 1e308, 0, edge), SIZE, "2047");
    REFUSED(kiln_gaussian_filter(s, image, 1, 0, (kiln_border)9), ARGUMENT, "not a border");
    REFUSED(kiln_box_filter(s, image, 3, 0, edge), ARGUMENT, "3 x 0");
    REFUSED(kiln_box_filter(s, image, 4096, 1, edge), SIZE, "4095");
    REFUSED(kiln_sobel(s, image, KILN_ALONG_X, 4, edge), ARGUMENT, "odd");
    REFUSED(kiln_sobel(s, image, (kiln_direction)2, 3, edge), ARGUMENT, "not a direction");
    REFUSED(kiln_convolve1d(s, image, line, 2, KILN_EXTENT_FULL), SHAPE, "axis");
    REFUSED(kiln_convolve1d(s, image, line, 1, KILN_EXTENT_VALID), SHAPE, "too short");
    REFUSED(kiln_convolve1d(s, none, line, 0, KILN_EXTENT_FULL), SHAPE, "too short");
    REFUSED(kiln_correlate1d(s, line, image, 0, KILN_EXTENT_SAME), SHAPE, "vector");
    REFUSED(kiln_correlate1d(s, keys, line, 0, KILN_EXTENT_SAME), TYPE, "u128");
    REFUSED(kiln_correlate1d(s, line, line, 0, (kiln_extent)3), ARGUMENT, "not an extent");
    ASSERT_OK(kiln_end(scope));
    kiln_close(context);
}

TEST(filter_calls, centring_and_signs_are_those_of_scipy_and_opencv) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = vector_of(s, KILN_U8, VALUES(200, 100, 3));
    kiln_array taps = vector_of(s, KILN_I8, VALUES(1, 2));
    assert_values(s, kiln_convolve1d(s, x, taps, 0, KILN_EXTENT_SAME), KILN_I64,
                  VALUES(200, 500, 203));
    assert_values(s, kiln_correlate1d(s, x, taps, 0, KILN_EXTENT_FULL), KILN_I64,
                  VALUES(400, 400, 106, 3));
    kiln_array row = kiln_reshape(s, x, KILN_SHAPE(1, 3));
    assert_values(s, kiln_sobel(s, row, KILN_ALONG_X, 3, KILN_BORDER_EDGE), KILN_I16,
                  VALUES(-400, -788, -388));
    assert_values(s, kiln_box_filter(s, row, 1, 2, KILN_BORDER_ZERO), KILN_U8,
                  VALUES(100, 150, 52));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(filter_calls, a_nan_stays_in_its_line_through_transforms) {
    enum { LENGTH = 600 };
    float lines[2][LENGTH] = {{NAN}, {1}};
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array sums = kiln_convolve1d(s, kiln_from(s, lines, KILN_F32, KILN_SHAPE(2, LENGTH)),
                                      filled(s, KILN_F32, 5000, 1), 1, KILN_EXTENT_SAME);
    ASSERT_OK(kiln_read(s, sums, lines, sizeof lines));
    for (int i = 0; i < LENGTH; i++)
        ck_assert(isnan(lines[0][i]) && fabsf(lines[1][i] - 1) < 1e-4F);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(filter_calls, the_command_filters_a_file) {
    enter_scratch_directory();
    save_array("in.npy", (uint8_t[]){0, 90, 0}, KILN_U8, KILN_SHAPE(1, 3));
    save_array("mean.npy", (uint8_t[]){30, 30, 30}, KILN_U8, KILN_SHAPE(1, 3));
    ASSERT_SHELL(
        "$KILN run box_filter in.npy --height 5 --width 3 -o out.npy && cmp out.npy mean.npy", 0,
        "");
    ASSERT_SHELL("$KILN run sobel in.npy --direction z -o out.npy", 1, "y, x");
}

TEST(filter_calls, benchmark_rows_are_checked) {
    assert_row_is_checked("Signal_f32_3000017_taps_7");
}
