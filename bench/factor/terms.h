/* Products of matrices in wide precision, compared along a random vector. */
#ifndef BENCH_FACTOR_TERMS_H
#define BENCH_FACTOR_TERMS_H

#include "bench/samples.h"

typedef long double complex wide;

/* How a term's entries follow from its array's. */
typedef enum reading {
    AS_STORED,
    AS_LOWER,
    AS_UPPER,
    AS_HERMITIAN, /* from the lower triangle; as an adjoint, from the upper */
    AS_DIAGONAL,  /* from a vector */
    AS_ORDER,     /* from a vector: column j is unit vector number order[j] */
    AS_IDENTITY
} reading;

typedef struct term {
    const sample_array *array;
    int64_t first, rows, columns, pitch; /* as stored */
    reading how;
    bool unit_diagonal, adjoint;
} term;

/* Matrix number `index`, where the array's batch repeats. */
term matrix_term(const sample_array *array, int64_t index);
term vector_term(const sample_array *array, int64_t index, reading how);

static inline term read_as(term self, reading how) {
    self.how = how;
    return self;
}
static inline term adjoint_of(term self) {
    self.adjoint = !self.adjoint;
    return self;
}
static inline term identity_term(int64_t side) {
    return (term){.rows = side, .columns = side, .how = AS_IDENTITY};
}

wide term_entry(const term *self, int64_t row, int64_t column);
long double term_norm(term self); /* Frobenius's */

/* A product, which a term of no rows ends. */
#define CHAIN(...) ((const term[]){__VA_ARGS__, {0}})

/* About the Frobenius norm of the products' difference; NaN if their shapes do not fit. */
long double chain_distance(const term *a, const term *b);

#endif
