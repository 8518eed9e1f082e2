/* The start of a .npy file, in versions 1 to 3: a magic string, a version, a length, and a Python
 * dictionary of that length. */
#ifndef SRC_OPS_EXCHANGE_NPY_HEADER_H
#define SRC_OPS_EXCHANGE_NPY_HEADER_H

#include "src/core/status.h"
#include <stdio.h>

typedef struct npy_header {
    kiln_dtype dtype;
    int rank;
    int64_t shape[KILN_MAX_RANK];
    bool column_major, big_endian;
} npy_header;

kiln_status npy_read_header(FILE *stream, npy_header *header);
kiln_status npy_write_header(FILE *stream, const npy_header *header);

#endif
