/* Results from any kind of file, lined up by row name. Functions that fail have reported why. */
#ifndef SRC_CLI_COMPARE_RESULTS_H
#define SRC_CLI_COMPARE_RESULTS_H

#include "bench/row.h"
#include <jansson.h>

/* Far above any real file; each is read whole. */
#define LARGEST_RESULT_FILE ((size_t)256 << 20)
enum { MOST_COLUMNS = 256, MOST_RESULT_ROWS = 100000 };

typedef enum cell_state { CELL_ABSENT, CELL_TIMED, CELL_SKIPPED, CELL_FAILED } cell_state;

typedef struct cell {
    cell_state state;
    double seconds;
    double noise;  /* relative to the time; negative if the file does not say */
    uint64_t work; /* a hash of what was computed, or 0 if the file does not say */
} cell;

typedef struct column {
    char *label;
    json_t *facts;     /* about the machine, as pairs of texts */
    bool is_arrayfire; /* it was measured with ArrayFire's own benchmark */
    bool is_extra;     /* it is shown on the page only */
    int capacity;
    cell *cells;
} column;

typedef struct result_row {
    const char *name;
    const row *known; /* Kiln's row of that name, or NULL */
} result_row;

typedef struct results {
    int column_count, row_count;
    column columns[MOST_COLUMNS];
    result_row *rows;
    json_t *names, *row_numbers;
    /* Of the file that is being read. */
    const char *path;
    json_t *file_columns;
    int left_out, repeated;
} results;

bool results_init(results *self);
void results_free(results *self);

/* Adds a file's columns. It tells the format by the contents, which end with a zero byte. */
bool results_read(results *self, const char *path, const char *text, size_t bytes);

static inline cell cell_at(const column *self, int number) {
    return number < self->capacity ? self->cells[number] : (cell){0};
}

/* The rest are for the readers. */

/* This file's column of that label and variant, which may be NULL. It is added if it is new. */
column *results_column(results *self, const char *label, const char *variant);
bool results_set(results *self, column *target, const char *row_name, cell value);
void add_fact(column *target, const char *name, const char *value);

/* From a picosecond to years, so that every ratio and mean is finite. */
static inline bool is_plausible(double seconds) { return seconds >= 1e-12 && seconds <= 1e9; }

char *trim(char *text);

bool read_json_results(results *self, const char *text, size_t bytes);
bool read_xml_results(results *self, const char *text, size_t bytes);
bool read_csv_results(results *self, const char *text, size_t bytes);

#endif
