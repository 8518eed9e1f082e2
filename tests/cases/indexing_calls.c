/* Indexing and searching: faults, errors, index types, costs and the command. */
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include "tests/support/scratch.h"

#include <math.h>
#include <sys/mman.h>

#define F32(...) vector_of(s, KILN_F32, VALUES(__VA_ARGS__))
#define I64(...) vector_of(s, KILN_I64, VALUES(__VA_ARGS__))
#define MATRIX(vector, columns) kiln_reshape(s, vector, KILN_SHAPE(-1, columns))
#define ASSERT_I64(array, ...) assert_values(s, array, KILN_I64, VALUES(__VA_ARGS__))
#define ASSERT_F32(array, ...) assert_values(s, array, KILN_F32, VALUES(__VA_ARGS__))

/* The expression sees a fresh scope `s`, with `x` = [1, 2, 3, 4]. */
#define ASSERT_REFUSED(expression, status, text)                                       \
    ASSERT_SCOPE_FAILS(context, status, text, kiln_array x = F32(1, 2, 3, 4); (void)x; \
                       kiln_eval(s, 1, (kiln_array[]){expression}))
#define ASSERT_FAULT(expression, text) ASSERT_REFUSED(expression, KILN_ERROR_VALUE, text)

/* One of each kind is enough where the instruction set and the buffers make no difference. */
#define ON_BOTH(name) TEST_EACH(indexing, name, 2)
#define EITHER_BACKEND (_i ? OPENCL_DISCRETE : CPU_AVX2)

ON_BOTH(bad_data_is_a_fault_at_its_first_position) {
    kiln_context *context = open_backend(EITHER_BACKEND);
    ASSERT_FAULT(kiln_take(s, x, I64(3, -4, 4, 9), 0), "index is out of range at position 2");
    ASSERT_FAULT(kiln_take(s, MATRIX(x, 1), I64(0, -5), 0), "position 1");
    ASSERT_FAULT(kiln_take(s, x, I64(INT64_MIN, INT64_MAX), 0), "position 0");
    ASSERT_FAULT(kiln_take_along_axis(s, MATRIX(x, 2), MATRIX(I64(0, 1, 1, 2), 2), 1),
                 "position 3");
    ASSERT_FAULT(kiln_scatter(s, x, I64(0, 1LL << 40, 4), F32(7), 0), "position 1");
    ASSERT_FAULT(kiln_scatter(s, MATRIX(x, 2), I64(0, 2), F32(7), 0), "position 1");
    ASSERT_FAULT(kiln_scatter_add(s, x, I64(-9), F32(7), 0), "position 0");
    ASSERT_FAULT(kiln_gather_nd(s, MATRIX(x, 2), MATRIX(I64(1, 1, 0, 2), 2)), "position 3");
    ASSERT_FAULT(kiln_dynamic_slice(s, x, I64(3), KILN_SHAPE(2)), "coordinate is out of range");
    ASSERT_FAULT(kiln_dynamic_update_slice(s, x, F32(7, 8), I64(-1)), "position 0");
    ASSERT_FAULT(kiln_take(s, kiln_slice(s, x, 0, 0, 0, 1), I64(0), 0), "every index");
    ASSERT_FAULT(kiln_repeat_each(s, x, I64(1, 2, -1, -1), 0), "negative at position 2");
    ASSERT_FAULT(kiln_digitize(s, x, F32(1, 3, 2, 4), false), "out of order at position 2");
    ASSERT_FAULT(kiln_histogram_edges(s, x, F32(2, 1), KILN_NO_ARRAY), "position 1");
    ASSERT_FAULT(kiln_histogram_edges(s, x, F32(NAN, 1), KILN_NO_ARRAY), "position 0");
    ASSERT_FAULT(kiln_bincount(s, I64(1, -1), KILN_NO_ARRAY, 0), "negative at position 1");
    ASSERT_REFUSED(kiln_repeat_each(s, x, I64(INT64_MAX, INT64_MAX, 1, 1), 0), KILN_ERROR_SIZE,
                   "add up");
    close_backend(context, EITHER_BACKEND);
}

TEST(indexing, workers_agree_on_the_first_fault) {
    enum { COUNT = 400000 };
    static int32_t indices[COUNT];
    indices[123456] = COUNT;
    indices[390000] = -COUNT - 1;
    kiln_context *context = open_backend(CPU_AVX2);
#define LONG_OPERANDS \
    filled(s, KILN_F32, COUNT, 1), kiln_from(s, indices, KILN_I32, KILN_SHAPE(COUNT))
    ASSERT_FAULT(kiln_take(s, LONG_OPERANDS, 0), "position 123456");
    ASSERT_FAULT(kiln_scatter(s, LONG_OPERANDS, F32(2), 0), "position 123456");
    ASSERT_FAULT(kiln_take(s, x, vector_of(s, KILN_U64, VALUES(0, UINT64_MAX)), 0), "position 1");
    ASSERT_FAULT(kiln_take(s, x, vector_of(s, KILN_U32, VALUES(UINT32_MAX)), 0), "position 0");
    close_backend(context, CPU_AVX2);
}

