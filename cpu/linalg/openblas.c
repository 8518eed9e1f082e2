#include "cpu/linalg/openblas.h"

#include "cpu/linalg/pieces.h"
#include "src/core/process.h"
#include <cblas.h>
#include <omp.h>
#include <pthread.h>
#include <string.h>

enum {
    /* Each piece packs its own factors: smaller ones lose more to that, larger ones idle cores. */
    PIECE_SIDE = 512,
    PIECE_UNIT = 16,
    /* Each call takes a buffer from a table that has at least 50, and overflowing it prints. */
    MOST_WORKERS = 48
};

static fork_safe_lock library_lock;

/* A child that was forked during this runs it again. */
static void create_lock(void) {
    if (!library_lock.link.next) fork_safe_lock_init(&library_lock);
}

int openblas_workers(const cpu_device *cpu, const work *cost) {
    return openblas_get_parallel() == OPENBLAS_SEQUENTIAL
               ? 1
               : (int)min64(parallel_workers(cpu, cost), MOST_WORKERS);
}

/* The OpenMP build follows the calling thread's OpenMP setting, which its teams inherit. The
 * pthread build has only a setting for the whole process. */
openblas_settings openblas_enter(void) {
    static pthread_once_t lock_created = PTHREAD_ONCE_INIT;
    pthread_once(&lock_created, create_lock);
    lock_take(&library_lock);
    openblas_settings saved = {omp_get_max_threads(), openblas_get_parallel() == OPENBLAS_THREAD
                                                          ? openblas_get_num_threads()
                                                          : 1};
    omp_set_num_threads(1);
    if (saved.process_threads > 1) openblas_set_num_threads(1);
    return saved;
}

void openblas_leave(openblas_settings saved) {
    if (saved.process_threads > 1) openblas_set_num_threads(saved.process_threads);
    omp_set_num_threads(saved.openmp_threads);
    lock_release(&library_lock);
}

static enum CBLAS_TRANSPOSE orientation(const factor *side) {
    if (side->conjugated) return factor_is_transposed(side) ? CblasConjTrans : CblasConjNoTrans;
    return factor_is_transposed(side) ? CblasTrans : CblasNoTrans;
}

#define REAL(type, number) ((type)(number))
#define COMPLEX(type, number) ((type[]){(type)(number), 0})
#define GEMM(function, type, SCALAR)                                               \
    function(CblasRowMajor, orientation(&whole->left), orientation(&whole->right), \
             (blasint)one->rows, (blasint)one->columns, (blasint)one->depth,       \
             SCALAR(type, one->alpha), (const type *)one->left.data,               \
             (blasint)factor_pitch(&whole->left), (const type *)one->right.data,   \
             (blasint)factor_pitch(&whole->right), SCALAR(type, one->beta),        \
             (type *)one->result.data, (blasint)whole->columns)

static void multiply_one(const product *whole, const block_product *one) {
    for (int64_t row = 0; one->beta != 0 && row < one->rows; row++)
        memcpy(matrix_from(one->result, row, 0).data, matrix_from(one->addend, row, 0).data,
               one->columns * dtype_size(whole->dtype));
    switch (whole->dtype) {
    case KILN_F32: GEMM(cblas_sgemm, float, REAL); break;
    case KILN_F64: GEMM(cblas_dgemm, double, REAL); break;
    case KILN_C64: GEMM(cblas_cgemm, float, COMPLEX); break;
    default: GEMM(cblas_zgemm, double, COMPLEX);
    }
}

static void multiply_piece(const void *whole, const block_product *piece, int worker) {
    (void)worker;
    for (int64_t index = 0; index < piece->count; index++) {
        block_product one = block_at(*piece, index);
        multiply_one(whole, &one);
    }
}

kiln_status openblas_matmul(device *base, const task *work_item) {
    product whole = product_of_task(work_item);
    division pieces = {.whole = &whole,
                       .piece = {even_part(whole.rows, PIECE_SIDE, PIECE_UNIT),
                                 even_part(whole.columns, PIECE_SIDE, PIECE_UNIT),
                                 piece_depth(&whole)},
                       .workers = openblas_workers(as_cpu(base), &work_item->work),
                       .multiply = multiply_piece,
                       .method = &whole};
    TRY(division_prepare(&pieces, work_item));
    openblas_settings saved = openblas_enter();
    division_run(&pieces, as_cpu(base));
    openblas_leave(saved);
    return KILN_OK;
}
