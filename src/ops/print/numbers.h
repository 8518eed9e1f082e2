/* Elements as text of one width, with their decimal points in line. It needs the C locale. */
#ifndef SRC_OPS_PRINT_NUMBERS_H
#define SRC_OPS_PRINT_NUMBERS_H

#include "src/core/dtype.h"

enum { MOST_PRECISION = 17, ELEMENT_TEXT_BYTES = 128 };

/* For real numbers, or for one part of complex ones. */
typedef struct part_style {
    bool scientific;
    int before, after, exponent; /* the widths before the point, after it, and of "e+00" */
} part_style;

typedef struct number_style {
    kiln_dtype dtype;
    int precision;
    part_style parts[2];
} number_style;

/* The style that suits these packed elements. */
number_style style_numbers(const void *elements, int64_t count, kiln_dtype dtype, int precision);

/* Writes elements[index] to `text`, of ELEMENT_TEXT_BYTES, and returns the length. */
int format_element(const number_style *style, const void *elements, int64_t index, char *text);

#endif
