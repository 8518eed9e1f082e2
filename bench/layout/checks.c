/* Each moved element is traced back to its source, for the arguments that the rows use. */
#include "bench/layout/parts.h"

#include "bench/points.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_op(const row *self, const char *op) { return !strcmp(self->op, op); }

static long double element_at(const sample_array *array, const int64_t *at) {
    int64_t index = 0;
    for (int axis = 0; axis < array->rank; axis++) index = index * array->shape[axis] + at[axis];
    return sample_get(array, index);
}

static long double padded(const row *self, const sample_array *input, int64_t *at) {
    bool mirrors = !strcmp(row_argument(self, "border"), "mirror");
    for (int axis = 0; axis < input->rank; axis++) {
        int64_t last = input->shape[axis] - 1, place = at[axis] - row_integer(self, "widths");
        if (!mirrors && (place < 0 || place > last)) return 0;
        at[axis] = last - llabs(last - llabs(place));
    }
    return element_at(input, at);
}

static long double from_several(const row *self, const sample_array *inputs, int64_t *at) {
    if (is_op(self, "stack")) return element_at(&inputs[at[inputs->rank]], at);
    if (is_op(self, "concatenate")) {
        int64_t axis = row_integer(self, "axis");
        while (at[axis] >= inputs->shape[axis]) at[axis] -= inputs++->shape[axis];
        return element_at(inputs, at);
    }
    int64_t inside = at[0] - row_integer(self, "start");
    return inside >= 0 && inside < inputs[1].shape[0] ? sample_get(&inputs[1], inside)
                                                      : element_at(inputs, at);
}

/* Turns an index of the result into one of the input. False where the result is 0. */
static bool trace(const row *self, const sample_array *input, int64_t *at) {
    int64_t to[KILN_MAX_RANK];
    memcpy(to, at, sizeof to);
    if (is_op(self, "tril")) return at[1] <= at[0];
    if (is_op(self, "triu")) return at[1] >= at[0];
    if (is_op(self, "diag_embed")) return at[1] == at[0];
    if (is_op(self, "slice"))
        at[0] = row_integer(self, "start") + at[0] * row_integer(self, "step");
    if (is_op(self, "broadcast_to")) at[1] = 0;
    if (is_op(self, "diagonal")) at[2] = at[1];
    if (is_op(self, "repeat")) at[0] /= row_integer(self, "repeats");
    if (is_op(self, "flip")) {
        int64_t axis = row_integer(self, "axis");
        at[axis] = input->shape[axis] - 1 - at[axis];
    }
    if (is_op(self, "roll"))
        at[1] = (at[1] + input->shape[1] - row_integer(self, "shift")) % input->shape[1];
    for (int64_t axis = 0; axis < input->rank; axis++) {
        if (is_op(self, "tile")) at[axis] %= input->shape[axis];
        if (is_op(self, "transpose")) at[input->rank - 1 - axis] = to[axis];
        if (is_op(self, "permute_dims")) at[row_argument(self, "axes")[2 * axis] - '0'] = to[axis];
    }
    return true;
}

static verdict moved(const row *self, const sample_array *inputs, const sample_array *output,
                     int64_t index) {
    if (is_op(self, "arange")) return (verdict){index, output->dtype == KILN_F32 ? index >> 24 : 0};
    if (is_op(self, "ones")) return (verdict){1};
    if (is_op(self, "eye")) return (verdict){index / output->shape[1] == index % output->shape[1]};
    if (is_op(self, "copy") || is_op(self, "reshape")) return (verdict){sample_get(inputs, index)};
    if (is_op(self, "cast")) return (verdict){(float)sample_get(inputs, index)};
    int64_t at[KILN_MAX_RANK] = {0};
    for (int axis = output->rank - 1; axis >= 0; index /= output->shape[axis--])
        at[axis] = index % output->shape[axis];
    if (is_op(self, "pad")) return (verdict){padded(self, inputs, at)};
    if (self->input_count > 1) return (verdict){from_several(self, inputs, at)};
    return (verdict){trace(self, inputs, at) ? element_at(inputs, at) : 0};
}

int64_t check_moved(const row *self, const sample_array *inputs, const sample_array *outputs) {
    return check_points(self, inputs, outputs, moved);
}

/* Word `index` of seed 0 and stream 0. */
static uint64_t philox_word(int64_t index, bool wide) {
    uint32_t words[4] = {wide ? index / 2 : index / 4};
    for (uint32_t round = 0; round < 10; round++) {
        uint64_t low = words[0] * UINT64_C(0xd2511f53), high = words[2] * UINT64_C(0xcd9e8d57);
        uint32_t next[] = {high >> 32 ^ words[1] ^ round * 0x9e3779b9, high,
                           low >> 32 ^ words[3] ^ round * 0xbb67ae85, low};
        memcpy(words, next, sizeof words);
    }
    return wide ? (uint64_t)words[index % 2 * 2 + 1] << 32 | words[index % 2 * 2]
                : words[index % 4];
}

static verdict drawn(const row *self, const sample_array *inputs, const sample_array *output,
                     int64_t index) {
    (void)inputs;
    bool wide = output->dtype == KILN_F64;
    long double unit = wide ? 0x1p-64L : 0x1p-32L, own = philox_word(index, wide) * unit;
    if (is_op(self, "random_uniform")) return (verdict){own, wide ? 0x1p-53L : 0x1p-24L};
    if (is_op(self, "random_integers")) return (verdict){floorl(own * row_integer(self, "high"))};
    long double size =
        ldexpl((philox_word(index & ~1, wide) >> (wide ? 11 : 1)) + 0.5L, wide ? -53 : -31);
    long double radius = sqrtl(-2 * logl(size));
    long double angle = 2 * M_PIl * (philox_word(index | 1, wide) * unit - (wide ? 0.5L : 0));
    return (verdict){radius * (index % 2 ? sinl(angle) : cosl(angle)),
                     (wide ? 0x1p-49L : 0x1p-20L) * (radius + 1 / radius)};
}

int64_t check_drawn(const row *self, const sample_array *inputs, const sample_array *outputs) {
    return check_points(self, inputs, outputs, drawn);
}
