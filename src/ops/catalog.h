/* The rows of the public catalog: each op's description, and how to call it. */
#ifndef SRC_OPS_CATALOG_H
#define SRC_OPS_CATALOG_H

#include <kiln/catalog.h>

enum { MAX_PARAMETERS = 4 };

/* A parsed argument. Flags, choices, axes and bounds are integers. */
typedef struct argument {
    int64_t integer;
    double real;
    int count;
    int64_t list[KILN_MAX_RANK];
} argument;

typedef struct catalog_entry {
    kiln_op_info info;
    kiln_array (*call)(kiln_scope *scope, const kiln_array *arrays, const argument *arguments);
} catalog_entry;

#endif
