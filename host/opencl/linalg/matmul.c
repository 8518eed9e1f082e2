/* Matrix multiplication on OpenCL: the choice of method, and the launchers of Kiln's kernels.
 *
 *   small    matrices up to 16 x 16
 *   dots     matrix-vector products, and others with a thin result
 *   panels   all else on a CPU-class device, where it is several times as fast as a tuned CLBlast
 *   clblast  large products on a GPU, which repay its seconds of building in every process
 *   tiled    the rest */
#include "host/opencl/linalg/matmul.h"

#include "cl/linalg/grid.h"
#include "host/opencl/launch.h"
#include "host/opencl/linalg/clblast.h"
#include "host/opencl/linalg/norm.h"

enum {
    /* Items that hide the latency of memory on one compute unit of a GPU. */
    ITEMS_PER_UNIT = 512,
    GROUP_SIZE = 256,
    /* A cut of the depth costs a write and a read of the result, and this makes that small. */
    LEAST_CUT_DEPTH = 256,
    MOST_CUTS = 256,
    /* A team's members each take at least this many vectors. */
    LEAST_SHARE = 2,
    /* Up to these sides, three quarters or more of the smallest tile would be padding. */
    TINY_SIDE = 16,
    THIN_SIDE = 4,
    /* Beyond this depth, even a padded tile reads memory better than tiny dot products do. */
    TINY_DEPTH = 64,
    /* The blocks of cl/linalg/panels.cl, measured on PoCL with Zen 5. */
    STRIP_ROWS = 6,
    COMPLEX_STRIP_ROWS = 4,
    PANEL_ROWS = 512,
    PANEL_DEPTH = 512,
    /* On a CPU, an item of cl/linalg/small.cl needs this many sums to hide their latency. */
    SMALL_CPU_ROWS = 4
};

/* cl/linalg/tiled.cl explains these. */
typedef struct tile_shape {
    int group_rows, group_columns, item_rows, item_vectors, width, depth;
} tile_shape;

/* The tunables choose the largest. Two of them also serve smaller products. */
static const tile_shape gpu_tiles[] = {{16, 16, 8, 2, 4, 8},  /* 128 x 128 */
                                       {16, 16, 8, 1, 4, 8},  /* 128 x 64 */
                                       {8, 8, 8, 2, 4, 8},    /* 64 x 64, in small groups */
                                       {16, 16, 4, 1, 4, 16}, /* 64 x 64 */
                                       {8, 16, 8, 1, 4, 8},   /* 64 x 64 */
                                       {16, 16, 4, 1, 4, 8},  /* 64 x 64, shallow */
                                       {8, 8, 4, 1, 4, 16}};  /* 32 x 32 */

enum { MIDDLE_TILE = 3, SMALLEST_TILE = COUNT_OF(gpu_tiles) - 1 };

static int64_t tile_rows(const tile_shape *tile) { return tile->group_rows * tile->item_rows; }
static int64_t tile_columns(const tile_shape *tile) {
    return tile->group_columns * tile->item_vectors * tile->width;
}
static int64_t tile_items(const tile_shape *tile) { return tile->group_rows * tile->group_columns; }
static int64_t tile_count(const tile_shape *tile, const product *whole) {
    return whole->count * divide_up(whole->rows, tile_rows(tile)) *
           divide_up(whole->columns, tile_columns(tile));
}

/* In elements: a CPU's own vectors, and 4 parts on a GPU, whose widest load is 4 floats. */
static int vector_width(const opencl_device *self, kiln_dtype dtype) {
    cl_uint floats = 0;
    if (opencl_is_cpu(self))
        clGetDeviceInfo(self->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof floats, &floats,
                        NULL);
    int64_t lanes = clamp64(floats * 4 / dtype_size(dtype_component(dtype)), 4, 16);
    return (int)power_of_two_below(lanes) / dtype_parts(dtype);
}

static bool tile_fits(const opencl_device *self, const tile_shape *tile, kiln_dtype dtype) {
    int64_t staged = tile->depth * (tile_rows(tile) + tile_columns(tile) + 2 * tile->width);
    return tile_items(tile) <= (int64_t)self->group_limit &&
           staged * dtype_size(dtype) <= (int64_t)self->local_memory_bytes;
}

