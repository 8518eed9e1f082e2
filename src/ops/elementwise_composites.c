/* Elementwise ops that are a few maps, which fuse like any others. */
#include "src/ops/elementwise.h"
#include "src/ops/memory_order.h"
#include <float.h>
#include <kiln/elementwise.h>
#include <math.h>

#define LARGEST_F16 65504

typedef array_view composite(call *self, const array_view *operands);

static kiln_array run_composite(kiln_scope *scope, const char *name, composite *build, int count,
                                const kiln_array *arrays) {
    call self;
    array_view operands[MAX_OPERANDS];
    if (!call_begin(&self, scope, name, count, arrays, operands)) return NO_ARRAY;
    axis_order order = take_memory_order(count, count, operands);
    array_view result = build(&self, operands);
    return call_end_in_order(&self, KILN_OK, &order, &result);
}

/* Converts the operands to the type that a maths function would work in. */
static void make_inexact(call *self, int count, array_view *operands) {
    kiln_dtype dtype = KILN_F32;
    self->status = elementwise_type(OP_sqrt, count, operands, &dtype);
    for (int i = 0; i < count; i++) operands[i] = compose_cast(self, operands[i], dtype);
}

static bool require(call *self, const array_view *x, type_set types) {
    if (self->status == KILN_OK && !dtype_is(view_type(x), types))
        self->status = elementwise_refuse(view_type(x));
    return self->status == KILN_OK;
}

static array_view positive(call *self, const array_view *x) {
    require(self, x, TYPES_NUMBER);
    return *x;
}

static array_view true_divide(call *self, const array_view *operands) {
    kiln_dtype dtype = KILN_F32;
    self->status = elementwise_type(OP_sqrt, 2, operands, &dtype);
    array_view both[MAX_OPERANDS] = {operands[0], operands[1]};
    if (self->status == KILN_OK) self->status = elementwise_node(self, OP_div, dtype, both);
    return both[0];
}

static array_view reciprocal(call *self, const array_view *x) {
    array_view operands[] = {compose_integer(self, 1), *x};
    return self->status == KILN_OK ? true_divide(self, operands) : *x;
}

static array_view angle(call *self, const array_view *x) {
    if (!dtype_is(view_type(x), TYPES_COMPLEX))
        return COMPOSE(self, atan2, compose_integer(self, 0), *x);
    return COMPOSE(self, atan2, COMPOSE(self, imag, *x), COMPOSE(self, real, *x));
}

static array_view relu(call *self, const array_view *x) {
    require(self, x, TYPES_REAL);
    return COMPOSE(self, maximum, *x, compose_integer(self, 0));
}

kiln_array kiln_positive(kiln_scope *scope, kiln_array x) {
    return run_composite(scope, "positive", positive, 1, &x);
}

kiln_array kiln_true_divide(kiln_scope *scope, kiln_array a, kiln_array b) {
    return run_composite(scope, "true_divide", true_divide, 2, (kiln_array[]){a, b});
}

kiln_array kiln_reciprocal(kiln_scope *scope, kiln_array x) {
    return run_composite(scope, "reciprocal", reciprocal, 1, &x);
}

kiln_array kiln_angle(kiln_scope *scope, kiln_array x) {
    return run_composite(scope, "angle", angle, 1, &x);
}

kiln_array kiln_relu(kiln_scope *scope, kiln_array x) {
    return run_composite(scope, "relu", relu, 1, &x);
}

static array_view within_tolerance(call *self, array_view a, array_view b, double rtol,
                                   double atol) {
    array_view allowed = COMPOSE(self, mul, COMPOSE(self, abs, b), compose_real(self, rtol));
    allowed = COMPOSE(self, add, allowed, compose_real(self, atol));
    array_view distance = COMPOSE(self, abs, COMPOSE(self, sub, a, b));
    /* If only an infinite b allows an infinite distance, a subtraction makes NaN of that case. */
    if (rtol <= 0.5 && atol <= 1)
        return COMPOSE(self, less_equal, COMPOSE(self, sub, distance, allowed),
                       compose_real(self, 0));
    array_view finite =
        COMPOSE(self, bitwise_and, COMPOSE(self, isfinite, a), COMPOSE(self, isfinite, b));
    return COMPOSE(self, bitwise_and, COMPOSE(self, less_equal, distance, allowed), finite);
}

