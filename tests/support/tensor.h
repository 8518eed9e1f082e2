/* Plain host arrays for references. They share no code with the library. */
#ifndef TESTS_SUPPORT_TENSOR_H
#define TESTS_SUPPORT_TENSOR_H

#include <complex.h>
#include <kiln/kiln.h>

/* Holds every value exactly; a 128-bit integer is its low and high words, both unsigned. */
typedef long double complex number;

typedef struct tensor {
    kiln_dtype dtype;
    int rank;
    int64_t shape[KILN_MAX_RANK];
    int64_t count;
    void *data; /* packed */
} tensor;

#define TYPE(name) (1U << KILN_##name)
enum {
    SIGNED_TYPES = TYPE(I8) | TYPE(I16) | TYPE(I32) | TYPE(I64),
    UNSIGNED_TYPES = TYPE(U8) | TYPE(U16) | TYPE(U32) | TYPE(U64),
    INTEGER_TYPES = SIGNED_TYPES | UNSIGNED_TYPES,
    FLOAT_TYPES = TYPE(F16) | TYPE(F32) | TYPE(F64),
    COMPLEX_TYPES = TYPE(C64) | TYPE(C128),
    KEY_TYPES = TYPE(I128) | TYPE(U128),
    REAL_TYPES = INTEGER_TYPES | FLOAT_TYPES,
    ORDERED_TYPES = REAL_TYPES | TYPE(BOOL),
    NUMBER_TYPES = REAL_TYPES | COMPLEX_TYPES,
    EVERY_TYPE = NUMBER_TYPES | TYPE(BOOL) | KEY_TYPES
};

static inline bool type_in(kiln_dtype dtype, unsigned set) { return set >> dtype & 1U; }

/* The range of an integer type. */
long double type_lowest(kiln_dtype dtype);
long double type_highest(kiln_dtype dtype);

/* The spacing of a float type's values, or a complex type's parts, around `value`. */
long double type_ulp(kiln_dtype dtype, long double value);

/* The nearest value of a float type, ties to even. */
long double type_round(kiln_dtype dtype, long double value);

/* Zeroed. */
tensor tensor_create(kiln_dtype dtype, int rank, const int64_t *shape);
void tensor_free(tensor *self);
size_t tensor_bytes(const tensor *self);

number tensor_get(const tensor *self, int64_t index);
static inline long double tensor_real(const tensor *self, int64_t index) {
    return creall(tensor_get(self, index));
}

/* Floats are rounded; an integer must be in range. */
void tensor_set(tensor *self, int64_t index, number value);

void tensor_unravel(const tensor *self, int64_t index, int64_t *at);

/* The index of the element that `at`, of rank `rank`, broadcasts from. */
int64_t tensor_locate(const tensor *self, int rank, const int64_t *at);

/* Reads an array back; fails the test on an error. */
tensor tensor_read(kiln_scope *scope, kiln_array array);

typedef struct generator {
    uint64_t state;
} generator;

uint64_t random_bits(generator *self);
int64_t random_below(generator *self, int64_t limit);
double random_unit(generator *self);

/* Integers over all bit patterns, and floats in [-1, 1). */
void fill_plain(tensor *self, generator *source);

/* Many magnitudes and repeats, with zeros, limits, infinities, NaN and subnormals among them. */
void fill_awkward(tensor *self, generator *source);

/* Ways in which the same values can lie in memory. */
typedef enum form {
    FORM_PACKED,
    FORM_INSET,      /* borrowed from within a larger array, so offset and pitched */
    FORM_TRANSPOSED, /* column-major */
    FORM_STEPPED,    /* every other element, backwards, on every axis */
    FORM_COUNT
} form;

/* `backing` gets memory to free after the scope has ended. */
kiln_array tensor_give(kiln_scope *scope, const tensor *self, form how, void **backing);

#endif
