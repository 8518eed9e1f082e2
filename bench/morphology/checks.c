/* The rank filters, from their definitions. */
#include "bench/morphology/parts.h"

#include "bench/points.h"
#include <math.h>
#include <string.h>

typedef struct pixel {
    int64_t index, y, x, height, width, channels;
} pixel;

static pixel pixel_at(const sample_array *image, int64_t index) {
    int64_t channels = image->rank > 2 ? image->shape[image->rank - 1] : 1;
    int64_t height = image->shape[image->rank == 4], width = image->shape[1 + (image->rank == 4)];
    return (pixel){
        index,   index / channels / width % height, index / channels % width, height, width,
        channels};
}

static int64_t index_of(pixel from, int64_t y, int64_t x) {
    return from.index + ((y - from.y) * from.width + x - from.x) * from.channels;
}

static verdict extreme_at(const row *self, const sample_array *inputs, const sample_array *output,
                          int64_t index) {
    pixel at = pixel_at(output, index);
    const sample_array *mask = self->input_count > 1 ? &inputs[1] : NULL;
    int64_t rows = mask ? mask->shape[0] : self->constant, columns = mask ? mask->shape[1] : rows;
    int sign = strcmp(self->op, "erode") ? -1 : 1;
    long double least = INFINITY;
    for (int64_t i = 0; i < rows * columns; i++) {
        int64_t y = at.y + sign * (i / columns - rows / 2),
                x = at.x + sign * (i % columns - columns / 2);
        if (y >= 0 && y < at.height && x >= 0 && x < at.width &&
            (!mask || sample_get(mask, i) != 0))
            least = fminl(least, sign * sample_get(inputs, index_of(at, y, x)));
    }
    return (verdict){sign * least, 0};
}

int64_t check_masked(const row *self, const sample_array *inputs, const sample_array *output) {
    return check_points(self, inputs, output, extreme_at);
}

/* -1 for a zero. */
static int64_t bordered(const char *border, int64_t at, int64_t size) {
    bool mirrors = !strcmp(border, "mirror");
    while (mirrors && (at < 0 || at >= size)) at = at < 0 ? -at : 2 * size - 2 - at;
    if (at >= 0 && at < size) return at;
    return !strcmp(border, "zero") ? -1 : at < 0 ? 0 : size - 1;
}

/* The output is right if it has few enough of the window's values below it and above it. */
static verdict median_at(const row *self, const sample_array *inputs, const sample_array *output,
                         int64_t index) {
    pixel at = pixel_at(output, index);
    int64_t rows = row_integer(self, "height"), columns = row_integer(self, "width"), below = 0,
            up_to = 0;
    const char *border = row_argument(self, "border");
    long double median = sample_get(output, index);
    for (int64_t i = 0; i < rows * columns; i++) {
        int64_t y = bordered(border, at.y + i / columns - rows / 2, at.height),
                x = bordered(border, at.x + i % columns - columns / 2, at.width);
        long double value = y < 0 || x < 0 ? 0 : sample_get(inputs, index_of(at, y, x));
        below += value < median;
        up_to += value <= median;
    }
    bool is_right = below <= rows * columns / 2 && rows * columns / 2 < up_to;
    return (verdict){is_right ? median : INFINITY, 0};
}

int64_t check_median_filter(const row *self, const sample_array *inputs,
                            const sample_array *output) {
    return check_points(self, inputs, output, median_at);
}
