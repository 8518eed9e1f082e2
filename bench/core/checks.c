#include "bench/core/checks.h"

#include "bench/points.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_float(kiln_dtype dtype) { return dtype == KILN_F32 || dtype == KILN_F64; }
static bool is_signed(kiln_dtype dtype) {
    return dtype == KILN_I16 || dtype == KILN_I32 || dtype == KILN_I64;
}

/* Of the float type that the library computes this type in. */
static long double epsilon(kiln_dtype dtype) {
    return dtype == KILN_F32 || kiln_dtype_size(dtype) <= 2 ? FLT_EPSILON : DBL_EPSILON;
}

static long double wrap(kiln_dtype dtype, unsigned __int128 value) {
    int unused = 128 - 8 * (int)kiln_dtype_size(dtype);
    return is_signed(dtype) ? (long double)((__int128)(value << unused) >> unused)
                            : (long double)(value << unused >> unused);
}

#define IS(name) (!strcmp(op, name))

static long double integer_map(const char *op, kiln_dtype dtype, __int128 a, __int128 b) {
    if (IS("add") || IS("sub")) return wrap(dtype, IS("add") ? a + b : a - b);
    if (IS("mul")) return wrap(dtype, a * b);
    if (b == 0) return 0;
    return wrap(dtype, IS("div") ? a / b : IS("rem") ? a % b : (a % b + b) % b);
}

static long double float_map(const char *op, long double a, long double b) {
    static const struct {
        const char *name;
        long double (*function)(long double);
    } unary[] = {
        {"sin", sinl},   {"cos", cosl},       {"tan", tanl},       {"asin", asinl},
        {"acos", acosl}, {"atan", atanl},     {"sinh", sinhl},     {"cosh", coshl},
        {"tanh", tanhl}, {"asinh", asinhl},   {"acosh", acoshl},   {"atanh", atanhl},
        {"exp", expl},   {"expm1", expm1l},   {"erf", erfl},       {"erfc", erfcl},
        {"log", logl},   {"log1p", log1pl},   {"log10", log10l},   {"sqrt", sqrtl},
        {"cbrt", cbrtl}, {"tgamma", tgammal}, {"lgamma", lgammal},
    };
    for (size_t i = 0; i < sizeof unary / sizeof *unary; i++)
        if (IS(unary[i].name)) return unary[i].function(a);
    if (IS("add") || IS("sub")) return IS("add") ? a + b : a - b;
    if (IS("mul") || IS("div")) return IS("mul") ? a * b : a / b;
    if (IS("atan2") || IS("hypot")) return IS("atan2") ? atan2l(a, b) : hypotl(a, b);
    if (IS("polynomial")) return (a * b + a) * b + a;
    return IS("pow") ? powl(a, b)
                     : fmodl(a, b); /* rem and mod agree on the rows' positive inputs */
}

static verdict map_at(const row *self, const sample_array *inputs, const sample_array *output,
                      int64_t index) {
    const char *op = self->op;
    long double a = sample_get(inputs, index),
                b = self->input_count > 1 ? sample_get(&inputs[1], index) : self->constant;
    if (output->dtype == KILN_BOOL)
        return (verdict){IS("equal") ? a == b : IS("isnan") ? isnan(a) != 0 : isinf(a) != 0, 0};
    if (IS("minimum") || IS("maximum"))
        return (verdict){IS("minimum") ? fminl(a, b) : fmaxl(a, b), 0};
    if (!is_float(output->dtype))
        return (verdict){integer_map(op, output->dtype, (__int128)a, (__int128)b), 0};
    long double value = float_map(op, a, b);
    /* 16 ulps is the loosest of the functions' bounds; lgamma's is absolute near its zeros. */
    return (verdict){value, 16 * epsilon(output->dtype) * fmaxl(fabsl(value), IS("lgamma"))};
}

int64_t check_map(const row *self, const sample_array *inputs, const sample_array *output) {
    return check_points(self, inputs, output, map_at);
}

int64_t check_sum(const row *self, const sample_array *inputs, const sample_array *output) {
    int64_t length = sample_count(inputs) / sample_count(output);
    for (int64_t line = 0; line < sample_count(output); line++) {
        long double total = 0;
        uint64_t wrapped = 0;
        for (int64_t i = line * length; i < (line + 1) * length; i++) {
            long double term = self->input_count == 1
                                   ? sample_get(inputs, i)
                                   : powl(sample_get(inputs, i) - sample_get(&inputs[1], i), 2);
            if (is_float(output->dtype))
                total += term;
            else
                wrapped += term < 0 ? (uint64_t)(int64_t)term : (uint64_t)term;
        }
        verdict expected = {is_float(output->dtype) ? total : wrap(output->dtype, wrapped),
                            16 * epsilon(output->dtype) * total};
        if (!agrees(sample_get(output, line), expected)) return line;
    }
    return -1;
}

/* In order, and the same keys as far as a sum of their hashes can tell. */
int64_t check_sort(const row *self, const sample_array *inputs, const sample_array *output) {
    int64_t length = output->shape[output->rank - 1], count = sample_count(output);
    size_t size = kiln_dtype_size(output->dtype);
    int direction = row_has_flag(self, "descending") ? -1 : 1;
    for (int64_t first = 0; first < count; first += length) {
        uint64_t difference = 0;
        for (int64_t i = first; i < first + length; i++) {
            if (i > first &&
                !(direction * sample_get(output, i - 1) <= direction * sample_get(output, i)))
                return i;
            uint64_t before = 0, after = 0;
            memcpy(&before, (const char *)inputs->data + i * size, size);
            memcpy(&after, (const char *)output->data + i * size, size);
            difference += scramble(before) - scramble(after);
        }
        if (difference != 0) return first;
    }
    return -1;
}

