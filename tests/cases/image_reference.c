#include "tests/cases/image_reference.h"

#include "tests/cases/image_picture.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

picture form_of(const tensor *image) {
    int axis = image->rank == 4;
    return (picture){image->shape[axis], image->shape[axis + 1],
                     image->rank == 2 ? 1 : image->shape[axis + 2], .height_axis = axis};
}

picture picture_of(const tensor *image, const char *border) {
    picture self = form_of(image);
    self.border = border[0];
    self.values = calloc(image->count + 1, sizeof *self.values);
    if (!self.values) abort();
    for (int64_t i = 0; i < image->count; i++) self.values[i] = tensor_real(image, i);
    return self;
}

spot spot_of(const picture *frame, int64_t index) {
    int64_t pixel = index / frame->channels, row = pixel / frame->width;
    return (spot){row / frame->height, row % frame->height, pixel % frame->width,
                  index % frame->channels};
}

/* Folds a position back over one edge at a time. */
static int64_t fold(int64_t at, int64_t size, char border) {
    while (at < 0 || at >= size) {
        if (border == 'e' || size == 1) return at < 0 ? 0 : size - 1;
        if (border == 'w') at += at < 0 ? size : -size;
        if (border == 'm') at = at < 0 ? -at : 2 * (size - 1) - at;
        if (border == 's') at = at < 0 ? -1 - at : 2 * size - 1 - at;
    }
    return at;
}

long double value_at(const picture *self, spot at, int64_t y, int64_t x) {
    if (self->border == 'z' && (y < 0 || x < 0 || y >= self->height || x >= self->width)) return 0;
    int64_t row = at.image * self->height + fold(y, self->height, self->border);
    return self->values[(row * self->width + fold(x, self->width, self->border)) * self->channels +
                        at.channel];
}

static kiln_dtype working_type(kiln_dtype dtype) {
    unsigned single = TYPE(I8) | TYPE(U8) | TYPE(I16) | TYPE(U16) | TYPE(F16) | TYPE(F32);
    return type_in(dtype, single) ? KILN_F32 : KILN_F64;
}

void expect(expectation *self, int64_t index, long double value, long double error) {
    kiln_dtype dtype = self->form.dtype, working = working_type(dtype);
    error = error * type_ulp(working, 1) + 4 * type_ulp(working, 0);
    if (type_in(dtype, FLOAT_TYPES)) {
        self->values[index] = value;
        self->tolerances[index] = isfinite(value) ? error + type_ulp(dtype, value) : 0;
        return;
    }
    long double lowest = type_lowest(dtype), highest = type_highest(dtype);
    long double low = fminl(fmaxl(rintl(value - error), lowest), highest);
    long double high = fminl(fmaxl(rintl(value + error), lowest), highest);
    self->values[index] = low + (high - low) / 2;
    self->tolerances[index] = high - creall(self->values[index]);
}

/* The position of output i, in parts of 2 * to. */
static int64_t position(int64_t i, int64_t from, int64_t to, bool centre, bool linear) {
    int64_t parts = (2 * i + centre) * from - (centre && linear ? to : 0);
    if (!linear) return parts - parts % (2 * to);
    return parts < 0 ? 0 : parts > 2 * to * (from - 1) ? 2 * to * (from - 1) : parts;
}

expectation resize_reference(const op_case *row, const tensor *input) {
    picture source = picture_of(input, "edge");
    tensor result = *input;
    int64_t height = result.shape[source.height_axis] = (int64_t)case_number(row, "height");
    int64_t width = result.shape[source.height_axis + 1] = (int64_t)case_number(row, "width");
    bool centre = case_has(row, "origin", "centre"), linear = case_has(row, "method", "linear");
    expectation expected = expectation_create(input->dtype, input->rank, result.shape);
    picture frame = form_of(&result);
    for (int64_t index = 0; index < expected.form.count; index++) {
        spot at = spot_of(&frame, index);
        int64_t y = position(at.y, source.height, height, centre, linear), down = y % (2 * height);
        int64_t x = position(at.x, source.width, width, centre, linear), across = x % (2 * width);
        long double sum = 0, largest = 0;
        for (int i = 0; i <= (down > 0); i++) {
            for (int j = 0; j <= (across > 0); j++) {
                long double value =
                    value_at(&source, at, y / (2 * height) + i, x / (2 * width) + j);
                sum += value * ((long double)(i ? down : 2 * height - down) / (2 * height)) *
                       ((long double)(j ? across : 2 * width - across) / (2 * width));
                largest = fmaxl(largest, fabsl(value));
            }
        }
        if (linear)
            expect(&expected, index, sum, 4 * largest);
        else
            expected.values[index] = sum;
    }
    free(source.values);
    return expected;
}

/* Frees the taps. The error allowed is `ulps` of the sum of the terms' sizes. */
static expectation filtered(const op_case *row, const tensor *image, kiln_dtype dtype, picture taps,
                            long double ulps) {
    picture source = picture_of(image, case_text(row, "border"));
    int64_t direction = strstr(row->op, "convolve") ? -1 : 1;
    expectation expected = expectation_create(dtype, image->rank, image->shape);
    for (int64_t index = 0; index < expected.form.count; index++) {
        spot at = spot_of(&source, index);
        long double sum = 0, magnitude = 0;
        for (int64_t i = 0; i < taps.height; i++) {
            for (int64_t j = 0; j < taps.width; j++) {
                long double term = taps.values[i * taps.width + j] *
                                   value_at(&source, at, at.y + direction * (i - taps.height / 2),
                                            at.x + direction * (j - taps.width / 2));
                sum += term;
                magnitude += fabsl(term);
            }
        }
        expect(&expected, index, sum, ulps * magnitude);
    }
    free(source.values);
    free(taps.values);
    return expected;
}

