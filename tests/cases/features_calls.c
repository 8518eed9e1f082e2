/* The detectors and matching as programs use them. */
#include "bench/samples.h"
#include "examples/motion.h"
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include "tests/support/scratch.h"
#include <math.h>
#include <stdlib.h>

/* The CPU, and in a thorough run OpenCL as a GPU. */
#define ON_BOTH(name) TEST_EACH(features, name, 1 + run_is_thorough())
#define CHOSEN (_i ? OPENCL_DISCRETE : CPU_AVX2)

static kiln_array picture(kiln_scope *s, int64_t height, int64_t width, uint64_t seed) {
    sample_array pixels = SAMPLE(KILN_U8, picture, height, width);
    ck_assert(sample_generate(&pixels, seed));
    kiln_array result = kiln_from(s, pixels.data, KILN_U8, 2, pixels.shape);
    free(pixels.data);
    return result;
}

TEST(features, orb_recovers_a_turn_and_a_zoom) {
    enum { HEIGHT = 400, WIDTH = 520 };
    static const double motions[][2] = {{0.5, 1.3}, {2.4, 0.7}, {-1.57, 1}, {-2.9, 1.6}};
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array image = picture(s, HEIGHT, WIDTH, 3);
    features before = find_features(s, image);
    for (size_t i = 0; i < sizeof motions / sizeof *motions; i++) {
        double complex factor = motions[i][1] * cexp(I * motions[i][0]),
                       centre = WIDTH / 2.0 + I * HEIGHT / 2.0;
        double complex moved = centre + 9 - 14 * I, undo = 1 / factor,
                       origin = centre - moved * undo;
        const double matrix[] = {creal(undo), -cimag(undo), creal(origin),
                                 cimag(undo), creal(undo),  cimag(origin)};
        kiln_array warped =
            kiln_warp_affine(s, image, matrix, HEIGHT, WIDTH, KILN_LINEAR, KILN_BORDER_EDGE);
        motion found = find_motion(s, before, find_features(s, warped));
        ck_assert_int_gt(found.support, 50);
        ck_assert_double_lt(cabs(found.factor / factor - 1), 0.003);
        ck_assert_double_lt(cabs(found.factor * centre + found.shift - moved), 0.4);
    }
    ck_assert_int_lt(find_motion(s, before, find_features(s, picture(s, HEIGHT, WIDTH, 4))).support,
                     6);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

ON_BOTH(both_squares_of_a_wide_image_and_its_transpose_are_found) {
    enum { HEIGHT = 400, WIDTH = 800, SIDE = 60 };
    static uint8_t pixels[HEIGHT][WIDTH];
    for (int i = 0; i < SIDE * SIDE; i++)
        pixels[50 + i / SIDE][70 + i % SIDE] = pixels[300 + i / SIDE][700 + i % SIDE] = 200;
    kiln_context *context = open_backend(CHOSEN);
    kiln_scope *s = kiln_begin(context);
    for (int turned = 0; turned < 2; turned++) {
        kiln_array image = kiln_swapaxes(
                       s, kiln_from(s, pixels, KILN_U8, KILN_SHAPE(HEIGHT, WIDTH)), 0, turned),
                   points, count;
        int32_t found[48][2];
        kiln_fast(s, image, 20, 9, false, 48, &points, NULL, &count);
        assert_values(s, count, KILN_I64, VALUES(48)); /* 6 at each corner */
        ASSERT_OK(kiln_read(s, points, found, sizeof found));
        ck_assert(found[0][turned] == 70 && found[0][!turned] == 50);
        ck_assert(found[47][turned] == 700 + SIDE - 1 && found[47][!turned] == 300 + SIDE - 1);
    }
    ASSERT_OK(kiln_end(s));
    close_backend(context, CHOSEN);
}

static void detect_all(kiln_scope *s, kiln_array image, kiln_array *results) {
    kiln_fast(s, image, 10, 9, false, 60, &results[0], NULL, NULL);
    kiln_orb(s, image, 40, NULL, &results[1], &results[2], &results[3]);
    kiln_match_hamming(s, results[2], kiln_flip(s, results[2], 0), results[3], KILN_NO_ARRAY,
                       &results[4], NULL);
}

/* On a view with padding, to the last byte of its allocation, and with rows that run upwards. */
ON_BOTH(runs_and_replays_repeat_on_a_pitched_image) {
    enum { HEIGHT = 210, WIDTH = 251, PITCH = 300, RESULTS = 5 };
    kiln_context *context = open_backend(CHOSEN);
    kiln_scope *s = kiln_begin(context);
    uint8_t *memory = calloc((HEIGHT - 1) * PITCH + WIDTH, 1),
            *first_row = memory + (HEIGHT - 1) * PITCH;
    const int64_t strides[] = {-PITCH, 1};
    kiln_array packed = picture(s, HEIGHT, WIDTH, 1), expected[RESULTS], results[RESULTS];
    ASSERT_OK(kiln_read_strided(s, packed, first_row, strides));
    detect_all(s, packed, expected);
    kiln_plan *plan = kiln_record(s);
    detect_all(s, kiln_plan_input(s, plan, picture(s, HEIGHT, WIDTH, 2)), results);
    ASSERT_OK(kiln_finish_recording(s, plan, RESULTS, results));
    for (int run = 0; run < (_i ? 10 : 100); run++) {
        kiln_scope *inner = kiln_nest(s);
        if (run % 2)
            kiln_replay_arrays(inner, plan, &packed, results);
        else
            detect_all(inner,
                       kiln_borrow(inner, first_row, KILN_U8, KILN_SHAPE(HEIGHT, WIDTH), strides),
                       results);
        for (int i = 0; i < RESULTS; i++) assert_same(inner, results[i], expected[i]);
        ASSERT_OK(kiln_end(inner));
    }
    kiln_free_plan(plan);
    ASSERT_OK(kiln_end(s));
    free(memory);
    close_backend(context, CHOSEN);
}

TEST(features, white_scales_an_image_and_the_rest_saturates) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array bytes = picture(s, 120, 150, 1), wide = kiln_cast(s, bytes, KILN_I32), expected,
               found;
    kiln_orb(s, bytes, 50, &(kiln_orb_options){.threshold = 12}, &expected, NULL, NULL);
    kiln_orb(s, kiln_div(s, wide, kiln_scalar(s, 255)), 50, &(kiln_orb_options){1, 12.5 / 255},
             &found, NULL, NULL);
    assert_same(s, found, expected);
    wide = kiln_sub(s, kiln_mul(s, wide, kiln_integer(s, 4)), kiln_integer(s, 350));
    kiln_orb(s, kiln_clamp(s, wide, kiln_integer(s, 0), kiln_integer(s, 255)), 50, NULL, &expected,
             NULL, NULL);
    kiln_orb(s, wide, 50, NULL, &found, NULL, NULL);
    assert_same(s, found, expected);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

#define REFUSED(call, status, text)                                                       \
    ASSERT_SCOPE_FAILS(context, KILN_ERROR_##status, text, kiln_array out = {1, 1}; call; \
                       ck_assert_uint_eq(out.generation, 0))
#define ZEROS(type, ...) kiln_zeros(s, KILN_##type, KILN_SHAPE(__VA_ARGS__))
#define FAST(image, threshold, arc, most) \
    kiln_fast(s, image, threshold, arc, true, most, NULL, NULL, &out)
#define ORB(...) \
    kiln_orb(s, ZEROS(U8, 40, 40), 9, &(kiln_orb_options){__VA_ARGS__}, &out, NULL, NULL)
#define MATCH(a, b, count) kiln_match_hamming(s, a, b, KILN_NO_ARRAY, count, NULL, &out)

TEST(features, bad_calls_are_refused) {
    kiln_context *context = open_backend(CPU_BASELINE);
    REFUSED(FAST(ZEROS(U8, 9, 9, 3), 20, 9, 5), SHAPE, "grey");
    REFUSED(FAST(ZEROS(U8, 9), 20, 9, 5), SHAPE, "H x W");
    REFUSED(FAST(ZEROS(C64, 9, 9), 20, 9, 5), TYPE, "c64");
    REFUSED(FAST(ZEROS(U8, 65536, 32769), 20, 9, 5), SIZE, "2^31");
    REFUSED(FAST(ZEROS(U8, 9, 9), NAN, 9, 5), ARGUMENT, "threshold");
    REFUSED(FAST(ZEROS(U8, 9, 9), 20, 8, 5), ARGUMENT, "arc");
    REFUSED(FAST(ZEROS(U8, 9, 9), 20, 17, 5), ARGUMENT, "arc");
    REFUSED(FAST(ZEROS(U8, 9, 9), 20, 9, -1), ARGUMENT, "max_points");
    REFUSED(ORB(.white = -1), ARGUMENT, "white");
    REFUSED(ORB(.threshold = -1), ARGUMENT, "threshold");
    REFUSED(ORB(.scale_step = 1), ARGUMENT, "scale step");
    REFUSED(ORB(.scale_step = 2.1), ARGUMENT, "scale step");
    REFUSED(ORB(.levels = 17), ARGUMENT, "levels");
    REFUSED(MATCH(ZEROS(F32, 2, 4), ZEROS(U8, 2, 4), KILN_NO_ARRAY), TYPE, "u8");
    REFUSED(MATCH(ZEROS(U8, 2, 4), ZEROS(U8, 2, 1), KILN_NO_ARRAY), SHAPE, "[2, 1]");
    REFUSED(MATCH(ZEROS(U8, 2, 1025), ZEROS(U8, 2, 1025), KILN_NO_ARRAY), SHAPE, "1024");
    REFUSED(MATCH(ZEROS(U8, 3, 2, 4), ZEROS(U8, 2, 2, 4), KILN_NO_ARRAY), SHAPE, "[3, 2, 4]");
    REFUSED(MATCH(ZEROS(U8, 2, 4), ZEROS(U8, 2, 4), ZEROS(F32, 1)), TYPE, "counts");
    REFUSED(MATCH(ZEROS(U8, 2, 4), ZEROS(U8, 2, 4), ZEROS(I32, 2)), SHAPE, "counts");
    close_backend(context, CPU_BASELINE);
}

TEST(features, the_example_follows_its_camera) {
    enter_scratch_directory();
    ASSERT_SHELL("KILN_ON=cpu $BUILD/examples/camera_pipeline | grep -c 'turn 7 degrees, zoom "
                 "1.10, shift (24, -10)'",
                 0, "3");
}

TEST(features, the_command_finds_a_lit_pixel) {
    enter_scratch_directory();
    ASSERT_SHELL("export KILN_ON=cpu; $KILN run eye --rows 7 --columns 7 --dtype u8 -o line.npy && "
                 "$KILN run flip line.npy --axis 0 -o other.npy && $KILN run mul line.npy "
                 "other.npy -o dot.npy && "
                 "$KILN run fast dot.npy --threshold 0.5 --arc 16 --max-points 1",
                 0, "[[3 3]]");
}

TEST(features, benchmark_rows_are_checked) {
    assert_row_is_checked("Camera_u8_FAST");
    assert_row_is_checked("Camera_u8_ORB");
    assert_row_is_checked("Match_2000x2000");
}
