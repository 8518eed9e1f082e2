/* Matrix multiplication on the CPU: the choice of method, and the blocking for the caches.
 *
 *   dots      a few rows or columns, with both factors contiguous along the depth
 *   direct    small or thin products, whose factors are read where they lie
 *   packed    large products: each thread copies a block of the right factor into panels in its L2
 *   openblas  large products on processors for which Kiln's kernel is not the faster
 *
 * Thresholds and block sizes were measured on Zen 5, with AVX-512 and with AVX2. */
#include "cpu/linalg/openblas.h"
#include "cpu/linalg/pieces.h"

#define BLOCK_DEPTH 256
#define PANELS_BYTES (512 * KIB)
#define STREAM_DEPTH 16
#define LEFT_BLOCK_ROWS 96
#define THIN_ROWS 18
#define SMALL_BYTES (32 * KIB)
#define STREAM_BYTES (16 * KIB)
#define DOT_DEPTH 4096
#define DOT_SIDE 6
#define DOT_LEAST_BYTES 128
#define FAR_BYTES 512
enum { BLAS_SIDE = 64 };

typedef struct blocking {
    const matmul_kernels *kernels;
    move_kernel move;
    int64_t size; /* of an element */
    int64_t depth;
    /* Each worker's scratch holds panels, then rows of the left factor; 0 bytes means in place. */
    int64_t panels_bytes, left_bytes;
    char *scratch;
} blocking;

static const matmul_kernels *kernels_for(const device *base, kiln_dtype dtype) {
    isa level = as_cpu(base)->isa;
    return dtype == KILN_F32 ? ISA_PICK(level, matmul_f32) : ISA_PICK(level, matmul_f64);
}

/* A transposed matrix times a vector becomes a vector times a matrix, which fills the lanes. */
static product oriented_product(const task *work_item) {
    product whole = product_of_task(work_item);
    if (whole.columns == 1 && whole.rows > 1 && whole.left.row_step == 1) product_transpose(&whole);
    return whole;
}

/* Returns the step between panels. */
static int64_t pack_right(const blocking *self, block_product *block, char *panels) {
    const matrix *right = &block->right;
    int64_t panel_bytes = self->kernels->panel_bytes, width = panel_bytes / self->size;
    if (right->column_step == self->size)
        self->kernels->pack(panels, right, block->depth, block->columns);
    else
        for (int64_t column = 0; column < block->columns; column += width)
            self->move(panels + column * self->size * block->depth, panel_bytes, self->size,
                       matrix_from(*right, 0, column).data, right->row_step, right->column_step,
                       block->depth, min64(width, block->columns - column));
    block->right = (matrix){panels, panel_bytes, self->size, 0};
    return panel_bytes * block->depth;
}

static void multiply_packing_left(const blocking *self, const block_product *block,
                                  int64_t panel_step, char *copy) {
    for (int64_t row = 0; row < block->rows; row += LEFT_BLOCK_ROWS) {
        block_product part =
            block_part(block, row, LEFT_BLOCK_ROWS, 0, block->columns, 0, block->depth);
        matrix rows = {copy, part.depth * self->size, self->size, 0};
        self->move(copy, rows.row_step, rows.column_step, part.left.data, part.left.row_step,
                   part.left.column_step, part.rows, part.depth);
        part.left = rows;
        self->kernels->multiply(&part, panel_step);
    }
}

static void multiply_blocks(const blocking *self, const block_product *piece, char *scratch) {
    for (int64_t level = 0; level < piece->depth; level += self->depth) {
        block_product block =
            block_part(piece, 0, piece->rows, 0, piece->columns, level, self->depth);
        int64_t panel_step =
            self->panels_bytes ? pack_right(self, &block, scratch) : self->kernels->panel_bytes;
        if (self->left_bytes)
            multiply_packing_left(self, &block, panel_step, scratch + self->panels_bytes);
        else
            self->kernels->multiply(&block, panel_step);
    }
}

static void multiply_in_place(const void *method, const block_product *piece, int worker) {
    (void)worker;
    multiply_blocks(method, piece, NULL);
}

static void multiply_packing(const void *method, const block_product *piece, int worker) {
    const blocking *self = method;
    char *scratch = self->scratch + worker * (self->panels_bytes + self->left_bytes);
    for (int64_t index = 0; index < piece->count; index++) {
        block_product one = block_at(*piece, index);
        multiply_blocks(self, &one, scratch);
    }
}

static void multiply_by_dots(const void *method, const block_product *piece, int worker) {
    (void)worker;
    const matmul_kernels *kernels = method;
    for (int64_t level = 0; level < piece->depth; level += DOT_DEPTH) {
        block_product block =
            block_part(piece, 0, piece->rows, 0, piece->columns, level, DOT_DEPTH);
        kernels->dots(&block);
    }
}

