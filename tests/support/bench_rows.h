/* Testing the benchmark's own checks. */
#ifndef TESTS_SUPPORT_BENCH_ROWS_H
#define TESTS_SUPPORT_BENCH_ROWS_H

/* The row's check must accept the library's results, and refuse them once the last element of the
 * first has been spoiled. */
void assert_row_is_checked(const char *name);

#endif
