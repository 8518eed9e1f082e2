/* What the matmul kernels share. The host defines T, the float type, and WIDTH, the lanes of a
 * vector. */
#include "cl/linalg/grid.h"

/* Unlike fma, a contraction is not emulated where it is missing, and unlike mad it stays accurate.
 */
#pragma OPENCL FP_CONTRACT ON

#define NATIVE_f32 float
#define NATIVE_f64 double
typedef JOIN(TRAIT(NATIVE), WIDTH) vector_type;
#define load_vector(source) JOIN(vload, WIDTH)(0, source)
#define store_vector(target, values) JOIN(vstore, WIDTH)(values, 0, target)

typedef union {
    vector_type whole;
    T lanes[WIDTH];
} pack;

#define UNROLLED _Pragma("unroll")
/* Unrolling keeps a GPU's lanes in registers. Only CPUs have wider vectors, and there it would
 * multiply the time of a build. */
#if WIDTH <= 4
#define EACH_LANE UNROLLED for (int lane = 0; lane < WIDTH; lane++)
#else
#define EACH_LANE _Pragma("nounroll") for (int lane = 0; lane < WIDTH; lane++)
#endif

/* The vector at `start` of a line of `length` elements; lanes beyond the line are zero. */
INLINE vector_type load_live(__global const T *line, i64 start, i64 length, i64 step) {
    if (step == 1 && start + WIDTH <= length) return load_vector(line + start);
    pack values = {0};
    EACH_LANE if (start + lane < length) values.lanes[lane] = line[(start + lane) * step];
    return values.whole;
}

INLINE void store_live(__global T *line, i64 start, i64 length, vector_type whole) {
    pack values = {whole};
    if (start + WIDTH <= length)
        store_vector(line + start, whole);
    else
        EACH_LANE if (start + lane < length) line[start + lane] = values.lanes[lane];
}

/* Where a layer's operands start, and its depth. */
typedef struct {
    i64 left, right, result, depth;
} layer;

/* Structs are filled and not returned, which Oclgrind cannot run. */
INLINE void find_layer(layer *self, const product_grid *grid, i64 index) {
    i64 cut = grid->cuts > 1 ? index / grid->count : 0, level = cut * grid->cut_depth;
    self->left = grid->left_offset + level * grid->left_depth_step;
    self->right = grid->right_offset + level * grid->right_depth_step;
    self->result = grid->result_offset + index * grid->rows * grid->columns;
    self->depth = min(grid->cut_depth, grid->depth - level);
    batch_locate(&grid->batch, index - cut * grid->count, &self->left, &self->right);
}

/* This group's layer, and the corner of its tile. */
INLINE void find_tile(layer *self, const product_grid *grid, int rows, int columns, i64 *row,
                      i64 *column) {
    i64 across = (grid->columns + columns - 1) / columns, down = (grid->rows + rows - 1) / rows;
    i64 group = get_group_id(0);
    *row = group / across % down * rows;
    *column = group % across * columns;
    find_layer(self, grid, group / across / down);
}

__kernel void add_cuts(__global const T *partial, __global T *result, i64 offset, i64 count,
                       i64 cuts) {
    i64 index = get_global_id(0);
    if (index >= count) return;
    T sum = 0;
    for (i64 cut = 0; cut < cuts; cut++) sum += partial[cut * count + index];
    result[offset + index] = sum;
}
