/* Makes and reads the benchmark's data. */
#include "bench/row.h"

#include "src/cli/files.h"
#include <math.h>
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

/* The output function of SplitMix64. */
uint64_t scramble(uint64_t number) {
    uint64_t bits = (number + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* Patches of random brightness, under a slow wave and a little noise. */
static double picture_value(const sample_array *array, int64_t index, double noise) {
    int64_t channels = array->rank == 3 ? array->shape[2] : 1, pixel = index / channels;
    int64_t y = pixel / array->shape[1], x = pixel % array->shape[1];
    uint64_t patch =
        scramble((((y + x / 5) / 53 * 4096) + (x + y / 3) / 71) * channels + index % channels);
    return 25 + (double)(patch % 180) + 25 * sin((double)(x + 2 * y) / 97) + 25 * noise;
}

static void generate_element(const sample_array *array, int64_t index, uint64_t bits, size_t size) {
    double value =
        array->dtype == KILN_F32 ? (double)(bits >> 40) * 0x1p-24 : (double)(bits >> 11) * 0x1p-53;
    if (array->fill == FILL_PICTURE) value = picture_value(array, index, value);
    if (array->fill == FILL_TAPS) value *= 2 / (double)sample_count(array);
    if (array->dtype == KILN_F32)
        ((float *)array->data)[index] = (float)value;
    else if (array->dtype == KILN_F64)
        ((double *)array->data)[index] = value;
    else
        memcpy((char *)array->data + index * size,
               &(uint64_t){array->fill == FILL_UNIFORM ? bits : (uint64_t)value}, size);
}

bool sample_generate(sample_array *array, uint64_t seed) {
    if (!(array->data = allocate_large(sample_bytes(array)))) return false;
    int64_t count = sample_count(array);
    size_t size = kiln_dtype_size(array->dtype);
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        generate_element(array, i, scramble((seed << 48) + i), size);
    return true;
}
