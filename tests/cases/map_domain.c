#include "tests/cases/map_domain.h"

#include <float.h>
#include <math.h>

format format_of(kiln_dtype dtype) {
    return dtype == KILN_F32 ? (format){FLT_MANT_DIG, FLT_MIN_EXP - FLT_MANT_DIG, FLT_MAX_EXP}
                             : (format){DBL_MANT_DIG, DBL_MIN_EXP - DBL_MANT_DIG, DBL_MAX_EXP};
}

int random_between(generator *source, int low, int high) {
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

void fill_domain(tensor *inputs, int count, generator *source) {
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
