#include "tests/cases/lines.h"

#include "tests/cases/map_reference.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define IS(text) (!strcmp(name, text))

line_set lines_of(const op_case *row, const tensor *input) {
    line_set lines = {input, case_has(row, "axis", "all") ? ~0U : 0, 1, 1};
    for (char *text = (char *)case_text(row, "axis"); lines.axes != ~0U && *text;
         text += *text == ',')
        lines.axes |= 1U << (strtol(text, &text, 10) + input->rank) % input->rank;
    for (int axis = 0; axis < input->rank; axis++)
        *(lines.axes >> axis & 1U ? &lines.length : &lines.count) *= input->shape[axis];
    return lines;
}

int64_t line_index(const line_set *lines, int64_t line, int64_t step) {
    int64_t index = 0, stride = 1;
    for (int axis = lines->input->rank - 1; axis >= 0; axis--) {
        int64_t size = lines->input->shape[axis], *rest = lines->axes >> axis & 1U ? &step : &line;
        index += *rest % size * stride;
        *rest /= size;
        stride *= size;
    }
    return index;
}

bool is_nan(number value) { return isnan(creall(value)) || isnan(cimagl(value)); }

static bool is_inexact(kiln_dtype dtype) { return type_in(dtype, FLOAT_TYPES | COMPLEX_TYPES); }

kiln_dtype statistic_type(const char *name, kiln_dtype dtype) {
    if (IS("any") || IS("all")) return KILN_BOOL;
    if ((IS("var") || IS("std")) && type_in(dtype, COMPLEX_TYPES))
        return dtype == KILN_C64 ? KILN_F32 : KILN_F64;
    if (IS("min") || IS("max") || is_inexact(dtype)) return dtype;
    if (!IS("sum") && !IS("prod")) return KILN_F64;
    return type_in(dtype, UNSIGNED_TYPES) ? KILN_U64 : KILN_I64;
}

static number exact_statistic(const char *name, kiln_dtype result, const number *values,
                              int64_t count) {
    long double extreme = count > 0 ? creall(values[0]) : NAN;
    uint64_t wrapped = IS("prod");
    int64_t truths = 0;
    bool adds = IS("sum"), lowest = IS("min"), wraps = adds || IS("prod");
    for (int64_t i = 0; i < count; i++) {
        long double x = creall(values[i]);
        truths += values[i] != 0;
        extreme = isnan(x) || isnan(extreme) ? NAN : lowest ? fminl(extreme, x) : fmaxl(extreme, x);
        if (wraps)
            wrapped = adds ? wrapped + (uint64_t)(__int128)x : wrapped * (uint64_t)(__int128)x;
    }
    if (IS("any") || IS("all")) return IS("any") ? truths > 0 : truths == count;
    return wraps ? wrap_integer(result, wrapped) : extreme;
}

static bounded dispersion(const char *name, const number *values, int64_t count, bounded mean,
                          long double freedom, long double epsilon) {
    long double squares = 0;
    for (int64_t i = 0; i < count; i++) squares += powl(cabsl(values[i] - mean.value), 2);
    long double variance = squares / fmaxl(freedom, 0),
                slack = 16 * epsilon * variance + powl(mean.tolerance, 2);
    if (IS("var")) return (bounded){variance, slack};
    return (bounded){sqrtl(variance), sqrtl(variance + slack) - sqrtl(variance)};
}

bounded statistic_of(const char *name, kiln_dtype dtype, const number *values, int64_t count,
                     long double correction) {
    kiln_dtype result = statistic_type(name, dtype);
    if (!is_inexact(result) || IS("min") || IS("max"))
        return (bounded){exact_statistic(name, result, values, count), 0};
    long double epsilon = type_ulp(result == KILN_F16 ? KILN_F32 : result, 1), magnitude = 0;
    bool multiplies = IS("prod");
    number total = multiplies;
    for (int64_t i = 0; i < count; i++) {
        total = multiplies ? total * values[i] : total + values[i];
        magnitude += fabsl(creall(values[i])) + fabsl(cimagl(values[i]));
    }
    bounded answer = {total, epsilon * (multiplies ? 2 * count * cabsl(total) : 4 * magnitude)};
    if (!multiplies && !IS("sum"))
        answer = (bounded){total / (long double)count, answer.tolerance / count};
    if (IS("var") || IS("std"))
        answer = dispersion(name, values, count, answer, count - correction, epsilon);
    if (isfinite(cabsl(answer.value))) answer.tolerance += type_ulp(result, cabsl(answer.value));
    return answer;
}

void fill_factors(tensor *input, int count, generator *source) {
    (void)count;
    fill_plain(input, source);
    for (int64_t i = 0; i < input->count; i++) {
        if (type_in(input->dtype, FLOAT_TYPES | COMPLEX_TYPES))
            tensor_set(input, i, 1 + tensor_get(input, i) / 16);
        else
            tensor_set(input, i, (long double)((__int128)tensor_real(input, i) | 1));
    }
}

static void add_nan(tensor *input, generator *source) {
    for (int i = 0; i < 5 && type_in(input->dtype, FLOAT_TYPES); i++)
        tensor_set(input, random_below(source, input->count), NAN);
}

void fill_rare_nan(tensor *input, int count, generator *source) {
    (void)count;
    fill_plain(input, source);
    add_nan(input, source);
}

void fill_factors_and_nan(tensor *input, int count, generator *source) {
    fill_factors(input, count, source);
    add_nan(input, source);
}
