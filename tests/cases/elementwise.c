/* Rows of the case table: elementwise ops and casts. */
#include "tests/cases/map_reference.h"

#include <math.h>

#undef complex /* it names an op here */

#define ANY_TYPES (NUMBER_TYPES | TYPE(BOOL))
#define BIT_TYPES (INTEGER_TYPES | TYPE(BOOL))
#define MATHS_TYPES (FLOAT_TYPES | TYPE(I16))

#define ROW(op, types, shapes, only) \
    { #op, types, shapes, NULL, map_reference, fill_all_awkward, NULL, only, false }
#define UNARY(op, types) MAP_ROWS(op, types, "7x149", fill_all_awkward)
#define BINARY(op, types) MAP_ROWS(op, types, "7x149 7x149", fill_all_awkward)
#define TERNARY(op, types) MAP_ROWS(op, types, "7x149 7x149 7x149", fill_all_awkward)

/* clang-format off */
static const op_case arithmetic[] = {
    BINARY(add, ANY_TYPES), BINARY(sub, NUMBER_TYPES), BINARY(mul, ANY_TYPES),
    BINARY(div, NUMBER_TYPES), BINARY(rem, REAL_TYPES), BINARY(mod, REAL_TYPES),
    BINARY(pow, REAL_TYPES), UNARY(neg, NUMBER_TYPES), UNARY(square, NUMBER_TYPES),
    UNARY(conj, NUMBER_TYPES), UNARY(abs, NUMBER_TYPES), UNARY(real, NUMBER_TYPES),
    UNARY(imag, NUMBER_TYPES), UNARY(sign, REAL_TYPES), UNARY(floor, REAL_TYPES),
    UNARY(ceil, REAL_TYPES), UNARY(trunc, REAL_TYPES), UNARY(round, NUMBER_TYPES),
    UNARY(copy, EVERY_TYPE), BINARY(minimum, ORDERED_TYPES), BINARY(maximum, ORDERED_TYPES),
    BINARY(fmin, ORDERED_TYPES), BINARY(fmax, ORDERED_TYPES), TERNARY(clamp, ORDERED_TYPES),
    BINARY(floor_divide, REAL_TYPES), BINARY(true_divide, ANY_TYPES), UNARY(reciprocal, ANY_TYPES),
    UNARY(positive, NUMBER_TYPES), UNARY(relu, REAL_TYPES), UNARY(angle, ANY_TYPES),
    BINARY(complex, MATHS_TYPES),
};

static const op_case logic[] = {
    TERNARY(where, ANY_TYPES), BINARY(equal, ANY_TYPES), BINARY(not_equal, ANY_TYPES),
    BINARY(less, ORDERED_TYPES), BINARY(less_equal, ORDERED_TYPES), BINARY(greater, ORDERED_TYPES),
    BINARY(greater_equal, ORDERED_TYPES), UNARY(isnan, ANY_TYPES), UNARY(isinf, ANY_TYPES),
    UNARY(isfinite, ANY_TYPES), UNARY(signbit, ORDERED_TYPES), BINARY(logical_and, ANY_TYPES),
    BINARY(logical_or, ANY_TYPES), BINARY(logical_xor, ANY_TYPES), UNARY(logical_not, ANY_TYPES),
    BINARY(bitwise_and, BIT_TYPES), BINARY(bitwise_or, BIT_TYPES), BINARY(bitwise_xor, BIT_TYPES),
    UNARY(bitwise_invert, BIT_TYPES), BINARY(bitwise_left_shift, INTEGER_TYPES),
    BINARY(bitwise_right_shift, INTEGER_TYPES),
};

static const op_case maths[] = {
    UNARY(sqrt, ORDERED_TYPES), UNARY(rsqrt, FLOAT_TYPES), UNARY(cbrt, FLOAT_TYPES),
    UNARY(exp, MATHS_TYPES), UNARY(exp2, FLOAT_TYPES), UNARY(expm1, FLOAT_TYPES),
    UNARY(log, MATHS_TYPES), UNARY(log2, FLOAT_TYPES), UNARY(log10, FLOAT_TYPES),
    UNARY(log1p, FLOAT_TYPES), UNARY(sin, MATHS_TYPES), UNARY(cos, FLOAT_TYPES),
    UNARY(tan, FLOAT_TYPES), UNARY(asin, FLOAT_TYPES), UNARY(acos, FLOAT_TYPES),
    UNARY(atan, FLOAT_TYPES), UNARY(sinh, FLOAT_TYPES), UNARY(cosh, FLOAT_TYPES),
    UNARY(tanh, FLOAT_TYPES), UNARY(asinh, FLOAT_TYPES), UNARY(acosh, FLOAT_TYPES),
    UNARY(atanh, FLOAT_TYPES), UNARY(erf, FLOAT_TYPES), UNARY(erfc, FLOAT_TYPES),
    UNARY(tgamma, FLOAT_TYPES), UNARY(lgamma, FLOAT_TYPES), BINARY(atan2, MATHS_TYPES),
    BINARY(hypot, FLOAT_TYPES), BINARY(copysign, FLOAT_TYPES), BINARY(nextafter, FLOAT_TYPES),
    BINARY(fdim, FLOAT_TYPES), TERNARY(fma, FLOAT_TYPES), BINARY(logaddexp, MATHS_TYPES),
    UNARY(sigmoid, MATHS_TYPES), UNARY(silu, FLOAT_TYPES), UNARY(softplus, FLOAT_TYPES),
    UNARY(gelu, FLOAT_TYPES), UNARY(gelu_tanh, FLOAT_TYPES),
};
/* clang-format on */

CASE_TABLE(elementwise, arithmetic)
CASE_TABLE(logic, logic)
CASE_TABLE(maths, maths)

/* Floats also land on and around the limits of every integer type. */
static void fill_for_casts(tensor *inputs, int count, generator *source) {
    fill_all_awkward(inputs, count, source);
    for (int i = 0; i < 140 && type_in(inputs->dtype, FLOAT_TYPES); i++) {
        long double power = ldexpl(i % 2 ? -1 : 1, i / 2);
        tensor_set(inputs, 3 * i + 0L, power);
        tensor_set(inputs, 3 * i + 1L, power - type_ulp(inputs->dtype, power) / 2);
        tensor_set(inputs, 3 * i + 2L,
                   power * (1 + 0x1p-11L + 0x1p-40L)); /* just over a tie of f16 */
    }
}

#define CAST(to)                                                                                   \
    {                                                                                              \
        "cast", ANY_TYPES, "1043", "dtype=" #to, cast_reference, fill_for_casts, NULL, NOT_SHARED, \
            false                                                                                  \
    }

static const op_case casts[] = {CAST(bool), CAST(i8),  CAST(u8),  CAST(i16), CAST(u16),
                                CAST(i32),  CAST(u32), CAST(i64), CAST(u64), CAST(f16),
                                CAST(f32),  CAST(f64), CAST(c64), CAST(c128)};

CASE_TABLE(casts, casts)

#define SIZED_TYPES (TYPE(U8) | TYPE(I16) | TYPE(F32) | TYPE(I64) | TYPE(C128))

/* The same op over the shapes that the tiling and the packs treat differently. */
static const op_case map_shapes[] = {
    {"sub", TYPE(U8) | TYPE(F32), "67x132 67x132", NULL, map_reference, .all_forms = true},
    ROW(sub, TYPE(F32), "() ()", 0),
    ROW(sub, TYPE(F32), "1x1 1", 0),
    ROW(sub, TYPE(F32), "0x5 5", 0),
    ROW(sub, TYPE(F32), "1031x3 3", 0),
    ROW(sub, TYPE(F32), "40x1 1x48", 0),
    ROW(sub, TYPE(F32), "2x3x1x2x3x1x2x3 2x1x2x1x3x2x1x3", 0),
    ROW(sub, TYPE(F32), "1000003 1000003", 0),
    ROW(sub, SIZED_TYPES, "5x70x1 70x131", ONLY_CPU),
    ROW(sub, SIZED_TYPES, "3x2100 ()", ONLY_CPU),
    ROW(copy, SIZED_TYPES, "131x97", ONLY_CPU),
    ROW(copy, SIZED_TYPES, "3x45x67", ONLY_CPU),
    ROW(copy, SIZED_TYPES, "45x67x3", ONLY_CPU),
    ROW(sub, TYPE(C128), "901x903 903", ONLY_CPU), /* large enough to stream */
    {"sub", TYPE(F32), "1043 1043", NULL, map_reference, .implementation = "tiled",
     .only = ONLY_CPU},
    {"sub", TYPE(F32), "200003 200003", NULL, map_reference, .implementation = "small",
     .only = ONLY_CPU},
};

CASE_TABLE(map_shapes, map_shapes)