/* The largest tile that the result fills and that gives every compute unit a group. */
static tile_shape gpu_tile(const opencl_device *self, const product *whole) {
    const int tuned =
        self->tuned[dtype_size(whole->dtype) > 4 ? TUNED_wide_matmul_tile : TUNED_matmul_tile];
    const tile_shape *tile = &gpu_tiles[clamp64(tuned, 0, SMALLEST_TILE)];
    if (whole->dtype == KILN_C128) tile = &gpu_tiles[MIDDLE_TILE]; /* others have too many sums */
    while (tile != &gpu_tiles[SMALLEST_TILE] &&
           (2 * min64(whole->rows, whole->columns) <= tile_rows(tile) ||
            tile_count(tile, whole) < self->base.compute_units))
        tile = &gpu_tiles[tile_rows(tile) > tile_rows(&gpu_tiles[MIDDLE_TILE]) ? MIDDLE_TILE
                                                                               : SMALLEST_TILE];
    return *tile;
}

static tile_shape choose_tile(const opencl_device *self, const product *whole) {
    tile_shape tile = gpu_tile(self, whole);
    if (whole->dtype == KILN_C128) tile.depth /= 2; /* to stay within 32 KiB */
    while (!tile_fits(self, &tile, whole->dtype) && tile_items(&tile) > 1)
        *(tile.group_rows > tile.group_columns ? &tile.group_rows : &tile.group_columns) /= 2;
    return tile;
}

/* Cuts the depth if `items` items would leave the device partly idle. */
static product_grid grid_for(const opencl_device *self, const product *whole, int64_t items,
                             int64_t least_depth) {
    int64_t cuts =
        min64(self->base.compute_units * ITEMS_PER_UNIT / items, whole->depth / least_depth);
    int64_t cut_depth = round_up(
        divide_up(whole->depth, clamp64(cuts, 1, whole->may_cut_depth ? MOST_CUTS : 1)), 16);
    return (product_grid){.rows = whole->rows,
                          .columns = whole->columns,
                          .depth = whole->depth,
                          .count = whole->count,
                          .cuts = divide_up(whole->depth, cut_depth),
                          .cut_depth = cut_depth,
                          .left_offset = whole->left.offset,
                          .left_row_step = whole->left.row_step,
                          .left_depth_step = whole->left.column_step,
                          .right_offset = whole->right.offset,
                          .right_depth_step = whole->right.row_step,
                          .right_column_step = whole->right.column_step,
                          .result_offset = whole->result.offset,
                          .result_row_step = whole->result.row_step,
                          .result_step = whole->result_step,
                          .addend_offset = whole->addend.offset,
                          .addend_row_step = whole->addend.row_step,
                          .addend_step = whole->addend_step,
                          .conjugates_right = whole->left.conjugated != whole->right.conjugated,
                          .conjugates_sums = whole->left.conjugated,
                          .batch = whole->batch};
}

/* Signed integers wrap to the same bits as unsigned ones. */
static kiln_dtype part_type(kiln_dtype dtype) {
    return dtype == KILN_I32 ? KILN_U32 : dtype == KILN_I64 ? KILN_U64 : dtype_component(dtype);
}

static element as_part(double number, kiln_dtype dtype) {
    bool whole = dtype_is(dtype, TYPES_INTEGER);
    return constant_convert(&(constant){whole, whole ? (int64_t)number : 0, number},
                            part_type(dtype));
}

/* Launches `request`, with `option` as its kernel's last argument, and then adds up the cuts. */
static kiln_status launch_layers(opencl_device *self, const task *work_item, const product *whole,
                                 product_grid grid, launch request, int option) {
    int64_t count = product_result_count(whole);
    void *target = whole->result.memory;
    if (grid.cuts > 1) {
        grid.result_offset = 0;
        TRY(task_scratch(work_item, grid.cuts * count * dtype_size(whole->dtype), &target));
    }
    element alpha = as_part(whole->alpha, whole->dtype), beta = as_part(whole->beta, whole->dtype);
    size_t part_bytes = dtype_size(part_type(whole->dtype));
    TRY(opencl_launch(self, &request,
                      ARGUMENTS(ARGUMENT(grid), ARGUMENT(whole->left.memory),
                                ARGUMENT(whole->right.memory), ARGUMENT(whole->addend.memory),
                                ARGUMENT(target), {&alpha, part_bytes}, {&beta, part_bytes},
                                ARGUMENT(option))));
    if (grid.cuts == 1) return KILN_OK;
    request.kernel = "add_cuts";
    request.groups[0] = divide_up(count, (int64_t)request.group_size[0]);
    return opencl_launch(self, &request,
                         ARGUMENTS(ARGUMENT(target), ARGUMENT(whole->result.memory),
                                   ARGUMENT(whole->result.offset), ARGUMENT(count),
                                   ARGUMENT(grid.cuts)));
}

