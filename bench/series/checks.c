#include "bench/series/checks.h"

#include "bench/points.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define IS(name) (!strcmp(self->op, name))

/* One line of an input. */
typedef struct line {
    const sample_array *array;
    int64_t first, step, length;
} line;

static long double at(const line *values, int64_t t) {
    return sample_get(values->array, values->first + t * values->step);
}

static long double epsilon(const sample_array *array) {
    return array->dtype == KILN_F32 ? FLT_EPSILON : DBL_EPSILON;
}

static line line_of(const row *self, const sample_array *array, int64_t number) {
    const char *axis = self->argument_count > 0 ? row_argument(self, "axis") : "-1";
    int64_t width = array->shape[array->rank - 1];
    if (!strcmp(axis, "all")) return (line){array, 0, 1, sample_count(array)};
    return strcmp(axis, "0") != 0 ? (line){array, number * width, 1, width}
                                  : (line){array, number, width, array->shape[0]};
}

static long double mean_of(const line *values) {
    long double total = 0;
    for (int64_t t = 0; t < values->length; t++) total += at(values, t);
    return total / values->length;
}

/* Of the distances from two centres. */
static long double sum_of_products(const line *x, long double x_centre, const line *y,
                                   long double y_centre) {
    long double total = 0;
    for (int64_t t = 0; t < x->length; t++) total += (at(x, t) - x_centre) * (at(y, t) - y_centre);
    return total;
}

static verdict reduce_line(const row *self, const line *x) {
    const char *name = strncmp(self->op, "rolling_", 8) != 0 ? self->op : self->op + 8;
    long double scale = 32 * epsilon(x->array), mean = mean_of(x), result = at(x, 0);
    if (strstr(name, "squares") || !strcmp(name, "var")) {
        bool centred = name[0] == 'v';
        result = sum_of_products(x, centred * mean, x, centred * mean) / (centred ? x->length : 1);
        return (verdict){result, scale * result};
    }
    if (strstr(name, "sum") || strstr(name, "mean")) {
        long double count = strstr(name, "sum") ? x->length : 1;
        return (verdict){mean * count, scale * count};
    }
    char kind = name[1]; /* of min, max or prod */
    for (int64_t t = 1; t < x->length; t++)
        result = kind == 'i'   ? fminl(result, at(x, t))
                 : kind == 'a' ? fmaxl(result, at(x, t))
                               : result * at(x, t);
    return (verdict){result, kind == 'r' ? scale * sqrtl(x->length) * result : 0};
}

static verdict reduction_at(const row *self, const sample_array *inputs, const sample_array *output,
                            int64_t index) {
    (void)output;
    line x = line_of(self, inputs, index);
    return reduce_line(self, &x);
}

int64_t check_line_reduction(const row *self, const sample_array *inputs,
                             const sample_array *outputs) {
    return check_points(self, inputs, outputs, reduction_at);
}

static verdict rolling_at(const row *self, const sample_array *inputs, const sample_array *output,
                          int64_t index) {
    line x = line_of(self, inputs, index / output->shape[1]);
    x.first += index % output->shape[1];
    x.length -= output->shape[1] - 1;
    return reduce_line(self, &x);
}

int64_t check_rolling(const row *self, const sample_array *inputs, const sample_array *outputs) {
    return check_points(self, inputs, outputs, rolling_at);
}

int64_t check_slice_sums(const row *self, const sample_array *inputs, const sample_array *outputs) {
    (void)self;
    int64_t count = sample_count(outputs), length = sample_count(inputs) / count;
    for (int64_t i = 0; i < count; i++) {
        long double total = mean_of(&(line){inputs, i * length, 1, length}) * length;
        if (!agrees(sample_get(outputs, i), (verdict){total, 32 * epsilon(inputs) * total}))
            return i;
    }
    return -1;
}

/* Whole, for a running sum of integers, which wraps, or of positive floats. */
int64_t check_cumulative(const row *self, const sample_array *inputs, const sample_array *outputs) {
    line x = line_of(self, inputs, 0);
    for (int64_t number = 0; number < sample_count(inputs) / x.length; number++) {
        x = line_of(self, inputs, number);
        long double total = 0;
        uint64_t wrapped = 0;
        for (int64_t t = 0, index = x.first; t < x.length; t++, index += x.step) {
            if (outputs->dtype == KILN_I64 || outputs->dtype == KILN_U64) {
                wrapped += (uint64_t)(int64_t)at(&x, t);
                if (((const uint64_t *)outputs->data)[index] != wrapped) return index;
                continue;
            }
            total += at(&x, t);
            if (!(fabsl(sample_get(outputs, index) - total) <= 256 * epsilon(inputs) * total))
                return index;
        }
    }
    return -1;
}

