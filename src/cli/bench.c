/* kiln bench: chooses rows and runs them. The rows and their measurement are in bench/. */
#include "bench/report.h"
#include "src/cli/command.h"
#include "src/cli/files.h"
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char help[] =
    "usage: kiln bench [PATTERN...] [--suite NAME|all] [--on DEVICE] [--list] [--quick]\n"
    "                  [--replay] [--json FILE] [--csv FILE] [--inputs FOLDER]\n\n"
    "Checks each row's result and then times it. A pattern is a row's name, a part of names\n"
    "or a wildcard pattern, in any letter case. With no pattern, the suite is core.\n"
    "  --quick   takes fewer samples of the same work\n"
    "  --replay  records each row as a plan, and times its replay\n"
    "  --inputs  saves the rows' inputs as .npy files\n\n"
    "The suites are:";

typedef struct request {
    const char *suite, *json, *csv, *inputs, *seed;
    bool lists, quick, replays;
    int pattern_count;
    const char **patterns;
} request;

static bool add_word(request *self, command_line *line, const word *next) {
    if (!next->is_option)
        self->patterns[self->pattern_count++] = next->text;
    else if (!strcmp(next->text, "list"))
        self->lists = true;
    else if (!strcmp(next->text, "quick"))
        self->quick = true;
    else if (!strcmp(next->text, "replay"))
        self->replays = true;
    else if (!strcmp(next->text, "suite"))
        self->suite = option_value(line, next);
    else if (!strcmp(next->text, "seed"))
        self->seed = option_value(line, next);
    else if (!strcmp(next->text, "json"))
        self->json = option_value(line, next);
    else if (!strcmp(next->text, "inputs"))
        self->inputs = option_value(line, next);
    else if (!strcmp(next->text, "csv"))
        self->csv = option_value(line, next);
    else
        return complain("bench has no option --%s", next->text);
    return !line->failed;
}

/* A whole name chooses that row alone, even if it is part of longer names. */
static bool mark_matches(const char *pattern, const char *suite, const row *rows, int count,
                         bool *chosen) {
    bool whole = false, any = false;
    for (int i = 0; i < count; i++) whole |= !strcasecmp(pattern, rows[i].name);
    for (int i = 0; i < count; i++) {
        bool matches = fnmatch(pattern, rows[i].name, FNM_CASEFOLD) == 0 ||
                       (!whole && strcasestr(rows[i].name, pattern));
        bool in_all = !strstr(rows[i].suite, "huge"); /* those need tens of GiB */
        if (matches && ((in_all && !strcasecmp(suite, "all")) || !strcasecmp(suite, rows[i].suite)))
            any = chosen[i] = true;
    }
    return any;
}

/* Sets each result's row, and returns how many there are; 0 after an error. */
static int choose_rows(const request *self, const row *rows, int count, measurement *results) {
    const char *suite = self->suite ? self->suite : self->pattern_count ? "all" : "core";
    bool *chosen = calloc(count, sizeof *chosen);
    if (!chosen) return complain("out of memory");
    bool valid = mark_matches("*", suite, rows, count, chosen) ||
                 complain("there is no suite \"%s\"; see `kiln bench --help`", suite);
    if (self->pattern_count > 0) memset(chosen, 0, count * sizeof *chosen);
    for (int i = 0; valid && i < self->pattern_count; i++)
        valid = mark_matches(self->patterns[i], suite, rows, count, chosen) ||
                complain("no row matches \"%s\"; see `kiln bench --list`", self->patterns[i]);
    int total = 0;
    for (int i = 0; valid && i < count; i++)
        if (chosen[i]) results[total++].row = &rows[i];
    free(chosen);
    return total;
}

/* Regular files are rewritten after each row, so an interrupted run keeps what it has. */
static bool save(const request *self, kiln_context *context, const measurement *results, int count,
                 bool last) {
    return (!self->json || (!last && is_special_file(self->json)) ||
            write_json(self->json, context, results, count)) &&
           (!self->csv || (!last && is_special_file(self->csv)) ||
            write_csv(self->csv, results, count));
}

static int run_rows(const request *self, const command_line *line, measurement *results,
                    int total) {
    bench_state state = {.context = open_context(line),
                         .quick = self->quick,
                         .replays = self->replays,
                         .input_folder = self->inputs};
    if (!state.context) return EXIT_FAILURE;
    print_heading(state.context);
    int tally[OUTCOME_FAILED + 1] = {0};
    bool saved = true;
    for (int i = 0; i < total && saved; i++) {
        measure_row(&state, results[i].row, &results[i]);
        print_measurement(&results[i], i + 1, total);
        tally[results[i].outcome]++;
        saved = save(self, state.context, results, i + 1, i + 1 == total);
    }
    printf("\n%d checked and timed, %d skipped, %d failed\n", tally[OUTCOME_TIMED],
           tally[OUTCOME_SKIPPED], tally[OUTCOME_FAILED]);
    bench_state_free(&state);
    return saved && tally[OUTCOME_FAILED] == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int print_help(const row *rows, int count) {
    fputs(help, stdout);
    for (int i = 0; i < count; i++) {
        int first = 0;
        while (strcmp(rows[first].suite, rows[i].suite) != 0) first++;
        if (first == i) printf(" %s", rows[i].suite);
    }
    return putchar('\n') == EOF;
}

static int perform(request *self, command_line *line) {
    for (word next; next_word(line, &next);) line->failed = !add_word(self, line, &next);
    if (line->failed) return EXIT_USAGE;
    if (self->seed) sweep_seed = strtoull(self->seed, NULL, 10);
    int count;
    const row *rows = all_rows(&count);
    if (line->wants_help) return print_help(rows, count);
    measurement *results = calloc(count, sizeof *results);
    int total = results ? choose_rows(self, rows, count, results) : complain("out of memory");
    for (int i = 0; self->lists && i < total; i++) puts(results[i].row->name);
    int status = total == 0    ? EXIT_USAGE
                 : self->lists ? EXIT_SUCCESS
                               : run_rows(self, line, results, total);
    free(results);
    return status;
}

int command_bench(command_line *line) {
    int words = 1;
    while (line->next[words - 1]) words++;
    request self = {.patterns = calloc(words, sizeof(const char *))};
    int status = self.patterns ? perform(&self, line) : !complain("out of memory");
    free(self.patterns);
    return status;
}
