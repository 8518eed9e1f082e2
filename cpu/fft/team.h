/* Steps over whole arrays, which a team of threads shares. No result depends on the team's size. */
#ifndef CPU_FFT_TEAM_H
#define CPU_FFT_TEAM_H

#include "cpu/fft/plan.h"
#include "cpu/parallel.h"

typedef struct fft_team {
    const fft_kernels *kernels;
    int workers;
    char *buffers; /* one for each worker */
    int64_t buffer_bytes;
} fft_team;

/* Between the starts of workers' shares of scratch. */
static inline int64_t worker_spacing(int64_t bytes, int workers) {
    return round_up(bytes, 128) + (workers > 1 && bytes > 0 ? WORKER_GAP : 0);
}

/* One worker, to do a whole step alone. */
static inline fft_team team_member(const fft_team *self, int worker) {
    return (fft_team){self->kernels, 1, self->buffers + worker * self->buffer_bytes};
}

/* A step can be too short to pay even for parallel_for's checks. */
static inline void team_share(const fft_team *self, int64_t count, range_function body,
                              void *context) {
    if (self->workers == 1)
        body(context, 0, count, 0);
    else
        parallel_for(self->workers, count, body, context);
}

column_plan plan_columns(const fft_kernels *kernels, const lane_plan *lanes, int64_t columns);
/* With no twiddles. */
grid_plan plan_grid(const fft_kernels *kernels, const lane_plan *first, const lane_plan *second);

/* What a worker's buffer must hold for each kind of step. */
int64_t lines_buffer_bytes(const fft_kernels *kernels, const lane_plan *plan);
int64_t columns_buffer_bytes(const fft_kernels *kernels, const column_plan *plan);
int64_t grid_buffer_bytes(const fft_kernels *kernels, const grid_plan *plan);

void team_transform_columns(const fft_team *self, const fft_matrices *job, int64_t count);

/* The target is not the source. */
void team_transform_grid(const fft_team *self, const grid_plan *plan, void *target,
                         const void *source, fft_ends ends);

void team_multiply(const fft_team *self, int64_t count, void *target, const void *source,
                   const void *factors, fft_ends ends);

void team_untangle(const fft_team *self, fft_untangling job);

#endif
