#include "host/opencl/emit.h"

static const char *register_type(const program *code, int index) {
    return dtype_name(code->types[index]);
}

static bool uses_complex_maths(const program *code, kiln_dtype part) {
    for (int i = 0; i < code->instruction_count; i++) {
        const instruction *step = &code->instructions[i];
        if (op_is_complex_maths(step->op, step->dtype) && dtype_component(step->dtype) == part)
            return true;
    }
    return false;
}

static void emit_template(definitions *out, const char *name, kiln_dtype dtype) {
    definitions_print(out, "#define T %s\n#include \"cl/common/%s.h\"\n#undef T\n",
                      dtype_name(dtype), name);
}

/* In the order of the types, so that a complex type's component comes before it. */
static void emit_scalar_rules(definitions *out, const program *code) {
    unsigned mask = program_type_mask(code);
    if (mask & 1U << KILN_C64) mask |= 1U << KILN_F32;
    if (mask & 1U << KILN_C128) mask |= 1U << KILN_F64;
    definitions_print(out, "#include \"cl/common/half.h\"\n");
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        if (!(mask >> dtype & 1U) || dtype == KILN_F16 || dtype_is(dtype, TYPES_KEY)) continue;
        emit_template(out, "scalar", dtype);
        if (uses_complex_maths(code, dtype)) emit_template(out, "complex_scalars", dtype);
    }
}

static void emit_instruction(definitions *out, const program *code, int index) {
    const instruction *step = &code->instructions[index];
    const char *result = register_type(code, FIRST_RESULT + index);
    definitions_print(out, " %s r%d = ", result, FIRST_RESULT + index);
    if (step->op == OP_cast)
        definitions_print(out, "from_%s_%s", dtype_name(step->dtype), result);
    else
        definitions_print(out, "%s_%s", op_table[step->op].name, dtype_name(step->dtype));
    for (int i = 0; i < op_table[step->op].operand_count; i++)
        definitions_print(out, "%sr%d", i ? ", " : "(", step->operands[i]);
    definitions_print(out, ");");
}

void emit_program(definitions *out, const program *code, bool is_fold, unsigned aligned) {
    emit_scalar_rules(out, code);
    definitions_print(out, "#define INPUTS(X)");
    for (int i = 0; i < code->input_count; i++)
        definitions_print(out, " X(%d, %s, %u)", i, register_type(code, i), aligned >> i & 1U);
    definitions_print(out, "\n#define SCALARS(X)");
    for (int i = FIRST_SCALAR; i < FIRST_SCALAR + code->scalar_count; i++)
        definitions_print(out, " X(%d, %s)", i, register_type(code, i));
    definitions_print(out, "\n#define OUTPUTS(X)");
    for (int i = 0; i < code->output_count; i++)
        definitions_print(out, " X(%d, %s, r%d, %s)", i, register_type(code, code->outputs[i]),
                          code->outputs[i], is_fold ? op_table[code->combine[i]].name : "none");
    definitions_print(out, "\n#define PROGRAM");
    for (int i = 0; i < code->instruction_count; i++) emit_instruction(out, code, i);
    definitions_print(out, "\n");
}