static division divide(const device *base, const task *work_item, const product *whole,
                       int64_t widest_bytes) {
    int workers = parallel_workers(as_cpu(base), &work_item->work);
    int64_t size = dtype_size(whole->dtype);
    int64_t tile_columns = kernels_for(base, whole->dtype)->panel_bytes / size;
    return (division){.whole = whole,
                      .piece = piece_for_workers(whole, workers, tile_columns, widest_bytes / size),
                      .workers = workers};
}

static kiln_status conquer(const device *base, const task *work_item, division *pieces,
                           piece_function multiply, const void *method) {
    pieces->multiply = multiply;
    pieces->method = method;
    TRY(division_prepare(pieces, work_item));
    division_run(pieces, as_cpu(base));
    return KILN_OK;
}

static kiln_status run_dots(device *base, const task *work_item) {
    product whole = product_of_task(work_item);
    division pieces = divide(base, work_item, &whole, STREAM_BYTES);
    return conquer(base, work_item, &pieces, multiply_by_dots, kernels_for(base, whole.dtype));
}

static bool is_small(const product *whole, int64_t side) {
    return whole->depth * side * dtype_size(whole->dtype) <= SMALL_BYTES;
}

/* Whether each step of the depth jumps far through a large factor. */
static bool jumps(const product *whole, int64_t depth_step) {
    return depth_step * dtype_size(whole->dtype) >= FAR_BYTES && !is_small(whole, depth_step);
}

static kiln_status run_direct(device *base, const task *work_item) {
    product whole = oriented_product(work_item);
    bool streams = jumps(&whole, whole.right.row_step) || jumps(&whole, whole.left.column_step);
    blocking blocks = {.kernels = kernels_for(base, whole.dtype),
                       .depth = streams ? STREAM_DEPTH : even_part(whole.depth, BLOCK_DEPTH, 1)};
    division pieces = divide(base, work_item, &whole, STREAM_BYTES);
    return conquer(base, work_item, &pieces, multiply_in_place, &blocks);
}

static kiln_status run_packed(device *base, const task *work_item) {
    product whole = oriented_product(work_item);
    int64_t size = dtype_size(whole.dtype);
    blocking blocks = {.kernels = kernels_for(base, whole.dtype),
                       .move = as_cpu(base)->moves->by_size[__builtin_ctzll(size)],
                       .size = size,
                       .depth = even_part(piece_depth(&whole), BLOCK_DEPTH, 16)};
    division pieces = divide(base, work_item, &whole, PANELS_BYTES / blocks.depth);
    blocks.panels_bytes =
        round_up(pieces.piece.columns * size, blocks.kernels->panel_bytes) * blocks.depth;
    if (factor_is_transposed(&whole.left) && jumps(&whole, whole.left.column_step))
        blocks.left_bytes = round_up(LEFT_BLOCK_ROWS * blocks.depth * size, 64);
    TRY(task_scratch(work_item, pieces.workers * (blocks.panels_bytes + blocks.left_bytes),
                     (void **)&blocks.scratch));
    return conquer(base, work_item, &pieces, multiply_packing, &blocks);
}

static fitness offer_dots(const device *base, const task *work_item) {
    (void)base;
    product whole = product_of_task(work_item);
    if (whole.left.column_step != 1 || whole.right.row_step != 1) return DECLINES;
    int64_t side = min64(whole.rows, whole.columns);
    return side <= DOT_SIDE && whole.depth * dtype_size(whole.dtype) >= side * DOT_LEAST_BYTES
               ? PREFERRED
               : ABLE;
}

static fitness offer_direct(const device *base, const task *work_item) {
    product whole = oriented_product(work_item);
    if (factor_is_transposed(&whole.right)) return DECLINES;
    bool one_panel =
        whole.columns * dtype_size(whole.dtype) <= kernels_for(base, whole.dtype)->panel_bytes;
    bool small = is_small(&whole, whole.right.row_step) && !jumps(&whole, whole.left.column_step);
    return small || whole.rows <= THIN_ROWS || (one_panel && !jumps(&whole, whole.right.row_step))
               ? PREFERRED
               : ABLE;
}

static fitness offer_openblas(const device *base, const task *work_item) {
    product whole = product_of_task(work_item);
    bool large = min64(min64(whole.rows, whole.columns), whole.depth) >= BLAS_SIDE;
    return large && as_cpu(base)->isa == ISA_BASELINE ? PREFERRED : ABLE;
}

const implementation cpu_matmul_implementations[] = {
    {OP_matmul, "dots", offer_dots, run_dots},
    {OP_matmul, "direct", offer_direct, run_direct},
    {OP_matmul, "openblas", offer_openblas, openblas_matmul},
    {OP_matmul, "packed", NULL, run_packed},
    {0},
};
