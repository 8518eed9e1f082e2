/* The rank filters' errors, memory, threads and command. */
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include "tests/support/scratch.h"

#include <math.h>
#include <stdlib.h>

#define REFUSES(call, status, text)                                                 \
    ASSERT_SCOPE_FAILS(context, KILN_ERROR_##status, text,                          \
                       kiln_array image = kiln_ones(s, KILN_F32, KILN_SHAPE(4, 5)); \
                       (void)(call))
#define ONES(dtype, ...) kiln_ones(s, KILN_##dtype, KILN_SHAPE(__VA_ARGS__))

TEST(morphology, bad_calls_are_refused) {
    kiln_context *context = open_backend(CPU_BASELINE);
    REFUSES(kiln_median_filter(s, image, 0, 3, KILN_BORDER_EDGE), ARGUMENT, "not 0 x 3");
    REFUSES(kiln_median_filter(s, image, 3, KILN_MAX_WINDOW + 1, KILN_BORDER_EDGE), SIZE, "4095");
    REFUSES(kiln_median_filter(s, image, 3, 3, (kiln_border)9), ARGUMENT, "not a border");
    REFUSES(kiln_erode(s, ONES(C64, 4, 5), image), TYPE, "c64 images");
    REFUSES(kiln_erode(s, ONES(BOOL, 4), image), SHAPE, "[4]");
    REFUSES(kiln_dilate(s, image, ONES(C64, 3, 3)), TYPE, "c64 mask");
    REFUSES(kiln_opening(s, image, ONES(U8, 3)), SHAPE, "matrix");
    REFUSES(kiln_closing(s, image, ONES(U8, 3, 0)), SHAPE, "non-empty");
    REFUSES(kiln_erode(s, image, ONES(U8, 1, KILN_MAX_WINDOW + 1)), SIZE, "4095");
    close_backend(context, CPU_BASELINE);
}

/* Two RGB rows with a pitch of 16, in an allocation that ends with the last pixel. */
TEST(morphology, reads_pitched_pixels_and_writes_over_them) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    uint8_t *pixels = malloc(25);
    for (int i = 0; i < 25; i++) pixels[i] = i % 16 < 9 ? i + 1 : 0;
    kiln_array image = kiln_borrow(s, pixels, KILN_U8, KILN_SHAPE(2, 3, 3), (int64_t[]){16, 3, 1});
    assert_values(s, kiln_median_filter(s, image, 1, 3, KILN_BORDER_WRAP), KILN_U8,
                  VALUES(4, 5, 6, 4, 5, 6, 4, 5, 6, 20, 21, 22, 20, 21, 22, 20, 21, 22));
    ASSERT_OK(kiln_read(s, kiln_erode(s, image, ONES(F32, 1, 3)), pixels, 18));
    ck_assert_mem_eq(
        pixels, ((uint8_t[]){1, 2, 3, 1, 2, 3, 4, 5, 6, 17, 18, 19, 17, 18, 19, 20, 21, 22}), 18);
    ASSERT_OK(kiln_end(s));
    free(pixels);
    close_backend(context, CPU_AVX2);
}

/* The median of doubles goes another way where there is no NaN and no -0. */
TEST(morphology, median_orders_zeros_and_nan_as_sort_does) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    double values[] = {-0.0, 0, -0.0, 0, NAN, 1, -NAN}, medians[7];
    kiln_array image = kiln_from(s, values, KILN_F64, KILN_SHAPE(1, 7));
    ASSERT_OK(kiln_read(s, kiln_median_filter(s, image, 1, 3, KILN_BORDER_EDGE), medians,
                        sizeof medians));
    for (int i = 0; i < 5; i++)
        ck_assert(medians[i] == (i == 4) && !signbit(medians[i]) == (i > 1));
    ck_assert(isnan(medians[5]) && isnan(medians[6]));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

