/* The table of small-matrix kernels for type T: of any shape, or unrolled if FIXED_SIZE. */
#include "cpu/kernels/small_matrix/kernels.h"
#include "cpu/kernels/small_matrix/lanes.h"

/* A rotation takes about four times as long as it occupies the divider. */
#define WAYS 4

#define SIDE (FIXED_SIZE ? LARGEST_FIXED_SIDE : SMALL_MATRIX_SIDE)

/* Instrumenting unrolled code takes many times as long, and checks the same accesses. */
#if FIXED_SIZE && !defined(__SANITIZE_ADDRESS__)
#define ROUTINE INLINE
#define UNROLLED _Pragma("GCC unroll 4")
#define UNROLL_RUN _Pragma("GCC unroll 16")
#else
#define ROUTINE static __attribute__((unused, noinline))
#define UNROLLED _Pragma("GCC unroll 1")
#define UNROLL_RUN UNROLLED
#endif

#include "cl/small_matrix/numbers.h"

#include "cl/small_matrix/matrix.h"

#include "cpu/kernels/small_matrix/transfer.h"

#include "cl/small_matrix/algorithms.h"

/* Room for the vectors of eigh and svd: a first-level cache, or at least what one group needs. */
enum {
    CACHED_CELLS = 32 * KIB / sizeof(number),
    VECTOR_CELLS = FIXED_SIZE                ? 2 * AREA * WAYS
                   : CACHED_CELLS > 2 * AREA ? CACHED_CELLS
                                             : 2 * AREA
};

INLINE int most_ways(const factor_problem *job, small_task which) {
    if (which != SMALL_eigh && which != SMALL_svd) return 1;
    if (FIXED_SIZE || !factor_wants(job, which == SMALL_svd ? RESULT_U : RESULT_VECTORS))
        return WAYS;
    i64 side = max64(job->rows, job->columns), cells = side * side * (which == SMALL_svd ? 2 : 1);
    return (int)min64(power_of_two_below(VECTOR_CELLS / cells), WAYS);
}

/* The copy of the job cannot alias the results, so it stays in registers. */
#define DEFINE_KERNEL(function, name, rows, columns)                                \
    static void function(const factor_problem *given, int64_t begin, int64_t end) { \
        const factor_problem job = *given;                                          \
        int ways = most_ways(&job, SMALL_##name);                                   \
        for (i64 first = begin; first < end; first += ways * LANES) {               \
            number cells[AREA + VECTOR_CELLS];                                      \
            group next = {&job,  cells,                                             \
                          first, (int)min64(divide_up(end - first, LANES), ways),   \
                          0,     job.right_columns};                                \
            small_##name(next, rows, columns);                                      \
        }                                                                           \
    }

#define TABLE(name) JOIN(TYPED(name), ISA_SYMBOL())

#if !FIXED_SIZE
#define DEFINE_ANY(name) DEFINE_KERNEL(run_##name, name, (int)job.rows, (int)job.columns)
#define LIST_ANY(name) run_##name,
EACH_SMALL_TASK(DEFINE_ANY)
const small_kernels TABLE(small_kernels) = {LANES, WAYS, {EACH_SMALL_TASK(LIST_ANY)}};
#elif defined(__x86_64__) && VECTOR_BYTES == 16
/* Processors without AVX2 are too rare to repay the compile time. */
const fixed_kernels TABLE(fixed_kernels) = {0};
#else
#define DEFINE_FIXED(name, side) DEFINE_KERNEL(run_##name##_##side, name, side, side)
#define LIST_FIXED(name, side) [side][SMALL_##name] = run_##name##_##side,
/* At 4 x 4, unrolling eigh and svd gains too little for its compile time. */
#define DEFINE_SIDES(name) DEFINE_FIXED(name, 2) DEFINE_FIXED(name, 3)
#define LIST_SIDES(name) LIST_FIXED(name, 2) LIST_FIXED(name, 3)
#define DEFINE_LARGEST(name) DEFINE_FIXED(name, 4)
#define LIST_LARGEST(name) LIST_FIXED(name, 4)
EACH_SMALL_TASK(DEFINE_SIDES)
EACH_DIRECT_TASK(DEFINE_LARGEST)
const fixed_kernels TABLE(fixed_kernels) = {
    {EACH_SMALL_TASK(LIST_SIDES) EACH_DIRECT_TASK(LIST_LARGEST)}};
#endif