kiln_array kiln_isclose(kiln_scope *scope, kiln_array a, kiln_array b, double rtol, double atol,
                        bool equal_nan) {
    call self;
    array_view both[2];
    if (!call_begin(&self, scope, "isclose", 2, (kiln_array[]){a, b}, both)) return NO_ARRAY;
    if (!(rtol >= 0 && atol >= 0))
        return call_end(&self, FAIL(KILN_ERROR_ARGUMENT, "a tolerance is negative or NaN"), both);
    axis_order order = take_memory_order(2, 2, both);
    make_inexact(&self, 2, both);
    array_view result = COMPOSE(&self, bitwise_or, COMPOSE(&self, equal, both[0], both[1]),
                                within_tolerance(&self, both[0], both[1], rtol, atol));
    if (equal_nan)
        result = COMPOSE(&self, bitwise_or, result,
                         COMPOSE(&self, bitwise_and, COMPOSE(&self, isnan, both[0]),
                                 COMPOSE(&self, isnan, both[1])));
    return call_end_in_order(&self, KILN_OK, &order, &result);
}

enum { FOR_NAN, FOR_POSINF, FOR_NEGINF, REPLACEMENT_COUNT };

static array_view replace_in_part(call *self, array_view x, const array_view *with,
                                  bool saturates) {
    if (saturates)
        return COMPOSE(self, replace_nan,
                       COMPOSE(self, clamp, x, with[FOR_NEGINF], with[FOR_POSINF]), with[FOR_NAN]);
    array_view result = COMPOSE(self, replace_nan, x, with[FOR_NAN]);
    for (int i = FOR_POSINF; i <= FOR_NEGINF; i++) {
        array_view infinity = compose_real(self, i == FOR_POSINF ? INFINITY : -INFINITY);
        result = COMPOSE(self, where, COMPOSE(self, equal, x, infinity), with[i], result);
    }
    return result;
}

/* `given` holds the replacements that are not left out. */
static array_view nan_to_num(call *self, array_view x, const kiln_array *replacements,
                             const array_view *given) {
    kiln_dtype part = dtype_component(view_type(&x));
    double largest = part == KILN_F64 ? DBL_MAX : part == KILN_F32 ? FLT_MAX : LARGEST_F16;
    const double defaults[REPLACEMENT_COUNT] = {0, largest, -largest};
    array_view with[REPLACEMENT_COUNT];
    for (int i = 0; i < REPLACEMENT_COUNT; i++) {
        bool is_given = array_is_given(replacements[i]);
        if (is_given && !require(self, given, TYPES_ORDERED)) return x;
        with[i] = is_given ? *given++ : compose_real(self, defaults[i]);
        if (is_given && with[i].node->op != OP_constant)
            with[i] = compose_cast(self, with[i], part);
    }
    bool saturates =
        !array_is_given(replacements[FOR_POSINF]) && !array_is_given(replacements[FOR_NEGINF]);
    if (part == view_type(&x)) return replace_in_part(self, x, with, saturates);
    return COMPOSE(self, complex, replace_in_part(self, COMPOSE(self, real, x), with, saturates),
                   replace_in_part(self, COMPOSE(self, imag, x), with, saturates));
}

kiln_array kiln_nan_to_num(kiln_scope *scope, kiln_array x, kiln_array nan, kiln_array posinf,
                           kiln_array neginf) {
    const kiln_array replacements[REPLACEMENT_COUNT] = {nan, posinf, neginf};
    kiln_array arrays[1 + REPLACEMENT_COUNT] = {x};
    int count = 1;
    for (int i = 0; i < REPLACEMENT_COUNT; i++)
        if (array_is_given(replacements[i])) arrays[count++] = replacements[i];
    call self;
    array_view operands[1 + REPLACEMENT_COUNT];
    if (!call_begin(&self, scope, "nan_to_num", count, arrays, operands)) return NO_ARRAY;
    axis_order order = take_memory_order(1, count, operands);
    if (require(&self, operands, TYPES_ANY) && !dtype_is(view_type(operands), TYPES_BITS))
        operands[0] = nan_to_num(&self, operands[0], replacements, operands + 1);
    return call_end_in_order(&self, KILN_OK, &order, operands);
}