static kiln_array histogram_of(kiln_scope *s, kiln_array x, int64_t bins, double low, double high) {
    kiln_array counts;
    kiln_histogram(s, x, KILN_NO_ARRAY, bins, low, high, &counts, NULL);
    return counts;
}

TEST(indexing, bad_calls_are_errors) {
    kiln_context *context = open_backend(CPU_AVX2);
#define BAD(expression, kind, text) ASSERT_REFUSED(expression, KILN_ERROR_##kind, text)
#define MASK(...) vector_of(s, KILN_BOOL, VALUES(__VA_ARGS__))
    BAD(kiln_take(s, x, x, 0), TYPE, "take: indices must be integers, not f32");
    BAD(kiln_take(s, x, I64(0), 1), SHAPE, "axis");
    BAD(kiln_take(s, MATRIX(x, 2), kiln_reshape(s, I64(0), KILN_SHAPE(1, 1, 1, 1, 1, 1, 1, 1)), 0),
        SHAPE, "rank 9");
    BAD(kiln_take_along_axis(s, MATRIX(x, 2), I64(0), 0), SHAPE, "do not fit");
    BAD(kiln_put_along_axis(s, MATRIX(x, 4), MATRIX(I64(0, 1), 1), F32(1), -1), SHAPE, "wider");
    BAD(kiln_scatter(s, x, I64(0, 1), x, 0), SHAPE, "do not broadcast");
    BAD(kiln_scatter(s, kiln_cast(s, x, KILN_U8), I64(0), kiln_integer(s, 256), 0), TYPE, "256");
    BAD(kiln_scatter_add(s, MASK(1), I64(0), MASK(1), 0), TYPE, "bool");
    BAD(kiln_gather_nd(s, x, I64(0, 0)), SHAPE, "do not index");
    BAD(kiln_dynamic_slice(s, x, I64(0), KILN_SHAPE(5)), SHAPE, "no window");
    BAD(kiln_dynamic_slice(s, x, I64(0), 1, NULL), ARGUMENT, "NULL");
    BAD(kiln_dynamic_update_slice(s, x, x, I64(0, 0)), SHAPE, "starts");
    BAD(kiln_masked_select(s, x, x), TYPE, "bool");
    BAD(kiln_masked_select(s, x, MASK(1, 0)), SHAPE, "mask");
    BAD(kiln_masked_assign(s, x, MASK(1, 0, 1, 1), F32(1, 2)), SHAPE, "[3]");
    BAD(kiln_compress(s, MASK(1, 1, 1, 1, 1), x, 0), SHAPE, "condition");
    BAD(kiln_repeat_each(s, x, I64(1, 2), 0), SHAPE, "counts");
    BAD(kiln_argmax(s, kiln_slice(s, x, 0, 0, 0, 1), 0), SHAPE, "empty axis");
    BAD(kiln_argmin(s, kiln_cast(s, x, KILN_C64), 0), TYPE, "c64");
    BAD(kiln_isin(s, x, kiln_cast(s, x, KILN_C64)), TYPE, "isin");
    BAD(kiln_searchsorted(s, MATRIX(x, 2), x, KILN_SEARCH_LEFT), SHAPE, "vector");
    BAD(kiln_searchsorted(s, x, x, 2), ARGUMENT, "side");
    BAD(histogram_of(s, x, 0, 0, 1), ARGUMENT, "0 bins");
    BAD(histogram_of(s, x, 2, 1, 0), ARGUMENT, "range");
    BAD(histogram_of(s, F32(1, NAN), 2, NAN, NAN), ARGUMENT, "finite");
    BAD(histogram_of(s, x, 100, 1, 1.000001), ARGUMENT, "cannot divide");
    BAD(kiln_histogram_edges(s, x, x, F32(1)), SHAPE, "weights");
    BAD(kiln_bincount(s, x, KILN_NO_ARRAY, 0), TYPE, "integers");
    BAD(kiln_bincount(s, I64(1), KILN_NO_ARRAY, -1), ARGUMENT, "length");
    BAD(kiln_bincount(s, I64(INT64_MAX), KILN_NO_ARRAY, 0), SIZE, "limit");
    close_backend(context, CPU_AVX2);
}

