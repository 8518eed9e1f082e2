#include "tests/cases/map_reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define IS(name) (!strcmp(op, name))

long double wrap_integer(kiln_dtype dtype, __int128 value) {
    __int128 modulus = (__int128)1 << (8 * kiln_dtype_size(dtype)), low = value & (modulus - 1);
    return (long double)(type_in(dtype, SIGNED_TYPES) && low >= modulus / 2 ? low - modulus : low);
}

static long double reciprocal_root(long double x) { return 1 / sqrtl(x); }

static long double sigmoid(long double x) { return 1 / (1 + expl(-x)); }
static long double gate(long double x, long double share) { return share == 0 ? -0.0L : x * share; }
static long double silu(long double x) { return gate(x, sigmoid(x)); }
static long double softplus(long double x) { return x > 1000 ? x : log1pl(expl(x)); }
static long double gelu(long double x) { return gate(x, erfcl(-x / sqrtl(2)) / 2); }
static long double gelu_tanh(long double x) {
    return gate(x, sigmoid(sqrtl(8 / acosl(-1)) * (x + 0.044715L * x * x * x)));
}
static long double log_add_exp(long double x, long double y) {
    return x == y ? x + logl(2) : fmaxl(x, y) + log1pl(expl(-fabsl(x - y)));
}

/* The error bounds, in ulps, are the OpenCL 1.2 specification's where it has the function, and
 * else those of docs/elementwise.md. */
static const struct library_function {
    const char *name;
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
    long double ulps;
} library[] = {
    {"sqrt", sqrtl, NULL, 3},
    {"rsqrt", reciprocal_root, NULL, 2},
    {"cbrt", cbrtl, NULL, 2},
    {"exp", expl, NULL, 3},
    {"exp2", exp2l, NULL, 3},
    {"expm1", expm1l, NULL, 3},
    {"log", logl, NULL, 3},
    {"log2", log2l, NULL, 3},
    {"log10", log10l, NULL, 3},
    {"log1p", log1pl, NULL, 2},
    {"sin", sinl, NULL, 4},
    {"cos", cosl, NULL, 4},
    {"tan", tanl, NULL, 5},
    {"asin", asinl, NULL, 4},
    {"acos", acosl, NULL, 4},
    {"atan", atanl, NULL, 5},
    {"sinh", sinhl, NULL, 4},
    {"cosh", coshl, NULL, 4},
    {"tanh", tanhl, NULL, 5},
    {"asinh", asinhl, NULL, 4},
    {"acosh", acoshl, NULL, 4},
    {"atanh", atanhl, NULL, 5},
    {"erf", erfl, NULL, 16},
    {"erfc", erfcl, NULL, 16},
    {"tgamma", tgammal, NULL, 16},
    {"lgamma", lgammal, NULL, 16},
    {"atan2", NULL, atan2l, 6},
    {"hypot", NULL, hypotl, 4},
    {"pow", NULL, powl, 16},
    {"floor", floorl, NULL, 0},
    {"ceil", ceill, NULL, 0},
    {"trunc", truncl, NULL, 0},
    {"round", rintl, NULL, 0},
    {"abs", fabsl, NULL, 0},
    {"rem", NULL, fmodl, 0},
    {"copysign", NULL, copysignl, 0},
    {"fdim", NULL, fdiml, 0.5L},
    {"sigmoid", sigmoid, NULL, 6},
    {"silu", silu, NULL, 6},
    {"softplus", softplus, NULL, 6},
    {"gelu", gelu, NULL, 16},
    {"gelu_tanh", gelu_tanh, NULL, 16},
    {"logaddexp", NULL, log_add_exp, 6},
};

static const struct library_function *find_function(const char *op) {
    for (size_t i = 0; i < sizeof library / sizeof *library; i++)
        if (IS(library[i].name)) return &library[i];
    return NULL;
}

