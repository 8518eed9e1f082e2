/* Rows of the case table, and other tests: sorts and reductions of segments. */
#include "tests/cases/sort_reference.h"
#include "tests/support/arrays.h"

#include <math.h>
#include <stdlib.h>

static line segment_of(const tensor *offsets, int64_t index) {
    int64_t first = (int64_t)tensor_real(offsets, index);
    return (line){first, 1, (int64_t)tensor_real(offsets, index + 1) - first};
}

static expectation sort_reference(const op_case *row, const tensor *inputs) {
    bool has_values = strstr(row->op, "by_key");
    const tensor *moved = &inputs[row->result], *offsets = &inputs[1 + has_values];
    expectation expected = expectation_create(moved->dtype, 1, moved->shape);
    expected.signed_zeros = true;
    for (int64_t i = 0; i < moved->count; i++) expected.values[i] = tensor_get(moved, i);
    for (int64_t index = 0; index + 1 < offsets->count; index++) {
        line along = segment_of(offsets, index);
        int64_t *places =
            order_line(inputs, along, case_has(row, "descending", "true"), !has_values);
        for (int64_t i = 0; i < along.length; i++)
            expected.values[along.first + i] = tensor_get(moved, along.first + places[i]);
        free(places);
    }
    return expected;
}

/* Replaces the last operand with offsets from `first` on. Lengths are up to `longest`; or, if that
 * is 0, spread over every power of two. */
static void set_offsets(tensor *inputs, int count, generator *source, kiln_dtype dtype,
                        int64_t first, int64_t longest) {
    tensor *offsets = &inputs[count - 1];
    int64_t length = offsets->count;
    tensor_free(offsets);
    *offsets = tensor_create(dtype, 1, &length);
    for (int64_t i = 0, place = first; i < length; i++) {
        tensor_set(offsets, i, place < inputs->count ? place : inputs->count);
        place += random_below(source, longest ? longest + 1 : 2 << random_below(source, 13));
    }
}

#define DEFINE_FILL(name, fill, dtype, first, longest)               \
    static void name(tensor *inputs, int count, generator *source) { \
        fill(inputs, count, source);                                 \
        set_offsets(inputs, count, source, dtype, first, longest);   \
    }

/* Near 1 in size, so that long products stay finite. */
static void fill_factors(tensor *inputs, int count, generator *source) {
    (void)count;
    fill_plain(inputs, source);
    for (int64_t i = 0; i < inputs->count; i++) {
        if (type_in(inputs->dtype, FLOAT_TYPES | COMPLEX_TYPES))
            tensor_set(inputs, i, (random_below(source, 2) ? 1 : -1) + tensor_get(inputs, i) / 64);
        else if (inputs->dtype != KILN_BOOL)
            ((char *)inputs->data)[i * kiln_dtype_size(inputs->dtype)] |= 1;
    }
}

DEFINE_FILL(up_to_2, fill_keys, KILN_I32, 0, 2)
DEFINE_FILL(up_to_4, fill_keys, KILN_I64, 1, 4)
DEFINE_FILL(up_to_8, fill_keys, KILN_U16, 0, 8)
DEFINE_FILL(up_to_40, fill_keys, KILN_I32, 5, 40)
DEFINE_FILL(any_length, fill_keys, KILN_I64, 3, 0)
DEFINE_FILL(very_long, fill_keys, KILN_I32, 7, 150000)
DEFINE_FILL(bytes_apart, fill_keys, KILN_U8, 2, 20)
DEFINE_FILL(unsigned_apart, fill_keys, KILN_U64, 2, 20)
DEFINE_FILL(factors, fill_factors, KILN_I32, 3, 0)

#define SORT(types, shapes, arguments, fill, only) \
    { "segmented_sort", types, shapes, arguments, sort_reference, fill, NULL, only, false }
#define PAIRS(types, shapes, arguments, fill, only, result)                                  \
    {                                                                                        \
        "segmented_sort_by_key", types, shapes, arguments, sort_reference, fill, NULL, only, \
            false, result                                                                    \
    }

