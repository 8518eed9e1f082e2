/* Elementwise ops: promotion, broadcasting and the public functions. */
#include "src/ops/elementwise.h"
#include "src/ops/memory_order.h"
#include <inttypes.h>
#include <kiln/array.h>
#include <kiln/elementwise.h>

/* A number from kiln_scalar or kiln_integer, which has no type of its own yet. */
static const constant *as_constant(const array_view *array) {
    return array->node->op == OP_constant ? &array->node->parameters.constant : NULL;
}

kiln_status elementwise_refuse(kiln_dtype dtype) {
    return FAIL(KILN_ERROR_TYPE, "does not take %s operands", dtype_name(dtype));
}

static kiln_status admit_integer(op_id op, int64_t number, kiln_dtype *dtype) {
    if (*dtype == KILN_BOOL) *dtype = KILN_I64;
    if (!dtype_is(*dtype, TYPES_INTEGER) || dtype_holds(*dtype, number)) return KILN_OK;
    if (op_table[op].result != RESULT_BOOL)
        return FAIL(KILN_ERROR_TYPE, "the integer %" PRId64 " does not fit in %s", number,
                    dtype_name(*dtype));
    *dtype = dtype_promote(*dtype, KILN_I64);
    return KILN_OK;
}

kiln_status elementwise_type(op_id op, int count, const array_view *operands, kiln_dtype *result) {
    kiln_dtype dtype = KILN_BOOL;
    bool has_real_constant = false, has_array = false;
    for (int i = 0; i < count; i++) {
        const constant *number = as_constant(&operands[i]);
        kiln_dtype own = view_type(&operands[i]);
        if (dtype_is(own, TYPES_KEY)) return elementwise_refuse(own);
        if (!number && own != dtype) dtype = dtype_promote(dtype, own);
        has_real_constant |= number && !number->is_integer;
        has_array |= !number;
    }
    if (dtype_is(dtype, TYPES_BITS) && has_real_constant) dtype = KILN_F32;
    if (dtype_is(dtype, TYPES_BITS) && !(op_table[op].types & TYPES_BITS))
        dtype = has_array ? dtype_working_float(dtype) : KILN_F64;
    for (int i = 0; i < count; i++) {
        const constant *number = as_constant(&operands[i]);
        if (number && number->is_integer) TRY(admit_integer(op, number->integer, &dtype));
    }
    *result = dtype;
    return KILN_OK;
}

kiln_status broadcast_together(int count, array_view *operands) {
    bool same = true;
    for (int i = 1; i < count; i++)
        same &= layout_same_shape(&operands[0].layout, &operands[i].layout);
    if (same) return KILN_OK;
    layout shape = operands[0].layout;
    for (int i = 1; i < count; i++) {
        layout before = shape;
        if (!layout_join_shape(&shape, &operands[i].layout))
            return FAIL(KILN_ERROR_SHAPE, "shapes %s and %s do not broadcast", SHAPE_TEXT(&before),
                        SHAPE_TEXT(&operands[i].layout));
    }
    TRY(shape_check(shape.rank, shape.shape));
    for (int i = 0; i < count; i++) layout_broadcast(&operands[i].layout, shape.rank, shape.shape);
    return KILN_OK;
}

kiln_status elementwise_node(call *self, op_id op, kiln_dtype dtype, array_view *operands) {
    int count = op_table[op].operand_count;
    TRY(broadcast_together(count, operands));
    TRY(call_node(self, op, op_result_type(op, dtype), &operands[0].layout, count, operands,
                  operands));
    operands[0].node->operand_type = dtype;
    return KILN_OK;
}

/* No type holds both u64 and a signed integer. Where the signed one is negative, they become 1
 * and 0, which compare the same way; elsewhere u64 holds both. */
