/* The template of matmul.c, for a float type T. */

INLINE VECTOR TYPED(load_some)(const char *source, bool partial, prefix part) {
    return partial ? (VECTOR)load_prefix(source, part) : TYPED(load)(source);
}

/* The micro-kernel. `rows`, `vectors` and `ragged` are constants; if `ragged`, the last vector is
 * cut to `part`. It prefetches the left matrix `ahead` bytes on. */
INLINE void TYPED(tile)(const block_product *block, const char *left, const char *right,
                        char *result, int64_t ahead, int rows, int vectors, bool ragged,
                        prefix part) {
    const int64_t left_row = block->left.row_step, left_column = block->left.column_step;
    const int64_t right_row = block->right.row_step, result_row = block->result.row_step;
    const bool accumulates = block->accumulates;
    VECTOR sums[TILE_ROWS][TILE_VECTORS], line[TILE_VECTORS];
    UNROLLED for (int i = 0; i < rows; i++) {
        UNROLLED for (int j = 0; j < vectors; j++) sums[i][j] = (VECTOR){0};
    }
    for (int64_t steps = block->depth; steps > 0; steps--) {
        if (steps % (CACHE_LINE_BYTES / sizeof(T)) == 0) {
            const char *next = left + ahead;
            UNROLLED for (int i = 0; i < rows; i++) __builtin_prefetch(next + i * left_row, 0, 2);
        }
        UNROLLED for (int j = 0; j < vectors; j++) {
            line[j] = TYPED(load_some)(right + j * VECTOR_BYTES, ragged && j == vectors - 1, part);
        }
        UNROLLED for (int i = 0; i < rows; i++) {
            VECTOR scale = TYPED(splat)(*(const T *)(left + i * left_row));
            UNROLLED for (int j = 0; j < vectors; j++) {
                sums[i][j] = TYPED(multiply_add)(scale, line[j], sums[i][j]);
            }
        }
        left += left_column;
        right += right_row;
    }
    UNROLLED for (int i = 0; i < rows; i++, result += result_row) {
        UNROLLED for (int j = 0; j < vectors; j++) {
            char *target = result + j * VECTOR_BYTES;
            bool partial = ragged && j == vectors - 1;
            if (accumulates) sums[i][j] += TYPED(load_some)(target, partial, part);
            if (partial)
                store_prefix(target, (vector_f32)sums[i][j], part);
            else
                TYPED(store)(target, sums[i][j]);
        }
    }
}

/* One strip, across every panel. */
INLINE void TYPED(strip)(const block_product *block, spacing apart, const char *left,
                         const char *right, char *result, int rows) {
    int64_t bytes = block->columns * (int64_t)sizeof(T);
    for (; bytes >= PANEL_BYTES; bytes -= PANEL_BYTES) {
        if (block->depth >= PREFETCH_DEPTH) prefetch_tile(result, block->result.row_step, rows);
        TYPED(tile)
        (block, left, right, result, apart.strip_step, rows, TILE_VECTORS, false, prefix_of(0));
        right += apart.panel_step;
        result += PANEL_BYTES;
    }
    UNROLLED for (int vectors = 1; vectors <= TILE_VECTORS; vectors++) {
        int64_t last = bytes - (vectors - 1) * VECTOR_BYTES;
        if (last > 0 && last <= VECTOR_BYTES) TYPED(tile)
        (block, left, right, result, apart.strip_step, rows, vectors, true, prefix_of(last));
    }
}

#define DEFINE_STRIPS(rows)                                                     \
    static void TYPED(strips_##rows)(const block_product *block, spacing apart, \
                                     const run *along) {                        \
        const char *left = along->left, *right = along->right;                  \
        char *result = along->result;                                           \
        for (int64_t count = along->count; count > 0; count--) {                \
            TYPED(strip)(block, apart, left, right, result, rows);              \
            left += along->left_step;                                           \
            right += along->right_step;                                         \
            result += along->result_step;                                       \
        }                                                                       \
    }
DEFINE_STRIPS(1)
DEFINE_STRIPS(2)
DEFINE_STRIPS(3)
DEFINE_STRIPS(4)
DEFINE_STRIPS(5)
DEFINE_STRIPS(6)
#undef DEFINE_STRIPS

