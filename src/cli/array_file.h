/* Arrays in files. Functions that return false have reported why. */
#ifndef SRC_CLI_ARRAY_FILE_H
#define SRC_CLI_ARRAY_FILE_H

#include <kiln/kiln.h>
#include <stdio.h>

/* Contiguous data in the host's byte order. */
typedef struct host_array {
    kiln_dtype dtype;
    int rank;
    int64_t shape[KILN_MAX_RANK];
    bool column_major;
    void *data;
    size_t bytes;
    void *allocation; /* to free; `data` lies within it */
} host_array;

/* Tells the format by the file's contents. Free `allocation` even if it fails. */
bool array_load(const char *path, host_array *result);

kiln_array host_array_borrow(kiln_scope *scope, const host_array *file);

/* The format follows the extension, so that can be checked before any work is done. */
bool array_check_output_path(const char *path);
bool array_save(const char *path, const host_array *array);

/* Each reader gets the whole file in `array->allocation`. */
bool npy_read(const char *path, size_t bytes, host_array *array);
bool npy_write(FILE *out, const host_array *array);
bool png_file_read(const char *path, size_t bytes, host_array *array);
bool png_file_write(FILE *out, const host_array *array);

#define NPY_MAGIC "\x93NUMPY"

#endif
