/* Columns that are side by side go through panels. Other lines share vectors if they are short and
 * many, and otherwise each goes through a grid. */
#include "cpu/fft/pass.h"

#include <string.h>

/* With fewer lines than this for each worker, the workers share each line. */
enum { LINES_PER_WORKER = 4, LONGEST_UNSHARED_LINE = 16 * KIB, SCRATCH_ALIGNMENT = 128 };

static bool has_panels(const planned_pass *self, const fft_kernels *kernels) {
    return self->pass.inner >= kernels->lanes;
}

/* Whether a grid's input and output are copies. It cannot work in place, or with steps. */
static bool copies_lines(const planned_pass *self) {
    const fft_pass *pass = &self->pass;
    return pass->kind == FFT_COMPLEX ? pass->inner > 1 || self->in_place : pass->length % 2 == 1;
}

static int64_t aligned_bytes(const fft_plan *plan, int64_t numbers) {
    return round_up(numbers * plan->kernels->number_bytes, SCRATCH_ALIGNMENT);
}

static int64_t copy_bytes(const planned_pass *self) {
    int64_t copies = copies_lines(self) ? 2 : self->pass.kind == FFT_TO_REAL;
    return copies * aligned_bytes(self->plan, self->plan->key.length);
}

kiln_status pass_prepare(planned_pass *self, device *cpu, kiln_dtype precision, fft_pass pass,
                         bool in_place) {
    self->pass = pass;
    self->cpu = as_cpu(cpu);
    self->in_place = in_place;
    const fft_kernels *kernels = fft_kernels_of(self->cpu, precision);
    int64_t length = fft_complex_length(&pass);
    int64_t lines = has_panels(self, kernels) ? 0 : min64(pass.outer * pass.inner, kernels->lanes);
    TRY(plan_acquire(cpu, (plan_key){precision, length, lines, length < pass.length}, &self->plan));
    const fft_plan *plan = self->plan;
    if (lines == 0) self->columns = plan_columns(kernels, plan->lanes, pass.inner);
    self->buffer_bytes = !plan->lanes ? grid_buffer_bytes(kernels, &plan->grid)
                         : lines > 0  ? lines_buffer_bytes(kernels, plan->lanes)
                                      : columns_buffer_bytes(kernels, &self->columns);
    self->line_bytes =
        plan->lanes ? 0 : copy_bytes(self) + 2 * aligned_bytes(plan, plan->padded.length);
    return KILN_OK;
}

static bool shares_each_line(const planned_pass *self, int workers) {
    return self->pass.outer * self->pass.inner < LINES_PER_WORKER * workers &&
           self->pass.length > LONGEST_UNSHARED_LINE;
}

int pass_workers(const planned_pass *self, int most) {
    const fft_plan *plan = self->plan;
    int64_t lines = self->pass.outer * self->pass.inner, lanes = plan->kernels->lanes;
    return (int)min64(most, plan->lanes                    ? divide_up(lines, lanes)
                            : shares_each_line(self, most) ? plan->grid.first.panels
                                                           : lines);
}

int64_t pass_scratch_bytes(const planned_pass *self, int workers) {
    const int lines = shares_each_line(self, workers) ? 1 : workers;
    return workers * worker_spacing(self->buffer_bytes, workers) +
           lines * worker_spacing(self->line_bytes, lines);
}

/* `spare` has room for two padded lines. */
static void transform_line(const fft_team *team, const fft_plan *plan, char *spare, void *target,
                           const void *source, fft_ends ends) {
    const chirp_tables *padded = &plan->padded;
    if (padded->length == 0) {
        team_transform_grid(team, &plan->grid, target, source, ends);
        return;
    }
    const int64_t length = plan->key.length, size = plan->kernels->number_bytes;
    char *a = spare, *b = spare + aligned_bytes(plan, padded->length);
    team_multiply(team, length, a, source, padded->chirp,
                  (fft_ends){ends.conjugates_input, false, 1});
    memset(a + length * size, 0, (padded->length - length) * size);
    team_transform_grid(team, &plan->grid, b, a, (fft_ends){.scale = 1});
    team_multiply(team, padded->length, b, b, padded->spectrum, (fft_ends){.scale = 1});
    team_transform_grid(team, &plan->grid, a, b, (fft_ends){true, true, 1});
    ends.conjugates_input = false;
    team_multiply(team, length, target, a, padded->chirp, ends);
}