ON_BOTH(known_answers) {
    kiln_context *context = open_backend(EITHER_BACKEND);
    kiln_scope *s = kiln_begin(context);
    ASSERT_I64(kiln_argmin(s, F32(NAN, 4, -1), 0), 0);
    ASSERT_I64(kiln_nanargmin(s, F32(NAN, 4, -1), 0), 2);
    ASSERT_I64(kiln_nanargmax(s, MATRIX(F32(NAN, NAN, NAN, -INFINITY), 2), 1), -1, 1);
    ASSERT_I64(kiln_argmax(s, F32(-0.0L, 0), 0), 0);
    ASSERT_F32(kiln_scatter_add(s, F32(0, 0, 0, 0), I64(1, 1, 3), F32(1), 0), 0, 2, 0, 1);
    ASSERT_I64(histogram_of(s, F32(0, 1, 1, 2, 3, 4, NAN, -1), 3, 0, 3), 1, 2, 2);
    kiln_array x = F32(1, 2, 3), changed = kiln_scatter(s, x, I64(0, 2, 0), F32(7, 8, 9), 0);
    ASSERT_F32(changed, 9, 2, 8);
    ASSERT_F32(x, 1, 2, 3);
    ASSERT_OK(kiln_end(s));
    close_backend(context, EITHER_BACKEND);
}

