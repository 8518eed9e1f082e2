/* The complex maths functions against the C library's long double ones. The case table cannot hold
 * each part to its own error bound, or say which signs C99 leaves open, so this file compares. */
#include "tests/cases/map_domain.h"
#include "tests/cases/map_reference.h"

#include <math.h>

static number expm1_reference(number z) {
    long double x = creall(z), y = cimagl(z), half = sinl(y / 2);
    number w = cexpl(z);
    return FROM_PARTS(fabsl(x) < 1 ? expm1l(x) * cosl(y) - 2 * half * half : creall(w) - 1,
                      cimagl(w));
}

static number log1p_reference(number z) {
    long double x = creall(z), y = cimagl(z);
    number w = clogl(FROM_PARTS(1 + x, y));
    return cabsl(z) < 0.5L ? FROM_PARTS(log1pl(x * (2 + x) + y * y) / 2, cimagl(w)) : w;
}

static number log2_reference(number z) { return clogl(z) / logl(2); }
static number log10_reference(number z) { return clogl(z) / logl(10); }

static number sign_reference(number z) {
    long double x = creall(z), y = cimagl(z);
    if (isnan(x) || isnan(y)) return FROM_PARTS(NAN, NAN);
    if (isinf(x) || isinf(y)) z = FROM_PARTS(copysignl(!!isinf(x), x), copysignl(!!isinf(y), y));
    return z == 0 ? z : z / cabsl(z);
}

static const struct function {
    const char *op;
    number (*reference)(number);
    bool cancels; /* its real part has zeros off the axes, so only the whole result is accurate */
} functions[] = {
    {"sqrt", csqrtl},
    {"exp", cexpl},
    {"log", clogl, true},
    {"sign", sign_reference},
    {"expm1", expm1_reference, true},
    {"log1p", log1p_reference, true},
    {"log2", log2_reference, true},
    {"log10", log10_reference, true},
    {"sinh", csinhl},
    {"cosh", ccoshl},
    {"tanh", ctanhl},
    {"sin", csinl},
    {"cos", ccosl},
    {"tan", ctanl},
    {"asin", casinl},
    {"acos", cacosl},
    {"atanh", catanhl},
    {"asinh", casinhl},
    {"acosh", cacoshl},
    {"atan", catanl},
};

enum { FUNCTION_COUNT = sizeof functions / sizeof *functions, ULPS = 8 };

static kiln_dtype part_of(kiln_dtype dtype) { return dtype == KILN_C64 ? KILN_F32 : KILN_F64; }

/* Every pair of edges, then the whole range, and a quarter of them on or near the unit circle. */
static tensor whole_plane(kiln_dtype dtype, int64_t count) {
    generator source = {dtype};
    tensor parts[2] = {tensor_create(part_of(dtype), 1, &count),
                       tensor_create(part_of(dtype), 1, &count)};
    tensor plane = tensor_create(dtype, 1, &count);
    fill_domain(parts, 2, &source);
    for (int64_t i = 0; i < count; i++) {
        number z = FROM_PARTS(tensor_real(&parts[0], i), tensor_real(&parts[1], i));
        long double radius = 1 + ldexpl(random_unit(&source) - 0.5, -(int)(i % 64));
        tensor_set(&plane, i, i < count * 3 / 4 ? z : radius * cexpl(I * creall(z)));
    }
    tensor_free(&parts[0]);
    tensor_free(&parts[1]);
    return plane;
}

static bool part_is_right(kiln_dtype dtype, long double actual, long double expected,
                          long double scale, bool sign_is_open) {
    if (isnan(actual) || isnan(expected)) return isnan(actual) && isnan(expected);
    if (sign_is_open) actual = copysignl(actual, expected);
    if (actual == expected) return !signbit(actual) == !signbit(expected);
    long double tolerance = ULPS * type_ulp(dtype, isfinite(scale) ? scale : expected);
    if (isinf(actual)) return actual == type_round(dtype, expected + copysignl(tolerance, actual));
    return isfinite(expected) && fabsl(actual - expected) <= tolerance;
}

static void check_element(const struct function *function, kiln_dtype dtype, number z, number got) {
    number wanted = function->reference(z);
    long double x = creall(z), y = cimagl(z), re = creall(wanted), im = cimagl(wanted);
    /* Signs are open beside a NaN, and where an infinite angle leaves a zero with no direction. */
    bool open =
        isnan(x) || isnan(y) || isnan(re) || isnan(im) || (isinf(x) && isinf(y) && re * im == 0);
    ck_assert_msg(part_is_right(dtype, creall(got), re, function->cancels ? cabsl(wanted) : re,
                                open || (function->cancels && re == 0)) &&
                      part_is_right(dtype, cimagl(got), im, im, open),
                  "%s(%La, %La) in %s is (%La, %La), not (%La, %La)", function->op, x, y,
                  kiln_dtype_name(dtype), creall(got), cimagl(got), re, im);
}

