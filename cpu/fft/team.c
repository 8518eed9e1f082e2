#include "cpu/fft/team.h"

/* Measured on Zen 3. A "near" matrix stays in the second-level cache, and its panels in the first.
 * Another's panels are wide enough to read several cache lines of each row. */
enum {
    NEAR_MATRIX_BYTES = 128 * KIB,
    NEAR_PANEL_BYTES = 16 * KIB,
    FAR_PANEL_BYTES = 512 * KIB,
    FAR_ROW_BYTES = 512,
    ROWS_AHEAD = 2,
    MULTIPLY_GRAIN = 1024
};

static bool is_near(const fft_kernels *kernels, const lane_plan *plan, int64_t columns) {
    return plan->length * columns * kernels->number_bytes <= NEAR_MATRIX_BYTES;
}

static int64_t panel_vectors(const fft_kernels *kernels, const lane_plan *plan, int64_t columns) {
    int64_t bytes = plan->length * kernels->bundle_bytes, vectors = NEAR_PANEL_BYTES / bytes;
    if (!is_near(kernels, plan, columns))
        vectors =
            max64(vectors, min64(FAR_ROW_BYTES / kernels->bundle_bytes, FAR_PANEL_BYTES / bytes));
    return clamp64(vectors, 1, columns / kernels->lanes);
}

int64_t lines_buffer_bytes(const fft_kernels *kernels, const lane_plan *plan) {
    return 2 * (plan->length + 1 + plan->padded.length) * kernels->bundle_bytes;
}

int64_t columns_buffer_bytes(const fft_kernels *kernels, const lane_plan *plan, int64_t columns) {
    int64_t vectors = panel_vectors(kernels, plan, columns) + (columns % kernels->lanes != 0);
    return (vectors * plan->length + 2 * plan->padded.length) * kernels->bundle_bytes;
}

int64_t grid_buffer_bytes(const fft_kernels *kernels, const grid_plan *plan) {
    return max64(columns_buffer_bytes(kernels, plan->first, plan->second->length),
                 columns_buffer_bytes(kernels, plan->second, plan->first->length));
}

typedef struct panel_walk {
    const fft_team *team;
    const lane_plan *plan;
    fft_panel whole;
    int64_t vectors, panels; /* the last panel of a matrix also takes a vector that is not full */
} panel_walk;

static void walk_panels(void *context, int64_t begin, int64_t end, int worker) {
    const panel_walk *walk = context;
    const fft_kernels *kernels = walk->team->kernels;
    const int64_t length = walk->plan->length, size = kernels->number_bytes;
    int64_t matrix = begin / walk->panels, index = begin % walk->panels;
    for (; begin < end; begin++) {
        fft_panel panel = walk->whole;
        int64_t vector = index * walk->vectors, column = vector * kernels->lanes;
        int64_t corner = matrix * length * panel.source_pitch;
        panel.source += corner + column * size;
        panel.target += corner + column * (panel.transposes ? panel.target_pitch : size);
        if (panel.vector_twiddles)
            panel.vector_twiddles += vector * length * size;
        else if (panel.lane_twiddles)
            panel.lane_twiddles += vector * length * kernels->bundle_bytes;
        bool last = ++index == walk->panels;
        panel.columns = last ? panel.columns - column : walk->vectors * kernels->lanes;
        kernels->panel(walk->plan, &panel, team_member(walk->team, worker).buffers);
        matrix += last;
        index = last ? 0 : index;
    }
}

/* A small matrix prefetches the next one, which a batch usually has. */
static void transform_panels(const fft_team *self, const lane_plan *plan, int64_t count,
                             fft_panel whole) {
    const fft_kernels *kernels = self->kernels;
    bool near = is_near(kernels, plan, whole.columns);
    whole.source_pitch = whole.columns * kernels->number_bytes;
    whole.target_pitch = (whole.transposes ? plan->length : whole.columns) * kernels->number_bytes;
    whole.source_ahead = (near ? plan->length : ROWS_AHEAD) * whole.source_pitch;
    whole.target_ahead = whole.transposes && !near ? 256 : whole.source_ahead;
    if (near && whole.source == whole.target && count == 1)
        whole.source_ahead = whole.target_ahead = 0;
    panel_walk walk = {self, plan, whole, panel_vectors(kernels, plan, whole.columns)};
    walk.panels = divide_up(whole.columns / kernels->lanes, walk.vectors);
    team_share(self, count * walk.panels, walk_panels, &walk);
}

void team_transform_columns(const fft_team *self, const lane_plan *plan, int64_t count,
                            int64_t columns, void *target, const void *source, fft_ends ends) {
    transform_panels(self, plan, count, (fft_panel){source, target, columns, .ends = ends});
}

void team_transform_grid(const fft_team *self, const grid_plan *plan, void *target,
                         const void *source, fft_ends ends) {
    transform_panels(self, plan->first, 1,
                     (fft_panel){source, target, plan->second->length, .ends = ends,
                                 .transposes = true, plan->lane_twiddles, plan->vector_twiddles});
    ends.conjugates_input = false;
    team_transform_columns(self, plan->second, 1, plan->first->length, target, target, ends);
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
