/* Running the transform of one axis. */
#ifndef CPU_FFT_PASS_H
#define CPU_FFT_PASS_H

#include "cpu/fft/team.h"

typedef struct planned_pass {
    fft_pass pass;
    fft_plan *plan; /* to be released */
    const cpu_device *cpu;
    bool in_place;
    column_plan columns;  /* if they are wide enough for panels */
    int64_t buffer_bytes; /* for each worker */
    int64_t line_bytes;   /* for each line that is in progress in a grid */
} planned_pass;

kiln_status pass_prepare(planned_pass *self, device *cpu, kiln_dtype precision, fft_pass pass,
                         bool in_place);

/* How many workers, from 1 to `most`, the pass has work for; and what they need in all. */
int pass_workers(const planned_pass *self, int most);
int64_t pass_scratch_bytes(const planned_pass *self, int workers);

/* `outer` may be less than the pass's own, which changes no result. */
void pass_run(const planned_pass *self, int workers, char *scratch, int64_t outer, void *target,
              const void *source);

#endif
