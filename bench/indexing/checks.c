#include "bench/indexing/parts.h"

#include "bench/points.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool named(const row *self, const char *part) { return strstr(self->op, part) != NULL; }

static int64_t row_length(const sample_array *array) {
    return sample_count(array) / array->shape[0];
}

/* Defines a check from the exact value of the output's element `i`. */
#define POINT_CHECK(name, value)                                                             \
    static verdict name##_point(const row *self, const sample_array *inputs,                 \
                                const sample_array *output, int64_t i) {                     \
        (void)self, (void)output, (void)i;                                                   \
        return (verdict){value};                                                             \
    }                                                                                        \
    int64_t name(const row *self, const sample_array *inputs, const sample_array *outputs) { \
        return check_points(self, inputs, outputs, name##_point);                            \
    }

/* Compares every element, and frees `expected`. */
static int64_t check_all(const sample_array *output, double *expected, double relative) {
    int64_t wrong = expected ? -1 : 0;
    for (int64_t i = 0; wrong < 0 && i < sample_count(output); i++)
        if (!agrees(sample_get(output, i), (verdict){expected[i], relative * expected[i]}))
            wrong = i;
    free(expected);
    return wrong;
}

/* The position in x of the selection's element `i`. */
static int64_t selected(const row *self, const sample_array *inputs, int64_t i) {
    const sample_array *indices = &inputs[1];
    int64_t width = row_length(inputs);
    if (named(self, "_nd"))
        return integer_at(indices, 2 * i) * width + integer_at(indices, 2 * i + 1);
    if (named(self, "along")) return i / row_length(indices) * width + integer_at(indices, i);
    return integer_at(indices, i / width) * width + i % width;
}

POINT_CHECK(check_take, sample_get(inputs, selected(self, inputs, i)))

int64_t check_scatter(const row *self, const sample_array *inputs, const sample_array *outputs) {
    double *expected = calloc(sample_count(inputs), sizeof *expected);
    bool adds = named(self, "add");
    for (int64_t i = 0; expected && i < sample_count(inputs); i++)
        expected[i] = (double)sample_get(inputs, i);
    for (int64_t i = 0; expected && i < sample_count(&inputs[2]); i++) {
        double *target = &expected[selected(self, inputs, i)];
        *target = (adds ? *target : 0) + (double)sample_get(&inputs[2], i);
    }
    return check_all(outputs, expected, adds ? 1e-5 : 0);
}

static long double in_window(const row *self, const sample_array *inputs, int64_t i) {
    int64_t start = integer_at(&inputs[self->input_count - 1], 0);
    if (!named(self, "update")) return sample_get(inputs, start + i);
    bool inside = i >= start && i < start + sample_count(&inputs[1]);
    return inside ? sample_get(&inputs[1], i - start) : sample_get(inputs, i);
}

POINT_CHECK(check_window, in_window(self, inputs, i))
POINT_CHECK(check_masked_assign,
            integer_at(&inputs[1], i) ? sample_get(&inputs[2], 0) : sample_get(inputs, i))

int64_t check_repeats(const row *self, const sample_array *inputs, const sample_array *outputs) {
    const sample_array *x = &inputs[named(self, "compress")], *counts = &inputs[x == inputs];
    int64_t width = row_length(x), next = 0, total = sample_count(outputs);
    for (int64_t i = 0; i < x->shape[0]; i++)
        for (int64_t j = 0, end = integer_at(counts, i) * width; j < end; j++, next++)
            if (next == total || sample_get(outputs, next) != sample_get(x, i * width + j % width))
                return next;
    return next == total ? -1 : next;
}

static int64_t extreme_position(const row *self, const sample_array *x, int64_t line) {
    bool columns = x->rank == 2 && !strcmp(row_argument(self, "axis"), "0");
    int64_t length = x->shape[columns ? 0 : x->rank - 1], stride = columns ? x->shape[1] : 1;
    int64_t start = columns ? line : line * length, best = 0, sign = named(self, "min") ? -1 : 1;
    for (int64_t i = 1; i < length; i++)
        if (sign * sample_get(x, start + i * stride) > sign * sample_get(x, start + best * stride))
            best = i;
    return best;
}

POINT_CHECK(check_extreme, extreme_position(self, inputs, i))

/* How many elements are below the value, equal to it and above it. */
typedef struct standing {
    int64_t below, equal, above;
} standing;

static standing standing_of(const sample_array *array, long double value) {
    standing result = {0};
    for (int64_t i = 0, count = sample_count(array); i < count; i++) {
        long double element = sample_get(array, i);
        ++*(element < value ? &result.below : element == value ? &result.equal : &result.above);
    }
    return result;
}

POINT_CHECK(check_count, standing_of(inputs, 0).above)
POINT_CHECK(check_isin, standing_of(&inputs[1], sample_get(inputs, i)).equal > 0)

int64_t check_nonzero(const row *self, const sample_array *inputs, const sample_array *outputs) {
    int64_t total = sample_count(outputs) / inputs->rank, next = 0, width = row_length(inputs);
    bool pairs = named(self, "argwhere");
    for (int64_t i = 0, count = sample_count(inputs); i < count; i++) {
        if (!integer_at(inputs, i)) continue;
        if (next == total || integer_at(outputs, next * (1 + pairs)) != i / width ||
            (inputs->rank == 2 &&
             integer_at(outputs, pairs ? 2 * next + 1 : total + next) != i % width))
            return next;
        next++;
    }
    return next == total ? -1 : next;
}

static int64_t place_in(const sample_array *sorted, long double value, bool right) {
    int64_t low = 0, high = sorted->shape[0];
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (right ? sample_get(sorted, middle) <= value : sample_get(sorted, middle) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

POINT_CHECK(check_lookup, named(self, "digitize")
                              ? place_in(&inputs[1], sample_get(inputs, i), true)
                              : place_in(inputs, sample_get(&inputs[1], i), false))

/* Equal bins are counted between the edges that came with them, which must leave nothing out. */
int64_t check_histogram(const row *self, const sample_array *inputs, const sample_array *outputs) {
    bool given = named(self, "edges"), numbered = named(self, "bincount");
    const sample_array *edges = given ? &inputs[1] : &outputs[1];
    const sample_array *weights = self->input_count > 1 + given ? &inputs[1 + given] : NULL;
    int64_t bins = sample_count(outputs), missed = 0;
    double *expected = calloc(bins, sizeof *expected);
    for (int64_t i = 0, count = sample_count(inputs); expected && i < count; i++) {
        long double value = sample_get(inputs, i);
        int64_t bin = numbered ? (int64_t)value
                               : place_in(edges, value, value != sample_get(edges, bins)) - 1;
        if (bin >= 0 && bin < bins)
            expected[bin] += weights ? (double)sample_get(weights, i) : 1;
        else
            missed += !given;
    }
    int64_t wrong = check_all(outputs, expected, weights ? 1e-5 : 0);
    return missed > 0 ? 0 : wrong;
}
