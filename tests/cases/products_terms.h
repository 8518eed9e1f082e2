/* Sums of products for references: in long double, modulo 2^64, and in magnitude, all at once. */
#ifndef TESTS_CASES_PRODUCTS_TERMS_H
#define TESTS_CASES_PRODUCTS_TERMS_H

#include "tests/support/case_table.h"

typedef struct term {
    long double real, imaginary;
    double magnitude;
    uint64_t bits;
} term;

term term_of_number(number value);
static inline term term_at(const tensor *source, int64_t index) {
    return term_of_number(tensor_get(source, index));
}

/* Every element; the caller frees them. */
term *terms_of(const tensor *source);

static inline term term_plus(term a, term b) {
    return (term){a.real + b.real, a.imaginary + b.imaginary, a.magnitude + b.magnitude,
                  a.bits + b.bits};
}

static inline void add_product(term *sum, const term *a, const term *b) {
    sum->real += a->real * b->real;
    sum->magnitude += a->magnitude * b->magnitude;
    sum->bits += a->bits * b->bits;
    if (a->imaginary == 0 && b->imaginary == 0) return;
    sum->real -= a->imaginary * b->imaginary;
    sum->imaginary += a->real * b->imaginary + a->imaginary * b->real;
}

static inline term term_times(term a, term b) {
    term result = {0};
    add_product(&result, &a, &b);
    return result;
}

/* Integers wrap. Floats get a tolerance of `roundings` units in the last place of the magnitude;
 * f16 is summed in f32 and rounded once. */
void expect_term(expectation *self, int64_t index, term value, int roundings);

#endif
