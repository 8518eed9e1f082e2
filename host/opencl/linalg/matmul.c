/* Matrix multiplication on OpenCL: the choice of method, and the launchers of Kiln's kernels.
 *
 *   dots     tiny matrices and matrix-vector products
 *   panels   all else on a CPU-class device, where it is several times as fast as a tuned CLBlast
 *   clblast  large products on a GPU, which repay its seconds of building in every process
 *   tiled    the rest */
#include "cl/linalg/grid.h"
#include "host/opencl/launch.h"
#include "host/opencl/linalg/clblast.h"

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
    /* The side of a square product from which CLBlast uses its fast kernel on most devices. */
    CLBLAST_SIDE = 1024,
    /* The blocks of cl/linalg/panels.cl, measured on PoCL with Zen 5. */
    STRIP_ROWS = 6,
    PANEL_ROWS = 512,
    PANEL_DEPTH = 512,
    NO_OPTION = -1
};

/* cl/linalg/tiled.cl explains these. */
typedef struct tile_shape {
    int group_rows, group_columns, item_rows, item_vectors, width, depth;
} tile_shape;

/* Tiles of 128, 64 and 32, as is usual on GPUs; they have not been timed on one. */
static const tile_shape gpu_tiles[] = {
    {16, 16, 8, 2, 4, 8}, {16, 16, 4, 1, 4, 16}, {8, 8, 4, 1, 4, 16}};

static int64_t tile_rows(const tile_shape *tile) { return tile->group_rows * tile->item_rows; }
static int64_t tile_columns(const tile_shape *tile) {
    return tile->group_columns * tile->item_vectors * tile->width;
}
static int64_t tile_items(const tile_shape *tile) { return tile->group_rows * tile->group_columns; }
static int64_t tile_count(const tile_shape *tile, const product *whole) {
    return whole->count * divide_up(whole->rows, tile_rows(tile)) *
           divide_up(whole->columns, tile_columns(tile));
}

/* A CPU's own vectors, and 4 lanes on a GPU, whose widest load is 4 floats. */
static int vector_width(const opencl_device *self, kiln_dtype dtype) {
    cl_uint floats = 0;
    if (opencl_is_cpu(self))
        clGetDeviceInfo(self->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof floats, &floats,
                        NULL);
    return (int)power_of_two_below(clamp64(floats * 4 / dtype_size(dtype), 4, 16));
}

static bool tile_fits(const opencl_device *self, const tile_shape *tile, kiln_dtype dtype) {
    int64_t staged = tile->depth * (tile_rows(tile) + tile_columns(tile) + 2 * tile->width);
    return tile_items(tile) <= (int64_t)self->group_limit &&
           staged * dtype_size(dtype) <= (int64_t)self->local_memory_bytes;
}

/* The largest tile that the result fills and that gives every compute unit a group. In f64 the
 * largest would need too many registers. */
static tile_shape gpu_tile(const opencl_device *self, const product *whole) {
    const tile_shape *tile = &gpu_tiles[whole->dtype == KILN_F64];
    while (tile < &gpu_tiles[COUNT_OF(gpu_tiles) - 1] &&
           (2 * min64(whole->rows, whole->columns) <= tile_rows(tile) ||
            tile_count(tile, whole) < self->base.compute_units))
        tile++;
    return *tile;
}

static tile_shape choose_tile(const opencl_device *self, const product *whole) {
    tile_shape tile = gpu_tile(self, whole);
    while (!tile_fits(self, &tile, whole->dtype) && tile_items(&tile) > 1)
        *(tile.group_rows > tile.group_columns ? &tile.group_rows : &tile.group_columns) /= 2;
    return tile;
}

/* Cuts the depth if `items` items would leave the device partly idle. */
static product_grid grid_for(const opencl_device *self, const product *whole, int64_t items,
                             int64_t least_depth) {
    int64_t cuts =
        min64(self->base.compute_units * ITEMS_PER_UNIT / items, whole->depth / least_depth);
    int64_t cut_depth = round_up(divide_up(whole->depth, clamp64(cuts, 1, MOST_CUTS)), 16);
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
                          .batch = whole->batch};
}

