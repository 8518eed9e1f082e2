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

/* An option that sets `flag` or else `text`. A list ends with {0}. */
typedef struct option_rule {
    const char *name;
    bool *flag;
    const char **text;
} option_rule;

/* Reads the rest of the line. The words that are not options move to its start, where `words` then
 * points; with `words` NULL there may be none. Returns -1 to go on, or else the exit status. */
int read_options(command_line *line, const option_rule *options, const char *help,
                 const char *const **words, int *word_count);

/* Leaves `number` alone if `text` is NULL. Errors are reported. */
bool read_number(const char *name, const char *text, double lowest, double highest, double *number);

/* Prints "kiln: " and the message to standard error. `complain` is also false, as an analyser can
 * see. */
void print_complaint(const char *format, ...) __attribute__((format(printf, 1, 2)));
static inline bool has_complained(void) { return false; }
#define complain(...) (print_complaint(__VA_ARGS__), has_complained())

/* Reports Kiln's last error unless the status is KILN_OK. */
bool succeeded(kiln_status status);

/* From --on, or else KILN_ON, or else "auto". */
const char *chosen_device(const command_line *line);
/* NULL, with the error reported, on failure. */
kiln_context *open_context(const command_line *line);

int command_devices(command_line *line);
int command_run(command_line *line);
int command_bench(command_line *line);
int command_compare(command_line *line);
int command_check(command_line *line);
int command_calibrate(command_line *line);
int command_tune(command_line *line);

#endif