/* Ops that give bool. Returns -1 for any other. */
static int truth(const char *op, number a, number b) {
    long double x = creall(a), y = creall(b);
    bool has_nan = isnan(x) || isnan(cimagl(a)), has_infinity = isinf(x) || isinf(cimagl(a));
    if (IS("equal")) return a == b;
    if (IS("not_equal")) return a != b;
    if (IS("less")) return x < y;
    if (IS("less_equal")) return x <= y;
    if (IS("greater")) return x > y;
    if (IS("greater_equal")) return x >= y;
    if (IS("isnan")) return has_nan;
    if (IS("isinf")) return has_infinity;
    if (IS("isfinite")) return !has_nan && !has_infinity;
    if (IS("signbit")) return signbit(x) != 0;
    if (IS("logical_and")) return a != 0 && b != 0;
    if (IS("logical_or")) return a != 0 || b != 0;
    if (IS("logical_xor")) return (a != 0) != (b != 0);
    return IS("logical_not") ? a == 0 : -1;
}

static long double smaller(long double x, long double y) {
    return isnan(x) || isnan(y) ? NAN : fminl(x, y);
}
static long double larger(long double x, long double y) { return -smaller(-x, -y); }

/* Ops that only pick among their operands. */
static bool pick(const char *op, const number *operands, number *result) {
    long double x = creall(operands[0]), y = creall(operands[1]);
    if (IS("where"))
        *result = operands[0] != 0 ? operands[1] : operands[2];
    else if (IS("copy") || IS("positive"))
        *result = operands[0];
    else if (IS("real"))
        *result = x;
    else if (IS("imag"))
        *result = cimagl(operands[0]);
    else if (IS("conj"))
        *result = conjl(operands[0]);
    else if (IS("minimum"))
        *result = smaller(x, y);
    else if (IS("maximum"))
        *result = larger(x, y);
    else if (IS("relu"))
        *result = larger(x, 0);
    else if (IS("complex"))
        *result = FROM_PARTS(x, y);
    else if (IS("fmin"))
        *result = fminl(x, y);
    else if (IS("fmax"))
        *result = fmaxl(x, y);
    else if (IS("clamp"))
        *result = smaller(larger(x, y), creall(operands[2]));
    else if (IS("sign"))
        *result = isnan(x) ? x : (x > 0) - (x < 0);
    else
        return false;
    return true;
}

static __int128 integer_power(__int128 base, __int128 exponent) {
    if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 ? base : 1) : 0;
    if (exponent == 0) return 1;
    uint64_t root = (uint64_t)integer_power(base, exponent / 2);
    return root * root * (uint64_t)(exponent % 2 ? base : 1);
}

static __int128 integer_rule(const char *op, kiln_dtype dtype, __int128 a, __int128 b) {
    bool shifts_out = b < 0 || b >= 8 * (int)kiln_dtype_size(dtype);
    if (IS("add")) return dtype == KILN_BOOL ? a || b : a + b;
    if (IS("sub")) return a - b;
    if (IS("mul") || IS("square")) return (uint64_t)a * (uint64_t)(IS("mul") ? b : a);
    if (IS("div")) return b ? a / b : 0;
    if (IS("rem")) return b ? a % b : 0;
    if (IS("mod")) return b ? (a % b + b) % b : 0;
    if (IS("floor_divide")) return b ? (a - (a % b + b) % b) / b : 0;
    if (IS("pow")) return integer_power(a, b);
    if (IS("neg")) return -a;
    if (IS("abs")) return a < 0 ? -a : a;
    if (IS("bitwise_and")) return a & b;
    if (IS("bitwise_or")) return a | b;
    if (IS("bitwise_xor")) return a ^ b;
    if (IS("bitwise_invert")) return dtype == KILN_BOOL ? !a : ~a;
    if (IS("bitwise_left_shift")) return shifts_out ? 0 : (uint64_t)a << b;
    if (IS("bitwise_right_shift")) return a >> (shifts_out ? 100 : b);
    return a; /* the roundings */
}

