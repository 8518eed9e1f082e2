#include "bench/rows.h"

#include "bench/agreement.h"
#include <kiln/kiln.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_ROWS = 4096 };

static row rows[MOST_ROWS];
static int row_count;
static const char *current_family, *current_suite, *current_group;

const kiln_dtype six_types[] = {KILN_U8, KILN_I16, KILN_I32, KILN_I64, KILN_F32, KILN_F64};

const char *published_label(kiln_dtype dtype) {
    return dtype == KILN_I16   ? "s16"
           : dtype == KILN_I32 ? "s32"
           : dtype == KILN_I64 ? "s64"
                               : kiln_dtype_name(dtype);
}

void begin_group(const char *suite, const char *group) {
    current_suite = suite;
    current_group = group;
}

row *add_row(const char *op, check_function *check, int input_count, sample_array input,
             const char *format, ...) {
    if (row_count == MOST_ROWS) abort();
    const kiln_op_info *listed = kiln_find_op(op);
    row *added = &rows[row_count++];
    *added = (row){.suite = current_suite,
                   .family = current_family,
                   .group = current_group,
                   .op = op,
                   .check = check ? check : check_agreement,
                   .input_count = input_count,
                   .result_count = listed ? listed->result_count : 1};
    for (int i = 0; i < input_count; i++) added->inputs[i] = input;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added->name, sizeof added->name, format, arguments);
    va_end(arguments);
    return added;
}

row *last_row(void) { return &rows[row_count - 1]; }

void set_text(row *self, const char *name, const char *value) {
    self->arguments[self->argument_count].name = name;
    snprintf(self->arguments[self->argument_count++].value, sizeof self->arguments->value, "%s",
             value);
}

void set_number(row *self, const char *name, double value) {
    char text[sizeof self->arguments->value];
    snprintf(text, sizeof text, "%.15g", value);
    set_text(self, name, text);
}

void allow_rounding(row *self) {
    self->tolerance = self->inputs->dtype != KILN_F32 && self->inputs->dtype != KILN_F64;
}

const char *row_argument(const row *self, const char *name) {
    for (int i = 0; i < self->argument_count; i++)
        if (!strcmp(self->arguments[i].name, name)) return self->arguments[i].value;
    abort();
}

int64_t row_integer(const row *self, const char *name) {
    return strtoll(row_argument(self, name), NULL, 10);
}

bool row_has_flag(const row *self, const char *name) {
    for (int i = 0; i < self->argument_count; i++)
        if (!strcmp(self->arguments[i].name, name))
            return !strcmp(self->arguments[i].value, "true");
    return false;
}

void row_call(const row *self, kiln_scope *scope, const kiln_array *inputs, kiln_array *results) {
    if (self->build) {
        self->build(self, scope, inputs, results);
        return;
    }
    kiln_array operands[MOST_ROW_INPUTS + 1];
    memcpy(operands, inputs, self->input_count * sizeof *inputs);
    if (self->has_constant) operands[self->input_count] = kiln_integer(scope, self->constant);
    kiln_argument arguments[MOST_ROW_ARGUMENTS];
    for (int i = 0; i < self->argument_count; i++)
        arguments[i] = (kiln_argument){self->arguments[i].name, self->arguments[i].value};
    kiln_call_many(scope, self->op, self->input_count + self->has_constant, operands,
                   self->argument_count, arguments, results);
}

const row *all_rows(int *count) {
#define ADD_FAMILY(family)    \
    current_family = #family; \
    add_##family##_rows();
    static uint64_t drawn_from;
    if (row_count == 0 || drawn_from != sweep_seed) {
        row_count = 0;
        drawn_from = sweep_seed;
        EACH_ROW_FAMILY(ADD_FAMILY)
    }
    *count = row_count;
    return rows;
}

bool row_is_in_suite(const row *self, const char *suite) {
    if (!strcasecmp(suite, "all"))
        return !strstr(self->suite, "huge") && strcmp(self->suite, "sweep") != 0 &&
               strcmp(self->suite, "crossover") != 0;
    return !strcasecmp(suite, self->suite) ||
           (!strcasecmp(suite, "arrayfire") && !strcmp(self->suite, "core"));
}

const row *find_row(const char *name) {
    int count;
    for (const row *each = all_rows(&count); count-- > 0; each++)
        if (!strcasecmp(each->name, name)) return each;
    return NULL;
}
