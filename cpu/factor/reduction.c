#include "cpu/factor/reduction.h"

#include <string.h>

enum {
    /* A second hand repays waking a thread; more only repay their own sums. */
    TWO_HANDS_BYTES = 256 * KIB,
    HAND_BYTES = 512 * KIB,
    MOST_HANDS = 32,
    /* A pass takes about as long for each element as so many multiply-adds in a product. */
    PASS_OPERATIONS = 16
};

static int64_t hands_for(int64_t bytes) {
    return bytes < TWO_HANDS_BYTES ? 1
                                   : power_of_two_below(clamp64(bytes / HAND_BYTES, 2, MOST_HANDS));
}

block reduction_reserve_sums(engine *self, int64_t rows, int64_t columns) {
    return engine_take_columns(self, rows, hands_for(rows * columns * self->size));
}

static void play_hand(const engine *self, void *context, int64_t hand) {
    const reduction *state = context;
    const int64_t first = state->step + 1, end = state->matrix.columns,
                  round = state->hands * GROUP_COLUMNS;
    char *sum = block_address(state->sums, 0, hand);
    memset(sum, 0, state->sums.column_step);
    for (int64_t left = (first & -round) + hand * GROUP_COLUMNS; left < end; left += round)
        if (left + GROUP_COLUMNS > first && first < end)
            state->pass(self, state, max64(left, first), min64(left + GROUP_COLUMNS, end), sum);
}

char *reduction_pass(const engine *self, reduction *state, int64_t elements) {
    state->hands = hands_for(elements * self->size);
    engine_each(self, (double)elements * PASS_OPERATIONS, state->hands, play_hand, state);
    if (state->hands == 1) return state->sums.data;
    element minus_one;
    scalar_set(self->dtype, minus_one.bytes, -1);
    lines others = whole_lines(self, block_columns(state->sums, 1, state->hands), state->step);
    self->kernels->eliminate(others.data - others.step, &others,
                             &(weights){(char *)minus_one.bytes}, 1);
    return state->sums.data;
}
