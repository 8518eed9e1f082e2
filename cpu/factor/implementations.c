/* Runs a factorisation over its batch: a matrix to each thread, or all threads on each matrix. */
#include "cpu/factor/engine.h"
#include "cpu/factor/lapack.h"
#include "cpu/linalg/openblas.h"
#include "cpu/parallel.h"

enum {
    /* Each column costs some calls, a division and a search, which take as long as so many
     * multiply-adds. */
    COLUMN_OPERATIONS = 2000,
    /* Below this side, threads gain too little within a matrix to be worth evening out a batch. */
    SHARED_SIDE = 256,
    EVEN_ENOUGH_ROUNDS = 4,
    /* Threads that share a matrix pass all of it between their caches at every panel. On Zen 3, one
     * that fits two second-level caches is done sooner by one thread. Right-hand sides stay put. */
    SHARE_BYTES = 512 * KIB,
    RIGHT_SIDE_WEIGHT = 4
};

/* X(name, whether it calls LAPACK) */
#define EACH_METHOD(X)         \
    X(cholesky, false)         \
    X(solve, false)            \
    X(inv, false)              \
    X(lu_solve, false)         \
    X(triangular_solve, false) \
    X(lu_factor, false)        \
    X(lu, false) X(det, false) X(qr, false) X(eigh, true) X(eig, true) X(svd, true) X(lstsq, true)

typedef struct batch {
    const task *work_item;
    factor_problem problem;
    factor_method *method;
    engine shared;
    int64_t arena_bytes;
} batch;

static void spoil_results(const batch *self, int64_t index) {
    for (int i = 0; i < self->work_item->output_count; i++) {
        const operand *result = &self->work_item->outputs[i];
        int64_t parts =
            layout_count(&result->layout) / self->problem.count * dtype_parts(result->dtype);
        for (int64_t j = 0; j < parts && result->dtype != KILN_I32; j++)
            real_set(&self->shared, operand_address(result), index * parts + j, NAN);
    }
}

static void run_matrix(const batch *self, int64_t index, int worker) {
    const factor_problem *problem = &self->problem;
    engine own = self->shared;
    own.worker = worker;
    own.arena += max64(worker, 0) * self->arena_bytes;
    int status = self->method(&own, problem, index);
    if (problem->kind->fault && factor_wants(problem, RESULT_STATUS))
        *(i32 *)address_in_batch(&problem->results[RESULT_STATUS], index, sizeof(i32)) = status;
    else if (problem->kind->fault && status != 0)
        fault_report(problem->fault, index);
    if (status != 0) spoil_results(self, index);
}

static void run_matrices(void *context, int64_t begin, int64_t end, int worker) {
    for (int64_t index = begin; index < end; index++) run_matrix(context, index, worker);
}

static const line_kernels *kernels_for(isa level, kiln_dtype dtype) {
    switch (dtype) {
    case KILN_F32: return ISA_PICK(level, factor_f32);
    case KILN_F64: return ISA_PICK(level, factor_f64);
    case KILN_C64: return ISA_PICK(level, factor_c64);
    default: return ISA_PICK(level, factor_c128);
    }
}

/* How many matrices are in progress at once. */
static int choose_spread(const factor_problem *problem, int workers) {
    bool even = problem->count % workers == 0 || problem->count >= EVEN_ENOUGH_ROUNDS * workers;
    return even || min64(problem->rows, problem->columns) < SHARED_SIDE
               ? (int)min64(workers, problem->count)
               : 1;
}

static int workers_for_one(const factor_problem *problem, int workers) {
    int64_t columns =
        problem->columns + (problem->b.memory ? RIGHT_SIDE_WEIGHT * problem->right_columns : 0);
    return (int)clamp64(problem->rows * columns * dtype_size(problem->dtype) / SHARE_BYTES, 1,
                        workers);
}

static kiln_status take_memory(batch *self, const device *base, int workers, int spread) {
    engine *shared = &self->shared;
    TRY(multiplier_init(&shared->products, base, self->work_item, shared->dtype, workers));
    self->method(shared, &self->problem, 0);
    self->arena_bytes = shared->taken;
    TRY(task_scratch(self->work_item, workers * SPARE_BYTES + spread * self->arena_bytes,
                     (void **)&shared->spares));
    shared->arena = shared->spares + workers * SPARE_BYTES;
    shared->taken = 0;
    return KILN_OK;
}

static kiln_status run(device *base, const task *work_item, factor_method *method,
                       bool calls_lapack) {
    batch self = {work_item, factor_problem_of(work_item), method};
    const factor_problem *problem = &self.problem;
    const int64_t side = min64(problem->rows, problem->columns);
    if (calls_lapack && side > LAPACK_LONGEST_SIDE)
        return FAIL(KILN_ERROR_SIZE, "%s: the shorter side is over LAPACK's limit of %d",
                    problem->kind->name, LAPACK_LONGEST_SIDE);
    work cost = work_item->work;
    cost.operations += (double)(problem->count * side) * COLUMN_OPERATIONS;
    int workers = parallel_workers(as_cpu(base), &cost);
    int spread =
        choose_spread(problem, calls_lapack ? openblas_workers(as_cpu(base), &cost) : workers);
    if (spread == 1) workers = workers_for_one(problem, workers);
    self.shared = (engine){problem->dtype, dtype_size(problem->dtype),
                           kernels_for(as_cpu(base)->isa, problem->dtype)};
    TRY(take_memory(&self, base, workers, spread));
    openblas_settings saved = calls_lapack ? openblas_enter() : (openblas_settings){0};
    if (spread > 1)
        parallel_for(spread, problem->count, run_matrices, &self);
    else
        run_matrices(&self, 0, problem->count, ALL_WORKERS);
    if (calls_lapack) openblas_leave(saved);
    return KILN_OK;
}

#define DEFINE_RUN(name, calls_lapack)                                   \
    static kiln_status run_##name(device *base, const task *work_item) { \
        return run(base, work_item, name##_method, calls_lapack);        \
    }
EACH_METHOD(DEFINE_RUN)

#define ENTRY(name, calls_lapack) {&name##_task, "blocked", offer_unless_small, run_##name},
const implementation cpu_factor_implementations[] = {EACH_METHOD(ENTRY){0}};
