/* Rows of the case table: the maths functions over their whole domain, and integer division where
 * an estimate of the quotient is most easily wrong. */
#include "tests/cases/map_reference.h"

#include <float.h>
#include <math.h>

typedef struct format {
    int digits, lowest_exponent, highest_exponent;
} format;

static format format_of(kiln_dtype dtype) {
    return dtype == KILN_F32 ? (format){FLT_MANT_DIG, FLT_MIN_EXP - FLT_MANT_DIG, FLT_MAX_EXP}
                             : (format){DBL_MANT_DIG, DBL_MIN_EXP - DBL_MANT_DIG, DBL_MAX_EXP};
}

static int random_between(generator *source, int low, int high) {
    return low + (int)random_below(source, high - low + 1);
}

static long double random_scaled(generator *source, int low_exponent, int high_exponent) {
    long double mantissa = 1 + ldexpl(random_bits(source), -64);
    return ldexpl(mantissa, random_between(source, low_exponent, high_exponent));
}

/* From 1/4 of it away down to its last place, on either side. */
static long double close_to(long double x, format type, generator *source) {
    long double offset = random_scaled(source, -type.digits - 1, -3);
    return x * (random_below(source, 2) ? 1 + offset : 1 - offset);
}

/* Where exp, sinh, exp2, erfc and the gammas overflow or underflow, and where methods change. */
static long double random_threshold(format type, generator *source) {
    long double top = type.highest_exponent, bottom = -type.lowest_exponent, ln2 = logl(2);
    const long double thresholds[] = {top * ln2,
                                      (top + 1) * ln2,
                                      bottom * ln2,
                                      top,
                                      bottom,
                                      sqrtl(bottom * ln2),
                                      ldexpl(1 / (top * ln2), type.highest_exponent),
                                      ldexpl(1, type.highest_exponent / 2),
                                      ldexpl(1, type.digits),
                                      0.5L,
                                      0.75L,
                                      1,
                                      1.5L,
                                      2,
                                      24,
                                      35.04L,
                                      171.62L,
                                      0x1p20L,
                                      0x1p40L,
                                      0x1p60L};
    return thresholds[random_below(source, sizeof thresholds / sizeof *thresholds)];
}

static long double random_size(format type, generator *source) {
    switch (random_below(source, 12)) {
    case 0:
    case 1: return random_scaled(source, type.lowest_exponent, type.highest_exponent - 1);
    case 2: return random_scaled(source, type.lowest_exponent, type.lowest_exponent + 60);
    case 3: return random_scaled(source, type.highest_exponent - 9, type.highest_exponent - 1);
    case 4: return random_scaled(source, -45, 45);
    case 5: return random_scaled(source, -4, 1);
    case 6: return 45 * random_unit(source);
    case 7: return (16 - type.lowest_exponent) * random_unit(source);
    case 8: return close_to(random_between(source, 1, type.digits > 24 ? 190 : 45), type, source);
    case 9: return floorl(random_scaled(source, 0, 44)) * acosl(0);
    case 10: return random_between(source, 0, 60) / 2.0L;
    default: return close_to(random_threshold(type, source), type, source);
    }
}

enum { EDGE_COUNT = 24 };

static long double edge(format type, int64_t index) {
    long double last_odd = ldexpl(1, type.digits) - 1;
    const long double sizes[EDGE_COUNT / 2] = {
        0,
        0.5L,
        1,
        2,
        3,
        last_odd,
        last_odd / 2,
        ldexpl(1, type.lowest_exponent),
        ldexpl(1, type.lowest_exponent + type.digits - 1),
        ldexpl(last_odd, type.highest_exponent - type.digits),
        INFINITY,
        NAN};
    return (index % 2 ? -1 : 1) * sizes[index / 2 % (EDGE_COUNT / 2)];
}

/* Every pair of edges comes first. Kinds are mixed, so each vector has lanes on different paths. */
static void fill_domain(tensor *inputs, int count, generator *source) {
    format type = format_of(inputs->dtype);
    for (int operand = 0; operand < count; operand++)
        for (int64_t i = 0; i < inputs->count; i++) {
            long double size = random_size(type, source);
            tensor_set(&inputs[operand], i,
                       operand < 2 && i < EDGE_COUNT * EDGE_COUNT
                           ? edge(type, operand ? i / EDGE_COUNT : i)
                       : random_below(source, 2) ? size
                                                 : -size);
        }
}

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

/* The addend cancels the product's leading bits. */
static void fill_cancelling(tensor *inputs, int count, generator *source) {
    fill_domain(inputs, count, source);
    for (int64_t i = 0; i < inputs->count; i++)
        tensor_set(&inputs[2], i, -tensor_real(&inputs[0], i) * tensor_real(&inputs[1], i));
}

#define VECTOR_TYPES (TYPE(F32) | TYPE(F64))
#define ROW(op, types, shapes, fill) \
    { #op, types, shapes, NULL, map_reference, fill, NULL, NOT_SHARED, false }
#define UNARY(op) ROW(op, VECTOR_TYPES, "12007", fill_domain)
#define BINARY(op) ROW(op, VECTOR_TYPES, "12007 12007", fill_domain)

/* clang-format off */
static const op_case whole_domain[] = {
    UNARY(sqrt), UNARY(rsqrt), UNARY(cbrt), UNARY(exp), UNARY(exp2), UNARY(expm1),
    UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p),
    UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan),
    UNARY(sinh), UNARY(cosh), UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh),
    UNARY(erf), UNARY(erfc), UNARY(tgamma), UNARY(lgamma),
    UNARY(floor), UNARY(ceil), UNARY(trunc), UNARY(round),
    BINARY(pow), BINARY(atan2), BINARY(hypot), BINARY(rem), BINARY(mod), BINARY(nextafter),
    ROW(pow, VECTOR_TYPES, "12007 12007", fill_finite_powers),
    ROW(fma, VECTOR_TYPES, "12007 12007 12007", fill_domain),
    ROW(fma, VECTOR_TYPES, "12007 12007 12007", fill_cancelling),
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

#define DIVISION(op)                                                                       \
    {                                                                                      \
#op, INTEGER_TYPES, "12007 12007", NULL, map_reference, fill_near_multiples, NULL, \
            ONLY_CPU, false                                                                \
    }

static const op_case near_multiples[] = {DIVISION(div), DIVISION(rem), DIVISION(mod)};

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
        {"exp", 0, 0, 1},      {"exp2", 10, 0, 1024}, {"log", 1, 0, 0},
        {"log2", 1024, 0, 10}, {"log10", 10, 0, 1},   {"log10", 1e4, 0, 4},
        {"log10", 1e7, 0, 7},  {"cos", 0, 0, 1},      {"cosh", 0, 0, 1},
        {"tanh", 50, 0, 1},    {"cbrt", 27, 0, 3},    {"cbrt", -1000, 0, -10},
        {"pow", 10, 2, 100},   {"pow", -3, 5, -243},  {"pow", 49, 0.5, 7},
        {"pow", 2, -3, 0.125}, {"hypot", 3, 4, 5},    {"erf", 10, 0, 1},
        {"erfc", 0, 0, 1},     {"tgamma", 1, 0, 1},   {"tgamma", 11, 0, 3628800},
        {"lgamma", 1, 0, 0},   {"lgamma", 2, 0, 0},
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
