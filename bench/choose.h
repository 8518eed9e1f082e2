/* Choosing rows by suite and pattern. */
#ifndef BENCH_CHOOSE_H
#define BENCH_CHOOSE_H

#include "bench/row.h"

/* Copies of the rows, which the caller frees; NULL after an error, which is reported. With no
 * suite, a pattern looks in `all`, and in the others if it finds nothing there. With neither, it is
 * `core`. */
row *choose_rows(const char *suite, int pattern_count, const char *const *patterns, int *total);

void print_suite_names(void);

#endif
