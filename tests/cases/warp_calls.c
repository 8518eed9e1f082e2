/* Warps and colour conversions: known answers, errors, the caller's memory and the command. */
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include "tests/support/scratch.h"

#include <math.h>
#include <stdlib.h>

static const uint8_t six[] = {1, 2, 3, 4, 5, 6};

TEST(warp_calls, directions_are_as_documented) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array image = kiln_from(s, six, KILN_U8, KILN_SHAPE(2, 3));
    assert_values(s, kiln_rotate(s, image, 90, true, KILN_CUBIC, KILN_BORDER_ZERO), KILN_U8,
                  VALUES(3, 6, 2, 5, 1, 4));
    assert_values(s,
                  kiln_warp_affine(s, image, (double[]){1, 0, 1, 0, 1, 0}, 2, 3, KILN_LINEAR,
                                   KILN_BORDER_ZERO),
                  KILN_U8, VALUES(2, 3, 0, 5, 6, 0));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(warp_calls, conversions_through_rgb_give_known_colours) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array blue = kiln_from(s, (uint8_t[]){41, 240, 41, 110}, KILN_U8, KILN_SHAPE(1, 2, 2));
    kiln_array hsv = kiln_convert_colour(s, blue, KILN_YUYV, KILN_HSV);
    assert_values(s, hsv, KILN_U8, VALUES(120, 255, 255, 120, 255, 255));
    assert_values(s, kiln_convert_colour(s, hsv, KILN_HSV, KILN_YCBCR), KILN_U8,
                  VALUES(29, 255, 107, 29, 255, 107));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

#define ASSERT_REFUSED(call, status, text)                                              \
    ASSERT_SCOPE_FAILS(context, KILN_ERROR_##status, text,                              \
                       kiln_array image = kiln_from(s, six, KILN_U8, KILN_SHAPE(2, 3)); \
                       (call))
#define WARP(matrix, height) \
    kiln_warp_affine(s, image, matrix, height, 3, KILN_LINEAR, KILN_BORDER_ZERO)
#define SCALING(factor) ((double[]){factor, 0, 0, 0, 1, 0})

TEST(warp_calls, bad_arguments_are_named) {
    kiln_context *context = open_backend(CPU_AVX2);
    ASSERT_REFUSED(WARP(NULL, 2), ARGUMENT, "NULL");
    ASSERT_REFUSED(WARP(SCALING(NAN), 2), ARGUMENT, "finite");
    ASSERT_REFUSED(WARP(SCALING(6e8), 2), ARGUMENT, "10^9");
    ASSERT_REFUSED(WARP(SCALING(1), -1), SHAPE, "negative");
    ASSERT_REFUSED(kiln_rotate(s, image, INFINITY, false, KILN_LINEAR, KILN_BORDER_ZERO), ARGUMENT,
                   "angle");
    ASSERT_REFUSED(kiln_rotate(s, image, 1, false, KILN_AREA, KILN_BORDER_ZERO), ARGUMENT,
                   "method");
    ASSERT_REFUSED(kiln_convert_colour(s, image, KILN_RGB, KILN_GREY), SHAPE, "3 channels of RGB");
    ASSERT_REFUSED(kiln_convert_colour(s, image, KILN_GREY, KILN_NV12), ARGUMENT,
                   "only be a source");
    ASSERT_REFUSED(kiln_convert_colour(s, image, KILN_NV12, KILN_RGB), SHAPE, "odd width");
    ASSERT_REFUSED(
        kiln_convert_colour(s, kiln_reshape(s, image, KILN_SHAPE(1, 6)), KILN_NV12, KILN_RGB),
        SHAPE, "3H/2");
    ASSERT_REFUSED(kiln_convert_colour(s, kiln_cast(s, image, KILN_I32), KILN_GREY, KILN_RGB), TYPE,
                   "i32");
    close_backend(context, CPU_AVX2);
}

/* The allocations are exact, so the sanitizer sees any access beyond them. */
TEST_EACH(warp_calls, pitched_pixels_keep_their_padding, CPU_BACKEND_COUNT) {
    enum { PADDING = 0xee, GAP = 7 };
    kiln_context *context = open_backend(_i);
    for (int64_t width = 1; width < 140; width += 1 + width / 8) {
        const int64_t pitch = 3 * width + GAP, bytes = 2 * pitch - GAP, strides[] = {pitch, 3, 1};
        uint8_t *in = malloc(bytes), *out = malloc(bytes);
        if (bytes < 0 || !in || !out) abort();
        for (int i = 0; i < bytes; i++) in[i] = (uint8_t)i;
        memset(out, PADDING, bytes);
        kiln_scope *s = kiln_begin(context);
        kiln_array image = kiln_borrow(s, in, KILN_U8, KILN_SHAPE(2, width, 3), strides);
        kiln_read_strided(s, kiln_convert_colour(s, image, KILN_RGB, KILN_BGR), out, strides);
        ASSERT_OK(kiln_end(s));
        for (int64_t i = 0; i < bytes; i++)
            ck_assert_int_eq(out[i],
                             i % pitch < 3 * width ? in[i + 2 - i % pitch % 3 * 2] : PADDING);
        free(in);
        free(out);
    }
    close_backend(context, _i);
}

TEST(warp_calls, the_command_parses_a_matrix) {
    enter_scratch_directory();
    ASSERT_SHELL("$KILN run eye --rows 2 --columns 2 -o a.npy && $KILN run rotate a.npy --degrees "
                 "90 -o b.npy && "
                 "$KILN run warp_affine a.npy --matrix -1,0,1.0,0,1,0 --height 2 --width 2 -o "
                 "c.npy && cmp b.npy c.npy && ! cmp -s a.npy b.npy",
                 0, "");
    ASSERT_SHELL("$KILN run warp_affine a.npy --matrix 1,0,0 --height 2 --width 2 -o c.npy", 1,
                 "six finite numbers");
}

TEST(warp_calls, benchmark_rows_are_checked) { assert_row_is_checked("Rotate_u8_INTERP_NEAREST"); }
