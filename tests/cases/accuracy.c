/* Rows of the case table: the maths functions over their whole domain, and integer division where
 * an estimate of the quotient is most easily wrong. */
#include "tests/cases/map_domain.h"
#include "tests/cases/map_reference.h"

#include <math.h>
#include <stdlib.h>

/* Exponents that spread the results over all the finite values, which magnifies errors in log. */
static void fill_finite_powers(tensor *inputs, int count, generator *source) {
    fill_domain(inputs, count, source);
    for (int64_t i = 0; i < inputs->count; i++) {
        long double base = fabsl(tensor_real(inputs, i));
        long double doublings =
            (2 * random_unit(source) - 1) * format_of(inputs->dtype).lowest_exponent;
        tensor_set(&inputs[0], i, base);
        tensor_set(&inputs[1], i, doublings / log2l(base));
    }
}

static int compare_values(const void *a, const void *b) {
    long double x = *(const long double *)a, y = *(const long double *)b;
    return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
}

/* In order, so that long runs of elements take a kernel's short cuts, right up to their limits. */
static void fill_in_order(tensor *inputs, int count, generator *source) {
    fill_domain(inputs, count, source);
    long double *values = calloc(inputs->count, sizeof *values);
    for (int64_t i = 0; i < inputs->count; i++) values[i] = tensor_real(inputs, i);
    qsort(values, inputs->count, sizeof *values, compare_values);
    for (int64_t i = 0; i < inputs->count; i++) tensor_set(inputs, i, values[i]);
    free(values);
}

/* The addend cancels the product's leading bits. */
static void fill_cancelling(tensor *inputs, int count, generator *source) {
    fill_domain(inputs, count, source);
    for (int64_t i = 0; i < inputs->count; i++)
        tensor_set(&inputs[2], i, -tensor_real(&inputs[0], i) * tensor_real(&inputs[1], i));
}

#define VECTOR_TYPES (TYPE(F32) | TYPE(F64))
#define UNARY(op) MAP_ROWS(op, VECTOR_TYPES, "12007", fill_domain)
#define IN_ORDER(op) \
    { #op, VECTOR_TYPES, "12007", NULL, map_reference, fill_in_order, NULL, ONLY_CPU, false }
#define BINARY(op) MAP_ROWS(op, VECTOR_TYPES, "12007 12007", fill_domain)

/* clang-format off */
static const op_case whole_domain[] = {
    UNARY(sqrt), UNARY(rsqrt), UNARY(cbrt), UNARY(exp), UNARY(exp2), UNARY(expm1),
    UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p),
    UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan),
    UNARY(sinh), UNARY(cosh), UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh),
    UNARY(erf), UNARY(erfc), UNARY(tgamma), UNARY(lgamma),
    UNARY(sigmoid), UNARY(silu), UNARY(softplus), UNARY(gelu), UNARY(gelu_tanh),
    BINARY(logaddexp), BINARY(floor_divide),
    UNARY(floor), UNARY(ceil), UNARY(trunc), UNARY(round),
    BINARY(pow), BINARY(atan2), BINARY(hypot), BINARY(rem), BINARY(mod), BINARY(nextafter),
    IN_ORDER(exp), IN_ORDER(expm1), IN_ORDER(log), IN_ORDER(log2), IN_ORDER(log10), IN_ORDER(log1p),
    IN_ORDER(rsqrt),
    MAP_ROWS(pow, VECTOR_TYPES, "12007 12007", fill_finite_powers),
    MAP_ROWS(fma, VECTOR_TYPES, "12007 12007 12007", fill_domain),
    MAP_ROWS(fma, VECTOR_TYPES, "12007 12007 12007", fill_cancelling),
};
/* clang-format on */

CASE_TABLE(accuracy, whole_domain)

/* Divisors of every length, and dividends within 1 of a multiple. */
static void fill_near_multiples(tensor *inputs, int count, generator *source) {
    kiln_dtype dtype = inputs->dtype;
    for (int i = 0; i < count; i++) fill_plain(&inputs[i], source);
    for (int64_t i = 0; i < inputs->count; i++) {
        __int128 a = (__int128)tensor_real(&inputs[0], i), b = (__int128)tensor_real(&inputs[1], i);
        b >>= random_below(source, 8 * (int64_t)kiln_dtype_size(dtype));
        if (b != 0) a += random_between(source, -1, 1) - a % b;
        tensor_set(&inputs[0], i, wrap_integer(dtype, a));
        tensor_set(&inputs[1], i, (long double)b);
    }
}

/* Runs of one divisor, which have a method of their own. */
static void fill_repeated_divisors(tensor *inputs, int count, generator *source) {
    fill_near_multiples(inputs, count, source);
    for (int64_t i = 0; i < inputs->count; i++) {
        __int128 a = (__int128)tensor_real(&inputs[0], i),
                 b = (__int128)tensor_real(&inputs[1], i - i % 256);
        if (i < 1024)
            b = (__int128)wrap_integer(inputs->dtype, (i < 512 ? 1 : -1) *
                                                          ((__int128)1 << (i / 256 % 2 ? 63 : 1)));
        if (b != 0) a += random_between(source, -1, 1) - a % b;
        tensor_set(&inputs[0], i, wrap_integer(inputs->dtype, a));
        tensor_set(&inputs[1], i, (long double)b);
    }
}

