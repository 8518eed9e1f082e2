#include "cpu/factor/engine.h"

#include "cpu/parallel.h"
#include <float.h>
#include <string.h>

enum {
    /* Rows this far apart fall into an eighth or less of L1's sets. */
    ALIASING_BYTES = 512,
    /* From here on, products lose more to that than a copy costs. */
    CROWDING_BYTES = 2048,
    /* A transposed copy goes in tiles whose source and target both stay in L1. */
    TILE_SIDE = 32,
    /* Copying an element from beyond L2 takes about as long as so many multiply-adds. */
    COPY_OPERATIONS = 8
};

double engine_epsilon(const engine *self) {
    return dtype_needs_fp64(self->dtype) ? DBL_EPSILON : FLT_EPSILON;
}

double engine_tiny(const engine *self) {
    return dtype_needs_fp64(self->dtype) ? DBL_MIN / DBL_EPSILON : FLT_MIN / FLT_EPSILON;
}

void *engine_take(engine *self, int64_t bytes) {
    char *start = self->arena ? self->arena + self->taken : NULL;
    self->taken += round_up(bytes, CACHE_LINE);
    return start;
}

block engine_take_rows(engine *self, int64_t rows, int64_t columns) {
    int64_t pitch = round_up(columns * self->size, CACHE_LINE);
    if (pitch % ALIASING_BYTES == 0) pitch += CACHE_LINE;
    return (block){engine_take(self, rows * pitch), rows, columns, pitch, self->size};
}

block engine_take_instead(engine *self, block result) {
    bool crowded = result.row_step % CROWDING_BYTES == 0;
    return crowded ? engine_take_rows(self, result.rows, result.columns) : result;
}

typedef struct team {
    const engine *leader;
    item_function *function;
    void *context;
} team;

static void run_items(void *context, int64_t begin, int64_t end, int worker) {
    const team *self = context;
    engine own = *self->leader;
    own.worker = worker;
    for (int64_t item = begin; item < end; item++) self->function(&own, self->context, item);
}

void engine_each(const engine *self, double operations, int64_t count, item_function *function,
                 void *context) {
    int workers = 1;
    if (self->worker == ALL_WORKERS && count > 1) {
        int parts = dtype_parts(self->dtype);
        work cost = {.operations = operations * parts * parts,
                     .fp64 = dtype_needs_fp64(self->dtype)};
        workers = (int)min64(parallel_workers(self->products.cpu, &cost), self->products.workers);
    }
    if (workers > 1)
        parallel_for(workers, count, run_items, &(team){self, function, context});
    else
        for (int64_t item = 0; item < count; item++) function(self, context, item);
}

static factor as_factor(const engine *self, block side) {
    int shift = __builtin_ctzll(self->size);
    return (factor){side.data, 0, side.row_step >> shift, side.column_step >> shift,
                    side.conjugated && dtype_parts(self->dtype) == 2};
}

void block_multiply(const engine *self, double alpha, block left, block right, double beta,
                    block result) {
    if (result.rows == 0 || result.columns == 0) return;
    cpu_multiply(&self->products,
                 product_update(self->dtype, result.rows, result.columns, left.columns, alpha,
                                as_factor(self, left), as_factor(self, right), beta,
                                as_factor(self, result)),
                 self->worker);
}

typedef struct copying {
    block target, source;
    /* In row i, the columns from i + `from` to i + `to` are kept. */
    int64_t from, to;
} copying;

static void copy_strip(const engine *self, void *context, int64_t strip) {
    const copying *job = context;
    const block target = job->target, source = job->source;
    const int64_t size = self->size, top = strip * TILE_SIDE,
                  bottom = min64(top + TILE_SIDE, target.rows);
    const int64_t left = max64(top + job->from, 0),
                  right = min64(bottom - 1 + job->to, target.columns);
    const int64_t width = source.column_step == size ? target.columns : TILE_SIDE;
    const int64_t rows = min64(bottom, target.columns - job->from) - top;
    move_kernel move = self->products.cpu->moves->by_size[__builtin_ctzll(size)];
    for (int64_t column = left; column < right; column += width)
        move(block_address(target, top, column), target.row_step, size,
             block_address(source, top, column), source.row_step, source.column_step, rows,
             min64(width, right - column));
    for (int64_t row = top; row < bottom; row++) {
        int64_t start = clamp64(row + job->from, 0, target.columns);
        int64_t end = clamp64(row + job->to, start, target.columns);
        if (start > 0) memset(block_address(target, row, 0), 0, start * size);
        if (end < target.columns)
            memset(block_address(target, row, end), 0, (target.columns - end) * size);
    }
}

void block_copy(const engine *self, block target, block source, region part) {
    int64_t far = target.rows + target.columns;
    copying job = {target, source, part == UPPER ? 0 : -far, part == LOWER ? 1 : far};
    if (target.column_step != self->size)
        job = (copying){transposed(target), transposed(source), 1 - job.to, 1 - job.from};
    engine_each(self, (double)(target.rows * target.columns) * COPY_OPERATIONS,
                divide_up(job.target.rows, TILE_SIDE), copy_strip, &job);
}

void block_zero(const engine *self, block target) {
    if (target.column_step != self->size) target = transposed(target);
    copying job = {target, target, target.columns, target.columns};
    engine_each(self, (double)(target.rows * target.columns) * COPY_OPERATIONS / 2,
                divide_up(target.rows, TILE_SIDE), copy_strip, &job);
}

void block_set_diagonal(const engine *self, block target, scalar value) {
    for (int64_t i = 0; i < min64(target.rows, target.columns); i++)
        scalar_set(self->dtype, block_address(target, i, i), value);
}

void block_zero_padding(const engine *self, block columns) {
    int64_t bytes = columns.column_step - columns.rows * self->size;
    for (int64_t j = 0; j < columns.columns && bytes > 0; j++)
        memset(block_address(columns, columns.rows, j), 0, bytes);
}

void line_divide(const engine *self, char *line, int64_t count, scalar divisor) {
    self->kernels->eliminate(line, &(lines){.length = count * self->size}, &(weights){0}, divisor);
}

/* Squares are summed as they are, unless that overflows or loses bits. */
double line_norm(const engine *self, const char *line, int64_t count) {
    double sum = creal(self->kernels->dot(line, line, count * self->size));
    if (sum >= engine_tiny(self) && sum < INFINITY) return sqrt(sum);
    double largest = self->kernels->magnitude(line, count * self->size);
    if (largest == 0 || !isfinite(largest)) return largest;
    sum = 0;
    for (int64_t i = 0; i < count * dtype_parts(self->dtype); i++) {
        double part = real_get(self, line, i) / largest;
        sum += part * part;
    }
    return largest * sqrt(sum);
}

double block_normalise(const engine *self, block columns) {
    /* Within this range, nothing that matters overflows or underflows, even in f32. */
    const double safe = 0x1p10;
    int64_t bytes = columns.columns * columns.column_step;
    double largest = self->kernels->magnitude(columns.data, bytes);
    if (!isfinite(largest)) return NAN;
    if (largest == 0 || (largest < safe && largest > 1 / safe)) return 1;
    double unit = ldexp(1, ilogb(largest));
    line_divide(self, columns.data, bytes / self->size, unit);
    return unit;
}
