/* Rows of the case table, and other tests: sorting. */
#include "tests/cases/sort_reference.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* -0 goes first, so that comparing signs checks that no zero has changed. */
static expectation sort_reference(const op_case *row, const tensor *input) {
    line along;
    find_line(row, input, 0, &along);
    expectation expected = expect_lines(row, input, input->dtype, along.length);
    for (int64_t index = 0; find_line(row, input, index, &along); index++) {
        int64_t *places = order_line(input, along, case_has(row, "descending", "true"), true);
        for (int64_t i = 0; i < along.length; i++)
            expected.values[along.first + i * along.step] =
                tensor_get(input, along.first + places[i] * along.step);
        free(places);
    }
    return expected;
}

#define ROW(types, shape, arguments, only) \
    { "sort", types, shape, arguments, sort_reference, fill_keys, NULL, only, true }
#define FORCED(method, types, shape, arguments, fill, only) \
    { "sort", types, shape, arguments, sort_reference, fill, method, only, true }

/* On OpenCL, the rows of a table share a context, and so one program for each width and method. */
#define PACKED(types, shape, arguments, fill, only) \
    { "sort", types, shape, arguments, sort_reference, fill, NULL, only, false }

static const op_case sorts[] = {
    PACKED(SORTABLE, "300x13", UP, fill_keys, NOT_SHARED),
    PACKED(SORTABLE, "19x301", DOWN, fill_keys, 0),
    PACKED(SORTABLE, "2x6500", UP, fill_keys, 0),
    PACKED(SORTABLE, "13001", DOWN, fill_keys, 0),
    PACKED(WIDE_KEYS | TYPE(U8), "8x9001", UP, fill_patterns, 0),
    PACKED(TYPE(F32), "9001x2", UP, fill_keys, 0),
    PACKED(TYPE(F32), "3x4352", UP, fill_keys, 0),
    PACKED(TYPE(F32), "3x4353", DOWN, fill_keys, 0),
    PACKED(TYPE(I16), "300007", DOWN, NULL, ONLY_OPENCL),
    PACKED(TYPE(I16), "400009", DOWN, NULL, ONLY_CPU),
    PACKED(TYPE(U8), "300007", UP, NULL, 0),
    PACKED(TYPE(I32), "300007", UP, NULL, 0),
    ROW(TYPE(F32), "70x45", UP, 0),
    ROW(TYPE(F32), "3x5000", UP, SHARED),
    ROW(TYPE(F32), "3x50x4", "axis=1", NOT_SHARED),
    ROW(TYPE(I16), "40x3x5", "axis=0 " DOWN, ONLY_CPU),
    ROW(TYPE(U64), "5x6x7", "axis=all", ONLY_CPU),
    ROW(TYPE(F32), "0x5", UP, ONLY_CPU),
    ROW(TYPE(F32), "5x0", UP, ONLY_CPU),
    ROW(TYPE(F32), "5x1", UP, ONLY_CPU),
};

CASE_TABLE(sort, sorts)

static const op_case sort_methods[] = {
    FORCED("staged", SORTABLE, "37x5", DOWN, fill_keys, ONLY_CPU),
    {"sort", KEY_TYPES, "37x5", UP, sort_reference, fill_keys, "words", ONLY_CPU, false},
    FORCED("quicksort", WIDE_KEYS, "3x70", UP, fill_keys, ONLY_CPU),
    FORCED("counting", NARROW, "3x100", UP, fill_keys, ONLY_CPU),
    FORCED("counting", NARROW, "5001", DOWN, fill_keys, ONLY_CPU),
    FORCED("counting", TYPE(U8) | TYPE(U16), "8x3001", UP, fill_patterns, ONLY_CPU),
    FORCED("sample", EACH_WIDTH & ~TYPE(I8), "2x9001", DOWN, fill_keys, ONLY_CPU),
    FORCED("sample", WIDE_KEYS, "8x17001", UP, fill_patterns, ONLY_CPU),
    {"sort", TYPE(F32), "2x9001", DOWN, sort_reference, fill_keys, "radix", DISCRETE, false},
    {"sort", TYPE(U32), "8x9001", UP, sort_reference, fill_patterns, "radix", DISCRETE, false},
    FORCED("lanes", TYPE(U8), "21x77", UP, fill_patterns, SHARED),
};

