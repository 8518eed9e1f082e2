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
#include <unistd.h>

enum {
    /* A strip of this depth takes half of L1, and a tile's sums are stored 512 times less often
     * than they are added to. It fixes the rounding, so it is the same on every processor. */
    BLOCK_DEPTH = 512,
    /* Rows of a transposed left factor that are packed at once; more crowd the panels out of L2. */
    LEFT_BLOCK_ROWS = 8 * TILE_ROWS,
    /* Packing does not repay itself for a factor that fits in L1, or that so few rows or bytes of
     * columns make use of. */
    SMALL_BYTES = 32 * KIB,
    THIN_ROWS = 3 * TILE_ROWS,
    THIN_BYTES = 256,
    /* Lines this far apart are separate streams to the hardware's prefetcher, which follows only so
     * many. Pieces are cut so that the rows of the result that they add to stay in cache. */
    FAR_BYTES = 512,
    STREAM_DEPTH = 32,
    STREAM_BYTES = 16 * KIB,
    /* Dot products end in a sum across lanes, which needs this much depth for each line of the thin
     * side to repay it. Summing them in blocks keeps a long one accurate. */
    DOT_SIDE = 16,
    DOT_LEAST_BYTES = 64,
    DOT_DEPTH = 4096,
    BLAS_SIDE = 64
};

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

/* Panels get half of L2. */
static int64_t panel_budget(void) {
    static atomic_int_fast64_t budget;
    if (budget > 0) return budget;
    int64_t cache = 0;
#ifdef _SC_LEVEL2_CACHE_SIZE
    cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
#endif
    budget = cache > 0 ? clamp64(cache / 2, 128 * KIB, MIB) : 256 * KIB;
    return budget;
}

/* Returns the step between panels. */
static int64_t pack_right(const blocking *self, block_product *block, char *panels) {
    const matrix *right = &block->right;
    int64_t panel_bytes = self->kernels->panel_bytes, width = panel_bytes / self->size;
    if (right->column_step == self->size)
        self->kernels->pack_panels(panels, right->data, right->row_step, block->depth,
                                   block->columns);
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
        self->kernels->pack_strips(copy, part.left.data, part.left.column_step, part.depth,
                                   part.rows);
        part.left = (matrix){copy, self->size, TILE_ROWS * self->size, 0};
        self->kernels->multiply(&part, (spacing){part.depth * part.left.column_step, panel_step});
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
            self->kernels->multiply(&block, (spacing){TILE_ROWS * block.left.row_step, panel_step});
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

static division division_for(const device *base, const task *work_item, const product *whole,
                             int64_t widest_bytes) {
    int workers = parallel_workers(as_cpu(base), &work_item->work);
    int64_t size = dtype_size(whole->dtype);
    int64_t tile_columns = kernels_for(base, whole->dtype)->panel_bytes / size;
    return (division){.whole = whole,
                      .piece = piece_for_workers(whole, workers, tile_columns, widest_bytes / size),
                      .workers = workers};
}

static kiln_status run_pieces(const device *base, const task *work_item, division *pieces,
                              piece_function multiply, const void *method) {
    pieces->multiply = multiply;
    pieces->method = method;
    TRY(division_prepare(pieces, work_item));
    division_run(pieces, as_cpu(base));
    return KILN_OK;
}

static kiln_status run_dots(device *base, const task *work_item) {
    product whole = product_of_task(work_item);
    division pieces = division_for(base, work_item, &whole, STREAM_BYTES);
    return run_pieces(base, work_item, &pieces, multiply_by_dots, kernels_for(base, whole.dtype));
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
    division pieces = division_for(base, work_item, &whole, STREAM_BYTES);
    return run_pieces(base, work_item, &pieces, multiply_in_place, &blocks);
}

static kiln_status run_packed(device *base, const task *work_item) {
    product whole = oriented_product(work_item);
    int64_t size = dtype_size(whole.dtype);
    blocking blocks = {.kernels = kernels_for(base, whole.dtype),
                       .move = as_cpu(base)->moves->by_size[__builtin_ctzll(size)],
                       .size = size,
                       .depth = even_part(piece_depth(&whole), BLOCK_DEPTH, 16)};
    division pieces = division_for(base, work_item, &whole, panel_budget() / blocks.depth);
    blocks.panels_bytes =
        round_up(pieces.piece.columns * size, blocks.kernels->panel_bytes) * blocks.depth;
    if (factor_is_transposed(&whole.left) && jumps(&whole, whole.left.column_step))
        blocks.left_bytes =
            round_up(LEFT_BLOCK_ROWS * blocks.depth * size, blocks.kernels->panel_bytes);
    TRY(task_scratch(work_item, pieces.workers * (blocks.panels_bytes + blocks.left_bytes),
                     (void **)&blocks.scratch));
    return run_pieces(base, work_item, &pieces, multiply_packing, &blocks);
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
    (void)base;
    product whole = oriented_product(work_item);
    if (factor_is_transposed(&whole.right)) return DECLINES;
    bool small = is_small(&whole, whole.right.row_step) && !jumps(&whole, whole.left.column_step);
    bool narrow = whole.columns * dtype_size(whole.dtype) <= THIN_BYTES &&
                  !jumps(&whole, whole.right.row_step);
    return small || narrow || whole.rows <= THIN_ROWS ? PREFERRED : ABLE;
}

/* Kiln's kernel is level with OpenBLAS or ahead at the same vector width. But a processor at the
 * baseline may have wider vectors that OpenBLAS can use, such as AVX or SVE. */
static fitness offer_openblas(const device *base, const task *work_item) {
    product whole = product_of_task(work_item);
    bool large = min64(min64(whole.rows, whole.columns), whole.depth) >= BLAS_SIDE;
    return large && as_cpu(base)->isa == ISA_BASELINE ? PREFERRED : ABLE;
}

const implementation cpu_matmul_implementations[] = {
    {&matmul_task, "dots", offer_dots, run_dots},
    {&matmul_task, "direct", offer_direct, run_direct},
    {&matmul_task, "openblas", offer_openblas, openblas_matmul},
    {&matmul_task, "packed", NULL, run_packed},
    {0},
};
