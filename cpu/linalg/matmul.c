/* Matrix multiplication on the CPU: the choice of method, and the blocking for the caches.
 *
 *   squares   small square matrices, with code for each size
 *   dots      a few rows or columns, with both factors contiguous along the depth
 *   direct    small or thin products, whose factors are read where they lie
 *   packed    large products: each thread copies a block of the right factor into panels in its L2
 *   openblas  large products on processors for which Kiln's kernel is not the faster
 *
 * Thresholds and block sizes were measured on Zen 5, with AVX-512 and with AVX2. */
#include "cpu/linalg/matmul.h"

#include "cpu/linalg/norm.h"
#include "cpu/linalg/openblas.h"
#include "cpu/linalg/pieces.h"
#include <math.h>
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
    VECTOR_STREAM_DEPTH = 16, /* where memory is the limit; measured on Zen 3 */
    STREAM_BYTES = 16 * KIB,
    /* Dot products end in a sum across lanes, which needs this much depth for each line of the thin
     * side to repay it. Summing them in blocks keeps a long one accurate. */
    DOT_SIDE = 16,
    DOT_LEAST_BYTES = 64,
    DOT_DEPTH = 4096,
    VECTOR_DOT_DEPTH = 4 * DOT_DEPTH, /* its lines are used once, and need not stay in cache */
    BLAS_SIDE = 64,
    /* Copies of both factors stay in L1 with their sources. */
    SQUARES_BYTES = 4 * KIB
};

/* How one product is to be done. */
typedef struct blocking {
    const cpu_device *cpu;
    const matmul_kernels *kernels;
    int64_t size; /* of an element */
    int64_t depth;
    /* Each worker's scratch holds panels, then rows of the left factor; 0 bytes means in place. */
    int64_t panels_bytes, left_bytes;
    char *scratch;
    division pieces;
} blocking;

/* Sets the depth, the scratch sizes and the pieces. */
typedef void (*method)(blocking *self, product *whole);

/* Signed integers wrap to the same bits as unsigned ones. */
static const matmul_kernels *kernels_for(const cpu_device *cpu, kiln_dtype dtype) {
    switch (dtype) {
    case KILN_F32: return ISA_PICK(cpu->isa, matmul_f32);
    case KILN_F64: return ISA_PICK(cpu->isa, matmul_f64);
    case KILN_C64: return ISA_PICK(cpu->isa, matmul_c64);
    case KILN_C128: return ISA_PICK(cpu->isa, matmul_c128);
    default:
        return dtype_size(dtype) == 4 ? ISA_PICK(cpu->isa, matmul_u32)
                                      : ISA_PICK(cpu->isa, matmul_u64);
    }
}

/* A transposed matrix times a vector becomes a vector times a matrix, which fills the lanes. */
static void orient(product *whole) {
    if (whole->columns == 1 && whole->rows > 1 && whole->left.row_step == 1 &&
        whole->result.row_step == 1 && whole->addend.row_step == 1)
        product_transpose(whole);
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
    move_kernel move = self->cpu->moves->by_size[__builtin_ctzll(self->size)];
    if (right->column_step == self->size)
        self->kernels->pack_panels(panels, right->data, right->row_step, block->depth,
                                   block->columns);
    else
        for (int64_t column = 0; column < block->columns; column += width)
            move(panels + column * self->size * block->depth, panel_bytes, self->size,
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
        part.left = (matrix){copy, self->size, self->kernels->strip_rows * self->size, 0};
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
            self->kernels->multiply(
                &block, (spacing){self->kernels->strip_rows * block.left.row_step, panel_step});
    }
}

static void multiply_in_place(const void *context, const block_product *piece, int worker) {
    (void)worker;
    multiply_blocks(context, piece, NULL);
}

static void multiply_packing(const void *context, const block_product *piece, int worker) {
    const blocking *self = context;
    char *scratch = self->scratch + worker * (self->panels_bytes + self->left_bytes);
    for (int64_t index = 0; index < piece->count; index++) {
        block_product one = block_at(*piece, index);
        multiply_blocks(self, &one, scratch);
    }
}

static void multiply_by_dots(const void *context, const block_product *piece, int worker) {
    (void)worker;
    const blocking *self = context;
    for (int64_t level = 0; level < piece->depth; level += self->depth) {
        block_product block =
            block_part(piece, 0, piece->rows, 0, piece->columns, level, self->depth);
        self->kernels->dots(&block);
    }
}

static bool is_packed(const blocking *self, matrix source, int64_t columns) {
    return source.column_step == self->size && source.row_step == columns * self->size;
}

static matrix packed_squares(const blocking *self, matrix source, int64_t rows, int64_t columns,
                             int64_t count, char *copy) {
    if (is_packed(self, source, columns)) return source;
    self->kernels->pack_squares(copy, source, rows, columns, count);
    return (matrix){copy, columns * self->size, self->size, rows * columns * self->size};
}

