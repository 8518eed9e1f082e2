/* The CSV files of `kiln bench` and of the Phoronix Test Suite. */
#include "src/cli/compare/results.h"

#include "src/cli/command.h"
#include "src/cli/compare/phoronix.h"
#include "src/cli/compare/sheet.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Where a table's heading is, and the field that its names are in. */
typedef struct heading {
    int line, place;
} heading;

static int find_field(const sheet *table, int line, const char *name) {
    for (int place = 0; place < sheet_width(table, line); place++)
        if (!strcasecmp(sheet_text(table, line, place), name)) return place;
    return -1;
}

/* Cells that people leave for no result. */
static bool is_blank(const char *text) {
    return !*text || !strcmp(text, "-") || !strcasecmp(text, "n/a");
}

static bool read_time(const sheet *table, int line, int place, double unit, cell *value) {
    if (!sheet_number(table, line, place, &value->seconds)) return false;
    value->state = CELL_TIMED;
    value->seconds *= unit;
    return is_plausible(value->seconds) ||
           complain("%s: in row %d, field %d is not a possible time", table->path, line + 1,
                    place + 1);
}

static bool read_kiln(results *self, sheet *table, heading top) {
    int median = find_field(table, top.line, "median_ms"),
        spread = find_field(table, top.line, "spread");
    int state = find_field(table, top.line, "outcome"),
        placement = find_field(table, top.line, "placement");
    for (int line = top.line + 1; line < sheet_line_count(table); line++) {
        if (find_field(table, line, "median_ms") >= 0) continue;
        sheet_learn_mark(table, line, median);
        sheet_learn_mark(table, line, spread);
    }
    for (int line = top.line + 1; line < sheet_line_count(table); line++) {
        const char *name = sheet_text(table, line, top.place),
                   *outcome_text = sheet_text(table, line, state);
        cell value = {!strcasecmp(outcome_text, "failed")    ? CELL_FAILED
                      : !strcasecmp(outcome_text, "skipped") ? CELL_SKIPPED
                                                             : CELL_ABSENT,
                      .noise = -1};
        bool timed = value.state == CELL_ABSENT && !is_blank(sheet_text(table, line, median));
        self->left_out += *name && !timed && !strcasecmp(outcome_text, "timed");
        if (!*name || find_field(table, line, "median_ms") >= 0 ||
            (value.state == CELL_ABSENT && !timed) || (state >= 0 && !*outcome_text))
            continue;
        if (timed && (!read_time(table, line, median, 1e-3, &value) ||
                      (!is_blank(sheet_text(table, line, spread)) &&
                       !sheet_number(table, line, spread, &value.noise))))
            return false;
        if (!results_set(self, results_column(self, self->path, sheet_text(table, line, placement)),
                         name, value))
            return false;
    }
    return true;
}

/* A Phoronix result's line is its title, whether lower or higher is better, and the values. */
static bool is_result(const sheet *table, int line, int place) {
    const char *title = sheet_text(table, line, place), *sense = sheet_text(table, line, place + 1);
    return *title && (!strcasecmp(sense, "LIB") || !strcasecmp(sense, "HIB") ||
                      (strcasestr(title, " - Benchmark: ") && *sheet_text(table, line, place + 2)));
}

static bool is_labels(const sheet *table, int line, int place) {
    return !*sheet_text(table, line, place) && !*sheet_text(table, line, place + 1) &&
           *sheet_text(table, line, place + 2);
}

static void add_facts(column *target, const sheet *table, heading top, int place) {
    for (int line = 0; line < top.line; line++)
        if (*sheet_text(table, line, top.place) && !*sheet_text(table, line, top.place + 1))
            add_fact(target, sheet_text(table, line, top.place), sheet_text(table, line, place));
}

/* The title ends with its unit in parentheses. */
static bool read_result(results *self, const sheet *table, heading top, int line, char *title) {
    char *unit = strrchr(title, '(');
    if (unit) *unit++ = '\0';
    double seconds = unit ? unit_seconds(strsep(&unit, ")")) : 0;
    phoronix_title parts = split_title(title);
    if (!parts.row || seconds == 0) return ++self->left_out;
    for (int place = top.place + 2; place < sheet_width(table, line); place++) {
        const char *label = sheet_text(table, top.line, place);
        if (is_blank(sheet_text(table, line, place))) continue;
        if (!*label)
            return complain("%s: row %d has more values than there are systems", self->path,
                            line + 1);
        cell value = {.noise = -1};
        column *target = results_column(self, label, parts.variant);
        if (!target || !read_time(table, line, place, seconds, &value) ||
            !results_set(self, target, parts.row, value))
            return false;
        target->is_arrayfire = parts.is_arrayfire;
        if (json_array_size(target->facts) == 0) add_facts(target, table, top, place);
    }
    return true;
}

static bool read_phoronix(results *self, sheet *table, heading top) {
    for (int line = top.line; line < sheet_line_count(table); line++)
        for (int place = top.place + 2;
             is_result(table, line, top.place) && place < sheet_width(table, line); place++)
            sheet_learn_mark(table, line, place);
    bool read = true;
    for (int line = top.line; read && line < sheet_line_count(table); line++) {
        char *title =
            is_result(table, line, top.place) ? strdup(sheet_text(table, line, top.place)) : NULL;
        if (title) read = read_result(self, table, top, line, title);
        free(title);
    }
    return read;
}

/* Sets `read` if the sheet is one of the two kinds. */
static bool recognise(results *self, sheet *table, bool *read) {
    for (int line = 0; line < sheet_line_count(table); line++) {
        heading top = {line, find_field(table, line, "name")};
        if (top.place >= 0 && find_field(table, line, "median_ms") >= 0) {
            *read = read_kiln(self, table, top);
            return true;
        }
        for (top.place = 0;
             top.place < sheet_width(table, line) && !is_result(table, line, top.place);)
            top.place++;
        if (top.place == sheet_width(table, line)) continue;
        while (top.line >= 0 && !is_labels(table, top.line, top.place)) top.line--;
        *read = top.line >= 0 ? read_phoronix(self, table, top)
                              : complain("%s lacks the line that names the systems", self->path);
        return true;
    }
    return false;
}

bool read_csv_results(results *self, const char *text, size_t bytes) {
    bool read = true, recognised = false;
    for (const char *separator = ",;\t|"; *separator && !recognised; separator++) {
        sheet table = sheet_parse(self->path, text, bytes, *separator);
        recognised = recognise(self, &table, &read);
        json_decref(table.lines);
    }
    return read;
}
