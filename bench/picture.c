/* The generated picture. */
#include "bench/samples.h"

#include <math.h>

/* Patches of random brightness, under a slow wave and a little noise. */
static double picture_value(const sample_array *array, int64_t index, double noise) {
    int64_t channels = array->rank > 2 ? array->shape[array->rank - 1] : 1;
    int64_t width = array->shape[array->rank == 4 ? 2 : 1], pixel = index / channels;
    int64_t y = pixel / width, x = pixel % width;
    uint64_t patch =
        scramble((((y + x / 5) / 53 * 4096) + (x + y / 3) / 71) * channels + index % channels);
    return 25 + (double)(patch % 180) + 25 * sin((double)(x + 2 * y) / 97) + 25 * noise;
}

static void generate_picture(const sample_array *array, uint64_t seed) {
    int64_t count = sample_count(array);
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        sample_set(array, i, picture_value(array, i, sample_unit(array->dtype, seed, i)));
}

const fill picture_fill = {"picture", generate_picture};
