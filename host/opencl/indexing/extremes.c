/* Launches cl/indexing/extremes.cl: once, or twice if lines are too few to fill the device. */
#include "host/opencl/indexing/methods.h"

enum {
    ELEMENTS_PER_LANE = 8,  /* the fewest that repay a level of the tree */
    COALESCED_COLUMNS = 32, /* a wave's worth */
    MOST_PIECES = 1024
};

typedef struct line_plan {
    int64_t offset, outer_stride, stride, lines, inner, length, piece, lanes;
} line_plan;

/* Sets the lanes, and returns the number of groups that cover the lines. */
static int64_t share_lines(line_plan *plan, int64_t group_size) {
    int64_t side_by_side = min64(power_of_two_above(plan->inner), COALESCED_COLUMNS);
    plan->lanes = power_of_two_below(
        clamp64(plan->length / ELEMENTS_PER_LANE, 1, max64(group_size / side_by_side, 1)));
    return divide_up(plan->lines, group_size / plan->lanes);
}

static kiln_status search_lines(const indexing_program *code, const task *work_item, line_plan plan,
                                int64_t pieces, void *earlier, void *partial) {
    const extreme_rule *rule = work_item->parameters;
    launch request = {code->path,
                      "find_extremes",
                      &code->definitions,
                      {share_lines(&plan, code->group_size), pieces},
                      {code->group_size}};
    plan.piece = round_up(divide_up(plan.length, pieces), plan.lanes);
    return opencl_launch(code->target, &request,
                         ARGUMENTS(ARGUMENT(plan), ARGUMENT(*rule),
                                   ARGUMENT(work_item->inputs[0].memory), ARGUMENT(earlier),
                                   ARGUMENT(partial), ARGUMENT(work_item->outputs[0].memory)));
}

kiln_status opencl_run_extreme(device *self, const task *work_item) {
    static const kiln_dtype key_types[] = {KILN_I8, KILN_I16, KILN_I32, KILN_I64};
    const layout *view = &work_item->inputs[0].layout;
    indexing_program code;
    indexing_program_init(&code, self, "cl/indexing/extremes.cl",
                          key_types[__builtin_ctzll(dtype_size(work_item->inputs[0].dtype))]);
    line_plan plan = {view->offset,     view->strides[0],
                      view->strides[1], view->shape[0] * view->shape[2],
                      view->shape[2],   view->shape[1]};
    int64_t wanted = saturating_groups(&code) / share_lines(&plan, code.group_size);
    int64_t pieces =
        min64(min64(wanted, MOST_PIECES), plan.length / (plan.lanes * ELEMENTS_PER_LANE));
    if (pieces <= 1) return search_lines(&code, work_item, plan, 1, NULL, NULL);
    void *partial;
    TRY(task_scratch(work_item, plan.lines * pieces * sizeof(candidate), &partial));
    TRY(search_lines(&code, work_item, plan, pieces, NULL, partial));
    return search_lines(&code, work_item, (line_plan){0, pieces, 1, plan.lines, 1, pieces}, 1,
                        partial, NULL);
}
