/* The rows of the public catalog: each op's description, and how to call it. Each family has a file
 * in catalog/ that lists its ops in a macro, with these forms of row:
 *
 *   PLAIN(name, arrays, summary)
 *   WITH(name, arrays, summary, parameters, the C arguments that follow the arrays)
 *   GENERAL(name, fewest arrays, most, results, summary, LIST(parameters) or NO_LIST, a statement)
 *
 * Rows see the scope `s`, the `n` arrays `a[]` (optional ones left out are NO_ARRAY), the parsed
 * arguments `p[]`, and the results `r[]`. Choices are listed in the order of their enums. */
#ifndef SRC_OPS_CATALOG_H
#define SRC_OPS_CATALOG_H

#include "src/core/common.h"
#include <kiln/catalog.h>

enum { MAX_PARAMETERS = 8, MAX_OPTIONAL_ARRAYS = 8, ANY_NUMBER = INT32_MAX };

/* A parsed argument. Flags, choices, axes and bounds are integers. */
typedef struct argument {
    int64_t integer;
    double real;
    const char *text;
    int count;
    int64_t list[2 * KILN_MAX_RANK];
} argument;

typedef struct catalog_entry {
    kiln_op_info info;
    void (*call)(kiln_scope *s, int n, const kiln_array *a, const argument *p, kiln_array *r);
} catalog_entry;

/* clang-format off */
#define EACH_CATALOG(X) \
    X(elementwise) X(reduce) X(manipulation) X(creation) X(indexing) X(series) X(sort) X(linalg) \
    X(factor) X(fft) X(image) X(filter) X(morphology) X(warp) X(features)
/* clang-format on */
#define DECLARE_CATALOG(family) extern const catalog_entry family##_catalog[];
EACH_CATALOG(DECLARE_CATALOG)

/* The types that can be computed with. */
extern const char *const dtype_choices[];
extern const char *const border_choices[];

#define PARAMETER(name, kind, fallback) \
    { name, KILN_PARAMETER_##kind, fallback, NULL }
#define CHOICE(name, fallback, choices) \
    { name, KILN_PARAMETER_CHOICE, fallback, choices }
#define LIST(parameters) COUNT_OF(parameters), parameters
#define NO_LIST 0, NULL

#define AS_INT(p) ((int)clamp64((p).integer, INT32_MIN, INT32_MAX))

/* The two parameters of a reduction, and the axis that they stand for. */
#define REDUCED_AXES PARAMETER("axis", AXIS, "all"), PARAMETER("keepdims", FLAG, "false")
#define AS_REDUCED_AXES(p) ((p)[1].integer ? kiln_keepdims(AS_INT((p)[0])) : AS_INT((p)[0]))

#define ARRAYS_0 s
#define ARRAYS_1 s, a[0]
#define ARRAYS_2 s, a[0], a[1]
#define ARRAYS_3 s, a[0], a[1], a[2]

#define CALLER(function, ...)                                                          \
    static void function(kiln_scope *s, int n, const kiln_array *a, const argument *p, \
                         kiln_array *r) {                                              \
        (void)n, (void)a, (void)p;                                                     \
        __VA_ARGS__;                                                                   \
    }
#define PLAIN_CALLER(name, arrays, summary) \
    CALLER(by_name_##name, *r = kiln_##name(ARRAYS_##arrays))
#define CALLER_WITH(name, arrays, summary, parameters, ...) \
    CALLER(by_name_##name, *r = kiln_##name(ARRAYS_##arrays, __VA_ARGS__))
#define GENERAL_CALLER(name, fewest, most, results, summary, list, ...) \
    CALLER(by_name_##name, __VA_ARGS__)

#define PLAIN_ENTRY(name, arrays, summary) \
    {{#name, summary, arrays, arrays, 1, NO_LIST}, by_name_##name},
#define ENTRY_WITH(name, arrays, summary, parameters, ...) \
    {{#name, summary, arrays, arrays, 1, LIST(parameters)}, by_name_##name},
#define GENERAL_ENTRY(name, fewest, most, results, summary, list, ...) \
    {{#name, summary, fewest, most, results, list}, by_name_##name},

#define CATALOG(family, ROWS)                       \
    ROWS(PLAIN_CALLER, CALLER_WITH, GENERAL_CALLER) \
    const catalog_entry family##_catalog[] = {      \
        ROWS(PLAIN_ENTRY, ENTRY_WITH, GENERAL_ENTRY){.call = NULL}};

#endif
