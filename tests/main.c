/* Runs the suites that the test files have registered. `--list` names them, `--list table` those
 * with a case table, and Check's CK_RUN_SUITE and CK_RUN_CASE choose among them. */
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SUITES = 256, TIMEOUT_SECONDS = 600 };

static struct {
    const char *name;
    Suite *suite;
    bool has_table;
} suites[MOST_SUITES];
static int suite_count;

static int suite_named(const char *name) {
    for (int i = 0; i < suite_count; i++)
        if (!strcmp(suites[i].name, name)) return i;
    if (suite_count == MOST_SUITES) abort();
    suites[suite_count].name = name;
    suites[suite_count].suite = suite_create(name);
    return suite_count++;
}

bool run_is_thorough(void) {
    const char *setting = getenv("THOROUGH");
    return setting && *setting;
}

void register_test(const char *suite, const TTest *test, int repeats) {
    TCase *group = tcase_create(test->name);
    tcase_set_timeout(group, TIMEOUT_SECONDS);
    int number = suite_named(suite);
    bool is_table = strstr(test->name, "gpu_table_") == test->name;
    suites[number].has_table |= is_table;
    tcase_set_tags(group, is_table                                         ? "table"
                          : strstr(test->name, "cpu_table_") == test->name ? "cpu"
                                                                           : NULL);
    tcase_add_loop_test(group, test, 0, repeats);
    suite_add_tcase(suites[number].suite, group);
}

int main(int count, char **arguments) {
    SRunner *runner = srunner_create(NULL);
    for (int i = 0; i < suite_count; i++) srunner_add_suite(runner, suites[i].suite);
    bool passed = true;
    if (count > 1 && !strcmp(arguments[1], "--list")) {
        for (int i = 0; i < suite_count; i++)
            if (count == 2 || suites[i].has_table) puts(suites[i].name);
    } else {
        const char *const settings[] = {"KILN_ON", "KILN_THREADS", "KILN_ISA", "KILN_LOG"};
        for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) unsetenv(settings[i]);
        setenv("KILN_CACHE_DIR", "", 1);
        srunner_run_all(runner, CK_ENV);
        passed = srunner_ntests_failed(runner) == 0 && srunner_ntests_run(runner) > 0;
    }
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
