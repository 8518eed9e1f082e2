/* Fourier ops beyond the case table: long lines, errors, the plan caches and the libraries. */
#include "tests/cases/fft_reference.h"
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include "tests/support/scratch.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PLAIN KILN_DEFAULT_LENGTH, -1, KILN_NORM_BACKWARD

static kiln_array noise(kiln_scope *s, kiln_dtype dtype, int rank, const int64_t *shape) {
    tensor values = tensor_create(dtype, rank, shape);
    fill_plain(&values, &(generator){1});
    kiln_array result = kiln_from(s, values.data, dtype, rank, shape);
    tensor_free(&values);
    return result;
}

/* Sums a few terms directly, and takes them all back to the input. */
static void check_line(kiln_context *context, kiln_dtype dtype, int64_t n) {
    kiln_scope *s = kiln_begin(context);
    const bool real = type_in(dtype, FLOAT_TYPES);
    kiln_array x = noise(s, dtype, KILN_SHAPE(n)),
               terms = (real ? kiln_rfft : kiln_fft)(s, x, PLAIN);
    tensor found = tensor_read(s, terms);
    tensor back = tensor_read(s, (real ? kiln_irfft : kiln_ifft)(s, terms, n, 0, 0));
    tensor given = tensor_read(s, x);
    const long double tolerance = 20 * type_ulp(dtype, 1);
    for (int64_t k = found.count - 1; k > 0; k /= 37) {
        number sum = 0, step = cexpl(-2 * M_PIl * I * k / n), root = 1;
        for (int64_t j = 0; j < n; j++, root *= step) {
            if (j % 256 == 0) root = cexpl(-2 * M_PIl * I * (j * k % n) / n);
            sum += tensor_get(&given, j) * root;
        }
        ck_assert_ldouble_le(cabsl(sum - tensor_get(&found, k)), tolerance * sqrtl(n));
    }
    long double worst = 0;
    for (int64_t j = 0; j < n; j++) {
        long double error = cabsl(tensor_get(&back, j) - tensor_get(&given, j));
        if (!(error <= worst)) worst = isnan(error) ? INFINITY : error;
    }
    ck_assert_ldouble_le(worst, tolerance);
    tensor_free(&found);
    tensor_free(&back);
    tensor_free(&given);
    ASSERT_OK(kiln_end(s));
}

TEST_EACH(fft, long_lines, BACKEND_COUNT - 1) {
    kiln_options options = backend_options(_i);
    if (is_opencl(_i) && !run_is_thorough()) options.test.implementation = "stockham";
    kiln_context *context = open_with(&options);
    check_line(context, KILN_F32, is_opencl(_i) && !run_is_thorough() ? 10007 : 100003);
    if (!is_opencl(_i)) {
        check_line(context, KILN_C128, 65537);
        check_line(context, KILN_F64, 2 * 3 * 5 * 7 * 11 * 13 * 4);
        check_line(context, KILN_C64, 1 << 18);
    }
    close_backend(context, _i);
}

TEST_EACH(fft, a_line_that_is_not_finite_spoils_no_other, BACKEND_COUNT - 1) {
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    const float lines[2][4] = {{1, NAN, 0, INFINITY}, {1, 0, 0, 0}};
    float terms[2][6];
    kiln_read(s, kiln_rfft(s, kiln_from(s, lines, KILN_F32, KILN_SHAPE(2, 4)), PLAIN), terms,
              sizeof terms);
    ASSERT_OK(kiln_end(s));
    ck_assert(isnan(terms[0][0]));
    for (int i = 0; i < 6; i++) ck_assert_float_eq(terms[1][i], i % 2 == 0);
    close_backend(context, _i);
}

static tensor compute_on(int threads, int job) {
    kiln_context *context = open_with(&(kiln_options){.on = "cpu", .threads = threads});
    kiln_scope *s = kiln_begin(context);
    kiln_array x = noise(s, KILN_F32, KILN_SHAPE(9, 150, 150));
    kiln_array results[] = {kiln_rfft2(s, x, 0, NULL, 0, NULL, 0),
                            kiln_rfft(s, kiln_reshape(s, x, KILN_SHAPE(5, 40500)), PLAIN),
                            kiln_convolve(s, kiln_reshape(s, x, KILN_SHAPE(450, 450)),
                                          noise(s, KILN_F32, KILN_SHAPE(40, 40)), 0)};
    tensor result = tensor_read(s, results[job]);
    kiln_placement place;
    ASSERT_OK(kiln_explain(s, &place));
    ck_assert_str_eq(place.implementation, job == 2 ? "fft" : "lanes");
    kiln_close(context);
    return result;
}

TEST_EACH(fft, bits_do_not_depend_on_threads, 3) {
    tensor one = compute_on(1, _i), several = compute_on(3, _i);
    ck_assert(!memcmp(one.data, several.data, tensor_bytes(&one)));
    tensor_free(&one);
    tensor_free(&several);
}

