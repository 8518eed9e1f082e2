#include "tests/cases/sort_reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_reals(long double a, long double b, bool signed_zeros) {
    if (isnan(a) || isnan(b)) return !!isnan(a) - !!isnan(b);
    return a == b ? signed_zeros * (!!signbit(b) - !!signbit(a)) : a < b ? -1 : 1;
}

static long double high_word(kiln_dtype dtype, number key) {
    return cimagl(key) - (dtype == KILN_I128 && cimagl(key) >= 0x1p63L ? 0x1p64L : 0);
}

int compare_keys(kiln_dtype dtype, number a, number b, bool signed_zeros) {
    int high = type_in(dtype, KEY_TYPES)
                   ? compare_reals(high_word(dtype, a), high_word(dtype, b), false)
                   : 0;
    return high ? high : compare_reals(creall(a), creall(b), signed_zeros);
}

static int axis_of(const op_case *row, const tensor *input) {
    return ((int)case_number(row, "axis") + input->rank) % input->rank;
}

bool find_line(const op_case *row, const tensor *input, int64_t index, line *result) {
    int64_t length = input->count, step = 1;
    if (!case_has(row, "axis", "all")) {
        length = input->shape[axis_of(row, input)];
        for (int i = axis_of(row, input) + 1; i < input->rank; i++) step *= input->shape[i];
    }
    *result = (line){step ? index / step * length * step + index % step : 0, step, length};
    return index * length < input->count;
}

expectation expect_lines(const op_case *row, const tensor *input, kiln_dtype dtype,
                         int64_t length) {
    bool all = case_has(row, "axis", "all");
    tensor result = *input;
    result.shape[all ? 0 : axis_of(row, input)] = length;
    expectation expected = expectation_create(dtype, all ? 1 : result.rank, result.shape);
    expected.signed_zeros = true;
    return expected;
}

typedef struct ordering {
    kiln_dtype dtype;
    number *keys;
    bool descending, signed_zeros;
} ordering;

static int compare_places(const void *first, const void *second, void *context) {
    const ordering *self = context;
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    int sign = compare_keys(self->dtype, self->keys[a], self->keys[b], self->signed_zeros);
    return sign == 0 ? (a > b) - (a < b) : self->descending ? -sign : sign;
}

int64_t *order_line(const tensor *input, line along, bool descending, bool signed_zeros) {
    int64_t *places = calloc(along.length + 1, sizeof *places);
    ordering rule = {input->dtype, calloc(along.length + 1, sizeof(number)), descending,
                     signed_zeros};
    for (int64_t i = 0; i < along.length; i++) {
        places[i] = i;
        rule.keys[i] = tensor_get(input, along.first + i * along.step);
    }
    qsort_r(places, along.length, sizeof *places, compare_places, &rule);
    free(rule.keys);
    return places;
}

void fill_keys(tensor *input, int count, generator *source) {
    static const uint64_t limits[] = {0, UINT64_MAX, INT64_MAX, (uint64_t)INT64_MIN};
    fill_all_awkward(input, count, source);
    for (int64_t i = 0; i < 2 * input->count && type_in(input->dtype, KEY_TYPES); i++)
        if (random_below(source, 2)) ((uint64_t *)input->data)[i] = limits[random_below(source, 4)];
}

typedef enum pattern {
    RISING,
    FALLING,
    CONSTANT,
    FEW_VALUED,
    MOSTLY_LOWEST,
    ALL_HIGHEST,
    ORGAN_PIPE,
    POWERS,
    PATTERN_COUNT
} pattern;

/* As the top bits of an unsigned integer. */
static uint64_t pattern_bits(pattern kind, int64_t i, int64_t length, generator *source) {
    uint64_t step = UINT64_MAX / length;
    switch (kind) {
    case RISING: return i * step;
    case FALLING: return ~(i * step);
    case CONSTANT: return step;
    case FEW_VALUED: return random_below(source, 5) * (UINT64_MAX / 4);
    case MOSTLY_LOWEST: return random_below(source, 10) ? 0 : random_bits(source);
    case ALL_HIGHEST: return UINT64_MAX;
    case ORGAN_PIPE: return 2 * (2 * i < length ? i : length - 1 - i) * step;
    default: return random_bits(source) >> random_below(source, 64);
    }
}

void fill_patterns(tensor *input, int count, generator *source) {
    (void)count;
    int64_t length = input->shape[1], size = (int64_t)tensor_bytes(input) / input->count;
    for (int64_t i = 0; i < input->count; i++) {
        uint64_t bits = pattern_bits(i / length % PATTERN_COUNT, i % length, length, source);
        const uint64_t words[] = {bits, bits};
        memcpy((char *)input->data + i * size, (const char *)words + sizeof words - size, size);
    }
}
