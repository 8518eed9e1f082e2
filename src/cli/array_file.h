/* Arrays in files. Functions that return false have reported why. */
#ifndef SRC_CLI_ARRAY_FILE_H
#define SRC_CLI_ARRAY_FILE_H

#include <kiln/kiln.h>

/* Tells the format by the file's contents. */
bool array_load(kiln_scope *scope, const char *path, kiln_array *result);

/* The format follows the extension, so that can be checked before any work is done. */
bool array_check_output_path(const char *path);
bool array_save(kiln_scope *scope, kiln_array array, const char *path);

#endif
