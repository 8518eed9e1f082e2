#include "bench/elementwise/sweep.h"

#include <kiln/kiln.h>
#include <stdio.h>
#include <string.h>

typedef enum type_class {
    FLOATS,
    INEXACT,
    COMPLEXES,
    INTEGERS,
    BITS,
    TRUTHS,
    REALS,
    NUMBERS,
    STORED /* f16 too, for ops whose results are exactly rounded */
} type_class;

/* Where the operands lie. Integers cover all bit patterns, except as a divisor or a count. */
typedef enum domain { SIGNED, POSITIVE, OVER_ONE, DIVISOR, EXPONENT, COUNT_OF_BITS } domain;

static const struct {
    const char *group, *ops;
    type_class types;
    domain domain;
} classes[] = {
    {"maps", "add sub mul neg square abs equal not_equal copy positive cast", STORED},
    {"maps", "minimum maximum fmin fmax clamp less less_equal greater greater_equal", REALS},
    {"maps", "sign relu where", REALS},
    {"maps", "div true_divide", NUMBERS, DIVISOR},
    {"maps", "floor_divide rem mod", REALS, DIVISOR},
    {"maps", "conj real imag", COMPLEXES},
    {"maps", "complex floor ceil trunc signbit copysign nextafter fdim fma", FLOATS},
    {"maps", "round isnan isinf isfinite isclose nan_to_num reciprocal", INEXACT},
    {"maps", "bitwise_and bitwise_or bitwise_xor bitwise_invert", BITS},
    {"maps", "bitwise_left_shift bitwise_right_shift", INTEGERS, COUNT_OF_BITS},
    {"maps", "logical_and logical_or logical_xor logical_not", TRUTHS},
    {"maths", "pow", REALS, EXPONENT},
    {"maths", "angle", COMPLEXES},
    {"maths", "exp expm1 sin cos tan asin acos atan sinh cosh tanh asinh atanh", INEXACT},
    {"maths", "sqrt log log2 log10 log1p", INEXACT, POSITIVE},
    {"maths", "acosh", INEXACT, OVER_ONE},
    {"maths", "cbrt exp2 erf erfc atan2 hypot logaddexp", FLOATS},
    {"maths", "sigmoid silu softplus gelu gelu_tanh", FLOATS},
    {"maths", "rsqrt tgamma lgamma", FLOATS, OVER_ONE},
};

static bool is_inexact(kiln_dtype dtype) { return dtype >= KILN_F16 && dtype <= KILN_C128; }

/* From 1 to 9. */
static void generate_digits(const sample_array *array, uint64_t seed) {
    for (int64_t i = 0, count = sample_count(array); i < count; i++)
        sample_set(array, i, 1 + 8 * sample_unit(array->dtype, seed, i));
}

/* Of either sign, from 1/8 to 2. */
static void generate_halves(const sample_array *array, uint64_t seed) {
    for (int64_t i = 0, count = sample_count(array); i < count; i++)
        ((uint16_t *)array->data)[i] = (sample_word(seed, i) & 0x8fffU) | 0x3000U;
}

static const fill digits_fill = {"digits", generate_digits},
                  halves_fill = {"halves", generate_halves};

static kiln_dtype draw_type(type_class types) {
    switch (types) {
    case FLOATS: return DRAW(KILN_F32, KILN_F32, KILN_F64);
    case COMPLEXES: return DRAW(KILN_C64, KILN_C128);
    case INTEGERS: return DRAW(KILN_U8, KILN_I16, KILN_I32, KILN_I64);
    case TRUTHS: return KILN_BOOL;
    case INEXACT: return draw_type(DRAW(FLOATS, FLOATS, FLOATS, COMPLEXES));
    case BITS: return draw_type(DRAW(INTEGERS, INTEGERS, TRUTHS));
    case REALS: return draw_type(DRAW(FLOATS, INTEGERS));
    case NUMBERS: return draw_type(DRAW(REALS, REALS, REALS, COMPLEXES));
    default: return draw_integer(0, 7) ? draw_type(NUMBERS) : KILN_F16;
    }
}

static const fill *choose_fill(kiln_dtype dtype, domain values, int operand) {
    if (dtype == KILN_F16) return &halves_fill;
    if (values == OVER_ONE || (values >= DIVISOR && operand > 0)) return &digits_fill;
    return is_inexact(dtype) && values != POSITIVE && values != EXPONENT ? &signed_fill
                                                                         : &uniform_fill;
}

/* The last operand is as the first, a number, or broadcast. */
static void draw_last_operand(row *self) {
    sample_array *last = &self->inputs[self->input_count - 1];
    int form = (int)draw_integer(0, 5), inner = last->rank - 1;
    if (form == 0 && last->dtype != KILN_BOOL) {
        self->input_count--;
        self->has_constant = true;
        self->constant = (int)draw_integer(2, 7);
        extend_name(self, "by", "number");
    } else if ((form == 1 || form == 2) && last->rank > 1) {
        for (int axis = 0; axis <= inner; axis++)
            if ((axis == inner) == (form == 2)) last->shape[axis] = 1;
        last->view = VIEW_PACKED;
        extend_name(self, "by", form == 1 ? "row" : "column");
    }
}

static void draw_target_type(row *self) {
    kiln_dtype target = self->inputs->dtype;
    while (target == self->inputs->dtype)
        target = draw_type(target == KILN_C64 || target == KILN_C128 ? COMPLEXES : STORED);
    set_text(self, "dtype", kiln_dtype_name(target));
    extend_name(self, "to", kiln_dtype_name(target));
}

static void add_map(const char *op, int class, sweep_size size) {
    int64_t count = begin_draws(op, size);
    kiln_dtype dtype = draw_type(classes[class].types);
    if (dtype == KILN_C128 && size == SWEEP_LARGE) count /= 2;
    int operands = strcmp(op, "nan_to_num") ? kiln_find_op(op)->array_count : 1;
    row *added = add_drawn_row(classes[class].group, NULL, operands,
                               draw_array(dtype, DRAW(1, 2, 2, 3), count, NULL));
    for (int i = 0; i < operands; i++)
        added->inputs[i].fill = choose_fill(dtype, classes[class].domain, i);
    if (!strcmp(op, "where")) {
        added->inputs->dtype = KILN_BOOL;
        added->inputs->fill = &uniform_fill;
    }
    if (!strcmp(op, "cast")) draw_target_type(added);
    if (operands > 1) draw_last_operand(added);
}

void add_elementwise_sweep(void) {
    for (int i = 0; i < COUNT(classes); i++) {
        char name[32];
        int used;
        for (const char *rest = classes[i].ops; sscanf(rest, "%31s%n", name, &used) == 1;
             rest += used)
            for (sweep_size size = 0; size < SWEEP_SIZES; size++)
                add_map(kiln_find_op(name)->name, i, size);
    }
}
