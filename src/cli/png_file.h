/* PNG files. Functions that return false have reported why. */
#ifndef SRC_CLI_PNG_FILE_H
#define SRC_CLI_PNG_FILE_H

#include <kiln/kiln.h>

/* Packed data in the host's byte order. */
typedef struct host_array {
    kiln_array_info form;
    void *data;
} host_array;

/* Free `data` even if it fails. */
bool png_file_read(const char *path, const char *file, size_t bytes, host_array *array);
bool png_file_write(FILE *out, const host_array *array);

#endif