static void multiply_squares(const void *context, const block_product *piece, int worker) {
    (void)worker;
    const blocking *self = context;
    _Alignas(64) char copies[2][SQUARES_BYTES];
    int64_t side = piece->rows;
    bool packed =
        is_packed(self, piece->left, side) && is_packed(self, piece->right, piece->columns);
    int64_t most = packed ? piece->count : SQUARES_BYTES / (side * side * self->size);
    for (int64_t index = 0; index < piece->count; index += most) {
        block_product part = block_at(*piece, index);
        part.count = min64(most, piece->count - index);
        part.left = packed_squares(self, part.left, side, side, part.count, copies[0]);
        part.right = packed_squares(self, part.right, side, part.columns, part.count, copies[1]);
        self->kernels->squares[side][part.columns == 1](&part);
    }
}

static void divide(blocking *self, const product *whole, int64_t widest_bytes,
                   piece_function multiply) {
    division *pieces = &self->pieces;
    pieces->piece = piece_for_workers(
        whole, pieces->workers, self->kernels->panel_bytes / self->size, widest_bytes / self->size);
    pieces->multiply = multiply;
}

static bool is_small(const product *whole, int64_t side) {
    return whole->depth * side * dtype_size(whole->dtype) <= SMALL_BYTES;
}

/* Whether each step of the depth jumps far through a large factor. */
static bool jumps(const product *whole, int64_t depth_step) {
    return depth_step * dtype_size(whole->dtype) >= FAR_BYTES && !is_small(whole, depth_step);
}

static void as_squares(blocking *self, product *whole) {
    self->pieces.piece = (piece_shape){whole->rows, whole->columns, whole->depth};
    self->pieces.multiply = multiply_squares;
}

static void by_dots(blocking *self, product *whole) {
    bool is_vector = min64(whole->rows, whole->columns) == 1;
    self->depth = even_part(piece_depth(whole), is_vector ? VECTOR_DOT_DEPTH : DOT_DEPTH, 16);
    divide(self, whole, STREAM_BYTES, multiply_by_dots);
}

static void directly(blocking *self, product *whole) {
    orient(whole);
    bool streams = jumps(whole, whole->right.row_step) || jumps(whole, whole->left.column_step);
    int64_t lines = whole->rows == 1 ? VECTOR_STREAM_DEPTH : STREAM_DEPTH;
    self->depth = streams ? lines : even_part(whole->depth, BLOCK_DEPTH, 1);
    divide(self, whole, STREAM_BYTES, multiply_in_place);
}

static int64_t left_block_bytes(const matmul_kernels *kernels, int64_t depth, int64_t size) {
    return round_up(LEFT_BLOCK_ROWS * depth * size, kernels->panel_bytes);
}

static void by_packing(blocking *self, product *whole) {
    orient(whole);
    self->depth = even_part(piece_depth(whole), BLOCK_DEPTH, 16);
    divide(self, whole, panel_budget() / self->depth, multiply_packing);
    self->panels_bytes =
        round_up(self->pieces.piece.columns * self->size, self->kernels->panel_bytes) * self->depth;
    if (factor_is_transposed(&whole->left) && jumps(whole, whole->left.column_step))
        self->left_bytes = left_block_bytes(self->kernels, self->depth, self->size);
}

static void blocking_init(blocking *self, const cpu_device *cpu, product *whole, int workers,
                          method how) {
    self->cpu = cpu;
    self->kernels = kernels_for(cpu, whole->dtype);
    self->size = dtype_size(whole->dtype);
    self->panels_bytes = self->left_bytes = 0;
    self->pieces = (division){.whole = whole, .workers = workers, .method = self};
    how(self, whole);
}

static fitness fitness_of_dots(const product *whole) {
    if (whole->left.column_step != 1 || whole->right.row_step != 1) return DECLINES;
    int64_t side = min64(whole->rows, whole->columns);
    return side <= DOT_SIDE && whole->depth * dtype_size(whole->dtype) >= side * DOT_LEAST_BYTES
               ? PREFERRED
               : ABLE;
}

static fitness fitness_of_direct(product *whole) {
    orient(whole);
    if (factor_is_transposed(&whole->right)) return DECLINES;
    bool small = is_small(whole, whole->right.row_step) && !jumps(whole, whole->left.column_step);
    bool narrow = whole->columns * dtype_size(whole->dtype) <= THIN_BYTES &&
                  !jumps(whole, whole->right.row_step);
    return small || narrow || whole->rows <= THIN_ROWS ? PREFERRED : ABLE;
}

kiln_status multiplier_init(multiplier *self, const device *base, const task *work_item,
                            kiln_dtype dtype, int workers) {
    const matmul_kernels *kernels = kernels_for(as_cpu(base), dtype);
    /* A block's width is rounded up to a whole panel. */
    int64_t panels_bytes = round_up(panel_budget(), KIB) + kernels->panel_bytes * BLOCK_DEPTH;
    *self = (multiplier){as_cpu(base), workers,
                         panels_bytes + left_block_bytes(kernels, BLOCK_DEPTH, dtype_size(dtype))};
    return task_scratch(work_item, workers * self->worker_bytes, (void **)&self->scratch);
}

