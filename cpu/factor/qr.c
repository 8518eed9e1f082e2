/* The QR task, and column pivoting. Each pivot needs every column's remaining length, so there each
 * reflection is applied at once, in one pass over each column. */
#include "cpu/factor/householder.h"

enum {
    GROUP_COLUMNS = 16,
    /* A pass from beyond L1 takes about as long for each element as so many multiply-adds. */
    PASS_OPERATIONS = 8
};

typedef struct remaining {
    double length;
    double measured; /* the length when it was last summed afresh */
} remaining;

typedef struct pivoting {
    qr *job;
    remaining *columns;
    int64_t step;
} pivoting;

static void measure(const engine *self, block a, int64_t top, int64_t j, remaining *result) {
    result->length = result->measured = line_norm(self, block_address(a, top, j), a.rows - top);
}

/* A length is shortened by the row just finished, until cancellation has taken half of its bits
 * (Drmac and Bujanovic's test, as in LAPACK). */
static void reflect_group(const engine *self, void *context, int64_t group) {
    const pivoting *at = context;
    const block a = at->job->base.matrix;
    const int64_t left = at->step + 1 + group * GROUP_COLUMNS,
                  right = min64(left + GROUP_COLUMNS, a.columns);
    const double limit = sqrt(engine_epsilon(self));
    reflection_apply(self, &at->job->q, at->step, block_columns(a, left, right));
    for (int64_t j = left; j < right; j++) {
        remaining *column = &at->columns[j];
        if (column->length == 0) continue;
        scalar share = scalar_get(self->dtype, block_address(a, at->step, j)) / column->length;
        double kept = 1 - squared_modulus(share);
        double decay = column->length / column->measured;
        if (kept * decay * decay > limit)
            column->length *= sqrt(kept);
        else
            measure(self, a, at->step + 1, j, column);
    }
}

static void bring_longest_first(const engine *self, const pivoting *at, i32 *order) {
    const block a = at->job->base.matrix;
    int64_t first = at->step, longest = first;
    for (int64_t j = first + 1; j < a.columns; j++)
        if (at->columns[j].length > at->columns[longest].length) longest = j;
    lines rest = whole_lines(self, block_columns(a, first, a.columns), 0);
    self->kernels->swap_lines(&rest, &(i32){(i32)(longest - first)}, 0, 1);
    at->columns[longest] = at->columns[first];
    i32 held = order[first];
    order[first] = order[longest];
    order[longest] = held;
}

static void run_pivoted(const engine *self, pivoting at, i32 *order) {
    const block a = at.job->base.matrix;
    for (int64_t j = 0; j < a.columns; j++) {
        measure(self, a, 0, j, &at.columns[j]);
        order[j] = (i32)j;
    }
    for (; at.step < min64(a.rows, a.columns); at.step++) {
        int64_t j = at.step, rest = a.columns - 1 - j;
        bring_longest_first(self, &at, order);
        double beta = reflection_make(self, &at.job->q, j, block_address(a, 0, j));
        scalar_set(self->dtype, block_address(a, j, j), beta);
        engine_each(self, (double)((a.rows - j) * rest) * PASS_OPERATIONS,
                    divide_up(rest, GROUP_COLUMNS), reflect_group, &at);
    }
}

int qr_method(engine *self, const factor_problem *problem, int64_t index) {
    const int64_t m = problem->rows, n = problem->columns,
                  inner = problem->options.full ? m : min64(m, n);
    const bool pivots = factor_wants(problem, RESULT_ORDER);
    qr job = qr_reserve(self, m, n);
    remaining *columns = engine_take(self, pivots ? n * (int64_t)sizeof(remaining) : 0);
    if (!self->arena) return 0;
    block_load(self, job.base.matrix, first_input(self, problem, index), WHOLE);
    if (pivots)
        run_pivoted(self, (pivoting){&job, columns},
                    (i32 *)address_in_batch(&problem->results[RESULT_ORDER], index, sizeof(i32)));
    else
        qr_run(self, &job);
    block_copy(self, result_block(self, problem, RESULT_R, index, inner, n), job.base.matrix,
               UPPER);
    if (factor_wants(problem, RESULT_Q))
        reflections_apply(self, &job.q, FORM_Q,
                          result_block(self, problem, RESULT_Q, index, m, inner));
    return 0;
}
