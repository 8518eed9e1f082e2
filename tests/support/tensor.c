#include "tests/support/tensor.h"

#include "tests/support/backend.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int bits_of(kiln_dtype dtype) { return 8 * (int)kiln_dtype_size(dtype); }

long double type_lowest(kiln_dtype dtype) {
    return type_in(dtype, SIGNED_TYPES) ? -ldexpl(1, bits_of(dtype) - 1) : 0;
}

long double type_highest(kiln_dtype dtype) {
    return dtype == KILN_BOOL ? 1 : ldexpl(1, bits_of(dtype) - type_in(dtype, SIGNED_TYPES)) - 1;
}

long double type_ulp(kiln_dtype dtype, long double value) {
    bool single = dtype == KILN_F32 || dtype == KILN_C64;
    int digits = dtype == KILN_F16 ? 10
                 : single          ? 23
                                   : 52,
        least = dtype == KILN_F16 ? -14
                : single          ? -126
                                  : -1022;
    return ldexpl(
        1,
        (value == 0 || !isfinite(value) || ilogbl(value) < least ? least : ilogbl(value)) - digits);
}

long double type_round(kiln_dtype dtype, long double value) {
    if (dtype == KILN_F32 || dtype == KILN_C64) return (float)value;
    if (dtype != KILN_F16) return (double)value;
    long double rounded = rintl(value / type_ulp(dtype, value)) * type_ulp(dtype, value);
    return fabsl(rounded) > 65504 ? copysignl(INFINITY, value) : rounded;
}

static long double decode_half(unsigned bits) {
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    long double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                            : exponent     ? ldexpl(1024 + fraction, exponent - 25)
                                           : ldexpl(fraction, -24);
    return bits >> 15 ? -magnitude : magnitude;
}

static uint16_t encode_half(long double value) {
    long double magnitude = fabsl(type_round(KILN_F16, value)), ulp = type_ulp(KILN_F16, magnitude);
    unsigned bits = isnan(value) ? 0x7e00
                    : isinf(magnitude)
                        ? 0x7c00
                        : (unsigned)(magnitude / ulp) + ((unsigned)(ilogbl(ulp) + 24) << 10);
    return (uint16_t)(signbit(value) ? bits | 0x8000 : bits);
}

tensor tensor_create(kiln_dtype dtype, int rank, const int64_t *shape) {
    tensor self = {.dtype = dtype, .rank = rank, .count = 1};
    for (int axis = 0; axis < rank; axis++) self.count *= self.shape[axis] = shape[axis];
    self.data = calloc(tensor_bytes(&self) + 1, 1);
    if (!self.data) abort();
    return self;
}

void tensor_free(tensor *self) {
    free(self->data);
    self->data = NULL;
}

size_t tensor_bytes(const tensor *self) { return self->count * kiln_dtype_size(self->dtype); }

/* clang-format off */
#define PLAIN_TYPES(X) \
    X(BOOL, uint8_t) X(I8, int8_t) X(U8, uint8_t) X(I16, int16_t) X(U16, uint16_t) X(I32, int32_t) \
    X(U32, uint32_t) X(I64, int64_t) X(U64, uint64_t) X(F32, float) X(F64, double) \
    X(C64, float complex) X(C128, double complex)
#define GET(name, type) case KILN_##name: return ((const type *)self->data)[index];
#define SET(name, type) case KILN_##name: ((type *)self->data)[index] = (type)value; break;
/* clang-format on */

number tensor_get(const tensor *self, int64_t index) {
    const uint64_t *words = self->data;
    switch (self->dtype) {
        PLAIN_TYPES(GET)
    case KILN_F16: return decode_half(((const uint16_t *)self->data)[index]);
    default:
        return __builtin_complex((long double)words[2 * index], (long double)words[2 * index + 1]);
    }
}

void tensor_set(tensor *self, int64_t index, number value) {
    uint64_t *words = self->data;
    switch (self->dtype) {
        PLAIN_TYPES(SET)
    case KILN_F16: ((uint16_t *)self->data)[index] = encode_half(creall(value)); break;
    default:
        words[2 * index] = (uint64_t)creall(value);
        words[2 * index + 1] = (uint64_t)cimagl(value);
    }
}

void tensor_unravel(const tensor *self, int64_t index, int64_t *at) {
    for (int axis = self->rank - 1; axis >= 0; axis--) {
        at[axis] = index % self->shape[axis];
        index /= self->shape[axis];
    }
}