#define DIVISION_OF(op, types, fill) \
    { #op, types, "12007 12007", NULL, map_reference, fill, NULL, ONLY_CPU, false }
#define DIVISION(op)                                     \
    DIVISION_OF(op, INTEGER_TYPES, fill_near_multiples), \
        DIVISION_OF(op, TYPE(I64) | TYPE(U64), fill_repeated_divisors)

static const op_case near_multiples[] = {DIVISION(div), DIVISION(rem), DIVISION(mod),
                                         DIVISION(floor_divide)};

CASE_TABLE(accuracy, near_multiples)

static tensor apply(kiln_scope *scope, const char *op, const kiln_array *operands) {
    return tensor_read(scope,
                       kiln_call(scope, op, kiln_find_op(op)->array_count, operands, 0, NULL));
}

/* Alone, an element takes none of the branches that only its neighbours need. */
static void check_elements_alone(kiln_context *context, const op_case *row, kiln_dtype dtype) {
    const int64_t count = 2000;
    kiln_scope *scope = kiln_begin(context);
    generator source = {dtype};
    tensor inputs[MOST_OPERANDS];
    kiln_array whole[MOST_OPERANDS], single[MOST_OPERANDS];
    for (int i = 0; i < MOST_OPERANDS; i++) inputs[i] = tensor_create(dtype, 1, &count);
    row->fill(inputs, MOST_OPERANDS, &source);
    for (int i = 0; i < MOST_OPERANDS; i++) {
        whole[i] = kiln_from(scope, inputs[i].data, dtype, 1, &count);
        tensor_free(&inputs[i]);
    }
    tensor together = apply(scope, row->op, whole);
    for (int64_t at = 0; at < count; at++) {
        for (int i = 0; i < MOST_OPERANDS; i++)
            single[i] = kiln_slice(scope, whole[i], 0, at, at + 1, 1);
        tensor alone = apply(scope, row->op, single);
        long double x = tensor_real(&alone, 0), y = tensor_real(&together, at);
        if (isnan(x) ? !isnan(y) : x != y || signbit(x) != signbit(y))
            ck_abort_msg("%s of %s: %La alone, but %La among others", row->op,
                         kiln_dtype_name(dtype), x, y);
        tensor_free(&alone);
    }
    tensor_free(&together);
    ASSERT_OK(kiln_end(scope));
}

TEST_EACH(accuracy, results_do_not_depend_on_neighbours, CPU_BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    for (size_t i = 0; i < sizeof whole_domain / sizeof *whole_domain; i++) {
        if (whole_domain[i].only != ONLY_CPU) continue;
        check_elements_alone(context, &whole_domain[i], KILN_F32);
        check_elements_alone(context, &whole_domain[i], KILN_F64);
    }
    close_backend(context, _i);
}

/* The error bounds would let these be wrong, but users notice. */
TEST_EACH(accuracy, whole_results_are_exact, CPU_BACKEND_COUNT) {
    static const struct {
        const char *op;
        double a, b, result;
    } rows[] = {
        {"exp", 0, 0, 1},
        {"exp2", 10, 0, 1024},
        {"log", 1, 0, 0},
        {"rsqrt", 1, 0, 1},
        {"rsqrt", 4, 0, 0.5},
        {"log2", 1024, 0, 10},
        {"log10", 10, 0, 1},
        {"log10", 1e4, 0, 4},
        {"log10", 1e7, 0, 7},
        {"cos", 0, 0, 1},
        {"cosh", 0, 0, 1},
        {"tanh", 50, 0, 1},
        {"cbrt", 27, 0, 3},
        {"cbrt", -1000, 0, -10},
        {"pow", 10, 2, 100},
        {"pow", -3, 5, -243},
        {"pow", 49, 0.5, 7},
        {"pow", 2, -3, 0.125},
        {"hypot", 3, 4, 5},
        {"erf", 10, 0, 1},
        {"erfc", 0, 0, 1},
        {"tgamma", 1, 0, 1},
        {"tgamma", 11, 0, 3628800},
        {"lgamma", 1, 0, 0},
        {"lgamma", 2, 0, 0},

        {"sigmoid", 0, 0, 0.5},
        {"sigmoid", 50, 0, 1},
        {"silu", 50, 0, 50},
        {"gelu", 10, 0, 10},
        {"gelu_tanh", 10, 0, 10},
        {"softplus", 50, 0, 50},
        {"floor_divide", 1, 0.1, 9},
    };
    kiln_context *context = open_backend(_i);
    kiln_scope *scope = kiln_begin(context);
    for (size_t i = 0; i < 2 * (sizeof rows / sizeof *rows); i++) {
        kiln_dtype dtype = i % 2 ? KILN_F64 : KILN_F32;
        const kiln_array operands[] = {
            kiln_cast(scope, kiln_from(scope, &rows[i / 2].a, KILN_F64, KILN_SHAPE(1)), dtype),
            kiln_cast(scope, kiln_from(scope, &rows[i / 2].b, KILN_F64, KILN_SHAPE(1)), dtype)};
        tensor result = apply(scope, rows[i / 2].op, operands);
        long double value = tensor_real(&result, 0);
        ck_assert_msg(
            value == rows[i / 2].result && !signbit(value) == !signbit(rows[i / 2].result),
            "%s(%g) in %s is %.20Lg", rows[i / 2].op, rows[i / 2].a, kiln_dtype_name(dtype), value);
        tensor_free(&result);
    }
    ASSERT_OK(kiln_end(scope));
    close_backend(context, _i);
}