static const op_case segmented_sorts[] = {
    SORT(EACH_WIDTH, "6000 5900", UP, up_to_2, NOT_SHARED),
    SORT(EACH_WIDTH, "3000 1600", DOWN, up_to_4, NOT_SHARED),
    SORT(EACH_WIDTH, "3000 700", UP, up_to_8, ONLY_CPU),
    SORT(SORTABLE, "5000 240", DOWN, up_to_40, ONLY_CPU),
    SORT(EACH_WIDTH, "40000 60", UP, any_length, NOT_SHARED),
    SORT(TYPE(F32), "140001 4", DOWN, very_long, 1 << CPU_AVX2 | DISCRETE),
    SORT(TYPE(I128), "140001 4", UP, very_long, 1 << CPU_AVX2),
    SORT(TYPE(I16), "200 15", UP, bytes_apart, ONLY_CPU),
    SORT(TYPE(I16), "200 15", UP, unsigned_apart, ONLY_CPU),
    SORT(TYPE(F32), "9 1", UP, up_to_4, NOT_SHARED),
    SORT(TYPE(F32), "1 5", UP, up_to_2, NOT_SHARED),
    SORT(TYPE(F32), "0 3", UP, up_to_2, ONLY_CPU),
    {"segmented_sort", TYPE(F32), "500 30", UP, sort_reference, up_to_40, NULL, NOT_SHARED, true},
    PAIRS(EACH_WIDTH, "3000 3000 1600", UP, up_to_4, NOT_SHARED, 1),
    PAIRS(EACH_WIDTH, "5000 5000 240", UP, up_to_40, ONLY_CPU, 0),
    PAIRS(EACH_WIDTH, "20000 20000 40", DOWN, any_length, NOT_SHARED, 1),
    PAIRS(TYPE(F32), "20000 20000 40", UP, any_length, NOT_SHARED, 0),
    PAIRS(TYPE(F32) | TYPE(F64), "140001 140001 4", DOWN, very_long, 1 << CPU_AVX2, 1),
};

CASE_TABLE(segmented, segmented_sorts)

/* Each group size is another build, so everyday runs take only the smaller. */
TEST(segmented, small_groups_without_fp64) {
    static const op_case rows[] = {PAIRS(TYPE(F64), "9000 9000 25", DOWN, any_length, 0, 1)};
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.no_fp64 = true;
    for (size_t limit = 1; limit <= (run_is_thorough() ? 32 : 1); limit *= 32) {
        options.test.max_group_size = limit;
        run_cases(rows, 1, &options, OPENCL_DISCRETE);
    }
}

static long double extreme_of(const tensor *values, line along, bool is_highest) {
    kiln_dtype dtype = values->dtype;
    long double best = type_in(dtype, FLOAT_TYPES) ? is_highest ? -INFINITY : INFINITY
                       : dtype == KILN_BOOL        ? !is_highest
                       : is_highest                ? type_lowest(dtype)
                                                   : type_highest(dtype);
    for (int64_t i = 0; i < along.length && !isnan(best); i++) {
        long double next = tensor_real(values, along.first + i);
        if (!(is_highest ? next <= best : next >= best)) best = next;
    }
    return best;
}

static long double wrapped_total(const tensor *values, line along, bool is_product) {
    uint64_t total = is_product;
    for (int64_t i = 0; i < along.length; i++) {
        long double next = tensor_real(values, along.first + i);
        uint64_t bits = next < 0 ? (uint64_t)(int64_t)next : (uint64_t)next;
        total = is_product ? total * bits : total + bits;
    }
    return type_in(values->dtype, UNSIGNED_TYPES) ? (long double)total
                                                  : (long double)(int64_t)total;
}

/* A sum's error grows with the log of its length, and a product's with the length. */
static number float_total(const tensor *values, line along, bool is_product,
                          long double *tolerance) {
    number total = is_product;
    long double size = 0;
    for (int64_t i = 0; i < along.length; i++) {
        number next = tensor_get(values, along.first + i);
        total = is_product ? total * next : total + next;
        size += cabsl(next);
    }
    kiln_dtype working = values->dtype == KILN_F16 ? KILN_F32 : values->dtype;
    *tolerance = type_ulp(values->dtype, cabsl(total)) +
                 (is_product ? 2 * along.length * type_ulp(working, cabsl(total))
                             : 4 * type_ulp(working, size));
    return total;
}

static expectation fold_reference(const op_case *row, const tensor *inputs) {
    bool is_product = strstr(row->op, "prod"), is_extreme = strstr(row->op, "_m");
    bool wraps = !is_extreme && type_in(inputs->dtype, INTEGER_TYPES | TYPE(BOOL));
    kiln_dtype wide = type_in(inputs->dtype, UNSIGNED_TYPES) ? KILN_U64 : KILN_I64;
    expectation expected =
        expectation_create(wraps ? wide : inputs->dtype, KILN_SHAPE(inputs[1].count - 1));
    for (int64_t i = 0; i < expected.form.count; i++) {
        line along = segment_of(&inputs[1], i);
        expected.values[i] = is_extreme ? extreme_of(inputs, along, strstr(row->op, "max"))
                             : wraps
                                 ? wrapped_total(inputs, along, is_product)
                                 : float_total(inputs, along, is_product, &expected.tolerances[i]);
    }
    return expected;
}

#define FOLD(op, types, shapes, fill, only) \
    { "segmented_" op, types, shapes, NULL, fold_reference, fill, NULL, only, false }

