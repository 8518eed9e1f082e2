/* Vectorises along the depth, for results too narrow to fill a vector. Each line has two sums: of
 * alternate vectors, or for complex numbers of like parts and of unlike parts. */

/* Eight chains of multiply-adds cover a latency of 4 on two pipes. The prefetch covers the
 * latency of L3. */
enum { DOT_LINES = 4, DOT_AHEAD_BYTES = 512 };

INLINE void add_terms(vector sums[][2], int which, const char *shared, const char *first,
                      int64_t line_step, int lines, bool partial, prefix part) {
    vector scale = load_some(shared, partial, part);
    EACH(i, lines) {
        vector values = load_some(first + i * line_step, partial, part);
        sums[i][which] = multiply_add(scale, values, sums[i][which]);
        if (PARTS == 2) sums[i][1] = multiply_add(swap_pairs(scale), values, sums[i][1]);
    }
}

INLINE vector signs_of_part(const block_product *block, bool imaginary) {
    PART left = block->conjugates_left ? -1 : 1, right = block->conjugates_right ? -1 : 1;
    return imaginary ? splat_pairs(right, left) : splat_pairs(1, -left * right);
}

/* The dot products of `at.right` with a constant number of lines, which are rows `apart`. */
INLINE void dot_lines(const block_product *block, corner at, int lines, int64_t apart) {
    const int64_t bytes = block->depth * (int64_t)sizeof(T), step = apart * block->left.row_step;
    vector sums[DOT_LINES][2] = {0};
    int64_t done = 0;
    while (done + 2 * VECTOR_BYTES <= bytes) {
        EACH(i, lines) { __builtin_prefetch(at.left + i * step + done + DOT_AHEAD_BYTES); }
        EACH(j, 2) {
            add_terms(sums, j / PARTS, at.right + done, at.left + done, step, lines, false,
                      prefix_of(0));
            done += VECTOR_BYTES;
        }
    }
    for (; done < bytes; done += VECTOR_BYTES)
        add_terms(sums, 0, at.right + done, at.left + done, step, lines, true,
                  prefix_of(min64(bytes - done, VECTOR_BYTES)));
    EACH(i, lines) EACH(j, PARTS) {
        PART total =
            as_part(block->alpha) *
            sum_lanes(PARTS == 2 ? sums[i][j] * signs_of_part(block, j) : sums[i][0] + sums[i][1]);
        if (block->beta != 0)
            total += as_part(block->beta) *
                     ((const PART *)(at.addend + i * apart * block->addend.row_step))[j];
        ((PART *)(at.result + i * apart * block->result.row_step))[j] = total;
    }
}

INLINE char *element_at(const matrix *whole, int64_t index, int64_t row, int64_t column) {
    return matrix_from(*whole, row, column).data + index * whole->batch_step;
}

/* Each group of lines of the left matrix meets every column of the right while it is in cache. */
INLINE void dot_group(const block_product *block, int64_t index, int64_t row, int lines,
                      int64_t apart) {
    for (int64_t column = 0; column < block->columns; column++) {
        corner at = {element_at(&block->left, index, row, 0),
                     element_at(&block->right, index, 0, column),
                     element_at(&block->addend, index, row, column),
                     element_at(&block->result, index, row, column)};
        dot_lines(block, at, lines, apart);
    }
}

INLINE matrix matrix_transposed(matrix source) {
    return (matrix){source.data, source.column_step, source.row_step, source.batch_step};
}

INLINE block_product block_transposed(const block_product *block) {
    block_product other = *block;
    other.left = matrix_transposed(block->right);
    other.right = matrix_transposed(block->left);
    other.result = matrix_transposed(block->result);
    other.addend = matrix_transposed(block->addend);
    other.rows = block->columns;
    other.columns = block->rows;
    other.conjugates_left = block->conjugates_right;
    other.conjugates_right = block->conjugates_left;
    return other;
}

/* A group's lines are far apart, so that each runs on into the next group's with no new stream for
 * the prefetcher to find. */
static void dots(const block_product *given) {
    const block_product block = given->columns > given->rows ? block_transposed(given) : *given;
    const int64_t apart = block.rows / DOT_LINES;
    for (int64_t index = 0; index < block.count; index++) {
        for (int64_t row = 0; row < apart; row++) dot_group(&block, index, row, DOT_LINES, apart);
        for (int64_t row = apart * DOT_LINES; row < block.rows; row++)
            dot_group(&block, index, row, 1, 0);
    }
}