/* More lengths than the cache holds, so plans are evicted while other threads use them. */
static void *check_many_lines(void *context) {
    for (int round = 0; round < 2; round++)
        for (int n = 200; n < 300; n++) check_line(context, n % 2 ? KILN_C64 : KILN_F64, n);
    return NULL;
}

TEST(fft, threads_share_the_plans) {
    kiln_context *context = open_backend(CPU_AVX2);
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, check_many_lines, context), 0);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    close_backend(context, CPU_AVX2);
}

#define ASSERT_REFUSED(call, status, text)                                  \
    ASSERT_SCOPE_FAILS(context, KILN_ERROR_##status, text,                  \
                       kiln_array x = noise(s, KILN_C64, KILN_SHAPE(4, 1)); \
                       (void)x, call)

TEST(fft, errors) {
    kiln_context *context = open_backend(CPU_AVX2);
    ASSERT_REFUSED(kiln_fft(s, x, 0, 0, 0), SHAPE, "axis 0 would have 0 points");
    ASSERT_REFUSED(kiln_ifft(s, x, -2, 0, 0), SHAPE, "-2 points");
    ASSERT_REFUSED(kiln_irfft(s, x, PLAIN), SHAPE, "irfft");
    ASSERT_REFUSED(kiln_fft(s, x, INT64_MAX, 0, 0), SIZE, "fft");
    ASSERT_REFUSED(kiln_fft(s, x, 4, 2, 0), SHAPE, "axis 2");
    ASSERT_REFUSED(kiln_fft(s, x, 4, 0, 3), ARGUMENT, "3 is not a norm");
    ASSERT_REFUSED(kiln_rfft(s, x, PLAIN), TYPE, "does not take c64");
    ASSERT_REFUSED(kiln_fft(s, filled(s, KILN_U128, 2, 0), PLAIN), TYPE, "u128");
    ASSERT_REFUSED(kiln_fft2(s, filled(s, KILN_F32, 2, 0), 0, NULL, 0, NULL, 0), SHAPE, "axis -2");
    ASSERT_REFUSED(kiln_fftn(s, x, 0, NULL, KILN_SHAPE(1, -1), 0), SHAPE, "axis 1 is repeated");
    ASSERT_REFUSED(kiln_fft2(s, x, KILN_SHAPE(4), 0, NULL, 0), SHAPE, "1 lengths for 2 axes");
    ASSERT_REFUSED(kiln_fftn(s, x, 2, NULL, 0, NULL, 0), ARGUMENT, "NULL");
    ASSERT_REFUSED(kiln_rfftn(s, kiln_scalar(s, 1), 0, NULL, 0, NULL, 0), SHAPE, "needs an axis");
    ASSERT_REFUSED(kiln_fftshift(s, x, 2), SHAPE, "axis 2");
    ASSERT_REFUSED(kiln_fftfreq(s, 0, 1, KILN_F64), SHAPE, "at least 1");
    ASSERT_REFUSED(kiln_fftfreq(s, 4, 0, KILN_F64), ARGUMENT, "spacing");
    ASSERT_REFUSED(kiln_rfftfreq(s, 4, 1, KILN_I32), TYPE, "i32");
    close_backend(context, CPU_AVX2);
}

#ifdef __SANITIZE_ADDRESS__
/* clFFT deletes its plans through a base class with no virtual destructor. Kiln has no C++. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void) { return "new_delete_type_mismatch=0"; }
#endif

static void count_plans(void *counts, const char *message) {
    ((int *)counts)[0] += strstr(message, "FFT planned") != NULL;
    ((int *)counts)[1] += strstr(message, "FFT could not") != NULL;
}

typedef struct library_case {
    const char *implementation, *op, *arguments;
    kiln_dtype dtype;
    int64_t shape[3];
    int plans; /* that a library must make */
} library_case;

/* Runs the case twice on one input, and returns the programs built. */
static int run_library_case(const library_case *given, backend which, const char *cache) {
    int counts[2] = {0};
    kiln_options options = backend_options(which);
    options.test.implementation = given->implementation;
    options.cache_directory = cache;
    options.log = count_plans;
    options.log_user = counts;
    kiln_context *context = open_with(&options);
    kiln_scope *s = kiln_begin(context);
    tensor input = tensor_create(given->dtype, 3, given->shape);
    fill_plain(&input, &(generator){2});
    expectation expected =
        transform_reference(&(op_case){given->op, .arguments = given->arguments}, &input);
    kiln_array x = kiln_from(s, input.data, input.dtype, 3, input.shape);
    kiln_argument axis = {"axis", strchr(given->arguments, '=') + 1};
    for (int round = 0; round < 2; round++)
        expectation_check(&expected, s, kiln_call(s, given->op, 1, &x, 1, &axis), given->op);
    ASSERT_OK(kiln_end(s));
    ck_assert_int_eq(counts[0], given->plans);
    ck_assert_int_eq(counts[1], 0);
    int built = (int)counters_of(context).programs_built;
    close_backend(context, which);
    expectation_free(&expected);
    tensor_free(&input);
    return built;
}

