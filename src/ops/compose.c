#include "src/ops/compose.h"

static array_view checked(const call *self, const array_view *result) {
    return self->status == KILN_OK ? *result : (array_view){0};
}

array_view compose_map(call *self, op_id op, const array_view *operands) {
    array_view values[MAX_OPERANDS] = {operands[0]};
    for (int i = 1; i < op_table[op].operand_count; i++) values[i] = operands[i];
    if (self->status == KILN_OK) self->status = build_map(self, op, values);
    return checked(self, values);
}

static array_view compose_constant(call *self, constant number) {
    array_view result = {0};
    if (self->status == KILN_OK) self->status = call_constant(self, number, &result);
    return checked(self, &result);
}

array_view compose_real(call *self, double number) {
    return compose_constant(self, (constant){.real = number});
}

array_view compose_integer(call *self, int64_t number) {
    return compose_constant(self, (constant){.is_integer = true, .integer = number});
}

array_view compose_cast(call *self, array_view array, kiln_dtype dtype) {
    if (self->status == KILN_OK) self->status = build_cast(self, &array, dtype);
    return checked(self, &array);
}

array_view compose_fold(call *self, op_id combine, array_view array, axis_set axes) {
    if (self->status == KILN_OK) self->status = build_fold(self, combine, &array, axes);
    return checked(self, &array);
}
