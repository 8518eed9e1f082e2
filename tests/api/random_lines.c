/* Seeded graphs of folds, scans, maps and views, fused against one op at a time. They work in
 * wrapping integers, where no order of evaluation changes a result. */
#include "tests/support/arrays.h"

enum { STEPS = 14, WANTED = 4 };

typedef struct graph {
    kiln_scope *scope;
    generator source;
    int64_t shape[3];
    int count;
    kiln_array arrays[STEPS]; /* each broadcasts to the shape */
} graph;

static int draw(graph *self, int limit) { return (int)random_below(&self->source, limit); }

static kiln_array pick(graph *self) {
    return self->arrays[self->count - 1 - draw(self, self->count < 4 ? self->count : 4)];
}

static kiln_array next_array(graph *self) {
    kiln_scope *s = self->scope;
    kiln_array a = pick(self), b = pick(self), whole = kiln_broadcast_to(s, a, 3, self->shape);
    int axis = draw(self, 2) ? 2 : draw(self, 3), window = 1 + draw(self, (int)self->shape[axis]);
    switch (draw(self, 13)) {
    case 0: return kiln_sum(s, a, kiln_keepdims(axis));
    case 1: return kiln_max(s, a, kiln_keepdims(axis));
    case 2: return kiln_sum(s, a, kiln_keepdims(KILN_AXES(axis, (axis + 1) % 3)));
    case 3:
        return kiln_sum(s, kiln_slice(s, whole, axis, self->shape[axis] > 1, KILN_OPEN, 1),
                        kiln_keepdims(axis));
    case 4: return kiln_cumsum(s, a, axis);
    case 5: return kiln_cummin(s, a, axis);
    case 6: return kiln_recurrence(s, b, a, kiln_min(s, b, kiln_keepdims(axis)), axis);
    case 7: return kiln_flip(s, a, axis);
    case 8:
        return self->shape[1] == self->shape[2] ? kiln_matrix_transpose(s, a)
                                                : kiln_roll(s, a, window, axis);
    case 9: return kiln_sum(s, kiln_rolling_sum(s, whole, axis, window), kiln_keepdims(axis));
    case 10: return kiln_mul(s, a, b);
    default:
        return kiln_sub(s, kiln_add(s, a, kiln_integer(s, 3)), kiln_add(s, b, self->arrays[0]));
    }
}

static graph build(kiln_context *context, int seed, bool fused) {
    static const int64_t sizes[] = {1, 2, 3, 5, 17, 17, 40, 1100};
    graph self = {kiln_begin(context), {seed}};
    for (int axis = 0; axis < 3; axis++) self.shape[axis] = sizes[draw(&self, 4 + 2 * axis)];
    self.arrays[self.count++] =
        kiln_random_integers(self.scope, seed, 0, -1000, 1000, KILN_I64, 3, self.shape);
    for (; self.count < STEPS; self.count++) {
        if (!fused) ASSERT_OK(kiln_eval(self.scope, 1, &self.arrays[self.count - 1]));
        self.arrays[self.count] = next_array(&self);
    }
    return self;
}

TEST_EACH(random_lines, fused_lines_equal_unfused, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i), *reference = open_backend(CPU_BASELINE);
    int graphs = !is_opencl(_i) ? 400 : run_is_thorough() ? 3 : 1;
    for (int seed = 1000 * _i; seed < 1000 * _i + graphs; seed++) {
        graph fused = build(context, seed, true), plain = build(reference, seed, false);
        for (int i = 0; i < STEPS - WANTED && seed % 2; i++)
            kiln_drop(fused.scope, fused.arrays[i]);
        if (seed % 3) ASSERT_OK(kiln_eval(fused.scope, WANTED, fused.arrays + STEPS - WANTED));
        for (int i = STEPS - 1; i >= STEPS - WANTED; i--) {
            tensor actual = tensor_read(fused.scope, fused.arrays[i]),
                   expected = tensor_read(plain.scope, plain.arrays[i]);
            ck_assert_msg(!memcmp(actual.data, expected.data, tensor_bytes(&expected)),
                          "seed %d, array %d", seed, i);
            tensor_free(&actual);
            tensor_free(&expected);
        }
        ASSERT_OK(kiln_end(fused.scope));
        ASSERT_OK(kiln_end(plain.scope));
    }
    close_backend(context, _i);
    close_backend(reference, CPU_BASELINE);
}