static void define_vector(definitions *text, kiln_dtype dtype, int width) {
    definitions_init(text);
    define_type(text, "T", part_type(dtype));
    define_integer(text, "PARTS", dtype_parts(dtype));
    define_integer(text, "LANES", width * dtype_parts(dtype));
}

/* These need the task only if the product may cut its depth. */
static kiln_status launch_tiled(opencl_device *self, const task *work_item, product whole) {
    tile_shape tile = choose_tile(self, &whole);
    definitions text;
    define_vector(&text, whole.dtype, tile.width);
    define_integer(&text, "GROUP_ROWS", tile.group_rows);
    define_integer(&text, "GROUP_COLUMNS", tile.group_columns);
    define_integer(&text, "ITEM_ROWS", tile.item_rows);
    define_integer(&text, "ITEM_VECTORS", tile.item_vectors);
    define_integer(&text, "TILE_DEPTH", tile.depth);
    int64_t tiles = tile_count(&tile, &whole);
    product_grid grid = grid_for(self, &whole, tiles * tile_items(&tile), LEAST_CUT_DEPTH);
    launch request = {
        "cl/linalg/tiled.cl", "tiled", &text, {tiles * grid.cuts}, {tile_items(&tile)}};
    return launch_layers(self, work_item, &whole, grid, request, 0);
}

static kiln_status launch_panels(opencl_device *self, const task *work_item, product whole) {
    int width = vector_width(self, whole.dtype);
    int64_t vector_bytes = width * dtype_size(whole.dtype);
    /* Processors with vectors of 64 bytes have 32 registers, and others may have 16. */
    int64_t vectors =
        min64(vector_bytes == 64 ? 4 : 2, power_of_two_above(divide_up(whole.columns, width)));
    int64_t panels = whole.count * divide_up(whole.columns, vectors * width);
    int64_t down =
        max64(divide_up(whole.rows, PANEL_ROWS), divide_up(self->base.compute_units, panels));
    int64_t strip = dtype_parts(whole.dtype) == 2 ? COMPLEX_STRIP_ROWS : STRIP_ROWS;
    int64_t rows = round_up(divide_up(whole.rows, down), strip);
    definitions text;
    define_vector(&text, whole.dtype, width);
    define_integer(&text, "VECTORS", vectors);
    define_integer(&text, "STRIP_ROWS", strip);
    /* A driver may keep some local memory for itself. */
    define_integer(
        &text, "PANEL_DEPTH",
        clamp64((int64_t)self->local_memory_bytes / 2 / (vectors * vector_bytes), 1, PANEL_DEPTH));
    int64_t tiles = panels * divide_up(whole.rows, rows);
    /* One item keeps a core as busy as a whole group does a unit of a GPU. */
    product_grid grid = grid_for(self, &whole, tiles * GROUP_SIZE, LEAST_CUT_DEPTH);
    launch request = {"cl/linalg/panels.cl", "panels", &text, {tiles * grid.cuts}, {1}};
    return launch_layers(self, work_item, &whole, grid, request, (int)rows);
}

/* Whether the larger factor is contiguous along the depth. */
static bool runs_along_depth(const product *whole) {
    return (whole->rows >= whole->columns ? whole->left.column_step : whole->right.row_step) == 1;
}

static kiln_status launch_dots(opencl_device *self, const task *work_item, product whole) {
    int width = vector_width(self, whole.dtype);
    int64_t group_size = min64(GROUP_SIZE, (int64_t)self->group_limit), team = 1;
    if (!opencl_is_cpu(self) && runs_along_depth(&whole) && whole.depth > TINY_SIDE)
        team = power_of_two_below(clamp64(whole.depth / (width * LEAST_SHARE), 1, group_size));
    definitions text;
    define_vector(&text, whole.dtype, width);
    define_integer(&text, "GROUP_SIZE", group_size);
    define_integer(&text, "HAS_TEAMS", !opencl_is_cpu(self));
    int64_t items = product_result_count(&whole) * team;
    product_grid grid =
        grid_for(self, &whole, items, max64(LEAST_CUT_DEPTH, team * width * LEAST_SHARE));
    launch request = {"cl/linalg/dots.cl",
                      "dots",
                      &text,
                      {divide_up(items * grid.cuts, group_size)},
                      {group_size}};
    return launch_layers(self, work_item, &whole, grid, request, __builtin_ctzll(team));
}

