#include "bench/factor/factor.h"

#include <kiln/kiln.h>
#include <math.h>
#include <stdlib.h>

typedef struct place {
    const sample_array *array;
    uint64_t seed;
    int64_t first, columns; /* of its matrix */
} place;

typedef double complex entry_function(const place *at, int64_t i, int64_t j);

static double complex random_entry(const place *at, int64_t i, int64_t j) {
    int64_t index = 2 * (at->first + i * at->columns + j);
    return __builtin_complex(
        2 * sample_unit(KILN_F64, at->seed, index) - 1,
        at->array->dtype >= KILN_C64 ? 2 * sample_unit(KILN_F64, at->seed, index + 1) - 1 : 0);
}

/* The squared determinant is about n! times the variance to the power n. */
static double complex general_entry(const place *at, int64_t i, int64_t j) {
    double variance = at->array->dtype >= KILN_C64 ? 2.0 / 3 : 1.0 / 3;
    return random_entry(at, i, j) * sqrt(M_E / variance / (double)at->columns);
}

static double complex deficient_entry(const place *at, int64_t i, int64_t j) {
    int64_t rank = (at->columns + 1) / 2;
    if (j < rank) return general_entry(at, i, j);
    return general_entry(at, i, j - rank) - general_entry(at, i, (7 * j + 1) % rank) / 2;
}

static double complex hermitian_entry(const place *at, int64_t i, int64_t j) {
    return (random_entry(at, i, j) + conj(random_entry(at, j, i))) / 2;
}

static double complex definite_entry(const place *at, int64_t i, int64_t j) {
    return (i == j) + hermitian_entry(at, i, j) / (2 * (double)at->columns);
}

static double complex regular_entry(const place *at, int64_t i, int64_t j) {
    int64_t turn = (int64_t)(scramble(at->first + at->seed) % at->columns);
    return ((i + turn) % at->columns == j) + random_entry(at, i, j) / (2 * (double)at->columns);
}

static void fill_entries(const sample_array *array, uint64_t seed, entry_function *entry) {
    int64_t rows = array->shape[array->rank - 2], columns = array->shape[array->rank - 1];
    int64_t lines = sample_count(array) / columns;
#pragma omp parallel for if (lines * columns > 1 << 16)
    for (int64_t line = 0; line < lines; line++) {
        place at = {array, seed, (line - line % rows) * columns, columns};
        for (int64_t j = 0; j < columns; j++)
            sample_set(array, line * columns + j, entry(&at, line % rows, j));
    }
}

#define DEFINE_FILL(name)                                                   \
    static void generate_##name(const sample_array *array, uint64_t seed) { \
        fill_entries(array, seed, name##_entry);                            \
    }                                                                       \
    const fill name##_fill = {#name, generate_##name};
DEFINE_FILL(general)
DEFINE_FILL(deficient)
DEFINE_FILL(hermitian)
DEFINE_FILL(definite)
DEFINE_FILL(regular)

/* Plain loops would take seconds. The check reads the result, so it does not rely on this product.
 */
static void generate_gram(const sample_array *array, uint64_t seed) {
    const int64_t n = array->shape[array->rank - 1];
    kiln_context *context;
    uniform_fill.generate(array, seed);
    if (kiln_open(&(kiln_options){.on = "cpu"}, &context) != KILN_OK) abort();
    kiln_scope *s = kiln_begin(context);
    kiln_array m = kiln_from(s, array->data, array->dtype, array->rank, array->shape);
    kiln_read(s, kiln_matmul(s, kiln_matrix_transpose(s, m), m), array->data, sample_bytes(array));
    if (kiln_end(s) != KILN_OK) abort();
    kiln_close(context);
    for (int64_t line = 0; line < sample_count(array) / n; line++) {
        int64_t index = line * n + line % n;
        sample_set(array, index, sample_get(array, index) + 10 * n);
    }
}

const fill gram_fill = {"gram", generate_gram};

static void generate_swaps(const sample_array *array, uint64_t seed) {
    int64_t n = array->shape[array->rank - 1];
    for (int64_t i = 0; i < sample_count(array); i++)
        sample_set(array, i,
                   i % n + (int64_t)(sample_unit(KILN_F64, seed, i) * (double)(n - i % n)));
}

const fill swaps_fill = {"swaps", generate_swaps};
