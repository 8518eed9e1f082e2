/* kiln check: runs the sweep's middle size of every op on each device, and checks the results. */
#include "bench/measure.h"
#include "src/cli/command.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "usage: kiln check [OP...] [--on DEVICE] [--seed N]\n\n"
    "Runs every op, or those named, on the CPU path and each OpenCL device, or on the one named,\n"
    "and checks the results. Another seed draws other types, shapes and layouts.\n";

/* An op whose drawn type the device lacks is drawn again from the next seeds. */
enum { MOST_DRAWS = 12 };

typedef enum verdict { UNCHECKED, PASSED, FAILED, NOT_ASKED } verdict;

static char crash_advice[512];

static int count_ops(void) {
    int count = 1;
    while (kiln_op_at(count)) count++;
    return count;
}

/* The driver has the process's memory, so nothing but write is safe here. */
static void report_crash(int number) {
    if (write(STDERR_FILENO, crash_advice, strlen(crash_advice)) < 0) _exit(EXIT_FAILURE);
    signal(number, SIG_DFL);
    raise(number);
}

/* Drivers install handlers of their own as they start and build, so this is done for each op. */
static void watch_for_crash(const char *op, const char *selector) {
    snprintf(crash_advice, sizeof crash_advice,
             "\nkiln: %s crashed on %s. To keep it on the CPU, add %s to KILN_CPU_OPS, and check "
             "again.\n",
             op, selector, op);
    const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) signal(signals[i], report_crash);
}

static const row *row_for(const char *op) {
    int count;
    for (const row *each = all_rows(&count); count-- > 0; each++)
        if (!strcmp(each->op, op) && row_is_in_suite(each, "sweep") &&
            strstr(each->name, "Cached_") == each->name)
            return each;
    return NULL;
}

static verdict check_op(bench_state *state, const char *op, const char *selector, bool last_draw) {
    const row *chosen = row_for(op);
    measurement result = {.outcome = OUTCOME_SKIPPED, .reason = "it has no row in the sweep"};
    watch_for_crash(op, selector);
    if (chosen) measure_row(state, chosen, &result);
    if (result.outcome == OUTCOME_FAILED)
        printf("  %s FAILED (%s, seed %u): %s\n", op, chosen->name, (unsigned)sweep_seed,
               result.reason);
    if (result.outcome == OUTCOME_SKIPPED && last_draw)
        printf("  %s was not checked: %s\n", op, result.reason);
    fflush(stdout);
    return result.outcome == OUTCOME_TIMED    ? PASSED
           : result.outcome == OUTCOME_FAILED ? FAILED
                                              : UNCHECKED;
}

static bool summarise(const verdict *verdicts, const kiln_device_info *info, double seconds) {
    int tally[NOT_ASKED + 1] = {0};
    for (int i = 0; kiln_op_at(i); i++) tally[verdicts[i]]++;
    printf("  %d ops passed, %d failed and %d were not checked, in %.0f s\n", tally[PASSED],
           tally[FAILED], tally[UNCHECKED], seconds);
    if (tally[FAILED] == 0) return true;
    if (info->kind == KILN_DEVICE_NATIVE) {
        puts("  To use the plainest CPU kernels, set KILN_ISA=baseline");
        return false;
    }
    const char *routed = getenv("KILN_CPU_OPS");
    printf("  To keep them on the CPU, set KILN_CPU_OPS=%s", routed ? routed : "");
    for (int i = 0, printed = routed && *routed; kiln_op_at(i); i++)
        if (verdicts[i] == FAILED) printf("%s%s", printed++ ? "," : "", kiln_op_at(i)->name);
    putchar('\n');
    return false;
}

static bool check_device(command_line line, const kiln_device_info *info, const verdict *asked,
                         uint64_t seed) {
    printf("%s: %s (%s)\n", info->selector, info->name, info->driver);
    fflush(stdout);
    line.options.on = info->selector;
    bench_state state = {.context = open_context(&line), .checks_only = true};
    int count = count_ops();
    verdict *verdicts = malloc(count * sizeof *verdicts);
    bool passed = state.context && (verdicts || complain("out of memory"));
    double start = seconds_now();
    if (passed) memcpy(verdicts, asked, count * sizeof *verdicts);
    for (int draw = 0; passed && draw < MOST_DRAWS; draw++) {
        sweep_seed = seed + draw;
        for (int i = 0; i < count; i++)
            if (verdicts[i] == UNCHECKED)
                verdicts[i] =
                    check_op(&state, kiln_op_at(i)->name, info->selector, draw == MOST_DRAWS - 1);
    }
    passed = passed && summarise(verdicts, info, seconds_now() - start);
    free(verdicts);
    bench_state_free(&state);
    kiln_close(state.context);
    return passed;
}

static bool mark_asked(verdict *asked, const char *const *names, int name_count) {
    for (int i = 0; kiln_op_at(i); i++) asked[i] = name_count ? NOT_ASKED : UNCHECKED;
    for (int name = 0; name < name_count; name++) {
        const kiln_op_info *op = kiln_find_op(names[name]);
        if (!op) return complain("there is no op \"%s\"; see `kiln run --help`", names[name]);
        for (int i = 0; kiln_op_at(i); i++)
            if (kiln_op_at(i) == op) asked[i] = UNCHECKED;
    }
    return true;
}

int command_check(command_line *line) {
    const char *seed_text = NULL, *const * names;
    int name_count, status = read_options(line, (option_rule[]){{"seed", .text = &seed_text}, {0}},
                                          help, &names, &name_count);
    if (status >= 0) return status;
    double seed = 1;
    verdict *asked = malloc(count_ops() * sizeof *asked);
    bool valid = (asked || complain("out of memory")) &&
                 read_number("seed", seed_text, 0, INT32_MAX, &seed) &&
                 mark_asked(asked, names, name_count);
    kiln_context *chooser = valid ? open_context(line) : NULL;
    kiln_device_info info;
    bool passed = chooser && kiln_describe_device(chooser, 0, &info) == KILN_OK;
    bool everywhere = !strcmp(chosen_device(line), "auto");
    for (int i = 0; chooser && kiln_describe_device(chooser, i, &info) == KILN_OK; i++)
        if (everywhere || info.in_use) passed &= check_device(*line, &info, asked, (uint64_t)seed);
    kiln_close(chooser);
    free(asked);
    return !valid ? EXIT_USAGE : passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
