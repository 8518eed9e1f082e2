/* kiln run: any op of the catalog, on files. */
#include "src/cli/array_file.h"
#include "src/cli/command.h"

#include "src/cli/timing.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_FILES = 256, MOST_ARGUMENTS = 16, FEWEST_SAMPLES = 5 };
#define TIMING_SECONDS 0.3

typedef struct request {
    const kiln_op_info *op;
    const char *outputs[KILN_MAX_RESULTS];
    bool timed;
    int output_count, file_count, argument_count;
    const char *paths[MOST_FILES];
    kiln_argument arguments[MOST_ARGUMENTS];

    kiln_array arrays[MOST_FILES];
} request;

static void print_parameter(const kiln_parameter_info *parameter) {
    static const char *const placeholders[] = {
        [KILN_PARAMETER_INTEGER] = " N",
        [KILN_PARAMETER_REAL] = " X",
        [KILN_PARAMETER_FLAG] = "",
        [KILN_PARAMETER_CHOICE] = " ",
        [KILN_PARAMETER_AXIS] = " N|N,N,...|all",
        [KILN_PARAMETER_TEXT] = " TEXT",
        [KILN_PARAMETER_BOUND] = " N",
        [KILN_PARAMETER_INTEGERS] = " N,N,...",
    };
    printf("%26s--", "");
    for (const char *letter = parameter->name; *letter; letter++)
        putchar(*letter == '_' ? '-' : *letter);
    fputs(placeholders[parameter->kind], stdout);
    for (int i = 0; parameter->choices && parameter->choices[i]; i++)
        printf("%s%s", i ? "|" : "", parameter->choices[i]);
    if (parameter->kind == KILN_PARAMETER_FLAG)
        putchar('\n');
    else if (parameter->fallback)
        printf("  (default %s)\n", parameter->fallback);
    else
        puts("  (required)");
}

static void print_help(const kiln_op_info *only) {
    puts("usage: kiln run OP IN... [-o OUT] [--on DEVICE] [--time] [OP's options]\n\n"
         "Files are .npy or PNG. --time prints the median of repeated runs on resident inputs.\n"
         "An op with several results takes a -o for each, in order. With no -o, they are "
         "printed.\n\n"
         "op                  files");
    const kiln_op_info *op;
    for (int i = 0; (op = kiln_op_at(i)); i++) {
        if (only && op != only) continue;
        printf("%-22s %d%c %s\n", op->name, op->array_count,
               op->most_arrays > op->array_count ? '+' : ' ', op->summary);
        for (int j = 0; j < op->parameter_count; j++) print_parameter(&op->parameters[j]);
    }
}

static bool add_argument(request *self, command_line *line, const word *option) {
    if (!self->op) return complain("name the op before --%s", option->text);
    if (self->argument_count == MOST_ARGUMENTS) return complain("too many options");
    for (char *dash; (dash = strchr(option->text, '-'));) *dash = '_';
    for (int i = 0; i < self->op->parameter_count; i++) {
        const kiln_parameter_info *parameter = &self->op->parameters[i];
        if (strcmp(parameter->name, option->text) != 0) continue;
        const char *value = parameter->kind == KILN_PARAMETER_FLAG && !option->attached
                                ? "true"
                                : option_value(line, option);
        self->arguments[self->argument_count++] = (kiln_argument){parameter->name, value};
        return value != NULL;
    }
    return complain("%s has no option --%s; see `kiln run %s --help`", self->op->name, option->text,
                    self->op->name);
}

static bool add_word(request *self, command_line *line, const word *next) {
    if (next->is_option && (!strcmp(next->text, "o") || !strcmp(next->text, "output")))
        return self->output_count < KILN_MAX_RESULTS
                   ? (self->outputs[self->output_count++] = option_value(line, next)) != NULL
                   : complain("too many outputs");
    if (next->is_option && !strcmp(next->text, "time"))
        return self->timed = !next->attached || complain("--time takes no value");
    if (next->is_option) return add_argument(self, line, next);
    if (!self->op)
        return (self->op = kiln_find_op(next->text)) ||
               complain("there is no op \"%s\"; see `kiln run --help`", next->text);
    if (self->file_count < MOST_FILES) self->paths[self->file_count] = next->text;
    self->file_count++;
    return true;
}

static bool check_request(const request *self) {
    if (!self->op) {
        complain("run needs an op; see `kiln run --help`");
        return false;
    }
    const kiln_op_info *op = self->op;
    int most = op->most_arrays < MOST_FILES ? op->most_arrays : MOST_FILES;
    if (most > op->array_count && (self->file_count < op->array_count || self->file_count > most))
        return complain("%s takes %d to %d input files, not %d", op->name, op->array_count, most,
                        self->file_count);
    if (most == op->array_count && self->file_count != most)
        return complain("%s takes %d input file%s, not %d", op->name, most, most == 1 ? "" : "s",
                        self->file_count);
    if (self->output_count == 0) return true;
    if (self->output_count != op->result_count)
        return complain("%s has %d result%s, but -o is given %d time%s", op->name, op->result_count,
                        op->result_count == 1 ? "" : "s", self->output_count,
                        self->output_count == 1 ? "" : "s");
    for (int i = 0; i < self->output_count; i++)
        if (!array_check_output_path(self->outputs[i])) return false;
    return true;
}

static void call_op(kiln_scope *scope, const request *self, kiln_array *results) {
    kiln_call_many(scope, self->op->name, self->file_count, self->arrays, self->argument_count,
                   self->arguments, results);
}

static void evaluate_op(kiln_scope *scope, const void *state) {
    const request *self = state;
    kiln_array results[KILN_MAX_RESULTS];
    call_op(scope, self, results);
    kiln_eval(scope, self->op->result_count, results);
}

static bool perform(request *self, kiln_context *context, kiln_scope *scope) {
    for (int i = 0; i < self->file_count; i++)
        if (!array_load(scope, self->paths[i], &self->arrays[i])) return false;
    kiln_array results[KILN_MAX_RESULTS];
    call_op(scope, self, results);
    /* No file is written unless every result can be had. */
    if (self->output_count > 1) kiln_eval(scope, self->output_count, results);
    for (int i = 0; i < self->output_count; i++)
        if (!array_save(scope, results[i], self->outputs[i])) return false;
    for (int i = 0; self->output_count == 0 && !self->timed && i < self->op->result_count; i++)
        if (!succeeded(kiln_print(scope, results[i], NULL, stdout))) return false;
    if (!self->timed) return true;
    timing times;
    return succeeded(time_op(context, evaluate_op, self, FEWEST_SAMPLES, TIMING_SECONDS, &times)) &&
           printf("median_ms=%.6f\n", 1e3 * times.median) > 0;
}

int command_run(command_line *line) {
    request self = {0};
    for (word next; next_word(line, &next);) line->failed = !add_word(&self, line, &next);
    if (line->failed || (!line->wants_help && !check_request(&self))) return EXIT_USAGE;
    if (line->wants_help) {
        print_help(self.op);
        return EXIT_SUCCESS;
    }
    kiln_context *context = open_context(line);
    bool done = context && perform(&self, context, kiln_begin(context));
    kiln_close(context);

    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
