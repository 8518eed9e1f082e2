/* The small-matrix kernels by their residuals, at every size, in each way that they can run. */
#include "src/core/common.h"
#include "tests/cases/factor_fixture.h"
#include "tests/support/bench_rows.h"

#include <stdlib.h>

typedef struct variant {
    const char *op, *flags[2];
    bool any_shape, any_rank;
} variant;

static const variant variants[] = {
    {"svd", {0}, true, true},
    {"solve"},
    {"eigh", {0}, false, true},
    {"pivoted_qr", {"complete"}, true, true},
    {"cholesky"},
    {"lu", {0}, true, true},
    {"lu_solve"},
    {"slogdet"},
    {"triangular_solve", {"upper"}},
    {"inv"},
    {"det"},
    {"lu_factor", {0}, true, true},
    {"triangular_solve"},
    {"triangular_solve", {"unit_diagonal"}},
    {"qr", {0}, true, true},
    {"qr_r", {0}, true, true},
    {"eigvalsh", {0}, false, true},
    {"svd", {"full_matrices"}, true, true},
    {"svdvals", {0}, true, true},
};

static kiln_context *open_forcing(backend which, const char *implementation, size_t group_limit) {
    kiln_options options = backend_options(which);
    options.test.implementation = implementation;
    if (group_limit) options.test.max_group_size = group_limit;
    return open_with(&options);
}

/* A determinant of huge entries is out of range, and a unit triangle of them has no useful inverse.
 */
static bool suits(const variant *what, matrix_kind kind) {
    bool needs_unit_scale = !strcmp(what->op, "det") || !strcmp(what->op, "lu_solve") ||
                            (what->flags[0] && !strcmp(what->flags[0], "unit_diagonal"));
    return kind == MATRIX_RANDOM || what->any_rank ||
           (kind < MATRIX_DEFICIENT && !needs_unit_scale);
}

static factor_trial trial_of(const variant *what, kiln_dtype dtype, int count, int rows,
                             int columns) {
    return (factor_trial){what->op, dtype, count, rows, columns, 1, {what->flags[0]}};
}

static void try_size(kiln_context *context, const variant *what, kiln_dtype dtype, int side,
                     int count) {
    static const int right_columns[] = {1, 2, 16, 1, 35};
    factor_trial trial = trial_of(what, dtype, count, side, side);
    const bool simulated = getenv("KILN_TEST_ELEMENTS") != NULL;
    if (simulated) trial.count = 2;
    factor_try(context, trial);
    if (simulated) return;
    trial.count = 3;
    trial.right_columns = right_columns[side % COUNT_OF(right_columns)];
    for (trial.kind = 0; trial.kind < MATRIX_KIND_COUNT; trial.kind++) {
        trial.columns = side;
        if (suits(what, trial.kind)) factor_try(context, trial);
        trial.columns = 1 + (side * 5 + trial.kind * 3) % 16;
        if (what->any_shape && side > 4) factor_try(context, trial);
    }
}

/* 67 matrices end in a part of a vector, after more than one set of them at any width. */
TEST_EACH(small_matrix, every_size_in_lanes, CPU_BACKEND_COUNT) {
    kiln_context *context = open_forcing(_i, "small_lanes", 0);
    for (int i = 0; i < COUNT_OF(variants); i++)
        for (int type = 0; type < 4; type++)
            for (int side = 1; side <= 16; side++)
                if (run_is_thorough() || side <= 4 || (side + i + type) % 4 == 0)
                    try_size(context, &variants[i], factor_types[type], side, side <= 6 ? 67 : 17);
    close_backend(context, _i);
}

TEST(small_matrix, threads_change_no_bit) {
    uint64_t hashes[2] = {0};
    for (int run = 0; run < 2; run++) {
        kiln_options options = {.on = "cpu", .threads = 1 + 2 * run};
        kiln_context *context = open_with(&options);
        for (int i = 0; i < 4; i++)
            hashes[run] ^= factor_try(context, trial_of(&variants[i], KILN_F64, 1001, 7, 7));
        kiln_close(context);
    }
    ck_assert_uint_eq(hashes[0], hashes[1]);
}

/* Each variant, type and class of size is a build, so the types take turns. */
static int turns(int everyday) { return run_is_thorough() ? COUNT_OF(variants) : everyday; }

static kiln_dtype type_for_turn(kiln_context *context, int turn) {
    kiln_device_info info;
    for (int i = 0; kiln_describe_device(context, i, &info) == KILN_OK; i++)
        if (info.in_use && !info.has_fp64) return turn % 2 ? KILN_C64 : KILN_F32;
    return factor_types[turn % 4];
}

TEST(small_matrix, gpu_table_teams_of_work_items) {
    kiln_context *context = open_forcing(OPENCL_DISCRETE, "small_teams", 0);
    for (int i = 0; i < turns(2); i++)
        try_size(context, &variants[i], type_for_turn(context, i), 13, 9);
    close_backend(context, OPENCL_DISCRETE);
}

TEST(small_matrix, teams_smaller_than_a_side) {
    kiln_context *context = open_forcing(OPENCL_DISCRETE, "small_teams", 2);
    try_size(context, &variants[4], KILN_C64, 7, 5);
    close_backend(context, OPENCL_DISCRETE);
}

TEST(small_matrix, lone_work_items) {
    kiln_context *context = open_forcing(OPENCL_SHARED, "small_items", 0);
    for (int turn = 0; turn < turns(5); turn++) {
        int i = (turn + 2) % COUNT_OF(variants);
        try_size(context, &variants[i], factor_types[(i + 1) % 4], i % 3 ? 16 : 2 + i / 3 % 3, 67);
    }
    close_backend(context, OPENCL_SHARED);
}

TEST(small_matrix, gpu_table_unrolled_work_items) {
    kiln_context *context = open_forcing(OPENCL_DISCRETE, "small_items", 0);
    for (int i = 0; i < turns(2); i++)
        try_size(context, &variants[i], type_for_turn(context, i), 3, 67);
    close_backend(context, OPENCL_DISCRETE);
}

TEST(small_matrix, benchmark_rows_are_checked) {
    assert_row_is_checked("batched_svd_c128_3x4x4");
    assert_row_is_checked("batched_lu_solve_f64_1024x2x2");
}
