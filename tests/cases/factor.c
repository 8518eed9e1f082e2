/* The factorisations by their residuals, on every backend. */
#include "tests/cases/factor_fixture.h"
#include "tests/support/bench_rows.h"
#include "tests/support/case_table.h"
#include <pthread.h>

TESTED_ELSEWHERE(cholesky)
TESTED_ELSEWHERE(cholesky_ex)
TESTED_ELSEWHERE(lu)
TESTED_ELSEWHERE(lu_factor)
TESTED_ELSEWHERE(lu_solve)
TESTED_ELSEWHERE(lu_solve_ex)
TESTED_ELSEWHERE(solve)
TESTED_ELSEWHERE(solve_ex)
TESTED_ELSEWHERE(triangular_solve)
TESTED_ELSEWHERE(triangular_solve_ex)
TESTED_ELSEWHERE(inv)
TESTED_ELSEWHERE(inv_ex)
TESTED_ELSEWHERE(det)
TESTED_ELSEWHERE(slogdet)
TESTED_ELSEWHERE(qr)
TESTED_ELSEWHERE(pivoted_qr)
TESTED_ELSEWHERE(svd)
TESTED_ELSEWHERE(svdvals)
TESTED_ELSEWHERE(matrix_rank)
TESTED_ELSEWHERE(pinv)
TESTED_ELSEWHERE(lstsq)
TESTED_ELSEWHERE(eigh)
TESTED_ELSEWHERE(eigvalsh)
TESTED_ELSEWHERE(eig)
TESTED_ELSEWHERE(eigvals)

enum { SQUARE = 1, REGULAR = 2, HOST_STEP = 4, SCALE_FREE = 8 };

static const struct variant {
    const char *op;
    unsigned traits;
    const char *flags[2];
} variants[] = {
    {"cholesky", SQUARE | REGULAR},
    {"cholesky_ex", SQUARE | REGULAR, {"upper"}},
    {"lu"},
    {"lu_factor"},
    {"lu_solve", SQUARE | REGULAR},
    {"solve", SQUARE | REGULAR},
    {"inv", SQUARE | REGULAR},
    {"triangular_solve", SQUARE | REGULAR},
    {"triangular_solve", SQUARE | REGULAR, {"upper"}},
    {"triangular_solve_ex", SQUARE | REGULAR | SCALE_FREE, {"unit_diagonal", "upper"}},
    {"det", SQUARE | REGULAR | SCALE_FREE},
    {"slogdet", SQUARE | REGULAR | SCALE_FREE},
    {"qr", HOST_STEP},
    {"qr", HOST_STEP, {"complete"}},
    {"qr_r", HOST_STEP},
    {"pivoted_qr", HOST_STEP},
    {"svd", HOST_STEP},
    {"svd", HOST_STEP, {"full_matrices"}},
    {"svdvals", HOST_STEP},
    {"lstsq", HOST_STEP},
    {"pinv", HOST_STEP},
    {"eigh", SQUARE | HOST_STEP},
    {"eigh", SQUARE | HOST_STEP, {"upper"}},
    {"eigvalsh", SQUARE | HOST_STEP},
    {"eig", SQUARE | HOST_STEP},
    {"eigvals", SQUARE | HOST_STEP},
};
enum { VARIANT_COUNT = sizeof variants / sizeof *variants };

/* Runs every variant but those with a trait in `skipped`, and returns a hash of the results. */
static uint64_t try_variants(kiln_context *context, factor_trial trial, unsigned skipped) {
    uint64_t hash = 0;
    if (trial.rows != trial.columns) skipped |= SQUARE;
    if (trial.kind >= MATRIX_DEFICIENT) skipped |= REGULAR;
    if (trial.kind != MATRIX_RANDOM) skipped |= SCALE_FREE;
    for (const struct variant *each = variants; each < variants + VARIANT_COUNT; each++) {
        if (each->traits & skipped) continue;
        /* Its unit triangle would not scale with the other. */
        if (trial.kind == MATRIX_HUGE && !strcmp(each->op, "lu_solve")) continue;
        trial.op = each->op;
        memcpy(trial.flags, each->flags, sizeof trial.flags);
        hash = hash * 31 + factor_try(context, trial);
    }
    return hash;
}