int64_t tensor_locate(const tensor *self, int rank, const int64_t *at) {
    int64_t index = 0;
    for (int axis = 0; axis < self->rank; axis++)
        index =
            index * self->shape[axis] + (self->shape[axis] == 1 ? 0 : at[axis + rank - self->rank]);
    return index;
}

tensor tensor_read(kiln_scope *scope, kiln_array array) {
    kiln_array_info info;
    ASSERT_OK(kiln_describe(scope, array, &info));
    tensor result = tensor_create(info.dtype, info.rank, info.shape);
    memset(result.data, 0xa5, info.bytes);
    ASSERT_OK(kiln_read(scope, array, result.data, info.bytes));
    return result;
}

/* SplitMix64. */
uint64_t random_bits(generator *self) {
    uint64_t bits = self->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

int64_t random_below(generator *self, int64_t limit) {
    return (int64_t)(random_bits(self) % (uint64_t)limit);
}

double random_unit(generator *self) { return (double)(random_bits(self) >> 11) * 0x1p-53; }

void fill_plain(tensor *self, generator *source) {
    if (type_in(self->dtype, FLOAT_TYPES | COMPLEX_TYPES)) {
        for (int64_t i = 0; i < self->count; i++) {
            long double real = 2 * random_unit(source) - 1, imaginary = 2 * random_unit(source) - 1;
            tensor_set(self, i, __builtin_complex(real, imaginary));
        }
        return;
    }
    for (size_t i = 0; i < tensor_bytes(self); i++)
        ((uint8_t *)self->data)[i] = random_bits(source) & (self->dtype == KILN_BOOL ? 1 : 255);
}

void fill_awkward(tensor *self, generator *source) {
    kiln_dtype dtype = self->dtype;
    fill_plain(self, source);
    for (int64_t i = 0; i < self->count && type_in(dtype, REAL_TYPES); i++) {
        long double small = random_below(source, 19) - (type_in(dtype, UNSIGNED_TYPES) ? 0 : 9),
                    plain = tensor_real(self, i);
        int64_t pick = random_below(source, 32);
        if (type_in(dtype, INTEGER_TYPES)) {
            const long double specials[] = {0, 1, type_lowest(dtype), type_highest(dtype),
                                            type_in(dtype, SIGNED_TYPES) ? -1 : 2};
            tensor_set(self, i,
                       pick < 5    ? specials[pick]
                       : pick < 14 ? small
                       : pick < 20
                           ? truncl(ldexpl(plain, -(int)random_below(source, bits_of(dtype))))
                           : plain);
        } else {
            const long double specials[] = {
                0, -0.0L, INFINITY, -INFINITY, NAN, -NAN, 3 * type_ulp(dtype, 0)};
            tensor_set(self, i,
                       pick < 7    ? specials[pick]
                       : pick < 12 ? small / 2
                       : pick < 24 ? ldexpl(plain, (int)random_below(source, 24) - 12)
                                   : plain);
        }
    }
}

kiln_array tensor_give(kiln_scope *scope, const tensor *self, form how, void **backing) {
    *backing = NULL;
    if (how == FORM_PACKED || self->count == 0)
        return kiln_from(scope, self->data, self->dtype, self->rank, self->shape);
    int64_t size = (int64_t)kiln_dtype_size(self->dtype), strides[KILN_MAX_RANK], start = 0,
            total = size;
    for (int i = 0; i < self->rank; i++) {
        int axis = how == FORM_TRANSPOSED ? i : self->rank - 1 - i;
        /* Interleaved channels stay together, as they do in a pitched image. */
        int64_t length = self->shape[axis],
                margin = how == FORM_INSET && !(i == 0 && self->rank > 2) ? 3 : 0;
        strides[axis] = how == FORM_STEPPED ? -2 * total : total;
        start += how == FORM_STEPPED ? 2 * (length - 1) * total : margin * total;
        total *= how == FORM_STEPPED ? 2 * length - 1 : length + margin;
    }
    char *memory = *backing = malloc(total);
    if (!memory) abort();
    memset(memory, 0xff, total);
    for (int64_t index = 0, at[KILN_MAX_RANK]; index < self->count; index++) {
        tensor_unravel(self, index, at);
        int64_t offset = start;
        for (int axis = 0; axis < self->rank; axis++) offset += at[axis] * strides[axis];
        memcpy(memory + offset, (const char *)self->data + index * size, size);
    }
    return kiln_borrow(scope, memory + start, self->dtype, self->rank, self->shape, strides);
}