/* Large enough for threads and streaming stores. Zeros of both signs tie everywhere. */
TEST(morphology, threads_change_no_bit) {
    enum { HEIGHT = 1500, WIDTH = 2101, FILTERS = 5 };
    const size_t bytes = sizeof(float) * HEIGHT * WIDTH;
    float *pixels = malloc(bytes), *results[2] = {malloc(bytes), malloc(bytes)};
    generator source = {1};
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        pixels[i] = (float[]){0, -0.0F, 1, 2}[random_bits(&source) % 4];
    pixels[700 * WIDTH + 900] = -1;
    kiln_context *contexts[] = {open_backend(CPU_BASELINE), open_backend(CPU_AVX2)};
    for (int filter = 0; filter < FILTERS; filter++) {
        int side = (int[FILTERS]){3, 9, 31, 5, 8}[filter], lowered = 0;
        for (int i = 0; i < 2; i++) {
            kiln_scope *s = kiln_begin(contexts[i]);
            kiln_array image = kiln_borrow(s, pixels, KILN_F32,
                                           KILN_SHAPE(filter < 3 ? HEIGHT : 100, WIDTH), NULL);
            kiln_array result = filter < 3
                                    ? kiln_erode(s, image, ONES(BOOL, side, side))
                                    : kiln_median_filter(s, image, side, side, KILN_BORDER_ZERO);
            ASSERT_OK(kiln_read(s, result, results[i], filter < 3 ? bytes : bytes / HEIGHT * 100));
            ASSERT_OK(kiln_end(s));
        }
        ck_assert(memcmp((void *)results[0], (void *)results[1], bytes) == 0);
        for (int i = 0; i < HEIGHT * WIDTH && filter < 3; i++) lowered += results[1][i] < 0;
        ck_assert_int_eq(lowered, filter < 3 ? side * side : 0);
    }
    for (int i = 0; i < 2; i++) {
        close_backend(contexts[i], CPU_AVX2);
        free(results[i]);
    }
    free(pixels);
}

TEST(morphology, a_replay_allocates_nothing_whatever_the_mask) {
    enum { SIDE = 200 };
    static const uint8_t masks[][9] = {{0}, {1, 1, 1, 1, 1, 1, 1, 1, 1}, {0, 0, 0, 0, 1, 1}};
    static const float expected[] = {INFINITY, -1, 0};
    static float pixels[SIDE][SIDE] = {{-1}}, eroded[SIDE][SIDE];
    kiln_context *context = open_backend(CPU_BASELINE);
    kiln_scope *s = kiln_begin(context);
    kiln_plan *plan = kiln_record(s);
    kiln_array mask = kiln_plan_input(s, plan, kiln_from(s, masks[0], KILN_BOOL, KILN_SHAPE(3, 3)));
    kiln_array result = kiln_erode(s, kiln_from(s, pixels, KILN_F32, KILN_SHAPE(SIDE, SIDE)), mask);
    ASSERT_OK(kiln_finish_recording(s, plan, 1, &result));
    uint64_t allocations = counters_of(context).allocations;
    for (int i = 2; i >= 0; i--) {
        ASSERT_OK(kiln_replay(plan, (const void *[]){masks[i]}, (void *[]){eroded}, NULL));
        ck_assert(eroded[1][1] == expected[i]);
    }
    ck_assert_uint_eq(counters_of(context).allocations, allocations);
    kiln_free_plan(plan);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_BASELINE);
}

static void save(const char *path, int64_t rows, int64_t columns, uint8_t *data) {
    save_array(path, data, KILN_U8, KILN_SHAPE(rows, columns));
}

TEST(morphology, runs_from_the_command) {
    enter_scratch_directory();
    save("in.npy", 1, 5, (uint8_t[]){5, 1, 9, 7, 3});
    save("mask.npy", 1, 3, (uint8_t[]){2, 1, 0});
    save("eroded.npy", 1, 5, (uint8_t[]){5, 1, 1, 7, 3});
    save("median.npy", 1, 5, (uint8_t[]){1, 5, 7, 7, 7});
    ASSERT_SHELL("$KILN run erode in.npy mask.npy -o out.npy && cmp out.npy eroded.npy", 0, "");
    ASSERT_SHELL("$KILN run median_filter in.npy --height 1 --width 3 --border mirror -o out.npy "
                 "&& cmp out.npy median.npy",
                 0, "");
}

TEST(morphology, benchmark_rows_are_checked) {
    assert_row_is_checked("Dilate_f32_Random_9");
    assert_row_is_checked("MedianWindow_f32_5x5");
}