static kiln_context *open_blocked(backend which) {
    kiln_options options = backend_options(which);
    options.test.implementation = "blocked";
    return open_with(&options);
}

/* Each type costs OpenCL several builds, so everyday runs share two among its backends. */
static bool runs_type(backend which, kiln_dtype dtype) {
    return !is_opencl(which) || run_is_thorough() ||
           dtype == (which == OPENCL_SHARED ? KILN_F64 : KILN_C64);
}

static unsigned skipped_on(backend which) { return is_opencl(which) ? HOST_STEP : 0; }

TEST_EACH(factor, shapes_and_layouts, BACKEND_COUNT) {
    static const int64_t shapes[][4] = {{2, 1, 1, 1},    {3, 2, 2, 3},   {2, 5, 3, 1},
                                        {1, 1, 19, 2},   {1, 19, 1, 2},  {3, 17, 17, 1},
                                        {2, 33, 33, 5},  {1, 70, 21, 3}, {2, 23, 27, 2},
                                        {1, 18, 75, 40}, {1, 64, 64, 9}};
    kiln_context *context = open_blocked(_i);
    for (int type = 0; type < 4; type++) {
        for (int i = 0;
             i < (int)(sizeof shapes / sizeof *shapes) && runs_type(_i, factor_types[type]); i++) {
            const int64_t *size = shapes[i];
            /* On OpenCL, small strided matrices cost a build for each copy. */
            form how = is_opencl(_i) && i < 5
                           ? FORM_PACKED
                           : (form)((i + type) % (is_opencl(_i) ? FORM_STEPPED : FORM_COUNT));
            try_variants(context,
                         (factor_trial){NULL, factor_types[type], size[0], size[1], size[2],
                                        size[3], .form = how},
                         skipped_on(_i));
        }
    }
    close_backend(context, _i);
}

/* It has its own kernel, for rows and for columns, and longer ones are halved down to that. */
TEST_EACH(factor, one_right_hand_side, CPU_BACKEND_COUNT) {
    static const char *const flags[][2] = {{NULL}, {"upper"}, {"unit_diagonal"}};
    kiln_context *context = open_blocked(_i);
    for (int i = 0; i < 4 * 2 * 3; i++) {
        const int64_t side = i % 5 ? 21 + i : 263;
        factor_trial trial = {"triangular_solve",
                              factor_types[i % 4],
                              1,
                              side,
                              side,
                              1,
                              .form = i / 4 % 2 ? FORM_TRANSPOSED : FORM_INSET};
        memcpy(trial.flags, flags[i / 8], sizeof trial.flags);
        factor_try(context, trial);
    }
    close_backend(context, _i);
}

TEST_EACH(factor, hard_matrices, BACKEND_COUNT) {
    kiln_context *context = open_blocked(_i);
    for (int type = 0; type < 4; type++) {
        for (matrix_kind kind = MATRIX_HUGE;
             kind < MATRIX_KIND_COUNT && runs_type(_i, factor_types[type]); kind++) {
            try_variants(context,
                         (factor_trial){NULL, factor_types[type], 1, 37, 37, 2, .kind = kind},
                         skipped_on(_i));
            try_variants(context,
                         (factor_trial){NULL, factor_types[type], 1, type % 2 ? 19 : 45, 29, 2,
                                        .kind = kind},
                         skipped_on(_i));
        }
    }
    close_backend(context, _i);
}

/* Large enough for several threads, panels, strips and hands. */
static uint64_t try_large(kiln_context *context, kiln_dtype dtype, unsigned skipped) {
    int64_t side = dtype == KILN_F32 ? 515 : dtype == KILN_C128 ? 257 : 365;
    return try_variants(context, (factor_trial){NULL, dtype, 1, side, side, 300}, skipped) +
           try_variants(context, (factor_trial){NULL, dtype, 1, side / 2, 2 * side + 9, 3},
                        skipped);
}

TEST(factor, threads_do_not_change_large_results) {
    kiln_context *alone =
        open_with(&(kiln_options){.on = "cpu", .threads = 1, .test.poison = true});
    kiln_context *team = open_with(&(kiln_options){.on = "cpu", .threads = 3, .test.poison = true});
    for (int type = run_is_thorough() ? 0 : 3; type < 4; type++) {
        ck_assert_uint_eq(try_large(alone, factor_types[type], 0),
                          try_large(team, factor_types[type], 0));
        factor_trial batch = {NULL, factor_types[type], 7, 30, 30, 2};
        ck_assert_uint_eq(try_variants(alone, batch, 0), try_variants(team, batch, 0));
    }
    kiln_close(alone);
    kiln_close(team);
}

