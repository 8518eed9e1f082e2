/* Checks and times one row. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "bench/row.h"
#include "src/cli/timing.h"

typedef enum outcome { OUTCOME_TIMED, OUTCOME_SKIPPED, OUTCOME_FAILED } outcome;

/* Times are in seconds. Only a timed row has them. */
typedef struct measurement {
    const row *row;
    outcome outcome;
    char reason[256]; /* why it was skipped, or how it failed */
    kiln_device_info device;
    const char *placement; /* as in the state */
    const char *implementation;
    char explanation[sizeof(kiln_placement){0}.explanation];
    timing times;
    double first_call;                /* with any builds */
    double transfer_in, transfer_out; /* between the caller's memory and the device */
    size_t read_bytes, written_bytes;
    sample_array outputs[KILN_MAX_RESULTS]; /* with no data */
    double memory_floor, arithmetic_floor;  /* the least time that each limit allows, or 0 */
} measurement;

enum { REMEMBERED_LIMITS = 64 };

/* What lasts from row to row: inputs that the next may share, and limits already measured. */
typedef struct bench_state {
    kiln_context *context;
    const char *placement; /* names the context, if rows are run in several; else NULL */
    bool quick, replays, finds_limits, checks_only;
    bool trips;               /* inputs are borrowed and results read, within each call */
    const char *input_folder; /* gets each input as a .npy file, if it is set */
    sample_array inputs[MOST_ROW_INPUTS];
    int limit_count;
    struct {
        const char *device;
        size_t read, written; /* 0 and the element size, for arithmetic */
        double value;
    } limits[REMEMBERED_LIMITS];
} bench_state;

static inline uint64_t input_seed(int index) { return index + 1; }

void measure_row(bench_state *state, const row *chosen, measurement *result);
/* Leaves the context open. */
void bench_state_free(bench_state *state);

/* The share of the device's limit that the row reached, or 0 if that is unknown. */
double limit_share(const measurement *result);

#endif