static void check_functions(kiln_context *context, kiln_dtype dtype) {
    kiln_scope *scope = kiln_begin(context);
    tensor plane = whole_plane(dtype, run_is_thorough() ? 20011 : 3001);
    kiln_array z = kiln_from(scope, plane.data, dtype, 1, &plane.count), results[FUNCTION_COUNT];
    for (int i = 0; i < FUNCTION_COUNT; i++)
        results[i] = kiln_call(scope, functions[i].op, 1, &z, 0, NULL);
    ASSERT_OK(kiln_eval(scope, FUNCTION_COUNT, results));
    for (int i = 0; i < FUNCTION_COUNT; i++) {
        tensor result = tensor_read(scope, results[i]);
        ck_assert(result.dtype == dtype && result.count == plane.count);
        for (int64_t at = 0; at < plane.count; at++)
            check_element(&functions[i], dtype, tensor_get(&plane, at), tensor_get(&result, at));
        tensor_free(&result);
    }
    tensor_free(&plane);
    ASSERT_OK(kiln_end(scope));
}

TEST_EACH(complex_maths, functions_hold_over_the_whole_plane, CPU_BACKEND_COUNT + 1) {
    kiln_context *context = open_backend(_i);
    check_functions(context, KILN_C64);
    if (!is_opencl(_i) || run_is_thorough()) check_functions(context, KILN_C128);
    close_backend(context, _i);
}

/* Elsewhere in a vector, an element has other neighbours, which take other branches. */
TEST_EACH(complex_maths, results_do_not_depend_on_position, CPU_BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    for (kiln_dtype dtype = KILN_C64; dtype <= KILN_C128; dtype++) {
        kiln_scope *scope = kiln_begin(context);
        tensor plane = whole_plane(dtype, 1001);
        kiln_array z = kiln_from(scope, plane.data, dtype, 1, &plane.count);
        kiln_array thirds = kiln_slice(scope, z, 0, 0, plane.count, 3);
        for (int i = 0; i < FUNCTION_COUNT; i++) {
            tensor all = tensor_read(scope, kiln_call(scope, functions[i].op, 1, &z, 0, NULL));
            expectation expected = expectation_create(dtype, 1, &(int64_t){(all.count + 2) / 3});
            for (int64_t at = 0; at < all.count; at += 3)
                expected.values[at / 3] = tensor_get(&all, at);
            expectation_check(&expected, scope,
                              kiln_call(scope, functions[i].op, 1, &thirds, 0, NULL),
                              functions[i].op);
            expectation_free(&expected);
            tensor_free(&all);
        }
        tensor_free(&plane);
        ASSERT_OK(kiln_end(scope));
    }
    close_backend(context, _i);
}

/* The exponents are whole, real and complex in turn. */
static void fill_powers(tensor *inputs, int count, generator *source) {
    for (int i = 0; i < count; i++) fill_plain(&inputs[i], source);
    for (int64_t i = 0; i < inputs->count; i++) {
        number a = tensor_get(inputs, i), b = tensor_get(&inputs[1], i);
        tensor_set(inputs, i, i % 3 == 0 ? a / cabsl(a) * (2 + creall(a)) / 2 : 9 * a);
        tensor_set(&inputs[1], i,
                   i % 3 == 0   ? rintl(70 * creall(b))
                   : i % 3 == 1 ? 5 * creall(b)
                                : 5 * b);
    }
}

static expectation power_reference(const op_case *row, const tensor *inputs) {
    (void)row;
    expectation expected = expectation_create(inputs->dtype, inputs->rank, inputs->shape);
    for (int64_t i = 0; i < inputs->count; i++) {
        number a = tensor_get(inputs, i), b = tensor_get(&inputs[1], i);
        expected.values[i] = cpowl(a, b);
        expected.tolerances[i] = (ULPS + 4 * cabsl(b) * (1 + cabsl(clogl(a)))) *
                                 type_ulp(inputs->dtype, cabsl(expected.values[i]));
    }
    return expected;
}

static const op_case powers[] = {
    {"pow", COMPLEX_TYPES, "7x149 7x149", NULL, power_reference, fill_powers, .only = NOT_SHARED}};

CASE_TABLE(complex_maths, powers)

TEST_EACH(complex_maths, simple_powers_are_exact, CPU_BACKEND_COUNT + 1) {
    const float complex a[] = {1 + I, 1 + I, 2, 0, 0, 0, NAN, I, -2};
    const float complex b[] = {2, -2, 10, 0, 2.5F, 2 + I, 0, 63, 3};
    const float complex powers_of_a[] = {2 * I, -0.5F * I, 1024, 1, 0, 0, 1, -I, -8};
    enum { COUNT = sizeof a / sizeof *a };
    float complex out[COUNT];
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    kiln_read(s,
              kiln_pow(s, kiln_from(s, a, KILN_C64, KILN_SHAPE(COUNT)),
                       kiln_from(s, b, KILN_C64, KILN_SHAPE(COUNT))),
              out, sizeof out);
    ASSERT_OK(kiln_end(s));
    for (int i = 0; i < COUNT; i++)
        ck_assert_msg(out[i] == powers_of_a[i], "power %d is (%g, %g)", i, crealf(out[i]),
                      cimagf(out[i]));
    close_backend(context, _i);
}
