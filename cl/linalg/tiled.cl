/* Matrix products in tiles. A group of GROUP_ROWS x GROUP_COLUMNS items makes one tile of one
 * layer. It stages TILE_DEPTH steps of both factors in local memory, depth-major however they lie
 * in global memory, and fetches the next steps into registers while it multiplies. Each item keeps
 * ITEM_ROWS x ITEM_VECTORS vectors of sums, interleaved with its neighbours' so that local reads do
 * not conflict and stores coalesce. Each factor has a step of 1 on one axis, and no alignment.
 *
 * An element is within depth x epsilon / 2 x sum |left| |right|, to first order. */
#include "cl/linalg/layer.h"

#define ITEMS (GROUP_ROWS * GROUP_COLUMNS)
#define TILE_ROWS (GROUP_ROWS * ITEM_ROWS)
#define TILE_COLUMNS (GROUP_COLUMNS * ITEM_VECTORS * WIDTH)
/* The padding spreads a transposing store over the banks. */
#define PITCH(side) ((side) + WIDTH)
#define RUNS(side) ((side)*TILE_DEPTH / WIDTH)
#define ITEM_RUNS(side) ((RUNS(side) + ITEMS - 1) / ITEMS)

/* A tile's part of one factor: `live` rows of the left or columns of the right, by the depth. It is
 * copied in runs of WIDTH neighbours in global memory. */
typedef struct {
    __global const element *first;
    i64 pitch;
    int live;
    bool along_depth;
} band;

INLINE void find_band(band *self, __global const element *matrix, i64 start, i64 size, i64 step,
                      i64 depth_step, int side) {
    self->first = matrix + start * step;
    self->along_depth = depth_step == 1;
    self->pitch = self->along_depth ? step : depth_step;
    self->live = (int)min(size - start, (i64)side);
}

/* The position of a run within its line, and the number of the line. */
INLINE int2 locate_run(const band *self, int run, int side) {
    return self->along_depth
               ? (int2)(run % (TILE_DEPTH / WIDTH) * WIDTH, run / (TILE_DEPTH / WIDTH))
               : (int2)(run % (side / WIDTH) * WIDTH, run / (side / WIDTH));
}

/* Whatever lies outside the matrix is zero. */
INLINE vector_type fetch_run(const band *self, int run, int side, i64 level, i64 depth) {
    int2 at = locate_run(self, run, side);
    int steps = (int)min(depth - level, (i64)TILE_DEPTH);
    int length = (self->along_depth ? steps : self->live) - at.x;
    if (length <= 0 || at.y >= (self->along_depth ? self->live : steps)) return 0;
    __global const element *source =
        self->first + (self->along_depth ? level : level * self->pitch) + at.y * self->pitch + at.x;
    return load_live(source, 0, length, 1);
}

INLINE void stage_run(const band *self, int run, int side, __local element *stage,
                      vector_type fetched) {
    if (run >= RUNS(side)) return;
    int2 at = locate_run(self, run, side);
    pack values = {fetched};
    if (self->along_depth) {
        EACH_LANE { stage[(at.x + lane) * PITCH(side) + at.y] = values.lanes[lane]; }
    } else {
        *(__local vector_type *)(stage + at.y * PITCH(side) + at.x) = fetched;
    }
}

#define EACH_RUN(side) UNROLLED for (int i = 0, run = item; i < ITEM_RUNS(side); i++, run += ITEMS)
#define FETCH(level)                                                                          \
    EACH_RUN(TILE_ROWS) { next_left[i] = fetch_run(&rows, run, TILE_ROWS, level, at.depth); } \
    EACH_RUN(TILE_COLUMNS) {                                                                  \
        next_right[i] = fetch_run(&columns, run, TILE_COLUMNS, level, at.depth);              \
    }
#define EACH_SUM \
    UNROLLED for (int i = 0; i < ITEM_ROWS; i++) UNROLLED for (int j = 0; j < ITEM_VECTORS; j++)
/* An item's rows come in fours, which a GPU reads from local memory at once. */
#define ROW(i) (((i) / 4 * GROUP_ROWS + item / GROUP_COLUMNS) * 4 + (i) % 4)
#define COLUMN(j) (((j)*GROUP_COLUMNS + item % GROUP_COLUMNS) * WIDTH)

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void tiled(PRODUCT_PARAMETERS) {
    __local vector_type left_vectors[TILE_DEPTH * PITCH(TILE_ROWS) / WIDTH];
    __local vector_type right_vectors[TILE_DEPTH * PITCH(TILE_COLUMNS) / WIDTH];
    __local element *left_stage = (__local element *)left_vectors,
                    *right_stage = (__local element *)right_vectors;
    const uint item = get_local_id(0);
    i64 row, column;
    FIND_LAYER(at, find_tile(&grid, TILE_ROWS, TILE_COLUMNS, &row, &column));
    band rows, columns;
    find_band(&rows, at.left, row, grid.rows, grid.left_row_step, grid.left_depth_step, TILE_ROWS);
    find_band(&columns, at.right, column, grid.columns, grid.right_column_step,
              grid.right_depth_step, TILE_COLUMNS);

    vector_type sums[ITEM_ROWS][ITEM_VECTORS];
    vector_type next_left[ITEM_RUNS(TILE_ROWS)], next_right[ITEM_RUNS(TILE_COLUMNS)];
    EACH_SUM sums[i][j] = 0;
    FETCH(0);
    for (i64 next = TILE_DEPTH; next < at.depth + TILE_DEPTH; next += TILE_DEPTH) {
        EACH_RUN(TILE_ROWS) stage_run(&rows, run, TILE_ROWS, left_stage, next_left[i]);
        EACH_RUN(TILE_COLUMNS) {
            stage_run(&columns, run, TILE_COLUMNS, right_stage,
                      CONJUGATE(vector_type, next_right[i], grid.conjugates_right));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FETCH(next);
        UNROLLED for (int step = 0; step < TILE_DEPTH; step++) {
            EACH_SUM {
                element scale = left_stage[step * PITCH(TILE_ROWS) + ROW(i)];
                vector_type line = right_vectors[(step * PITCH(TILE_COLUMNS) + COLUMN(j)) / WIDTH];
                ADD_PRODUCT(vector_type, sums[i][j], scale, line);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    EACH_SUM if (row + ROW(i) < grid.rows) {
        store_sums(&at, &grid, row + ROW(i), column + COLUMN(j), sums[i][j]);
    }
}
