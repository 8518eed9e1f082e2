/* kiln tune: tries each parameter's choices in turn on the benchmark row that it names. */
#include "bench/measure.h"
#include "src/cli/command.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: kiln tune [PARAMETER...] [--on opencl[:N]] [--seconds N] [--list] [--reset]\n\n"
    "Searches for the best tile and work-group sizes of an OpenCL device, for at most about\n"
    "120 seconds, and saves them. A choice must give the right result, and win twice.\n"
    "  --list   prints the parameters and their present values\n"
    "  --reset  goes back to the defaults\n";

/* Smaller gains are within the noise of a few samples. */
#define LEAST_GAIN 1.03

typedef struct search {
    bench_state state;
    int device;
} search;

static double time_with(search *self, const kiln_tunable *parameter, int value) {
    measurement result;
    kiln_set_tunable(self->state.context, self->device, parameter->name, value);
    measure_row(&self->state, find_row(parameter->row), &result);
    if (result.outcome == OUTCOME_TIMED) return result.times.median;
    printf("  %s = %d is left out: %s\n", parameter->name, value, result.reason);
    return INFINITY;
}

static void tune(search *self, const kiln_tunable *parameter, double deadline) {
    int best = parameter->value, untried = 0;
    /* CLBlast cannot go back to its own parameters, so the present value is timed before any other.
     */
    double least = fmin(time_with(self, parameter, best), time_with(self, parameter, best)),
           first = least;
    for (int i = 0; i < parameter->choice_count; i++) {
        int value = parameter->choices[i];
        if (value == parameter->value) continue;
        if (seconds_now() > deadline) {
            untried++;
            continue;
        }
        double seconds = time_with(self, parameter, value);
        if (!(seconds * LEAST_GAIN < least)) continue;

        seconds = fmax(seconds, time_with(self, parameter, value));
        if (!(seconds * LEAST_GAIN < least)) continue;
        best = value;
        least = seconds;
    }
    kiln_set_tunable(self->state.context, self->device, parameter->name, best);
    printf("%-24s %5d -> %-5d %9.3f -> %.3f ms on %s", parameter->name, parameter->value, best,
           1e3 * first, 1e3 * least, parameter->row);
    printf(untried ? " (no time for %d choices)\n" : "\n", untried);
    fflush(stdout);
}

static void list(const kiln_tunable *parameter) {
    printf("%-24s %5d (default %d; choices", parameter->name, parameter->value,
           parameter->default_value);
    for (int i = 0; i < parameter->choice_count; i++) printf(" %d", parameter->choices[i]);
    printf("; timed on %s)\n", parameter->row);
}

/* The parameter that is named, or with no names the one with this number. False past the last. */
static bool find_parameter(const search *self, const char *const *names, int name_count, int number,
                           kiln_tunable *parameter) {
    if (name_count == 0)
        return kiln_describe_tunable(self->state.context, self->device, number, parameter) ==
               KILN_OK;
    for (int i = 0; number < name_count && kiln_describe_tunable(self->state.context, self->device,
                                                                 i, parameter) == KILN_OK;
         i++)
        if (!strcmp(parameter->name, names[number])) return true;
    return false;
}

/* Each parameter gets an equal share of the time that is left, and is saved as soon as it is done.
 */
static int visit(search *self, const char *const *names, int name_count, double seconds, bool lists,
                 bool resets) {
    kiln_tunable parameter;
    int count = 0;
    while (find_parameter(self, names, name_count, count, &parameter)) count++;
    if (count < name_count)
        return complain("there is no parameter \"%s\"; see `kiln tune --list`", names[count]) +
               EXIT_USAGE;
    double end = seconds_now() + seconds;
    const char *path = NULL;
    for (int i = 0; find_parameter(self, names, name_count, i, &parameter); i++) {
        double now = seconds_now();
        if (lists)
            list(&parameter);
        else if (resets)
            kiln_set_tunable(self->state.context, self->device, parameter.name,
                             parameter.default_value);
        else if (now < end)
            tune(self, &parameter, now + (end - now) / (count - i));
        else
            printf("%-24s was not tried: the time is up\n", parameter.name);
        if (!lists && kiln_save_tuning(self->state.context, self->device, &path) != KILN_OK)
            return !complain("%s", kiln_last_error());
    }
    if (path) printf("\nSaved in %s\n", path);
    return EXIT_SUCCESS;
}

int command_tune(command_line *line) {
    const char *seconds_text = NULL, *const * names;
    bool lists = false, resets = false;
    const option_rule options[] = {
        {"seconds", .text = &seconds_text}, {"list", &lists}, {"reset", &resets}, {0}};
    int name_count, status = read_options(line, options, help, &names, &name_count);
    if (status >= 0) return status;
    double seconds = 120;
    if (!read_number("seconds", seconds_text, 0, 1e6, &seconds)) return EXIT_USAGE;
    if (!strcmp(chosen_device(line), "auto")) line->options.on = "opencl";
    search self = {.state = {.context = open_context(line), .quick = true}};
    if (!self.state.context) return EXIT_FAILURE;
    kiln_device_info info;
    while (kiln_describe_device(self.state.context, self.device, &info) == KILN_OK && !info.in_use)
        self.device++;
    if (self.device > 0) printf("%s: %s (%s)\n\n", info.selector, info.name, info.driver);
    status = self.device > 0 ? visit(&self, names, name_count, seconds, lists, resets)
                             : complain("only OpenCL devices have parameters to tune") + EXIT_USAGE;
    bench_state_free(&self.state);
    kiln_close(self.state.context);
    return status;
}
