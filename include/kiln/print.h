/* Arrays as text, laid out as NumPy prints them, with a decimal point whatever the locale. Of a
 * large array only the elements shown are read, and a pending elementwise result is computed only
 * there. */
#ifndef KILN_PRINT_H
#define KILN_PRINT_H

#include <kiln/types.h>
#include <stdio.h>

/* Zero means the default. */
typedef struct kiln_print_options {
    int precision;      /* the most digits after the point, up to 17; 8 */
    int line_width;     /* 75 */
    int64_t threshold;  /* an array with more elements is summarised; 1000 */
    int64_t edge_items; /* what a summary shows at each end of an axis; 3 */
    uint64_t reserved[4];
} kiln_print_options;

/* Writes the array and a newline. `options` may be NULL. Errors: the scope's error; a NULL file; an
 * option outside its range; a write that fails, as KILN_ERROR_ARGUMENT. */
KILN_API kiln_status kiln_print(kiln_scope *scope, kiln_array array,
                                const kiln_print_options *options, FILE *file);

/* As snprintf: returns the length of the whole text, which has no final newline, and writes as much
 * as fits in `bytes`, with a terminator. `buffer` may be NULL if `bytes` is 0. After an error,
 * which the scope keeps, the text is empty. */
KILN_API size_t kiln_format(kiln_scope *scope, kiln_array array, const kiln_print_options *options,
                            char *buffer, size_t bytes);

#endif
