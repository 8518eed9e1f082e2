/* The generated picture: shaded patches with straight edges, foliage over parts of them, and grain.
 * At a threshold of 20, a little over 1% of its pixels are FAST corners, in clusters. */
#include "bench/samples.h"

enum { RUN = 512 }; /* pixels that are made together */

/* Part of a row of one image. */
typedef struct run {
    uint64_t seed;
    int64_t y, left, count;
} run;

/* In [-1, 1). */
static float lattice_value(uint64_t seed, int64_t y, int64_t x) {
    return (float)(int32_t)scramble(seed + ((uint64_t)y << 32) + (uint64_t)x) * 0x1p-31F;
}

/* Adds random values that lie `cell` pixels apart, and are blended between. */
static void add_noise(float *values, run at, int64_t cell, float amplitude) {
    uint64_t seed = scramble(at.seed + cell);
    int64_t row = at.y / cell, column = at.left / cell;
    float step = 1 / (float)cell, down = (float)(at.y % cell) * step, before = 0;
    for (int64_t x = (column - 1) * cell - at.left; x < at.count; x += cell, column++) {
        float after = amplitude * (lattice_value(seed, row, column) * (1 - down) +
                                   lattice_value(seed, row + 1, column) * down);
        for (int64_t i = x < 0 ? -x : 0; i < cell && x + i < at.count; i++)
            values[x + i] += before + (after - before) * (float)i * step;
        before = after;
    }
}

/* Two sheared grids, whose cells cut each other into many shapes. */
static float patch_value(uint64_t seed, int64_t y, int64_t x) {
    return 0.6F * lattice_value(seed, (y + x / 5) / 149, (x + y / 3) / 211) +
           0.4F * lattice_value(~seed, (y + (INT32_MAX - x) / 2) / 67, (x + y / 7) / 89);
}

static void make_brightness(float *values, run at) {
    float cover[RUN] = {0}, foliage[RUN] = {0};
    add_noise(cover, at, 233, 1);
    add_noise(cover, at, 29, 0.5F);
    add_noise(foliage, at, 3, 33);
    add_noise(foliage, at, 7, 36);
    for (int64_t i = 0; i < at.count; i++) {
        float density = cover[i] + 0.3F;
        density = density < 0.05F ? 0.05F : density > 1 ? 1 : density;
        values[i] = 124 + 70 * patch_value(at.seed, at.y, at.left + i) + density * foliage[i] +
                    2.5F * lattice_value(at.seed + RUN, at.y, at.left + i);
    }
    add_noise(values, at, 401, 35);
}

/* Channels share their brightness, and each has a tint. */
static void write_run(const sample_array *array, run at, int64_t first, int64_t channels) {
    float brightness[RUN];
    make_brightness(brightness, at);
    for (int64_t channel = 0; channel < channels; channel++) {
        float tint[RUN] = {0};
        if (channels > 1)
            add_noise(tint, (run){at.seed + channel + 1, at.y, at.left, at.count}, 97, 30);
        for (int64_t i = 0, index = first + channel; i < at.count; i++, index += channels) {
            float value = brightness[i] + tint[i];
            value = value < 0 ? 0 : value > 255 ? 255 : value;
            if (array->dtype == KILN_F32)
                ((float *)array->data)[index] = value;
            else if (array->dtype == KILN_U8)
                ((uint8_t *)array->data)[index] = (uint8_t)value;
            else
                sample_set(array, index, value);
        }
    }
}

static void generate_picture(const sample_array *array, uint64_t seed) {
    const int64_t *shape = array->shape + (array->rank == 4);
    int64_t height = shape[0], width = shape[1], channels = array->rank > 2 ? shape[2] : 1;
    int64_t rows = height * (array->rank == 4 ? array->shape[0] : 1);
#pragma omp parallel for
    for (int64_t line = 0; line < rows; line++)
        for (int64_t left = 0; left < width; left += RUN) {
            run at = {scramble(scramble(seed) + line / height), line % height, left,
                      width - left < RUN ? width - left : RUN};
            write_run(array, at, (line * width + left) * channels, channels);
        }
}

const fill picture_fill = {"picture", generate_picture};
