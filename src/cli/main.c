/* The kiln command. It uses the public API only. */
#include "src/cli/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    int (*run)(command_line *line);
} commands[] = {
    {"devices", "list the devices, and what `auto` would use", command_devices},
    {"run", "run one op on .npy or PNG files", command_run},
    {"bench", "check and time the benchmark's rows", command_bench},
    {"compare", "line up results, in a table or a web page", command_compare},
    {"check", "verify every op on this machine's devices", command_check},
    {"calibrate", "measure this machine for the scheduler", command_calibrate},
    {"tune", "search for a device's best kernel parameters", command_tune},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_usage(FILE *out) {
    fputs("usage: kiln COMMAND [--on auto|cpu|opencl[:N]] [--threads N] [--help] ...\n\n", out);
    for (int i = 0; i < COMMAND_COUNT; i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
}

static int dispatch(command_line *line) {
    word first;
    if (!next_word(line, &first)) {
        if (!line->failed) print_usage(line->wants_help ? stdout : stderr);
        return line->wants_help && !line->failed ? EXIT_SUCCESS : EXIT_USAGE;
    }
    if (!strcmp(first.text, "version")) return puts("kiln " KILN_VERSION) == EOF;
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (!strcmp(first.text, commands[i].name)) return commands[i].run(line);
    complain("unknown command \"%s\"", first.text);
    print_usage(stderr);
    return EXIT_USAGE;
}

int main(int count, char **arguments) {
    command_line line = {.next = arguments + (count > 0)};
    int status = dispatch(&line);
    if ((fflush(stdout) == 0 && !ferror(stdout)) || status != EXIT_SUCCESS) return status;
    complain("cannot write to standard output");
    return EXIT_FAILURE;
}
