/* One small matrix for each TEAM of work-items. A team of one keeps it in private memory, which is
 * registers when it has a FIXED_SIZE. A larger team keeps it in local memory, with an odd pitch so
 * that columns spread over the banks, and moves it with coalesced accesses.
 *
 * The host defines T, ALGORITHM, SIDE, FIXED_SIZE, TEAM, TEAMS (in a group), SMALLEST_TEAM_SIDE,
 * MATRICES (of working memory), the task's options and the RESULT numbers. */
#include "cl/common/fault.h"
#include "cl/common/types.h"

#define LANES 1
#define WAYS 1
#define LEAF STRUCT_INLINE
#define ROUTINE STRUCT_INLINE
#define UNROLL_FULLY "unroll"
#define UNROLLED _Pragma("nounroll")

#if TEAM > 1
#define SHARED __local
#define MEMBER ((int)get_local_id(0) % TEAM)
#define PITCH(columns) ((columns) | 1)
#define synchronise() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define SHARED
#define MEMBER 0
#define PITCH(columns) (columns)
#define synchronise()
#endif

typedef TRAIT(COMPONENT) real;
typedef int mask;
typedef int stride;

#define bits_of JOIN(to_bits_, TRAIT(COMPONENT))
#define real_of JOIN(from_bits_, TRAIT(COMPONENT))
#define absolute fabs
#define square_root sqrt
#define logarithm log
#define fused fma
INLINE real every(real x) { return x; }
INLINE real ordinal(int i) { return i; }
INLINE real choose(mask which, real yes, real no) { return which ? yes : no; }
INLINE real only_where(mask which, real x) { return which ? x : 0; }
INLINE real greater(real a, real b) { return a > b ? a : b; }
INLINE real lesser(real a, real b) { return a < b ? a : b; }
INLINE mask invert(mask which) { return !which; }
INLINE bool any_lane(mask which) { return which; }

/* What the algorithms use of src/core/factor.h. */
typedef struct matrices {
    __global char *memory;
    i64 offset, batch_step;
} matrices;

typedef struct factor_problem {
    i64 count, right_columns;
    struct {
        bool full, upper, unit_diagonal;
    } options;
    matrices a, b, swaps, results[3];
    volatile __global u32 *fault;
} factor_problem;

#define factor_wants(job, result) (WANTED >> (result)&1)

#include "cl/small_matrix/numbers.h"

#include "cl/small_matrix/matrix.h"

#define ADDRESS(type, self, array)                        \
    ((__global type *)(array)->memory + (array)->offset + \
     min((self).first, (self).job->count - 1) * (array)->batch_step)

INLINE bool is_present(group self) { return self.first < self.job->count; }

INLINE void load_block(group self, const matrices *from, matrix a, int rows, int columns,
                       i64 first_column, i64 pitch) {
    __global const number *source = ADDRESS(number, self, from) + first_column;
    EACH(i, 0, rows) SHARE(j, 0, columns) CELL(a, i, j) = source[i * pitch + j];
    synchronise();
}

INLINE void load_triangle(group self, matrix a, int n, __attribute__((unused)) bool upper) {
    load_block(self, &self.job->a, a, n, n, 0, n);
}

INLINE void load_swaps(group self, real *list, int count) {
    EACH(i, 0, count) list[i] = ADDRESS(i32, self, &self.job->swaps)[i];
}

INLINE void store_block(group self, int result, matrix a, int rows, int columns, i64 first_column,
                        i64 pitch) {
    __global number *target = ADDRESS(number, self, &self.job->results[result]) + first_column;
    synchronise();
    if (is_present(self))
        EACH(i, 0, rows) SHARE(j, 0, columns) target[i * pitch + j] = CELL(a, i, j);
    synchronise();
}

INLINE void store_reals(group self, int result, const real *list, int count) {
    __global real *target = ADDRESS(real, self, &self.job->results[result]);
    if (is_present(self)) SHARE(i, 0, count) target[i] = list[i];
}

INLINE void store_integers(group self, int result, const real *list, int count) {
    __global i32 *target = ADDRESS(i32, self, &self.job->results[result]);
    if (is_present(self)) SHARE(i, 0, count) target[i] = (i32)list[i];
}

INLINE void report_lanes(group self, mask failed) {
    if (MEMBER == 0 && failed && is_present(self)) fault_report(self.job->fault, self.first);
}

#include "cl/small_matrix/algorithms.h"

#define OPERAND(name) __global char *name, i64 name##_offset, i64 name##_step
#define MATRICES_OF(name) \
    { name, name##_offset, name##_step }

__kernel __attribute__((reqd_work_group_size(TEAM * TEAMS, 1, 1))) void
factor_small(OPERAND(a), OPERAND(b), OPERAND(swaps), OPERAND(first), OPERAND(second),
             OPERAND(third), volatile __global u32 *fault, i64 count, i64 right_columns, i64 parts,
             int rows, int columns) {
    factor_problem job = {count,
                          right_columns,
                          {FULL, UPPER, UNIT_DIAGONAL},
                          MATRICES_OF(a),
                          MATRICES_OF(b),
                          MATRICES_OF(swaps),
                          {MATRICES_OF(first), MATRICES_OF(second), MATRICES_OF(third)},
                          fault};
#if TEAM > 1
    __local number all_cells[TEAMS][MATRICES * AREA];
    __local number *cells = all_cells[get_local_id(0) / TEAM];
#else
    number cells[MATRICES * AREA];
#endif
    /* A team takes SIDE right-hand sides, and factors the matrix again for itself. */
    i64 team = get_global_id(0) / TEAM, place = parts == 1 ? team : team / parts;
    i64 column = (team - place * parts) * SIDE;
    group self = {&job, cells, place, 1, column, min(column + SIDE, right_columns)};
    if (TEAM == 1 && !is_present(self)) return;
#if TEAM > 1
    /* This changes nothing, but shows the compiler that no loop with a barrier is skipped. */
    rows = rows > SMALLEST_TEAM_SIDE ? rows : SMALLEST_TEAM_SIDE;
    columns = columns > SMALLEST_TEAM_SIDE ? columns : SMALLEST_TEAM_SIDE;
#endif
    ALGORITHM(self, FIXED_SIZE ? SIDE : rows, FIXED_SIZE ? SIDE : columns);
}
