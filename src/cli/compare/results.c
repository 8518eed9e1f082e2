#include "src/cli/compare/results.h"

#include "src/cli/command.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool results_init(results *self) {
    *self = (results){.rows = calloc(MOST_RESULT_ROWS, sizeof *self->rows),
                      .names = json_array(),
                      .row_numbers = json_object(),
                      .file_columns = json_object()};
    return (self->rows && self->names && self->row_numbers && self->file_columns) ||
           complain("out of memory");
}

void results_free(results *self) {
    for (column *each = self->columns; each < self->columns + self->column_count; each++) {
        free(each->label);
        free(each->cells);
        json_decref(each->facts);
    }
    free(self->rows);
    json_decref(self->names);
    json_decref(self->row_numbers);
    json_decref(self->file_columns);
}

char *trim(char *text) {
    text += strspn(text, " \t\r\n");
    for (size_t length = strlen(text); length > 0 && strchr(" \t\r\n", text[length - 1]);)
        text[--length] = '\0';
    return text;
}

/* A copy that a terminal cannot take for commands. NULL unless it is UTF-8. */
static json_t *plain_text(const results *self, const char *text) {
    json_t *copy = json_string(text);
    if (!copy)
        complain("%s has a name that is not UTF-8: save it again with that encoding", self->path);
    for (unsigned char *letter = copy ? (unsigned char *)json_string_value(copy) : NULL;
         letter && *letter; letter++) {
        if (*letter < ' ' || *letter == 0x7f) *letter = ' ';
        if (letter[0] == 0xc2 && letter[1] < 0xa0) letter[0] = letter[1] = ' ';
    }
    return copy;
}

static bool is_label(const results *self, const char *label) {
    for (int i = 0; i < self->column_count; i++)
        if (!strcmp(self->columns[i].label, label)) return true;
    return false;
}

static column *add_column(results *self, const char *key) {
    json_t *text = self->column_count < MOST_COLUMNS ? plain_text(self, key) : NULL;
    if (self->column_count == MOST_COLUMNS)
        complain("%s goes over the limit of %d columns", self->path, MOST_COLUMNS);
    char *label = NULL;
    for (int copy = 1; text && (!label || is_label(self, label)); copy++) {
        free(label);
        if (asprintf(&label, copy > 1 ? "%s (%d)" : "%s", json_string_value(text), copy) < 0)
            abort();
    }
    json_decref(text);
    if (!label) return NULL;
    json_object_set_new(self->file_columns, key, json_integer(self->column_count));
    self->columns[self->column_count] = (column){.label = label, .facts = json_array()};
    return &self->columns[self->column_count++];
}

column *results_column(results *self, const char *label, const char *variant) {
    char *key;
    if (asprintf(&key, variant && *variant && strcasecmp(variant, label) != 0 ? "%s: %s" : "%s",
                 label, variant) < 0)
        return NULL;
    json_t *number = json_object_get(self->file_columns, key);
    column *found = number ? &self->columns[json_integer_value(number)] : add_column(self, key);
    free(key);
    return found;
}

void add_fact(column *target, const char *name, const char *value) {
    if (value && *value) json_array_append_new(target->facts, json_pack("[ss]", name, value));
}

/* Names match in any letter case. Returns -1 on failure. */
static int row_number(results *self, const char *name) {
    json_t *text = plain_text(self, name);
    char *key = text ? strdup(name) : NULL;
    for (char *letter = key; letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    json_t *found = key ? json_object_get(self->row_numbers, key) : NULL;
    int number = found ? (int)json_integer_value(found) : -1;
    if (key && !found &&
        (self->row_count < MOST_RESULT_ROWS ||
         complain("%s goes over the limit of %d rows", self->path, MOST_RESULT_ROWS))) {
        const row *known = find_row(name);
        json_array_append(self->names, text);
        json_object_set_new(self->row_numbers, key, json_integer(number = self->row_count++));
        self->rows[number] = (result_row){known ? known->name : json_string_value(text), known};
    }
    json_decref(text);
    free(key);
    return number;
}

bool results_set(results *self, column *target, const char *row_name, cell value) {
    int number = target ? row_number(self, row_name) : -1;
    if (number < 0) return false;
    if (number >= target->capacity) {
        int capacity = 2 * number + 1;
        cell *cells = realloc(target->cells, capacity * sizeof *cells);
        if (!cells) return complain("out of memory");
        memset(cells + target->capacity, 0, (capacity - target->capacity) * sizeof *cells);
        target->cells = cells;
        target->capacity = capacity;
    }
    self->repeated += target->cells[number].state == CELL_TIMED && value.state == CELL_TIMED;
    if (target->cells[number].state != CELL_TIMED) target->cells[number] = value;
    return true;
}

bool results_read(results *self, const char *path, const char *text, size_t bytes) {
    static const char mark[] = "\xef\xbb\xbf";
    if (strlen(text) < bytes)
        return complain("%s has zero bytes, so it is binary or UTF-16: save it as UTF-8 text",
                        path);
    if (!strncmp(text, mark, strlen(mark))) text += strlen(mark);
    char first = text[strspn(text, " \t\r\n")];
    if (first == '<') text = strchr(text, '<');
    int columns_before = self->column_count;
    self->path = path;
    self->left_out = self->repeated = 0;
    json_object_clear(self->file_columns);
    if (!(first == '{'   ? read_json_results
          : first == '<' ? read_xml_results
                         : read_csv_results)(self, text, strlen(text)))
        return false;
    if (self->left_out)
        complain("%s: %d results are not a benchmark row's times, and are left out", path,
                 self->left_out);
    if (self->repeated)
        complain("%s: %d times repeat a row in their column, and the first is used", path,
                 self->repeated);
    return self->column_count > columns_before ||
           complain("%s has no results: it should be from `kiln bench`, or a Phoronix CSV or "
                    "composite.xml",
                    path);
}
