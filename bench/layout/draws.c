#include "bench/layout/draws.h"

#include <inttypes.h>
#include <kiln/kiln.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { GAP_PERIOD = 13 };

void copy_view(const row *self, kiln_scope *scope, const kiln_array *inputs, kiln_array *results) {
    row by_name = *self;
    by_name.build = NULL;
    row_call(&by_name, scope, inputs, results);
    for (int i = 0; i < self->result_count; i++) results[i] = kiln_copy(scope, results[i]);
}

void add_drawn_ops(const drawn_op *ops, int count) {
    for (const drawn_op *op = ops; op < ops + count; op++)
        for (sweep_size size = 0; size < SWEEP_SIZES; size++) {
            row *added = op->draw(op, begin_draws(op->name, size));
            if (op->view) added->build = size == SWEEP_TINY ? op->view : copy_view;
            if (!op->view || size != SWEEP_TINY) continue;
            size_t used = strlen(added->name);
            snprintf(added->name + used, sizeof added->name - used, "_view");
            added->group = "views";
        }
}

bool op_name_has(const drawn_op *op, const char *part) { return strstr(op->name, part) != NULL; }

kiln_dtype draw_ordered_type(void) {
    return DRAW(KILN_U8, KILN_I16, KILN_I32, KILN_I64, KILN_F32, KILN_F32, KILN_F32, KILN_F64,
                KILN_F64);
}

kiln_dtype draw_any_type(void) {
    return draw_integer(0, 7) ? draw_ordered_type() : (kiln_dtype)DRAW(KILN_BOOL, KILN_C64);
}

sample_array draw_operand(const drawn_op *op, kiln_dtype dtype, int64_t count) {
    return draw_array(dtype, op->least_rank + DRAW(0, 0, 1, 1, 2), count, &uniform_fill);
}

int draw_axis(row *self) {
    int axis = (int)draw_integer(0, self->inputs->rank - 1);
    set_number(self, "axis", axis);
    return axis;
}

void draw_reduced_axes(row *self) {
    if (draw_integer(0, 3)) draw_axis(self);
}

static void generate_gappy(const sample_array *array, uint64_t seed) {
    uniform_fill.generate(array, seed);
    int64_t count = sample_count(array), length = array->shape[array->rank - 1];
    for (int64_t line = 0; line < count / length; line++) {
        int64_t phase = 0;
        for (int64_t axis = array->rank - 2, rest = line; axis >= 0; rest /= array->shape[axis--])
            phase += rest % array->shape[axis];
        for (int64_t i = (phase + 1) % GAP_PERIOD; i < length; i += GAP_PERIOD)
            sample_set(array, line * length + i, NAN);
    }
}

const fill gappy_fill = {"gappy", generate_gappy};

void set_numbers(row *self, const char *name, int count, const int64_t *values) {
    char text[2 * KILN_MAX_RANK * 21] = "";
    for (int i = 0, used = 0; i < count; i++)
        used += snprintf(text + used, sizeof text - used, "%s%" PRId64, i ? "," : "", values[i]);
    set_text(self, name, text);
}