CASE_TABLE(sort_methods, sort_methods)

/* Every length up to past the widest network, with a count of rows that leaves lanes unused. */
TEST_EACH(sort, every_short_length, CPU_BACKEND_COUNT) {
    enum { LENGTHS = 540, MANY_ROWS_UNTIL = 34 };
    static char shapes[LENGTHS][16];
    static op_case rows[LENGTHS];
    for (int i = 0; i < LENGTHS; i++) {
        snprintf(shapes[i], sizeof shapes[i], "%dx%d", i < MANY_ROWS_UNTIL ? 45 : 1, i + 2);
        rows[i] = (op_case)PACKED(EACH_WIDTH & ~TYPE(I8), shapes[i], UP, NULL, 0);
    }
    kiln_options options = backend_options(_i);
    run_cases(rows, LENGTHS, &options, _i);
}

/* Each worker's scratch is then smaller than some of its share of the row. */
TEST(sort_methods, many_threads) {
    static const op_case rows[] = {
        FORCED("sample", TYPE(F64) | TYPE(U128), "200003", UP, NULL, 0),
        FORCED("counting", TYPE(I8), "2x300007", DOWN, fill_keys, 0),
    };
    kiln_options options = backend_options(CPU_AVX2);
    options.threads = 13;
    run_cases(rows, 2, &options, CPU_AVX2);
}

TEST_EACH(sort_methods, small_groups_without_fp64, 2) {
    static const op_case rows[] = {
        {"sort", TYPE(F64), "3x1201", DOWN, sort_reference, fill_keys, "merge", 0, false},
        {"sort", TYPE(F64), "2x4001", UP, sort_reference, fill_keys, "radix", 0, false},
    };
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.max_group_size = _i ? 32 : 1;
    options.test.no_fp64 = true;
    run_cases(rows, 2, &options, OPENCL_DISCRETE);
}

/* [3, NaN, 1, -inf, -NaN, 2], repeated. */
TEST_EACH(sort, nan_leaves_the_rest_in_order, BACKEND_COUNT) {
    static const float values[] = {3, NAN, 1, -INFINITY, -NAN, 2};
    static const int64_t lengths[] = {6, 257, 100003};
    static const int ascending[] = {3, 2, 5, 0, 1};
    kiln_context *context = open_backend(_i);
    for (int trial = 0; trial < 3; trial++) {
        int64_t length = lengths[trial], at = 0;
        tensor input = tensor_create(KILN_F32, 1, &length);
        expectation expected = expectation_create(KILN_F32, 1, &length);
        for (int64_t i = 0; i < length; i++) ((float *)input.data)[i] = values[i % 6];
        expectation places = expectation_create(KILN_I64, 1, &length);
        for (int rank = 0; rank < 5; rank++)
            for (int64_t i = ascending[rank]; i < length; i += rank < 4 ? 6 : 3) {
                places.values[at] = i;
                expected.values[at++] = values[i % 6];
            }
        kiln_scope *scope = kiln_begin(context);
        kiln_array keys = kiln_from(scope, input.data, KILN_F32, 1, &length);
        expectation_check(&expected, scope, kiln_sort(scope, keys, 0, KILN_ASCENDING), "sort");
        expectation_check(&places, scope, kiln_argsort(scope, keys, 0, KILN_ASCENDING), "argsort");
        expectation_free(&places);
        ASSERT_OK(kiln_end(scope));
        expectation_free(&expected);
        tensor_free(&input);
    }
    close_backend(context, _i);
}

TEST_EACH(sort, every_half_keeps_its_bits, BACKEND_COUNT) {
    enum { COUNT = 1 << 16, NANS = 2046, SCRAMBLER = 40503 /* odd, so it permutes */ };
    static uint16_t bits[COUNT];
    static bool seen[COUNT];
    for (unsigned i = 0; i < COUNT; i++) bits[i] = i * SCRAMBLER;
    kiln_context *context = open_backend(_i);
    kiln_scope *scope = kiln_begin(context);
    kiln_array keys = kiln_from(scope, bits, KILN_F16, KILN_SHAPE(COUNT));
    tensor sorted = tensor_read(scope, kiln_sort(scope, keys, 0, KILN_DESCENDING));
    memset(seen, 0, sizeof seen);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++) {
        uint16_t value = ((uint16_t *)sorted.data)[i];
        wrong += seen[value] || !isnan(tensor_real(&sorted, i)) != (i >= NANS) ||
                 (i > NANS && tensor_real(&sorted, i) > tensor_real(&sorted, i - 1));
        seen[value] = true;
    }
    ck_assert_int_eq(wrong, 0);
    tensor_free(&sorted);
    ASSERT_OK(kiln_end(scope));
    close_backend(context, _i);
}

