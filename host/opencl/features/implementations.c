/* The list of methods, what they share, and matching. */
#include "host/opencl/features/methods.h"

void feature_program_init(feature_program *self, opencl_device *target, const char *path,
                          int64_t wanted) {
    self->target = target;
    self->path = path;
    self->group_size = power_of_two_below(min64(wanted, (int64_t)target->group_limit));
    definitions_init(&self->definitions);
    define_integer(&self->definitions, "GROUP_SIZE", self->group_size);
}

kiln_status feature_launch(const feature_program *self, const char *kernel, int64_t groups,
                           int count, const kernel_argument *arguments) {
    if (groups > UINT32_MAX) return FAIL(KILN_ERROR_DEVICE, "the batch needs over 2^32 groups");
    launch request = {self->path, kernel, &self->definitions, {groups}, {self->group_size}};
    return opencl_launch(self->target, &request, count, arguments);
}

static kiln_status run_match(device *self, const task *work_item) {
    opencl_device *target = as_opencl(self);
    feature_program code;
    feature_program_init(&code, target, "cl/features/match.cl", target->tuned[TUNED_match_group]);
    match_plan plan = match_plan_of(work_item, code.group_size, filling_groups(target));
    void *keys, *query_counts = match_counts(work_item, 0),
                *candidate_counts = match_counts(work_item, 1);
    TRY(task_scratch(work_item, match_key_bytes(&plan), &keys));
    TRY(feature_launch(&code, "search_pieces", plan.batch * plan.pieces * plan.blocks,
                       ARGUMENTS(ARGUMENT(plan), ARGUMENT(work_item->inputs[0].memory),
                                 ARGUMENT(work_item->inputs[1].memory), ARGUMENT(candidate_counts),
                                 ARGUMENT(keys))));
    return feature_launch(&code, "merge_pieces", plan.batch * plan.blocks,
                          ARGUMENTS(ARGUMENT(plan), ARGUMENT(keys), ARGUMENT(query_counts),
                                    OUTPUT_ARGUMENTS(work_item, 0),
                                    OUTPUT_ARGUMENTS(work_item, 1)));
}

const implementation opencl_features_implementations[] = {
    {&fast_task, "tiles", NULL, opencl_run_fast},
    {&orb_task, "tiles", NULL, opencl_run_orb},
    {&match_task, "bundles", NULL, run_match},
    {0},
};
