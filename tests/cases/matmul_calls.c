/* Matrix products beyond the case table: edges of memory, errors, threads and fork(). */
#include "tests/cases/matmul_fixture.h"

#include <cblas.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const cpu_methods[] = {"dots", "direct", "packed", "openblas"};
enum { METHOD_COUNT = sizeof cpu_methods / sizeof *cpu_methods, CALLERS = 4 };

TEST_EACH(matmul, every_tile_edge_stays_inside_the_operands, CPU_BACKEND_COUNT *METHOD_COUNT) {
    backend which = _i / METHOD_COUNT;
    kiln_context *context = open_forcing(which, cpu_methods[_i % METHOD_COUNT]);
    for (int64_t rows = 1; rows <= 13; rows++)
        for (int64_t columns = 1; columns <= 70; columns++) {
            int64_t turn = rows + columns;
            check_exact_product(context, (exact_product){turn / 4 % 2 ? KILN_F64 : KILN_F32, rows,
                                                         columns, 1 + (rows * 5 + columns * 3) % 37,
                                                         turn % ORIENTATION_COUNT});
        }
    close_backend(context, which);
}

TEST_EACH(matmul, every_small_square_stays_inside_the_operands, CPU_BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    for (int64_t side = 2; side <= 16; side++)
        for (int choice = 0; choice < 4 * ORIENTATION_COUNT; choice++)
            check_exact_product(context,
                                (exact_product){choice % 2 ? KILN_F64 : KILN_F32, side,
                                                choice / 2 % 2 ? 1 : side, side, choice / 4});
    close_backend(context, _i);
}

TEST_EACH(matmul, each_orientation_overwrites_nan, BACKEND_COUNT) {
    static const int64_t shapes[][3] = {{2, 2, 2},     {33, 33, 33},  {301, 1, 300},
                                        {1, 301, 300}, {5, 300, 700}, {151, 139, 530}};
    kiln_context *context = open_backend(_i);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        for (int orientation = 0; orientation < ORIENTATION_COUNT; orientation++)
            check_exact_product(context, (exact_product){KILN_F32, shapes[i][0], shapes[i][1],
                                                         shapes[i][2], orientation});
    close_backend(context, _i);
}

static kiln_status multiply_zeros(kiln_context *context, kiln_dtype dtype, int left_rank,
                                  const int64_t *left, int right_rank, const int64_t *right) {
    static const double zero[2];
    kiln_scope *scope = kiln_begin(context);
    kiln_array one = kiln_from(scope, zero, dtype, 0, NULL);
    kiln_matmul(scope, kiln_broadcast_to(scope, one, left_rank, left),
                kiln_broadcast_to(scope, one, right_rank, right));
    return kiln_end(scope);
}

TEST(matmul, bad_operands_are_named) {
    kiln_context *context = open_backend(CPU_BASELINE);
    ASSERT_FAILS(multiply_zeros(context, KILN_F32, KILN_SHAPE(2, 3), KILN_SHAPE(4, 2)),
                 KILN_ERROR_SHAPE, "[2, 3] and [4, 2]");
    ASSERT_FAILS(multiply_zeros(context, KILN_F32, KILN_SHAPE(2, 1, 1), KILN_SHAPE(3, 1, 1)),
                 KILN_ERROR_SHAPE, "[2, 1, 1] and [3, 1, 1]");
    ASSERT_FAILS(multiply_zeros(context, KILN_F32, 0, NULL, KILN_SHAPE(1)), KILN_ERROR_SHAPE,
                 "cannot multiply");
    ASSERT_FAILS(multiply_zeros(context, KILN_I128, KILN_SHAPE(2), KILN_SHAPE(2)), KILN_ERROR_TYPE,
                 "i128");
    ASSERT_FAILS(multiply_zeros(context, KILN_F32, KILN_SHAPE(INT64_C(1) << 31),
                                KILN_SHAPE(INT64_C(1) << 31)),
                 KILN_ERROR_SIZE, "2^31");
    close_backend(context, CPU_BASELINE);
}

