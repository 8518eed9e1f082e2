/* Rows of the case table, and other tests: stable sorts, top_k, quantiles and unique. */
#include "tests/cases/sort_reference.h"
#include "tests/support/arrays.h"

#include <math.h>
#include <stdlib.h>

/* For argsort, sort_by_key and top_k, whose results are the keys, the values or the places. */
static expectation stable_reference(const op_case *row, const tensor *inputs) {
    bool is_top = !strcmp(row->op, "top_k");
    const tensor *moved =
        !strcmp(row->op, "argsort") || (is_top && row->result == 1) ? NULL : &inputs[row->result];
    line along;
    find_line(row, inputs, 0, &along);
    int64_t kept = is_top ? (int64_t)case_number(row, "k") : along.length;
    expectation expected = expect_lines(row, inputs, moved ? moved->dtype : KILN_I64, kept);
    for (int64_t index = 0; find_line(row, inputs, index, &along); index++) {
        int64_t *places = order_line(inputs, along, case_has(row, "descending", "true"), false);
        int64_t first = index / along.step * kept * along.step + index % along.step;
        for (int64_t i = 0; i < kept; i++)
            expected.values[first + i * along.step] =
                moved ? tensor_get(moved, along.first + places[i] * along.step) : places[i];
        free(places);
    }
    return expected;
}

/* Clusters within clusters, so that keys differ only in bits that a first sort cannot hold. */
static void fill_clusters(tensor *input, int count, generator *source) {
    (void)count;
    for (size_t i = 0; i < tensor_bytes(input) / 8; i++)
        ((uint64_t *)input->data)[i] = random_bits(source) & 0x8000000000100407;
}

static void fill_complex_values(tensor *inputs, int count, generator *source) {
    fill_keys(inputs, count, source);
    tensor_free(&inputs[1]);
    inputs[1] = tensor_create(KILN_C128, inputs->rank, inputs->shape);
    fill_plain(&inputs[1], source);
}

#define STABLE(op, types, shapes, arguments, fill, only, result) \
    { op, types, shapes, arguments, stable_reference, fill, NULL, only, true, result }

static const op_case stable_sorts[] = {
    STABLE("argsort", EACH_WIDTH, "2x6500", DOWN, fill_keys, NOT_SHARED, 0),
    STABLE("argsort", SORTABLE, "300x13", UP, fill_keys, ONLY_CPU, 0),
    STABLE("argsort", SORTABLE, "7x301", DOWN, fill_keys, ONLY_CPU, 0),
    STABLE("argsort", WIDE_KEYS, "8x2001", UP, fill_patterns, ONLY_CPU, 0),
    STABLE("argsort", TYPE(I64) | TYPE(U128), "200x29", UP, fill_clusters, ONLY_CPU, 0),
    STABLE("argsort", TYPE(I64) | TYPE(U128), "131075", DOWN, fill_clusters, 1 << CPU_AVX2, 0),
    STABLE("argsort", TYPE(I8) | TYPE(F16), "131075", UP, fill_keys, 1 << CPU_AVX2, 0),
    STABLE("argsort", TYPE(F32), "3001x2", UP, fill_keys, 0, 0),
    STABLE("argsort", TYPE(F32), "3x2816", UP, fill_keys, 0, 0),
    STABLE("argsort", TYPE(F32), "3x50x4", "axis=1", fill_keys, NOT_SHARED, 0),
    STABLE("argsort", TYPE(F32), "5x6x7", "axis=all", fill_keys, ONLY_CPU, 0),
    STABLE("argsort", TYPE(F32), "5x1", UP, fill_keys, 0, 0),
    STABLE("argsort", TYPE(F32), "5x0", UP, fill_keys, ONLY_CPU, 0),
    STABLE("sort_by_key", TYPE(F32), "3x3001 3x3001", DOWN, fill_keys, NOT_SHARED, 0),
    STABLE("sort_by_key", TYPE(F32), "45x70 45x70", "axis=0", fill_keys, NOT_SHARED, 1),
    STABLE("sort_by_key", EACH_WIDTH, "1500 1500", UP, fill_complex_values, ONLY_CPU, 1),
    STABLE("sort_by_key", TYPE(U8), "0x3 0x3", UP, fill_complex_values, ONLY_CPU, 1),
    STABLE("top_k", SORTABLE, "5x1001", "k=7", fill_keys, ONLY_CPU, 0),
    STABLE("top_k", WIDE_KEYS, "8x2001", "k=100 " UP, fill_patterns, ONLY_CPU, 1),
    STABLE("top_k", TYPE(F32), "3x9001", "k=1", fill_keys, 0, 1),
    STABLE("top_k", TYPE(F32), "131075", "k=3000", fill_keys, 1 << CPU_AVX2 | DISCRETE, 1),
    STABLE("top_k", TYPE(F32), "400x9", "k=5 axis=0 " UP, fill_keys, NOT_SHARED, 0),
    STABLE("top_k", TYPE(F32), "40x9", "k=9", fill_keys, NOT_SHARED, 1),
    STABLE("top_k", TYPE(F32), "4x9", "k=0", fill_keys, ONLY_CPU, 0),
};

