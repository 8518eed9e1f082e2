/* Whole-file input, and output that appears complete or not at all. Errors are reported. */
#ifndef SRC_CLI_FILES_H
#define SRC_CLI_FILES_H

#include "src/core/output_file.h"

/* malloc, on huge pages if it is large. */
void *allocate_large(size_t bytes);

/* The caller frees the result, which has a zero byte after its end. Pipes work too. */
char *read_file(const char *path, size_t *bytes);
char *read_stream(FILE *stream, const char *path, size_t *bytes);

/* As in output_file.h. */
bool output_open(output_file *self, const char *path);
bool output_close(output_file *self, bool complete);

/* One quoted CSV field, which a spreadsheet will not take for a formula. */
void print_csv_text(FILE *out, const char *text);

#endif
