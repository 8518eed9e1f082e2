#include "cpu/fft/team.h"

/* Measured on Zen 3. A "near" matrix stays in the second-level cache, and its panels in the first.
 * A far one's panels are wide enough to read several cache lines of each row. */
enum {
    NEAR_MATRIX_BYTES = 128 * KIB,
    NEAR_PANEL_BYTES = 16 * KIB,
    FAR_PANEL_BYTES = MIB,
    FAR_ROW_BYTES = KIB,
    FEWEST_FAR_PANELS = 8,
    BUTTERFLIES_AHEAD = 4,
    ROWS_AHEAD = 2,
    TRANSPOSED_BYTES_AHEAD = 256,
    MULTIPLY_GRAIN = 1024
};
_Static_assert((int)BUTTERFLIES_AHEAD <= (int)MOST_AHEAD,
               "prefetches read that far past the origins");

/* A near matrix prefetches the next one, which a batch usually has. */
column_plan plan_columns(const fft_kernels *kernels, const lane_plan *lanes, int64_t columns) {
    const int64_t pitch = columns * kernels->number_bytes, matrix_bytes = lanes->length * pitch;
    const int64_t vector_bytes = lanes->length * kernels->bundle_bytes;
    const bool near = matrix_bytes <= NEAR_MATRIX_BYTES;
    int64_t vectors = NEAR_PANEL_BYTES / vector_bytes;
    if (!near) {
        int64_t room =
            clamp64(matrix_bytes / FEWEST_FAR_PANELS, NEAR_MATRIX_BYTES, FAR_PANEL_BYTES);
        vectors = max64(vectors, min64(FAR_ROW_BYTES / kernels->bundle_bytes, room / vector_bytes));
    }
    vectors = clamp64(vectors, 1, columns / kernels->lanes);
    return (column_plan){.lanes = lanes,
                         .columns = columns,
                         .panel_vectors = vectors,
                         .panels = divide_up(columns / kernels->lanes, vectors),
                         .source_pitch = pitch,
                         .target_pitch = pitch,
                         .source_ahead = near ? matrix_bytes : 0,
                         .target_ahead = near ? matrix_bytes : ROWS_AHEAD * pitch,
                         .butterflies_ahead = near ? 0 : BUTTERFLIES_AHEAD};
}

grid_plan plan_grid(const fft_kernels *kernels, const lane_plan *first, const lane_plan *second) {
    grid_plan self = {plan_columns(kernels, first, second->length),
                      plan_columns(kernels, second, first->length)};
    self.first.transposes = true;
    self.first.target_pitch = self.second.source_pitch;
    if (self.first.butterflies_ahead > 0)
        self.first.target_ahead = TRANSPOSED_BYTES_AHEAD;
    else
        self.second.source_ahead = self.second.target_ahead = 0;
    return self;
}

int64_t lines_buffer_bytes(const fft_kernels *kernels, const lane_plan *plan) {
    return 2 * (plan->length + 1 + plan->padded.length) * kernels->bundle_bytes;
}

int64_t columns_buffer_bytes(const fft_kernels *kernels, const column_plan *plan) {
    int64_t vectors = plan->panel_vectors + (plan->columns % kernels->lanes != 0);
    return (vectors * plan->lanes->length + 2 * plan->lanes->padded.length) * kernels->bundle_bytes;
}

int64_t grid_buffer_bytes(const fft_kernels *kernels, const grid_plan *plan) {
    return max64(columns_buffer_bytes(kernels, &plan->first),
                 columns_buffer_bytes(kernels, &plan->second));
}

typedef struct panel_walk {
    const fft_team *team;
    const fft_matrices *job;
} panel_walk;

static void walk_panels(void *context, int64_t begin, int64_t end, int worker) {
    const panel_walk *walk = context;
    walk->team->kernels->panels(walk->job, begin, end, team_member(walk->team, worker).buffers);
}

void team_transform_columns(const fft_team *self, const fft_matrices *job, int64_t count) {
    team_share(self, count * job->plan->panels, walk_panels, &(panel_walk){self, job});
}

void team_transform_grid(const fft_team *self, const grid_plan *plan, void *target,
                         const void *source, fft_ends ends) {
    team_transform_columns(self, &(fft_matrices){&plan->first, target, source, ends}, 1);
    ends.conjugates_input = false;
    team_transform_columns(self, &(fft_matrices){&plan->second, target, target, ends}, 1);
}

typedef struct product_walk {
    const fft_kernels *kernels;
    int64_t count;
    char *target;
    const char *source, *factors;
    fft_ends ends;
} product_walk;

static void walk_products(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const product_walk *walk = context;
    int64_t first = begin * MULTIPLY_GRAIN, at = first * walk->kernels->number_bytes;
    walk->kernels->multiply(min64(end * MULTIPLY_GRAIN, walk->count) - first, walk->target + at,
                            walk->source + at, walk->factors + at, walk->ends);
}

void team_multiply(const fft_team *self, int64_t count, void *target, const void *source,
                   const void *factors, fft_ends ends) {
    product_walk walk = {self->kernels, count, target, source, factors, ends};
    team_share(self, divide_up(count, MULTIPLY_GRAIN), walk_products, &walk);
}

typedef struct pair_walk {
    const fft_kernels *kernels;
    fft_untangling job;
} pair_walk;

static void walk_pairs(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const pair_walk *walk = context;
    walk->kernels->untangle(&walk->job, begin, end);
}

void team_untangle(const fft_team *self, fft_untangling job) {
    team_share(self, job.half / 2 / self->kernels->lanes, walk_pairs,
               &(pair_walk){self->kernels, job});
}