CASE_TABLE(sort_order, stable_sorts)

static expectation quantile_reference(const op_case *row, const tensor *input) {
    double q = strstr(row->op, "median") ? 0.5 : case_number(row, "q");
    kiln_dtype dtype = type_in(input->dtype, FLOAT_TYPES) ? input->dtype
                       : type_in(input->dtype, NARROW)    ? KILN_F32
                                                          : KILN_F64;
    expectation expected = expect_lines(row, input, dtype, 1);
    expected.signed_zeros = false;
    for (int i = 0; i < input->rank && case_has(row, "axis", "all"); i++)
        expected.form.shape[i] = 1;
    expected.form.rank = input->rank;
    for (int64_t i = 0; i < expected.form.count; i++) expected.values[i] = NAN;
    line along;
    for (int64_t index = 0; find_line(row, input, index, &along); index++) {
        int64_t *places = order_line(input, along, false, false), count = along.length;
#define SORTED(i) tensor_real(input, along.first + places[i] * along.step)
        while (count > 0 && isnan(SORTED(count - 1))) count--;
        if (count == along.length || (count > 0 && strstr(row->op, "nan"))) {
            long double place = q * (double)(count - 1), share = place - floorl(place);
            long double a = SORTED((int64_t)place), b = SORTED((int64_t)ceill(place));
            expected.values[index] = a == b ? a : a * (1 - share) + b * share;
            if (isfinite(a) && isfinite(b))
                expected.tolerances[index] = 3 * type_ulp(dtype, fmaxl(fabsl(a), fabsl(b))) +
                                             (b - a) * type_ulp(KILN_F64, place);
        }
        free(places);
    }
    return expected;
}

#define QUANTILE(op, types, shape, arguments, fill, only) \
    { op, types, shape, "keepdims=true " arguments, quantile_reference, fill, NULL, only, true }