expectation filter_reference(const op_case *row, const tensor *inputs) {
    return filtered(row, inputs, inputs->dtype, picture_of(&inputs[1], "zero"), 8);
}

static picture blank_taps(int64_t height, int64_t width) {
    picture taps = {height, width, .values = calloc(height * width, sizeof *taps.values)};
    if (!taps.values) abort();
    return taps;
}

#define EACH_TAP(taps)                          \
    for (int64_t i = 0; i < (taps).height; i++) \
        for (int64_t j = 0; j < (taps).width; j++)
#define TAP(taps) (taps).values[i * (taps).width + j]

expectation separable_reference(const op_case *row, const tensor *inputs) {
    picture taps = blank_taps(inputs[1].count, inputs[2].count);
    EACH_TAP(taps) TAP(taps) = tensor_real(&inputs[1], i) * tensor_real(&inputs[2], j);
    return filtered(row, inputs, inputs->dtype, taps, 8);
}

expectation gaussian_reference(const op_case *row, const tensor *input) {
    long double sigma = case_number(row, "sigma"), total = 0;
    int64_t radius = (int64_t)case_number(row, "radius");
    if (radius == 0) radius = llroundl(4 * sigma);
    picture taps = blank_taps(2 * radius + 1, 2 * radius + 1);
    EACH_TAP(taps) {
        long double distance = hypotl(i - radius, j - radius);
        total += TAP(taps) = distance > 0 ? expl(-powl(distance / sigma, 2) / 2) : 1;
    }
    EACH_TAP(taps) TAP(taps) /= total;
    return filtered(row, input, input->dtype, taps, 12);
}

expectation box_reference(const op_case *row, const tensor *input) {
    picture taps =
        blank_taps((int64_t)case_number(row, "height"), (int64_t)case_number(row, "width"));
    EACH_TAP(taps) TAP(taps) = 1.0L / (taps.height * taps.width);
    return filtered(row, input, input->dtype, taps, 4 + (taps.height + taps.width) / 4.0L);
}

expectation sobel_reference(const op_case *row, const tensor *input) {
    int64_t size = (int64_t)case_number(row, "size");
    long double lines[2][32] = {{1, 2, 1}, {-1, 0, 1}};
    for (int pass = 0; pass < 2 * (size - 3); pass++)
        for (int64_t i = size - 1; i > 0; i--) lines[pass % 2][i] += lines[pass % 2][i - 1];
    bool along_x = case_has(row, "direction", "x");
    picture taps = blank_taps(size, size);
    EACH_TAP(taps) TAP(taps) = lines[!along_x][i] * lines[along_x][j];
    bool is_short = type_in(input->dtype, TYPE(I8) | TYPE(U8)) && size <= 5;
    kiln_dtype wide = input->dtype == KILN_F16 ? KILN_F16 : working_type(input->dtype);
    return filtered(row, input, is_short ? KILN_I16 : wide, taps, is_short ? 0 : 8);
}

/* A pixel that is not finite, or beside one that is not, has no weight. */
static long double exponent_of(const picture *source, spot at, int64_t i, int64_t j,
                               long double space, long double range) {
    long double exponent = (long double)(i * i + j * j) / (2 * space * space);
    for (at.channel = 0; at.channel < source->channels; at.channel++) {
        long double apart =
            value_at(source, at, at.y + i, at.x + j) - value_at(source, at, at.y, at.x);
        exponent += apart * apart / (2 * range * range);
    }
    return i == 0 && j == 0 ? 0 : isnan(exponent) ? INFINITY : exponent;
}

expectation bilateral_reference(const op_case *row, const tensor *input) {
    picture source = picture_of(input, case_text(row, "border"));
    int64_t radius = (int64_t)case_number(row, "radius");
    long double space = case_number(row, "sigma_space"), range = case_number(row, "sigma_range");
    /* Smaller weights may count as 0. */
    long double negligible = working_type(input->dtype) == KILN_F32 ? 69 : 665;
    expectation expected = expectation_create(input->dtype, input->rank, input->shape);
    for (int64_t index = 0; index < expected.form.count; index++) {
        spot at = spot_of(&source, index);
        long double sum = 0, weights = 0, error = 0, centre = source.values[index];
        for (int64_t i = -radius; i <= radius; i++) {
            for (int64_t j = -radius; j <= radius; j++) {
                long double exponent = exponent_of(&source, at, i, j, space, range);
                long double weight = exp(-(double)exponent),
                            value = value_at(&source, at, at.y + i, at.x + j);
                sum += isfinite(value) ? weight * value : NAN;
                weights += weight;
                if (weight > 0)
                    error += weight * (fabsl(value) + fabsl(centre)) *
                             (exponent > negligible ? 0x1p53L : 8 + 4 * exponent);
            }
        }
        expect(&expected, index, sum / weights, error / weights);
    }
    free(source.values);
    return expected;
}
