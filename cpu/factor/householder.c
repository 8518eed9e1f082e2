#include "cpu/factor/householder.h"

#include "cpu/factor/triangle.h"
#include <string.h>

enum {
    /* A wider panel makes deeper products, but is itself factored without any. */
    NARROW_PANEL = 24,
    WIDEST_PANEL = 72,
    COUNT_PER_WIDENING = 512,
    /* A strip of the target stays in cache while every panel is applied to it. */
    STRIP_COLUMNS = 64
};

_Static_assert(2 * WIDEST_PANEL * WIDEST_PANEL * sizeof(scalar) <= SPARE_BYTES &&
                   STRIP_COLUMNS <= WIDEST_PANEL && (int)UPDATE_COLUMNS <= WIDEST_PANEL,
               "a panel's two products with a strip fit in the spare memory");

reflections reflections_reserve(engine *self, int64_t rows, int64_t count, int64_t shift) {
    int64_t width = min64(NARROW_PANEL * (1 + count / COUNT_PER_WIDENING), WIDEST_PANEL);
    return (reflections){engine_take_columns(self, rows, count), shift, width,
                         engine_take(self, count * (int64_t)sizeof(scalar)),
                         engine_take(self, round_up(count, width) * width * self->size)};
}

/* A short vector is first lengthened, or its rounding would leave the reflection not orthogonal. */
static double reflect_in_place(const engine *self, char *v, int64_t count, scalar *tau) {
    scalar alpha = scalar_get(self->dtype, v);
    double rest = line_norm(self, v + self->size, count - 1), tiny = engine_tiny(self);
    if (rest == 0 && cimag(alpha) == 0) {
        scalar_set(self->dtype, v, *tau = 0);
        return creal(alpha);
    }
    double length = hypot(cimag(alpha) == 0 ? creal(alpha) : cabs(alpha), rest);
    if (length < tiny) {
        line_divide(self, v, count, tiny);
        return reflect_in_place(self, v, count, tau) * tiny;
    }
    double beta = -copysign(length, creal(alpha));
    *tau = (beta - alpha) / beta;
    line_divide(self, v + self->size, count - 1, alpha - beta);
    scalar_set(self->dtype, v, 1);
    return beta;
}

double reflection_make(const engine *self, reflections *all, int64_t j, const char *x) {
    int64_t start = (j + all->shift) * self->size, end = all->vectors.rows * self->size;
    char *v = block_address(all->vectors, 0, j);
    memset(v, 0, start);
    memcpy(v + start, x + start, end - start);
    memset(v + end, 0, all->vectors.column_step - end);
    return reflect_in_place(self, v + start, all->vectors.rows - j - all->shift, &all->taus[j]);
}

void reflection_apply(const engine *self, const reflections *all, int64_t j, block columns) {
    lines target = whole_lines(self, columns, j + all->shift);
    const char *v = block_address(all->vectors, 0, j) + (target.data - columns.data);
    if (all->taus[j] != 0) self->kernels->reflect(&target, v, conj(all->taus[j]));
}

static block panel_vectors(const reflections *all, int64_t panel) {
    int64_t first = panel * all->panel_columns;
    return block_cut(all->vectors, first + all->shift, all->vectors.rows, first,
                     min64(first + all->panel_columns, all->vectors.columns));
}

static block panel_triangle(const engine *self, const reflections *all, int64_t panel) {
    int64_t width = all->panel_columns, count = panel_vectors(all, panel).columns;
    return packed_block(all->triangles + panel * width * width * self->size, count, count,
                        self->size);
}

/* T's inverse is the part of V^H V above the diagonal, with 1 / tau on it. */
static void seal_panel(const engine *self, const reflections *all, int64_t panel) {
    block v = panel_vectors(all, panel), t = panel_triangle(self, all, panel), inverse = t;
    inverse.data = engine_spare(self);
    block_multiply(self, 1, adjoint(v), v, 0, inverse);
    for (int64_t i = 0; i < t.rows; i++) {
        scalar tau = all->taus[panel * all->panel_columns + i];
        scalar_set(self->dtype, block_address(inverse, i, i),
                   tau == 0 ? 1 : conj(tau) / squared_modulus(tau));
    }
    block_zero(self, t);
    block_set_diagonal(self, t, 1);
    triangle_solve(self, (triangle){inverse, .upper = true}, t);
}