static void TYPED(multiply)(const block_product *block, spacing apart) {
    static const strips_function by_height[TILE_ROWS] = {TYPED(strips_1), TYPED(strips_2),
                                                         TYPED(strips_3), TYPED(strips_4),
                                                         TYPED(strips_5), TYPED(strips_6)};
    multiply_strips(block, apart, by_height);
}

INLINE T TYPED(sum_lanes)(VECTOR values) {
    typedef T narrow __attribute__((vector_size(16)));
    union {
        VECTOR whole;
        narrow parts[VECTOR_BYTES / 16];
    } split = {values};
    narrow sum = split.parts[0];
    UNROLLED for (int i = 1; i < VECTOR_BYTES / 16; i++) sum += split.parts[i];
    T total = sum[0];
    UNROLLED for (int i = 1; i < 16 / (int)sizeof(T); i++) total += sum[i];
    return total;
}

/* The dot products of `shared` with a constant number of lines. */
INLINE void TYPED(dot_lines)(const block_product *block, const char *shared, const char *first,
                             int64_t line_step, char *result, int64_t result_step, int lines) {
    const int64_t bytes = block->depth * (int64_t)sizeof(T);
    VECTOR sums[DOT_LINES][DOT_VECTORS] = {0};
    int64_t done = 0;
    while (done + DOT_VECTORS * VECTOR_BYTES <= bytes) {
        UNROLLED for (int j = 0; j < DOT_VECTORS; j++, done += VECTOR_BYTES) {
            VECTOR scale = TYPED(load)(shared + done);
            UNROLLED for (int i = 0; i < lines; i++) {
                VECTOR values = TYPED(load)(first + i * line_step + done);
                sums[i][j] = TYPED(multiply_add)(scale, values, sums[i][j]);
            }
        }
    }
    for (; done < bytes; done += VECTOR_BYTES) {
        prefix part = prefix_of(min64(bytes - done, VECTOR_BYTES));
        VECTOR scale = (VECTOR)load_prefix(shared + done, part);
        UNROLLED for (int i = 0; i < lines; i++) {
            VECTOR values = (VECTOR)load_prefix(first + i * line_step + done, part);
            sums[i][0] = TYPED(multiply_add)(scale, values, sums[i][0]);
        }
    }
    UNROLLED for (int i = 0; i < lines; i++) {
        UNROLLED for (int j = 1; j < DOT_VECTORS; j++) sums[i][0] += sums[i][j];
        T total = TYPED(sum_lanes)(sums[i][0]), *target = (T *)(result + i * result_step);
        *target = block->accumulates ? *target + total : total;
    }
}

/* Each group of lines of the left matrix meets every column of the right while it is in cache. */
INLINE void TYPED(dot_group)(const block_product *block, int64_t index, int64_t row, int lines) {
    const matrix *left = &block->left, *right = &block->right, *result = &block->result;
    for (int64_t column = 0; column < block->columns; column++) {
        const char *shared = matrix_from(*right, 0, column).data + index * right->batch_step;
        const char *first = matrix_from(*left, row, 0).data + index * left->batch_step;
        char *target = matrix_from(*result, row, column).data + index * result->batch_step;
        TYPED(dot_lines)(block, shared, first, left->row_step, target, result->row_step, lines);
    }
}

static void TYPED(dots)(const block_product *given) {
    const block_product block = given->columns > given->rows ? block_transposed(given) : *given;
    for (int64_t index = 0; index < block.count; index++) {
        int64_t row = 0;
        for (; row + DOT_LINES <= block.rows; row += DOT_LINES)
            TYPED(dot_group)(&block, index, row, DOT_LINES);
        for (; row < block.rows; row++) TYPED(dot_group)(&block, index, row, 1);
    }
}

static void TYPED(pack_panels)(char *target, const char *source, int64_t step, int64_t depth,
                               int64_t count) {
    pack_lines(target, source, step, depth, count * (int64_t)sizeof(T), PANEL_BYTES);
}

static void TYPED(pack_strips)(char *target, const char *source, int64_t step, int64_t depth,
                               int64_t count) {
    pack_lines(target, source, step, depth, count * (int64_t)sizeof(T), TILE_ROWS * sizeof(T));
}

const matmul_kernels JOIN(JOIN(TYPED(matmul), _), ISA) = {PANEL_BYTES, TYPED(multiply), TYPED(dots),
                                                          TYPED(pack_panels), TYPED(pack_strips)};
