/* Prints docs/ops.md. It learns what each op of the catalog takes by calling it with each type. */
#include "bench/row.h"
#include "src/graph/context.h"
#include <kiln/kiln.h>
#include <string.h>

static const struct {
    const char *heading;
    kiln_dtype dtype;
} classes[] = {{"bool", KILN_BOOL},   {"signed", KILN_I32},  {"unsigned", KILN_U8},
               {"f16", KILN_F16},     {"f32", KILN_F32},     {"f64", KILN_F64},
               {"complex", KILN_C64}, {"128-bit", KILN_U128}};

/* Its inputs of the first one's type, or with no input its result, get the new type. Indices, and
 * other operands with a fill of their own, keep theirs. */
static kiln_array call_with(kiln_scope *scope, row asked, kiln_dtype dtype) {
    kiln_array inputs[MOST_ROW_INPUTS], results[KILN_MAX_RESULTS] = {0};
    for (int i = 0; i < asked.input_count; i++) {
        const sample_array *input = &asked.inputs[i];
        bool follows = input->dtype == asked.inputs->dtype && input->fill == asked.inputs->fill;
        inputs[i] = kiln_zeros(scope, follows ? dtype : input->dtype, input->rank, input->shape);
    }
    for (int i = 0; asked.input_count == 0 && i < asked.argument_count; i++)
        if (!strcmp(asked.arguments[i].name, "dtype"))
            snprintf(asked.arguments[i].value, sizeof asked.arguments[i].value, "%s",
                     kiln_dtype_name(dtype));
    row_call(&asked, scope, inputs, results);
    return results[0];
}

static bool has_host_step(const node *each) {
    bool found = each->kind && each->kind->host_step;
    for (int i = 0; i < each->operand_count; i++) found |= has_host_step(each->operands[i].node);
    return found;
}

typedef struct findings {
    unsigned taken;
    bool host_step;
} findings;

static void probe(kiln_context *context, const row *asked, findings *found) {
    for (int i = 0; i < COUNT_OF(classes); i++) {
        kiln_scope *scope = kiln_begin(context);
        kiln_array result = call_with(scope, *asked, classes[i].dtype);
        kiln_status status = kiln_scope_status(scope);
        slot *entry;
        if (status == KILN_OK || status == KILN_ERROR_VALUE) found->taken |= 1U << i;
        if (status == KILN_OK && handle_find(context, result, &entry) == KILN_OK)
            found->host_step |= has_host_step(entry->value.node);
        kiln_end(scope);
    }
}

enum { MOST_OPS = 1024, SEEDS = 8 };

int main(void) {
    static findings found[MOST_OPS];
    kiln_context *context;
    if (kiln_open(&(kiln_options){.on = "cpu"}, &context) != KILN_OK) return 1;
    for (sweep_seed = 1; sweep_seed <= SEEDS; sweep_seed++) {
        int count;
        for (const row *each = all_rows(&count); count-- > 0; each++)
            for (int i = 0; strstr(each->name, "Tiny_") == each->name && kiln_op_at(i); i++)
                if (!strcmp(each->op, kiln_op_at(i)->name)) probe(context, each, &found[i]);
    }
    kiln_close(context);
    puts("# Ops by type and backend\n\n`make docs` writes this table by calling each op. A mark "
         "means that its first operand, or with none its\n"
         "result, may be of that type. Every op runs on the CPU path and on OpenCL, where work in "
         "`f64` needs a device\n"
         "that has it. A host step runs on the CPU even when pinned, at the sizes that [its "
         "page](factorisations.md) gives.\n");
    printf("| `kiln_` | Summary |");
    for (int i = 0; i < COUNT_OF(classes); i++) printf(" %s |", classes[i].heading);
    printf(" OpenCL |\n|---|---|");
    for (int i = 0; i <= COUNT_OF(classes); i++) printf(":-:|");
    for (int i = 0; kiln_op_at(i); i++) {
        printf("\n| `%s` | ", kiln_op_at(i)->name);
        for (const char *letter = kiln_op_at(i)->summary; *letter; letter++)
            printf(strchr("|*<", *letter) ? "\\%c" : "%c", *letter);
        printf(" |");
        for (int type = 0; type < COUNT_OF(classes); type++)
            printf(found[i].taken >> type & 1U ? " x |" : " |");
        printf(found[i].host_step ? " or a host step |" : " x |");
    }
    return putchar('\n') == EOF;
}