static const library_case library_cases[] = {
    {NULL, "fft", "axis=2", KILN_C64, {1, 300, 16}, 1},
    {"clfft", "ifft", "axis=2", KILN_C64, {2, 3, 6}, 1},
    {"vkfft", "ifft", "axis=1", KILN_C64, {3, 6, 5}, 1},
    {"clfft", "fft", "axis=2", KILN_C64, {1, 2, 17}, 0},
    /* Thorough runs only. */
    {"vkfft", "fft", "axis=2", KILN_C64, {1, 3, 67}, 1},
    {"vkfft", "ifft", "axis=1", KILN_C128, {2, 37, 3}, 1},
    {"vkfft", "irfft", "axis=2", KILN_C128, {1, 2, 16385}, 1},
    {"vkfft", "ifft", "axis=1", KILN_C64, {2, 8192, 3}, 1},
    {"vkfft", "ifft", "axis=2", KILN_C128, {1, 2, 2 * 1031}, 1},
    {"vkfft", "rfft", "axis=2", KILN_F32, {1, 3, 105}, 1},
    {"clfft", "irfft", "axis=2", KILN_C128, {1, 2, 10001}, 1},
};
enum { EVERYDAY_CASES = 4 };

static atomic_bool watching = true;

static void *watch_locale(void *changes) {
    while (watching) {
        *(int *)changes += strcmp(setlocale(LC_NUMERIC, NULL), "comma") != 0;
        usleep(50);
    }
    return NULL;
}

TEST(fft, libraries_are_right_silent_and_leave_the_locale_alone) {
    enter_scratch_directory();
    ASSERT_SHELL("localedef -i de_DE -f ISO-8859-1 ./comma", 0, "");
    setenv("LOCPATH", ".", 1);
    ck_assert(setlocale(LC_NUMERIC, "comma"));
    setenv("POCL_EXTRA_BUILD_FLAGS", "-w", 1); /* or clFFT is not used there */
    FILE *output = capture_output();
    pthread_t watcher;
    int changes = 0;
    ck_assert_int_eq(pthread_create(&watcher, NULL, watch_locale, &changes), 0);
    ck_assert_int_eq(run_library_case(library_cases, OPENCL_DISCRETE, "cache"), 1);
    ck_assert_int_eq(run_library_case(library_cases, OPENCL_DISCRETE, "cache"), 0);
    const int count = sizeof library_cases / sizeof *library_cases;
    for (int i = 1; i < (run_is_thorough() ? count : EVERYDAY_CASES); i++)
        run_library_case(&library_cases[i], OPENCL_DISCRETE, "");
    watching = false;
    pthread_join(watcher, NULL);
    ck_assert_int_eq(changes, 0);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    assert_nothing_printed(output);
}

TEST(fft, clfft_declines_where_its_builds_would_print) {
    unsetenv("POCL_EXTRA_BUILD_FLAGS");
    kiln_context *context = open_backend(OPENCL_SHARED);
    bool is_pocl = false;
    for (int i = 1; i < kiln_device_count(context); i++) {
        kiln_device_info info;
        ASSERT_OK(kiln_describe_device(context, i, &info));
        is_pocl |= info.in_use && strcasestr(info.driver, "pocl");
    }
    kiln_close(context);
    if (is_pocl)
        run_library_case(&(library_case){"clfft", "fft", "axis=2", KILN_C64, {1, 2, 64}, 0},
                         OPENCL_DISCRETE, "");
    else
        printf("note: the OpenCL device is not PoCL, so this was not tested\n");
}

TEST_EACH(fft, a_packed_view_may_start_anywhere, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_slice(s, vector_of(s, KILN_F32, VALUES(9, 2, 2, 2, 2)), 0, 1, KILN_OPEN, 1);
    assert_values(s, kiln_rfft(s, x, PLAIN), KILN_C64, VALUES(8, 0, 0));
    ASSERT_OK(kiln_end(s));
    close_backend(context, _i);
}

TEST(fft, the_command_runs_them) {
    enter_scratch_directory();
    ASSERT_SHELL(
        "$KILN run fftfreq --n 6 --d 0.5 -o f.npy --on cpu && "
        "$KILN run rfftn f.npy --s 10 --norm ortho -o t.npy --on cpu && head -c 80 t.npy | "
        "tr -d '\\0'",
        0, "(6,)");
}

TEST(fft, bench_rows_are_checked) {
    assert_row_is_checked("FFT_fft2_c64_64x64");
    assert_row_is_checked("FFT_rfft_f32_4096");
}
