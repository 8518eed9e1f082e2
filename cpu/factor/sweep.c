/* Right-looking, one panel at a time, with a look-ahead: one thread updates and factors the next
 * panel while the others update the rest. A panel is halved recursively, so that nearly all of its
 * work is products too. */
#include "cpu/factor/sweep.h"

/* A wider panel makes deeper products, but takes one thread longer. Measured on Zen 3. */
enum { ONE_PANEL_SIDE = 128, PANELS_PER_SIDE = 10, PANEL_UNIT = 32, WIDEST_PANEL = 256 };

int64_t sweep_panel_columns(const engine *self, int64_t side) {
    if (side * dtype_parts(self->dtype) <= ONE_PANEL_SIDE) return ONE_PANEL_SIDE;
    return clamp64(side / PANELS_PER_SIDE / PANEL_UNIT * PANEL_UNIT, 2 * PANEL_UNIT, WIDEST_PANEL);
}

static void factor_panel(const engine *self, sweep *state, int64_t first, int64_t end) {
    if (end - first <= state->leaf_columns) {
        state->factor_leaf(self, state, first, end);
        return;
    }
    int64_t middle = first + round_up((end - first) / 2, state->leaf_columns);
    factor_panel(self, state, first, middle);
    state->update(self, state, first, middle, middle, end);
    factor_panel(self, state, middle, end);
}

/* The panel from `first` to `end` is factored, and the next ends at `next`. */
typedef struct step {
    sweep *state;
    int64_t first, end, next;
} step;

static void advance(const engine *self, void *context, int64_t item) {
    const step *at = context;
    sweep *state = at->state;
    int64_t left = item == 0 ? at->end : at->next + (item - 1) * UPDATE_COLUMNS;
    int64_t right = item == 0 ? at->next : min64(left + UPDATE_COLUMNS, state->matrix.columns);
    if (left == right) return;
    state->update(self, state, at->first, at->end, left, right);
    if (item == 0) factor_panel(self, state, left, right);
}

void sweep_run(const engine *self, sweep *state) {
    const int64_t rows = state->matrix.rows, columns = state->matrix.columns;
    const int64_t side = min64(rows, columns), width = state->panel_columns;
    step at = {state, 0, min64(width, side)};
    factor_panel(self, state, at.first, at.end);
    for (; at.first < side && at.end < columns; at.first = at.end, at.end = at.next) {
        at.next = min64(at.end + width, side);
        double operations =
            (double)((rows - at.first) * (columns - at.end)) * (double)(at.end - at.first);
        engine_each(self, operations, 1 + divide_up(columns - at.next, UPDATE_COLUMNS), advance,
                    &at);
    }
}
