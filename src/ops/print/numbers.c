#include "src/ops/print/numbers.h"

#include "cl/common/half.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NumPy's: outside these sizes, or this ratio between them, it uses exponents. */
#define SMALLEST_PLAIN 1e-4
#define LARGEST_PLAIN 1e8
#define WIDEST_PLAIN_RATIO 1e3

enum { DIGITS_BYTES = 48 };

/* A number's text, and where its fraction and its exponent start. */
typedef struct digits {
    char text[DIGITS_BYTES];
    int point, exponent, length;
} digits;

static double float_at(const void *elements, int64_t index, kiln_dtype dtype) {
    return dtype == KILN_F16   ? from_f16_f32(((const f16 *)elements)[index])
           : dtype == KILN_F32 ? ((const f32 *)elements)[index]
                               : ((const f64 *)elements)[index];
}

static bool reads_back(const char *text, double value, kiln_dtype dtype) {
    if (dtype == KILN_F32) return strtof(text, NULL) == value;
    double read = strtod(text, NULL);
    return (dtype == KILN_F16 ? from_f16_f32(from_f64_f16(read)) : read) == value;
}

/* The fewest digits that tell the value from its neighbours, up to the precision. */
static digits float_digits(double value, kiln_dtype dtype, int precision, bool scientific) {
    digits out;
    for (int count = 0; count <= precision; count++) {
        snprintf(out.text, sizeof out.text, scientific ? "%#.*e" : "%#.*f", count,
                 isnan(value) ? NAN : value);
        if (!isfinite(value) || reads_back(out.text, value, dtype)) break;
    }
    char *point = strchrnul(out.text, '.'), *exponent = strchrnul(point, 'e'), *end = exponent;
    while (end[-1] == '0') end--;
    memmove(end, exponent, strlen(exponent) + 1);
    out.point = (int)(point - out.text);
    out.exponent = (int)(end - out.text);
    out.length = (int)strlen(out.text);
    return out;
}

static digits integer_digits(const void *elements, int64_t index, kiln_dtype dtype) {
    int64_t size = dtype_size(dtype), unused_bits = 128 - 8 * size;
    unsigned __int128 value = 0;
    memcpy(&value, (const char *)elements + index * size, size);
    bool negative =
        (dtype_is(dtype, TYPES_SIGNED) || dtype == KILN_I128) && value >> (8 * size - 1);
    if (negative) value = -(value << unused_bits) >> unused_bits;
    char reversed[DIGITS_BYTES] = "", *first = reversed + DIGITS_BYTES - 1;
    do *--first = (char)('0' + value % 10);
    while (value /= 10);
    if (negative) *--first = '-';
    digits out;
    out.point = out.exponent = out.length = snprintf(out.text, sizeof out.text, "%s",
                                                     dtype != KILN_BOOL ? first
                                                     : *first == '0'    ? "False"
                                                                        : "True");
    return out;
}

static digits part_digits(const number_style *style, const void *elements, int64_t index,
                          int part) {
    kiln_dtype dtype = dtype_component(style->dtype);
    if (!dtype_is(dtype, TYPES_FLOAT)) return integer_digits(elements, index, dtype);
    double value = float_at(elements, index * dtype_parts(style->dtype) + part, dtype);
    digits out = float_digits(value, dtype, style->precision, style->parts[part].scientific);
    if (part == 0 || out.text[0] == '-') return out;
    memmove(out.text + 1, out.text, ++out.length);
    out.text[0] = '+';
    out.point++;
    out.exponent++;
    return out;
}

static bool needs_exponents(const void *elements, int64_t count, kiln_dtype dtype, int part) {
    double smallest = INFINITY, largest = 0;
    for (int64_t i = 0; i < count; i++) {
        double size =
            fabs(float_at(elements, i * dtype_parts(dtype) + part, dtype_component(dtype)));
        if (size == 0 || !isfinite(size)) continue;
        smallest = fmin(smallest, size);
        largest = fmax(largest, size);
    }
    return largest >= LARGEST_PLAIN || smallest < SMALLEST_PLAIN ||
           largest / smallest > WIDEST_PLAIN_RATIO;
}

number_style style_numbers(const void *elements, int64_t count, kiln_dtype dtype, int precision) {
    number_style style = {dtype, precision};
    for (int part = 0; part < dtype_parts(dtype); part++) {
        part_style *own = &style.parts[part];
        own->scientific = dtype_is(dtype, TYPES_FLOAT | TYPES_COMPLEX) &&
                          needs_exponents(elements, count, dtype, part);
        int widest_word = dtype == KILN_BOOL ? (int)strlen("False") : 0;
        for (int64_t i = 0; i < count; i++) {
            digits number = part_digits(&style, elements, i, part);
            int *width = number.point == number.length ? &widest_word : &own->before;
            *width = (int)max64(*width, number.point);
            own->after = (int)max64(own->after, number.exponent - number.point);
            own->exponent = (int)max64(own->exponent, number.length - number.exponent);
        }
        own->before = (int)max64(own->before, widest_word - own->after - own->exponent);
    }
    return style;
}

/* A number without a point is set to the right. Otherwise the fraction is filled with spaces, or
 * before an exponent with zeros. */
static int format_part(const part_style *style, const digits *number, const char *suffix,
                       char *text) {
    static const char zeros[] = "00000000000000000000";
    enum { ROOM = ELEMENT_TEXT_BYTES / 2 };
    int lead = style->before - number->point,
        fill = style->after - (number->exponent - number->point);
    if (number->point == number->length)
        return snprintf(text, ROOM, "%*s%s", style->before + style->after + style->exponent,
                        number->text, suffix);
    if (!style->scientific)
        return snprintf(text, ROOM, "%*s%s%s%*s", lead, "", number->text, suffix, fill, "");
    const char *exponent = number->text + number->exponent;
    return snprintf(text, ROOM, "%*s%.*s%.*s%.2s%.*s%s%s", lead, "", number->exponent, number->text,
                    fill, zeros, exponent, style->exponent - (number->length - number->exponent),
                    zeros, exponent + 2, suffix);
}

int format_element(const number_style *style, const void *elements, int64_t index, char *text) {
    int length = 0;
    for (int part = 0; part < dtype_parts(style->dtype); part++) {
        digits number = part_digits(style, elements, index, part);
        length += format_part(&style->parts[part], &number, part ? "j" : "", text + length);
    }
    return length;
}
