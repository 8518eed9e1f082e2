/* kiln bench and kiln devices. */
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include "tests/support/scratch.h"

#include <jansson.h>
#include <stdlib.h>

TEST(bench, devices_are_listed) {
    enter_scratch_directory();
    ASSERT_SHELL("$KILN devices", 0, "opencl:0");
    ASSERT_SHELL("OCL_ICD_VENDORS=. OCL_ICD_FILENAMES= $KILN devices", 0, "auto uses: cpu\n");
    ASSERT_SHELL("$KILN devices --on gpu", 1, "unknown device");
}

TEST(bench, patterns_choose_rows) {
    enter_scratch_directory();
    ASSERT_SHELL("$KILN bench --list | sort -u | wc -l", 0, "217");
    ASSERT_SHELL("$KILN bench --list elwise_f32_add | wc -l", 0, "1");
    ASSERT_SHELL("$KILN bench --list f32_ADD 'Matrix*64' --suite core | xargs", 0,
                 "Elwise_f32_ADD Elwise_f32_ADD_CONSTANT MatrixMultiply_f64\n");
    ASSERT_SHELL("$KILN bench nothing", 2, "no row matches");
    ASSERT_SHELL("$KILN bench --suite nothing", 2, "no suite");
}

TEST_EACH(bench, results_are_saved, 2) {
    enter_scratch_directory();
    setenv("KILN_ON", _i ? "opencl" : "cpu", 1);
    ASSERT_SHELL(
        "$KILN bench Add_f32_1000 MatrixMultiply_f32_1009x24x24 --quick --json r.json --csv r.csv",
        0, "2 checked and timed");
    ASSERT_SHELL("cat r.csv", 0, _i ? "\nAdd_f32_1000,timed,opencl:" : "\nAdd_f32_1000,timed,cpu,");
    json_t *document = json_load_file("r.json", 0, NULL), *samples;
    double median, share, rate;
    ck_assert_int_eq(json_unpack(json_array_get(json_object_get(document, "rows"), 1),
                                 "{sF sF sF so}", "median_ms", &median, "limit_share", &share,
                                 "gflop_per_s", &rate, "samples_ms", &samples),
                     0);
    ck_assert(share > 0 && json_array_size(samples) >= 3);
    ck_assert_double_eq_tol(rate * median, 2e-6 * 1009 * 24 * 24 * 24, 0.01);
    json_decref(document);
}

TEST(bench, output_that_is_lost_fails_the_run) {
    enter_scratch_directory();
    ASSERT_SHELL("$KILN bench Add_f32_1000 --check-only --on cpu >/dev/full", 1,
                 "cannot write to standard output");
    ASSERT_SHELL("$KILN bench Add_f32_1000 --check-only --on cpu --inputs absent", 1,
                 "cannot write in absent");
}

TEST(bench, core_checks_catch_wrong_results) {
    static const char *const names[] = {"Exp_f32_100003",          "Sum_2D_u8",
                                        "Sort_f32_10007",          "MatrixMultiply_f32_301",
                                        "Colour_u8_Shrink_0.37",   "Colour_f32_Convolve_3x3",
                                        "Colour_f32_Bilateral_5x5"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) assert_row_is_checked(names[i]);
}

TEST(bench, other_ways_of_calling_are_checked_too) {
    enter_scratch_directory();
    ASSERT_SHELL("$KILN bench Add_f32_1000 PinnedMemory_u8 --trip --quick --on cpu", 0,
                 "2 checked");
    ASSERT_SHELL("KILN_TEST_VENDOR=amd $KILN bench Add_f32_1000 PinnedMemory_u8 --trip --replay "
                 "--quick --on opencl",
                 0, "2 checked");
    ASSERT_SHELL("KILN_TEST_VENDOR=intel $KILN bench Sum_2D_f64 --on opencl", 0,
                 "skipped: eval: opencl:0 cannot run");
    assert_row_is_checked("PinnedMemory_f32_Bandwidth");
}

TEST(bench, a_users_picture_replaces_the_frame) {
    enter_scratch_directory();
    ASSERT_SHELL(
        "$KILN run random_integers --low 0 --high 255 --dtype u8 --shape 30,40,3 -o own.png && "
        "for picture in '' '--picture own.png'; do $KILN bench Image_Histogram --quick --on cpu "
        "$picture --json \"r$picture\"; done && $KILN compare r r-*",
        0, "different work");
    ASSERT_SHELL("$KILN bench Image_Histogram --picture missing.png", 1, "cannot read");
}
