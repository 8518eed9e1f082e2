#include "bench/sweep.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SHORTEST_PICTURE_SIDE = 8 };

uint64_t sweep_seed = 1;

static uint64_t state;
static const char *current_op;
static sweep_size current_size;

int64_t begin_draws(const char *op, sweep_size size) {
    static const int64_t bounds[][2] = {{16, 4096}, {1 << 14, 1 << 18}, {1 << 22, 1 << 24}};
    current_op = op;
    current_size = size;
    state = scramble(scramble(sweep_seed) + size);
    for (const char *letter = op; *letter; letter++) state = scramble(state + (uint8_t)*letter);
    return draw_scale(bounds[size][0], bounds[size][1]);
}

static double draw_unit(void) { return (double)((state = scramble(state)) >> 11) * 0x1p-53; }

int64_t draw_integer(int64_t lowest, int64_t highest) {
    return lowest + (int64_t)(draw_unit() * (double)(highest - lowest + 1));
}

int64_t draw_scale(int64_t lowest, int64_t highest) {
    return (int64_t)((double)lowest * pow((double)(highest + 1) / (double)lowest, draw_unit()));
}

sample_array draw_array(kiln_dtype dtype, int rank, int64_t count, const fill *rule) {
    sample_array array = {dtype, rank, .fill = rule};
    for (int axis = 0; axis < rank; axis++) {
        int later = rank - 1 - axis, other = (int)draw_integer(0, axis);
        int64_t length = later > 0 && count >> later >= 2 ? draw_scale(2, count >> later) : count;
        count /= length;
        array.shape[axis] = array.shape[other];
        array.shape[other] = length;
    }
    array.view =
        DRAW(VIEW_PACKED, VIEW_PACKED, rank > 1 ? VIEW_TRANSPOSED : VIEW_PACKED, VIEW_STEPPED);
    return array;
}

sample_array draw_picture(kiln_dtype dtype, int64_t count) {
    int64_t channels = DRAW(1, 1, 3, 4), images = draw_integer(0, 3) ? 1 : draw_integer(2, 6);
    double side = sqrt((double)count / (double)(channels * images)), stretch = 0.6 + draw_unit();
    int64_t height = (int64_t)fmax(side / stretch, SHORTEST_PICTURE_SIDE),
            width = (int64_t)fmax(side * stretch, SHORTEST_PICTURE_SIDE);
    if (images > 1) return SAMPLE(dtype, picture, images, height, width, channels);
    return channels > 1 ? SAMPLE(dtype, picture, height, width, channels)
                        : SAMPLE(dtype, picture, height, width);
}

row *add_drawn_row(const char *group, check_function *check, int input_count, sample_array input) {
    static const char *const sizes[] = {"Tiny", "Cached", "Large"};
    static const char *const views[] = {"", "_transposed", "_stepped"};
    char shape[KILN_MAX_RANK * 21] = "";
    for (int axis = 0, used = 0; axis < input.rank; axis++)
        used += snprintf(shape + used, sizeof shape - used, "%c%" PRId64, axis ? 'x' : '_',
                         input.shape[axis]);
    begin_group("sweep", group);
    return add_row(current_op, check, input_count, input, "%s_%s_%s%s%s", sizes[current_size],
                   current_op, kiln_dtype_name(input.dtype), shape, views[input.view]);
}

void extend_name(row *self, const char *label, const char *value) {
    size_t used = strlen(self->name);
    snprintf(self->name + used, sizeof self->name - used, "_%s_%s", label, value);
}