/* Too large for the reference to be quick: each row is a permutation of 0, 1, 2... >> shift. */
static void check_large_sort(backend which, kiln_dtype dtype, int64_t rows, int64_t length,
                             int shift) {
    enum { PRIME = 1000003 };
    tensor input = tensor_create(dtype, KILN_SHAPE(rows, length));
    int64_t bytes = (int64_t)tensor_bytes(&input), size = bytes / input.count, wrong = 0;
    for (int64_t i = 0; i < input.count; i++)
        memcpy((char *)input.data + i * size, &(int64_t){i * PRIME % length >> shift}, size);
    kiln_context *context = open_backend(which);
    kiln_scope *scope = kiln_begin(context);
    kiln_array keys = kiln_from(scope, input.data, dtype, 2, input.shape);
    kiln_array result = kiln_sort(scope, keys, -1, KILN_ASCENDING);
    ASSERT_OK(kiln_eval(scope, 1, &result));
    kiln_counters counters = counters_of(context);
    ck_assert_uint_eq(counters.downloaded_bytes, 0);
    ck_assert_int_le(counters.peak_bytes - counters.live_bytes, bytes + bytes / 10);
    ASSERT_OK(kiln_read(scope, result, input.data, bytes));
    for (int64_t i = 0; i < input.count; i++)
        wrong += memcmp((char *)input.data + i * size, &(int64_t){i % length >> shift}, size) != 0;
    ck_assert_int_eq(wrong, 0);
    tensor_free(&input);
    ASSERT_OK(kiln_end(scope));
    close_backend(context, which);
}

TEST_EACH(sort, large_sorts_need_one_copy, BACKEND_COUNT) {
    check_large_sort(_i, KILN_U32, 1, 1 << 22, 0);
    if (is_opencl(_i)) return;
    check_large_sort(_i, KILN_U64, 2, 1 << 17, 0);
    check_large_sort(_i, KILN_U64, 1 << 19, 3, 0);
    check_large_sort(_i, KILN_U16, 1, 1 << 21, 5);
}

/* Inputs and outputs that end at a page that cannot be touched. */
TEST_EACH(sort, stays_inside_its_operands, CPU_BACKEND_COUNT) {
    static const int64_t shapes[][2] = {{1, 2},    {41, 3},   {9, 31},    {2, 77},
                                        {1, 1001}, {1, 5003}, {1, 400009}};
    static const kiln_dtype dtypes[] = {KILN_U8, KILN_U16, KILN_U32, KILN_U64};
    size_t page = sysconf(_SC_PAGESIZE), room = (size_t)4 << 20, half = room + page;
    char *memory = mmap(NULL, 2 * half, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(memory != MAP_FAILED && !mprotect(memory + room, page, PROT_NONE) &&
              !mprotect(memory + half + room, page, PROT_NONE));
    generator source = {1};
    for (size_t i = 0; i < room / 8; i++) ((uint64_t *)memory)[i] = random_bits(&source);
    kiln_context *context = open_backend(_i);
    for (size_t trial = 0; trial < 4 * sizeof shapes / sizeof *shapes; trial++) {
        const int64_t *shape = shapes[trial / 4];
        size_t bytes = shape[0] * shape[1] << trial % 4;
        kiln_scope *scope = kiln_begin(context);
        kiln_array keys =
            kiln_borrow(scope, memory + room - bytes, dtypes[trial % 4], 2, shape, NULL);
        ASSERT_OK(kiln_read(scope, kiln_sort(scope, keys, -1, KILN_ASCENDING),
                            memory + half + room - bytes, bytes));
        ASSERT_OK(kiln_end(scope));
    }
    close_backend(context, _i);
    munmap(memory, 2 * half);
}
