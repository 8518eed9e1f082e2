/* The kiln command's subcommands, and what they share. */
#ifndef SRC_CLI_COMMAND_H
#define SRC_CLI_COMMAND_H

#include <kiln/kiln.h>

enum { EXIT_USAGE = 2 };

/* What is left of the command line. */
typedef struct command_line {
    char **next;
    kiln_options options; /* from --on and --threads */
    bool wants_help, failed;
    bool options_ended; /* by "--" */
} command_line;

/* One word, or an option with the text after its "=". */
typedef struct word {
    bool is_option;
    char *text; /* an option's name has no leading dashes */
    const char *attached;
} word;

/* False at the end or after an error. It deals with the options that every subcommand takes. */
bool next_word(command_line *line, word *result);

/* The option's value: attached, or the next word. NULL, with the error reported, if it has none. */
const char *option_value(command_line *line, const word *option);

/* Prints "kiln: " and the message to standard error, and returns false. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* NULL, with the error reported, on failure. */
kiln_context *open_context(const command_line *line);

int command_devices(command_line *line);
int command_run(command_line *line);
int command_bench(command_line *line);

#endif