static const op_case quantiles[] = {
    QUANTILE("median", ORDERED_TYPES, "200x6", "axis=1", fill_keys, ONLY_CPU),
    QUANTILE("median", TYPE(F32), "20x301", "axis=1", NULL, NOT_SHARED),
    QUANTILE("median", TYPE(U16) | TYPE(U32) | TYPE(U64), "8x3000", "axis=1", fill_patterns,
             ONLY_CPU),
    QUANTILE("median", TYPE(F32), "3x0", "axis=1", NULL, ONLY_CPU),
    QUANTILE("median", TYPE(F32), "0x3", "axis=1", NULL, ONLY_CPU),
    QUANTILE("nanmedian", FLOAT_TYPES, "300x2", "axis=1", fill_keys, ONLY_CPU),
    QUANTILE("nanmedian", TYPE(F32), "20x301", "axis=1", fill_keys, NOT_SHARED),
    QUANTILE("nanmedian", TYPE(F32) | TYPE(I8), "2x70002", "axis=all", fill_keys, 1 << CPU_AVX2),
    QUANTILE("quantile", TYPE(F32), "20x301", "q=0.123 axis=1", fill_keys, NOT_SHARED),
    QUANTILE("quantile", ORDERED_TYPES, "11x7x5", "q=0.3 axis=0", fill_keys, ONLY_CPU),
    QUANTILE("quantile", TYPE(F64), "50x100", "q=0.777 axis=all", NULL, ONLY_CPU),
    QUANTILE("quantile", TYPE(I32), "5x1", "q=0.9 axis=1", NULL, ONLY_CPU),
    QUANTILE("nanquantile", TYPE(F32), "20x301", "q=0.9 axis=1", fill_keys, NOT_SHARED),
    QUANTILE("nanquantile", FLOAT_TYPES, "9x500", "q=0 axis=1", fill_keys, ONLY_CPU),
    QUANTILE("nanquantile", FLOAT_TYPES, "9x500", "q=1 axis=1", fill_keys, ONLY_CPU),
};

CASE_TABLE(sort_order, quantiles)

static expectation unique_reference(const op_case *row, const tensor *input) {
    enum { VALUES, INDICES, INVERSE, COUNTS };
    int64_t *places = order_line(input, (line){0, 1, input->count}, false, false), run = -1;
    expectation expected =
        expectation_create(row->result ? KILN_I64 : input->dtype, input->rank, input->shape);
    for (int64_t i = 0; i < input->count; i++) {
        number key = tensor_get(input, places[i]);
        bool is_new =
            !i || compare_keys(input->dtype, tensor_get(input, places[i - 1]), key, false);
        run += is_new;
        if (is_new && row->result <= INDICES) expected.values[run] = row->result ? places[i] : key;
        if (row->result == INVERSE) expected.values[places[i]] = run;
        if (row->result == COUNTS) expected.values[run] += 1;
    }
    if (row->result != INVERSE)
        expected.form = (tensor){expected.form.dtype, 1, {run + 1}, run + 1};
    free(places);
    return expected;
}

#define UNIQUE(op, types, shape, fill, only, result) \
    { op, types, shape, NULL, unique_reference, fill, NULL, only, false, result }

static const op_case uniques[] = {
    UNIQUE("unique", SORTABLE, "301", fill_keys, ONLY_CPU, 0),
    UNIQUE("unique", TYPE(F32), "9001", fill_keys, NOT_SHARED, 0),
    UNIQUE("unique", TYPE(F32), "9001", fill_keys, NOT_SHARED, 1),
    UNIQUE("unique", TYPE(F32), "3x4096", fill_keys, NOT_SHARED, 2),
    UNIQUE("unique", TYPE(F32), "9001", fill_keys, NOT_SHARED, 3),
    UNIQUE("unique", TYPE(BOOL), "20001", fill_keys, ONLY_CPU, 3),
    UNIQUE("unique", TYPE(U8) | TYPE(I16), "40001", NULL, ONLY_CPU, 1),
    UNIQUE("unique", TYPE(I16), "()", NULL, ONLY_CPU, 2),
    UNIQUE("unique", TYPE(I16), "0x3", NULL, ONLY_CPU, 2),
    UNIQUE("unique_values", TYPE(F32), "7x43", fill_keys, NOT_SHARED, 0),
    UNIQUE("unique_values", EACH_WIDTH, "4097", fill_keys, ONLY_CPU, 0),
};

CASE_TABLE(sort_order, uniques)

