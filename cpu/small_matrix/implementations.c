/* Factorisations and solves of small matrices, with one in each SIMD lane. */
#include "cpu/kernels/small_matrix/kernels.h"
#include "cpu/parallel.h"

typedef struct kernel_tables {
    const small_kernels *general;
    const fixed_kernels *fixed;
} kernel_tables;

#define TABLES(type) \
    (kernel_tables) { ISA_PICK(level, small_kernels_##type), ISA_PICK(level, fixed_kernels_##type) }

static kernel_tables tables_of(const device *self, kiln_dtype dtype) {
    isa level = as_cpu(self)->isa;
    switch (dtype) {
    case KILN_F32: return TABLES(f32);
    case KILN_F64: return TABLES(f64);
    case KILN_C64: return TABLES(c64);
    default: return TABLES(c128);
    }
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
    kernel_tables tables = tables_of(self, job->dtype);
    bool pivots = which == SMALL_qr && factor_wants(job, RESULT_ORDER);
    if (job->rows == job->columns && job->rows <= LARGEST_FIXED_SIDE && !pivots)
        run.kernel = tables.fixed->of_side[job->rows][which];
    if (!run.kernel) run.kernel = tables.general->of_any_shape[which];
    run.unit = tables.general->lanes * tables.general->ways;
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
