#include "bench/samples.h"

#include "src/cli/files.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int64_t sample_count(const sample_array *array) {
    int64_t count = 1;
    for (int axis = 0; axis < array->rank; axis++) count *= array->shape[axis];
    return count;
}

size_t sample_bytes(const sample_array *array) {
    return sample_count(array) * kiln_dtype_size(array->dtype);
}

long double sample_get(const sample_array *array, int64_t index) {
    switch (array->dtype) {
    case KILN_I8: return ((const int8_t *)array->data)[index];
    case KILN_C64: return ((const float *)array->data)[2 * index];
    case KILN_C128: return ((const double *)array->data)[2 * index];
    case KILN_I16: return ((const int16_t *)array->data)[index];
    case KILN_U16: return ((const uint16_t *)array->data)[index];
    case KILN_I32: return ((const int32_t *)array->data)[index];
    case KILN_U32: return ((const uint32_t *)array->data)[index];
    case KILN_I64: return ((const int64_t *)array->data)[index];
    case KILN_U64: return ((const uint64_t *)array->data)[index];
    case KILN_F32: return ((const float *)array->data)[index];
    case KILN_F64: return ((const double *)array->data)[index];
    default: return ((const uint8_t *)array->data)[index];
    }
}

long double complex sample_get_complex(const sample_array *array, int64_t index) {
    if (array->dtype == KILN_C64) return ((const float complex *)array->data)[index];
    if (array->dtype == KILN_C128) return ((const double complex *)array->data)[index];
    return sample_get(array, index);
}

void sample_set(const sample_array *array, int64_t index, long double complex value) {
    size_t size = kiln_dtype_size(array->dtype);
    switch (array->dtype) {
    case KILN_F32: ((float *)array->data)[index] = (float)value; break;
    case KILN_F64: ((double *)array->data)[index] = (double)value; break;
    case KILN_C64: ((float complex *)array->data)[index] = (float complex)value; break;
    case KILN_C128: ((double complex *)array->data)[index] = (double complex)value; break;
    default: memcpy((char *)array->data + index * size, &(int64_t){(int64_t)value}, size);
    }
}

sample_name sample_describe(const sample_array *array, uint64_t seed) {
    sample_name name;
    size_t used =
        snprintf(name.text, sizeof name.text, "%s-%" PRId64 "-%" PRIu64 "-%s", array->fill->name,
                 array->parameter, seed, kiln_dtype_name(array->dtype));
    for (int axis = 0; axis < array->rank; axis++)
        used +=
            snprintf(name.text + used, sizeof name.text - used, "x%" PRId64, array->shape[axis]);
    return name;
}

/* The output function of SplitMix64. */
uint64_t scramble(uint64_t number) {
    uint64_t bits = (number + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

uint64_t sample_word(uint64_t seed, int64_t index) { return scramble((seed << 48) + index); }

double sample_unit(kiln_dtype dtype, uint64_t seed, int64_t index) {
    uint64_t bits = sample_word(seed, index);
    return dtype == KILN_F32 || dtype == KILN_C64 ? (double)(bits >> 40) * 0x1p-24
                                                  : (double)(bits >> 11) * 0x1p-53;
}

static void generate_floats(const sample_array *array, uint64_t seed, double low, double width) {
    bool single = array->dtype == KILN_F32 || array->dtype == KILN_C64;
    int64_t count = (int64_t)(sample_bytes(array) / (single ? sizeof(float) : sizeof(double)));
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++) {
        double value = low + width * sample_unit(array->dtype, seed, i);
        if (single)
            ((float *)array->data)[i] = (float)value;
        else
            ((double *)array->data)[i] = value;
    }
}

static void generate_bits(const sample_array *array, uint64_t seed) {
    int64_t bytes = (int64_t)sample_bytes(array);
    uint64_t mask = array->dtype == KILN_BOOL ? 0x0101010101010101U : UINT64_MAX;
#pragma omp parallel for
    for (int64_t i = 0; i < bytes; i += 8)
        memcpy((char *)array->data + i, &(uint64_t){sample_word(seed, i) & mask},
               bytes - i < 8 ? bytes - i : 8);
}

static void generate_uniform(const sample_array *array, uint64_t seed) {
    if (array->dtype >= KILN_F32 && array->dtype <= KILN_C128)
        generate_floats(array, seed, 0, 1);
    else
        generate_bits(array, seed);
}

static void generate_signed(const sample_array *array, uint64_t seed) {
    generate_floats(array, seed, -1, 2);
}

static void generate_taps(const sample_array *array, uint64_t seed) {
    generate_floats(array, seed, 0, 2 / (double)sample_count(array));
}

static void generate_indices(const sample_array *array, uint64_t seed) {
    for (int64_t i = 0; i < sample_count(array); i++)
        sample_set(array, i, sample_word(seed, i) % array->parameter);
}

const fill uniform_fill = {"uniform", generate_uniform}, signed_fill = {"signed", generate_signed},
           index_fill = {"index", generate_indices}, taps_fill = {"taps", generate_taps};

bool sample_generate(sample_array *array, uint64_t seed) {
    if (!(array->data = allocate_large(sample_bytes(array)))) return false;
    array->fill->generate(array, seed);
    return true;
}