static kiln_status launch_small(opencl_device *self, const task *work_item, product whole) {
    int width = 4 / dtype_parts(whole.dtype), rows = opencl_is_cpu(self) ? SMALL_CPU_ROWS : 1;
    int64_t group_size = opencl_is_cpu(self) ? 1 : min64(GROUP_SIZE, (int64_t)self->group_limit);
    int64_t matrices =
        max64(GROUP_SIZE / (divide_up(whole.rows, rows) * divide_up(whole.columns, width)), 1);
    definitions text;
    define_vector(&text, whole.dtype, width);
    define_integer(&text, "GROUP_SIZE", group_size);
    define_integer(&text, "ITEM_ROWS", rows);
    launch request = {
        "cl/linalg/small.cl", "small", &text, {divide_up(whole.count, matrices)}, {group_size}};
    return launch_layers(self, work_item, &whole, grid_for(self, &whole, 1, whole.depth), request,
                         (int)matrices);
}

static bool is_small(const product *whole) {
    return max64(whole->rows, whole->columns) <= TINY_SIDE && whole->depth <= TINY_DEPTH;
}

static bool suits_dots(const opencl_device *self, const product *whole) {
    bool vectorises =
        whole->left.column_step == 1 && whole->right.row_step == 1 && whole->depth >= TINY_SIDE;
    return min64(whole->rows, whole->columns) <= THIN_SIDE && (vectorises || !opencl_is_cpu(self));
}

kiln_status opencl_multiply(opencl_device *self, product whole) {
    return (is_small(&whole)           ? launch_small
            : suits_dots(self, &whole) ? launch_dots
            : opencl_is_cpu(self)      ? launch_panels
                                       : launch_tiled)(self, NULL, whole);
}

#define DEFINE_RUN(name)                                                              \
    static kiln_status run_##name(device *base, const task *work_item) {              \
        return launch_##name(as_opencl(base), work_item, product_of_task(work_item)); \
    }
DEFINE_RUN(small)
DEFINE_RUN(dots)
DEFINE_RUN(panels)
DEFINE_RUN(tiled)

static kiln_status run_cross(device *base, const task *work_item) {
    opencl_device *self = as_opencl(base);
    const cross_grid grid = cross_grid_of_task(work_item);
    const int64_t group_size = min64(GROUP_SIZE, (int64_t)self->group_limit);
    definitions text;
    define_vector(&text, work_item->outputs[0].dtype, 1);
    launch request = {"cl/linalg/cross.cl",
                      "cross_products",
                      &text,
                      {divide_up(grid.outer * grid.inner, group_size)},
                      {group_size}};
    return opencl_launch(self, &request,
                         ARGUMENTS(ARGUMENT(grid), ARGUMENT(work_item->inputs[0].memory),
                                   ARGUMENT(work_item->inputs[1].memory),
                                   ARGUMENT(work_item->outputs[0].memory)));
}

static fitness offer_small(const device *base, const task *work_item) {
    (void)base;
    product whole = product_of_task(work_item);
    return is_small(&whole) ? PREFERRED : DECLINES;
}

static fitness offer_dots(const device *base, const task *work_item) {
    product whole = product_of_task(work_item);
    return suits_dots(as_opencl(base), &whole) ? PREFERRED : ABLE;
}

static fitness offer_panels(const device *base, const task *work_item) {
    (void)work_item;
    return opencl_is_cpu(as_opencl(base)) ? PREFERRED : ABLE;
}

static fitness offer_clblast(const device *base, const task *work_item) {
    product whole = product_of_task(work_item);
    if (!clblast_can_multiply(as_opencl(base), &whole)) return DECLINES;
    bool large = min64(min64(whole.rows, whole.columns), whole.depth) >=
                 as_opencl(base)->tuned[TUNED_clblast_side];
    return large ? PREFERRED : ABLE;
}

const implementation opencl_matmul_implementations[] = {
    {&matmul_task, "small", offer_small, run_small},
    {&matmul_task, "dots", offer_dots, run_dots},
    {&matmul_task, "panels", offer_panels, run_panels},
    {&matmul_task, "clblast", offer_clblast, clblast_matmul},
    {&matmul_task, "tiled", NULL, run_tiled},
    {&cross_task, "items", NULL, run_cross},
    {&norm_task, "teams", NULL, opencl_norm},
    {0},
};
