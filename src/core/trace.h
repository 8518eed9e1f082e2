/* A timeline of tasks, transfers and builds, in the Chrome trace format. */
#ifndef SRC_CORE_TRACE_H
#define SRC_CORE_TRACE_H

#include "src/core/device.h"

/* Seconds, from a clock that only goes forward. */
double clock_seconds(void);

kiln_status trace_open(const char *path, FILE **trace);
void trace_close(FILE *trace);

/* A span's start, which costs nothing unless the device is traced. */
static inline double trace_start(const device *where) { return where->trace ? clock_seconds() : 0; }

/* Any thread may call it. `name` has no quotes, backslashes or control characters. */
void trace_span(const device *where, const char *category, const char *name, double start,
                double bytes);

#endif
