/* The sorting ops in the kiln command: `run`, and the benchmark's checks. */
#include "tests/support/arrays.h"
#include "tests/support/backend.h"
#include "tests/support/bench_rows.h"
#include "tests/support/scratch.h"

#include <string.h>

static void save(const char *path, kiln_dtype dtype, int64_t count, void *data) {
    save_array(path, data, dtype, KILN_SHAPE(count));
}

TEST(segmented_command, sorts_files) {
    enter_scratch_directory();
    save("keys.npy", KILN_F32, 7, (float[]){9, 3, 1, 2, 8, 7, 0});
    save("offsets.npy", KILN_U16, 4, (uint16_t[]){1, 4, 4, 6});
    save("bad.npy", KILN_I64, 3, (int64_t[]){0, 5, 4});
    save("expected.npy", KILN_F32, 7, (float[]){9, 1, 2, 3, 7, 8, 0});
    ASSERT_SHELL("$KILN run segmented_sort keys.npy offsets.npy -o s.npy && cmp s.npy expected.npy",
                 0, "");
    ASSERT_SHELL("$KILN run segmented_sort keys.npy bad.npy -o s.npy", 1, "at position 2");
}

static const char *const checked_rows[] = {
    "SegSort_i16_2^22_power_2^12", "Argsort_i16_1x1000003", "TopK_f32_4001x1000",
    "Median_f32_200003x9",         "Unique_i32_2^22",       "UniqueValues_i32_2^22",
    "SegMax_f64_2^22_power_2^16"};

TEST_EACH(segmented_command, benchmark_rows_are_checked,
          sizeof checked_rows / sizeof *checked_rows) {
    assert_row_is_checked(checked_rows[_i]);
}
