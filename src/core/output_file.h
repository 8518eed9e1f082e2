/* Output that appears complete or not at all. The command links its own copy of this. Functions
 * that fail set errno. */
#ifndef SRC_CORE_OUTPUT_FILE_H
#define SRC_CORE_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>

typedef struct output_file {
    FILE *stream;
    const char *path;
    char *target, *partial; /* NULL when writing straight to a device or a pipe */
} output_file;

/* Whether the path names something that exists and is not a regular file. */
bool is_special_file(const char *path);

bool output_file_open(output_file *self, const char *path);

/* Puts the file in place if `complete` and nothing failed, and otherwise removes it. */
bool output_file_close(output_file *self, bool complete);

#endif
