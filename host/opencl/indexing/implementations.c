/* The list of methods, and what they share. */
#include "host/opencl/indexing/methods.h"

enum { GROUPS_PER_UNIT = 8 }; /* enough to hide memory latency */

void indexing_program_init(indexing_program *self, device *target, const char *path,
                           kiln_dtype dtype) {
    self->target = as_opencl(target);
    self->path = path;
    self->group_size =
        min64(self->target->tuned[TUNED_indexing_group], (int64_t)self->target->group_limit);
    definitions_init(&self->definitions);
    define_type(&self->definitions, "T", dtype);
    define_integer(&self->definitions, "GROUP_SIZE", self->group_size);
}

kiln_status launch_items(const indexing_program *self, const char *kernel, int64_t items, int count,
                         const kernel_argument *arguments) {
    launch request = {self->path,
                      kernel,
                      &self->definitions,
                      {divide_up(items, self->group_size)},
                      {self->group_size}};
    return opencl_launch(self->target, &request, count, arguments);
}

int64_t saturating_groups(const indexing_program *self) {
    return (int64_t)GROUPS_PER_UNIT * self->target->base.compute_units;
}

const implementation opencl_indexing_implementations[] = {
    {&gather_task, "picks", NULL, opencl_run_picks},
    {&scatter_task, "picks", opencl_offer_scatter, opencl_run_picks},
    {&locate_task, "rows", NULL, opencl_run_locate},
    {&tally_task, "blocks", NULL, opencl_run_tally},
    {&expand_task, "blocks", NULL, opencl_run_expand},
    {&extreme_task, "keys", NULL, opencl_run_extreme},
    {&search_task, "binary", NULL, opencl_run_search},
    {&digitize_task, "binary", NULL, opencl_run_search},
    {&histogram_task, "bins", opencl_offer_histogram, opencl_run_histogram},
    {&bincount_task, "bins", opencl_offer_histogram, opencl_run_histogram},
    {0},
};
