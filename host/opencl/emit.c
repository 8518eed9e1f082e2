#include "host/opencl/emit.h"

static const char *register_type(const program *code, int index) {
    return dtype_name(code->types[index]);
}

static bool uses_complex_maths(const program *code, kiln_dtype part) {
    for (int i = 0; i < code->instruction_count; i++) {
        const instruction *step = &code->instructions[i];
        if (step->op < LINE_FOLD && op_is_complex_maths(step->op, step->dtype) &&
            dtype_component(step->dtype) == part)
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

static bool is_wide(const program *code, int index) {
    return (index < FIRST_SCALAR || index >= FIRST_RESULT) && !code->narrow[index];
}

/* Wide registers are followed by `subscript`. */
static void emit_operand(definitions *out, const program *code, const char *before, int index,
                         const char *subscript) {
    definitions_print(out, "%sr%d%s", before, index, is_wide(code, index) ? subscript : "");
}

static void emit_expression(definitions *out, const program *code, int index,
                            const char *subscript) {
    const instruction *step = &code->instructions[index];
    if (step->op == OP_cast)
        definitions_print(out, "from_%s_%s", dtype_name(step->dtype),
                          register_type(code, FIRST_RESULT + index));
    else if (step->op != LINE_SPREAD)
        definitions_print(out, "%s_%s", op_table[step->op].name, dtype_name(step->dtype));
    for (int i = 0; i < instruction_operand_count(step); i++)
        emit_operand(out, code, i ? ", " : "(", step->operands[i], subscript);
    definitions_print(out, ")");
}

static void emit_maps(definitions *out, const program *code) {
    definitions_print(out, "#define PROGRAM");
    for (int i = 0; i < code->instruction_count; i++) {
        definitions_print(out, " %s r%d = ", register_type(code, FIRST_RESULT + i),
                          FIRST_RESULT + i);
        emit_expression(out, code, i, "");
        definitions_print(out, ";");
    }
}

static void emit_line_step(definitions *out, const program *code, int index, int phase) {
    const instruction *step = &code->instructions[index];
    int result = FIRST_RESULT + index;
    const char *form = step->op == LINE_FOLD         ? "FOLD"
                       : step->op == LINE_SCAN       ? "SCAN"
                       : step->op == LINE_RECURRENCE ? "RECUR"
                       : code->narrow[result]        ? "NARROW"
                                                     : "WIDE";
    definitions_print(out, " X##_%s(%d, %s, %d, ", form, result, register_type(code, result),
                      phase);
    if (step->op < LINE_FOLD || step->op == LINE_SPREAD) {
        emit_expression(out, code, index, "[k]");
    } else {
        for (int i = 0; i < instruction_operand_count(step); i++)
            emit_operand(out, code, i ? ", " : "", step->operands[i], "[k]");
        if (step->op != LINE_RECURRENCE)
            definitions_print(out, ", %s", op_table[step->combine].name);
        if (step->op == LINE_SCAN)
            definitions_print(out, ", %d, %d", (step->flags & SCAN_REVERSED) != 0,
                              (step->flags & SCAN_SKIPS_FIRST) != 0);
    }
    definitions_print(out, ")");
}

/* A phase is a pass along the line. What depends on a fold comes a phase after it. */
static void emit_lines(definitions *out, const program *code, bool folds) {
    int ready[MAX_REGISTERS] = {0}, last = 0;
    definitions_print(out, "#define STEPS(X)");
    for (int i = 0; i < code->input_count; i++)
        definitions_print(out, " X##_%s_INPUT(%d, %s)", code->narrow[i] ? "NARROW" : "WIDE", i,
                          register_type(code, i));
    for (int i = 0; i < code->instruction_count; i++) {
        const instruction *step = &code->instructions[i];
        int phase = 0;
        for (int j = 0; j < instruction_operand_count(step); j++)
            phase = (int)max64(phase, ready[step->operands[j]]);
        emit_line_step(out, code, i, phase);
        ready[FIRST_RESULT + i] = phase + (step->op == LINE_FOLD);
        last = (int)max64(last, ready[FIRST_RESULT + i]);
    }
    for (int i = 0; i < code->output_count; i++) {
        definitions_print(out, " X##_%s(%d, %s, %d", folds ? "TOTAL" : "OUTPUT", i,
                          register_type(code, code->outputs[i]), last);
        emit_operand(out, code, ", ", code->outputs[i], "[k]");
        if (folds) definitions_print(out, ", %s", op_table[code->combine[i]].name);
        definitions_print(out, ")");
    }
    definitions_print(out, "\n#define PHASES(X)");
    for (int phase = 0; phase <= last; phase++) definitions_print(out, " X(%d)", phase);
}

void emit_program(definitions *out, const task *work_item, unsigned aligned) {
    const program *code = work_item->program;
    bool is_fold = work_item->kind == &fold_task;
    emit_scalar_rules(out, code);
    /* PoCL's macros would rename these where a skeleton passes them on as the op of a fold. */
    definitions_print(out, "#undef fmin\n#undef fmax\n");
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
    definitions_print(out, "\n");
    if (work_item->kind == &lines_task || work_item->kind == &line_fold_task)
        emit_lines(out, code, work_item->kind == &line_fold_task);
    else
        emit_maps(out, code);
    definitions_print(out, "\n");
}
