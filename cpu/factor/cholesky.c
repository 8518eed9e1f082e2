/* Cholesky of the lower triangle of a row-major matrix. */
#include "cpu/factor/sweep.h"
#include <string.h>

/* A leaf is transposed into L1, so many rows at a time, to be worked on along its columns. */
enum { LEAF_COLUMNS = 16, CHUNK_BYTES = 1024 };

typedef struct cholesky {
    sweep base;
    int status;
} cholesky;

/* `top` is the leaf's first chunk, which holds the diagonal. Returns a status within the leaf. */
static int factor_chunk(const engine *self, block top, block chunk) {
    lines known = whole_lines(self, chunk, 0);
    for (int64_t j = 0; j < chunk.columns; j++) {
        char *line = block_address(chunk, 0, j), *diagonal = block_address(top, j, j);
        weights factors = {block_address(top, j, 0), top.column_step, true};
        bool is_top = chunk.data == top.data;
        known.count = j;
        self->kernels->eliminate(line, &known, &factors, is_top ? 1 : real_get(self, diagonal, 0));
        if (!is_top) continue;
        double pivot = real_get(self, diagonal, 0);
        if (!(pivot > 0)) return (int)j + 1;
        known.count = 0;
        self->kernels->eliminate(line, &known, &factors, sqrt(pivot));
        scalar_set(self->dtype, diagonal, sqrt(pivot));
    }
    return 0;
}

static void factor_leaf(const engine *self, sweep *state, int64_t first, int64_t end) {
    cholesky *job = CONTAINER_OF(state, cholesky, base);
    const int64_t n = state->matrix.rows, height = CHUNK_BYTES / self->size,
                  pitch = CHUNK_BYTES + CACHE_LINE;
    block top = {engine_spare(self), 0, end - first, self->size, pitch};
    for (int64_t row = first; row < n && job->status == 0; row += height) {
        block part = block_cut(state->matrix, row, min64(row + height, n), first, end), chunk = top;
        chunk.rows = part.rows;
        if (row > first) chunk.data += LEAF_COLUMNS * pitch;
        block_copy(self, chunk, part, WHOLE);
        int status = factor_chunk(self, top, chunk);
        if (status != 0) job->status = (int)first + status;
        block_copy(self, part, chunk, WHOLE);
    }
}

static void update(const engine *self, sweep *state, int64_t first, int64_t end, int64_t left,
                   int64_t right) {
    block a = state->matrix;
    block_multiply(self, -1, block_cut(a, left, a.rows, first, end),
                   adjoint(block_cut(a, left, right, first, end)), 1,
                   block_cut(a, left, a.rows, left, right));
}

/* Updates are rectangles, and so write to a band above the diagonal. */
static void clear_band(const engine *self, block a, int64_t width) {
    for (int64_t i = 0; i < a.rows - 1; i++)
        memset(block_address(a, i, i + 1), 0, min64(width, a.rows - 1 - i) * self->size);
}

int cholesky_method(engine *self, const factor_problem *problem, int64_t index) {
    const int64_t n = problem->rows;
    block result = result_block(self, problem, RESULT_ANSWER, index, n, n);
    block a = engine_take_instead(self, result);
    if (!self->arena) return 0;
    cholesky job = {{a, LEAF_COLUMNS, sweep_panel_columns(self, n), factor_leaf, update}};
    block_copy(self, a, first_input(self, problem, index), LOWER);
    sweep_run(self, &job.base);
    if (a.data == result.data)
        clear_band(self, a, max64(job.base.panel_columns, UPDATE_COLUMNS));
    else
        block_copy(self, result, a, LOWER);
    return job.status;
}
