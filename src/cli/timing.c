#include "src/cli/timing.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Long enough that reading the clock does not count. */
#define SHORTEST_SAMPLE 200e-6

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double quantile(const double *samples, int count, double fraction) {
    double position = fraction * (count - 1);
    int below = (int)position;
    return below == count - 1
               ? samples[below]
               : samples[below] + (position - below) * (samples[below + 1] - samples[below]);
}

static kiln_status time_batch(kiln_context *context, timed_op op, const void *state, int calls,
                              double *seconds) {
    kiln_status status = KILN_OK;
    double start = seconds_now();
    for (int i = 0; i < calls && status == KILN_OK; i++) {
        kiln_scope *scope = kiln_begin(context);
        op(scope, state);
        status = kiln_end(scope);
    }
    *seconds = (seconds_now() - start) / calls;
    return status;
}

kiln_status time_op(kiln_context *context, timed_op op, const void *state, int fewest,
                    double seconds, timing *result) {
    int calls = 1;
    double each;
    kiln_status status;
    while ((status = time_batch(context, op, state, calls, &each)) == KILN_OK &&
           each * calls < SHORTEST_SAMPLE)
        calls *= 2;
    double end = seconds_now() + seconds;
    for (result->count = 0; status == KILN_OK && result->count < MOST_SAMPLES &&
                            (result->count < fewest || seconds_now() < end);)
        status = time_batch(context, op, state, calls, &result->samples[result->count++]);
    if (status != KILN_OK) return status;
    double sorted[MOST_SAMPLES];
    memcpy(sorted, result->samples, result->count * sizeof *sorted);
    qsort(sorted, result->count, sizeof *sorted, compare_doubles);
    result->median = quantile(sorted, result->count, 0.5);
    result->spread =
        (quantile(sorted, result->count, 0.75) - quantile(sorted, result->count, 0.25)) /
        result->median;
    return KILN_OK;
}
