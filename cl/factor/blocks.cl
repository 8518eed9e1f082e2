/* The steps of blocked Cholesky, LU and substitution that are not matrix products. No block is
 * inverted, so the error bounds are those of the plain algorithms.
 *
 * The host defines ELEMENT and its COMPONENT type PART_TYPE, GROUP_SIZE (a power of two), and
 * UNROLLS. The groups of one matrix are consecutive. */
#include "cl/common/fault.h"
#include "cl/factor/block.h"

#define T PART_TYPE
#include "cl/common/scalar.h"
#undef T
#define T ELEMENT
#if T_IS_COMPLEX
#include "cl/common/scalar.h"
#define NUMBER(re, im) ((T){re, im})
#else
#define NUMBER(re, im) ((T)(re))
#endif

/* A GPU keeps a column in registers only if the loops over it are unrolled. */
#if UNROLLS
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("nounroll")
#endif

#define BLOCK(name) __global T *name, block_place name##_place
#define AT(name, matrix, row, column)                                                           \
    name[name##_place.offset + (matrix)*name##_place.batch_step + (row)*name##_place.row_step + \
         (column)*name##_place.column_step]
#define SHARE(index, first, end) \
    for (i64 index = (first) + get_local_id(0); index < (end); index += GROUP_SIZE)
#define RE(x) TYPED(real)(x)
#define IM(x) TYPED(imag)(x)
#define LESS_PRODUCT(sum, a, b) TYPED(sub)(sum, TYPED(mul)(a, b))

typedef PART_TYPE real;

/* Where each matrix has so many items: this group's matrix, and this item's number in it. */
INLINE i64 find_item(i64 items, i64 *matrix) {
    i64 groups = (items + GROUP_SIZE - 1) / GROUP_SIZE;
    *matrix = get_group_id(0) / groups;
    return (get_group_id(0) - *matrix * groups) * GROUP_SIZE + get_local_id(0);
}

/* An item for each element. The source may be the target. */
GROUP_KERNEL copy(BLOCK(target), BLOCK(source), int kept) {
    i64 matrix, item = find_item(target_place.rows * target_place.columns, &matrix);
    i64 row = item / target_place.columns, column = item - row * target_place.columns;
    if (row >= target_place.rows) return;
    T value = NUMBER(row == column, 0);
    if (kept & (row > column ? KEEP_BELOW : row == column ? KEEP_DIAGONAL : KEEP_ABOVE))
        value = AT(source, matrix, row, column);
    AT(target, matrix, row, column) = value;
}

/* A group for each matrix, on a leaf's diagonal block. A bad pivot leaves NaN or 0 in its place. */
GROUP_KERNEL cholesky_leaf(BLOCK(a)) {
    __local T tile[LEAF_SIDE][LEAF_SIDE + 1];
    const i64 matrix = get_group_id(0);
    const int n = (int)a_place.rows;
    SHARE(item, 0, LEAF_SIDE * n) {
        int i = item / LEAF_SIDE, k = item % LEAF_SIDE;
        if (k <= i) tile[i][k] = AT(a, matrix, i, k);
    }
    for (int j = 0; j < n; j++) {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        real root = sqrt(RE(tile[j][j]));
        SHARE(i, j, n) {
            T value = NUMBER(root, 0);
            if (i > j) tile[i][j] = value = NUMBER(RE(tile[i][j]) / root, IM(tile[i][j]) / root);
            AT(a, matrix, i, j) = value;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        SHARE(item, LEAF_SIDE * (j + 1), LEAF_SIDE * n) {
            int i = item / LEAF_SIDE, k = item % LEAF_SIDE;
            if (k > j && k <= i)
                tile[i][k] = LESS_PRODUCT(tile[i][k], tile[i][j], TYPED(conj)(tile[k][j]));
        }
    }
}

/* Of a column, in registers. Intel's GPUs would spill a whole leaf's complex numbers. */
#define HELD_ROWS (T_IS_COMPLEX ? 8 : 16)
#define EACH_HELD(i) UNROLLED for (int i = 0; i < HELD_ROWS; i++)

/* An item for each column of x, with a leaf's lower triangle in local memory. */
GROUP_KERNEL solve_leaf(BLOCK(x), BLOCK(a), int unit_diagonal, int conjugates) {
    __local T tile[LEAF_SIDE][LEAF_SIDE];
    const int n = (int)x_place.rows;
    i64 matrix, column = find_item(x_place.columns, &matrix);
    SHARE(item, 0, LEAF_SIDE * n) {
        int i = item / LEAF_SIDE, k = item % LEAF_SIDE;
        if (k > i) continue;
        T value = AT(a, matrix, i, k);
        tile[i][k] = conjugates ? TYPED(conj)(value) : value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (column >= x_place.columns) return;
    for (int first = 0; first < n; first += HELD_ROWS) {
        T sums[HELD_ROWS];
        EACH_HELD(i) sums[i] = AT(x, matrix, min(first + i, n - 1), column);
        for (int k = 0; k < first; k++) {
            T solved = AT(x, matrix, k, column);
            EACH_HELD(i) sums[i] = LESS_PRODUCT(sums[i], tile[min(first + i, n - 1)][k], solved);
        }
        EACH_HELD(i) {
            if (first + i >= n) continue;
            __local const T *row = &tile[first + i][first];
            /* With a bound of i, compilers unroll this too late to keep `sums` in registers. */
            EACH_HELD(k) if (k < i) sums[i] = LESS_PRODUCT(sums[i], row[k], sums[k]);
            if (!unit_diagonal) sums[i] = TYPED(div)(sums[i], row[i]);
            AT(x, matrix, first + i, column) = sums[i];
        }
    }
}

/* The row of the group's greatest size, and of those the first. */
INLINE int find_best(__local real *sizes, __local int *rows, real size, int row) {
    const int item = get_local_id(0);
    sizes[item] = size;
    rows[item] = row;
    for (int reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int other = item + reach;
        if (item < reach && (sizes[other] > sizes[item] ||
                             (sizes[other] == sizes[item] && rows[other] < rows[item]))) {
            sizes[item] = sizes[other];
            rows[item] = rows[other];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return rows[0];
}

/* A group for each matrix, on a column-major copy of a leaf's columns from the diagonal down, which
 * starts at row `first`. Items take every GROUP_SIZE-th row, so accesses coalesce. */
GROUP_KERNEL lu_leaf(BLOCK(a), __global i32 *swaps, i64 swaps_step, i64 first) {
    __local real sizes[GROUP_SIZE];
    __local int rows[GROUP_SIZE];
    __local T pivot_row[LEAF_SIDE];
    const i64 matrix = get_group_id(0);
    const int width = (int)a_place.columns;
    for (int j = 0; j < width; j++) {
        real most = 0;
        int best = j;
        SHARE(i, 0, a_place.rows) {
            real size = fabs(RE(AT(a, matrix, i, j))) + fabs(IM(AT(a, matrix, i, j)));
            if (i >= j && size > most) most = size, best = (int)i;
        }
        best = find_best(sizes, rows, most, best);
        SHARE(k, 0, width) {
            pivot_row[k] = AT(a, matrix, best, k);
            AT(a, matrix, best, k) = AT(a, matrix, j, k);
            AT(a, matrix, j, k) = pivot_row[k];
            if (k == 0) swaps[matrix * swaps_step + first + j] = (i32)(first + best);
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        SHARE(i, 0, a_place.rows) {
            if (i <= j || TYPED(equal)(pivot_row[j], NUMBER(0, 0))) continue;
            T share = AT(a, matrix, i, j) = TYPED(div)(AT(a, matrix, i, j), pivot_row[j]);
            for (int k = j + 1; k < width; k++)
                AT(a, matrix, i, k) = LESS_PRODUCT(AT(a, matrix, i, k), share, pivot_row[k]);
        }
    }
}

/* An item for each column. The swaps are a column, of which those from `first` on are applied. */
GROUP_KERNEL swap_rows(BLOCK(a), __global const i32 *swaps, block_place swaps_place, i64 first) {
    i64 matrix, column = find_item(a_place.columns, &matrix);
    for (i64 i = first; i < swaps_place.rows && column < a_place.columns; i++) {
        i64 other = AT(swaps, matrix, i, 0);
        if (other == i || other < 0 || other >= a_place.rows) continue;
        T held = AT(a, matrix, i, column);
        AT(a, matrix, i, column) = AT(a, matrix, other, column);
        AT(a, matrix, other, column) = held;
    }
}

/* A group for each matrix. Without `status`, a bad pivot is a fault. */
GROUP_KERNEL judge(BLOCK(a), __global const i32 *swaps, block_place swaps_place, int tests,
                   BLOCK(answer), __global i32 *status, int has_status, __global u32 *fault) {
    __local real sizes[GROUP_SIZE];
    __local int rows[GROUP_SIZE];
    const i64 matrix = get_group_id(0), n = a_place.rows;
    int first = (int)n;
    SHARE(i, 0, n) {
        T pivot = AT(a, matrix, i, i);
        bool bad = (tests & BAD_IF_ZERO && TYPED(equal)(pivot, NUMBER(0, 0))) ||
                   (tests & BAD_UNLESS_POSITIVE && !(RE(pivot) > 0));
        if (tests & BAD_IF_OUT_OF_RANGE) bad |= (u32)AT(swaps, matrix, i, 0) >= n;
        if (bad) first = min(first, (int)i);
    }
    first = find_best(sizes, rows, 0, first);
    if (get_local_id(0) == 0 && has_status) status[matrix] = first < n ? first + 1 : 0;
    if (get_local_id(0) == 0 && !has_status && first < n) fault_report(fault, matrix);
    SHARE(item, 0, first < n ? answer_place.batch_step : 0)
    AT(answer, matrix, 0, item) = NUMBER(NAN, NAN);
}

/* Divides by the power of two that brings it near 1, and adds that power to the exponent. */
INLINE void split_power(T *value, i64 *exponent) {
    real size = fmax(fabs(RE(*value)), fabs(IM(*value)));
    int power = size == 0 || !isfinite(size) ? 0 : ilogb(size);
    *value = NUMBER(ldexp(RE(*value), -power), ldexp(IM(*value), -power));
    *exponent += power;
}

/* An item for each matrix: the determinant, or else its sign and the logarithm of its modulus. */
GROUP_KERNEL determinant(BLOCK(a), __global const i32 *swaps, i64 count, __global T *result,
                         __global real *logarithm, int has_logarithm) {
    const i64 matrix = get_global_id(0);
    if (matrix >= count) return;
    T fraction = NUMBER(1, 0);
    i64 exponent = 0;
    for (i64 i = 0; i < a_place.rows; i++) {
        T pivot = AT(a, matrix, i, i);
        split_power(&pivot, &exponent);
        fraction =
            TYPED(mul)(fraction, swaps[matrix * a_place.rows + i] == i ? pivot : TYPED(neg)(pivot));
        split_power(&fraction, &exponent);
    }
    real size = hypot(RE(fraction), IM(fraction));
    int power = (int)clamp(exponent, (i64)SHRT_MIN, (i64)SHRT_MAX);
    if (size == 0)
        result[matrix] = NUMBER(0, 0);
    else if (!has_logarithm)
        result[matrix] = NUMBER(ldexp(RE(fraction), power), ldexp(IM(fraction), power));
    else
        result[matrix] = isinf(size) ? NUMBER(sign(RE(fraction)), 0)
                                     : NUMBER(RE(fraction) / size, IM(fraction) / size);
    if (has_logarithm) logarithm[matrix] = log(size) + (real)exponent * log((real)2);
}
