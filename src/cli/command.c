#include "src/cli/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("kiln: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return false;
}

const char *option_value(command_line *line, const word *option) {
    if (option->attached) return option->attached;
    if (*line->next) return *line->next++;
    line->failed = !complain("--%s needs a value", option->text);
    return NULL;
}

static void set_threads(command_line *line, const char *text) {
    if (!text) return;
    char *end;
    long count = strtol(text, &end, 10);
    if (*end != '\0' || count < 1 || count > INT32_MAX)
        line->failed = !complain("--threads needs a positive number, not \"%s\"", text);
    line->options.threads = (int)count;
}

bool next_word(command_line *line, word *result) {
    while (!line->failed && *line->next) {
        char *text = *line->next++;
        *result = (word){.text = text,
                         .is_option = !line->options_ended && text[0] == '-' && text[1] != '\0'};
        if (!result->is_option) return true;
        char *rest = text + 1 + (text[1] == '-');
        result->text = strsep(&rest, "=");
        result->attached = rest;
        if (*result->text == '\0')
            line->options_ended = true;
        else if (!strcmp(result->text, "on"))
            line->options.on = option_value(line, result);
        else if (!strcmp(result->text, "threads"))
            set_threads(line, option_value(line, result));
        else if (!strcmp(result->text, "help") || !strcmp(result->text, "h"))
            line->wants_help = true;
        else
            return true;
    }
    return false;
}

kiln_context *open_context(const command_line *line) {
    kiln_context *context;
    if (kiln_open(&line->options, &context) != KILN_OK) complain("%s", kiln_last_error());
    return context;
}
