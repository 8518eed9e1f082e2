/* Factorisations and solves of small matrices, with one in each SIMD lane. */
#include "cpu/kernels/small_matrix/kernels.h"
#include "cpu/parallel.h"

static const small_kernels *general_kernels(isa level, kiln_dtype dtype) {
    switch (dtype) {
    case KILN_F32: return ISA_PICK(level, small_kernels_f32);
    case KILN_F64: return ISA_PICK(level, small_kernels_f64);
    case KILN_C64: return ISA_PICK(level, small_kernels_c64);
    default: return ISA_PICK(level, small_kernels_c128);
    }
}

/* Or NULL. */
static small_kernel fixed_kernel(isa level, const factor_problem *job, small_task which) {
    bool pivots = which == SMALL_qr && factor_wants(job, RESULT_ORDER);
    if (job->rows != job->columns || job->rows > LARGEST_FIXED_SIDE || pivots) return NULL;
    if (job->dtype == KILN_F32)
        return ISA_PICK(level, fixed_kernels_f32)->of_side[job->rows][which];
    if (job->dtype == KILN_F64)
        return ISA_PICK(level, fixed_kernels_f64)->of_side[job->rows][which];
    return NULL;
}

/* The blocked methods vectorise within one matrix, which wins where few lanes would be filled. The
 * limits were measured against OpenBLAS. */
enum { LONGEST_LONE_SIDE = 11, RIGHT_COLUMNS_PER_MATRIX = 16 };

static bool blocked_is_faster(const task *work_item) {
    const task_kind *kind = work_item->kind;
    const int64_t *shape = work_item->inputs[0].layout.shape;
    if (work_item->input_count > 1)
        return work_item->inputs[1].layout.shape[2] > RIGHT_COLUMNS_PER_MATRIX * shape[0];
    bool only_values = (kind == &eigh_task || kind == &svd_task) && work_item->output_count == 1;
    return shape[0] == 1 && min64(shape[1], shape[2]) > LONGEST_LONE_SIDE &&
           (only_values || kind == &inv_task || kind == &lu_factor_task);
}

static fitness offer_lanes(const device *self, const task *work_item) {
    (void)self;
    const int64_t *shape = work_item->inputs[0].layout.shape;
    return matrix_is_small(shape[1], shape[2]) && !blocked_is_faster(work_item) ? PREFERRED
                                                                                : DECLINES;
}

/* What the roots and divisions of the QR iteration cost for each element, as measured. */
enum { ITERATION_OPERATIONS = 100 };

typedef struct lane_run {
    factor_problem job;
    small_kernel kernel;
    int64_t unit; /* matrices that are never parted, so that each has the same neighbours */
} lane_run;

static void run_units(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const lane_run *run = context;
    run->kernel(&run->job, begin * run->unit, min64(end * run->unit, run->job.count));
}

static kiln_status run_lanes(device *self, const task *work_item, small_task which) {
    lane_run run = {factor_problem_of(work_item)};
    const factor_problem *job = &run.job;
    const small_kernels *general = general_kernels(as_cpu(self)->isa, job->dtype);
    run.kernel = fixed_kernel(as_cpu(self)->isa, job, which);
    if (!run.kernel) run.kernel = general->of_any_shape[which];
    run.unit = general->lanes * general->ways;
    if (job->count <= run.unit) {
        run.kernel(job, 0, job->count);
        return KILN_OK;
    }
    work cost = work_item->work;
    if (which == SMALL_eigh || which == SMALL_svd)
        cost.operations += (double)(job->count * job->rows * job->columns) * ITERATION_OPERATIONS;
    parallel_for(parallel_workers(as_cpu(self), &cost), divide_up(job->count, run.unit), run_units,
                 &run);
    return KILN_OK;
}

#define DEFINE_RUN(name)                                                 \
    static kiln_status run_##name(device *self, const task *work_item) { \
        return run_lanes(self, work_item, SMALL_##name);                 \
    }
EACH_SMALL_TASK(DEFINE_RUN)

#define LIST_RUN(name) {&name##_task, "small_lanes", offer_lanes, run_##name},
const implementation cpu_small_matrix_implementations[] = {EACH_SMALL_TASK(LIST_RUN){0}};
