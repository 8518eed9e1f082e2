/* What the matmul kernels share. The host defines T, the type of an element's parts; PARTS, which
 * is 2 for complex numbers; and LANES, the parts in a vector.
 *
 * Conjugating the left factor is the same as conjugating the right one and the sums, so kernels
 * conjugate only those. */
#include "cl/linalg/grid.h"

/* Unlike fma, a contraction is not emulated where it is missing, and unlike mad it stays accurate.
 */
#pragma OPENCL FP_CONTRACT ON

#define NATIVE_f32 float
#define NATIVE_f64 double
#define NATIVE_u32 uint
#define NATIVE_u64 ulong
#define WIDTH (LANES / PARTS)
typedef JOIN(TRAIT(NATIVE), LANES) vector_type;
#define load_vector(source) JOIN(vload, LANES)(0, (__global const T *)(source))
#define store_vector(target, values) JOIN(vstore, LANES)(values, 0, (__global T *)(target))

/* ADD_PRODUCT multiplies an element by a `type`: an element or a vector. */
#if PARTS == 2
typedef JOIN(TRAIT(NATIVE), 2) element;
#define DEFINE_TURNS(type)                              \
    INLINE type conjugate_##type(type z, bool wanted) { \
        z.odd = wanted ? -z.odd : z.odd;                \
        return z;                                       \
    }                                                   \
    INLINE type times_i_##type(type z) {                \
        type turned = z;                                \
        turned.even = -z.odd;                           \
        turned.odd = z.even;                            \
        return turned;                                  \
    }
DEFINE_TURNS(element)
DEFINE_TURNS(vector_type)
#define CONJUGATE(type, z, wanted) conjugate_##type(z, wanted)
#define ADD_PRODUCT(type, sum, a, b) sum = (a).y * times_i_##type(b) + ((a).x * (b) + (sum))
#else
typedef T element;
#define CONJUGATE(type, z, wanted) (z)
#define ADD_PRODUCT(type, sum, a, b) sum += (a) * (b)
#endif

typedef union {
    vector_type whole;
    element lanes[WIDTH];
} pack;

#define UNROLLED _Pragma("unroll")
/* Unrolling keeps a GPU's lanes in registers. Only CPUs have wider vectors, and there it would
 * multiply the time of a build. */
#if WIDTH <= 4
#define EACH_LANE UNROLLED for (int lane = 0; lane < WIDTH; lane++)
#else
#define EACH_LANE _Pragma("nounroll") for (int lane = 0; lane < WIDTH; lane++)
#endif

/* How many lanes of the vector at `start` lie within a line. Mesa 22 miscompiles the plain test of
 * 64 bits against a widened int. */
INLINE int live_lanes(i64 start, i64 length) {
    return (int)clamp(length - start, (i64)0, (i64)WIDTH);
}

/* Lanes beyond the line are zero. */
INLINE vector_type load_live(__global const element *line, i64 start, i64 length, i64 step) {
    const int live = live_lanes(start, length);
    if (step == 1 && live == WIDTH) return load_vector(line + start);
    pack values = {0};
    EACH_LANE if (lane < live) values.lanes[lane] = line[(start + lane) * step];
    return values.whole;
}

INLINE void store_live(__global element *line, i64 start, i64 length, vector_type whole) {
    const int live = live_lanes(start, length);
    pack values = {whole};
    if (live == WIDTH)
        store_vector(line + start, whole);
    else
        EACH_LANE if (lane < live) line[start + lane] = values.lanes[lane];
}

/* Every kernel's parameters. Each has its own use for `option`. */
#define PRODUCT_PARAMETERS                                                          \
    product_grid grid, __global const element *left, __global const element *right, \
        __global const element *addend, __global element *result, T alpha, T beta, int option

/* One cut of one product. */
typedef struct {
    __global const element *left, *right, *addend;
    __global element *result;
    i64 depth, addend_row_step;
    T alpha, beta;
} layer;

/* Structs are filled and not returned, which Oclgrind cannot run. */
INLINE void move_to_layer(layer *self, const product_grid *grid, i64 index) {
    i64 cut = grid->cuts > 1 ? index / grid->count : 0, level = cut * grid->cut_depth;
    i64 left = grid->left_offset + level * grid->left_depth_step;
    i64 right = grid->right_offset + level * grid->right_depth_step;
    batch_locate(&grid->batch, index - cut * grid->count, &left, &right);
    self->left += left;
    self->right += right;
    self->addend += grid->addend_offset + (index - cut * grid->count) * grid->addend_step;
    self->result += grid->result_offset + index * grid->result_step;
    self->depth = min(grid->cut_depth, grid->depth - level);
    if (cut > 0) self->beta = 0;
}

/* Declares a layer from a kernel's parameters. */
#define FIND_LAYER(name, index)                                                       \
    layer name = {left, right, addend, result, 0, grid.addend_row_step, alpha, beta}; \
    move_to_layer(&name, &grid, index)

/* The corner of this group's tile, and the number of its layer. */
INLINE i64 find_tile(const product_grid *grid, int rows, int columns, i64 *row, i64 *column) {
    i64 across = (grid->columns + columns - 1) / columns, down = (grid->rows + rows - 1) / rows;
    i64 group = get_group_id(0);
    *row = group / across % down * rows;
    *column = group % across * columns;
    return group / across / down;
}

INLINE void store_sums(const layer *at, const product_grid *grid, i64 row, i64 column,
                       vector_type sums) {
    sums = at->alpha * CONJUGATE(vector_type, sums, grid->conjugates_sums);
    if (at->beta != 0)
        sums +=
            at->beta * load_live(at->addend + row * at->addend_row_step, column, grid->columns, 1);
    store_live(at->result + row * grid->result_row_step, column, grid->columns, sums);
}

__kernel void add_cuts(__global const element *partial, __global element *result, i64 offset,
                       i64 count, i64 cuts) {
    i64 index = get_global_id(0);
    if (index >= count) return;
    element sum = 0;
    for (i64 cut = 0; cut < cuts; cut++) sum += partial[cut * count + index];
    result[offset + index] = sum;
}