static void apply_panel(const engine *self, const reflections *all, int64_t panel, application how,
                        block target) {
    block v = panel_vectors(all, panel), t = panel_triangle(self, all, panel);
    v.conjugated = t.conjugated = how == TIMES_CONJUGATE;
    target = block_rows(target, target.rows - v.rows, target.rows);
    /* These lie as the target does, so that no product has to transpose it. */
    block projected =
        target.column_step == self->size
            ? packed_block(engine_spare(self), t.rows, target.columns, self->size)
            : transposed(packed_block(engine_spare(self), target.columns, t.rows, self->size));
    block weighted = projected;
    weighted.data += SPARE_BYTES / 2;
    block_multiply(self, 1, adjoint(v), target, 0, projected);
    block_multiply(self, 1, how == TIMES_ADJOINT ? adjoint(t) : t, projected, 0, weighted);
    block_multiply(self, -1, v, weighted, 1, target);
}

typedef struct applying {
    const reflections *all;
    application how;
    block target;
    int64_t panels;
} applying;

static void seal_item(const engine *self, void *context, int64_t item) {
    const reflections *all = context;
    seal_panel(self, all, all->sealed + item);
}

/* The last strips come first, since in forming Q they take the longest. */
static void apply_strip(const engine *self, void *context, int64_t item) {
    const applying *job = context;
    int64_t left = ((job->target.columns - 1) / STRIP_COLUMNS - item) * STRIP_COLUMNS;
    int64_t right = min64(left + STRIP_COLUMNS, job->target.columns);
    for (int64_t step = 0; step < job->panels; step++) {
        int64_t panel = job->how == TIMES_ADJOINT ? step : job->panels - 1 - step;
        int64_t start = job->how == FORM_Q ? max64(left, panel * job->all->panel_columns) : left;
        if (start < right)
            apply_panel(self, job->all, panel, job->how, block_columns(job->target, start, right));
    }
}

void reflections_apply(const engine *self, reflections *all, application how, block target) {
    applying job = {all, how, target, divide_up(all->vectors.columns, all->panel_columns)};
    double elements = (double)(all->vectors.rows * all->vectors.columns);
    engine_each(self, elements * (double)all->panel_columns, job.panels - all->sealed, seal_item,
                all);
    all->sealed = job.panels;
    if (how == FORM_Q) {
        block_zero(self, target);
        block_set_diagonal(self, target, 1);
    }
    engine_each(self, elements * (double)target.columns, divide_up(target.columns, STRIP_COLUMNS),
                apply_strip, &job);
}

static void factor_leaf(const engine *self, sweep *state, int64_t first, int64_t end) {
    reflections *q = &CONTAINER_OF(state, qr, base)->q;
    block a = state->matrix;
    for (int64_t j = first; j < end; j++) {
        double beta = reflection_make(self, q, j, block_address(a, 0, j));
        scalar_set(self->dtype, block_address(a, j, j), beta);
        reflection_apply(self, q, j, block_columns(a, j + 1, end));
    }
    if (end < a.columns) seal_panel(self, q, q->sealed++);
}

static void update(const engine *self, sweep *state, int64_t first, int64_t end, int64_t left,
                   int64_t right) {
    (void)end;
    apply_panel(self, &CONTAINER_OF(state, qr, base)->q, first / state->panel_columns,
                TIMES_ADJOINT, block_columns(state->matrix, left, right));
}

qr qr_reserve(engine *self, int64_t rows, int64_t columns) {
    reflections q = reflections_reserve(self, rows, min64(rows, columns), 0);
    return (qr){{engine_take_columns(self, rows, columns), q.panel_columns, q.panel_columns,
                 factor_leaf, update},
                q};
}

void qr_run(const engine *self, qr *job) {
    job->q.sealed = 0;
    sweep_run(self, &job->base);
}

void block_load(const engine *self, block columns, block source, region part) {
    block_copy(self, columns, source, part);
    block_zero_padding(self, columns);
}