static kiln_status compare_mixed_signs(call *self, op_id op, array_view *operands, int signed_one) {
    array_view negative = operands[signed_one];
    TRY(elementwise_node(self, OP_signbit, view_type(&negative), &negative));
    for (int i = 0; i < 2; i++) {
        array_view choice[3] = {negative, negative, operands[i]};
        TRY(call_constant(self, (constant){.is_integer = true, .integer = i != signed_one},
                          &choice[1]));
        TRY(elementwise_node(self, OP_where, KILN_U64, choice));
        operands[i] = choice[0];
    }
    return elementwise_node(self, op, KILN_U64, operands);
}

/* Two products are well within pow's error bound, and agree with it on zeros and infinities. */
static kiln_status multiply_out(call *self, kiln_dtype dtype, int exponent, array_view *operands) {
    operands[1] = operands[0];
    TRY(elementwise_node(self, OP_square, dtype, operands));
    return exponent == 2
               ? KILN_OK
               : elementwise_node(self, exponent == 3 ? OP_mul : OP_square, dtype, operands);
}

/* An exponent of 2, 3 or 4 that is a plain number, or else 0. */
static int small_exponent(const array_view *exponent) {
    const constant *number = exponent->layout.rank == 0 ? as_constant(exponent) : NULL;
    return number && (number->real == 2 || number->real == 3 || number->real == 4)
               ? (int)number->real
               : 0;
}

kiln_status build_map(call *self, op_id op, array_view *operands) {
    int skipped = op == OP_where; /* its condition */
    if (skipped && dtype_is(view_type(operands), TYPES_KEY))
        return elementwise_refuse(view_type(operands));
    kiln_dtype dtype;
    TRY(elementwise_type(op, op_table[op].operand_count - skipped, operands + skipped, &dtype));
    if (dtype == KILN_BOOL && op == OP_add) op = OP_bitwise_or;
    if (dtype == KILN_BOOL && op == OP_mul) op = OP_bitwise_and;
    if (dtype == KILN_BOOL && op == OP_bitwise_invert) {
        TRY(call_constant(self, (constant){.is_integer = true}, &operands[1]));
        op = OP_equal;
    }
    if (dtype_is(dtype, TYPES_COMPLEX) && op == OP_pow) op = OP_complex_pow;
    if (dtype_is(dtype, TYPES_COMPLEX) && op == OP_sign) op = OP_complex_sign;
    if (!dtype_is(dtype, op_table[op].types)) return elementwise_refuse(dtype);
    if (op == OP_pow && dtype != KILN_F16 && small_exponent(&operands[1]))
        return multiply_out(self, dtype, small_exponent(&operands[1]), operands);
    if (dtype == KILN_F64 && op_table[op].result == RESULT_BOOL &&
        op_table[op].operand_count == 2 && dtype_is(view_type(&operands[0]), TYPES_INTEGER) &&
        dtype_is(view_type(&operands[1]), TYPES_INTEGER))
        return compare_mixed_signs(self, op, operands, view_type(&operands[0]) == KILN_U64);
    return elementwise_node(self, op, dtype, operands);
}

static kiln_array apply_map(kiln_scope *scope, const char *name, op_id op, const kiln_array *arrays,
                            bool of_truths) {
    call self;
    array_view operands[MAX_OPERANDS];
    int count = op_table[op].operand_count;
    if (!call_begin(&self, scope, name, count, arrays, operands)) return NO_ARRAY;
    axis_order order = take_memory_order(count, count, operands);
    for (int i = 0; of_truths && i < count; i++)
        operands[i] = compose_cast(&self, operands[i], KILN_BOOL);
    kiln_status status = self.status == KILN_OK ? build_map(&self, op, operands) : self.status;
    return call_end_in_order(&self, status, &order, operands);
}

