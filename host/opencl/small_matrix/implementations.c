/* Launches cl/small_matrix/items.cl, with a work-item or a team of them for each matrix. */
#include "host/opencl/launch.h"
#include "src/core/factor.h"

enum {
    SMALLEST_TEAM_SIDE = 3, /* thinner matrices have too little work to share */
    LARGEST_FIXED_SIDE = 4, /* a GPU's registers hold this much */
    GROUP_ITEMS = 64,       /* a whole wavefront, or two warps */
    /* A processor gives each item of a group its own copy of the private arrays, on one stack. */
    LARGE_ITEMS_IN_GROUP = 8
};

static bool has_fixed_size(const factor_problem *job) {
    bool pivots = job->kind == &qr_task && factor_wants(job, RESULT_ORDER);
    return job->rows == job->columns && job->rows <= LARGEST_FIXED_SIDE && !pivots;
}

/* Of working memory. */
static int matrix_count(const factor_problem *job) {
    const task_kind *kind = job->kind;
    if (kind == &svd_task) return factor_wants(job, RESULT_U) ? 3 : 1;
    if (kind == &eigh_task) return factor_wants(job, RESULT_VECTORS) ? 2 : 1;
    return kind == &cholesky_task || kind == &lu_factor_task || kind == &det_task ? 1 : 2;
}

static int64_t team_side(const factor_problem *job) {
    return power_of_two_above(max64(max64(job->rows, job->columns), LARGEST_FIXED_SIDE));
}

static int64_t teams_in_local_memory(const opencl_device *target, const factor_problem *job) {
    int64_t pitch = team_side(job) | 1;
    return (int64_t)target->local_memory_bytes /
           (matrix_count(job) * pitch * pitch * dtype_size(job->dtype));
}

typedef struct item_plan {
    bool fixed_size;
    int64_t side, team, teams;
} item_plan;

static void define_job(definitions *text, const factor_problem *job, item_plan plan) {
    definitions_init(text);
    define_type(text, "T", job->dtype);
    definitions_print(text, "#define ALGORITHM small_%s\n", job->kind->name);
    define_integer(text, "SIDE", plan.side);
    define_integer(text, "FIXED_SIZE", plan.fixed_size);
    define_integer(text, "TEAM", plan.team);
    define_integer(text, "TEAMS", plan.teams);
    define_integer(text, "SMALLEST_TEAM_SIDE", SMALLEST_TEAM_SIDE);
    define_integer(text, "MATRICES", matrix_count(job));
    define_integer(text, "WANTED", job->options.wanted);
    define_integer(text, "FULL", job->options.full);
    define_integer(text, "UPPER", job->options.upper);
    define_integer(text, "UNIT_DIAGONAL", job->options.unit_diagonal);
#define RESULT(name) \
    { "RESULT_" #name, RESULT_##name }
    static const struct {
        const char *name;
        int number;
    } results[] = {RESULT(ANSWER), RESULT(STATUS), RESULT(LU),    RESULT(SWAPS),  RESULT(P),
                   RESULT(L),      RESULT(UPPER),  RESULT(DET),   RESULT(SIGN),   RESULT(LOG_ABS),
                   RESULT(Q),      RESULT(R),      RESULT(ORDER), RESULT(VALUES), RESULT(VECTORS),
                   RESULT(U),      RESULT(S),      RESULT(VH)};
    for (int i = 0; i < COUNT_OF(results); i++)
        define_integer(text, results[i].name, results[i].number);
}

#define OPERAND(array) \
    ARGUMENT((array).memory), ARGUMENT((array).offset), ARGUMENT((array).batch_step)

static kiln_status launch_plan(opencl_device *target, const factor_problem *job, item_plan plan) {
    definitions text;
    define_job(&text, job, plan);
    int64_t parts = max64(divide_up(job->right_columns, plan.side), 1);
    void *fault = job->kind->fault ? job->fault : NULL;
    launch request = {"cl/small_matrix/items.cl",
                      "factor_small",
                      &text,
                      {divide_up(job->count * parts, plan.teams)},
                      {plan.team * plan.teams}};
    return opencl_launch(
        target, &request,
        ARGUMENTS(OPERAND(job->a), OPERAND(job->b), OPERAND(job->swaps), OPERAND(job->results[0]),
                  OPERAND(job->results[1]), OPERAND(job->results[2]), ARGUMENT(fault),
                  ARGUMENT(job->count), ARGUMENT(job->right_columns), ARGUMENT(parts),
                  ARGUMENT_AS(int32_t, job->rows), ARGUMENT_AS(int32_t, job->columns)));
}

static fitness offer_items(const device *self, const task *work_item) {
    (void)self;
    const int64_t *shape = work_item->inputs[0].layout.shape;
    return matrix_is_small(shape[1], shape[2]) ? PREFERRED : DECLINES;
}

static kiln_status run_items(device *self, const task *work_item) {
    opencl_device *target = as_opencl(self);
    factor_problem job = factor_problem_of(work_item);
    item_plan plan = has_fixed_size(&job)
                         ? (item_plan){true, job.rows, 1, GROUP_ITEMS}
                         : (item_plan){false, SMALL_MATRIX_SIDE, 1, LARGE_ITEMS_IN_GROUP};
    plan.teams = min64(plan.teams, (int64_t)target->group_limit);
    return launch_plan(target, &job, plan);
}

/* A processor runs a team one member after another, so it gains nothing from one. */
static fitness offer_teams(const device *self, const task *work_item) {
    if (offer_items(self, work_item) == DECLINES) return DECLINES;
    factor_problem job = factor_problem_of(work_item);
    if (min64(job.rows, job.columns) < SMALLEST_TEAM_SIDE ||
        teams_in_local_memory(as_opencl(self), &job) == 0)
        return DECLINES;
    return opencl_is_cpu(as_opencl(self)) || has_fixed_size(&job) ? ABLE : PREFERRED;
}

static kiln_status run_teams(device *self, const task *work_item) {
    opencl_device *target = as_opencl(self);
    factor_problem job = factor_problem_of(work_item);
    int64_t items = power_of_two_below(min64((int64_t)target->group_limit, GROUP_ITEMS));
    item_plan plan = {false, team_side(&job), min64(team_side(&job), items)};
    plan.teams = min64(items / plan.team, teams_in_local_memory(target, &job));
    return launch_plan(target, &job, plan);
}

#define BOTH_WAYS(name)                                      \
    {&name##_task, "small_teams", offer_teams, run_teams}, { \
        &name##_task, "small_items", offer_items, run_items  \
    }

const implementation opencl_small_matrix_implementations[] = {
    BOTH_WAYS(cholesky),
    BOTH_WAYS(solve),
    BOTH_WAYS(inv),
    BOTH_WAYS(lu_solve),
    BOTH_WAYS(triangular_solve),
    BOTH_WAYS(lu_factor),
    BOTH_WAYS(lu),
    BOTH_WAYS(det),
    BOTH_WAYS(qr),
    BOTH_WAYS(eigh),
    BOTH_WAYS(svd),
    {0},
};