static long double next_after(kiln_dtype dtype, long double x, long double y) {
    if (isnan(x) || isnan(y) || x == y) return isnan(x) ? x : y;
    if (dtype == KILN_F32) return nextafterf((float)x, (float)y);
    if (dtype == KILN_F64) return nextafter((double)x, (double)y);
    if (isinf(x)) return copysignl(65504, x);
    long double step = type_ulp(dtype, (x < y) == (x >= 0) ? x : x * 0.9999L);
    return copysignl(type_round(dtype, x < y ? x + step : x - step), x == 0 ? y : x);
}

/* The exact quotient, rounded down, with NumPy's special values. */
static long double floor_divide(long double x, long double y) {
    long double rest = fmodl(x, y), whole = rintl((x - rest) / y);
    if (y == 0) return x / y;
    return copysignl(rest != 0 && (rest < 0) != (y < 0) ? whole - 1 : whole, x / y);
}

/* Sets the error bound in ulps, too. */
static number float_rule(const char *op, kiln_dtype dtype, const number *operands,
                         long double *ulps) {
    bool is_complex = type_in(dtype, COMPLEX_TYPES);
    number a = operands[0], b = IS("square") ? a : operands[1];
    long double x = creall(a), y = creall(b);
    /* A correctly rounded result is rounded twice here, first to long double. */
    *ulps = is_complex ? 4 : 0.501L;
    if (IS("add")) return a + b;
    if (IS("sub")) return is_complex ? a - b : x - y;
    if (IS("neg")) return -a;
    if (IS("mul") || IS("square")) return is_complex ? a * b : x * y;
    if (IS("fma")) return fmal(x, y, creall(operands[2]));
    if (IS("nextafter")) return next_after(dtype, x, y);
    if (IS("abs") && is_complex) return cabsl(a);
    if (IS("mod")) {
        long double rest = fmodl(x, y);
        return rest == 0 ? copysignl(0, y) : (rest < 0) != (y < 0) ? rest + y : rest;
    }
    *ulps = is_complex ? 6 : dtype == KILN_F32 ? 2.5L : 0.501L;
    if (IS("div") || IS("true_divide")) return is_complex ? a / b : x / y;
    if (IS("reciprocal")) return is_complex ? 1 / a : 1 / x;
    *ulps = 6;
    if (IS("angle")) return atan2l(cimagl(a), x);
    /* floor_divide is exact until its division's error reaches half a unit. */
    *ulps = IS("floor_divide") && type_ulp(dtype, x / y) >= 0.125L ? 4 : 0;
    if (IS("floor_divide")) return floor_divide(x, y);
    if (IS("round") && is_complex) return FROM_PARTS(rintl(x), rintl(cimagl(a)));
    const struct library_function *function = find_function(op);
    /* f16 is computed as f32, whose error hardly shows once it is rounded. */
    *ulps = function->ulps == 0 ? 0 : dtype == KILN_F16 ? 0.51L : function->ulps + 0.001L;
    return function->unary ? function->unary(x) : function->binary(x, y);
}

static kiln_dtype result_type(const char *op, kiln_dtype dtype) {
    if (truth(op, 0, 0) >= 0) return KILN_BOOL;
    if (IS("complex")) return result_type("sqrt", dtype) == KILN_F64 ? KILN_C128 : KILN_C64;
    if (type_in(dtype, COMPLEX_TYPES) && (IS("abs") || IS("real") || IS("imag") || IS("angle")))
        return dtype == KILN_C64 ? KILN_F32 : KILN_F64;
    const struct library_function *function = find_function(op);
    bool needs_float = (function && function->ulps > 0 && !IS("pow")) || IS("copysign") ||
                       IS("nextafter") || IS("fma") || IS("angle") || IS("true_divide") ||
                       IS("reciprocal");
    if (!needs_float || type_in(dtype, FLOAT_TYPES | COMPLEX_TYPES)) return dtype;
    return kiln_dtype_size(dtype) <= 2 ? KILN_F32 : KILN_F64;
}

