/* What the image kernels share. T is the pixels' type and WORKING their dtype_working_float. LANES
 * is 1 on a GPU, where adjacent items then touch adjacent memory, and a vector's length on a CPU.
 */
#include "cl/common/border.h"
#include "cl/common/convert.h"
#include "cl/common/rounder.h"
#include "cl/image/grid.h"

/* The input's type, if it is not the output's. */
#ifndef SOURCE
#define SOURCE T
#endif

#define ITEM_COLUMNS (ITEM_VECTORS * LANES)

#define UNROLLED _Pragma("unroll")
#define EACH_LANE UNROLLED for (int lane = 0; lane < LANES; lane++)
#define EACH_ROW UNROLLED for (int r = 0; r < ITEM_ROWS; r++)

#if LANES == 1
typedef WORKING lanes;
typedef T pixel_lanes;
#define LOAD_LANES(source) (*(source))
#define STORE_LANES(values, target) (*(target) = (values))
#else
typedef WORKING lanes __attribute__((ext_vector_type(LANES)));
typedef T pixel_lanes __attribute__((ext_vector_type(LANES)));
#define LOAD_LANES(source) JOIN(vload, LANES)(0, source)
#define STORE_LANES(values, target) JOIN(vstore, LANES)(values, 0, target)
#endif

/* One instruction where the device has it, which fma() would emulate where it does not. */
INLINE lanes multiply_add(lanes a, lanes b, lanes c) {
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

typedef struct place {
    u32 image;
    int top, left;    /* of the tile */
    int down, across; /* the item's place among the group's */
    int y, x;         /* of the item's first output */
} place;

static inline place find_place(const image_grid *grid) {
    u32 group = (u32)get_group_id(0), band = group / grid->tiles_across;
    place at;
    at.image = band / grid->tiles_down;
    at.top = (int)(band - at.image * grid->tiles_down) * grid->items_down * ITEM_ROWS;
    at.left = (int)(group - band * grid->tiles_across) * grid->items_across * ITEM_COLUMNS;
    at.down = (int)get_local_id(0) / grid->items_across;
    at.across = (int)get_local_id(0) - at.down * grid->items_across;
    at.y = at.top + at.down * ITEM_ROWS;
    at.x = at.left + at.across * ITEM_COLUMNS;
    return at;
}

INLINE __global const SOURCE *input_row(__global const SOURCE *input, const image_grid *grid,
                                        u32 image, int y) {
    return input + (grid->input_offset + image * grid->batch_stride + y * grid->row_stride);
}

/* Any element of a row, under the border rule. */
static WORKING read_bordered(__global const SOURCE *row, i64 element, int width, int channels,
                             int border) {
    int x = channels == 1 ? (int)element : pixel_of(element, channels);
    int source = border_index(x, width, border);
    return source == READS_ZERO ? 0 : (WORKING)row[element + (i64)(source - x) * channels];
}

INLINE lanes convert_lanes(__global const SOURCE *pixels, int step) {
    WORKING values[LANES];
    EACH_LANE values[lane] = (WORKING)pixels[lane * step];
    return LOAD_LANES(values);
}

/* Elements `first`, `first + step` and so on, of row y, which may be READS_ZERO. */
INLINE lanes read_lanes(__global const SOURCE *input, const image_grid *grid, u32 image, int y,
                        i64 first, int step) {
    if (y == READS_ZERO) return 0;
    __global const SOURCE *row = input_row(input, grid, image, y);
    if (first >= 0 && first + (LANES - 1) * step < grid->width * grid->channels)
        return convert_lanes(row + first, step);
    WORKING outside[LANES];
    _Pragma("nounroll") for (int lane = 0; lane < LANES; lane++) outside[lane] =
        read_bordered(row, first + lane * step, grid->width, grid->channels, grid->border);
    return LOAD_LANES(outside);
}

/* The item's first column, in its row r of the output. A column has `step` elements. */
INLINE __global T *output_of(__global T *output, const image_grid *grid, place at, int r,
                             int step) {
    i64 row = (i64)at.image * grid->output_rows + at.y + r;
    return output + (grid->output_offset + (row * grid->output_columns + at.x) * step);
}

/* Stores the lanes that lie within the output. */
INLINE void write_pixels(__global T *output, const image_grid *grid, place at, int r, int step,
                         pixel_lanes pixels) {
    int live = min(grid->output_columns - at.x, LANES);
    if (at.y + r >= grid->output_rows || live <= 0) return;
    __global T *target = output_of(output, grid, at, r, step);
    if (live == LANES && step == 1) {
        STORE_LANES(pixels, target);
        return;
    }
    T apart[LANES];
    STORE_LANES(pixels, apart);
    _Pragma("nounroll") for (int lane = 0; lane < live; lane++) target[lane * step] = apart[lane];
}

INLINE pixel_lanes round_lanes(lanes results) {
    WORKING values[LANES];
    T pixels[LANES];
#if T_IS_INTEGER && TRAIT(BITS) < 64 && LANES > 1
    /* CPU drivers call a function for each lane of rint(). */
    results = results == results ? results : 0;
    results = results > (WORKING)TRAIT(LOWEST) ? results : (WORKING)TRAIT(LOWEST);
    results = results < (WORKING)TRAIT(HIGHEST) ? results : (WORKING)TRAIT(HIGHEST);
    STORE_LANES(results + JOIN(ROUNDER_, WORKING) - JOIN(ROUNDER_, WORKING), values);
    EACH_LANE pixels[lane] = (T)values[lane];
#else
    STORE_LANES(results, values);
    EACH_LANE pixels[lane] = JOIN(JOIN(nearest_, WORKING), TYPED())(values[lane]);
#endif
    return LOAD_LANES(pixels);
}

INLINE void write_lanes(__global T *output, const image_grid *grid, place at, int r, int step,
                        lanes results) {
    write_pixels(output, grid, at, r, step, round_lanes(results));
}

/* The group fills `rows` by `columns` of a local plane, starting from row y and element `first`. */
INLINE void fill_plane(__local WORKING *plane, int pitch, int rows, int columns,
                       __global const SOURCE *input, const image_grid *grid, place at, int y,
                       i64 first, int step) {
    for (int i = at.down; i < rows; i += grid->items_down) {
        int source = border_index(y + i, grid->height, grid->border);
        for (int j = at.across * LANES; j < columns; j += grid->items_across * LANES)
            STORE_LANES(read_lanes(input, grid, at.image, source, first + j * step, step),
                        plane + i * pitch + j);
    }
}