TEST(sort_order, results_can_be_left_out) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array keys = vector_of(s, KILN_I32, VALUES(3, 1, 3, 2)), result;
    kiln_unique(s, keys, NULL, NULL, NULL, &result);
    assert_values(s, result, KILN_I64, VALUES(1, 1, 2));
    kiln_unique(s, keys, NULL, &result, NULL, NULL);
    assert_values(s, result, KILN_I64, VALUES(1, 3, 0));
    kiln_top_k(s, keys, 3, 0, KILN_DESCENDING, NULL, &result);
    assert_values(s, result, KILN_I64, VALUES(0, 2, 3));
    kiln_sort_by_key(s, keys, vector_of(s, KILN_U8, VALUES(5, 6, 7, 8)), 0, KILN_DESCENDING, NULL,
                     &result);
    assert_values(s, result, KILN_U8, VALUES(5, 7, 8, 6));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(sort_order, medians_over_several_axes) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array cube = kiln_reshape(s, vector_of(s, KILN_F32, VALUES(9, 1, 20, 40, 2, 4, 30, 10)),
                                   KILN_SHAPE(2, 2, 2));
    assert_values(s, kiln_median(s, cube, KILN_AXES(0, 2)), KILN_F32, VALUES(3, 25));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(sort_order, errors) {
    kiln_context *context = open_backend(CPU_BASELINE);
#define REFUSES(call, status, text)                  \
    {                                                \
        kiln_scope *s = kiln_begin(context);         \
        kiln_array four = filled(s, KILN_F32, 4, 1); \
        call;                                        \
        ASSERT_FAILS(kiln_end(s), status, text);     \
    }
    REFUSES(kiln_argsort(s, four, 1, KILN_ASCENDING), KILN_ERROR_SHAPE, "argsort")
    REFUSES(kiln_argsort(s, four, 0, 2), KILN_ERROR_ARGUMENT, "not an order")
    REFUSES(kiln_top_k(s, four, 5, 0, KILN_ASCENDING, NULL, NULL), KILN_ERROR_ARGUMENT, "5 of 4")
    REFUSES(kiln_top_k(s, four, -1, 0, KILN_ASCENDING, NULL, NULL), KILN_ERROR_ARGUMENT, "-1 of 4")
    REFUSES(kiln_sort_by_key(s, four, filled(s, KILN_U8, 3, 1), 0, KILN_ASCENDING, NULL, NULL),
            KILN_ERROR_SHAPE, "[3]")
    REFUSES(kiln_quantile(s, four, 1.5, 0), KILN_ERROR_ARGUMENT, "from 0 to 1")
    REFUSES(kiln_quantile(s, four, NAN, 0), KILN_ERROR_ARGUMENT, "from 0 to 1")
    REFUSES(kiln_median(s, kiln_cast(s, four, KILN_C64), 0), KILN_ERROR_TYPE, "c64")
    REFUSES(kiln_unique_values(s, kiln_cast(s, four, KILN_C64)), KILN_ERROR_TYPE, "no order")
    REFUSES(kiln_segmented_sort(s, four, four, KILN_ASCENDING), KILN_ERROR_TYPE, "integers")
    REFUSES(kiln_segmented_sum(s, four, filled(s, KILN_U8, 0, 0)), KILN_ERROR_SHAPE, "one or more")
    REFUSES(
        kiln_segmented_sum(s, kiln_reshape(s, four, KILN_SHAPE(2, 2)), filled(s, KILN_U8, 2, 0)),
        KILN_ERROR_SHAPE, "[2, 2]")
    REFUSES(kiln_segmented_min(s, kiln_cast(s, four, KILN_C64), filled(s, KILN_U8, 2, 0)),
            KILN_ERROR_TYPE, "c64")
    REFUSES(kiln_segmented_sum(s, four, filled(s, KILN_U8, 1, 5)), KILN_ERROR_VALUE, "leaves")
    REFUSES(kiln_segmented_sort(s, kiln_slice(s, four, 0, 0, 0, 1), filled(s, KILN_I8, 2, -1),
                                KILN_ASCENDING),
            KILN_ERROR_VALUE, "leaves")
    close_backend(context, CPU_BASELINE);
}
