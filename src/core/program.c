#include "src/core/program.h"

#include <math.h>

/* In additions: these go one element at a time. */
enum { SERIAL_COST = 12 };

int program_input(program *code, kiln_dtype dtype) {
    if (code->input_count == MAX_INPUTS) return NO_REGISTER;
    code->types[code->input_count] = dtype_in_kernels(dtype);
    code->narrow[code->input_count] = code->adds_narrow;
    return code->input_count++;
}

int program_scalar(program *code, const constant *number, kiln_dtype dtype) {
    if (code->scalar_count == MAX_SCALARS) return NO_REGISTER;
    code->scalars[code->scalar_count] = constant_convert(number, dtype);
    code->types[FIRST_SCALAR + code->scalar_count] = dtype_in_kernels(dtype);
    return FIRST_SCALAR + code->scalar_count++;
}

static int append(program *code, int op, kiln_dtype result, const int *operands) {
    if (code->instruction_count == MAX_INSTRUCTIONS) return NO_REGISTER;
    instruction *step = &code->instructions[code->instruction_count];
    *step = (instruction){.op = op};
    for (int i = 0; i < instruction_operand_count(step); i++) {
        if (operands[i] == NO_REGISTER) return NO_REGISTER;
        step->operands[i] = operands[i];
        step->dtype = code->types[operands[i]];
    }
    code->types[FIRST_RESULT + code->instruction_count] = dtype_in_kernels(result);
    code->narrow[FIRST_RESULT + code->instruction_count] = code->adds_narrow;
    return FIRST_RESULT + code->instruction_count++;
}

/* Kernels convert between any two real types, f16 to f32, f32 or f64 to f16, and a complex type's
 * component or the other complex type to it. This gives the type to pass through, or `from`. */
static kiln_dtype cast_stepping_stone(kiln_dtype from, kiln_dtype to) {
    if (from == KILN_F16) return to == KILN_F32 ? from : KILN_F32;
    if (to == KILN_F16) return from == KILN_F64 ? from : KILN_F32;
    if (dtype_is(to, TYPES_COMPLEX) && !dtype_is(from, TYPES_COMPLEX)) return dtype_component(to);
    return from;
}

int program_cast(program *code, int source, kiln_dtype from, kiln_dtype to) {
    if (from == to || (from == KILN_BOOL && to == KILN_U8)) return source;
    if (to == KILN_BOOL) {
        int zero = program_scalar(code, &(constant){.is_integer = true}, from);
        return program_apply(code, OP_not_equal, from, (int[MAX_OPERANDS]){source, zero});
    }
    if (dtype_is(from, TYPES_COMPLEX) && !dtype_is(to, TYPES_COMPLEX)) {
        int part = append(code, OP_real, dtype_component(from), &source);
        return program_cast(code, part, dtype_component(from), to);
    }
    kiln_dtype between = cast_stepping_stone(from, to);
    if (between != from)
        return program_cast(code, program_cast(code, source, from, between), between, to);
    return append(code, OP_cast, to, &source);
}

int program_apply(program *code, op_id op, kiln_dtype dtype, const int *operands) {
    if (dtype != KILN_F16 || op == OP_nextafter)
        return append(code, op, op_result_type(op, dtype), operands);
    if (op == OP_abs || op == OP_neg) {
        constant bits = {.is_integer = true, .integer = op == OP_abs ? INT16_MAX : INT16_MAX + 1};
        int masked[] = {operands[0], program_scalar(code, &bits, KILN_U16)};
        return append(code, op == OP_abs ? OP_bitwise_and : OP_bitwise_xor, dtype, masked);
    }
    /* Each f16 result is rounded, so that fusing changes no value. */
    int widened[MAX_OPERANDS] = {operands[0]};
    for (int i = op == OP_where; i < op_table[op].operand_count; i++)
        widened[i] = program_cast(code, operands[i], KILN_F16, KILN_F32);
    kiln_dtype wide_result = op_result_type(op, KILN_F32);
    return program_cast(code, append(code, op, wide_result, widened), wide_result,
                        op_result_type(op, dtype));
}

int program_apply_line(program *code, int op, op_id combine, unsigned flags, const int *operands) {
    int result = operands[0] == NO_REGISTER ? NO_REGISTER
                                            : append(code, op, code->types[operands[0]], operands);
    if (result == NO_REGISTER) return result;
    code->instructions[result - FIRST_RESULT].combine = combine;
    code->instructions[result - FIRST_RESULT].flags = flags;
    return result;
}

int program_count(const program *code, int op, unsigned flags) {
    int count = 0;
    for (int i = 0; i < code->instruction_count; i++)
        count += code->instructions[i].op == op && (code->instructions[i].flags & flags) == flags;
    return count;
}

element combine_identity(op_id combine, kiln_dtype dtype) {
    double value = combine == OP_fmin || combine == OP_fmax ? NAN
                   : combine == OP_minimum                  ? INFINITY
                   : combine == OP_maximum                  ? -INFINITY
                                                            : combine == OP_mul;
    return constant_convert(&(constant){.real = value}, dtype);
}

unsigned program_type_mask(const program *code) {
    unsigned mask = 0;
    for (int i = 0; i < code->input_count; i++) mask |= 1U << code->types[i];
    for (int i = 0; i < code->scalar_count; i++) mask |= 1U << code->types[FIRST_SCALAR + i];
    for (int i = 0; i < code->instruction_count; i++) mask |= 1U << code->types[FIRST_RESULT + i];
    return mask;
}

int program_cost(const program *code) {
    int cost = 1;
    for (int i = 0; i < code->instruction_count; i++) {
        int op = code->instructions[i].op;
        if (op >= LINE_FOLD)
            cost += op >= LINE_SCAN ? SERIAL_COST : 1;
        else if (!code->narrow[FIRST_RESULT + i])
            cost += op_cost(op, code->instructions[i].dtype);
    }
    return cost;
}

void program_copy(program *code, kiln_dtype dtype) {
    program_init(code);
    code->outputs[code->output_count++] = program_input(code, dtype);
}
