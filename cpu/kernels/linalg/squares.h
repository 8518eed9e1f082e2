/* Batches of small square matrices, times others or times vectors. They use the tiles of tiles.h
 * with every size and step a constant, which leaves little but the loads, multiply-adds and stores.
 * That is faster than a matrix to each lane, which must transpose all three operands. */

/* Beyond these the general loops are as fast, or the batches too rare to repay the code. */
#define EACH_SHORT_SIDE(X) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
#if T_IS_FLOAT
#define EACH_SIDE(X) EACH_SHORT_SIDE(X) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)
#define EACH_VECTOR_SIDE EACH_SHORT_SIDE
#else
#define EACH_SIDE EACH_SHORT_SIDE
#define EACH_VECTOR_SIDE(X) X(2) X(3) X(4)
#endif

/* Lane i takes lane i / group x group + first + i % run_length. All but `values` are constants. */
INLINE vector spread(vector values, int group, int first, int run_length) {
    JOIN(vector_, JOIN(UNSIGNED_, PART)) sources = {0};
    EACH(lane, LANES(PART)) { sources[lane] = lane / group * group + first + lane % run_length; }
#ifdef __clang__
    vector result = {0};
    EACH(lane, LANES(PART)) { result[lane] = values[sources[lane]]; }
    return result;
#else
    return __builtin_shuffle(values, sources);
#endif
}

/* Where a vector holds several whole rows, shuffles take the place of broadcasts and no lane is
 * idle. The sums are the same. Returns how many products it has made. */
INLINE int64_t multiply_by_shuffles(const run *batch, int side) {
    const int lanes = LANES(PART);
    if (PARTS == 2 || lanes % side != 0 || lanes == side) return 0;
    const int area = side * side;
    if (batch->left_step != area * (int64_t)sizeof(T) || batch->right_step != batch->left_step ||
        batch->result_step != batch->left_step)
        return 0;
    const int step = (int)max64(area, lanes);
    const int64_t steps = batch->count / (step / area);
    for (int64_t index = 0; index < steps; index++) {
        const corner at = corner_at(batch, index * (step / area));
        vector lines[LANES(PART) / 2];
        EACH(k, side) {
            lines[k] = spread(load(at.right + k * side / lanes * VECTOR_BYTES), area,
                              k * side % lanes, side);
        }
        EACH(i, step / lanes) {
            vector rows = load(at.left + i * VECTOR_BYTES), sums = splat(0);
            EACH(k, side) { sums = multiply_add(spread(rows, side, k, 1), lines[k], sums); }
            OF_PART(store)(at.result + i * VECTOR_BYTES, sums);
        }
    }
    return steps * (step / area);
}

/* The tiles down a band of `bytes` of each row, as even in height as they can be. */
INLINE void multiply_band(const block_product *block, const scaling *by, corner at, int bytes) {
    const int vectors = (int)divide_up(bytes, VECTOR_BYTES),
              last = bytes - (vectors - 1) * VECTOR_BYTES;
    const int tallest = (int)min64(TILE_ROWS * TILE_VECTORS / vectors, MOST_TILE_ROWS) / PARTS;
    const int rows = (int)block->rows, height = (int)divide_up(rows, divide_up(rows, tallest));
    const bool ragged = last < VECTOR_BYTES;
    _Pragma("GCC unroll 1") for (int tiles = rows / height; tiles > 0; tiles--) {
        multiply_tile(block, by, at, 0, (tile_shape){height, vectors, ragged}, prefix_of(last));
        at.left += height * block->left.row_step;
        at.result += height * block->result.row_step;
    }
    if (rows % height > 0)
        multiply_tile(block, by, at, 0, (tile_shape){rows % height, vectors, ragged},
                      prefix_of(last));
}

INLINE void multiply_squares(const block_product *given, int side, int columns) {
    const int bytes = columns * (int)sizeof(T);
    const int band = bytes <= MOST_TILE_VECTORS * VECTOR_BYTES ? bytes : PANEL_BYTES;
    const block_product block = {
        .left = {.row_step = side * (int64_t)sizeof(T), .column_step = sizeof(T)},
        .right.row_step = bytes,
        .result.row_step = bytes,
        .rows = side,
        .depth = side};
    scaling by = scaling_of(given);
    by.scales = by.adds = false;
    const run batch = run_through(given);
    int64_t index = columns == side ? multiply_by_shuffles(&batch, side) : 0;
    for (; index < batch.count; index++) {
        corner at = corner_at(&batch, index);
        _Pragma("GCC unroll 1") for (int bands = bytes / band; bands > 0; bands--) {
            multiply_band(&block, &by, at, band);
            at.right += band;
            at.result += band;
        }
        if (bytes % band > 0) multiply_band(&block, &by, at, bytes % band);
    }
}

#define DEFINE_SQUARES(side) \
    static void squares_##side(const block_product *block) { multiply_squares(block, side, side); }
#define DEFINE_BY_VECTORS(side) \
    static void by_vectors_##side(const block_product *block) { multiply_squares(block, side, 1); }
EACH_SIDE(DEFINE_SQUARES)
EACH_VECTOR_SIDE(DEFINE_BY_VECTORS)

#define LIST_SQUARES(side) [side][0] = squares_##side,
#define LIST_BY_VECTORS(side) [side][1] = by_vectors_##side,
#define SQUARE_KERNELS \
    { EACH_SIDE(LIST_SQUARES) EACH_VECTOR_SIDE(LIST_BY_VECTORS) }
