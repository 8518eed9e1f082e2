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

static fitness offer_lanes(const device *self, const task *work_item) {
    (void)self;
    const int64_t *shape = work_item->inputs[0].layout.shape;
    return matrix_is_small(shape[1], shape[2]) ? PREFERRED : DECLINES;
}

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
    if (job->count <= run.unit)
        run.kernel(job, 0, job->count);
    else
        parallel_for(parallel_workers(as_cpu(self), &work_item->work),
                     divide_up(job->count, run.unit), run_units, &run);
    return KILN_OK;
}

#define DEFINE_RUN(name)                                                 \
    static kiln_status run_##name(device *self, const task *work_item) { \
        return run_lanes(self, work_item, SMALL_##name);                 \
    }
EACH_SMALL_TASK(DEFINE_RUN)

#define LIST_RUN(name) {&name##_task, "small_lanes", offer_lanes, run_##name},
const implementation cpu_small_matrix_implementations[] = {EACH_SMALL_TASK(LIST_RUN){0}};
