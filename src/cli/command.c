#include "src/cli/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void print_complaint(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("kiln: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

bool succeeded(kiln_status status) {
    return status == KILN_OK || complain("%s", kiln_last_error());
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

int read_options(command_line *line, const option_rule *options, const char *help,
                 const char *const **words, int *word_count) {
    char **kept = line->next;
    int count = 0;
    for (word next; next_word(line, &next);) {
        const option_rule *known = options;
        while (next.is_option && known->name && strcmp(known->name, next.text) != 0) known++;
        if (!next.is_option && words)
            kept[count++] = next.text;
        else if (!next.is_option || !known->name)
            line->failed = !complain("there is no %s%s here; see --help",
                                     next.is_option ? "option --" : "place for ", next.text);
        else if (known->flag && next.attached)
            line->failed = !complain("--%s takes no value", next.text);
        else if (known->flag)
            *known->flag = true;
        else
            *known->text = option_value(line, &next);
    }
    if (words) {
        *words = (const char *const *)kept;
        *word_count = count;
    }
    return line->failed ? EXIT_USAGE : line->wants_help ? fputs(help, stdout) == EOF : -1;
}

bool read_number(const char *name, const char *text, double lowest, double highest,
                 double *number) {
    if (!text) return true;
    char *end;
    *number = strtod(text, &end);
    return (end != text && *end == '\0' && *number >= lowest && *number <= highest) ||
           complain("--%s needs a number from %.0f to %.0f, not \"%s\"", name, lowest, highest,
                    text);
}

const char *chosen_device(const command_line *line) {
    const char *on = line->options.on ? line->options.on : getenv("KILN_ON");
    return on && *on ? on : "auto";
}

kiln_context *open_context(const command_line *line) {
    kiln_context *context;
    if (kiln_open(&line->options, &context) != KILN_OK) complain("%s", kiln_last_error());
    return context;
}
