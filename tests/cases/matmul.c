/* Rows of the case table: matrix products. */
#include "tests/support/case_table.h"

#include <math.h>
#include <stdlib.h>

/* A vector becomes a row on the left and a column on the right. */
static tensor as_matrices(tensor operand, bool on_left) {
    if (operand.rank > 1) return operand;
    operand.rank = 2;
    operand.shape[1] = operand.shape[0];
    operand.shape[!on_left] = 1;
    return operand;
}

static double *values_of(const tensor *operand) {
    double *values = calloc(operand->count + 1, sizeof *values);
    ck_assert_ptr_nonnull(values);
    for (int64_t i = 0; i < operand->count; i++) values[i] = (double)tensor_real(operand, i);
    return values;
}

static int64_t size_from_end(const tensor *operand, int place) {
    return place <= operand->rank ? operand->shape[operand->rank - place] : 1;
}

static expectation product_form(const tensor *left, const tensor *right) {
    int64_t shape[KILN_MAX_RANK];
    int rank = left->rank > right->rank ? left->rank : right->rank;
    for (int place = 3; place <= rank; place++) {
        int64_t size = size_from_end(left, place);
        shape[rank - place] = size == 1 ? size_from_end(right, place) : size;
    }
    shape[rank - 2] = size_from_end(left, 2);
    shape[rank - 1] = size_from_end(right, 1);
    return expectation_create(left->dtype, rank, shape);
}

/* The tolerance is far below the worst case, yet many deviations of a sum of random roundings. */
static expectation matmul_reference(const op_case *row, const tensor *inputs) {
    (void)row;
    tensor left = as_matrices(inputs[0], true), right = as_matrices(inputs[1], false);
    expectation expected = product_form(&left, &right);
    tensor *result = &expected.form;
    double *a = values_of(&left), *b = values_of(&right);
    int64_t depth = size_from_end(&left, 1), columns = size_from_end(&right, 1), at[KILN_MAX_RANK];
    long double epsilon = type_ulp(left.dtype, 1);
    for (int64_t index = 0; index < result->count; index++) {
        tensor_unravel(result, index, at);
        int64_t column = at[result->rank - 1];
        at[result->rank - 1] = 0;
        int64_t first_left = tensor_locate(&left, result->rank, at);
        at[result->rank - 2] = 0;
        int64_t first_right = tensor_locate(&right, result->rank, at) + column;
        long double sum = 0, magnitude = 0;
        for (int64_t i = 0; i < depth; i++) {
            long double term = (long double)a[first_left + i] * b[first_right + i * columns];
            sum += term;
            magnitude += fabsl(term);
        }
        expected.values[index] = sum;
        expected.tolerances[index] = isfinite(magnitude) ? 4 * epsilon * magnitude : 0;
    }
    if (inputs[0].rank == 1) result->shape[result->rank - 2] = columns;
    for (int i = 0; i < 2; i++)
        if (inputs[i].rank == 1) result->shape[--result->rank] = 0;
    free(a);
    free(b);
    return expected;
}

/* Padding a tile must not spread these beyond their own row and column. */
static void fill_rare_specials(tensor *inputs, int count, generator *source) {
    for (int i = 0; i < count; i++) {
        fill_plain(&inputs[i], source);
        tensor_set(&inputs[i], inputs[i].count - 1, INFINITY);
        tensor_set(&inputs[i], random_below(source, inputs[i].count - 1), NAN);
    }
}

#define BOTH (TYPE(F32) | TYPE(F64))
#define FORCED(name, types, shapes, only) \
    { "matmul", types, shapes, NULL, matmul_reference, NULL, name, only, true }
#define ROW(shapes, only) FORCED(NULL, BOTH, shapes, only)
#define SINGLE(shapes) FORCED(NULL, TYPE(F32), shapes, 0)
#define SPECIALS(shapes) \
    { "matmul", BOTH, shapes, NULL, matmul_reference, fill_rare_specials, NULL, 0, true }

static const op_case products[] = {
    ROW("0x3 3x4", 0),
    ROW("3x0 0x4", 0),
    ROW("0x2x3 3x4", 0),
    ROW("1x1 1x1", 0),
    ROW("7 7", 0),
    ROW("300001 300001", 0),
    ROW("301 301x203", 0),
    ROW("203x301 301", 0),
    ROW("5000x3 3", 0),
    ROW("37 5x37x9", 0),
    ROW("5x9x37 37", 0),
    ROW("45x1 1x53", 0),
    ROW("33x33 33x33", 0),
    ROW("3x290 290x401", 0),
    ROW("401x290 290x3", 0),
    ROW("9x9001 9001x7", 0),
    ROW("2x19x2500 2500x21", 0),
    ROW("1001x4x4 1001x4x4", 0),
    ROW("50x8x7 50x7x9", 0),
    ROW("7x17x19 19x23", 0),
    ROW("17x19 7x19x23", 0),
    ROW("40x1x19 19x23", 0),
    ROW("3x1x21x5 4x5x18", 0),
    ROW("2x1x2x1x2x3x2x3 1x2x1x2x2x1x3x2", 0),
    ROW("131x67 67x133", 0),
    ROW("2x5000 5000x3", 0),
    ROW("3x70 70x9001", ONLY_CPU),
    ROW("201x530 530x145", ONLY_CPU),
    ROW("70x260 260x1100", ONLY_CPU),
    SINGLE("270x45 45x150"),
    SPECIALS("37x41 41x43"),
    SPECIALS("9x141 141"),
};

CASE_TABLE(matmul, products)

#define EACH_SHAPE(name, only)                                                                \
    FORCED(name, BOTH, "3x1x29x37 2x37x70", only), FORCED(name, BOTH, "5x2100 2100x3", only), \
        FORCED(name, BOTH, "1x9 9x1", only)

static const op_case cpu_methods[] = {
    EACH_SHAPE("direct", ONLY_CPU),
    EACH_SHAPE("packed", ONLY_CPU),
    EACH_SHAPE("openblas", ONLY_CPU),
    FORCED("openblas", BOTH, "530x20 20x515", 1 << CPU_AVX2),
    FORCED("dots", BOTH, "3x11x5 3x5x1", ONLY_CPU),
};

CASE_TABLE(matmul, cpu_methods)

static const op_case device_methods[] = {
    FORCED("panels", TYPE(F32), "2x9x700 700x1", 1 << OPENCL_SHARED),
    FORCED("tiled", TYPE(F32), "3x1x5x9 2x9x3", 1 << OPENCL_DISCRETE),
    FORCED("dots", TYPE(F32), "3x1x29x37 2x37x70", 1 << OPENCL_SHARED),
};

CASE_TABLE(matmul, device_methods)

TEST_EACH(matmul, small_groups_without_fp64, 2) {
    static const op_case rows[] = {SINGLE("2x37x600 600x41"), SINGLE("9x3000 3000")};
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.max_group_size = _i ? 32 : 1;
    options.test.local_memory_bytes = 4096;
    options.test.no_fp64 = true;
    run_cases(rows, sizeof rows / sizeof *rows, &options, OPENCL_DISCRETE);
}
