/* Holds a tile of the result in registers, and for each step of the depth adds a broadcast column
 * of the left matrix times a row of the right. It goes along a strip of rows, so that the strip of
 * the left matrix stays in L1 while the panels stream from L2. An element's sum runs in order of
 * depth whichever tile it falls in.
 *
 * The real and imaginary parts of a complex left row act as two rows, whose sums are combined at
 * the end with the signs that conjugation asks for. */

enum {
    STRIP_ROWS = TILE_ROWS / PARTS,
    /* Three quarters of the registers hold sums, which leaves a row of the panel and a factor. */
    TILE_VECTORS = VECTOR_REGISTERS / 8,
    PANEL_BYTES = TILE_VECTORS * VECTOR_BYTES,
    /* Tiles of other shapes, with no more sums. */
    MOST_TILE_ROWS = 8,
    MOST_TILE_VECTORS = TILE_VECTORS < 3 ? 3 : TILE_VECTORS,
    /* A shallower tile is finished before its part of the result could arrive. */
    PREFETCH_DEPTH = 32,
    /* L1's sets repeat at this distance, and rows this near to a multiple of it contend for them.
     */
    WAY_BYTES = 4 * KIB,
    CONTENDING_BYTES = 2 * CACHE_LINE,
    /* Small products that are in L1 together. */
    GROUP_BYTES = 16 * KIB
};

#define EACH(index, count) UNROLLED for (int index = 0; index < (count); index++)

/* Where a tile's operands start. */
typedef struct corner {
    const char *left, *right, *addend;
    char *result;
} corner;

/* A tile's shape is constant. If it is `ragged`, its last vector is cut to `part`. */
typedef struct tile_shape {
    int rows, vectors;
    bool ragged, prefetches;
} tile_shape;

INLINE bool is_cut(tile_shape shape, int j) { return shape.ragged && j == shape.vectors - 1; }

/* What turns sums into results, worked out once for each block. */
typedef struct scaling {
    vector of_real, of_imaginary, beta;
    bool scales, adds;
} scaling;

INLINE scaling scaling_of(const block_product *block) {
    PART alpha = as_part(block->alpha);
    scaling self = {splat(alpha), splat(0), splat(as_part(block->beta)), alpha != 1,
                    block->beta != 0};
    if (PARTS == 1) return self;
    PART left = block->conjugates_left ? -alpha : alpha, right = block->conjugates_right ? -1 : 1;
    self.of_real = splat_pairs(alpha, alpha * right);
    self.of_imaginary = splat_pairs(-left * right, left);
    return self;
}

INLINE void finish_tile(const block_product *block, const scaling *by, corner at,
                        vector sums[][MOST_TILE_VECTORS], tile_shape shape, prefix part) {
    const int64_t result_row = block->result.row_step;
    if (PARTS == 2) {
        EACH(i, shape.rows) EACH(j, shape.vectors) {
            sums[i][j] =
                multiply_add(sums[PARTS * i][j], by->of_real,
                             swap_pairs(sums[PARTS * i + PARTS - 1][j]) * by->of_imaginary);
        }
    } else if (by->scales) {
        EACH(i, shape.rows) EACH(j, shape.vectors) { sums[i][j] *= by->of_real; }
    }
    if (by->adds) {
        EACH(i, shape.rows) EACH(j, shape.vectors) {
            const char *source = at.addend + i * block->addend.row_step + j * VECTOR_BYTES;
            sums[i][j] =
                multiply_add(by->beta, load_some(source, is_cut(shape, j), part), sums[i][j]);
        }
    }
    EACH(i, shape.rows) EACH(j, shape.vectors) {
        store_some(at.result + i * result_row + j * VECTOR_BYTES, sums[i][j], is_cut(shape, j),
                   part);
    }
}

/* The micro-kernel. It may prefetch the left matrix `ahead` bytes on. */
INLINE void multiply_tile(const block_product *block, const scaling *by, corner at, int64_t ahead,
                          tile_shape shape, prefix part) {
    const int64_t left_row = block->left.row_step, left_column = block->left.column_step;
    const int64_t right_row = block->right.row_step;
    vector sums[MOST_TILE_ROWS][MOST_TILE_VECTORS], line[MOST_TILE_VECTORS];
    EACH(i, shape.rows * PARTS) EACH(j, shape.vectors) { sums[i][j] = splat(0); }
    for (int64_t steps = block->depth; steps > 0; steps--) {
        if (shape.prefetches && steps % (CACHE_LINE / sizeof(T)) == 0) {
            const char *next = at.left + ahead;
            EACH(i, shape.rows) { __builtin_prefetch(next + i * left_row, 0, 2); }
        }
        EACH(j, shape.vectors) {
            line[j] = load_some(at.right + j * VECTOR_BYTES, is_cut(shape, j), part);
        }
        EACH(i, shape.rows * PARTS) {
            vector scale = load_splat(at.left + i / PARTS * left_row + i % PARTS * sizeof(PART));
            EACH(j, shape.vectors) { sums[i][j] = multiply_add(scale, line[j], sums[i][j]); }
        }
        at.left += left_column;
        at.right += right_row;
    }
    finish_tile(block, by, at, sums, shape, part);
}

