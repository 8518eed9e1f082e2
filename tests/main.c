/* Runs the suites that the test files have registered. `--list` names them, and Check's
 * CK_RUN_SUITE and CK_RUN_CASE choose among them. */
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SUITES = 256, TIMEOUT_SECONDS = 600 };

static struct {
    const char *name;
    Suite *suite;
} suites[MOST_SUITES];
static int suite_count;

static Suite *suite_named(const char *name) {
    for (int i = 0; i < suite_count; i++)
        if (!strcmp(suites[i].name, name)) return suites[i].suite;
    if (suite_count == MOST_SUITES) abort();
    suites[suite_count].name = name;
    return suites[suite_count++].suite = suite_create(name);
}

bool run_is_thorough(void) {
    const char *setting = getenv("THOROUGH");
    return setting && *setting;
}

void register_test(const char *suite, const TTest *test, int repeats) {
    TCase *group = tcase_create(test->name);
    tcase_set_timeout(group, TIMEOUT_SECONDS);
    if (strstr(test->name, "gpu_table_") == test->name) tcase_set_tags(group, "table");
    tcase_add_loop_test(group, test, 0, repeats);
    suite_add_tcase(suite_named(suite), group);
}

int main(int count, char **arguments) {
    SRunner *runner = srunner_create(NULL);
    for (int i = 0; i < suite_count; i++) srunner_add_suite(runner, suites[i].suite);
    bool passed = true;
    if (count > 1 && !strcmp(arguments[1], "--list")) {
        for (int i = 0; i < suite_count; i++) puts(suites[i].name);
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