void cpu_multiply(const multiplier *self, product whole, int worker) {
    double operations = (double)product_result_count(&whole) * (double)whole.depth;
    work cost = {.operations = operations * dtype_parts(whole.dtype) * dtype_parts(whole.dtype),
                 .fp64 = dtype_needs_fp64(whole.dtype)};
    int64_t workers =
        worker == ALL_WORKERS ? min64(self->workers, parallel_workers(self->cpu, &cost)) : 1;
    method how = fitness_of_dots(&whole) == PREFERRED     ? by_dots
                 : fitness_of_direct(&whole) == PREFERRED ? directly
                                                          : by_packing;
    blocking blocks;
    blocking_init(&blocks, self->cpu, &whole, (int)workers, how);
    blocks.scratch = self->scratch + max64(worker, 0) * self->worker_bytes;
    division_run(&blocks.pieces, self->cpu);
}

static kiln_status run(const device *base, const task *work_item, method how) {
    product whole = product_of_task(work_item);
    int workers = parallel_workers(as_cpu(base), &work_item->work);
    blocking blocks;
    blocking_init(&blocks, as_cpu(base), &whole, workers, how);
    if (blocks.panels_bytes > 0)
        TRY(task_scratch(work_item, workers * (blocks.panels_bytes + blocks.left_bytes),
                         (void **)&blocks.scratch));
    TRY(division_prepare(&blocks.pieces, work_item));
    division_run(&blocks.pieces, as_cpu(base));
    return KILN_OK;
}

#define DEFINE_RUN(name, how)                                            \
    static kiln_status run_##name(device *base, const task *work_item) { \
        return run(base, work_item, how);                                \
    }
DEFINE_RUN(squares, as_squares)
DEFINE_RUN(dots, by_dots)
DEFINE_RUN(direct, directly)
DEFINE_RUN(packed, by_packing)

static fitness offer_squares(const device *base, const task *work_item) {
    const layout *left = &work_item->inputs[0].layout;
    const int64_t depth = left->shape[left->rank - 1];
    if (depth > LARGEST_SQUARE || depth < left->shape[left->rank - 2]) return DECLINES;
    product whole = product_of_task(work_item);
    bool fits = whole.depth == whole.rows && (whole.columns == whole.rows || whole.columns == 1) &&
                whole.alpha == 1 && whole.beta == 0;
    return fits && kernels_for(as_cpu(base), whole.dtype)->squares[whole.rows][whole.columns == 1]
               ? PREFERRED
               : DECLINES;
}

static fitness offer_dots(const device *base, const task *work_item) {
    (void)base;
    product whole = product_of_task(work_item);
    return fitness_of_dots(&whole);
}

static fitness offer_direct(const device *base, const task *work_item) {
    (void)base;
    product whole = product_of_task(work_item);
    return fitness_of_direct(&whole);
}

/* With an alpha of 0, BLAS does not read the factors, and so would hide NaN in them. */
static bool alpha_rounds_to_zero(const product *whole) {
    return fabs(whole->alpha) <= (dtype_needs_fp64(whole->dtype) ? 0 : 0x1p-150);
}

/* Kiln's kernel is level with OpenBLAS or ahead at the same vector width. But a processor at the
 * baseline may have wider vectors that OpenBLAS can use, such as AVX or SVE. */
static fitness offer_openblas(const device *base, const task *work_item) {
    product whole = product_of_task(work_item);
    if (dtype_is(whole.dtype, TYPES_INTEGER) || alpha_rounds_to_zero(&whole)) return DECLINES;
    bool large = min64(min64(whole.rows, whole.columns), whole.depth) >= BLAS_SIDE;
    return large && as_cpu(base)->isa == ISA_BASELINE ? PREFERRED : ABLE;
}

typedef struct cross_job {
    const task *work_item;
    const matmul_kernels *kernels;
    cross_grid grid;
} cross_job;

static void cross_range(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const cross_job *self = context;
    const operand *inputs = self->work_item->inputs;
    self->kernels->cross(&self->grid, inputs[0].memory, inputs[1].memory,
                         self->work_item->outputs[0].memory, begin, end);
}

static kiln_status run_cross(device *base, const task *work_item) {
    cross_job job = {work_item, kernels_for(as_cpu(base), work_item->outputs[0].dtype),
                     cross_grid_of_task(work_item)};
    parallel_for(parallel_workers(as_cpu(base), &work_item->work), job.grid.outer * job.grid.inner,
                 cross_range, &job);
    return KILN_OK;
}

const implementation cpu_matmul_implementations[] = {
    {&matmul_task, "squares", offer_squares, run_squares},
    {&matmul_task, "dots", offer_dots, run_dots},
    {&matmul_task, "direct", offer_direct, run_direct},
    {&matmul_task, "openblas", offer_openblas, openblas_matmul},
    {&matmul_task, "packed", NULL, run_packed},
    {&cross_task, "runs", NULL, run_cross},
    {&norm_task, "blocks", NULL, cpu_norm},
    {0},
};