/* A hash of the bits of a product whose sums round. */
static uint64_t rounded_product(kiln_context *context, const int64_t *shape) {
    tensor left = tensor_create(KILN_F32, KILN_SHAPE(shape[0], shape[2]));
    tensor right = tensor_create(KILN_F32, KILN_SHAPE(shape[2], shape[1]));
    generator source = {7};
    fill_plain(&left, &source);
    fill_plain(&right, &source);
    kiln_scope *scope = kiln_begin(context);
    tensor result =
        tensor_read(scope, kiln_matmul(scope, kiln_from(scope, left.data, KILN_F32, 2, left.shape),
                                       kiln_from(scope, right.data, KILN_F32, 2, right.shape)));
    ASSERT_OK(kiln_end(scope));
    uint64_t hash = 0;
    for (size_t i = 0; i < tensor_bytes(&result); i++)
        hash = hash * 1000003 + ((const uint8_t *)result.data)[i];
    tensor_free(&left);
    tensor_free(&right);
    tensor_free(&result);
    return hash;
}

TEST_EACH(matmul, bits_do_not_depend_on_the_thread_count, METHOD_COUNT) {
    static const int64_t shapes[][3] = {
        {530, 150, 601}, {20, 30, 9000}, {1001, 1, 700}, {1, 1001, 700}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        uint64_t first = 0;
        for (int threads = 1; threads <= 7; threads += 3) {
            kiln_context *context = open_with(&(kiln_options){
                .on = "cpu", .threads = threads, .test.implementation = cpu_methods[_i]});
            uint64_t hash = rounded_product(context, shapes[i]);
            if (threads == 1) first = hash;
            ck_assert_uint_eq(hash, first);
            kiln_close(context);
        }
    }
}

static const int64_t shared_shape[] = {530, 90, 100};

typedef struct callers {
    kiln_context *context;
    uint64_t expected;
    atomic_bool keep_going;
    pthread_t threads[CALLERS];
} callers;

static void *call_repeatedly(void *argument) {
    callers *self = argument;
    for (int round = 0; round < 8 || self->keep_going; round++)
        ck_assert_uint_eq(rounded_product(self->context, shared_shape), self->expected);
    return NULL;
}

static void callers_start(callers *self, kiln_context *context) {
    self->context = context;
    self->expected = rounded_product(context, shared_shape);
    self->keep_going = true;
    for (int i = 0; i < CALLERS; i++)
        ck_assert_int_eq(pthread_create(&self->threads[i], NULL, call_repeatedly, self), 0);
}

static void callers_finish(callers *self) {
    self->keep_going = false;
    for (int i = 0; i < CALLERS; i++) pthread_join(self->threads[i], NULL);
}

TEST_EACH(matmul, application_threads_get_the_same_bits, 3) {
    backend which = _i == 2 ? OPENCL_SHARED : CPU_AVX512;
    callers others;
    callers_start(&others, open_forcing(which, _i == 1 ? "openblas" : NULL));
    callers_finish(&others);
    close_backend(others.context, which);
}

/* Check's own assertions take a lock that another thread may hold, so the child makes none. */
static bool squares_ones(kiln_context *context) {
    enum { SIDE = 600 };
    static float result[SIDE * SIDE];
    kiln_scope *scope = kiln_begin(context);
    kiln_array ones = kiln_broadcast_to(scope, kiln_scalar(scope, 1), KILN_SHAPE(SIDE, SIDE));
    kiln_read(scope, kiln_matmul(scope, ones, ones), result, sizeof result);
    return kiln_end(scope) == KILN_OK && result[0] == SIDE && result[SIDE * SIDE - 1] == SIDE;
}

TEST_EACH(matmul, a_child_forked_during_products_can_multiply, 2) {
    callers others;
    callers_start(&others, open_forcing(CPU_AVX512, _i ? "openblas" : NULL));
    for (int round = 0; round < 8; round++) {
        ck_assert(squares_ones(others.context));
        pid_t child = fork();
        if (child == 0) {
            signal(SIGALRM, SIG_DFL);
            alarm(60);
            _exit(!squares_ones(others.context));
        }
        int status = -1;
        ck_assert_int_eq(waitpid(child, &status, 0), child);
        ck_assert_int_eq(status, 0);
    }
    callers_finish(&others);
    close_backend(others.context, CPU_AVX512);
}

TEST(matmul, thread_settings_are_left_as_they_were) {
    openblas_set_num_threads(3);
    omp_set_num_threads(5);
    int blas_threads = openblas_get_num_threads();
    kiln_context *context = open_forcing(CPU_AVX512, "openblas");
    ck_assert_str_eq(check_exact_product(context, (exact_product){KILN_F64, 600, 100, 100, 0}),
                     "openblas");
    ck_assert_int_eq(openblas_get_num_threads(), blas_threads);
    ck_assert_int_eq(omp_get_max_threads(), 5);
    close_backend(context, CPU_AVX512);
}
