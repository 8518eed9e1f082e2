/* Matrices in working memory, and the loops over them. */

/* A view of working memory. Where one column is wanted, it is the first. */
typedef struct matrix {
    SHARED number *at;
    stride row_step, column_step;
} matrix;

#define CELL(view, row, column) ((view).at[(row) * (view).row_step + (column) * (view).column_step])

LEAF matrix matrix_at(SHARED number *cells, int columns) {
    return (matrix){cells, PITCH(columns), 1};
}
LEAF matrix corner(matrix a, int row, int column) {
    return (matrix){a.at + row * a.row_step + column * a.column_step, a.row_step, a.column_step};
}
LEAF matrix transposed(matrix a) { return (matrix){a.at, a.column_step, a.row_step}; }

INLINE int smaller(int a, int b) { return a < b ? a : b; }

/* A TEAM of work-items may share each matrix. All of them run EACH loop and hold the same private
 * variables; a SHARE loop is dealt out among them, and `synchronise` shows each the others' work.
 */
#if FIXED_SIZE && LANES == 1
/* OpenCL compilers unroll only constant counts, and one loop left rolled keeps a matrix in memory.
 */
#define EACH(i, begin, end) ALL(i, SIDE) if (i >= (begin) && i < (end))
#define EACH_BACK(i, begin, end) \
    _Pragma(UNROLL_FULLY) for (int i = SIDE - 1; i >= 0; i--) if (i >= (begin) && i < (end))
#define SHARE EACH
#else
#define EACH(i, begin, end) UNROLLED for (int i = (begin); i < (end); i++)
#define EACH_BACK(i, begin, end) UNROLLED for (int i = (end)-1; i >= (begin); i--)
#define SHARE(i, begin, end) UNROLLED for (int i = (begin) + MEMBER; i < (end); i += TEAM)
#endif

/* For a constant count. */
#define ALL(i, count) _Pragma(UNROLL_FULLY) for (int i = 0; i < (count); i++)

/* Cells for a matrix of the largest SIDE. */
#define AREA (PITCH(SIDE) * PITCH(SIDE))

/* LANES * ways matrices from number `first` on. Those past the last repeat it. */
typedef struct group {
    const factor_problem *job;
    SHARED number *cells;
    i64 first;
    int ways;
    i64 first_column, end_column; /* of the right-hand sides */
} group;

LEAF group way_of(group all, int way) {
    all.first += way * LANES;
    return all;
}
