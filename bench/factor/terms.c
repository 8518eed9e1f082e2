#include "bench/factor/terms.h"

#include <math.h>
#include <stdlib.h>

term matrix_term(const sample_array *array, int64_t index) {
    int64_t rows = array->shape[array->rank - 2], columns = array->shape[array->rank - 1];
    return (term){array, index * rows * columns % sample_count(array), rows, columns, columns};
}

term vector_term(const sample_array *array, int64_t index, reading how) {
    int64_t side = array->shape[array->rank - 1];
    return (term){array, index * side % sample_count(array), side, side, 0, how};
}

static wide stored(const term *self, int64_t row, int64_t column) {
    return sample_get_complex(self->array, self->first + row * self->pitch + column);
}

static wide plain_entry(const term *self, int64_t i, int64_t j) {
    if (self->unit_diagonal && i == j) return 1;
    switch (self->how) {
    case AS_STORED: return stored(self, i, j);
    case AS_LOWER: return i >= j ? stored(self, i, j) : 0;
    case AS_UPPER: return i <= j ? stored(self, i, j) : 0;
    case AS_HERMITIAN: {
        bool direct = self->adjoint ? i < j : i > j;
        return i == j   ? creall(stored(self, i, i))
               : direct ? stored(self, i, j)
                        : conjl(stored(self, j, i));
    }
    case AS_DIAGONAL: return i == j ? stored(self, 0, j) : 0;
    case AS_ORDER: return stored(self, 0, j) == i;
    default: return i == j;
    }
}

wide term_entry(const term *self, int64_t row, int64_t column) {
    return self->adjoint ? conjl(plain_entry(self, column, row)) : plain_entry(self, row, column);
}

static long double squared(wide value) {
    return creall(value) * creall(value) + cimagl(value) * cimagl(value);
}

long double term_norm(term self) {
    long double sum = 0;
    for (int64_t i = 0; i < self.rows; i++)
        for (int64_t j = 0; j < self.columns; j++) sum += squared(plain_entry(&self, i, j));
    return sqrtl(sum);
}

typedef struct vector {
    int64_t length; /* 0 after shapes that do not fit */
    wide *values;
} vector;

static vector zeros(int64_t length) {
    vector result = {length, calloc(length + 1, sizeof(wide))};
    if (!result.values) abort();
    return result;
}

/* Of either sign, and near 1 in magnitude. */
static vector probe(int64_t length) {
    vector result = zeros(length);
    for (int64_t i = 0; i < length; i++) {
        double unit = sample_unit(KILN_F64, 1, i);
        result.values[i] = unit < 0.5 ? unit - 1.25 : unit + 0.25;
    }
    return result;
}

static vector chain_times_probe(const term *chain) {
    int64_t rows = chain->adjoint ? chain->columns : chain->rows,
            columns = chain->rows + chain->columns - rows;
    vector x = chain[1].rows > 0 ? chain_times_probe(chain + 1) : probe(columns);
    vector y = zeros(x.length == columns ? rows : 0);
    for (int64_t i = 0; i < y.length; i++)
        for (int64_t j = 0; j < columns; j++) y.values[i] += term_entry(chain, i, j) * x.values[j];
    free(x.values);
    return y;
}

long double chain_distance(const term *a, const term *b) {
    vector x = chain_times_probe(a), y = chain_times_probe(b);
    long double sum = x.length == y.length && x.length > 0 ? 0 : NAN;
    for (int64_t i = 0; i < x.length && i < y.length; i++)
        sum += squared(x.values[i] - y.values[i]);
    free(x.values);
    free(y.values);
    return sqrtl(sum);
}