static void expect_element(expectation *expected, int64_t index, const char *op, kiln_dtype dtype,
                           const number *operands) {
    number *value = &expected->values[index];
    kiln_dtype result = expected->form.dtype;
    int verdict = truth(op, operands[0], operands[1]);
    if (verdict >= 0) {
        *value = verdict;
    } else if (pick(op, operands, value)) {
        return;
    } else if (!type_in(result, FLOAT_TYPES | COMPLEX_TYPES)) {
        *value = wrap_integer(result, integer_rule(op, result, (__int128)creall(operands[0]),
                                                   (__int128)creall(operands[1])));
    } else {
        long double ulps;
        *value = float_rule(op, type_in(dtype, COMPLEX_TYPES) ? dtype : result, operands, &ulps);
        long double scale = type_in(dtype, COMPLEX_TYPES) ? cabsl(*value) : creall(*value);
        /* lgamma passes through zero, where only an absolute error makes sense. */
        if (IS("lgamma")) scale = fmaxl(fabsl(scale), 1);
        /* So does logaddexp, as the sum of the larger operand and a logarithm. */
        if (IS("logaddexp") && isfinite(scale))
            scale = fmaxl(fabsl(scale), scale - larger(creall(operands[0]), creall(operands[1])));
        expected->tolerances[index] = ulps * type_ulp(result, scale);
        expected->signed_zeros =
            !type_in(dtype, COMPLEX_TYPES) && !IS("lgamma") && !IS("logaddexp");
    }
}

expectation map_reference(const op_case *row, const tensor *inputs) {
    int count = kiln_find_op(row->op)->array_count, rank = 0;
    int64_t shape[KILN_MAX_RANK], at[KILN_MAX_RANK];
    for (int i = 0; i < count; i++) rank = inputs[i].rank > rank ? inputs[i].rank : rank;
    for (int axis = 0; axis < rank; axis++) {
        shape[axis] = 1;
        for (int i = 0; i < count; i++) {
            int own = axis - rank + inputs[i].rank;
            if (own >= 0 && inputs[i].shape[own] != 1) shape[axis] = inputs[i].shape[own];
        }
    }
    kiln_dtype dtype = inputs[0].dtype;
    expectation expected = expectation_create(result_type(row->op, dtype), rank, shape);
    bool converts = type_in(dtype, INTEGER_TYPES) && type_in(expected.form.dtype, FLOAT_TYPES);
    for (int64_t index = 0; index < expected.form.count; index++) {
        number operands[MOST_OPERANDS] = {0};
        tensor_unravel(&expected.form, index, at);
        for (int i = 0; i < count; i++) {
            operands[i] = tensor_get(&inputs[i], tensor_locate(&inputs[i], rank, at));
            if (converts) operands[i] = type_round(expected.form.dtype, creall(operands[i]));
        }
        expect_element(&expected, index, row->op, dtype, operands);
    }
    return expected;
}

static number convert(number value, kiln_dtype from, kiln_dtype to) {
    long double real = creall(value);
    if (to == KILN_BOOL) return value != 0;
    if (type_in(to, FLOAT_TYPES | COMPLEX_TYPES))
        return __builtin_complex(type_round(to, real), type_round(to, cimagl(value)));
    if (!type_in(from, FLOAT_TYPES | COMPLEX_TYPES)) return wrap_integer(to, (__int128)real);
    return isnan(real) ? 0 : fminl(fmaxl(truncl(real), type_lowest(to)), type_highest(to));
}

expectation cast_reference(const op_case *row, const tensor *inputs) {
    kiln_dtype to = 0;
    while (!case_has(row, "dtype", kiln_dtype_name(to))) to++;
    expectation expected = expectation_create(to, inputs->rank, inputs->shape);
    for (int64_t i = 0; i < inputs->count; i++)
        expected.values[i] = convert(tensor_get(inputs, i), inputs->dtype, to);
    return expected;
}
