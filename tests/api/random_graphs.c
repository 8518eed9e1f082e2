/* Seeded random graphs of maps, views and exact reductions. Each is built twice: lazily, and with
 * every step read back and copied in again on the CPU. The two must agree exactly. */
#include "tests/support/arrays.h"

#include <math.h>

enum { LEAVES = 3, MOST_STEPS = 150, RANK = 3 };

typedef struct graph {
    kiln_scope *scope;
    bool fused;
    generator source;
    int64_t sides[RANK];
    int count;
    kiln_array arrays[LEAVES + MOST_STEPS];
} graph;

static int64_t draw(graph *self, int64_t limit) { return random_below(&self->source, limit); }

static kiln_array settle(graph *self, kiln_array array) {
    if (self->fused) return array;
    tensor stored = tensor_read(self->scope, array);
    array = kiln_from(self->scope, stored.data, stored.dtype, stored.rank, stored.shape);
    tensor_free(&stored);
    return array;
}

/* Mostly a recent one, so that chains grow long. */
static kiln_array pick(graph *self) {
    int64_t back = draw(self, 3) ? draw(self, 3) : draw(self, self->count);
    return self->arrays[self->count - 1 - back];
}

/* Each of these returns an array of the graph's shape. */
static kiln_array random_view(graph *self, kiln_array x) {
    kiln_scope *s = self->scope;
    const int64_t *sides = self->sides;
    int axis = (int)draw(self, RANK);
    switch (draw(self, 5)) {
    case 0: return kiln_flip(s, x, axis);
    case 1: return kiln_reshape(s, settle(self, kiln_transpose(s, x)), RANK, sides);
    case 2: {
        int64_t start = draw(self, sides[axis]);
        return kiln_broadcast_to(s, settle(self, kiln_slice(s, x, axis, start, start + 1, 1)), RANK,
                                 sides);
    }
    case 3: {
        kiln_array turned =
            settle(self, kiln_reshape(s, x, KILN_SHAPE(sides[2], sides[0] * sides[1])));
        return kiln_reshape(s,
                            settle(self, kiln_neg(s, settle(self, kiln_flip(s, turned, axis % 2)))),
                            RANK, sides);
    }
    default: {
        int64_t kept[RANK] = {sides[0], sides[1], sides[2]};
        kept[axis] = 1;
        kiln_array extreme = settle(self, (draw(self, 2) ? kiln_min : kiln_max)(s, x, axis));
        return kiln_broadcast_to(s, kiln_reshape(s, extreme, RANK, kept), RANK, sides);
    }
    }
}

static const kiln_dtype types[] = {KILN_U8,  KILN_I16, KILN_I32, KILN_I64,
                                   KILN_F16, KILN_F32, KILN_F64};

static kiln_array random_step(graph *self) {
    static kiln_array (*const binary[])(kiln_scope *, kiln_array, kiln_array) = {
        kiln_add, kiln_add, kiln_sub, kiln_mul, kiln_fmin, kiln_maximum};
    static kiln_array (*const unary[])(kiln_scope *, kiln_array) = {kiln_neg, kiln_abs, kiln_floor,
                                                                    kiln_copy};
    kiln_scope *s = self->scope;
    kiln_array a = pick(self), b = pick(self);
    switch (draw(self, 10)) {
    case 0:
    case 1: return random_view(self, a);
    case 2: return kiln_cast(s, a, types[draw(self, sizeof types / sizeof *types)]);
    case 3: return unary[draw(self, sizeof unary / sizeof *unary)](s, a);
    case 4: return kiln_add(s, a, kiln_integer(s, draw(self, 100)));
    case 5: return kiln_where(s, settle(self, kiln_less(s, a, b)), pick(self), a);
    default: return binary[draw(self, sizeof binary / sizeof *binary)](s, a, b);
    }
}

static void build(graph *self, int most_steps) {
    for (int axis = 0; axis < RANK; axis++)
        self->sides[axis] = 1 + draw(self, axis == RANK - 1 ? 70 : 12);
    for (self->count = 0; self->count < LEAVES; self->count++) {
        tensor leaf =
            tensor_create(types[draw(self, sizeof types / sizeof *types)], RANK, self->sides);
        fill_plain(&leaf, &self->source);
        self->arrays[self->count] =
            kiln_from(self->scope, leaf.data, leaf.dtype, RANK, self->sides);
        tensor_free(&leaf);
    }
    for (int64_t steps = 2 + draw(self, most_steps - 1); steps > 0; steps--) {
        kiln_array next = settle(self, random_step(self));
        self->arrays[self->count++] = next;
    }
}

static void compare(const graph *fused, const graph *plain, int index, int seed) {
    tensor actual = tensor_read(fused->scope, fused->arrays[index]),
           expected = tensor_read(plain->scope, plain->arrays[index]);
    ck_assert(actual.dtype == expected.dtype && actual.count == expected.count);
    for (int64_t i = 0; i < actual.count; i++) {
        long double x = tensor_real(&actual, i), y = tensor_real(&expected, i);
        if (x != y && !(isnan(x) && isnan(y)))
            ck_abort_msg("seed %d, step %d, element %ld: %Lg, not %Lg", seed, index, (long)i, x, y);
    }
    tensor_free(&actual);
    tensor_free(&expected);
}

TEST_EACH(random_graphs, fused_equals_unfused, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i), *reference = open_backend(CPU_BASELINE);
    int graphs = is_opencl(_i) ? 6 : 150;
    for (int seed = 1000 * _i; seed < 1000 * _i + graphs; seed++) {
        graph fused = {kiln_begin(context), true, .source = {seed}},
              plain = {kiln_begin(reference), false, .source = {seed}};
        build(&fused, is_opencl(_i) ? 30 : MOST_STEPS);
        build(&plain, is_opencl(_i) ? 30 : MOST_STEPS);
        /* Dropped arrays may give up their buffers; the ones that stay must not. */
        int last = fused.count - 1, survivor = (int)draw(&fused, last);
        for (int i = 0; i < last - 1 && seed % 2; i++)
            if (i != survivor) kiln_drop(fused.scope, fused.arrays[i]);
        if (seed % 3)
            ASSERT_OK(kiln_eval(fused.scope, seed % 3, &fused.arrays[fused.count - seed % 3]));
        compare(&fused, &plain, last, seed);
        compare(&fused, &plain, survivor, seed);
        ASSERT_OK(kiln_end(fused.scope));
        ASSERT_OK(kiln_end(plain.scope));
    }
    close_backend(context, _i);
    close_backend(reference, CPU_BASELINE);
}
