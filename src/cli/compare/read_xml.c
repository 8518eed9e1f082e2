/* The Phoronix Test Suite's composite.xml: a System for each column and a Result for each row. */
#include "src/cli/compare/results.h"

#include "src/cli/command.h"
#include "src/cli/compare/phoronix.h"
#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { IDENTIFIER, HARDWARE, SOFTWARE, TITLE, DESCRIPTION, SCALE, VALUE, RAW_STRING, FIELD_COUNT };
static const char *const field_names[] = {"Identifier",  "Hardware", "Software", "Title",
                                          "Description", "Scale",    "Value",    "RawString"};

/* Longer texts are logs and graphs, which are not needed whole. */
enum { LONGEST_FIELD = 4096 };

typedef struct reader {
    results *all;
    XML_Parser parser;
    bool failed;
    json_t *systems;
    int current; /* the field whose text is arriving, or FIELD_COUNT */
    size_t length;
    char fields[FIELD_COUNT][LONGEST_FIELD];
} reader;

/* The range of the runs over their mean, or -1 for a single run. */
static double noise_of(char *runs, double mean) {
    double least = INFINITY, most = 0;
    int count = 0;
    for (const char *run; (run = strsep(&runs, ":")) && *run; count++) {
        least = fmin(least, strtod(run, NULL));
        most = fmax(most, strtod(run, NULL));
    }
    return count > 1 ? (most - least) / mean : -1;
}

static bool add_entry(reader *self) {
    char title[2 * LONGEST_FIELD + sizeof " - "], *end, *text = trim(self->fields[VALUE]);
    snprintf(title, sizeof title, "%s - %s", trim(self->fields[TITLE]),
             trim(self->fields[DESCRIPTION]));
    phoronix_title parts = split_title(title);
    double unit = unit_seconds(trim(self->fields[SCALE])), number = strtod(text, &end);
    if (!parts.row || unit == 0) return ++self->all->left_out;
    if (*text && (*end != '\0' || !is_plausible(number * unit)))
        return complain("%s: the value at line %lu is not a time", self->all->path,
                        (unsigned long)XML_GetCurrentLineNumber(self->parser));
    const char *label = trim(self->fields[IDENTIFIER]);
    column *target = results_column(self->all, label, parts.variant);
    if (!target) return false;
    target->is_arrayfire = parts.is_arrayfire;
    if (json_array_size(target->facts) == 0)
        json_array_extend(target->facts, json_object_get(self->systems, label));
    return results_set(self->all, target, parts.row,
                       (cell){*text ? CELL_TIMED : CELL_ABSENT, number * unit,
                              noise_of(self->fields[RAW_STRING], number)});
}

static void start_element(void *state, const char *name, const char **attributes) {
    (void)attributes;
    reader *self = state;
    if (!strcmp(name, "Result") || !strcmp(name, "System"))
        for (int i = 0; i < FIELD_COUNT; i++) self->fields[i][0] = '\0';
    if (!strcmp(name, "Entry"))
        self->fields[IDENTIFIER][0] = self->fields[VALUE][0] = self->fields[RAW_STRING][0] = '\0';
    for (self->current = 0;
         self->current < FIELD_COUNT && strcmp(name, field_names[self->current]) != 0;)
        self->current++;
    self->length = 0;
}

static void add_text(void *state, const char *text, int length) {
    reader *self = state;
    if (self->current == FIELD_COUNT) return;
    self->length += snprintf(self->fields[self->current] + self->length,
                             LONGEST_FIELD - self->length, "%.*s", length, text);
    if (self->length >= LONGEST_FIELD) self->current = FIELD_COUNT;
}

static void end_element(void *state, const char *name) {
    reader *self = state;
    self->current = FIELD_COUNT;
    if (!strcmp(name, "System"))
        json_object_set_new(self->systems, trim(self->fields[IDENTIFIER]),
                            json_pack("[[ss] [ss]]", "Hardware", self->fields[HARDWARE], "Software",
                                      self->fields[SOFTWARE]));
    if (!self->failed && !strcmp(name, "Entry") && (self->failed = !add_entry(self)))
        XML_StopParser(self->parser, false);
}

bool read_xml_results(results *self, const char *text, size_t bytes) {
    reader state = {.all = self,
                    .parser = XML_ParserCreate(NULL),
                    .systems = json_object(),
                    .current = FIELD_COUNT};
    bool read = state.parser || complain("out of memory");
    if (read) {
        XML_SetUserData(state.parser, &state);
        XML_SetElementHandler(state.parser, start_element, end_element);
        XML_SetCharacterDataHandler(state.parser, add_text);
        read = XML_Parse(state.parser, text, (int)bytes, true) == XML_STATUS_OK;
        if (!read && !state.failed)
            complain("%s is not valid XML, at line %lu: %s", self->path,
                     (unsigned long)XML_GetCurrentLineNumber(state.parser),
                     XML_ErrorString(XML_GetErrorCode(state.parser)));
        XML_ParserFree(state.parser);
    }
    json_decref(state.systems);
    return read;
}
