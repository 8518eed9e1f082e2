/* kiln bench: chooses rows and runs them. The rows and their measurement are in bench/. */
#include "bench/choose.h"
#include "bench/own_picture.h"
#include "bench/placements.h"
#include "bench/report.h"
#include "src/cli/command.h"
#include "src/cli/files.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "usage: kiln bench [PATTERN...] [--suite NAME|all] [--on DEVICE] [OPTION...]\n\n"
    "Checks each row's result and then times it. A pattern is a row's name, a part of names\n"
    "or a wildcard pattern, in any letter case. With no pattern, the suite is core.\n"
    "  --list           prints the rows' names\n"
    "  --json FILE      saves everything, for `kiln compare`; --csv FILE saves the figures\n"
    "  --label TEXT     names the result in comparisons\n"
    "  --quick          takes fewer samples of the same work\n"
    "  --check-only     times nothing, and saves nothing\n"
    "  --placements     times one thread, all threads, each device and auto, as crossover does\n"
    "  --trip           times the whole trip from the caller's memory and back\n"
    "  --replay         records each row as a plan, and times its replay\n"
    "  --picture FILE   uses your PNG or .npy picture for the Image rows\n"
    "  --seed N         draws the sweep's rows from another seed\n"
    "  --inputs FOLDER  saves the rows' inputs as .npy files\n\n"
    "The suites are:";

typedef struct request {
    const char *json, *csv;
    run_notes notes;
    bench_state state;
    placements places;
    const row *rows;
    int row_count;
} request;

/* Regular files are rewritten after each row, so an interrupted run keeps what it has. */
static bool save(const request *self, const measurement *results, int count, bool last) {
    return (!self->json || (!last && is_special_file(self->json)) ||
            write_json(self->json, &self->notes, results, count)) &&
           (!self->csv || (!last && is_special_file(self->csv)) ||
            write_csv(self->csv, results, count));
}

static int run_rows(request *self, measurement *results) {
    const placements *places = &self->places;
    bool several = places->count > 1, saved = true;
    self->notes.context = places->contexts[places->count - 1];
    self->state.finds_limits = !several;
    print_devices(self->notes.context);
    if (several)
        print_placements_heading(places);
    else
        print_heading();
    int tally[OUTCOME_FAILED + 1] = {0}, count = 0;
    for (int i = 0; i < self->row_count && saved; i++) {
        const measurement *first = &results[count];
        for (int place = 0; place < places->count; place++) {
            self->state.context = places->contexts[place];
            self->state.placement = places->names[place];
            measure_row(&self->state, &self->rows[i], &results[count]);
            tally[results[count++].outcome]++;
        }
        if (several)
            print_placements_row(places, first);
        else
            print_measurement(first, i + 1, self->row_count);
        saved = save(self, results, count, i + 1 == self->row_count);
    }
    if (several && saved) print_placements_summary(places, results, self->row_count);
    printf("\n%d checked and timed, %d skipped, %d failed\n", tally[OUTCOME_TIMED],
           tally[OUTCOME_SKIPPED], tally[OUTCOME_FAILED]);
    return saved && tally[OUTCOME_FAILED] == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int check_rows(request *self) {
    int failures = 0;
    self->state.context = self->places.contexts[0];
    for (int i = 0; i < self->row_count; i++) {
        measurement result;
        measure_row(&self->state, &self->rows[i], &result);
        failures += result.outcome == OUTCOME_FAILED;
        printf("%-38s %s%s\n", self->rows[i].name,
               result.outcome == OUTCOME_TIMED    ? "right"
               : result.outcome == OUTCOME_FAILED ? "FAILED: "
                                                  : "skipped: ",
               result.reason);
        fflush(stdout);
    }
    return failures > 0;
}

static int open_and_run(request *self, const command_line *line, bool compares) {
    self->places = (placements){.count = 1};
    bool opened = compares ? placements_open(&self->places, line->options)
                           : (self->places.contexts[0] = open_context(line)) != NULL;
    measurement *results = calloc((size_t)self->row_count * self->places.count, sizeof *results);
    int status = EXIT_FAILURE;
    if (opened && (results || complain("out of memory")))
        status = self->state.checks_only ? check_rows(self) : run_rows(self, results);
    free(results);
    bench_state_free(&self->state);
    placements_close(&self->places);
    return status;
}

static bool can_save_inputs(const char *folder) {
    return !folder || access(folder, W_OK | X_OK) == 0 ||
           complain("cannot write in %s: %s", folder, strerror(errno));
}

int command_bench(command_line *line) {
    request self = {0};
    const char *suite = NULL, *seed = NULL, *const * patterns;
    bool lists = false, compares = false;
    bench_state *state = &self.state;
    const option_rule options[] = {{"list", &lists},
                                   {"check-only", &state->checks_only},
                                   {"quick", &state->quick},
                                   {"replay", &state->replays},
                                   {"trip", &state->trips},
                                   {"placements", &compares},
                                   {"suite", .text = &suite},
                                   {"seed", .text = &seed},
                                   {"json", .text = &self.json},
                                   {"csv", .text = &self.csv},
                                   {"label", .text = &self.notes.label},
                                   {"picture", .text = &self.notes.picture},
                                   {"inputs", .text = &state->input_folder},
                                   {0}};
    int pattern_count, status = read_options(line, options, help, &patterns, &pattern_count);
    if (status == EXIT_SUCCESS) print_suite_names();
    if (status >= 0) return status;
    double seed_number = 1;
    if (!read_number("seed", seed, 0, UINT32_MAX, &seed_number)) return EXIT_USAGE;
    sweep_seed = (uint64_t)seed_number;
    row *rows = choose_rows(suite, pattern_count, patterns, &self.row_count);
    if (!(self.rows = rows)) return EXIT_USAGE;
    self.notes =
        (run_notes){NULL,         self.notes.label, chosen_device(line), self.notes.picture,
                    state->quick, state->replays,   state->trips};
    bool ready = can_save_inputs(state->input_folder) &&
                 (!self.notes.picture || own_picture_load(self.notes.picture));
    for (row *each = rows; ready && each < rows + self.row_count; each++) {
        if (lists) puts(each->name);
        own_picture_apply(each);
        for (int i = 0; state->trips && i < each->input_count; i++)
            each->inputs[i].view = VIEW_PACKED;
    }
    compares |= row_is_in_suite(rows, "crossover") && !line->options.on;
    status = !ready  ? EXIT_FAILURE
             : lists ? EXIT_SUCCESS
                     : open_and_run(&self, line, compares && !state->checks_only);
    own_picture_free();
    free(rows);
    return status;
}
