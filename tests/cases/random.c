/* Random numbers, against a plain Philox that is itself held to the published answers. */
#include "tests/cases/manipulation_rules.h"
#include "tests/support/arrays.h"
#include <math.h>

static void plain_philox(uint32_t *words, uint32_t first_key, uint32_t second_key) {
    for (uint32_t round = 0; round < 10; round++) {
        uint64_t first = words[0] * UINT64_C(0xD2511F53), second = words[2] * UINT64_C(0xCD9E8D57);
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ (first_key + round * 0x9E3779B9);
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ (second_key + round * 0xBB67AE85);
        words[1] = (uint32_t)second;
        words[3] = (uint32_t)first;
    }
}

/* The counter, key and result of philox4x32-10 in Random123's kat_vectors. */
TEST(random, the_reference_gives_the_known_answers) {
    uint32_t known[][10] = {
        {0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
        {~0U, ~0U, ~0U, ~0U, ~0U, ~0U, 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
        {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0xd16cfe09,
         0x94fdcceb, 0x5001e420, 0x24126ea1},
    };
    for (int i = 0; i < 3; i++) {
        plain_philox(known[i], known[i][4], known[i][5]);
        ck_assert_mem_eq(known[i], known[i] + 6, 4 * sizeof(uint32_t));
    }
}

static uint64_t block_word(const op_case *row, uint64_t block, int64_t place, int bits) {
    uint64_t seed = case_integer(row, "seed"), stream = case_integer(row, "stream");
    uint32_t words[] = {block, block >> 32, stream, stream >> 32};
    plain_philox(words, seed, seed >> 32);
    return bits == 32 ? words[place] : words[2 * place] | (uint64_t)words[2 * place + 1] << 32;
}

static uint64_t stream_word(const op_case *row, int64_t index, int bits) {
    return block_word(row, index / (128 / bits), index % (128 / bits), bits);
}

static long double leading_bits(const op_case *row, kiln_dtype dtype, int64_t index, int kept) {
    int bits = dtype == KILN_F64 ? 64 : 32;
    return ldexpl(stream_word(row, index, bits) >> (bits - kept), -kept);
}

static long double normal_value(const op_case *row, kiln_dtype dtype, int64_t index,
                                long double *radius) {
    bool wide = dtype == KILN_F64;
    long double unit = leading_bits(row, dtype, index & ~1, wide ? 53 : 31);
    long double turn = leading_bits(row, dtype, index | 1, wide ? 53 : 32) - (wide ? 0.5L : 0);
    unit = wide ? (double)unit + 0x1p-54 : (float)unit + 0x1p-32F;
    *radius = sqrtl(-2 * logl(unit));
    return *radius * (index % 2 ? sinl : cosl)(2 * M_PIl * turn);
}

static long double integer_value(const op_case *row, int64_t index) {
    __int128 low = case_integer(row, "low");
    unsigned __int128 span = case_integer(row, "high") - low;
    int bits = span <= 1 << 24 ? 32 : 64;
    unsigned __int128 words = (unsigned __int128)1 << bits,
                      product = stream_word(row, index, bits) * span;
    for (uint64_t attempt = 1; product % words < words % span; attempt++)
        product = block_word(row, index + (attempt << 48), 0, bits) * span;
    return (long double)(low + (__int128)(product / words));
}

static expectation random_reference(const op_case *row, const tensor *input) {
    kiln_dtype dtype = input->dtype;
    int64_t shape[KILN_MAX_RANK];
    expectation expected = expectation_create(dtype, case_list(row, "shape", shape), shape);
    for (int64_t i = 0; i < expected.form.count; i++) {
        long double radius;
        if (!strcmp(row->op, "random_integers")) {
            expected.values[i] = integer_value(row, i);
        } else if (!strcmp(row->op, "random_uniform")) {
            expected.values[i] = leading_bits(row, dtype, i,
                                              dtype == KILN_F16   ? 11
                                              : dtype == KILN_F32 ? 24
                                                                  : 53);
        } else {
            expected.values[i] = normal_value(row, dtype, i, &radius);
            expected.tolerances[i] = (dtype == KILN_F16 ? 1 : 10) * type_ulp(dtype, radius);
        }
    }
    return expected;
}

#define ROW(op, types, arguments, where) \
    { "random_" #op, types, "", "dtype=$type " arguments, random_reference, .only = (where) }
#define WIDE_KEYS "seed=-81985529216486896 stream=1311768467463790320 "

static const op_case draws[] = {
    ROW(uniform, FLOAT_TYPES, WIDE_KEYS "shape=3,1001", 0),
    ROW(uniform, TYPE(F64), "seed=1 shape=1025", 0),
    ROW(uniform, TYPE(F32), "seed=1 shape=100003", 0),
    ROW(uniform, FLOAT_TYPES, "shape=", ONLY_CPU),
    ROW(uniform, FLOAT_TYPES, "shape=0,2", ONLY_CPU),
    ROW(normal, FLOAT_TYPES, WIDE_KEYS "shape=3,1001", 0),
    ROW(normal, TYPE(F32), "seed=2 shape=50001", ONLY_CPU),
    ROW(integers, INTEGER_TYPES, WIDE_KEYS "low=3 high=100 shape=1001", 0),
    ROW(integers, TYPE(BOOL), "high=2 shape=101", 0),
    ROW(integers, TYPE(I8), "low=-128 high=128 shape=101", 0),
    /* These two refuse 1 word in 257, and 1 in 4. */
    ROW(integers, TYPE(I32) | TYPE(I64), "low=-5 high=16711931 shape=5001", ONLY_CPU),
    ROW(integers, TYPE(I64), "low=-9223372036854775808 high=4611686018427387904 shape=1001", 0),
    ROW(integers, TYPE(U32), "high=4294967296 shape=1001", ONLY_CPU),
    ROW(integers, TYPE(I16), "low=7 high=8 shape=9", ONLY_CPU),
};

CASE_TABLE(random, draws)

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

TEST_EACH(random, normals_are_finite_distinct_and_normal, BACKEND_COUNT) {
    enum { COUNT = 32768 };
    static float values[COUNT];
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    ASSERT_OK(kiln_read(s, kiln_random_normal(s, 7, 0, KILN_F32, KILN_SHAPE(COUNT)), values,
                        sizeof values));
    qsort(values, COUNT, sizeof *values, compare_floats);
    int repeats = 0;
    double furthest = 0;
    for (int i = 0; i < COUNT; i++) {
        ck_assert(isfinite(values[i]));
        repeats += i > 0 && values[i] == values[i - 1];
        furthest = fmax(furthest, fabs(erfc(-values[i] / M_SQRT2) / 2 - (i + 0.5) / COUNT));
    }
    ck_assert_int_lt(repeats, COUNT / 100);
    ck_assert_double_lt(furthest, 1.95 / sqrt(COUNT)); /* Kolmogorov and Smirnov, at 0.1% */
    ASSERT_OK(kiln_end(s));
    close_backend(context, _i);
}

TEST(random, a_streamed_array_has_the_same_bits) {
    enum { COUNT = 4000037 };
    const op_case row = {"random_uniform", .arguments = "seed=5 stream=9"};
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    tensor drawn = tensor_read(s, kiln_random_uniform(s, 5, 9, KILN_F32, KILN_SHAPE(COUNT)));
    for (int64_t i = COUNT - 1; i >= 0; i -= 997)
        ck_assert(tensor_real(&drawn, i) == leading_bits(&row, KILN_F32, i, 24));
    tensor_free(&drawn);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(random, bad_draws_are_refused) {
    kiln_context *context = open_backend(CPU_AVX2);
    ASSERT_REFUSED(kiln_random_uniform(s, 0, 0, KILN_I32, 0, NULL), KILN_ERROR_TYPE, "i32");
    ASSERT_REFUSED(kiln_random_normal(s, 0, 0, KILN_F32, 1, NULL), KILN_ERROR_ARGUMENT, "NULL");
    ASSERT_REFUSED(kiln_random_integers(s, 0, 0, 3, 3, KILN_I32, 0, NULL), KILN_ERROR_ARGUMENT,
                   "[3, 3) is empty");
    ASSERT_REFUSED(kiln_random_integers(s, 0, 0, 0, 257, KILN_U8, 0, NULL), KILN_ERROR_TYPE, "fit");
    ASSERT_REFUSED(kiln_random_integers(s, 0, 0, 0, 3, KILN_BOOL, 0, NULL), KILN_ERROR_TYPE, "fit");
    close_backend(context, CPU_AVX2);
}
