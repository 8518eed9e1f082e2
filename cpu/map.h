/* Running a program over tiles and storing an output for each element. */
#ifndef CPU_MAP_H
#define CPU_MAP_H

#include "cpu/interpreter.h"

typedef struct map_run {
    interpreter interpreter;
    int64_t tail_counts[MAX_OUTPUTS], tail_offsets[MAX_OUTPUTS]; /* in a worker's space */
} map_run;

/* Once the interpreter is prepared: chooses how to store, and allocates the workers' spaces. */
kiln_status map_allocate(map_run *run, const task *work_item, int workers);

void map_tiles(const map_run *run, frame *state, int64_t begin, int64_t end);

#endif