static kiln_array map(kiln_scope *scope, op_id op, const kiln_array *arrays) {
    if (op != OP_clamp || (array_is_given(arrays[1]) && array_is_given(arrays[2])))
        return apply_map(scope, op_table[op].name, op, arrays, false);
    /* With no limit at all, x is its own. */
    int limit = array_is_given(arrays[1]) ? 1 : array_is_given(arrays[2]) ? 2 : 0;
    return apply_map(scope, "clamp", limit == 1 ? OP_maximum : OP_minimum,
                     (kiln_array[]){arrays[0], arrays[limit]}, false);
}

#define PARAMETERS_1 kiln_array x
#define PARAMETERS_2 kiln_array a, kiln_array b
#define PARAMETERS_3 kiln_array a, kiln_array b, kiln_array c
#define ARGUMENTS_1 x
#define ARGUMENTS_2 a, b
#define ARGUMENTS_3 a, b, c
#define MAP(name, count, ...)                                            \
    kiln_array kiln_##name(kiln_scope *scope, PARAMETERS_##count) {      \
        return map(scope, OP_##name, (kiln_array[]){ARGUMENTS_##count}); \
    }
#include "src/core/maps.def"

kiln_array kiln_where(kiln_scope *scope, kiln_array condition, kiln_array a, kiln_array b) {
    return map(scope, OP_where, (kiln_array[]){condition, a, b});
}

kiln_status build_cast(call *self, array_view *array, kiln_dtype dtype) {
    if (!dtype_is_valid(dtype))
        return FAIL(KILN_ERROR_TYPE, "%d is not an element type", (int)dtype);
    kiln_dtype own = view_type(array);
    if (own == dtype && !as_constant(array)) return KILN_OK;
    if (dtype_is(own, TYPES_KEY) || dtype_is(dtype, TYPES_KEY))
        return FAIL(KILN_ERROR_TYPE, "cannot convert %s to %s: 128-bit integers are only sort keys",
                    dtype_name(own), dtype_name(dtype));
    return call_cast(self, array, dtype);
}

kiln_array kiln_cast(kiln_scope *scope, kiln_array x, kiln_dtype dtype) {
    call self;
    array_view array;
    if (!call_begin(&self, scope, "cast", 1, &x, &array)) return NO_ARRAY;
    axis_order order = take_memory_order(1, 1, &array);
    return call_end_in_order(&self, build_cast(&self, &array, dtype), &order, &array);
}

kiln_array kiln_copy(kiln_scope *scope, kiln_array x) {
    call self;
    array_view array;
    if (!call_begin(&self, scope, "copy", 1, &x, &array)) return NO_ARRAY;
    return call_end(&self, call_cast(&self, &array, view_type(&array)), &array);
}

/* The bitwise op on the operands' truth values. */
static kiln_array logical(kiln_scope *scope, const char *name, op_id op, const kiln_array *arrays) {
    return apply_map(scope, name, op, arrays, true);
}

kiln_array kiln_logical_and(kiln_scope *scope, kiln_array a, kiln_array b) {
    return logical(scope, "logical_and", OP_bitwise_and, (kiln_array[]){a, b});
}

kiln_array kiln_logical_or(kiln_scope *scope, kiln_array a, kiln_array b) {
    return logical(scope, "logical_or", OP_bitwise_or, (kiln_array[]){a, b});
}

kiln_array kiln_logical_xor(kiln_scope *scope, kiln_array a, kiln_array b) {
    return logical(scope, "logical_xor", OP_bitwise_xor, (kiln_array[]){a, b});
}

kiln_array kiln_logical_not(kiln_scope *scope, kiln_array x) {
    return logical(scope, "logical_not", OP_bitwise_invert, &x);
}

static kiln_array make_constant(kiln_scope *scope, const char *name, constant number) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, name, 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&self, call_constant(&self, number, &result), &result);
}

kiln_array kiln_scalar(kiln_scope *scope, double value) {
    return make_constant(scope, "scalar", (constant){.real = value});
}

kiln_array kiln_integer(kiln_scope *scope, int64_t value) {
    return make_constant(scope, "integer", (constant){.is_integer = true, .integer = value});
}