TEST_EACH(factor, eig_beyond_kiln_s_own_iteration, 2) {
    kiln_context *context = open_backend(CPU_AVX2);
    factor_try(context, (factor_trial){"eig", _i ? KILN_C64 : KILN_F64, 1, 289, 289});
    close_backend(context, CPU_AVX2);
}

TEST_EACH(factor, large_on_opencl, 2) {
    backend which = OPENCL_SHARED + _i;
    kiln_context *context = open_blocked(which);
    for (int type = 0; type < 4; type++)
        if (runs_type(which, factor_types[type]))
            try_variants(context, (factor_trial){NULL, factor_types[type], 1, 150, 150, 70},
                         HOST_STEP);
    close_backend(context, which);
}

TEST(factor, gpu_table_blocks) {
    kiln_context *context = open_blocked(OPENCL_DISCRETE);
    try_variants(context, (factor_trial){NULL, KILN_C64, 2, 41, 41, 3}, HOST_STEP);
    if (run_is_thorough())
        try_variants(context, (factor_trial){NULL, KILN_F32, 1, 70, 70, 33}, HOST_STEP);
    close_backend(context, OPENCL_DISCRETE);
}

/* Each limit is another build, so everyday runs have only the harshest. */
TEST(factor, small_groups_on_opencl) {
    for (int limit = 1; limit <= (run_is_thorough() ? 32 : 1); limit *= 32) {
        kiln_options options = backend_options(OPENCL_DISCRETE);
        options.test.max_group_size = limit;
        kiln_context *context = open_with(&options);
        factor_try(context, (factor_trial){"cholesky", KILN_F32, 2, 21, 21});
        factor_try(context, (factor_trial){"solve", KILN_F32, 2, 21, 21, 3});
        close_backend(context, OPENCL_DISCRETE);
    }
}

typedef struct caller {
    kiln_context *context;
    uint64_t hash;
} caller;

static void *call_repeatedly(void *argument) {
    caller *self = argument;
    self->hash = try_variants(self->context, (factor_trial){NULL, KILN_F64, 4, 56, 56, 3}, 0);
    return NULL;
}

TEST(factor, several_application_threads) {
    enum { THREADS = 4 };
    kiln_context *contexts[] = {open_backend(CPU_AVX2), open_backend(CPU_AVX2)};
    caller alone = {contexts[0]}, callers[THREADS];
    pthread_t threads[THREADS];
    call_repeatedly(&alone);
    for (int i = 0; i < THREADS; i++) {
        callers[i] = (caller){contexts[i % 2]};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, call_repeatedly, &callers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_uint_eq(callers[i].hash, alone.hash);
    }
    for (int i = 0; i < 2; i++) close_backend(contexts[i], CPU_AVX2);
}

TEST(factor, bench_rows_are_checked) {
    static const char *const names[] = {"batched_cholesky_f64_8x32x32",
                                        "batched_eigh_c128_8x32x32",
                                        "batched_eigvalsh_f64_8x32x32",
                                        "batched_lu_f64_8x32x32",
                                        "batched_qr_f64_1x64x24",
                                        "batched_solve_f64_8x32x32_rhs1",
                                        "batched_svd_f64_1x64x24",
                                        "batched_svdvals_f64_1x64x24",
                                        "householder_qr_f64_256x128",
                                        "rank_revealing_qr_deficient_f64_256x128",
                                        "eig_c128_112x112",
                                        "eigvals_f64_192x192"};
    static const char *const slow[] = {"det_f64_1024x1024", "inv_f64_768x768",
                                       "triangular_solve_f64_4096x4096_rhs64",
                                       "lstsq_f64_768x384_rhs16", "pinv_deficient_f64_512x256"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) assert_row_is_checked(names[i]);
    for (size_t i = 0; i < sizeof slow / sizeof *slow && run_is_thorough(); i++)
        assert_row_is_checked(slow[i]);
}
