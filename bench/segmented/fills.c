#include "bench/segmented/parts.h"

#include <math.h>
#include <string.h>

/* Which leaves 0.201 bits of entropy in each bit. */
enum { ANDED_WORDS = 5 };

static double log_normal(uint64_t seed, int64_t index) {
    double radius = sqrt(-2 * log1p(-sample_unit(KILN_F64, seed, 2 * index)));
    return exp(LENGTH_SIGMA * radius * cos(2 * M_PI * sample_unit(KILN_F64, seed, 2 * index + 1)));
}

static void generate_power_offsets(const sample_array *array, uint64_t seed) {
    int64_t segments = array->shape[0] - 1;
    double total = 0, before = 0;
    for (int64_t i = 0; i < segments; i++) total += log_normal(seed, i);
    for (int64_t i = 0; i <= segments; i++) {
        sample_set(array, i, round(before / total * (double)array->parameter));
        before += log_normal(seed, i);
    }
}

/* There are a few more offsets than the keys are likely to need, and those segments are empty. */
static void generate_even_offsets(const sample_array *array, uint64_t seed) {
    int64_t keys = array->parameter, longest = 2;
    while (longest * array->shape[0] < keys) longest *= 2;
    for (int64_t i = 0, place = 0; i < array->shape[0]; i++) {
        sample_set(array, i, place < keys && i + 1 < array->shape[0] ? place : keys);
        place += longest / 2 + (int64_t)(sample_word(seed, i) % (longest / 2 + 1));
    }
}

static void generate_equal_offsets(const sample_array *array, uint64_t seed) {
    (void)seed;
    for (int64_t i = 0; i < array->shape[0]; i++) {
        int64_t place = i * array->parameter / (array->shape[0] - 1);
        sample_set(array, i, place);
    }
}

static void generate_sparse(const sample_array *array, uint64_t seed) {
    int64_t words = (int64_t)sample_bytes(array) / 8;
#pragma omp parallel for
    for (int64_t i = 0; i < words; i++) {
        uint64_t bits = UINT64_MAX;
        for (int j = 0; j < ANDED_WORDS; j++) bits &= sample_word(seed, i * ANDED_WORDS + j);
        ((uint64_t *)array->data)[i] = bits;
    }
}

/* A key that rises with `bits`. */
static void set_key(const sample_array *array, int64_t index, uint64_t bits) {
    const uint64_t words[] = {bits, bits ^ (uint64_t)1 << 63};
    size_t size = kiln_dtype_size(array->dtype);
    if (array->dtype == KILN_F32 || array->dtype == KILN_F64)
        sample_set(array, index, (double)(int64_t)words[1] * 0x1p-63);
    else
        memcpy((char *)array->data + index * size, (const char *)words + sizeof words - size, size);
}

static void generate_steps(const sample_array *array, uint64_t flip) {
    int64_t count = sample_count(array);
    for (int64_t i = 0; i < count; i++) set_key(array, i, i * (UINT64_MAX / count) ^ flip);
}

static void generate_rising(const sample_array *array, uint64_t seed) {
    (void)seed;
    generate_steps(array, 0);
}

static void generate_falling(const sample_array *array, uint64_t seed) {
    (void)seed;
    generate_steps(array, UINT64_MAX);
}

static void generate_few(const sample_array *array, uint64_t seed) {
    int64_t count = sample_count(array);
    for (int64_t i = 0; i < count; i++)
        set_key(array, i, scramble(sample_word(seed, i) % array->parameter));
}

const fill power_offsets_fill = {"power_offsets", generate_power_offsets},
           even_offsets_fill = {"even_offsets", generate_even_offsets},
           equal_offsets_fill = {"equal_offsets", generate_equal_offsets},
           sparse_fill = {"sparse", generate_sparse}, rising_fill = {"rising", generate_rising},
           falling_fill = {"falling", generate_falling}, few_fill = {"few", generate_few};