TEST(indexing, operands_of_other_types) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = F32(1, 2, 3);
    for (kiln_dtype dtype = KILN_I8; dtype <= KILN_U64; dtype++) {
        kiln_array indices = vector_of(s, dtype, VALUES(type_in(dtype, SIGNED_TYPES) ? -1 : 2, 0));
        ASSERT_F32(kiln_take(s, x, indices, 0), 3, 1);
        ASSERT_F32(kiln_scatter(s, x, indices, I64(5, 6), 0), 6, 2, 5);
    }
    ASSERT_F32(kiln_take(s, x, kiln_integer(s, -2), 0), 2);
    kiln_array tenths = vector_of(s, KILN_F64, VALUES(0.1, 0.2));
    assert_values(s, kiln_scatter(s, tenths, I64(0), kiln_scalar(s, 0.3), 0), KILN_F64,
                  VALUES(0.3, 0.2));
    ASSERT_I64(kiln_searchsorted(s, tenths, kiln_scalar(s, 0.1), KILN_SEARCH_LEFT), 0);
    ASSERT_I64(kiln_searchsorted(s, I64(1, 2, 3), F32(1.5, 3), KILN_SEARCH_LEFT), 1, 2);
    /* In f64, the middle edge is just above 1. */
    ASSERT_I64(histogram_of(s, vector_of(s, KILN_U8, VALUES(1, 2)), 2, 0, 2 + 1e-12), 1, 1);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(indexing, plain_numbers_are_looked_up_as_they_are_compared) {
    const int64_t large = INT64_C(1) << 60; /* f64 cannot tell it from its neighbours */
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array keys = vector_of(s, KILN_U64, VALUES(large, large + 1, large + 2));
    ASSERT_I64(kiln_searchsorted(s, keys, kiln_integer(s, large + 2), KILN_SEARCH_LEFT), 2);
    ASSERT_I64(kiln_searchsorted(s, keys, kiln_integer(s, -1), KILN_SEARCH_RIGHT), 0);
    assert_values(s, kiln_isin(s, keys, kiln_integer(s, large + 1)), KILN_BOOL, VALUES(0, 1, 0));
    kiln_array bytes = vector_of(s, KILN_U8, VALUES(44, 50));
    ASSERT_I64(kiln_searchsorted(s, bytes, kiln_integer(s, 300), KILN_SEARCH_LEFT), 2);
    kiln_array halves = kiln_cast(s, F32(0.1, 0.2), KILN_F16);
    ASSERT_I64(kiln_searchsorted(s, halves, kiln_scalar(s, 0.1), KILN_SEARCH_LEFT), 0);
    assert_values(s, kiln_isin(s, halves, kiln_scalar(s, 0.1)), KILN_BOOL, VALUES(1, 0));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

/* A copy of x would be a task of its own. */
ON_BOTH(update_loops_work_in_place) {
    enum { COUNT = 1 << 20, ROUNDS = 100 };
    kiln_context *context = open_backend(EITHER_BACKEND);
    kiln_scope *outer = kiln_begin(context);
    kiln_array x = kiln_scatter(outer, filled(outer, KILN_F32, COUNT, 0),
                                filled(outer, KILN_I64, 1, 0), filled(outer, KILN_F32, 1, 0), 0);
    ASSERT_OK(kiln_eval(outer, 1, &x));
    kiln_counters before = counters_of(context);
    for (int round = 0; round < ROUNDS; round++) {
        kiln_scope *s = kiln_nest(outer);
        kiln_replace(s, &x, kiln_scatter(s, x, I64(round, -1), F32(round), 0));
        kiln_replace(s, &x, kiln_scatter_add(s, x, I64(-2), F32(1), 0));
        kiln_replace(s, &x, kiln_dynamic_update_slice(s, x, F32(round), I64(-3)));
        if (round > ROUNDS / 2) kiln_eval(s, 1, &x);
        ASSERT_OK(kiln_end(s));
    }
    kiln_counters after = counters_of(context);
    ck_assert_uint_eq(after.cpu_tasks + after.opencl_tasks - before.cpu_tasks - before.opencl_tasks,
                      4 * ROUNDS);
    kiln_scope *s = outer;
    ASSERT_F32(kiln_take(s, x, I64(57, -3, -2, -1), 0), 57, ROUNDS - 1, ROUNDS, ROUNDS - 1);
    ASSERT_OK(kiln_end(s));
    close_backend(context, EITHER_BACKEND);
}

static tensor scattered_sums(backend which, bool histogram) {
    enum { TARGETS = 150000 };
    int64_t count = is_opencl(which) ? 2500 : 200000;
    tensor values = tensor_create(KILN_F32, KILN_SHAPE(count)),
           indices = tensor_create(KILN_I64, KILN_SHAPE(count));
    generator source = {1};
    for (int64_t i = 0; i < count; i++) {
        tensor_set(&values, i, ldexp(random_unit(&source) - 0.5, (int)random_below(&source, 20)));
        tensor_set(&indices, i, random_below(&source, 40) * (histogram ? 1 : TARGETS / 40));
    }
    kiln_context *context = open_backend(which);
    kiln_scope *s = kiln_begin(context);
    kiln_array terms = kiln_from(s, values.data, KILN_F32, 1, values.shape);
    kiln_array at = kiln_from(s, indices.data, KILN_I64, 1, indices.shape);
    tensor sums = tensor_read(
        s, histogram ? kiln_bincount(s, at, terms, 0)
                     : kiln_scatter_add(s, filled(s, KILN_F32, TARGETS, 0), at, terms, 0));
    ASSERT_OK(kiln_end(s));
    close_backend(context, which);
    tensor_free(&values);
    tensor_free(&indices);
    return sums;
}

TEST_EACH(indexing, float_sums_repeat_bit_for_bit, 4) {
    tensor first = scattered_sums(_i / 2 ? OPENCL_DISCRETE : CPU_BASELINE, _i % 2);
    tensor second = scattered_sums(_i / 2 ? OPENCL_DISCRETE : CPU_AVX2, _i % 2);
    ck_assert(!memcmp(first.data, second.data, tensor_bytes(&first)));
    tensor_free(&first);
    tensor_free(&second);
}

/* Untouched pages are all one page of zeros, so this takes next to no memory on the CPU. */
TEST(indexing, positions_past_two_billion) {
    const int64_t count = (INT64_C(1) << 31) + 5;
    bool *flags = mmap(NULL, count, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert(flags != MAP_FAILED);
    madvise(flags, count, MADV_HUGEPAGE);
    flags[count - 1] = true;
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_borrow(s, flags, KILN_BOOL, 1, &count, NULL);
    ASSERT_I64(kiln_argmax(s, x, 0), count - 1);
    ASSERT_I64(kiln_nonzero(s, x), count - 1);
    assert_values(s, kiln_take(s, x, I64(count - 1, -2), 0), KILN_BOOL, VALUES(1, 0));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
    munmap(flags, count);
}

TEST(indexing, runs_as_a_command) {
    static const char file[] =
        "\x93NUMPY\1\0\x3a\0{'descr': '|u1', 'fortran_order': False, 'shape': (3,), }\n\2\0\1";
    enter_scratch_directory();
    write_bytes("a.npy", file, sizeof file - 1);
    ASSERT_SHELL(
        "$KILN run take a.npy a.npy --axis 0 --on cpu -o b.npy && tail -c 3 b.npy | od -An -tu1", 0,
        "1   2   0");
}

TEST(indexing, benchmark_rows_are_checked) {
    static const char *const names[] = {"take_along_axis_f32_1024x64",
                                        "scatter_f64_262144",
                                        "dynamic_update_slice_f64_2097152",
                                        "compress_f64_200003x10",
                                        "masked_assign_f32",
                                        "argmax_rows_f32_300007x10",
                                        "count_nonzero_bool",
                                        "argwhere_sparse_2001x1500",
                                        "digitize_f32_50",
                                        "isin_i32_1000",
                                        "bincount_weighted_f64_1000"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) assert_row_is_checked(names[i]);
}