static verdict matmul_at(const row *self, const sample_array *inputs, const sample_array *output,
                         int64_t index) {
    const sample_array *right = &inputs[self->input_count - 1];
    int64_t depth = inputs->shape[inputs->rank - 1], rows = output->shape[output->rank - 2],
            columns = output->shape[output->rank - 1];
    long double total = 0;
    for (int64_t k = 0; k < depth; k++)
        total +=
            sample_get(inputs, index / columns * depth + k) *
            sample_get(right, (index / columns / rows * depth + k) * columns + index % columns);
    return (verdict){total, (4 + 2 * sqrtl(depth)) * epsilon(output->dtype) * total};
}

int64_t check_matmul(const row *self, const sample_array *inputs, const sample_array *output) {
    return check_points(self, inputs, output, matmul_at);
}

typedef struct pixel {
    int64_t y, x, channel;
} pixel;

static int64_t channel_count(const sample_array *image) {
    return image->rank == 3 ? image->shape[2] : 1;
}

static pixel pixel_of(const sample_array *image, int64_t index) {
    int64_t position = index / channel_count(image);
    return (pixel){position / image->shape[1], position % image->shape[1],
                   index % channel_count(image)};
}

static int64_t clamp_index(int64_t index, int64_t size) {
    return index < 0 ? 0 : index < size ? index : size - 1;
}

/* Outside the image, the nearest edge. */
static long double image_at(const sample_array *image, int64_t y, int64_t x, int64_t channel) {
    return sample_get(image, (clamp_index(y, image->shape[0]) * image->shape[1] +
                              clamp_index(x, image->shape[1])) *
                                     channel_count(image) +
                                 channel);
}

/* A weighted mean, as an image op stores it. */
static verdict stored_mean(kiln_dtype dtype, long double value, long double magnitude) {
    long double tolerance = 32 * epsilon(dtype) * magnitude,
                range = ldexpl(1, 8 * (int)kiln_dtype_size(dtype) - is_signed(dtype));
    if (is_float(dtype)) return (verdict){value, tolerance};
    return (verdict){fminl(fmaxl(value, is_signed(dtype) ? -range : 0), range - 1),
                     tolerance + 0.5L};
}

static verdict resize_at(const row *self, const sample_array *image, const sample_array *output,
                         int64_t index) {
    pixel at = pixel_of(output, index);
    long double y = (at.y + 0.5L) * image->shape[0] / output->shape[0],
                x = (at.x + 0.5L) * image->shape[1] / output->shape[1];
    if (!strcmp(row_argument(self, "method"), "nearest"))
        return (verdict){image_at(image, (int64_t)y, (int64_t)x, at.channel), 0};
    long double top = floorl(y - 0.5L), left = floorl(x - 0.5L), total = 0, magnitude = 0;
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
            long double value = image_at(image, (int64_t)top + i, (int64_t)left + j, at.channel);
            total += (1 - fabsl(y - 0.5L - top - i)) * (1 - fabsl(x - 0.5L - left - j)) * value;
            magnitude = fmaxl(magnitude, fabsl(value));
        }
    }
    return stored_mean(output->dtype, total, magnitude);
}

int64_t check_resize(const row *self, const sample_array *inputs, const sample_array *output) {
    return check_points(self, inputs, output, resize_at);
}

/* With zeros outside. */
static verdict convolve_at(const row *self, const sample_array *inputs, const sample_array *output,
                           int64_t index) {
    (void)self;
    pixel at = pixel_of(output, index);
    int64_t side = inputs[1].shape[0];
    long double total = 0, magnitude = 0;
    for (int64_t tap = 0; tap < side * side; tap++) {
        int64_t y = at.y + side / 2 - tap / side, x = at.x + side / 2 - tap % side;
        if (y != clamp_index(y, output->shape[0]) || x != clamp_index(x, output->shape[1]))
            continue;
        long double term = sample_get(&inputs[1], tap) * image_at(inputs, y, x, at.channel);
        total += term;
        magnitude += fabsl(term);
    }
    return stored_mean(output->dtype, total, magnitude);
}

int64_t check_convolve(const row *self, const sample_array *inputs, const sample_array *output) {
    return check_points(self, inputs, output, convolve_at);
}

static verdict bilateral_at(const row *self, const sample_array *image, const sample_array *output,
                            int64_t index) {
    pixel at = pixel_of(output, index);
    int64_t radius = row_integer(self, "radius");
    long double space = strtold(row_argument(self, "sigma_space"), NULL),
                range = strtold(row_argument(self, "sigma_range"), NULL);
    long double total = 0, magnitude = 0, weights = 0;
    for (int64_t dy = -radius; dy <= radius; dy++) {
        for (int64_t dx = -radius; dx <= radius; dx++) {
            long double exponent = (dy * dy + dx * dx) / (space * space);
            for (int64_t c = 0; c < channel_count(image); c++)
                exponent += powl(
                    (image_at(image, at.y + dy, at.x + dx, c) - image_at(image, at.y, at.x, c)) /
                        range,
                    2);
            long double weight = expl(-exponent / 2),
                        value = image_at(image, at.y + dy, at.x + dx, at.channel);
            total += weight * value;
            magnitude += weight * fabsl(value);
            weights += weight;
        }
    }
    return stored_mean(output->dtype, total / weights, magnitude / weights);
}

int64_t check_bilateral(const row *self, const sample_array *inputs, const sample_array *output) {
    return check_points(self, inputs, output, bilateral_at);
}