static const op_case segmented_folds[] = {
    FOLD("sum", NUMBER_TYPES | TYPE(BOOL), "20000 40", factors, ONLY_CPU),
    FOLD("sum", TYPE(I8) | TYPE(F32), "40000 60", factors, DISCRETE),
    FOLD("sum", TYPE(I16), "3000 1600", up_to_4, ONLY_CPU),
    FOLD("sum", TYPE(F32), "0 3", up_to_2, NOT_SHARED),
    FOLD("sum", TYPE(F32), "7 1", up_to_2, ONLY_CPU),
    FOLD("prod", NUMBER_TYPES | TYPE(BOOL), "9000 25", factors, ONLY_CPU),
    FOLD("prod", TYPE(C64), "9000 25", factors, DISCRETE),
    FOLD("min", ORDERED_TYPES, "3000 700", up_to_8, ONLY_CPU),
    FOLD("min", TYPE(F32), "3000 700", up_to_8, SHARED),
    FOLD("max", ORDERED_TYPES, "9000 25", factors, ONLY_CPU),
    FOLD("max", TYPE(U8), "9000 25", any_length, DISCRETE),
    {"segmented_max", TYPE(F32), "500 130", NULL, fold_reference, up_to_8, NULL, ONLY_CPU, true},
};

CASE_TABLE(segmented, segmented_folds)

/* One bad offset among 3000 good ones, for 9000 keys. */
TEST_EACH(segmented, bad_offsets_are_errors, BACKEND_COUNT) {
    static const struct {
        int64_t position, offset;
        const char *message;
    } faults[] = {{0, -1, "position 0"},         {1500, 4496, "position 1500"},
                  {1500, 8000, "position 1501"}, {2999, 9001, "position 2999"},
                  {7, INT64_MIN, "position 7"},  {7, INT64_MAX, "position 7"}};
    static int64_t starts[3000];
    kiln_context *context = open_backend(_i);
    for (size_t trial = 0; trial < 4 * sizeof faults / sizeof *faults; trial++) {
        for (int i = 0; i < 3000; i++) starts[i] = 3 * i;
        starts[faults[trial / 4].position] = faults[trial / 4].offset;
        kiln_scope *s = kiln_begin(context);
        kiln_array keys = filled(s, KILN_F32, 9000, 1), result;
        kiln_array offsets =
            kiln_from(s, starts, trial % 4 == 3 ? KILN_U64 : KILN_I64, KILN_SHAPE(3000));
        if (trial % 4 == 0)
            kiln_segmented_sort_by_key(s, keys, keys, offsets, KILN_ASCENDING, NULL, &result);
        else
            result = trial % 4 == 1 ? kiln_segmented_sum(s, keys, offsets)
                                    : kiln_segmented_sort(s, keys, offsets, KILN_ASCENDING);
        ASSERT_FAILS(kiln_eval(s, 1, &result), KILN_ERROR_VALUE, faults[trial / 4].message);
        kiln_end(s);
    }
    kiln_close(context);
}

/* Each segment holds a permutation of 0, 1, 2..., as far as its type can count. */
static void check_large_sort(backend which, kiln_dtype dtype, int64_t count, int64_t longest) {
    enum { PRIME = 10000019 };
    tensor keys = tensor_create(dtype, 1, &count), sorted = tensor_create(dtype, 1, &count);
    int64_t bytes = (int64_t)tensor_bytes(&keys), size = bytes / count, offsets[64] = {0};
    int shift = size == 1 ? 14 : size == 2 ? 6 : 0;
    for (int64_t index = 0, first = 0; index < 63; offsets[++index] = first) {
        int64_t length =
            longest / (index + 1) < count - first ? longest / (index + 1) : count - first;
        for (int64_t i = 0; i < length; i++, first++) {
            memcpy((char *)keys.data + first * size, (int64_t[]){i * PRIME % length >> shift, 0},
                   size);
            memcpy((char *)sorted.data + first * size, (int64_t[]){i >> shift, 0}, size);
        }
    }
    kiln_context *context = open_backend(which);
    kiln_scope *s = kiln_begin(context);
    kiln_array input = kiln_from(s, keys.data, dtype, 1, &count);
    kiln_array result = kiln_segmented_sort(
        s, input, kiln_from(s, offsets, KILN_I64, KILN_SHAPE(64)), KILN_ASCENDING);
    ASSERT_OK(kiln_eval(s, 1, &result));
    kiln_counters counters = counters_of(context);
    ck_assert_uint_eq(counters.downloaded_bytes, 0);
    ck_assert_int_le(counters.peak_bytes - counters.live_bytes, bytes + bytes / 10);
    ASSERT_OK(kiln_read(s, result, keys.data, bytes));
    ck_assert(memcmp(keys.data, sorted.data, bytes) == 0);
    ASSERT_OK(kiln_end(s));
    tensor_free(&keys);
    tensor_free(&sorted);
    close_backend(context, which);
}

TEST_EACH(segmented, large_sorts_need_one_copy, BACKEND_COUNT) {
    check_large_sort(_i, KILN_U32, 1 << 20, 400009);
    if (is_opencl(_i)) return;
    check_large_sort(_i, KILN_U8, 1 << 21, 900001);
    check_large_sort(_i, KILN_U16, 1 << 21, 1100009);
    check_large_sort(_i, KILN_U128, 1 << 18, 100003);
}