/* Launches `request`, with `option` as its kernel's last argument, and then adds up the cuts. */
static kiln_status launch_layers(opencl_device *self, const task *work_item, const product *whole,
                                 product_grid grid, launch request, int option) {
    int64_t count = product_result_count(whole);
    void *target = whole->result;
    if (grid.cuts == 1)
        grid.result_offset = whole->result_offset;
    else
        TRY(task_scratch(work_item, grid.cuts * count * dtype_size(whole->dtype), &target));
    kernel_argument arguments[] = {ARGUMENT(grid), ARGUMENT(whole->left.memory),
                                   ARGUMENT(whole->right.memory), ARGUMENT(target),
                                   ARGUMENT(option)};
    TRY(opencl_launch(self, &request, COUNT_OF(arguments) - (option == NO_OPTION), arguments));
    if (grid.cuts == 1) return KILN_OK;
    request.kernel = "add_cuts";
    request.groups[0] = divide_up(count, (int64_t)request.group_size[0]);
    return opencl_launch(self, &request,
                         ARGUMENTS(ARGUMENT(target), ARGUMENT(whole->result),
                                   ARGUMENT(whole->result_offset), ARGUMENT(count),
                                   ARGUMENT(grid.cuts)));
}

static void define_vector(definitions *text, kiln_dtype dtype, int width) {
    definitions_init(text);
    define_type(text, "T", dtype);
    define_integer(text, "WIDTH", width);
}

static kiln_status run_tiled(device *base, const task *work_item) {
    opencl_device *self = as_opencl(base);
    product whole = product_of_task(work_item);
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
    return launch_layers(self, work_item, &whole, grid, request, NO_OPTION);
}

static kiln_status run_panels(device *base, const task *work_item) {
    opencl_device *self = as_opencl(base);
    product whole = product_of_task(work_item);
    int width = vector_width(self, whole.dtype);
    int64_t vector_bytes = width * dtype_size(whole.dtype);
    /* Processors with vectors of 64 bytes have 32 registers, and others may have 16. */
    int64_t vectors =
        min64(vector_bytes == 64 ? 4 : 2, power_of_two_above(divide_up(whole.columns, width)));
    int64_t panels = whole.count * divide_up(whole.columns, vectors * width);
    int64_t down = max64(divide_up(whole.rows, PANEL_ROWS), divide_up(base->compute_units, panels));
    int64_t rows = round_up(divide_up(whole.rows, down), STRIP_ROWS);
    definitions text;
    define_vector(&text, whole.dtype, width);
    define_integer(&text, "VECTORS", vectors);
    define_integer(&text, "STRIP_ROWS", STRIP_ROWS);
    define_integer(
        &text, "PANEL_DEPTH",
        clamp64((int64_t)self->local_memory_bytes / (vectors * vector_bytes), 1, PANEL_DEPTH));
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

static kiln_status run_dots(device *base, const task *work_item) {
    opencl_device *self = as_opencl(base);
    product whole = product_of_task(work_item);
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

static fitness offer_dots(const device *base, const task *work_item) {
    product whole = product_of_task(work_item);
    bool thin = min64(whole.rows, whole.columns) <= THIN_SIDE;
    bool tiny = max64(whole.rows, whole.columns) <= TINY_SIDE && whole.depth <= TINY_DEPTH;
    bool vectorises =
        whole.left.column_step == 1 && whole.right.row_step == 1 && whole.depth >= TINY_SIDE;
    return (opencl_is_cpu(as_opencl(base)) ? thin && vectorises : thin || tiny) ? PREFERRED : ABLE;
}

static fitness offer_panels(const device *base, const task *work_item) {
    (void)work_item;
    return opencl_is_cpu(as_opencl(base)) ? PREFERRED : ABLE;
}

static fitness offer_clblast(const device *base, const task *work_item) {
    product whole = product_of_task(work_item);
    if (!clblast_can_multiply(as_opencl(base), &whole)) return DECLINES;
    bool large = min64(min64(whole.rows, whole.columns), whole.depth) >= CLBLAST_SIDE;
    return large ? PREFERRED : ABLE;
}

const implementation opencl_matmul_implementations[] = {
    {&matmul_task, "dots", offer_dots, run_dots},
    {&matmul_task, "panels", offer_panels, run_panels},
    {&matmul_task, "clblast", offer_clblast, clblast_matmul},
    {&matmul_task, "tiled", NULL, run_tiled},
    {0},
};
