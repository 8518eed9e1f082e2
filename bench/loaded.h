/* A row with its inputs in place, and the ways of calling it. */
#ifndef BENCH_LOADED_H
#define BENCH_LOADED_H

#include "bench/measure.h"

typedef struct loaded_row {
    const row *row;
    const bench_state *state;
    kiln_array inputs[MOST_ROW_INPUTS];
    kiln_plan *plan;
    void *pinned;      /* the input of a row that uploads, */
    int upload_device; /* and where it goes */
    int target_count;  /* of results that are read into the caller's memory */
    sample_array targets[KILN_MAX_RESULTS];
} loaded_row;

/* Generates the inputs that the state does not hold already. */
bool prepare_inputs(bench_state *state, const row *chosen);

/* Errors stay in the scope, but for running out of memory, which returns false. */
bool loaded_row_open(kiln_scope *scope, loaded_row *self, measurement *result);
bool allocate_targets(loaded_row *self, const measurement *result);
void loaded_row_close(loaded_row *self);

void build_row(kiln_scope *scope, const loaded_row *self, kiln_array *results);

/* A timed_op, whose state is a loaded row. */
void call_row(kiln_scope *scope, const void *state);

#endif
