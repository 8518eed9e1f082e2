#include "bench/placements.h"

#include "src/cli/command.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

#define CLOSE_ENOUGH 1.1

static bool add(placements *self, const char *name, kiln_options options, const char *on,
                int threads) {
    options.on = on;
    options.threads = threads;
    self->names[self->count] = name;
    return (self->contexts[self->count++] = open_context(&(command_line){.options = options})) !=
           NULL;
}

bool placements_open(placements *self, kiln_options options) {
    self->count = 0;
    bool opened = add(self, "one thread", options, "cpu", 1) &&
                  add(self, "all threads", options, "cpu", options.threads);
    kiln_device_info info;
    for (int i = 1; opened && self->count < MOST_PLACEMENTS - 1 &&
                    kiln_describe_device(self->contexts[0], i, &info) == KILN_OK;
         i++)
        opened = add(self, info.selector, options, info.selector, options.threads);
    return opened && add(self, "auto", options, "auto", options.threads);
}

void placements_close(placements *self) {
    while (self->count > 0) kiln_close(self->contexts[--self->count]);
}

void print_placements_heading(const placements *self) {
    printf("\n%-38s", "median ms");
    for (int i = 0; i < self->count; i++) printf(" %11s", self->names[i]);
    puts("  over best  auto chose");
}

static double time_of(const measurement *result) {
    return result->outcome == OUTCOME_TIMED ? result->times.median : INFINITY;
}

static double best_before(const measurement *results, int end) {
    double best = INFINITY;
    for (int i = 0; i < end; i++) best = fmin(best, time_of(&results[i]));
    return best;
}

static double auto_over_best(const placements *self, const measurement *results) {
    return time_of(&results[self->count - 1]) / best_before(results, self->count - 1);
}

void print_placements_row(const placements *self, const measurement *results) {
    const measurement *automatic = &results[self->count - 1];
    printf("%-38s", results->row->name);
    for (int i = 0; i < self->count; i++) {
        if (results[i].outcome == OUTCOME_TIMED)
            printf(" %11.4g", 1e3 * results[i].times.median);
        else
            printf(" %11s", results[i].outcome == OUTCOME_SKIPPED ? "skipped" : "failed");
    }
    if (automatic->outcome == OUTCOME_TIMED)
        printf(" %9.2fx  %s", auto_over_best(self, results), automatic->device.selector);
    putchar('\n');
    for (int i = 0; i < self->count; i++)
        if (results[i].outcome != OUTCOME_TIMED)
            printf("    %s: %s\n", self->names[i], results[i].reason);
    fflush(stdout);
}

/* The size from which a placement stays ahead of the CPU choices before it, between two rows of the
 * group by interpolation; infinite if it never does. A group's rows grow in size. */
static double break_even(const placements *self, const measurement *results, int row_count,
                         const char *group, int which) {
    double from = INFINITY, last_size = 0, last_lead = 0;
    for (const measurement *each = results; row_count-- > 0; each += self->count) {
        if (strcmp(each->row->group, group) != 0) continue;
        double size = (double)sample_count(each->row->inputs),
               lead = log(best_before(each, which < 2 ? which : 2) / time_of(&each[which]) /
                          CLOSE_ENOUGH);
        if (!(lead > 0))
            from = INFINITY;
        else if (isinf(from))
            from = last_size > 0 && isfinite(last_lead)
                       ? last_size * pow(size / last_size, last_lead / (last_lead - lead))
                       : size;
        last_size = size;
        last_lead = lead;
    }
    return from;
}

static void print_break_even(const placements *self, const measurement *results, int row_count) {
    printf("\n%-38s %11s", "elements from which it wins by 10%", "");
    for (int i = 1; i < self->count - 1; i++) printf(" %11s", self->names[i]);
    for (int number = 0; number < row_count; number++) {
        const char *group = results[(size_t)number * self->count].row->group;
        const measurement *first = results;
        while (strcmp(first->row->group, group) != 0) first++;
        if (first != &results[(size_t)number * self->count]) continue;
        printf("\n%-50s", group);
        for (int i = 1; i < self->count - 1; i++) {
            double size = break_even(self, results, row_count, group, i);
            if (isfinite(size))
                printf(" %11.0f", size);
            else
                printf(" %11s", "never");
        }
    }
    putchar('\n');
}

void print_placements_summary(const placements *self, const measurement *results, int row_count) {
    bool sweeps_sizes = true;
    int close = 0;
    double worst = 0;
    for (int i = 0; i < row_count; i++) {
        const measurement *each = &results[(size_t)i * self->count];
        sweeps_sizes &= row_is_in_suite(each->row, "crossover");
        close += auto_over_best(self, each) <= CLOSE_ENOUGH;
        worst = fmax(worst, auto_over_best(self, each));
    }
    if (sweeps_sizes) print_break_even(self, results, row_count);
    printf("\nauto is within 10%% of the best pinned choice on %d of %d rows, and at worst %.2fx\n",
           close, row_count, worst);
}
