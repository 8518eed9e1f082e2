/* Results as a table, as JSON and as CSV. docs/benchmarks.md describes the files. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "bench/measure.h"

enum { RESULT_FORMAT_VERSION = 1 };

/* What a result file says of the run as a whole. The label and the picture may be NULL. */
typedef struct run_notes {
    kiln_context *context;
    const char *label, *on, *picture;
    bool quick, replays, trips;
} run_notes;

void print_devices(kiln_context *context);
void print_heading(void);
void print_measurement(const measurement *result, int number, int total);

/* These replace the file whole, and report their errors. */
bool write_json(const char *path, const run_notes *notes, const measurement *results, int count);
bool write_csv(const char *path, const measurement *results, int count);

#endif
