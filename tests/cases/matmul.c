/* Rows of the case table: matrix products. */
#include "tests/cases/products_terms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A vector becomes a row on the left and a column on the right. */
static tensor as_matrices(tensor operand, bool on_left) {
    if (operand.rank > 1) return operand;
    operand.rank = 2;
    operand.shape[1] = operand.shape[0];
    operand.shape[!on_left] = 1;
    return operand;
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
    tensor left = as_matrices(inputs[0], true), right = as_matrices(inputs[1], false);
    expectation expected = product_form(&left, &right);
    tensor matrices = expected.form, *result = &expected.form;
    int64_t depth = size_from_end(&left, 1), columns = size_from_end(&right, 1), at[KILN_MAX_RANK];
    if (inputs[0].rank == 1) result->shape[result->rank - 2] = columns;
    for (int i = 0; i < 2; i++)
        if (inputs[i].rank == 1) result->shape[--result->rank] = 0;
    bool adds = !strcmp(row->op, "matmul_add");
    double alpha = adds ? case_number(row, "alpha") : 1, beta = adds ? case_number(row, "beta") : 0;
    term *a = terms_of(&left), *b = terms_of(&right);
    for (int64_t index = 0; index < result->count; index++) {
        tensor_unravel(&matrices, index, at);
        int64_t column = at[matrices.rank - 1];
        at[matrices.rank - 1] = 0;
        int64_t first_left = tensor_locate(&left, matrices.rank, at);
        at[matrices.rank - 2] = 0;
        int64_t first_right = tensor_locate(&right, matrices.rank, at) + column;
        term sum = {0};
        for (int64_t i = 0; i < depth; i++)
            add_product(&sum, &a[first_left + i], &b[first_right + i * columns]);
        sum = term_times(sum, term_of_number(alpha));
        if (beta != 0) {
            tensor_unravel(result, index, at);
            term addend = term_at(&inputs[2], tensor_locate(&inputs[2], result->rank, at));
            sum = term_plus(sum, term_times(addend, term_of_number(beta)));
        }
        expect_term(&expected, index, sum, 4);
    }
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

static void fill_nan_addend(tensor *inputs, int count, generator *source) {
    for (int i = 0; i < count; i++) fill_plain(&inputs[i], source);
    for (int64_t i = 0; i < inputs[2].count; i++) tensor_set(&inputs[2], i, NAN);
}

/* Mostly false, so that the products are not all true. */
static void fill_sparse(tensor *inputs, int count, generator *source) {
    for (int i = 0; i < count; i++)
        for (int64_t j = 0; j < inputs[i].count; j++)
            tensor_set(&inputs[i], j, !random_below(source, 6));
}

#define BOTH (TYPE(F32) | TYPE(F64))
#define INEXACT (BOTH | COMPLEX_TYPES)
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

#define TYPED_ROW(types, shapes, only) \
    { "matmul", types, shapes, NULL, matmul_reference, NULL, NULL, only }
/* u8 runs the 32-bit kernels. */
#define WRAPPING (TYPE(U8) | TYPE(I32) | TYPE(U64))

static const op_case other_types[] = {
    TYPED_ROW(COMPLEX_TYPES | WRAPPING, "50x5x7 50x7x3", NOT_SHARED),
    TYPED_ROW(COMPLEX_TYPES | WRAPPING, "23x131 131", ONLY_CPU),
    TYPED_ROW(COMPLEX_TYPES | WRAPPING, "25x530 530x75", ONLY_CPU),
    TYPED_ROW(COMPLEX_TYPES, "5x2100 2100x3", 0),
    TYPED_ROW(NUMBER_TYPES, "2x37x41 41x43", 0),
    {"matmul", TYPE(F16), "3x3001 3001", NULL, matmul_reference, .only = ONLY_CPU},
    {"matmul", TYPE(BOOL), "19x33 33x21", NULL, matmul_reference, fill_sparse, .only = ONLY_CPU},
};

CASE_TABLE(matmul, other_types)

/* 67 products leave a few over for every vector width. */
#define SQUARES(types, side) \
    FORCED("squares", types, "67x" #side "x" #side " 67x" #side "x" #side, ONLY_CPU)
#define BY_VECTORS(types, side) \
    FORCED("squares", types, "9x" #side "x" #side " 9x" #side "x1", ONLY_CPU)
#define WIDE (INEXACT | TYPE(U32) | TYPE(I64))

static const op_case squares[] = {
    SQUARES(WIDE, 2),
    SQUARES(WIDE, 3),
    SQUARES(WIDE, 4),
    SQUARES(WIDE, 7),
    SQUARES(WIDE, 8),
    SQUARES(BOTH, 13),
    BY_VECTORS(WIDE, 3),
    BY_VECTORS(BOTH, 8),
    FORCED("squares", WIDE, "4x4 3x1x5x4x4", ONLY_CPU),
    FORCED("squares", TYPE(F32), "9001x4x4 9001x4x4", ONLY_CPU),
};

CASE_TABLE(matmul, squares)

#define ADDING(name, types, shapes, only) \
    { "matmul_add", types, shapes, "alpha=-3 beta=2", matmul_reference, NULL, name, only }
#define ADDS(shapes) ADDING(NULL, INEXACT | TYPE(I32), shapes, 0)

static const op_case sums[] = {
    ADDS("37x41 41x43 37x43"),
    ADDS("19x530 530x35 35"),
    ADDS("3x19x5 5x21 19x21"),
    ADDS("3x19x5 5x21 3x19x21"),
    ADDING(NULL, INEXACT, "9x1x5 5x21 9x1x21", ONLY_CPU),
    ADDING(NULL, INEXACT, "3x1x4x5 2x5x3 2x4x1", ONLY_CPU),
    ADDS("40x4x4 40x4x4 40x4x4"),
    ADDS("23x131 131 23"),
    ADDS("23x31 31 ()"),
    ADDS("31 31x23 23"),
    ADDS("2x5x2100 2x2100x3 5x3"),
    ADDING(NULL, INEXACT, "3x0 0x4 3x4", ONLY_CPU),
    ADDING(NULL, TYPE(I8) | TYPE(U64) | TYPE(F16), "7x9 9x5 7x5", ONLY_CPU),
    ADDING("openblas", INEXACT, "2x19x23 23x17 19x17", ONLY_CPU),
    ADDING("packed", INEXACT, "19x600 600x70 19x70", ONLY_CPU),
    {"matmul_add", INEXACT, "33x33 33x33 33x33", "alpha=0.5 beta=0", matmul_reference,
     fill_nan_addend},
    {"matmul_add", INEXACT, "2x2 2x2", "alpha=0.5 beta=0", matmul_reference},
    /* Large enough for OpenBLAS, which would not read the factors. */
    {"matmul_add", BOTH, "101x103 103x105", "alpha=0 beta=0", matmul_reference, fill_rare_specials,
     .only = ONLY_CPU},
};

CASE_TABLE(matmul, sums)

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
    static const op_case rows[] = {TYPED_ROW(TYPE(F32), "2x37x600 600x41", 0),
                                   TYPED_ROW(TYPE(F32), "9x3000 3000", 0),
                                   TYPED_ROW(TYPE(F32), "9x5x6 9x6x7", 0)};
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.max_group_size = _i ? 32 : 1;
    options.test.local_memory_bytes = 4096;
    options.test.no_fp64 = true;
    run_cases(rows, sizeof rows / sizeof *rows, &options, OPENCL_DISCRETE);
}
