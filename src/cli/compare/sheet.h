/* A CSV file as a spreadsheet may have saved it: with commas, semicolons or tabs, and with either
 * decimal mark. */
#ifndef SRC_CLI_COMPARE_SHEET_H
#define SRC_CLI_COMPARE_SHEET_H

#include <jansson.h>
#include <stdbool.h>

typedef struct sheet {
    const char *path;
    json_t *lines; /* arrays of strings, which need not be UTF-8 */
    char separator;
    char decimal_mark; /* 0 until a number has shown it */
} sheet;

/* The caller releases `lines`. It is NULL if the file cannot be read with that separator. */
sheet sheet_parse(const char *path, const char *text, size_t bytes, char separator);

static inline int sheet_line_count(const sheet *self) { return (int)json_array_size(self->lines); }
static inline int sheet_width(const sheet *self, int line) {
    return (int)json_array_size(json_array_get(self->lines, line));
}

/* With no spaces around it, and "" beyond the sheet. */
const char *sheet_text(const sheet *self, int line, int place);

/* Call it on every number before reading any. */
void sheet_learn_mark(sheet *self, int line, int place);

/* An error, which is reported, if it is not a number or could be two. */
bool sheet_number(const sheet *self, int line, int place, double *number);

#endif
