/* Times an op as a program would use it: a scope, the op, its output's allocation and the wait. */
#ifndef SRC_CLI_TIMING_H
#define SRC_CLI_TIMING_H

#include <kiln/kiln.h>

enum { MOST_SAMPLES = 101 };

/* Builds the work and computes it. */
typedef void (*timed_op)(kiln_scope *scope, const void *state);

typedef struct timing {
    int count;
    double samples[MOST_SAMPLES]; /* seconds for each call, in the order taken */
    double median, spread;        /* the spread is the interquartile range over the median */
} timing;

double seconds_now(void);

/* After one call to warm up, takes `fewest` samples, and more until `seconds` have passed. Short
 * calls are timed in batches. */
kiln_status time_op(kiln_context *context, timed_op op, const void *state, int fewest,
                    double seconds, timing *result);

#endif
