/* Each event is written whole, and viewers accept a list that lacks its closing bracket, so the
 * file of a program that crashed still opens. Times are integers, which no locale changes. */
#include "src/core/trace.h"

#include "src/core/process.h"
#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

kiln_status trace_open(const char *path, FILE **trace) {
    if (!(*trace = fopen(path, "we")))
        return FAIL(KILN_ERROR_FILE, "cannot write the trace %s: %s", path, strerror(errno));
    setvbuf(*trace, NULL, _IONBF, 0);
    fputs("[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"Kiln\"}}",
          *trace);
    return KILN_OK;
}

void trace_close(FILE *trace) {
    if (!trace) return;
    if (!process_is_forked()) fputs("]\n", trace);
    fclose(trace);
}

void trace_span(const device *where, const char *category, const char *name, double start,
                double bytes) {
    if (!where->trace || process_is_forked()) return;
    fprintf(where->trace,
            ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":0,\"tid\":%d,\"ts\":%.0f,"
            "\"dur\":%.0f,"
            "\"args\":{\"device\":\"%s\",\"bytes\":%.0f}}",
            category, name, (int)gettid(), 1e6 * start, 1e6 * (clock_seconds() - start),
            where->selector, bytes);
}
