/* OpenBLAS rounds differently for each number of threads, and its OpenMP build hangs if it starts a
 * team in a forked child. So each call runs on one thread, over a piece fixed by the shape, and the
 * threads are Kiln's. One task at a time uses the library. Its serial build gives wrong results
 * when calls overlap, so there a task has one worker. */
#include "cpu/linalg/openblas.h"

#include "cpu/linalg/pieces.h"
#include "src/core/process.h"
#include <cblas.h>
#include <omp.h>
#include <pthread.h>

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

static enum CBLAS_TRANSPOSE orientation(const factor *side) {
    return factor_is_transposed(side) ? CblasTrans : CblasNoTrans;
}

#define GEMM(function, type, whole, one)                                                \
    function(CblasRowMajor, orientation(&(whole)->left), orientation(&(whole)->right),  \
             (blasint)(one).rows, (blasint)(one).columns, (blasint)(one).depth, 1,      \
             (const type *)(one).left.data, (blasint)factor_pitch(&(whole)->left),      \
             (const type *)(one).right.data, (blasint)factor_pitch(&(whole)->right), 0, \
             (type *)(one).result.data, (blasint)(whole)->columns)

/* The OpenMP build follows the calling thread's own OpenMP setting. */
static void multiply_piece(const void *method, const block_product *piece, int worker) {
    (void)worker;
    const product *whole = method;
    int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    for (int64_t index = 0; index < piece->count; index++) {
        block_product one = block_at(*piece, index);
        if (whole->dtype == KILN_F32)
            GEMM(cblas_sgemm, float, whole, one);
        else
            GEMM(cblas_dgemm, double, whole, one);
    }
    omp_set_num_threads(threads);
}

kiln_status openblas_matmul(device *base, const task *work_item) {
    static pthread_once_t lock_created = PTHREAD_ONCE_INIT;
    pthread_once(&lock_created, create_lock);
    product whole = product_of_task(work_item);
    int build = openblas_get_parallel();
    int workers = (int)min64(parallel_workers(as_cpu(base), &work_item->work), MOST_WORKERS);
    division pieces = {.whole = &whole,
                       .piece = {even_part(whole.rows, PIECE_SIDE, PIECE_UNIT),
                                 even_part(whole.columns, PIECE_SIDE, PIECE_UNIT),
                                 piece_depth(&whole)},
                       .workers = build == OPENBLAS_SEQUENTIAL ? 1 : workers,
                       .multiply = multiply_piece,
                       .method = &whole};
    /* This needs the context's lock, whose holder may be waiting for ours. */
    TRY(division_prepare(&pieces, work_item));
    lock_take(&library_lock);
    /* The pthread build has only a setting for the whole process. */
    int threads = build == OPENBLAS_THREAD ? openblas_get_num_threads() : 1;
    if (threads > 1) openblas_set_num_threads(1);
    division_run(&pieces, as_cpu(base));
    if (threads > 1) openblas_set_num_threads(threads);
    lock_release(&library_lock);
    return KILN_OK;
}
