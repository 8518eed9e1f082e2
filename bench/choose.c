#include "bench/choose.h"

#include "src/cli/command.h"
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A whole name chooses that row alone, even if it is part of longer names. */
static bool mark_matches(const char *pattern, const char *suite, bool *chosen) {
    int count;
    const row *rows = all_rows(&count);
    bool whole = find_row(pattern) != NULL, any = false;
    for (int i = 0; i < count; i++) {
        bool matches = fnmatch(pattern, rows[i].name, FNM_CASEFOLD) == 0 ||
                       (!whole && strcasestr(rows[i].name, pattern));
        if (matches && (!suite || row_is_in_suite(&rows[i], suite))) any = chosen[i] = true;
    }
    return any;
}

static bool mark_rows(const char *suite, int pattern_count, const char *const *patterns,
                      bool *chosen, int count) {
    if (!mark_matches("*", suite ? suite : "core", chosen))
        return complain("there is no suite \"%s\"; see `kiln bench --help`", suite);
    if (pattern_count > 0) memset(chosen, 0, count * sizeof *chosen);
    for (int i = 0; i < pattern_count; i++)
        if (!mark_matches(patterns[i], suite ? suite : "all", chosen) &&
            (suite || !mark_matches(patterns[i], NULL, chosen)))
            return complain("no row matches \"%s\"; see `kiln bench --list`", patterns[i]);
    return true;
}

row *choose_rows(const char *suite, int pattern_count, const char *const *patterns, int *total) {
    int count;
    const row *rows = all_rows(&count);
    bool *chosen = calloc(count, sizeof *chosen);
    row *copies = calloc(count, sizeof *copies);
    bool valid = chosen && copies ? mark_rows(suite, pattern_count, patterns, chosen, count)
                                  : complain("out of memory");
    *total = 0;
    for (int i = 0; valid && i < count; i++)
        if (chosen[i]) copies[(*total)++] = rows[i];
    free(chosen);
    if (valid) return copies;
    free(copies);
    return NULL;
}

void print_suite_names(void) {
    int count;
    const row *rows = all_rows(&count);
    for (int i = 0; i < count; i++) {
        int first = 0;
        while (strcmp(rows[first].suite, rows[i].suite) != 0) first++;
        if (first == i) printf(" %s", rows[i].suite);
    }
    putchar('\n');
}
