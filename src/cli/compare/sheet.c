#include "src/cli/compare/sheet.h"

#include "src/cli/command.h"
#include "src/cli/compare/results.h"
#include <csv.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 64, GROUP_DIGITS = 3, MOST_FIELDS = 4000000 };

typedef struct builder {
    json_t *lines, *line;
    int field_count;
} builder;

static void end_field(void *data, size_t bytes, void *state) {
    (void)bytes;
    builder *self = state;
    if (++self->field_count > MOST_FIELDS) return;
    if (!self->line) json_array_append_new(self->lines, self->line = json_array());
    json_array_append_new(self->line, json_string_nocheck(data ? trim(data) : ""));
}

static void end_line(int ending, void *state) {
    (void)ending;
    ((builder *)state)->line = NULL;
}

static int is_space(unsigned char letter) { return letter == ' '; }

sheet sheet_parse(const char *path, const char *text, size_t bytes, char separator) {
    struct csv_parser parser;
    builder state = {json_array()};
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, separator);
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, bytes + 2);
    bool parsed = csv_parse(&parser, text, bytes, end_field, end_line, &state) == bytes &&
                  csv_fini(&parser, end_field, end_line, &state) == 0;
    csv_free(&parser);
    if (parsed && state.field_count <= MOST_FIELDS) return (sheet){path, state.lines, separator};
    json_decref(state.lines);
    return (sheet){path};
}

const char *sheet_text(const sheet *self, int line, int place) {
    const char *text = json_string_value(json_array_get(json_array_get(self->lines, line), place));
    return text ? text : "";
}

/* The decimal mark that a number shows the file to have, or 0. A mark that could be between
 * thousands shows nothing, unless it is repeated. */
static char mark_shown(const char *text) {
    const char *first = strpbrk(text, ".,"), *last = first;
    for (const char *next = first; next; next = strpbrk(next + 1, ".,")) last = next;
    if (!first) return 0;
    if (first != last) return (char)(*first != *last ? *last : '.' + ',' - *last);
    size_t before = first - text;
    bool groups = strspn(first + 1, "0123456789") == GROUP_DIGITS && !first[1 + GROUP_DIGITS] &&
                  before >= 1 && before <= GROUP_DIGITS && *text != '0';
    return (char)(groups ? 0 : *first);
}

void sheet_learn_mark(sheet *self, int line, int place) {
    if (!self->decimal_mark) self->decimal_mark = mark_shown(sheet_text(self, line, place));
}

bool sheet_number(const sheet *self, int line, int place, double *number) {
    const char *text = sheet_text(self, line, place);
    char mark = self->decimal_mark, shown = mark_shown(text), plain[LONGEST_NUMBER] = "", *end;
    if (!mark && self->separator == ',' && !strchr(text, ',')) mark = '.';
    if (strpbrk(text, ".,") && (!mark || (shown && shown != mark)))
        return complain("%s: in row %d, \"%.20s\" %s: save the numbers with one decimal mark and "
                        "no thousands separator",
                        self->path, line + 1, text,
                        mark ? "has another decimal mark than the rest"
                             : "could be a fraction or thousands");
    size_t length = 0;
    for (const char *next = text; *next && length < sizeof plain - 1; next++) {
        if (*next == mark)
            plain[length++] = '.';
        else if (!strchr(".,' \xc2\xa0\xe2\x80\xaf\x99", *next))
            plain[length++] = *next;
    }
    *number = strtod(plain, &end);
    return (end != plain && *end == '\0' && length < sizeof plain - 1) ||
           complain("%s: in row %d, field %d is not a number", self->path, line + 1, place + 1);
}
