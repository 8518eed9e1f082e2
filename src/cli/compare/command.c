/* kiln compare */
#include "src/cli/command.h"

#include "src/cli/compare/judge.h"
#include "src/cli/files.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char help[] =
    "usage: kiln compare RESULT... [OPTION...]\n\n"
    "Lines up results by row name and compares each with the first. A result is a JSON or CSV "
    "file\n"
    "of `kiln bench`, or a Phoronix Test Suite CSV or composite.xml.\n"
    "  --baseline TEXT   compares with the column of this label, or part of one\n"
    "  --threshold N     the least difference that counts, in percent (5); noise can raise it\n"
    "  --geforce         adds ArrayFire's published results on 13 GeForce cards\n"
    "  --html FILE       writes a page with charts, which has those cards if they share rows\n"
    "  --csv FILE        writes each ratio and verdict\n"
    "  --fail-if-slower  exits with 3 if a row is slower or fails, or no row could be compared\n";

enum { EXIT_REGRESSION = 3 };

typedef struct request {
    const char *baseline, *html, *csv;
    bool geforce, guards;
    double threshold;
} request;

static bool is_same_file(const char *path, const char *other) {
    struct stat first, second;
    return other && stat(path, &first) == 0 && stat(other, &second) == 0 &&
           S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool add_file(results *all, const request *self, const char *path) {
    struct stat status;
    if (is_same_file(path, self->html) || is_same_file(path, self->csv))
        return complain("%s is a result, so the report will not be written over it", path);
    if (stat(path, &status) == 0 && (size_t)status.st_size > LARGEST_RESULT_FILE)
        return complain("%s is over the limit of %zu MiB", path, LARGEST_RESULT_FILE >> 20);
    size_t bytes;
    char *text = read_file(path, &bytes);
    bool added = text && (bytes <= LARGEST_RESULT_FILE || complain("%s is too large", path)) &&
                 results_read(all, path, text, bytes);
    free(text);
    return added;
}

static bool add_geforce(results *all, const request *self) {
    bool shares_rows = false, present = false;
    for (int i = 0; i < all->row_count; i++)
        shares_rows |= all->rows[i].known && row_is_in_suite(all->rows[i].known, "arrayfire");
    for (int i = 0; i < all->column_count; i++)
        present |=
            all->columns[i].is_arrayfire && !strcmp(all->columns[i].label, "GeForce GTX 750 Ti");
    if (present || !(self->geforce || (self->html && shares_rows))) return true;
    int first = all->column_count;
    bool added =
        results_read(all, "the published results", geforce_results, strlen(geforce_results));
    for (int i = first; i < all->column_count; i++) all->columns[i].is_extra = !self->geforce;
    return added;
}

/* A whole label wins over longer ones that contain it. */
static const column *find_baseline(const results *all, const char *text) {
    const column *found = NULL;
    int matches = 0;
    for (const column *each = all->columns; each < all->columns + all->column_count; each++) {
        if (!text || !strcasecmp(each->label, text)) return each;
        if (strcasestr(each->label, text) && ++matches) found = each;
    }
    if (matches == 1) return found;
    complain("%d columns match \"%s\". They are:", matches, text);
    for (int i = 0; i < all->column_count; i++) fprintf(stderr, "  %s\n", all->columns[i].label);
    return NULL;
}

static int guard(const comparison *found) {
    int compared = 0, worse = 0;
    for (const column *each = found->all->columns;
         each < found->all->columns + found->all->column_count; each++) {
        tally total = each->is_extra ? (tally){0} : tally_of(found, each, NULL);
        compared += total.compared;
        worse += total.counts[SLOWER] + total.counts[BROKEN];
    }
    if (compared > 0 && worse == 0) return EXIT_SUCCESS;
    fflush(stdout);
    return (worse ? complain("rows that are slower or fail: %d", worse)
                  : complain("no row could be compared")) +
           EXIT_REGRESSION;
}

static int compare(results *all, const request *self, const char *const *paths, int count) {
    for (int i = 0; i < count; i++)
        if (!add_file(all, self, paths[i])) return EXIT_FAILURE;
    if (!add_geforce(all, self)) return EXIT_FAILURE;
    const column *baseline = find_baseline(all, self->baseline);
    if (!baseline) return EXIT_USAGE;
    comparison found = comparison_of(all, baseline, self->threshold / 100);
    print_comparison(&found);
    if ((self->csv && !write_comparison_csv(&found, self->csv)) ||
        (self->html && !write_comparison_page(&found, self->html)))
        return EXIT_FAILURE;
    return self->guards ? guard(&found) : EXIT_SUCCESS;
}

int command_compare(command_line *line) {
    request self = {.threshold = 5};
    const char *threshold = NULL, *const * paths;
    const option_rule options[] = {{"baseline", .text = &self.baseline},
                                   {"threshold", .text = &threshold},
                                   {"html", .text = &self.html},
                                   {"csv", .text = &self.csv},
                                   {"geforce", &self.geforce},
                                   {"fail-if-slower", &self.guards},
                                   {0}};
    int count, status = read_options(line, options, help, &paths, &count);
    if (status >= 0) return status;
    if (!read_number("threshold", threshold, 0, 1000, &self.threshold) ||
        (count == 0 && !self.geforce &&
         !complain("compare needs result files; see `kiln compare --help`")))
        return EXIT_USAGE;
    results all;
    status = results_init(&all) ? compare(&all, &self, paths, count) : EXIT_FAILURE;
    results_free(&all);
    return status;
}
