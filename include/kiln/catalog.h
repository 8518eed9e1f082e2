/* Lists the ops and calls one by name, for commands and language bindings. */
#ifndef KILN_CATALOG_H
#define KILN_CATALOG_H

#include <kiln/types.h>

typedef enum kiln_parameter_kind {
    KILN_PARAMETER_INTEGER,
    KILN_PARAMETER_REAL,
    KILN_PARAMETER_FLAG,     /* "true" or "false" */
    KILN_PARAMETER_CHOICE,   /* one of `choices`, in any letter case */
    KILN_PARAMETER_AXIS,     /* an integer, several separated by commas, or "all" */
    KILN_PARAMETER_BOUND,    /* an integer, or "open" */
    KILN_PARAMETER_INTEGERS, /* up to 2 * KILN_MAX_RANK, separated by commas */
    KILN_PARAMETER_TEXT
} kiln_parameter_kind;

typedef struct kiln_parameter_info {
    const char *name;
    kiln_parameter_kind kind;
    const char *fallback;       /* the default as text; NULL if the parameter is required */
    const char *const *choices; /* ends with NULL */
} kiln_parameter_info;

#define KILN_MAX_RESULTS 4

typedef struct kiln_op_info {
    const char *name; /* the C function without "kiln_" */
    const char *summary;
    int array_count;  /* the fewest that it takes */
    int most_arrays;  /* INT32_MAX if there is no limit */
    int result_count; /* up to KILN_MAX_RESULTS */
    int parameter_count;
    const kiln_parameter_info *parameters;
} kiln_op_info;

/* The op at `index`, or NULL past the last. */
KILN_API const kiln_op_info *kiln_op_at(int index);

/* The op called `name`, or NULL. */
KILN_API const kiln_op_info *kiln_find_op(const char *name);

/* Numbers use a decimal point, whatever the locale. */
typedef struct kiln_argument {
    const char *name;
    const char *value;
} kiln_argument;

/* Returns the op's first result. Errors: an unknown op; a wrong number of arrays; an unknown,
 * repeated, missing or malformed argument; the op's own errors. */
KILN_API kiln_array kiln_call(kiln_scope *scope, const char *op, int array_count,
                              const kiln_array *arrays, int argument_count,
                              const kiln_argument *arguments);

/* As kiln_call, and stores all of the op's results. After an error the first KILN_MAX_RESULTS
 * handles, for which there must be room, are zero. */
KILN_API void kiln_call_many(kiln_scope *scope, const char *op, int array_count,
                             const kiln_array *arrays, int argument_count,
                             const kiln_argument *arguments, kiln_array *results);

#endif