static verdict normalised_at(const row *self, const sample_array *inputs,
                             const sample_array *output, int64_t index) {
    int64_t place = index % output->shape[1];
    line x = line_of(self, inputs, index / output->shape[1]);
    long double scale = 32 * epsilon(inputs), total = 0;
    if (strstr(self->op, "norm")) {
        long double centre = IS("layer_norm") ? mean_of(&x) : 0;
        long double value = (at(&x, place) - centre) /
                            sqrtl(sum_of_products(&x, centre, &x, centre) / x.length + 1e-5L);
        return (verdict){value * sample_get(&inputs[1], place) +
                             (self->input_count > 2 ? sample_get(&inputs[2], place) : 0),
                         scale};
    }
    bool masked = self->input_count > 1;
    for (int64_t t = 0; t < x.length; t++)
        total += !masked || sample_get(&inputs[1], x.first + t) != 0 ? expl(at(&x, t)) : 0;
    long double share =
        !masked || sample_get(&inputs[1], index) != 0 ? expl(at(&x, place)) / total : 0;
    return strstr(self->op, "log") ? (verdict){logl(share), scale}
                                   : (verdict){share, scale * share};
}

int64_t check_normalised(const row *self, const sample_array *inputs, const sample_array *outputs) {
    return check_points(self, inputs, outputs, normalised_at);
}

/* Gives three results for one series. */
typedef void series_reference(const line *x, const line *y, verdict *results);

static int64_t check_series(const row *self, const sample_array *inputs,
                            const sample_array *outputs, series_reference *reference) {
    enum { MOST_SERIES = 16 };
    int64_t count = inputs->shape[0];
    for (int64_t number = count - 1; number >= 0; number -= count / MOST_SERIES + 1) {
        line x = line_of(self, inputs, number),
             y = line_of(self, &inputs[self->input_count - 1], number);
        verdict results[3];
        reference(&x, &y, results);
        for (int i = 0; i < 3; i++)
            if (!agrees(sample_get(&outputs[i], number), results[i])) return number;
    }
    return -1;
}

static void realized_of(const line *x, const line *y, verdict *results) {
    long double sums[3] = {0};
    for (int64_t t = 0; t < x->length; t++) {
        long double square = at(x, t) * at(x, t);
        sums[0] += square;
        sums[1] += square * square * x->length / 3;
        sums[2] += t > 0 ? fabsl(at(x, t) * at(y, t - 1)) * M_PI / 2 : 0;
    }
    for (int i = 0; i < 3; i++) results[i] = (verdict){sums[i], 32 * epsilon(x->array) * sums[i]};
}

int64_t check_realized(const row *self, const sample_array *inputs, const sample_array *outputs) {
    return check_series(self, inputs, outputs, realized_of);
}

static void regression_of(const line *x, const line *y, verdict *results) {
    long double mean_x = mean_of(x), mean_y = mean_of(y),
                xy = sum_of_products(x, mean_x, y, mean_y);
    long double slope = xy / sum_of_products(x, mean_x, x, mean_x), scale = 4 * epsilon(x->array);
    results[0] = (verdict){slope, scale};
    results[1] = (verdict){mean_y - slope * mean_x, scale};
    results[2] =
        (verdict){slope * xy / sum_of_products(y, mean_y, y, mean_y), 4 * scale * fabsl(slope)};
}

int64_t check_regression(const row *self, const sample_array *inputs, const sample_array *outputs) {
    return check_series(self, inputs, outputs, regression_of);
}

int64_t check_garch(const row *self, const sample_array *inputs, const sample_array *outputs) {
    enum { MOST_POINTS = 200 };
    int64_t count = sample_count(outputs), sets = outputs->shape[1];
    for (int64_t index = count - 1; index >= 0; index -= count / MOST_POINTS + 1) {
        line x = line_of(self, inputs, index / sets),
             parameters = line_of(self, &inputs[1], index % sets);
        long double h = sum_of_products(&x, 0, &x, 0) / x.length, loss = 0;
        for (int64_t t = 0; t < x.length; t++) {
            long double square = at(&x, t) * at(&x, t);
            loss += (logl(2 * M_PI * h) + square / h) / 2;
            h = at(&parameters, 0) + at(&parameters, 1) * square + at(&parameters, 2) * h;
        }
        if (!agrees(sample_get(outputs, index), (verdict){loss, 16 * epsilon(inputs) * x.length}))
            return index;
    }
    return -1;
}
