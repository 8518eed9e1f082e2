/* Arrays to and from other libraries: NumPy's .npy files, and DLPack. */
#ifndef KILN_EXCHANGE_H
#define KILN_EXCHANGE_H

#include <kiln/types.h>
#include <stdio.h>

/* Versions 1 to 3 of .npy, in either byte order and either element order.
 * Errors: a file that cannot be read, is malformed or is cut short; a type that Kiln lacks; more
 * than 8 axes; a header over 64 KiB. */
KILN_API kiln_array kiln_load_npy(kiln_scope *scope, const char *path);

/* Computes the array and saves it. A failure leaves any old file as it was.
 * Errors: a file that cannot be written; a 128-bit integer type. */
KILN_API kiln_status kiln_save_npy(kiln_scope *scope, kiln_array array, const char *path);

/* The same at a stream's position, which they leave after the array. */
KILN_API kiln_array kiln_read_npy(kiln_scope *scope, FILE *stream);
KILN_API kiln_status kiln_write_npy(kiln_scope *scope, kiln_array array, FILE *stream);

struct DLManagedTensor; /* of <dlpack/dlpack.h> */

/* A view of a tensor in host memory, with no copy. The memory must stay unchanged while Kiln holds
 * it. Kiln takes the tensor over even if this fails, and calls its deleter once, when nothing needs
 * it. Errors: another device; a type that Kiln lacks; those of kiln_borrow. */
KILN_API kiln_array kiln_from_dlpack(kiln_scope *scope, struct DLManagedTensor *tensor);

/* Computes the array and lends out its memory on the host, strides and all; only what kiln_borrow
 * gave is copied. The receiver must not write to it, and calls the deleter once, on any thread,
 * even after kiln_close. NULL on failure. Errors: a 128-bit integer type. */
KILN_API struct DLManagedTensor *kiln_to_dlpack(kiln_scope *scope, kiln_array array);

#endif