static void copy_line(const planned_pass *self, char *target, int64_t target_step,
                      const char *source, int64_t source_step) {
    int64_t size = self->plan->kernels->number_bytes;
    self->cpu->moves->by_size[__builtin_ctzll(size)](target, 0, target_step * size, source, 0,
                                                     source_step * size, 1, self->pass.length);
}

static void run_line(const planned_pass *self, const fft_team *team, char *scratch, char *target,
                     const char *source) {
    const fft_pass *pass = &self->pass;
    const fft_plan *plan = self->plan;
    const int64_t length = plan->key.length;
    char *spare = scratch + copy_bytes(self);
    fft_ends ends = {pass->inverse, pass->inverse, pass->scale};
    if (copies_lines(self)) {
        char *result = scratch + aligned_bytes(plan, length);
        bool real = pass->kind != FFT_COMPLEX;
        real ? plan->kernels->widen(pass, scratch, source)
             : copy_line(self, scratch, 1, source, pass->inner);
        transform_line(team, plan, spare, result, scratch, ends);
        real ? plan->kernels->narrow(pass, target, result)
             : copy_line(self, target, pass->inner, result, 1);
    } else if (pass->kind == FFT_COMPLEX) {
        transform_line(team, plan, spare, target, source, ends);
    } else if (pass->kind == FFT_FROM_REAL) {
        transform_line(team, plan, spare, target, source, (fft_ends){.scale = pass->scale / 2});
        team_untangle(team, (fft_untangling){target, plan->real_twiddles, target, length, false});
    } else {
        team_untangle(team, (fft_untangling){source, plan->real_twiddles, scratch, length, true});
        transform_line(team, plan, spare, target, scratch, (fft_ends){false, true, pass->scale});
    }
}

typedef struct line_walk {
    const planned_pass *planned;
    fft_team team;
    bool shares;
    char *line_scratch;
    fft_lines all;
} line_walk;

static void walk_vectors(void *context, int64_t begin, int64_t end, int worker) {
    const line_walk *walk = context;
    const fft_kernels *kernels = walk->team.kernels;
    fft_lines some = walk->all;
    some.first = begin * kernels->lanes;
    some.end = min64(end * kernels->lanes, some.end);
    kernels->lines(walk->planned->plan->lanes, &some, team_member(&walk->team, worker).buffers);
}

static void walk_lines(void *context, int64_t begin, int64_t end, int worker) {
    const line_walk *walk = context;
    const fft_pass *pass = walk->all.pass;
    const fft_team team = walk->shares ? walk->team : team_member(&walk->team, worker);
    const int64_t part_bytes = team.kernels->number_bytes / 2;
    char *scratch =
        walk->line_scratch + worker * worker_spacing(walk->planned->line_bytes, walk->team.workers);
    for (int64_t line = begin; line < end; line++) {
        int64_t across = pass->inner > 1 ? line % pass->inner : 0, before = line - across;
        run_line(walk->planned, &team, scratch,
                 walk->all.target + (before * fft_target_values(pass) + 2 * across) * part_bytes,
                 walk->all.source + (before * fft_source_values(pass) + 2 * across) * part_bytes);
    }
}

void pass_run(const planned_pass *self, int workers, char *scratch, int64_t outer, void *target,
              const void *source) {
    const fft_pass *pass = &self->pass;
    const fft_plan *plan = self->plan;
    const int64_t lines = outer * pass->inner,
                  spacing = worker_spacing(self->buffer_bytes, workers);
    line_walk walk = {self,
                      {plan->kernels, workers, scratch, spacing},
                      shares_each_line(self, workers),
                      scratch + workers * spacing,
                      {pass, source, target, 0, lines, plan->real_twiddles}};
    if (has_panels(self, plan->kernels))
        team_transform_columns(
            &walk.team,
            &(fft_matrices){
                &self->columns, target, source, {pass->inverse, pass->inverse, pass->scale}},
            outer);
    else if (plan->lanes)
        team_share(&walk.team, divide_up(lines, plan->kernels->lanes), walk_vectors, &walk);
    else if (walk.shares)
        walk_lines(&walk, 0, lines, 0);
    else
        team_share(&walk.team, lines, walk_lines, &walk);
}
