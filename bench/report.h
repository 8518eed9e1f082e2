/* Results as a table, as JSON and as CSV. docs/benchmarks.md describes the files. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "bench/measure.h"

void print_heading(kiln_context *context);
void print_measurement(const measurement *result, int number, int total);

/* These replace the file whole, and report their errors. */
bool write_json(const char *path, kiln_context *context, const measurement *results, int count);
bool write_csv(const char *path, const measurement *results, int count);

#endif