INLINE void prefetch_tile(const char *result, int64_t row_step, int rows) {
    EACH(i, rows) EACH(j, divide_up(PANEL_BYTES, CACHE_LINE)) {
        __builtin_prefetch(result + i * row_step + j * CACHE_LINE, 1);
    }
}

/* How far on to prefetch. Where rows contend, the next strip's would evict this one's, which costs
 * Zen 3 a third of its speed. */
INLINE int64_t prefetch_distance(const block_product *block, spacing apart) {
    uint64_t pitch = block->left.row_step;
    return pitch > WAY_BYTES / 2 && (pitch + CONTENDING_BYTES) % WAY_BYTES < 2 * CONTENDING_BYTES
               ? 0
               : apart.strip_step;
}

/* One strip, across every panel. */
INLINE void multiply_strip(const block_product *block, const scaling *by, spacing apart, corner at,
                           int rows) {
    int64_t bytes = block->columns * (int64_t)sizeof(T), ahead = prefetch_distance(block, apart);
    for (; bytes >= PANEL_BYTES; bytes -= PANEL_BYTES) {
        if (block->depth >= PREFETCH_DEPTH) prefetch_tile(at.result, block->result.row_step, rows);
        multiply_tile(block, by, at, ahead, (tile_shape){rows, TILE_VECTORS, false, true},
                      prefix_of(0));
        at.right += apart.panel_step;
        at.addend += PANEL_BYTES;
        at.result += PANEL_BYTES;
    }
    EACH(whole, TILE_VECTORS) {
        int64_t last = bytes - whole * VECTOR_BYTES;
        if (last > 0 && last <= VECTOR_BYTES)
            multiply_tile(block, by, at, ahead, (tile_shape){rows, whole + 1, true, true},
                          prefix_of(last));
    }
}

/* Evenly spaced strips of one height: down a matrix, or through a batch. */
typedef struct run {
    corner first;
    int64_t count, left_step, right_step, addend_step, result_step;
} run;

INLINE run run_through(const block_product *batch) {
    const matrix *left = &batch->left, *right = &batch->right;
    const matrix *addend = &batch->addend, *result = &batch->result;
    return (run){{left->data, right->data, addend->data, result->data},
                 batch->count,
                 left->batch_step,
                 right->batch_step,
                 addend->batch_step,
                 result->batch_step};
}

INLINE corner corner_at(const run *along, int64_t index) {
    const corner *first = &along->first;
    return (corner){
        first->left + index * along->left_step, first->right + index * along->right_step,
        first->addend + index * along->addend_step, first->result + index * along->result_step};
}

#define DEFINE_STRIPS(rows)                                                                     \
    static void strips_##rows(const block_product *block, const scaling *by, spacing apart,     \
                              const run *along) {                                               \
        for (int64_t index = 0; (rows) <= STRIP_ROWS && index < along->count; index++)          \
            multiply_strip(block, by, apart, corner_at(along, index), min64(rows, STRIP_ROWS)); \
    }
DEFINE_STRIPS(1)
DEFINE_STRIPS(2)
DEFINE_STRIPS(3)
DEFINE_STRIPS(4)
DEFINE_STRIPS(5)
DEFINE_STRIPS(6)

static void (*const by_height[])(const block_product *, const scaling *, spacing, const run *) = {
    NULL, strips_1, strips_2, strips_3, strips_4, strips_5, strips_6};

/* Each call makes as many strips as it can: down one matrix, or through a group of small ones. */
static void multiply(const block_product *block, spacing apart) {
    const scaling by = scaling_of(block);
    const run batch = run_through(block);
    const int64_t whole = block->rows / STRIP_ROWS, rest = block->rows % STRIP_ROWS;
    int64_t group = 1;
    if (block->count > 1)
        group = GROUP_BYTES / (int64_t)sizeof(T) /
                ((block->rows + block->columns) * block->depth + block->rows * block->columns);
    if (group <= whole) group = 1;
    for (int64_t index = 0; index < block->count; index += group) {
        const run down = {corner_at(&batch, index),
                          whole,
                          apart.strip_step,
                          0,
                          STRIP_ROWS * block->addend.row_step,
                          STRIP_ROWS * block->result.row_step};
        if (group == 1) by_height[STRIP_ROWS](block, &by, apart, &down);
        run through = batch;
        through.count = min64(group, block->count - index);
        for (int64_t strip = group == 1 ? whole : 0; strip < whole + (rest > 0); strip++) {
            through.first = corner_at(&down, strip);
            by_height[strip < whole ? STRIP_ROWS : rest](block, &by, apart, &through);
        }
    }
}
